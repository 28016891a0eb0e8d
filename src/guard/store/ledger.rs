//! The ledger: every warning, refusal, approval and logged call, in the order that they happened.
//!
//! A guard only appends, a line for each delivery. Readers fold the deliveries of one call.

use std::{
    collections::VecDeque,
    fs::File,
    io::{ErrorKind, Read},
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};

use super::{
    delivery::{Arrivals, WINDOW},
    disk::Disk,
    format,
    journal::Medium,
    lines::{Lines, Skipped},
    record::{Happening, Record, RecordedRule},
};
use crate::text::escaped;

pub struct Ledger {
    medium: Arc<dyn Medium>,
    name: PathBuf,
    path: PathBuf,
    /// Whether to tell standard error of records that cannot be read.
    warns: bool,
}

impl Ledger {
    pub(super) fn within(medium: Arc<dyn Medium>) -> Self {
        let name = PathBuf::from("ledger.jsonl");
        let path = medium.folder().map_or("the guard's memory".into(), |it| it.join(&name));
        Self { medium, name, path, warns: false }
    }

    /// The file at `path`, for a person to read.
    pub fn at(path: PathBuf) -> Self {
        Self { medium: Arc::new(Disk(PathBuf::new())), name: path.clone(), path, warns: true }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn append(&self, record: &Record) -> Result<()> {
        (self.medium.lock(&self.name, true).and_then(|journal| journal.append(record)))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    /// The file, unless nothing has been recorded yet.
    pub fn open(&self) -> Result<Option<File>> {
        match File::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            file => file.map(Some).with_context(|| self.cannot_read()),
        }
    }

    pub fn get(&self, id: &str) -> Result<Record> {
        self.find_last(|record| record.id.eq_ignore_ascii_case(id))?.with_context(|| {
            format!("no record has the id `{}` in {}", escaped(id), self.path.display())
        })
    }

    pub fn find_last(&self, is_wanted: impl Fn(&Record) -> bool) -> Result<Option<Record>> {
        self.newest_first(|record| match is_wanted(&record) {
            true => ControlFlow::Break(Some(record)),
            false => ControlFlow::Continue(()),
        })
    }

    /// Visits records until `visit` has its answer.
    pub fn newest_first<T>(
        &self,
        mut visit: impl FnMut(Record) -> ControlFlow<Option<T>>,
    ) -> Result<Option<T>> {
        let lines = match self.medium.backwards(&self.name) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            lines => lines.with_context(|| self.cannot_read())?,
        };
        let mut skipped = Skipped::default();
        let mut answer = None;
        for line in lines {
            let line = line.with_context(|| self.cannot_read())?;
            match format::decode(&line).map(&mut visit) {
                Ok(ControlFlow::Break(found)) => {
                    answer = found;
                    break;
                }
                Err(cause) if !line.trim_ascii().is_empty() => skipped.add(&self.path, None, cause),
                _ => {}
            }
        }
        if self.warns {
            skipped.report()?;
        }
        Ok(answer)
    }

    /// Streams the records that `reader` gives of this ledger, oldest first, each call once.
    pub fn read(
        &self,
        reader: impl Read,
        skipped: &mut Skipped,
        mut visit: impl FnMut(Record, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut lines = Lines::new(reader);
        let mut recent = Recent::default();
        while let Some((number, line)) = lines.read().with_context(|| self.cannot_read())? {
            match format::decode(line) {
                Ok(record) if recent.has_seen(&record) => {}
                Ok(record) => visit(record, line)?,
                Err(cause) => skipped.add(&self.path, Some(number), cause),
            }
        }
        Ok(())
    }

    fn cannot_read(&self) -> String {
        format!("cannot read {}", self.path.display())
    }
}

/// The last calls read, which a later line may deliver again.
#[derive(Default)]
struct Recent {
    calls: VecDeque<(Answer, Arrivals)>,
}

/// Two deliveries are one record only if they were answered alike.
type Answer = (Happening, Option<String>, Vec<RecordedRule>);

impl Recent {
    /// More calls than this are not in flight at once.
    const CALLS: usize = 256;

    fn has_seen(&mut self, record: &Record) -> bool {
        let Some(delivery) = record.delivery.as_ref().filter(|_| record.event.is_call()) else {
            return false;
        };
        let is_past = |(_, call): &mut (Answer, Arrivals)| call.time.distance(record.time) > WINDOW;
        while self.calls.pop_front_if(is_past).is_some() {}
        let answer = (record.event, record.policy.digest.clone(), record.rules.clone());
        let first = self.calls.iter_mut().rfind(|(earlier, arrivals)| {
            arrivals.is_repeated_by(delivery, record.time) && *earlier == answer
        });
        if let Some((_, arrivals)) = first {
            arrivals.add(delivery);
            return true;
        }
        if self.calls.len() == Self::CALLS {
            self.calls.pop_front();
        }
        self.calls.push_back((answer, Arrivals::new(delivery.clone(), record.time)));
        false
    }
}
