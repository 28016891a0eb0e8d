//! `policy log`: lists the ledger's records, or counts them by rule.

mod print;
mod stats;
mod tail;

use std::{
    convert::Infallible,
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use toolpf::internal::{
    Time,
    ledger::Ledger,
    lines::Skipped,
    project,
    record::{Happening, Record},
};

pub use print::{Format, write_call, write_field, write_json, write_summary};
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
    let ledger =
        args.ledger.clone().map_or_else(crate::setup::ledger, |path| Ok(Ledger::at(path)))?;
    let file = ledger.open()?;
    anyhow::ensure!(
        file.is_some() || args.ledger.is_none(),
        "cannot read {}: there is no such file",
        ledger.path().display()
    );
    let mut out = BufWriter::new(io::stdout().lock());
    let mut skipped = Skipped::default();
    let mut stats = Stats::default();
    let mut has_match = false;
    let mut list = |record: Record, line: &[u8]| {
        has_match = true;
        match args.stats {
            true => stats.add(&record),
            false => args.write(&mut out, &record, line)?,
        }
        Ok(())
    };
    let admits = |record: &Record| args.filter.admits(record);
    match (file, args.last) {
        (None, _) => {}
        (Some(file), Some(count)) => {
            for (record, line) in tail::last(&ledger, &file, count, admits, &mut skipped)? {
                list(record, &line)?;
            }
        }
        (Some(file), None) => ledger.read(file, &mut skipped, |record, line| {
            if admits(&record) { list(record, line) } else { Ok(()) }
        })?,
    }
    if args.stats {
        stats.write(&mut out, args.format, ledger.path(), skipped.count())?;
    }
    out.flush()?;
    skipped.report()?;
    if !has_match && args.last != Some(0) && !args.stats && args.format == Format::Human {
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
