//! A table as a formula: for an action of one kind, its verdict from the facts about it.
//!
//! This follows `eval` step by step. A property test holds the two together.

use std::{collections::BTreeMap, sync::LazyLock, time::Instant};

use rustc_hash::FxHashMap;

use super::{
    atom::{Atom, Slot, Topic},
    circuit::{Circuit, Lit},
};
use crate::{
    action::{Kind, cause},
    diagnostic::Span,
    pattern::{Anchor, Folders, Pattern, Patterns},
    table::{Check, Field, Keyed, Property, Row, Table},
    verdict::Verdict,
};

const LEVELS: [Verdict; 3] = [Verdict::Warn, Verdict::Ask, Verdict::Block];

static UNPARSED: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::literal(cause::SYNTAX, Span::default()));

/// The action that a formula is about.
#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub kind: Kind,
    pub slot: Slot,
    /// Its path and whether it is recursive, if those are given.
    pub pinned: Option<(&'s str, bool)>,
}

/// What one table makes of one action.
#[derive(Clone)]
pub struct Judged {
    /// Whether its verdict is at least `warn`, `ask` and `block`.
    pub at_least: [Lit; 3],
    /// It does not stand in the way of a grant.
    pub granted: Lit,
    /// For each row that can, whether it decides; last, whether none does.
    pub deciders: Vec<Lit>,
    /// When each counter is changed, by each clause that says so.
    pub updates: BTreeMap<String, Vec<Lit>>,
}

pub struct Model<'a> {
    pub circuit: Circuit,
    pub folders: Folders<'a>,
    pub atoms: FxHashMap<Lit, Atom<'a>>,
    by_key: FxHashMap<String, Lit>,
    /// Those that are not a pattern's, in order.
    pub plain: Vec<Lit>,
}

/// One action on its way down a table.
struct Descent<'s, 'a> {
    table: &'a Table,
    subject: Subject<'s>,
    tags: FxHashMap<usize, Lit>,
}

impl<'a> Model<'a> {
    pub fn new(folders: Folders<'a>, due: Instant) -> Self {
        let (atoms, by_key) = Default::default();
        Self { circuit: Circuit::new(due), folders, atoms, by_key, plain: Vec::new() }
    }

    pub fn known(&self, atom: &Atom<'_>) -> Option<Lit> {
        self.by_key.get(&atom.key()).copied()
    }

    pub fn atom(&mut self, atom: Atom<'a>) -> Lit {
        let key = atom.key();
        if let Some(known) = self.by_key.get(&key) {
            return *known;
        }
        let new = self.circuit.free();
        if !matches!(atom, Atom::Matches(..)) {
            for &old in &self.plain {
                for (first, second) in [
                    ((&atom, new), (&self.atoms[&old], old)),
                    ((&self.atoms[&old], old), (&atom, new)),
                ] {
                    for (outcome, as_given) in [(true, second.1), (false, !second.1)] {
                        if first.0.rules_out(second.0, outcome) {
                            self.circuit.forbid([first.1, as_given]);
                        }
                    }
                }
            }
            self.plain.push(new);
        }
        self.by_key.insert(key, new);
        self.atoms.insert(new, atom);
        new
    }

    pub fn has_command(&mut self, subject: Subject<'_>) -> Lit {
        match subject.kind {
            Kind::Exec | Kind::Use => self.circuit.constant(subject.kind == Kind::Exec),
            _ => self.atom(Atom::HasCommand),
        }
    }

    /// Whether the first verdict is stricter than the second.
    pub fn is_stricter(&mut self, first: [Lit; 3], second: [Lit; 3]) -> Lit {
        let levels = [0, 1, 2].map(|level| self.circuit.all([first[level], !second[level]]));
        self.circuit.any(levels)
    }

    pub fn strictest(&mut self, verdicts: &[[Lit; 3]]) -> [Lit; 3] {
        [0, 1, 2].map(|level| self.circuit.any(verdicts.iter().map(|verdict| verdict[level])))
    }

    pub fn judge(&mut self, table: &'a Table, subject: Subject<'_>) -> Judged {
        let no = self.circuit.constant(false);
        let mut descent = Descent { table, subject, tags: FxHashMap::default() };
        let is_opaque = subject.kind == Kind::Opaque;
        let unparsed = if is_opaque {
            self.atom(Atom::Matches(subject.slot, Topic::Subject, &UNPARSED, None))
        } else {
            no
        };
        let (mut verdict, mut floor, mut granted, mut is_open) =
            ([unparsed, unparsed, no], [no; 3], no, !no);
        let mut steps = Vec::new();
        for row in table.rows.iter().filter(|row| row.kinds.contains(subject.kind)) {
            let matches = self.matches(&descent, row);
            let matches = self.circuit.all([is_open, matches]);
            let (mut plain, mut takes) = (matches, Vec::new());
            for exception in row.exceptions.iter().rev().map(|it| &table.exceptions[*it]) {
                let spared = self.is_excepted(&descent, &exception.row);
                let applies = self.circuit.all([plain, spared]);
                plain = self.circuit.all([plain, !spared]);
                let Some(reached) = LEVELS.iter().position(|it| Some(*it) == exception.to) else {
                    continue;
                };
                takes.push(
                    self.circuit.all([applies, !verdict.get(reached + 1).copied().unwrap_or(no)]),
                );
                for level in 0..=reached {
                    verdict[level] = self.circuit.any([verdict[level], applies]);
                    floor[level] =
                        self.circuit.any([floor[level], if row.quick { applies } else { no }]);
                }
            }
            for tag in row.tags.iter() {
                let before = descent.tags.get(tag).copied().unwrap_or(no);
                descent.tags.insert(*tag, self.circuit.any([before, matches]));
            }
            if let Some(own) = row.verdict {
                let stands = match own {
                    Verdict::Warn => verdict[1],
                    Verdict::Pass if row.only_tightens() => verdict[0],
                    _ if row.only_tightens() => verdict[2],
                    _ => no,
                };
                let decides = self.circuit.all([plain, !stands]);
                for (level, least) in LEVELS.into_iter().enumerate() {
                    let new = self.circuit.choose(
                        decides,
                        self.circuit.constant(own >= least),
                        verdict[level],
                    );
                    verdict[level] = self.circuit.any([new, floor[level]]);
                }
                let grants = self.grants(&descent, row);
                granted = self.circuit.choose(decides, grants, granted);
                takes.push(decides);
            }
            is_open = self.circuit.all([is_open, if row.quick { !plain } else { !no }]);
            steps.push((row, matches, self.circuit.any(takes)));
        }
        let (mut deciders, mut updates, mut later) = (Vec::new(), BTreeMap::<_, Vec<_>>::new(), no);
        for (row, matches, takes) in steps.into_iter().rev() {
            let decides = self.circuit.all([takes, !later]);
            later = self.circuit.any([later, takes]);
            deciders.push(decides);
            for update in &row.updates {
                let name = format!(
                    "{} {} on {}",
                    update.change.name(),
                    table.counters[update.counter],
                    update.on.name()
                );
                updates.entry(name).or_default().push(if row.verdict.is_some() {
                    decides
                } else {
                    matches
                });
            }
        }
        deciders.push(!later);
        Judged {
            at_least: verdict,
            granted: self.circuit.all([granted, !verdict[0]]),
            deciders,
            updates,
        }
    }

    fn matches(&mut self, descent: &Descent<'_, 'a>, row: &'a Row) -> Lit {
        let Descent { table, subject, .. } = *descent;
        let mut parts = vec![self.meets(descent, row)];
        if row.verdict != Some(Verdict::Pass) {
            if table.is_blanket(row) {
                parts.push(!self.atom(Atom::Inner(subject.slot)));
            }
            // In lower case, an action is only for the standard rules.
            if !row.is_std && table.rows.iter().any(|row| row.is_std) && subject.slot == Slot::Own {
                parts.push(!self.atom(Atom::Other("case".into())));
            }
        } else if subject.kind.has_path()
            && table.conditions_of(row).any(|it| it.check.path_patterns().is_some())
        {
            parts.push(!self.property(subject, Property::Unresolved));
        }
        self.circuit.all(parts)
    }

    fn is_excepted(&mut self, descent: &Descent<'_, 'a>, row: &'a Row) -> Lit {
        if !row.kinds.contains(descent.subject.kind) {
            return self.circuit.constant(false);
        }
        let is_known = (!descent.table.takes_unresolved(row))
            .then(|| !self.property(descent.subject, Property::Unresolved));
        let meets = self.meets(descent, row);
        self.circuit.all(is_known.into_iter().chain([meets]))
    }

    /// Whether `row` has not lapsed, and all its conditions hold.
    fn meets(&mut self, descent: &Descent<'_, 'a>, row: &'a Row) -> Lit {
        let mut parts: Vec<_> = row
            .until
            .as_ref()
            .map(|until| !self.atom(Atom::IsOver(until.day)))
            .into_iter()
            .collect();
        for condition in descent.table.conditions_of(row) {
            let holds = self.check(descent, &condition.check);
            parts.push(if condition.negated { !holds } else { holds });
        }
        self.circuit.all(parts)
    }

    fn grants(&mut self, descent: &Descent<'_, 'a>, row: &'a Row) -> Lit {
        if !row.grant {
            return self.circuit.constant(false);
        }
        let Descent { table, subject, .. } = *descent;
        if table.requires(row, Property::Harmless) {
            return self.circuit.yes;
        }
        let (checks, mut parts) = (table.required_by(row), Vec::new());
        if !table.requires(row, Property::Unresolved) {
            parts.push(!self.property(subject, Property::Unresolved));
        }
        let is_aside = matches!(subject.kind, Kind::Write | Kind::Delete | Kind::Fetch);
        if row.names_commands
            && (subject.kind == Kind::Exec || is_aside && !table.names_effects(row))
        {
            let words = checks.clone().filter(|it| {
                matches!(it, Check::Keyed(Keyed::Flag, ..) | Check::Field(Field::Arg, _))
            });
            let named: Vec<Vec<_>> = words
                .flat_map(Check::patterns)
                .map(|it| it.iter().map(Pattern::to_string).collect())
                .collect();
            let slot = subject.slot;
            let has_any = self.atom(Atom::Other(format!("{slot:?} diversions []")));
            let has_others = self.atom(Atom::Other(format!("{slot:?} diversions {named:?}")));
            parts.push(!self.circuit.all([has_any, has_others]));
        }
        if subject.kind == Kind::Exec {
            let slot = command_slot(subject.slot);
            let programs = checks
                .clone()
                .filter(|it| matches!(it, Check::Subject(_) | Check::Field(Field::By, _)));
            let by_path = programs
                .flat_map(Check::patterns)
                .flat_map(Patterns::iter)
                .filter(|it| it.names_program_path());
            let mut ways: Vec<_> = by_path
                .map(|it| self.atom(Atom::Matches(slot, Topic::Field(Field::By), it, None)))
                .collect();
            ways.push(!self.atom(Atom::Other(format!("{slot:?} path"))));
            parts.push(self.circuit.any(ways));
            let variables = checks
                .filter(|it| matches!(it, Check::Keyed(Keyed::Env, ..)))
                .flat_map(Check::patterns);
            let named: Vec<_> =
                variables.map(|it| it.iter().map(Pattern::to_string).collect::<Vec<_>>()).collect();
            let has_any = self.atom(Atom::Other(format!("{slot:?} variables []")));
            let has_others = self.atom(Atom::Other(format!("{slot:?} variables {named:?}")));
            parts.push(!self.circuit.all([has_any, has_others]));
        }
        self.circuit.all(parts)
    }

    fn property(&mut self, subject: Subject<'_>, property: Property) -> Lit {
        match (property, subject.pinned) {
            (Property::Recursive, Some((_, is_recursive))) => self.circuit.constant(is_recursive),
            (Property::Attributed, _) => self.atom(Atom::Is(Slot::Own, property)),
            _ => self.atom(Atom::Is(subject.slot, property)),
        }
    }

    fn check(&mut self, descent: &Descent<'_, 'a>, check: &'a Check) -> Lit {
        let subject = descent.subject;
        match check {
            _ if !check.kinds().contains(subject.kind) => self.circuit.constant(false),
            Check::Subject(patterns) if subject.kind == Kind::Exec => {
                self.field(subject, Topic::Field(Field::By), patterns, None)
            }
            Check::Subject(patterns) | Check::Field(Field::Path, patterns) => {
                let each: Vec<_> =
                    patterns.iter().map(|pattern| self.subject(subject, pattern)).collect();
                self.circuit.any(each)
            }
            Check::Field(field, patterns) => {
                self.field(subject, Topic::Field(*field), patterns, None)
            }
            Check::Keyed(keyed, key, value) => {
                self.field(subject, Topic::Keyed(*keyed), key, value.as_deref())
            }
            Check::Property(property) => self.property(subject, *property),
            Check::Tagged(tag) => {
                descent.tags.get(tag).copied().unwrap_or(self.circuit.constant(false))
            }
            Check::Seen(_, 0) => self.circuit.yes,
            Check::Seen(counter, least) => {
                self.atom(Atom::Seen(subject.slot, &descent.table.counters[*counter], *least))
            }
        }
    }

    fn subject(&mut self, subject: Subject<'_>, pattern: &'a Pattern) -> Lit {
        let matches = match subject.pinned {
            Some((path, _)) => self.circuit.constant(pattern.matches_path(path, self.folders)),
            None => self.atom(Atom::Matches(subject.slot, Topic::Subject, pattern, None)),
        };
        let is_local = subject.kind.has_path()
            && !pattern.is_regex()
            && matches!(pattern.anchor(), Anchor::Root | Anchor::Home);
        let is_here = is_local.then(|| !self.property(subject, Property::Remote));
        self.circuit.all(is_here.into_iter().chain([matches]))
    }

    fn field(
        &mut self,
        subject: Subject<'_>,
        topic: Topic,
        keys: &'a Patterns,
        values: Option<&'a Patterns>,
    ) -> Lit {
        use Field::*;
        let (slot, is_possible) = match topic {
            Topic::Field(By | Via | From | Arg | Variable | Exactly)
            | Topic::Keyed(Keyed::Flag | Keyed::Env) => {
                (command_slot(subject.slot), self.has_command(subject))
            }
            Topic::Field(Tool | Harness | Agent | Mode | Cwd) | Topic::Keyed(_) => {
                (Slot::Own, self.circuit.yes)
            }
            _ => (subject.slot, self.circuit.yes),
        };
        let values: Vec<_> = values.map_or(vec![None], |values| values.iter().map(Some).collect());
        let pairs = keys.iter().flat_map(|key| values.iter().map(move |value| (key, *value)));
        let each: Vec<_> =
            pairs.map(|(key, value)| self.atom(Atom::Matches(slot, topic, key, value))).collect();
        let any = self.circuit.any(each);
        self.circuit.all([is_possible, any])
    }
}

fn command_slot(slot: Slot) -> Slot {
    if slot == Slot::Exec { Slot::Own } else { slot }
}
