//! The decision table: a policy's rules as flat rows, in order, with an index over them.

mod guarded;
mod index;
mod print;

use std::{ops::Range, sync::OnceLock};

use smallvec::SmallVec;

use self::{guarded::Guard, index::Index};
pub(crate) use crate::condition::{Field, Keyed, Property};
use crate::{
    action::Kind,
    decision::Rule,
    diagnostic::Span,
    pattern::Patterns,
    session::{Change, Trigger},
    text::Text,
    verdict::Verdict,
};

#[derive(Debug, Default)]
pub(crate) struct Table {
    pub rows: Vec<Row>,
    /// Rows point into this pool, so an anchor's conditions are stored once.
    pub conditions: Vec<Condition>,
    /// The names of tags and counters, by number.
    pub tags: Vec<Text>,
    pub counters: Vec<Text>,
    index: Index,
    guards: OnceLock<Vec<Guard>>,
}

#[derive(Debug)]
pub(crate) struct Row {
    /// `None` for `match`.
    pub verdict: Option<Verdict>,
    pub quick: bool,
    pub log: bool,
    pub grant: bool,
    /// It comes from a project's file that the user has not trusted, so it can only tighten.
    pub untrusted: bool,
    pub kinds: Kinds,
    /// Ranges of [`Table::conditions`]: each enclosing anchor's, then its own.
    pub conditions: SmallVec<[Range<usize>; 1]>,
    pub tags: SmallVec<[usize; 2]>,
    /// A bit for each of the first 64 tags that it needs, which rules most rows out at once.
    pub needed_tags: u64,
    pub updates: Vec<CounterUpdate>,
    pub rule: Rule,
    /// From its verdict to its last condition.
    pub head: Span,
}

#[derive(Debug)]
pub(crate) struct Condition {
    pub negated: bool,
    pub check: Check,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) enum Check {
    /// The value after the kind. What it matches depends on the action's kind.
    Subject(Patterns),
    Field(Field, Patterns),
    Keyed(Keyed, Patterns, Option<Box<Patterns>>),
    Property(Property),
    Tagged(usize),
    /// A counter, and the least count.
    Seen(usize, u64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct CounterUpdate {
    pub counter: usize,
    pub change: Change,
    pub on: Trigger,
}

/// A set of action kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Kinds(u16);

impl Kinds {
    pub const ALL: Self = Self::of(&Kind::ALL);
    pub const PATHS: Self = Self::of(&[Kind::Read, Kind::Write, Kind::Delete]);

    pub const fn of(kinds: &[Kind]) -> Self {
        match kinds {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u16 | Self::of(rest).0),
        }
    }

    pub fn contains(self, kind: Kind) -> bool {
        self.0 & 1 << kind as u16 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn iter(self) -> impl Iterator<Item = Kind> {
        Kind::ALL.into_iter().filter(move |&kind| self.contains(kind))
    }
}

impl Check {
    /// The kinds of action that it can hold for.
    pub fn kinds(&self) -> Kinds {
        use Kind::{Delete, Eval, Exec, Fetch, Opaque, Read, Sql, Write};
        match self {
            Self::Field(Field::Path, _) | Self::Property(Property::Recursive) => Kinds::PATHS,
            Self::Field(Field::Url, _) => Kinds::of(&[Fetch]),
            Self::Field(Field::Content, _) => Kinds::of(&[Write, Sql, Eval, Opaque]),
            Self::Field(Field::By | Field::Via | Field::From | Field::Arg, _)
            | Self::Keyed(Keyed::Flag | Keyed::Env, ..)
            | Self::Property(Property::Unresolved | Property::Remote | Property::Scripted) => {
                Kinds::of(&[Exec, Read, Write, Delete, Fetch, Sql, Eval, Opaque])
            }
            _ => Kinds::ALL,
        }
    }

    /// Its patterns, if for an action on a file they are matched against the path.
    pub fn path_patterns(&self) -> Option<&Patterns> {
        match self {
            Self::Subject(patterns) | Self::Field(Field::Path, patterns) => Some(patterns),
            _ => None,
        }
    }
}

impl Table {
    /// Builds the index. Call it once every row and table member is in place.
    pub fn finish(&mut self) {
        self.index = Index::new(self);
    }

    pub fn conditions_of<'t>(
        &'t self,
        row: &'t Row,
    ) -> impl Iterator<Item = &'t Condition> + Clone {
        row.conditions
            .iter()
            .flat_map(|range| self.conditions.get(range.clone()).unwrap_or_default())
    }

    /// The checks that must hold for `row` to match: those without `not`.
    pub fn required_by<'t>(&'t self, row: &'t Row) -> impl Iterator<Item = &'t Check> + Clone {
        self.conditions_of(row)
            .filter(|condition| !condition.negated)
            .map(|condition| &condition.check)
    }
}
