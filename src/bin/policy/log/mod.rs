//! `policy log`: lists the ledger's records, or counts them by rule.

mod stats;

use std::{
    collections::VecDeque,
    convert::Infallible,
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use toolpf::Verdict;

use crate::{
    output::escaped,
    project,
    state::{
        Time,
        ledger::Ledger,
        lines::Skipped,
        record::{Happening, Record},
    },
};
use stats::Stats;

/// List the warnings, refusals and approvals that the hook recorded
#[derive(clap::Args)]
#[command(after_help = "Examples:
  policy log --since 2h
  policy log --rule std.force-push --format json
  policy log --stats --since 7d")]
pub struct Args {
    /// Count by rule instead of listing
    #[arg(long, conflicts_with_all = ["last", "id"])]
    stats: bool,
    /// Only the last N records that match
    #[arg(short = 'n', long, value_name = "N")]
    last: Option<usize>,
    /// Read this ledger, not the one in the state folder
    #[arg(long, value_name = "FILE")]
    ledger: Option<PathBuf>,
    /// `json` lists records as they are stored, one a line
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    filter: Filter,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Human,
    Json,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
struct Filter {
    /// From this age (2h, 7d), date or time, in UTC
    #[arg(long, value_name = "WHEN")]
    since: Option<Time>,
    /// Before this age, date or time
    #[arg(long, value_name = "WHEN")]
    until: Option<Time>,
    /// Matched by the rule with this label, or at this FILE:LINE
    #[arg(long, value_name = "LABEL")]
    rule: Option<String>,
    /// With one of these verdicts
    #[arg(long, value_delimiter = ',', value_parser = ["pass", "warn", "ask", "block"])]
    verdict: Vec<String>,
    /// Where one of these happened
    #[arg(long, value_delimiter = ',', value_enum)]
    event: Vec<Happening>,
    /// From a session whose id starts so
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// From this harness
    #[arg(long, value_name = "NAME")]
    harness: Option<toolpf::harness::Harness>,
    /// From the project in this folder, or those below it
    #[arg(long, value_name = "DIR", value_parser = |path: &str| Ok::<_, Infallible>(project::absolute(path.as_ref())))]
    project: Option<PathBuf>,
    /// The record with this id and any approval of it, in full
    #[arg(long)]
    id: Option<String>,
}

impl Filter {
    fn admits(&self, record: &Record) -> bool {
        let call = record.call.as_ref();
        let is_verdict = |name: &String| *name == record.verdict.to_string();
        let has_rule = |name: &String| {
            record.rules.iter().any(|rule| {
                rule.label.as_ref() == Some(name)
                    || *name == format!("{}:{}", rule.source, rule.line)
            })
        };
        let has_id = |id: &String| {
            [&record.id].into_iter().chain(&record.refusal).any(|it| it.eq_ignore_ascii_case(id))
        };
        let session = call.and_then(|call| call.session.as_deref()).unwrap_or_default();
        self.since.is_none_or(|since| record.time >= since)
            && self.until.is_none_or(|until| record.time < until)
            && self.rule.as_ref().is_none_or(has_rule)
            && (self.verdict.is_empty() || self.verdict.iter().any(is_verdict))
            && (self.event.is_empty() || self.event.contains(&record.event))
            && self.session.as_ref().is_none_or(|start| session.starts_with(start))
            && self.harness.is_none_or(|it| call.is_some_and(|call| call.harness == it.to_string()))
            && self
                .project
                .as_ref()
                .is_none_or(|it| call.is_some_and(|call| call.root.starts_with(it)))
            && self.id.as_ref().is_none_or(has_id)
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let ledger = args.ledger.clone().map_or_else(Ledger::locate, |path| Ok(Ledger::at(path)))?;
    let file = ledger.open()?;
    anyhow::ensure!(
        file.is_some() || args.ledger.is_none(),
        "cannot read {}: there is no such file",
        ledger.path().display()
    );
    let mut out = BufWriter::new(io::stdout().lock());
    let mut skipped = Skipped::default();
    let mut stats = Stats::default();
    let mut last = VecDeque::new();
    let mut matches = 0_u64;
    if let Some(file) = file {
        ledger.read(file, &mut skipped, |record, line| {
            if !args.filter.admits(&record) {
                return Ok(());
            }
            matches += 1;
            if args.stats {
                stats.add(&record);
            } else if let Some(limit) = args.last {
                last.push_back(Vec::new());
                last.back_mut().map_or(Ok(()), |text| args.write(text, &record, line))?;
                last.drain(..last.len().saturating_sub(limit));
            } else {
                args.write(&mut out, &record, line)?;
            }
            Ok(())
        })?;
    }
    last.iter().try_for_each(|text| out.write_all(text))?;
    if args.stats {
        stats.write(&mut out, args.format, ledger.path(), skipped.count())?;
    }
    out.flush()?;
    skipped.report()?;
    if matches == 0 && !args.stats && args.format == Format::Human {
        writeln!(io::stderr(), "No record matches in {}.", ledger.path().display())?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn write(&self, out: &mut impl Write, record: &Record, line: &[u8]) -> io::Result<()> {
        if self.format == Format::Json {
            return write_json(out, &String::from_utf8_lossy(line));
        }
        write_summary(out, record)?;
        if self.filter.id.is_some() && record.refusal.is_none() {
            writeln!(out)?;
            write_call(out, record)?;
            write_field(out, "Objection", &record.message)?;
            writeln!(out)?;
        }
        Ok(())
    }
}

/// A record on one line.
pub fn write_summary(out: &mut impl Write, record: &Record) -> io::Result<()> {
    let Record { time, id, event, verdict, .. } = record;
    let decisive = record
        .rules
        .iter()
        .filter(|rule| rule.verdict != Verdict::Pass || *verdict == Verdict::Pass);
    let mut rules: Vec<_> = decisive.map(ToString::to_string).collect();
    rules.extend(record.error.as_ref().map(|_| "(error)".to_owned()));
    let mut what = match (&record.call, &record.error) {
        (Some(call), _) => call.summary(),
        (None, error) => error.clone().unwrap_or_default(),
    };
    if let Some(reason) = record.attribution.as_ref().filter(|reason| !what.contains(*reason)) {
        what = format!("{what}  # why: {reason}");
    }
    let (id, rules) = (escaped(id), rules.join(","));
    let (rules, what) = (escaped(&rules).to_string(), escaped(&what));
    writeln!(out, "{time}  {id}  {event:8}  {verdict:5}  {rules:20}  {what}")
}

/// Who made the call, and all of it.
pub fn write_call(out: &mut impl Write, record: &Record) -> io::Result<()> {
    if let Some(call) = &record.call {
        let agent = call.agent.as_deref().unwrap_or("main");
        let session = call.session.as_deref().unwrap_or("unknown");
        write_field(out, "Agent", &format!("{agent}, in {} session {session}", call.harness))?;
        write_field(out, "Folder", &call.cwd.to_string_lossy())?;
        write_field(out, "Tool", &call.tool)?;
        match call.input.as_object() {
            Some(fields) => fields.iter().try_for_each(|(name, value)| {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                write_field(out, &format!("  {}", escaped(name)), &text)
            })?,
            None => write_field(
                out,
                "Input",
                &call.input.as_str().map_or_else(|| call.input.to_string(), str::to_owned),
            )?,
        }
    }
    write_field(out, "Its reason", record.attribution.as_deref().unwrap_or_default())?;
    let counters: Vec<_> =
        record.counters.iter().map(|(name, count)| format!("{name} = {count}")).collect();
    write_field(out, "Counters", &counters.join(", "))
}

/// A line of JSON. That may hold most control characters bare, which a terminal would act on.
pub fn write_json(out: &mut impl Write, json: &str) -> io::Result<()> {
    let is_unsafe = |it: char| it >= '\u{7f}' && it.escape_debug().len() > 1;
    let mut at = 0;
    for (start, character) in json.match_indices(is_unsafe) {
        out.write_all(json.get(at..start).unwrap_or_default().as_bytes())?;
        character.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
        at = start + character.len();
    }
    writeln!(out, "{}", json.get(at..).unwrap_or_default())
}

/// Later lines are set in behind a bar, so that a call's text cannot pose as a field.
pub fn write_field(out: &mut impl Write, name: &str, text: &str) -> io::Result<()> {
    for (index, line) in text.split_terminator('\n').enumerate() {
        match index {
            0 => writeln!(out, "{:14} {}", format!("{name}:"), escaped(line))?,
            _ if line.is_empty() => writeln!(out, "{:>13}", "│")?,
            _ => writeln!(out, "{:>13}  {}", "│", escaped(line))?,
        }
    }
    Ok(())
}
