//! Where each tag and counter is set and read.

use super::{Linter, Site};
use crate::{
    diagnostic::{Span, closest},
    session::Change,
    syntax::ast::{ClauseBody, ClauseName},
    table::Check,
    text::Text,
};

/// A misspelling is sought among no more names than this, or the search would be quadratic.
pub(super) const MOST_CANDIDATES: usize = 64;

/// A tag or counter. Its uses are in the order of the rules.
pub(super) struct Name<'a> {
    pub name: &'a str,
    pub sets: Vec<Use<'a>>,
    pub reads: Vec<Use<'a>>,
    pub forgets: Vec<Use<'a>>,
}

pub(super) struct Use<'a> {
    pub rule: Site<'a>,
    /// The condition or clause.
    pub span: Span,
    pub is_negated: bool,
}

impl Use<'_> {
    /// What becomes of a condition whose name is not set.
    pub fn when_unset(&self) -> &'static str {
        if self.is_negated { "this is always true" } else { "this is never true" }
    }
}

pub(super) fn tags<'a>(linter: &Linter<'a>) -> Vec<Name<'a>> {
    let mut tags = with_reads(linter, &linter.table.tags, |check| match *check {
        Check::Tagged(tag) => Some(tag),
        _ => None,
    });
    for rule in linter.rules() {
        for (&tag, clause) in rule.row.tags.iter().zip(rule.clauses(ClauseName::Tag)) {
            tags[tag].sets.push(Use { rule, span: clause.span, is_negated: false });
        }
    }
    tags
}

pub(super) fn counters<'a>(linter: &Linter<'a>) -> Vec<Name<'a>> {
    let mut counters = with_reads(linter, &linter.table.counters, |check| match *check {
        Check::Seen(counter, _) => Some(counter),
        _ => None,
    });
    for rule in linter.rules() {
        let clauses = rule
            .syntax
            .clauses
            .iter()
            .filter(|clause| matches!(clause.body, ClauseBody::Update { .. }));
        for (update, clause) in rule.row.updates.iter().zip(clauses) {
            let Name { sets, forgets, .. } = &mut counters[update.counter];
            let uses = if update.change == Change::Remember { sets } else { forgets };
            uses.push(Use { rule, span: clause.span, is_negated: false });
        }
    }
    counters
}

fn with_reads<'a>(
    linter: &Linter<'a>,
    names: &'a [Text],
    read: fn(&Check) -> Option<usize>,
) -> Vec<Name<'a>> {
    let unused =
        |name: &'a Text| Name { name, sets: Vec::new(), reads: Vec::new(), forgets: Vec::new() };
    let mut names: Vec<_> = names.iter().map(unused).collect();
    for rule in linter.rules() {
        // An exception reads tags as they stand at its rule.
        let exceptions = rule.row.exceptions.iter().map(|it| &linter.table.exceptions[*it].row);
        for condition in
            [rule.row].into_iter().chain(exceptions).flat_map(|it| linter.table.conditions_of(it))
        {
            if let Some(number) = read(&condition.check) {
                names[number].reads.push(Use {
                    rule,
                    span: condition.span,
                    // Every count is at least 0, so that comparison works the other way round.
                    is_negated: condition.negated != matches!(condition.check, Check::Seen(_, 0)),
                });
            }
        }
    }
    names
}

/// Advice for a name that is only set or only read, if a similar one has the other half.
pub(super) fn suggestion(lone: &Name<'_>, all: &[Name<'_>]) -> Option<String> {
    let completes = |other: &&Name<'_>| {
        if lone.sets.is_empty() { !other.sets.is_empty() } else { !other.reads.is_empty() }
    };
    let others = all.iter().take(MOST_CANDIDATES).filter(completes).map(|other| other.name);
    closest(lone.name, others.filter(|&other| other != lone.name))
        .map(|known| format!("did you mean `{known}`?"))
}
