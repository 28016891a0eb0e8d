//! As much as can be read of a JSON object that is cut short, too big, or not valid text.
//!
//! Strings are skipped whole, so no text inside one can pass for a member.

use serde_json::{Map, Value};

use crate::limits;

/// How far down an unreadable object is taken apart. The fields that say how a call ended lie
/// no deeper than `output.metadata.exit`.
const DEPTH: usize = 3;
/// Members of one object; a payload has a few dozen.
const MEMBERS: usize = 256;

#[derive(Default)]
pub(super) struct Skimmed {
    /// A value that cannot be read is an empty string.
    pub members: Map<String, Value>,
    /// The members that lost something.
    pub damaged: Vec<String>,
    /// Whether the object ends, and nothing follows it.
    pub is_whole: bool,
}

pub(super) fn skim(json: &[u8]) -> Skimmed {
    let mut values_left = limits::PAYLOAD_VALUES;
    object(json, DEPTH, &mut values_left)
}

fn object(json: &[u8], depth: usize, values_left: &mut usize) -> Skimmed {
    let mut skimmed = Skimmed::default();
    let mut rest = after(json, b'{');
    for _ in 0..MEMBERS {
        let Some((key, json)) = rest.and_then(key) else { break };
        let (length, values) = extent(json);
        let (text, following) = json.split_at(length);
        let whole = values_left.checked_sub(values).and_then(|left| {
            let value = serde_json::from_slice(text).ok()?;
            *values_left = left;
            Some(value)
        });
        let value = whole.unwrap_or_else(|| {
            skimmed.damaged.push(key.clone());
            match depth > 1 && after(text, b'{').is_some() {
                true => object(text, depth - 1, values_left).members.into(),
                false => "".into(),
            }
        });
        skimmed.members.insert(key, value);
        skimmed.is_whole = following.trim_ascii() == b"}";
        rest = after(following, b',');
    }
    skimmed
}

fn after(json: &[u8], mark: u8) -> Option<&[u8]> {
    json.trim_ascii_start().strip_prefix(&[mark])
}

/// A member's name, and what follows its colon.
fn key(json: &[u8]) -> Option<(String, &[u8])> {
    let (key, rest) = json.split_at(extent(json).0);
    Some((serde_json::from_slice(key).ok()?, after(rest, b':')?))
}

/// The length of the value that `json` starts with, and about how many values that holds.
pub(super) fn extent(json: &[u8]) -> (usize, usize) {
    let (mut depth, mut values, mut is_in_string) = (0_usize, 0, false);
    let mut bytes = json.iter().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' if is_in_string => _ = bytes.next(),
            _ if is_in_string => {}
            b',' | b':' | b']' | b'}' if depth == 0 => return (at, values),
            b'[' | b'{' => (depth, values) = (depth + 1, values + 1),
            b']' | b'}' => depth -= 1,
            b',' => values += 1,
            _ => {}
        }
    }
    (json.len(), values)
}
