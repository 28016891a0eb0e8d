//! Finds the last records of a ledger without reading the rest.
//!
//! A call's deliveries can only be folded in the order that they came, so ever longer stretches of
//! the file's end are read forwards, until one has enough.

use std::{
    collections::VecDeque,
    fs::File,
    io::{BufRead, BufReader, Seek, SeekFrom},
};

use anyhow::Result;

use toolpf::internal::{ledger::Ledger, lines::Skipped, record::Record};

const FIRST_STRETCH: u64 = 1024 * 1024;

/// The first records of a stretch may repeat a call from before it, so this many are not used.
/// It is twice as many calls as the ledger's reader remembers.
const LEAD_IN: usize = 512;

/// The last `count` records that are wanted, oldest first, each with its line.
pub fn last(
    ledger: &Ledger,
    mut file: &File,
    count: usize,
    is_wanted: impl Fn(&Record) -> bool,
    skipped: &mut Skipped,
) -> Result<VecDeque<(Record, Vec<u8>)>> {
    let read = |reader: BufReader<&File>, lead_in: usize, skipped: &mut Skipped| {
        let (mut found, mut seen) = (VecDeque::new(), 0);
        ledger.read(reader, skipped, |record, line| {
            seen += 1;
            if seen > lead_in && is_wanted(&record) {
                found.push_back((record, line.to_vec()));
                found.drain(..found.len().saturating_sub(count));
            }
            Ok(())
        })?;
        Ok(found)
    };

    let length = file.metadata()?.len();
    let mut stretch = FIRST_STRETCH;
    while stretch < length / 2 {
        let (mut reader, mut damage) = (BufReader::new(file), Skipped::default());
        reader.seek(SeekFrom::Start(length - stretch))?;
        reader.skip_until(b'\n')?;
        let found = read(reader, LEAD_IN, &mut damage)?;
        file.rewind()?;
        // A warning gives its line's number, which takes the whole file to know.
        if damage.count() > 0 {
            break;
        }
        if found.len() == count {
            return Ok(found);
        }
        stretch = stretch.saturating_mul(8);
    }
    read(BufReader::new(file), 0, skipped)
}
