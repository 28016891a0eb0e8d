//! A mistake in a glob or regex.

use std::ops::Range;

/// What is wrong with a pattern, and at which of its bytes.
pub(crate) struct Fault {
    pub message: String,
    pub range: Range<usize>,
}
