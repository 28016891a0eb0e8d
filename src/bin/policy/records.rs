//! Reads JSON Lines in bounded memory, however long a line is.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use anyhow::Context;
use toolpf::harness::Event;

/// A file, or standard input for `-`.
pub fn open(path: &Path) -> anyhow::Result<BufReader<Box<dyn Read>>> {
    if path == Path::new("-") {
        return Ok(BufReader::new(Box::new(io::stdin())));
    }
    Ok(BufReader::new(Box::new(
        File::open(path).with_context(|| format!("cannot read {}", path.display()))?,
    )))
}

/// Puts the next line in `line`; false at the end. Of one that is too long for a payload, just
/// enough is kept to show that.
pub fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let read = reader.by_ref().take(Event::MAX_BYTES as u64 + 1).read_until(b'\n', line)?;
    if line.pop_if(|last| *last == b'\n').is_none() && read > Event::MAX_BYTES {
        reader.skip_until(b'\n')?;
    }
    Ok(read > 0)
}

/// Whether a line holds no record: only white space, or a byte order mark.
pub fn is_blank(line: &[u8]) -> bool {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii().is_empty()
}
