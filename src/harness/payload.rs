//! A payload's JSON, with its fields taken out one by one so that nothing large is copied.

use serde_json::{Map, Value};

use super::{Event, PayloadError, error::Cause};
use crate::{limits, session::Outcome};

pub(super) struct Payload(Map<String, Value>);

impl Payload {
    pub fn parse(bytes: &[u8]) -> Result<Self, PayloadError> {
        if bytes.len() > Event::MAX_BYTES {
            return Err(Cause::TooBig.into());
        }
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        if json.trim_ascii().is_empty() {
            return Err(Cause::Empty.into());
        }
        check_values(json)?;
        match serde_json::from_slice(json) {
            Ok(Value::Object(fields)) => Ok(Self(fields)),
            Ok(_) => Err(Cause::NotAnObject.into()),
            Err(error) if error.is_eof() => Err(Cause::Truncated(error).into()),
            Err(error) => Err(Cause::NotJson(error).into()),
        }
    }

    pub fn has(&self, field: &str) -> bool {
        self.0.contains_key(field)
    }

    /// The field, left in place; null if it is absent.
    pub fn get(&self, field: &str) -> &Value {
        self.0.get(field).unwrap_or(&Value::Null)
    }

    /// The field; null if it is absent.
    pub fn take(&mut self, field: &str) -> Value {
        self.0.get_mut(field).map_or(Value::Null, Value::take)
    }

    pub fn object(&mut self, field: &'static str) -> Result<Self, PayloadError> {
        match self.take(field) {
            Value::Object(fields) => Ok(Self(fields)),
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
        self.text(field)?.ok_or_else(|| Cause::Missing(field).into())
    }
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
    if json.len() <= limits::PAYLOAD_VALUES {
        return Ok(());
    }
    let (mut values, mut is_in_string, mut bytes) = (0, false, json.iter());
    while let Some(byte) = bytes.next().filter(|_| values <= limits::PAYLOAD_VALUES) {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b',' | b'[' | b'{' if !is_in_string => values += 1,
            _ => {}
        }
    }
    if values > limits::PAYLOAD_VALUES { Err(Cause::TooManyValues.into()) } else { Ok(()) }
}

/// How a command ended, going by its exit status if that is known.
pub(super) fn outcome_of(status: Option<i64>) -> Outcome {
    match status {
        Some(0) => Outcome::Succeeded,
        Some(_) => Outcome::Failed,
        None => Outcome::Ran,
    }
}
