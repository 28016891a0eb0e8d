//! What each row matches, split into cases, and whether one row covers or overlaps another.

use super::{
    fact::{Fact, Setters, Topic},
    set::Sets,
};
use crate::{
    action::Kind,
    diagnostic::Span,
    table::{Check, Keyed, Kinds, Property, Row, Table},
    verdict::Verdict,
};

/// The most cases that a rule is split into, and the most rules tried as the source of one tag.
const MOST_CASES: usize = 12;
/// The most facts that are kept about one case.
const MOST_FACTS: usize = 32;
/// How many tags in a row are followed back to the rules that set them.
pub(super) const TAG_DEPTH: usize = 2;

pub(crate) struct Reach<'a> {
    pub(super) table: &'a Table,
    pub(super) setters: Setters,
    pub(super) scopes: Vec<Scope<'a>>,
}

/// What one row matches.
pub(super) struct Scope<'a> {
    /// It matches exactly the actions of its row's kinds for which all of these hold.
    pub(super) facts: Vec<Fact<'a>>,
    /// Each action that it matches falls under one of these.
    pub(super) cases: Vec<Case<'a>>,
    /// The kinds of all its cases.
    pub(super) kinds: Kinds,
    /// Two parts of the policy that rule out a case between them.
    pub(super) conflict: Option<(Span, Span)>,
    /// It is a `pass` on a path pattern, which never matches an unresolved path.
    pub(super) needs_resolved_path: bool,
}

/// A row's facts, with those of one rule for each tag that it needs.
#[derive(Clone)]
pub(super) struct Case<'a> {
    pub(super) kinds: Kinds,
    pub(super) facts: Vec<Fact<'a>>,
}

/// How much of one rule another matches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cover {
    Whole,
    /// All but the paths that are not known before the call runs.
    Resolved,
}

impl<'a> Reach<'a> {
    pub fn new(table: &'a Table) -> Self {
        let mut setters = vec![Vec::new(); table.tags.len()];
        for (number, row) in table.rows.iter().enumerate() {
            row.tags.iter().for_each(|&tag| setters[tag].push(number));
        }
        let mut reach = Self { table, setters: Setters(setters), scopes: Vec::new() };
        let mut sets = Sets::default();
        for (number, row) in table.rows.iter().enumerate() {
            let mut facts: Vec<_> = table
                .conditions_of(row)
                .map(|condition| Fact::new(condition, number, &mut sets))
                .collect();
            // Tags cost the most to reason about, so every other fact gets its chance to fail first.
            facts.sort_by_key(|fact| matches!(fact.condition.check, Check::Tagged(_)));
            let scope = reach.scope(row, facts);
            reach.scopes.push(scope);
        }
        reach
    }

    fn scope(&self, row: &Row, facts: Vec<Fact<'a>>) -> Scope<'a> {
        let mut conflict = None;
        let mut own = Case { kinds: row.kinds, facts: Vec::new() };
        for fact in facts.iter().take(MOST_FACTS) {
            self.add(&mut own, fact, row.head, &mut conflict);
        }
        let mut cases: Vec<_> = Some(own).filter(|own| !own.kinds.is_empty()).into_iter().collect();
        for fact in facts.iter().take(MOST_FACTS).filter(|fact| !fact.is_negated()) {
            if let Check::Tagged(tag) = fact.condition.check {
                cases = self.split(cases, fact, tag, &mut conflict);
            }
        }
        let has_path = facts.iter().any(|fact| fact.condition.check.path_patterns().is_some());
        Scope {
            kinds: cases.iter().map(|case| case.kinds).fold(Kinds::default(), Kinds::or),
            needs_resolved_path: has_path && row.verdict == Some(Verdict::Pass),
            facts,
            cases,
            conflict,
        }
    }

    /// Replaces each case by one for each way in which `tag` can have been set.
    fn split(
        &self,
        cases: Vec<Case<'a>>,
        tagged: &Fact<'a>,
        tag: usize,
        conflict: &mut Option<(Span, Span)>,
    ) -> Vec<Case<'a>> {
        let setters = self.setters.before(tag, tagged.row).iter();
        let ways = setters
            .flat_map(|&setter| self.scopes[setter].cases.iter().map(move |way| (setter, way)));
        if ways.clone().take(MOST_CASES + 1).count() * cases.len() > MOST_CASES {
            return cases;
        }
        let mut split = Vec::new();
        for (setter, way) in ways {
            for case in &cases {
                let mut both = Case { kinds: case.kinds.and(way.kinds), facts: case.facts.clone() };
                let (here, there) = (tagged.condition.span, self.table.rows[setter].head);
                for fact in way.facts.iter().take(MOST_FACTS.saturating_sub(case.facts.len())) {
                    self.add(&mut both, fact, here, &mut None);
                }
                match both.kinds.is_empty() {
                    true => *conflict = conflict.or(Some((here, there))),
                    false => split.push(both),
                }
            }
        }
        split
    }

    /// Narrows `case` by `fact`. If that leaves nothing, `conflict` says why.
    fn add(
        &self,
        case: &mut Case<'a>,
        fact: &Fact<'a>,
        head: Span,
        conflict: &mut Option<(Span, Span)>,
    ) {
        let mut obstacle = None;
        let mut kinds = Kinds::default();
        for kind in case
            .kinds
            .iter()
            .filter(|&kind| fact.is_negated() || fact.condition.check.kinds().contains(kind))
        {
            match case.facts.iter().find(|known| known.contradicts(fact, kind, &self.setters)) {
                Some(known) => obstacle = Some(known.condition.span),
                None => kinds = kinds.or(Kinds::of(&[kind])),
            }
        }
        if kinds.is_empty() {
            let is_for_other_kinds = |known: &&Fact<'a>| {
                let common = known.condition.check.kinds().and(fact.condition.check.kinds());
                !known.is_negated() && common.is_empty()
            };
            let obstacle = obstacle
                .or_else(|| Some(case.facts.iter().find(is_for_other_kinds)?.condition.span));
            conflict.get_or_insert((fact.condition.span, obstacle.unwrap_or(head)));
        }
        case.kinds = kinds;
        case.facts.push(fact.clone());
    }

    /// How much row `wide` matches of what row `narrow` does; `None` if not known to be all.
    pub fn cover(&self, wide: usize, narrow: usize) -> Option<Cover> {
        let (outer, inner) = (&self.scopes[wide], &self.scopes[narrow]);
        // One that has a date or exceptions leaves something to the other, some day.
        let Row { until, exceptions, .. } = &*self.table.rows[wide];
        let is_candidate = until.is_none()
            && exceptions.is_empty()
            && !inner.kinds.is_empty()
            && outer.kinds.and(inner.kinds) == inner.kinds
            && self.share_ruling(wide, narrow);
        let covers = |case: &Case<'a>| {
            case.kinds.iter().all(|kind| self.all_hold(&outer.facts, case, kind, TAG_DEPTH))
        };
        if !is_candidate || !inner.cases.iter().all(covers) {
            return None;
        }
        let is_resolved = |fact: &Fact<'_>| {
            fact.is_negated()
                && matches!(fact.condition.check, Check::Property(Property::Unresolved))
        };
        let leaves_some = outer.needs_resolved_path
            && !inner.kinds.and(Kinds::PATHS).is_empty()
            && !inner.needs_resolved_path
            && !inner.facts.iter().any(is_resolved);
        Some(if leaves_some { Cover::Resolved } else { Cover::Whole })
    }

    /// False only if no action can match both rows.
    pub fn may_overlap(&self, first: usize, second: usize) -> bool {
        let scope = &self.scopes[second];
        let overlaps = |case: &Case<'a>| {
            case.kinds.and(scope.kinds).iter().any(|kind| self.may_match(scope, case, kind))
        };
        self.share_ruling(first, second) && self.scopes[first].cases.iter().any(overlaps)
    }

    /// Whether `row` matches only in some sessions, or given some fact from the host.
    pub fn depends_on_state(&self, row: usize) -> bool {
        let is_state = |fact: &Fact<'_>| {
            matches!(fact.condition.check, Check::Seen(..) | Check::Keyed(Keyed::Fact, ..))
        };
        self.scopes[row].cases.iter().any(|case| case.facts.iter().any(is_state))
    }

    /// An untrusted project's rules and the user's never override one another.
    pub(super) fn share_ruling(&self, first: usize, second: usize) -> bool {
        self.table.rows[first].untrusted == self.table.rows[second].untrusted
    }

    fn may_match(&self, scope: &Scope<'a>, case: &Case<'a>, kind: Kind) -> bool {
        let clashes = |fact: &Fact<'a>| {
            case.facts.iter().any(|known| known.contradicts(fact, kind, &self.setters))
        };
        scope.cases.iter().any(|own| own.kinds.contains(kind) && !own.facts.iter().any(clashes))
    }

    pub(super) fn all_hold(
        &self,
        facts: &[Fact<'a>],
        case: &Case<'a>,
        kind: Kind,
        depth: usize,
    ) -> bool {
        facts.iter().all(|fact| self.holds(fact, case, kind, depth))
    }

    /// Whether `fact` holds for every action of `kind` that falls under `case`.
    pub(super) fn holds(&self, fact: &Fact<'a>, case: &Case<'a>, kind: Kind, depth: usize) -> bool {
        if case.facts.iter().any(|known| known.implies(fact, kind, &self.setters)) {
            return true;
        }
        let Topic::Tag(tag) = fact.topic(kind) else {
            return fact.is_negated() && !fact.condition.check.kinds().contains(kind);
        };
        let setters = self.setters.before(tag, fact.row);
        let mut scopes = setters.iter().map(|&setter| &self.scopes[setter]);
        if fact.is_negated() {
            return setters.len() <= MOST_CASES
                && !scopes.any(|scope| self.may_match(scope, case, kind));
        }
        let is_dated = setters.iter().any(|&setter| self.table.rows[setter].until.is_some());
        let sets_it = |scope: &Scope<'a>| {
            !is_dated
                && scope.kinds.contains(kind)
                && !(scope.needs_resolved_path && kind.has_path())
                && self.all_hold(&scope.facts, case, kind, depth - 1)
        };
        depth > 0 && scopes.take(MOST_CASES).any(sets_it)
    }
}
