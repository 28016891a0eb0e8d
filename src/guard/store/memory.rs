//! Journals that last as long as the guard does.

use std::{
    collections::{HashMap, VecDeque},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use super::journal::{Journal, LinesBackwards, Locked, Medium};

/// The most lines that a journal keeps; the oldest make room.
const LINES: usize = 1000;

#[derive(Default)]
pub struct Memory {
    journals: Mutex<HashMap<PathBuf, Kept>>,
    unlocked: Condvar,
}

struct Kept {
    lines: VecDeque<Vec<u8>>,
    written: Instant,
    is_locked: bool,
}

impl Memory {
    fn journals(&self) -> MutexGuard<'_, HashMap<PathBuf, Kept>> {
        self.journals.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Medium for Memory {
    fn lock(&self, name: &Path, create: bool) -> io::Result<Journal<'_>> {
        let is_busy = |all: &mut HashMap<_, Kept>| all.get(name).is_some_and(|kept| kept.is_locked);
        let mut journals = (self.unlocked.wait_while(self.journals(), is_busy))
            .unwrap_or_else(PoisonError::into_inner);
        if !create && !journals.contains_key(name) {
            return Err(ErrorKind::NotFound.into());
        }
        let new = || Kept { lines: VecDeque::new(), written: Instant::now(), is_locked: false };
        journals.entry(name.to_owned()).or_insert_with(new).is_locked = true;
        Ok(Journal(Box::new(Held { memory: self, name: name.to_owned() })))
    }

    fn backwards(&self, name: &Path) -> io::Result<LinesBackwards> {
        let lines = self.journals().get(name).ok_or(ErrorKind::NotFound)?.lines.clone();
        Ok(Box::new(lines.into_iter().rev().map(Ok)))
    }

    fn prune(&self, folder: &str, age: Duration) {
        self.journals().retain(|name, kept| {
            !name.starts_with(folder) || kept.is_locked || kept.written.elapsed() <= age
        });
    }

    fn folder(&self) -> Option<&Path> {
        None
    }
}

struct Held<'a> {
    memory: &'a Memory,
    name: PathBuf,
}

impl Held<'_> {
    fn keep_last(&self, count: usize, line: Option<Vec<u8>>) -> io::Result<()> {
        let mut journals = self.memory.journals();
        let kept = journals.get_mut(&self.name).ok_or(ErrorKind::NotFound)?;
        kept.lines.extend(line);
        kept.lines.drain(..kept.lines.len().saturating_sub(count));
        kept.written = Instant::now();
        Ok(())
    }
}

impl Locked for Held<'_> {
    fn append(&mut self, line: Vec<u8>) -> io::Result<()> {
        self.keep_last(LINES, Some(line))
    }

    fn last(&self) -> io::Result<Option<Vec<u8>>> {
        Ok(self.memory.journals().get(&self.name).and_then(|kept| kept.lines.back().cloned()))
    }

    fn supersede(&mut self, line: Vec<u8>) -> io::Result<()> {
        self.keep_last(1, Some(line))
    }

    fn remove(&mut self) -> io::Result<()> {
        self.keep_last(0, None)
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        let mut journals = self.memory.journals();
        match journals.get_mut(&self.name) {
            Some(kept) if !kept.lines.is_empty() => kept.is_locked = false,
            _ => drop(journals.remove(&self.name)),
        }
        self.memory.unlocked.notify_all();
    }
}
