//! `policy approve`: a person lets one refused call through, once.

use std::{
    collections::HashSet,
    io::{self, IsTerminal, Write},
    ops::ControlFlow,
    process::ExitCode,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};

use crate::{
    log::{write_call, write_field, write_summary},
    output::escaped,
    setup::{self, Options},
    state::{
        Time,
        approvals::{self, APPROVAL_LIFE, PENDING_LIFE},
        ledger::Ledger,
        record::{Happening, Record},
    },
};

/// The most actions that are shown.
const ACTIONS: usize = 40;

/// Let one refused call through, once
///
/// Shows the call, what it would touch and the rule, and needs a typed `yes` at a terminal. The
/// agent then has 15 minutes to repeat exactly that call, in the same session and folder.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  policy approve            list the refusals that can be approved
  policy approve 7kq2m9xd")]
pub struct Args {
    /// The id that the refusal gave
    id: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let ledger = Ledger::locate()?;
    match args.id {
        Some(id) => approve(&ledger, id.trim()),
        None => list(&ledger).map(|()| ExitCode::SUCCESS),
    }
}

fn list(ledger: &Ledger) -> Result<()> {
    let now = Time::now();
    let mut pending = Vec::new();
    let mut subjects = HashSet::new();
    // Only the newest record of each subject counts: an approval, or the last of several tries.
    ledger.newest_first(|record| {
        if record.time < now && record.time.distance(now) > PENDING_LIFE {
            return ControlFlow::Break(None::<()>);
        }
        let is_newest = record.subject.clone().is_some_and(|subject| subjects.insert(subject));
        if is_newest && record.event != Happening::Approved {
            pending.push(record);
        }
        ControlFlow::Continue(())
    })?;
    let mut out = io::stdout().lock();
    for record in pending.iter().rev() {
        write_summary(&mut out, record)?;
    }
    match pending.first() {
        Some(last) => {
            writeln!(out, "\nTo review the last one: policy approve {}", escaped(&last.id))?
        }
        None => writeln!(out, "No refusal is waiting for approval.")?,
    }
    Ok(())
}

fn approve(ledger: &Ledger, id: &str) -> Result<ExitCode> {
    let record = ledger.get(id)?;
    let subject = pending_subject(ledger, &record)?;
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "approving needs a person at a terminal; run `policy approve {}` in one",
        escaped(id)
    );

    let mut out = io::stdout().lock();
    let age = Duration::from_secs(record.time.distance(Time::now()).as_secs());
    let when = format!("{} ({} ago)", record.time, humantime::format_duration(age));
    write_field(&mut out, "Refused", &when)?;
    write_call(&mut out, &record)?;
    match actions(&record) {
        Ok(actions) => write_field(&mut out, "It would", &actions)?,
        Err(cause) => write_field(&mut out, "It would", &format!("(not known: {cause:#})"))?,
    }
    write_field(&mut out, "Objection", &record.message)?;
    if record.call.as_ref().is_some_and(|call| call.withheld) {
        writeln!(
            out,
            "\nThe ledger does not keep what is [withheld]. The agent's window shows it."
        )?;
    }
    write!(out, "\nType yes to let this call through once: ")?;
    out.flush()?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).context("cannot read the answer")?;
    if answer.trim() != "yes" {
        // The end of input leaves the cursor on the prompt's line.
        writeln!(out, "{}Not approved.", if answer.ends_with('\n') { "" } else { "\n" })?;
        return Ok(ExitCode::FAILURE);
    }

    // The prompt may have stood for a long time. And no approval exists without its record.
    pending_subject(ledger, &record)?;
    let approval = record.approval()?;
    ledger.append(&approval)?;
    approvals::grant(&setup::state_folder()?, subject, &record.id, approval.time)?;
    let life = APPROVAL_LIFE.as_secs() / 60;
    writeln!(
        out,
        "Approved. Tell the agent to repeat the call, unchanged, within {life} minutes."
    )?;
    Ok(ExitCode::SUCCESS)
}

/// What an approval of `record` is for, if it can still be given.
fn pending_subject<'a>(ledger: &Ledger, record: &'a Record) -> Result<&'a str> {
    let id = escaped(&record.id);
    let (Happening::Refused | Happening::Asked) = record.event else {
        bail!("{id} is not a refusal: it is recorded as `{}`", record.event);
    };
    let Some(subject) = &record.subject else {
        bail!("{id} cannot be approved: the hook failed before it could record the call");
    };
    ensure!(
        record.time.distance(Time::now()) <= PENDING_LIFE,
        "{id} has expired; have the agent repeat the call, and approve the new refusal"
    );
    let is_approval =
        |later: &Record| later.event == Happening::Approved && later.subject == record.subject;
    let newest = ledger.find_last(|later| later.id == record.id || is_approval(later))?;
    ensure!(
        !newest.as_ref().is_some_and(is_approval),
        "{id} is already approved; an approval works once, and a new refusal has a new id"
    );
    Ok(subject)
}

/// What the call would touch, going by the files as they are now.
fn actions(record: &Record) -> Result<String> {
    let stored = record.call.as_ref().context("the call was not recorded")?;
    let options = Options {
        policy: record.policy.option.clone(),
        no_host: stored.no_host,
        ..Options::default()
    };
    let call = stored.call(&options.workspace_at(&stored.root))?;
    let loaded = options.load(&stored.root);
    let trace = loaded.policy()?.explain(&call, &options.context(&stored.cwd));
    let mut seen = HashSet::new();
    let mut lines: Vec<_> = trace.actions().filter(|line| seen.insert(line.clone())).collect();
    if lines.len() > ACTIONS {
        let more = lines.drain(ACTIONS..).count();
        lines.push(format!("and {more} more"));
    }
    Ok(lines.join("\n"))
}
