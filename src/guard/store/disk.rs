//! Private JSON Lines files that many processes append to, and that a kill cannot spoil.
//!
//! Writers hold the file's lock and add a line in one write. Nothing is synced: that would cost
//! more than the rest of the hook, and only a power cut loses a finished write.

use std::{
    borrow::Borrow,
    fs::{self, DirBuilder, File, OpenOptions, Permissions},
    io::{self, ErrorKind, Write},
    os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
    time::Duration,
};

use super::journal::{Journal, LinesBackwards, Locked, Medium};

/// Bytes of superseded records that a file may hold before it is rewritten.
const SLACK: u64 = 64 * 1024;

/// A state folder.
pub struct Disk(pub PathBuf);

impl Medium for Disk {
    fn lock(&self, name: &Path, create: bool) -> io::Result<Journal<'_>> {
        let path = self.0.join(name);
        let file = match (LockedFile::open(&path, create), path.parent()) {
            (Err(error), Some(folder)) if create && error.kind() == ErrorKind::NotFound => {
                DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
                LockedFile::open(&path, true)
            }
            (other, _) => other,
        };
        Ok(Journal(Box::new(file?)))
    }

    fn backwards(&self, name: &Path) -> io::Result<LinesBackwards> {
        let file = File::open(self.0.join(name))?;
        let length = file.metadata()?.len();
        Ok(Box::new(Backwards::new(file, length)))
    }

    fn prune(&self, folder: &str, age: Duration) {
        let is_old = |metadata: io::Result<fs::Metadata>| {
            let written = metadata.and_then(|metadata| metadata.modified());
            written.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age))
        };
        for entry in fs::read_dir(self.0.join(folder)).into_iter().flatten().flatten() {
            if is_old(entry.metadata())
                && let Ok(mut locked) = LockedFile::open(&entry.path(), false)
                && is_old(locked.file.metadata())
            {
                let _ = locked.remove();
            }
        }
    }

    fn folder(&self) -> Option<&Path> {
        Some(&self.0)
    }
}

struct LockedFile {
    path: PathBuf,
    file: File,
    length: u64,
}

impl LockedFile {
    fn open(path: &Path, create: bool) -> io::Result<Self> {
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

    fn is_torn(&self) -> io::Result<bool> {
        let mut last = [b'\n'];
        if let Some(offset) = self.length.checked_sub(1) {
            self.file.read_exact_at(&mut last, offset)?;
        }
        Ok(last != [b'\n'])
    }
}

impl Locked for LockedFile {
    /// On a line of its own, even if the last writer was cut short.
    fn append(&mut self, mut line: Vec<u8>) -> io::Result<()> {
        if self.is_torn()? {
            line.insert(0, b'\n');
        }
        self.file.write_all(&line)
    }

    fn last(&self) -> io::Result<Option<Vec<u8>>> {
        // The first piece is what follows the last newline: nothing, or a write that was cut short.
        Backwards::new(&self.file, self.length).nth(1).transpose()
    }

    /// Appending is far cheaper than replacing a file, which makes the disk flush, so old values
    /// are only cleared out now and then.
    fn supersede(&mut self, line: Vec<u8>) -> io::Result<()> {
        if self.length > SLACK + 8 * line.len() as u64 || self.is_torn()? {
            let mut fresh = tempfile::NamedTempFile::new_in(self.path.with_file_name(""))?;
            fresh.write_all(&line)?;
            return fresh.persist(&self.path).map(drop).map_err(|failure| failure.error);
        }
        self.file.write_all(&line).or_else(|error| self.file.set_len(self.length).and(Err(error)))
    }

    fn remove(&mut self) -> io::Result<()> {
        fs::remove_file(&self.path)
    }
}

/// The pieces between a file's newlines, last first.
struct Backwards<F> {
    file: F,
    /// Where `buffer` starts in the file.
    offset: u64,
    /// `None` once the first line has been given.
    buffer: Option<Vec<u8>>,
}

impl<F> Backwards<F> {
    fn new(file: F, length: u64) -> Self {
        Self { file, offset: length, buffer: Some(Vec::new()) }
    }
}

impl<F: Borrow<File>> Iterator for Backwards<F> {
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
            if let Err(error) = self.file.borrow().read_exact_at(&mut earlier, self.offset) {
                return Some(Err(error));
            }
            earlier.append(&mut buffer);
            buffer = earlier;
        }
    }
}
