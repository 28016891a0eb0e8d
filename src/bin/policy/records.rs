//! Reads JSON Lines in bounded memory, however long a line is.

use std::{
    fs::File,
    io::{self, BufReader, Read},
    path::Path,
};

use anyhow::Context;
pub use toolpf::internal::lines::read_line;

/// A file, or standard input for `-`.
pub fn open(path: &Path) -> anyhow::Result<BufReader<Box<dyn Read>>> {
    if path == Path::new("-") {
        return Ok(BufReader::new(Box::new(io::stdin())));
    }
    Ok(BufReader::new(Box::new(
        File::open(path).with_context(|| format!("cannot read {}", path.display()))?,
    )))
}

/// Whether a line holds no record: only white space, or a byte order mark.
pub fn is_blank(line: &[u8]) -> bool {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii().is_empty()
}
