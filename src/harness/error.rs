//! Why a payload could not be read. Text from the payload appears only quoted.

use crate::{limits, text::Quoted};

/// A payload, or a tool's input, that does not say what the call would do.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct PayloadError(Cause);

#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("the payload is empty")]
    Empty,
    #[error("the payload is too big: the limit is {} MB", limits::PAYLOAD_BYTES >> 20)]
    TooBig,
    #[error("the payload is too big: the limit is {} JSON values", limits::PAYLOAD_VALUES)]
    TooManyValues,
    #[error("the payload is truncated: its JSON stops at line {} column {}", .0.line(), .0.column())]
    Truncated(serde_json::Error),
    #[error("the payload is not JSON: {0}")]
    NotJson(serde_json::Error),
    #[error("the payload is not a JSON object")]
    NotAnObject,
    #[error("the payload has no `{0}`")]
    Missing(&'static str),
    #[error("the payload's `{0}` is not a string")]
    NotText(&'static str),
    #[error("the input of the tool {} has no `{field}`", Quoted(.tool))]
    MissingInput { tool: String, field: &'static str },
    #[error("`{field}` in the input of the tool {} is not {expected}", Quoted(.tool))]
    MistypedInput { tool: String, field: &'static str, expected: &'static str },
}

impl From<Cause> for PayloadError {
    fn from(cause: Cause) -> Self {
        Self(cause)
    }
}
