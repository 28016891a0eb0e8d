//! A payload's JSON, with its fields taken out one by one so that nothing large is copied.

use serde_json::{Map, Value};

use super::{
    error::{Cause, PayloadError},
    skim,
};
use crate::{limits, session::Outcome};

/// Where the harnesses put what a tool returned.
const RESPONSES: [&str; 7] = [
    "tool_response",
    "tool_result",
    "toolResult",
    "tool_output",
    "output",
    "error",
    "error_message",
];

pub(super) struct Payload {
    fields: Map<String, Value>,
    /// Its end may be lost, so no field is required.
    is_partial: bool,
}

impl Payload {
    pub fn parse(bytes: &[u8]) -> Result<Self, PayloadError> {
        if bytes.len() > limits::PAYLOAD_BYTES {
            return Err(Cause::TooBig.into());
        }
        let json = unmarked(bytes);
        if json.trim_ascii().is_empty() {
            return Err(Cause::Empty.into());
        }
        check_values(json)?;
        match serde_json::from_slice(json) {
            Ok(Value::Object(fields)) => Ok(Self { fields, is_partial: false }),
            Ok(_) => Err(Cause::NotAnObject.into()),
            Err(error) if error.is_eof() => Err(Cause::Truncated(error).into()),
            Err(error) => Err(Cause::NotJson(error).into()),
        }
    }

    /// The payload, if nothing but the tool's response keeps it from being parsed.
    pub fn but_for_response(bytes: &[u8]) -> Option<Self> {
        let skimmed =
            (bytes.len() <= limits::PAYLOAD_BYTES).then(|| skim::skim(unmarked(bytes)))?;
        let is_sound = skimmed.damaged.iter().all(|field| RESPONSES.contains(&field.as_str()));
        (skimmed.is_whole && is_sound)
            .then_some(Self { fields: skimmed.members, is_partial: false })
    }

    /// Whatever can be read of the payload.
    pub fn remains(bytes: &[u8]) -> Self {
        let start = bytes.get(..limits::PAYLOAD_BYTES).unwrap_or(bytes);
        Self { fields: skim::skim(unmarked(start)).members, is_partial: true }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.fields.keys().map(String::as_str)
    }

    pub fn has(&self, field: &str) -> bool {
        self.fields.contains_key(field)
    }

    /// The field, left in place; null if it is absent.
    pub fn get(&self, field: &str) -> &Value {
        self.fields.get(field).unwrap_or(&Value::Null)
    }

    /// The field; null if it is absent.
    pub fn take(&mut self, field: &str) -> Value {
        self.fields.get_mut(field).map_or(Value::Null, Value::take)
    }

    pub fn object(&mut self, field: &'static str) -> Result<Self, PayloadError> {
        match self.take(field) {
            Value::Object(fields) => Ok(Self { fields, ..*self }),
            _ if self.is_partial => Ok(Self { fields: Map::new(), ..*self }),
            _ => Err(Cause::Missing(field).into()),
        }
    }

    /// Harnesses spell "none" as an absent field, as null and as an empty string.
    pub fn text(&mut self, field: &'static str) -> Result<Option<String>, PayloadError> {
        match self.take(field) {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text).filter(|text| !text.is_empty())),
            _ => Err(Cause::NotText(field).into()),
        }
    }

    pub fn required(&mut self, field: &'static str) -> Result<String, PayloadError> {
        self.text(field)?
            .or(self.is_partial.then(String::new))
            .ok_or_else(|| Cause::Missing(field).into())
    }
}

fn unmarked(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// Some events carry an object as a string of JSON. Any other value is returned as it is.
pub(super) fn unwrapped(value: Value) -> Result<Value, PayloadError> {
    let Some(text) = value.as_str().filter(|text| text.trim_start().starts_with('{')) else {
        return Ok(value);
    };
    check_values(text.as_bytes())?;
    Ok(serde_json::from_str(text).map_or(value, Value::Object))
}

/// Refuses JSON that would fill the memory, before it is parsed.
fn check_values(json: &[u8]) -> Result<(), PayloadError> {
    // Each value takes a byte at least, so most payloads need no scan.
    let is_within =
        json.len() <= limits::PAYLOAD_VALUES || skim::extent(json).1 <= limits::PAYLOAD_VALUES;
    if is_within { Ok(()) } else { Err(Cause::TooManyValues.into()) }
}

/// How a command ended, going by its exit status if that is known.
pub(super) fn outcome_of(status: Option<i64>) -> Outcome {
    match status {
        Some(0) => Outcome::Succeeded,
        Some(_) => Outcome::Failed,
        None => Outcome::Ran,
    }
}
