//! SQL text to its statements.

use std::ops::Range;

use crate::text::Text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Statement {
    pub range: Range<usize>,
    /// Its first words, in upper case, one space apart.
    pub words: Text,
    /// The statement without its comments, and with its string literals emptied.
    pub content: String,
}

/// Which rules of quoting and comments apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Standard,
    MySql,
}

pub(super) fn statements(_text: &str, _dialect: Dialect) -> Vec<Statement> {
    Vec::new()
}
