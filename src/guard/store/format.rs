//! What all stored records share: one line of JSON each, a version, times, ids and digests.

use std::{
    fmt, io,
    str::FromStr,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::{Digest as _, Sha256};

/// The `v` of every record. A new field does not change it; a new meaning for an old one does.
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    v: u64,
    #[serde(flatten)]
    record: T,
}

/// Why a stored line cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("the record is damaged")]
    Damaged,
    #[error("the record has version {0}, which needs a newer toolpf")]
    Newer(u64),
}

/// The line for `record`, with its version and its newline.
pub fn encode(record: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = Vec::with_capacity(2048);
    serde_json::to_writer(&mut line, &Versioned { v: VERSION, record })?;
    line.push(b'\n');
    Ok(line)
}

/// Reads one line. Unknown fields are ignored.
pub fn decode<T: DeserializeOwned>(line: &[u8]) -> Result<T, Unreadable> {
    #[derive(Deserialize)]
    struct Header {
        v: u64,
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    // Our own lines lead with the version, which saves reading them twice.
    let header = match line.strip_prefix(b"{\"v\":1,") {
        Some(_) => Ok(Header { v: 1 }),
        None => serde_json::from_slice(line),
    };
    match header {
        Ok(Header { v: VERSION }) => serde_json::from_slice(line).map_err(|_| Unreadable::Damaged),
        Ok(Header { v }) if v > VERSION => Err(Unreadable::Newer(v)),
        _ => Err(Unreadable::Damaged),
    }
}

/// A moment, stored as RFC 3339 in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Time(SystemTime);

impl Time {
    pub fn now() -> Self {
        Self(SystemTime::now())
    }

    pub fn after(self, wait: Duration) -> Self {
        Self(self.0 + wait)
    }

    /// How far apart two moments are, whichever came first: clocks get set back.
    pub fn distance(self, other: Self) -> Duration {
        self.0.duration_since(other.0).unwrap_or_else(|earlier| earlier.duration())
    }
}

/// To the second, for people.
impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_rfc3339_seconds(self.0).fmt(f)
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        humantime::format_rfc3339_millis(time.0).to_string()
    }
}

impl TryFrom<String> for Time {
    type Error = humantime::TimestampError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        humantime::parse_rfc3339(&text).map(Self)
    }
}

/// A moment as a person types it: an age, a date, or a date and time.
impl FromStr for Time {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let ago = |age| SystemTime::now().checked_sub(age).unwrap_or(SystemTime::UNIX_EPOCH);
        (humantime::parse_duration(text).map(ago))
            .or_else(|_| humantime::parse_rfc3339_weak(text))
            .or_else(|_| humantime::parse_rfc3339_weak(&format!("{text} 00:00:00")))
            .map(|time| Self(time.max(SystemTime::UNIX_EPOCH)))
            .map_err(|_| "expected an age (2h, 7d), a date (2026-03-01) or 2026-03-01T14:00:00Z")
    }
}

/// Eight random characters that are easy to type: no `i`, `l`, `o` or `u`.
pub fn new_id() -> io::Result<String> {
    const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
    let bytes =
        getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?.to_le_bytes();
    Ok(bytes.iter().map(|byte| char::from(ALPHABET[usize::from(byte % 32)])).collect())
}

/// The first 128 bits of the SHA-256 of some parts, each after its length, in hexadecimal.
#[derive(Default)]
pub struct Digest(Sha256);

impl Digest {
    pub fn add(&mut self, part: impl AsRef<[u8]>) {
        self.0.update((part.as_ref().len() as u64).to_le_bytes());
        self.0.update(part);
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) {
        parts.into_iter().for_each(|part| self.add(part));
    }

    /// After their number, so that one list cannot run into the next.
    pub fn list<T>(&mut self, items: impl ExactSizeIterator<Item = T>, add: impl Fn(&mut Self, T)) {
        self.add((items.len() as u64).to_le_bytes());
        items.for_each(|item| add(self, item));
    }

    pub fn finish(self) -> String {
        let first = self.0.finalize().first_chunk().copied().unwrap_or_default();
        format!("{:032x}", u128::from_be_bytes(first))
    }
}

pub fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut digest = Digest::default();
    digest.all(parts);
    digest.finish()
}
