//! The `std:` policies, as the build script has compiled them from `policies/std`.

use crate::{action::Kind, pattern::Pattern, table::Condition};

pub(super) use self::built::{CONDITIONS, ENTRIES, ROWS, RULES, TAGS, UNTRUSTED_ROWS};

#[expect(clippy::single_range_in_vec_init, reason = "a row outside anchors has one range")]
mod built {
    use std::borrow::Cow;

    use super::*;
    use crate::{
        decision::{self, RuleText},
        diagnostic::Span,
        pattern::{Automaton, Form, LazyRegex, Patterns},
        shared::Shared,
        table::{Check, Field, Keyed, Kinds, Property, Row},
        text::Text,
        verdict::Verdict,
    };

    const fn patterns(start: usize, end: usize) -> &'static [Pattern] {
        PATTERNS.split_at(end).0.split_at(start).1
    }

    include!(concat!(env!("OUT_DIR"), "/built_in.rs"));
}

pub fn names() -> impl Iterator<Item = &'static str> {
    ENTRIES.iter().map(|entry| entry.name)
}

#[cfg(feature = "cli")]
pub fn text(name: &str) -> Option<&'static str> {
    ENTRIES.iter().find(|entry| entry.name == name).map(|entry| entry.text)
}

/// Whether `text` is one of the library's files, which keeps its right to `std.` names on disk.
pub(super) fn holds(text: &str) -> bool {
    ENTRIES.iter().any(|entry| entry.text.lines().eq(text.lines()))
}

pub(super) struct Entry {
    pub name: &'static str,
    pub text: &'static str,
    /// `None` if it must be compiled from its text.
    pub steps: Option<&'static [Step]>,
}

/// A range of the file's text.
#[derive(Clone, Copy)]
pub(super) struct At(pub u32, pub u32);

/// A statement.
pub(super) enum Step {
    /// The whole, and its path.
    Include(At, At),
    Table(At, List),
    Anchor(At, &'static [Test], &'static [Step]),
    /// Tools, and what each field of their input is.
    Describe(List, &'static [(Option<Kind>, &'static str)]),
    Rule(Rule),
}

pub(super) struct Rule {
    pub tests: &'static [Test],
    pub label: Option<At>,
    /// It, or an anchor around it, asks what would be lost.
    pub is_about_loss: bool,
    /// Its place in [`ROWS`], which are as `include "std:default"` makes them at the top of a policy.
    pub number: usize,
}

/// A policy may have added to the tables, so they are looked up as it is compiled.
pub(super) struct Test {
    pub condition: Condition,
    /// Names, each with which of the condition's lists it is in.
    pub tables: &'static [(usize, At)],
}

pub(super) struct List {
    pub own: &'static [Pattern],
    pub tables: &'static [At],
}
