//! Named files of JSON Lines, each locked while it is in use, wherever they are kept.

use std::{io, path::Path, time::Duration};

use serde::{Serialize, de::DeserializeOwned};

use super::format;

/// A place that keeps journals. Names are relative, such as `sessions/NAME.jsonl`.
pub trait Medium: Send + Sync {
    /// Waits for the lock. A journal that does not exist is made if `create`, and else `NotFound`.
    fn lock(&self, name: &Path, create: bool) -> io::Result<Journal<'_>>;

    /// The lines, last first, without waiting for the lock.
    fn backwards(&self, name: &Path) -> io::Result<LinesBackwards>;

    /// Removes the journals in `folder` that were last written more than `age` ago. Best effort:
    /// one that stays is only clutter.
    fn prune(&self, folder: &str, age: Duration);

    /// Where it is on disk.
    fn folder(&self) -> Option<&Path>;
}

pub type LinesBackwards = Box<dyn Iterator<Item = io::Result<Vec<u8>>>>;

/// A locked journal, as lines that end in their newline.
pub trait Locked {
    fn append(&mut self, line: Vec<u8>) -> io::Result<()>;
    /// The last line that was written in full.
    fn last(&self) -> io::Result<Option<Vec<u8>>>;
    /// Makes `line` the last one; the others may go.
    fn supersede(&mut self, line: Vec<u8>) -> io::Result<()>;
    fn remove(&mut self) -> io::Result<()>;
}

/// A journal, locked until this is dropped.
pub struct Journal<'a>(pub Box<dyn Locked + 'a>);

impl Journal<'_> {
    /// Adds a record.
    pub fn append(mut self, record: &impl Serialize) -> io::Result<()> {
        self.0.append(format::encode(record)?)
    }

    /// What [`store`](Self::store) last wrote in full.
    pub fn load<T: DeserializeOwned>(&self) -> io::Result<Option<T>> {
        self.0.last()?.map(|line| format::decode(&line)).transpose().map_err(io::Error::other)
    }

    /// Makes `record` the journal's value.
    pub fn store(mut self, record: &impl Serialize) -> io::Result<()> {
        self.0.supersede(format::encode(record)?)
    }

    pub fn remove(mut self) -> io::Result<()> {
        self.0.remove()
    }
}
