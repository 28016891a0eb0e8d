//! The place where a guard's state is kept.

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use super::{
    disk::Disk,
    journal::{Journal, LinesBackwards, Medium},
    ledger::Ledger,
    memory::Memory,
};

/// Clones share what is kept.
#[derive(Clone)]
pub struct Store(Arc<dyn Medium>);

impl Store {
    pub fn on_disk(folder: PathBuf) -> Self {
        Self(Arc::new(Disk(folder)))
    }

    pub(crate) fn in_memory() -> Self {
        Self(Arc::new(Memory::default()))
    }

    pub fn ledger(&self) -> Ledger {
        Ledger::within(self.0.clone())
    }

    pub fn folder(&self) -> Option<&Path> {
        self.0.folder()
    }

    /// Whether it is plain that nothing has ever been kept.
    pub(crate) fn is_unused(&self) -> bool {
        self.folder().is_some_and(|folder| !folder.is_dir())
    }

    /// Locks a journal, if there is one.
    pub(super) fn open(&self, name: &Path) -> io::Result<Option<Journal<'_>>> {
        match self.0.lock(name, false) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            other => other.map(Some),
        }
    }

    /// Locks a journal, making it if need be.
    pub(super) fn create(&self, name: &Path) -> io::Result<Journal<'_>> {
        self.0.lock(name, true)
    }

    /// A journal's lines, last first.
    pub(super) fn backwards(&self, name: &Path) -> io::Result<LinesBackwards> {
        self.0.backwards(name)
    }

    pub(super) fn prune(&self, folder: &str, age: Duration) {
        self.0.prune(folder, age);
    }

    /// Where a journal is, for a message.
    pub(super) fn place(&self, name: &Path) -> String {
        self.folder().unwrap_or("".as_ref()).join(name).display().to_string()
    }
}
