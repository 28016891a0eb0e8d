//! `*** Begin Patch` texts and unified diffs to the files that they change.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct FileChange {
    /// The header line that names the file.
    pub range: Range<usize>,
    /// As written, less the `a/` or `b/` of a diff.
    pub path: String,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Change {
    Add {
        content: String,
    },
    Delete,
    /// Each hunk's text before and after, context included.
    Update {
        hunks: Vec<(String, String)>,
        move_to: Option<String>,
    },
}

/// `None` if `text` is not a patch. `strip` is the number of `-p`, if one is given.
pub(super) fn changes(_text: &str, _strip: Option<usize>) -> Option<Vec<FileChange>> {
    None
}
