//! Private JSON Lines files that many processes append to, and that a kill cannot spoil.
//!
//! Writers hold the file's lock and add a line in one write. Nothing is synced: that would cost
//! more than the rest of the hook, and only a power cut loses a finished write.

use std::{
    borrow::Borrow,
    fs::{self, File},
    io::{self, ErrorKind, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use super::{
    exclusive,
    journal::{Journal, LinesBackwards, Locked, Medium},
};

/// Bytes of superseded records that a file may hold before it is rewritten.
const SLACK: u64 = 64 * 1024;

/// A state folder.
pub struct Disk(pub PathBuf);

impl Medium for Disk {
    fn lock(&self, name: &Path, create: bool) -> io::Result<Journal<'_>> {
        let path = self.0.join(name);
        let file = match (LockedFile::open(&path, create), path.parent()) {
            (Err(error), Some(folder)) if create && error.kind() == ErrorKind::NotFound => {
                exclusive::make_folder(folder)?;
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
        let (file, length) = exclusive::open(path, create)?;
        Ok(Self { path: path.to_owned(), file, length })
    }

    /// How many bytes follow the last newline: those of a write that was cut short.
    fn torn(&self) -> io::Result<u64> {
        let mut last = *b"\n";
        if let Some(offset) = self.length.checked_sub(1) {
            read_at(&self.file, &mut last, offset)?;
        }
        if last == *b"\n" {
            return Ok(0);
        }
        let piece = Backwards::new(&self.file, self.length).next().transpose()?;
        Ok(piece.map_or(0, |piece| piece.len() as u64))
    }

    fn add(&mut self, line: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(line)
    }

    fn replace(&self, line: &[u8]) -> io::Result<()> {
        let mut fresh = tempfile::NamedTempFile::new_in(self.path.with_file_name(""))?;
        fresh.write_all(line)?;
        fs::rename(&fresh, &self.path)
    }
}

fn read_at(mut file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(bytes)
}

impl Locked for LockedFile {
    /// On a line of its own, even if the last writer was cut short.
    fn append(&mut self, mut line: Vec<u8>) -> io::Result<()> {
        if self.torn()? > 0 {
            line.insert(0, b'\n');
        }
        self.add(&line)
    }

    fn last(&self) -> io::Result<Option<Vec<u8>>> {
        // The first piece is what follows the last newline: nothing, or a write that was cut short.
        Backwards::new(&self.file, self.length).nth(1).transpose()
    }

    /// Appending is far cheaper than replacing a file, which makes the disk flush, so old values
    /// are only cleared out now and then.
    fn supersede(&mut self, line: Vec<u8>) -> io::Result<()> {
        // Some disks cannot replace a file that is open.
        if self.length > SLACK + 8 * line.len() as u64 && self.replace(&line).is_ok() {
            return Ok(());
        }
        let whole = self.length - self.torn()?;
        if whole < self.length {
            self.file.set_len(whole)?;
        }
        self.add(&line).or_else(|error| self.file.set_len(whole).and(Err(error)))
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
            if let Err(error) = read_at(self.file.borrow(), &mut earlier, self.offset) {
                return Some(Err(error));
            }
            earlier.append(&mut buffer);
            buffer = earlier;
        }
    }
}
