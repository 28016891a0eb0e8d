//! Streams the lines of a JSON Lines file in bounded memory, and reports those that are skipped.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    path::Path,
};

use crate::{limits::PAYLOAD_BYTES, text::escaped};

/// How many skipped lines are named before the rest are only counted.
const NAMED: u64 = 20;

pub struct Lines<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
    number: u64,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self { reader: BufReader::with_capacity(64 * 1024, reader), line: Vec::new(), number: 0 }
    }

    /// The next line that is not blank, and its number. One that is too long comes cut short.
    pub fn read(&mut self) -> io::Result<Option<(u64, &[u8])>> {
        loop {
            self.number += 1;
            if !read_line(&mut self.reader, &mut self.line)? {
                return Ok(None);
            }
            if !self.text().is_empty() {
                return Ok(Some((self.number, self.text())));
            }
        }
    }

    fn text(&self) -> &[u8] {
        self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line).trim_ascii()
    }
}

/// Puts the next line in `line`; false at the end. Of one that is too long for a payload, just
/// enough is kept to show that.
pub fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let read = reader.by_ref().take(PAYLOAD_BYTES as u64 + 1).read_until(b'\n', line)?;
    if line.pop_if(|last| *last == b'\n').is_none() && read > PAYLOAD_BYTES {
        reader.skip_until(b'\n')?;
    }
    Ok(read > 0)
}

/// The lines that could not be used.
#[derive(Default)]
pub struct Skipped {
    count: u64,
    warnings: Vec<String>,
}

impl Skipped {
    pub fn add(&mut self, file: &Path, line: Option<u64>, cause: impl std::fmt::Display) {
        self.count += 1;
        if self.count <= NAMED {
            let line = line.map(|number| format!(":{number}")).unwrap_or_default();
            self.warnings.push(format!("{}{line}: skipped: {cause}", file.display()));
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// Warns of them on standard error.
    pub fn report(&self) -> io::Result<()> {
        let mut errors = io::stderr().lock();
        for warning in &self.warnings {
            writeln!(errors, "warning: {}", escaped(warning))?;
        }
        if self.count > NAMED {
            writeln!(errors, "warning: {} more lines were skipped", self.count - NAMED)?;
        }
        Ok(())
    }
}
