//! `policy approve`: a person lets one refused call through, once.

use std::{
    collections::HashSet,
    io::{self, IsTerminal, Write},
    process::ExitCode,
    time::Duration,
};

use anyhow::{Result, ensure};
use toolpf::internal::{Time, approval, approvals::APPROVAL_LIFE, past::Replayer, record::Record};

use crate::{
    log::{write_call, write_field, write_summary},
    output::{self, escaped},
    setup::{self, Options},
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
    match args.id {
        Some(id) => approve(id.trim()),
        None => list().map(|()| ExitCode::SUCCESS),
    }
}

fn list() -> Result<()> {
    let pending = approval::pending(&setup::ledger()?)?;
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

fn approve(id: &str) -> Result<ExitCode> {
    let store = setup::store_with(id)?;
    let record = store.ledger().get(id)?;
    approval::pending_subject(&store.ledger(), &record)?;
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
    if !output::confirm(&mut out, "Type yes to let this call through once: ", "Not approved.")? {
        return Ok(ExitCode::FAILURE);
    }

    approval::give(&store, &record)?;
    let life = APPROVAL_LIFE.as_secs() / 60;
    writeln!(
        out,
        "Approved. Tell the agent to repeat the call, unchanged, within {life} minutes."
    )?;
    Ok(ExitCode::SUCCESS)
}

/// What the call would touch, going by the files as they are now.
fn actions(record: &Record) -> Result<String> {
    let (guard, past) = Options::default().for_record(record)?;
    let trace = Replayer::new(guard).explain(&past)?;
    let mut seen = HashSet::new();
    let mut lines: Vec<_> = trace.actions().filter(|line| seen.insert(line.clone())).collect();
    if lines.len() > ACTIONS {
        let more = lines.drain(ACTIONS..).count();
        lines.push(format!("and {more} more"));
    }
    Ok(lines.join("\n"))
}
