//! The `std:` policies, as the build script has compiled them from `policies/std`.

use std::ops::Range;

use crate::{
    action::Kind,
    pattern::{Pattern, SharedTable},
    table::Kinds,
};

pub(super) use self::built::{CONDITIONS, ENTRIES, ROWS, TABLES, TAGS, UNTRUSTED_ROWS};

#[expect(clippy::single_range_in_vec_init, reason = "a row outside anchors has one range")]
mod built {
    use std::borrow::Cow;

    use super::*;
    use crate::{
        decision::{self, RuleText},
        diagnostic::Span,
        pattern::{Automaton, Form, LazyRegex, Parts, Patterns, TableView},
        shared::Shared,
        table::{Check, Condition, Field, Keyed, Property, Row},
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
    // Line ends aside, a copy is as long. The others' texts are then not paged in.
    let may_be = |own: &str| own.len().abs_diff(text.len()) <= own.len() / 8;
    ENTRIES.iter().any(|entry| may_be(entry.text) && entry.text.lines().eq(text.lines()))
}

pub(super) struct Entry {
    pub name: &'static str,
    pub text: &'static str,
    /// `None` if it must be compiled from its text.
    pub built: Option<Built>,
}

/// A range of the file's text.
#[derive(Clone, Copy)]
pub(super) struct At(pub u32, pub u32);

/// One file. All is numbered as under `include "std:default"` at the top of a policy.
///
/// Its includes stand first, and each of its tables is made by one statement, above every use.
pub(super) struct Built {
    /// Among the policy's files.
    pub number: usize,
    /// The name, the whole statement, and its path.
    pub includes: &'static [(&'static str, At, At)],
    /// Their names. None is inside another.
    pub anchors: &'static [At],
    pub tables: &'static [Named],
    pub described: &'static [Tools],
    /// Those of [`TAGS`] that it names, in order.
    pub tags: &'static [usize],
    /// Its parts of [`CONDITIONS`] and [`ROWS`].
    pub conditions: Range<usize>,
    pub rows: Range<usize>,
    pub viewers: &'static [Viewer],
    /// Some condition is `harmless`.
    pub asks_for_harm: bool,
    /// `<std.build-output>` is defined above its rules.
    pub sees_build_output: bool,
}

/// A table, and where the file names it.
#[derive(Clone, Copy)]
pub(super) struct Named(pub &'static SharedTable, pub At);

/// A condition that names tables, to which a policy may have added.
pub(super) struct Viewer {
    /// Among the file's conditions.
    pub place: usize,
    /// Those of its rule.
    pub kinds: Kinds,
    /// Each with which of the condition's lists it is in.
    pub names: &'static [(usize, Named)],
}

/// A `describe tool`.
pub(super) struct Tools {
    pub own: &'static [Pattern],
    pub tables: &'static [Named],
    /// What each field of their input is.
    pub fields: &'static [(Option<Kind>, &'static str)],
}
