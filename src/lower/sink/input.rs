//! What readers and the sink hand each other: commands, and code.

use std::{
    any::Any,
    ops::{Deref, Range},
};

use super::{
    access::Access,
    arguments::{Arg, Parsed},
    stream::Stream,
};
use crate::{action::Kind, catalog::Role, text::Text};

#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    pub words: &'a [Arg],
    pub range: &'a Range<usize>,
    pub input: &'a Stream,
    /// The commands substituted into its words.
    pub from: &'a [usize],
    /// The variables from outside the call whose values are in its words.
    pub variables: &'a [Text],
    /// The state of the shell that runs it in its own process, lent for the builtins to change.
    pub shell: Option<&'a dyn Any>,
}

impl<'a> Invocation<'a> {
    pub fn new(words: &'a [Arg], range: &'a Range<usize>, input: &'a Stream) -> Self {
        Self { words, range, input, from: &[], variables: &[], shell: None }
    }
}

/// A command that has been recorded, and whose effects are being followed.
pub struct Run<'a> {
    pub invocation: Invocation<'a>,
    pub index: usize,
    pub(super) parsed: Parsed<'a>,
}

impl<'a> Deref for Run<'a> {
    type Target = Parsed<'a>;

    fn deref(&self) -> &Parsed<'a> {
        &self.parsed
    }
}

impl Run<'_> {
    pub fn access(&self, kind: Kind) -> Access<'static> {
        Access::new(kind, Some(self.index))
    }

    /// An access that reaches into folders if the command is told to.
    pub fn deep_access(&self, kind: Kind) -> Access<'static> {
        self.access(kind).recursive(self.program.is_recursive || self.has(Role::Recursive))
    }
}

/// Code, and where it is from.
pub struct Source<'a> {
    pub text: &'a str,
    /// The script's path; `None` for code that the call spells.
    pub file: Option<&'a str>,
    /// Where it, or its file, is named.
    pub range: &'a Range<usize>,
    /// What it is told that its name is, where that is not its file: the `$0` of `sh -c`.
    pub name: Option<&'a str>,
    pub arguments: &'a [Arg],
    pub input: &'a Stream,
}

/// Which rules of quoting and comments in SQL apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Standard,
    MySql,
}
