//! What is done to a path, and to how much of what lies below it.

use std::sync::Arc;

use crate::{action::Kind, stakes::Change};

/// What is done to a path.
#[derive(Clone, Debug)]
pub struct Access<'a> {
    pub kind: Kind,
    pub by: Option<usize>,
    pub reach: Reach<'a>,
    /// Globs for what a search leaves out.
    pub skipped: &'a [&'a str],
    pub content: Option<Arc<str>>,
    pub replaced: Option<Arc<str>>,
    pub change: Change,
    pub redirected: bool,
}

impl<'a> Access<'a> {
    pub fn new(kind: Kind, by: Option<usize>) -> Self {
        let (content, replaced, change, redirected) = Default::default();
        Self { kind, by, reach: Reach::Itself, skipped: &[], content, replaced, change, redirected }
    }

    pub fn reaching(self, reach: Reach<'a>) -> Self {
        Self { reach, ..self }
    }

    pub fn changing(self, change: Change) -> Self {
        Self { change, ..self }
    }

    pub fn recursive(self, is_recursive: bool) -> Self {
        self.reaching(if is_recursive { Reach::Tree } else { Reach::Itself })
    }
}

/// How much of a folder is touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach<'a> {
    /// Nothing that is in it.
    Itself,
    Tree,
    /// All but hidden files, which ripgrep skips.
    Visible,
    /// All of it leaves this place, but none is destroyed, so the action is not `recursive`.
    Moved,
    /// What is also in this folder, of which it becomes a copy.
    CopyOf(&'a str),
}
