//! `policy replay`: runs a policy over past calls, or two policies to see what changes.

mod progress;
mod report;
mod sources;
mod transcripts;

use std::{
    collections::HashSet,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use toolpf::internal::{
    Time,
    ledger::Ledger,
    lines::{Lines, Skipped},
    past::{PastCall, Replayer},
    record::Record,
};

use crate::{
    log::Format,
    setup::{self, Options},
};
use report::Report;
use transcripts::{Step, Transcript};

/// Try a policy on past calls, from the ledger or from agents' transcripts
///
/// With no PATH it reads the transcripts of Claude Code, Codex, Gemini CLI and Copilot CLI in your
/// home folder, and the ledger for the sessions that have none. Nothing is run or changed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  policy replay --here
  policy replay --policy new.pf --against policy.pf
  policy replay --ledger --against std:default --format json

Exit status 1: with --against, the verdict of some call is looser than it was.")]
pub struct Args {
    /// Ledgers, transcripts, or folders of them
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List the calls whose verdict differs from this policy's (a file, or std:NAME)
    #[arg(long, value_name = "OLD")]
    against: Option<PathBuf>,
    /// Read the ledger and no transcripts
    #[arg(long, conflicts_with = "paths")]
    ledger: bool,
    /// Only the calls made in this project
    #[arg(long)]
    here: bool,
    /// Only the calls from this age (2h, 7d), date or time on, in UTC
    #[arg(long, value_name = "WHEN")]
    since: Option<Time>,
    /// `json` gives a line for each call listed, then one for the summary
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let new = args.options.guard();
    let old = args.against.clone().map(|old| Options { policy: Some(old), ..args.options.clone() });
    let old = old.map(|options| options.guard());
    // A broken policy would refuse everything, which says nothing about the calls.
    let (new_policy, old_policy) =
        (setup::policy(&new)?, old.as_ref().map(setup::policy).transpose()?);
    let files = sources::find(&args.paths, args.ledger, args.options.home.clone())?;

    let bytes = files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum();
    let mut progress = progress::Progress::new(bytes);
    let mut replay = Replay {
        args: &args,
        report: Report::new(new_policy, old_policy, args.format, !args.options.no_host),
        root: new.workspace().root().to_owned(),
        new: Replayer::new(new),
        old: old.map(Replayer::new),
        transcribed: HashSet::new(),
    };
    let mut skipped = Skipped::default();
    for path in &files {
        let read = File::open(path).map_err(anyhow::Error::from).and_then(|file| {
            replay.read(
                path,
                BufReader::with_capacity(64 * 1024, progress.track(file)),
                &mut skipped,
            )
        });
        match read {
            Err(cause) if args.paths.contains(path) => {
                return Err(cause).with_context(|| format!("cannot replay {}", path.display()));
            }
            Err(cause) => skipped.add(path, None, format_args!("{cause:#}")),
            Ok(()) => {}
        }
    }
    drop(progress);

    let mut out = BufWriter::new(io::stdout().lock());
    let is_loosened = replay.report.is_loosened();
    replay.report.write(&mut out, skipped.count())?;
    out.flush()?;
    skipped.report()?;
    Ok(ExitCode::from(u8::from(is_loosened)))
}

struct Replay<'a> {
    args: &'a Args,
    root: PathBuf,
    new: Replayer,
    old: Option<Replayer>,
    report: Report,
    /// The sessions read from transcripts, whose calls the ledger would only repeat.
    transcribed: HashSet<String>,
}

impl Replay<'_> {
    fn read(&mut self, path: &Path, mut file: impl BufRead, skipped: &mut Skipped) -> Result<()> {
        if !sources::is_ledger(file.fill_buf()?) {
            return self.read_transcript(path, file, skipped);
        }
        self.report.add_source("ledger");
        Ledger::at(path.to_owned())
            .read(file, skipped, |record, _| self.replay_record(path, record))
    }

    fn replay_record(&mut self, path: &Path, record: Record) -> Result<()> {
        let call = record.call.as_ref();
        let session = call.and_then(|call| call.session.as_ref());
        if !record.event.is_call()
            || session.is_some_and(|session| self.transcribed.contains(session))
            || !self.wants(Some(record.time), call.map(|call| call.root.as_path()))
        {
            return Ok(());
        }
        let id = record.id.clone();
        match PastCall::of(record).filter(|past| !past.call.withheld) {
            Some(past) => self.replay(path, None, &past),
            None => Ok(self.report.add_unreplayable(path, &id)?),
        }
    }

    fn read_transcript(
        &mut self,
        path: &Path,
        file: impl Read,
        skipped: &mut Skipped,
    ) -> Result<()> {
        let mut transcript = Transcript::new(path, &self.root);
        let mut lines = Lines::new(file);
        let mut is_empty = true;
        self.judges().for_each(Replayer::start_session);
        while let Some((number, line)) = lines.read()? {
            is_empty = false;
            let steps = transcript.read(line).unwrap_or_else(|cause| {
                skipped.add(path, Some(number), cause);
                Vec::new()
            });
            for step in steps {
                match step {
                    Step::Call(past) => self.replay(path, Some(number), &past)?,
                    Step::End(id, outcome) => {
                        self.judges().for_each(|judge| judge.end(&id, outcome))
                    }
                }
            }
        }
        ensure!(
            transcript.harness().is_some()
                || is_empty
                || !self.args.paths.iter().any(|it| it == path),
            "it is neither a ledger nor a transcript of Claude Code, Codex, Gemini CLI or Copilot CLI"
        );
        if let Some(harness) = transcript.harness() {
            self.report.add_source(harness.name());
            self.transcribed.extend(transcript.into_session());
        }
        Ok(())
    }

    fn replay(&mut self, path: &Path, line: Option<u64>, past: &PastCall) -> Result<()> {
        // A call that is left out still moves its session's counters.
        let is_wanted = self.wants(past.time, Some(&past.call.root));
        if !is_wanted && !self.judges().any(|judge| judge.has_counters()) {
            return Ok(());
        }
        let new = self.new.decide(past);
        let old = self.old.as_mut().map(|judge| judge.decide(past));
        if is_wanted {
            self.report.add(path, line, past, &new, old.as_ref())?;
        }
        Ok(())
    }

    fn wants(&self, time: Option<Time>, root: Option<&Path>) -> bool {
        self.args.since.zip(time).is_none_or(|(since, time)| time >= since)
            && (!self.args.here || root.is_some_and(|root| root.starts_with(&self.root)))
    }

    fn judges(&mut self) -> impl Iterator<Item = &mut Replayer> {
        [&mut self.new].into_iter().chain(&mut self.old)
    }
}
