//! One rule, compiled.

use std::{borrow::Cow, ops::Range, time::SystemTime};

use crate::{
    action::Kind,
    condition::{Field, Keyed, Property},
    date::Day,
    decision::Rule,
    diagnostic::Span,
    pattern::Patterns,
    session::{Change, Trigger},
    shared::Shared,
    text::Text,
    verdict::Verdict,
};

#[derive(Clone, Debug)]
pub(crate) struct Row {
    /// `None` for `match`.
    pub verdict: Option<Verdict>,
    pub quick: bool,
    pub log: bool,
    pub grant: bool,
    /// It comes from a project's file that the user has not trusted, so it can only tighten.
    pub untrusted: bool,
    /// It is in the standard library.
    pub is_std: bool,
    /// It, or a rule whose tag it reads, picks out commands. Set once the table is finished.
    pub names_commands: bool,
    pub kinds: Kinds,
    /// Ranges of the table's pool of conditions: each enclosing anchor's, then its own.
    pub conditions: Cow<'static, [Range<u32>]>,
    pub tags: Cow<'static, [usize]>,
    /// A bit for each of the first 64 tags that it needs, which rules most rows out at once.
    pub needed_tags: u64,
    /// The [programs](crate::pattern::Lead::programs) that its subject may match. With this, most
    /// rows are passed over before their conditions are paged in.
    pub programs: u64,
    pub updates: Vec<CounterUpdate>,
    /// `<std.build-output>` as it stands on its line, if it asks what would be lost.
    pub build_output: Option<Shared<Patterns>>,
    pub until: Option<Box<Until>>,
    /// The numbers of the table's exceptions to it, in order.
    pub exceptions: Vec<usize>,
    pub rule: Rule,
    /// From its verdict to its last condition.
    pub head: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Until {
    pub day: Day,
    pub span: Span,
    /// It lets calls through, so it needs a date to show that it still holds.
    pub loosens: bool,
}

/// Where it matches, one rule gives a milder verdict or none.
#[derive(Debug)]
pub(crate) struct Exception {
    /// What it matches. It has no verdict and no tags.
    pub row: Row,
    pub label: Text,
    pub to: Option<Verdict>,
}

#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub negated: bool,
    pub check: Check,
    /// The file of a standard one is only known [`among`](Span::among) the sources.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Check {
    /// The value after the kind. What it matches depends on the action's kind.
    Subject(Patterns),
    Field(Field, Patterns),
    Keyed(Keyed, Patterns, Option<Shared<Patterns>>),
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

impl Row {
    /// That of `tag` in [`needed_tags`](Self::needed_tags), if it has one.
    pub fn tag_bit(tag: usize) -> u64 {
        if tag < 64 { 1 << tag } else { 0 }
    }

    /// Whether it leaves an earlier, stricter verdict standing. The library gains rules, and none may
    /// soften a user's.
    pub fn only_tightens(&self) -> bool {
        self.is_std && (self.grant || self.verdict == Some(Verdict::Ask))
    }

    pub fn has_lapsed(&self, now: Option<SystemTime>) -> bool {
        self.until
            .as_ref()
            .is_some_and(|until| now.map_or(until.loosens, |now| until.day.is_over(now)))
    }

    /// Its conditions, out of the table's `pool`.
    pub(super) fn conditions_in<'t>(
        &'t self,
        pool: &'t [Shared<Condition>],
    ) -> impl Iterator<Item = &'t Condition> + Clone {
        let part = |range: &Range<u32>| pool.get(range.start as usize..range.end as usize);
        self.conditions
            .iter()
            .flat_map(move |range| part(range).unwrap_or_default())
            .map(|it| &**it)
    }

    pub(super) fn required_in<'t>(
        &'t self,
        pool: &'t [Shared<Condition>],
    ) -> impl Iterator<Item = &'t Check> + Clone {
        self.conditions_in(pool)
            .filter(|condition| !condition.negated)
            .map(|condition| &condition.check)
    }
}

impl Check {
    /// Each of its lists of patterns.
    pub fn patterns(&self) -> impl Iterator<Item = &Patterns> {
        let lists = match self {
            Self::Subject(patterns) | Self::Field(_, patterns) => [Some(patterns), None],
            Self::Keyed(_, key, value) => [Some(key), value.as_deref()],
            _ => [None, None],
        };
        lists.into_iter().flatten()
    }

    pub fn patterns_mut(&mut self) -> impl Iterator<Item = &mut Patterns> {
        let lists = match self {
            Self::Subject(patterns) | Self::Field(_, patterns) => [Some(patterns), None],
            Self::Keyed(_, key, value) => [Some(key), value.as_mut().map(Shared::to_mut)],
            _ => [None, None],
        };
        lists.into_iter().flatten()
    }

    /// Whether the machine must be asked what the action would lose.
    pub fn is_about_loss(&self) -> bool {
        matches!(self, Self::Property(Property::Recoverable | Property::Unrecoverable))
    }

    /// The kinds of action that it can hold for.
    pub fn kinds(&self) -> Kinds {
        use Kind::{Delete, Eval, Exec, Fetch, Opaque, Read, Sql, Write};
        match self {
            Self::Field(Field::Path, _) | Self::Property(Property::Recursive) => Kinds::PATHS,
            Self::Field(Field::Url | Field::Method, _) => Kinds::of(&[Fetch]),
            Self::Field(Field::Removes, _)
            | Self::Property(Property::Replaces | Property::Appends) => Kinds::of(&[Write]),
            Self::Property(Property::Recoverable | Property::Unrecoverable) => {
                Kinds::of(&[Exec, Write, Delete])
            }
            Self::Property(Property::Redirected) => Kinds::of(&[Read, Write]),
            Self::Property(Property::Shown | Property::Captured) => Kinds::of(&[Exec, Read]),
            Self::Property(Property::Unfiltered) => Kinds::of(&[Sql]),
            Self::Field(Field::Content, _) => Kinds::of(&[Write, Sql, Eval, Opaque]),
            Self::Property(Property::Harmless) => Kinds::of(&[Exec, Read, Kind::Use]),
            Self::Field(Field::By | Field::Via | Field::From | Field::Arg, _)
            | Self::Field(Field::Variable | Field::Exactly, _)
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
