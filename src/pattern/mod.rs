//! Globs, literals and regexes, as they match text, commands and paths.

use crate::action::Command;

/// A list or table of patterns.
#[derive(Debug)]
pub(crate) struct Patterns;

impl Patterns {
    /// Whether any matches the whole of `text`.
    pub fn matches(&self, _text: &str) -> bool {
        false
    }

    /// If any matches `command`, how many leading operands it names.
    pub fn match_command(&self, _command: &Command) -> Option<usize> {
        None
    }
}

/// Whether the glob (`*`, `?`, `[a-z]`) matches the whole of `text`.
pub(crate) fn glob_matches(_glob: &str, _text: &str) -> bool {
    false
}
