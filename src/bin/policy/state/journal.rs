//! Private JSON Lines files that many processes append to, and that a kill cannot spoil.
//!
//! Writers hold the file's lock and add a line in one write. Nothing is synced: that would cost
//! more than the rest of the hook, and only a power cut loses a finished write.

use std::{
    fs::{self, DirBuilder, File, OpenOptions, Permissions},
    io::{self, ErrorKind, Write},
    os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Serialize, de::DeserializeOwned};

use super::format;

/// Bytes of superseded records that a file may hold before it is rewritten.
const SLACK: u64 = 64 * 1024;

/// A file, locked until this is dropped.
pub struct Journal {
    path: PathBuf,
    file: File,
    length: u64,
}

impl Journal {
    /// Locks the file, if there is one.
    pub fn open(path: &Path) -> io::Result<Option<Self>> {
        match Self::lock(path, false) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            other => other.map(Some),
        }
    }

    /// Locks the file, making it and its folders if need be.
    pub fn create(path: &Path) -> io::Result<Self> {
        match (Self::lock(path, true), path.parent()) {
            (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
                DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
                Self::lock(path, true)
            }
            (other, _) => other,
        }
    }

    fn lock(path: &Path, create: bool) -> io::Result<Self> {
        loop {
            let file =
                OpenOptions::new().read(true).append(true).create(create).mode(0o600).open(path)?;
            file.lock()?;
            let metadata = file.metadata()?;
            // The holder before us may have replaced or removed the file.
            if metadata.nlink() == 0 {
                continue;
            }
            if metadata.is_file() && metadata.mode() & 0o077 != 0 {
                file.set_permissions(Permissions::from_mode(0o600))?;
            }
            return Ok(Self { path: path.to_owned(), file, length: metadata.len() });
        }
    }

    /// Adds a record, on a line of its own even if the last writer was cut short.
    pub fn append(mut self, record: &impl Serialize) -> io::Result<()> {
        let mut line = Vec::with_capacity(2048);
        if self.is_torn()? {
            line.push(b'\n');
        }
        format::encode(record, &mut line)?;
        self.file.write_all(&line)
    }

    /// What [`store`](Self::store) last wrote in full.
    pub fn load<T: DeserializeOwned>(&self) -> io::Result<Option<T>> {
        // The first piece is what follows the last newline: nothing, or a write that was cut short.
        let line = Backwards::new(&self.file, self.length).nth(1).transpose()?;
        line.map(|line| format::decode(&line)).transpose().map_err(io::Error::other)
    }

    /// Makes `record` the file's value. Appending is far cheaper than replacing a file, which
    /// makes the disk flush, so old values are only cleared out now and then.
    pub fn store(mut self, record: &impl Serialize) -> io::Result<()> {
        let mut line = Vec::with_capacity(1024);
        format::encode(record, &mut line)?;
        if self.length > SLACK + 8 * line.len() as u64 || self.is_torn()? {
            let mut fresh = tempfile::NamedTempFile::new_in(self.path.with_file_name(""))?;
            fresh.write_all(&line)?;
            return fresh.persist(&self.path).map(drop).map_err(|failure| failure.error);
        }
        self.file.write_all(&line).or_else(|error| self.file.set_len(self.length).and(Err(error)))
    }

    pub fn remove(self) -> io::Result<()> {
        fs::remove_file(&self.path)
    }

    fn is_torn(&self) -> io::Result<bool> {
        let mut last = [b'\n'];
        if let Some(offset) = self.length.checked_sub(1) {
            self.file.read_exact_at(&mut last, offset)?;
        }
        Ok(last != [b'\n'])
    }
}

/// Removes the files of `folder` that were last written more than `age` ago. Best effort: one
/// that stays is only clutter.
pub fn prune(folder: &Path, age: Duration) {
    let is_old = |metadata: io::Result<fs::Metadata>| {
        let written = metadata.and_then(|metadata| metadata.modified());
        written.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age))
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_old(entry.metadata())
            && let Ok(Some(journal)) = Journal::open(&entry.path())
            && is_old(journal.file.metadata())
        {
            let _ = journal.remove();
        }
    }
}

/// The pieces between a file's newlines, last first.
pub struct Backwards<'a> {
    file: &'a File,
    /// Where `buffer` starts in the file.
    offset: u64,
    /// `None` once the first line has been given.
    buffer: Option<Vec<u8>>,
}

impl<'a> Backwards<'a> {
    pub fn new(file: &'a File, length: u64) -> Self {
        Self { file, offset: length, buffer: Some(Vec::new()) }
    }
}

impl Iterator for Backwards<'_> {
    type Item = io::Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut buffer = self.buffer.take()?;
        loop {
            if let Some(newline) = memchr::memrchr(b'\n', &buffer) {
                let line = buffer.split_off(newline + 1);
                buffer.pop();
                self.buffer = Some(buffer);
                return Some(Ok(line));
            }
            if self.offset == 0 {
                return Some(Ok(buffer));
            }
            // Doubling keeps a long line linear.
            let size = self.offset.min(buffer.len().max(8192) as u64);
            self.offset -= size;
            let mut earlier = vec![0; size as usize];
            if let Err(error) = self.file.read_exact_at(&mut earlier, self.offset) {
                return Some(Err(error));
            }
            earlier.append(&mut buffer);
            buffer = earlier;
        }
    }
}
