//! The rows together.

use std::sync::{
    OnceLock,
    atomic::{AtomicIsize, Ordering},
};

use super::{Check, Condition, Exception, Field, Keyed, Kinds, Property, Row, index::Index};
use crate::{
    action::{Action, Command, Kind},
    pattern::{Lead, Pattern},
    shared::Shared,
    text::Text,
};

#[derive(Debug, Default)]
pub(crate) struct Table {
    pub rows: Vec<Shared<Row>>,
    pub exceptions: Vec<Exception>,
    /// Rows point into this pool, so an anchor's conditions are stored once.
    pub conditions: Vec<Shared<Condition>>,
    /// The names of tags and counters, by number.
    pub tags: Vec<Text>,
    pub counters: Vec<Text>,
    /// Some rule says `harmless`.
    pub asks_for_harm: bool,
    pub(super) asks_for_branch: OnceLock<bool>,
    index: OnceLock<Index>,
    /// For how many more actions every row is tried. Most hooks end before an index would pay.
    pub scans_left: AtomicIsize,
    pub(super) guarded: OnceLock<Vec<GuardedPath>>,
}

/// A path pattern that some rule objects to, and for which kinds of action.
#[derive(Debug)]
pub(super) struct GuardedPath {
    pub kinds: Kinds,
    pub pattern: Pattern,
}

impl Table {
    /// Call it once every row and table member is in place.
    pub fn finish(&mut self) {
        self.scans_left = 12.into();
        if self.rows.iter().any(|row| row.grant && !row.is_std) {
            self.mark_rows_that_name_commands();
        }
    }

    fn mark_rows_that_name_commands(&mut self) {
        let mut tags = vec![false; self.tags.len()];
        for row in &mut self.rows {
            let names_commands = row.required_in(&self.conditions).any(|check| match check {
                Check::Subject(_) => row.kinds.contains(Kind::Exec),
                Check::Field(field, _) => matches!(field, Field::By | Field::Via),
                Check::Tagged(tag) => tags[*tag],
                _ => false,
            });
            if names_commands {
                row.to_mut().names_commands = true;
            }
            row.tags.iter().for_each(|tag| tags[*tag] |= names_commands);
        }
    }

    pub fn requires(&self, row: &Row, property: Property) -> bool {
        self.required_by(row).any(|check| matches!(check, Check::Property(it) if *it == property))
    }

    /// Whether `row` is about what is done to files or hosts, and not only about who does it.
    pub fn names_effects(&self, row: &Row) -> bool {
        let checks = self.required_by(row).map(Check::kinds);
        !checks.fold(row.kinds, Kinds::and).contains(Kind::Exec)
    }

    pub fn conditions_of<'t>(
        &'t self,
        row: &'t Row,
    ) -> impl Iterator<Item = &'t Condition> + Clone {
        row.conditions_in(&self.conditions)
    }

    /// The checks that must hold for `row` to match: those without `not`.
    pub fn required_by<'t>(&'t self, row: &'t Row) -> impl Iterator<Item = &'t Check> + Clone {
        row.required_in(&self.conditions)
    }

    /// The rules, and then what each exception matches.
    pub fn all_rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.rows
            .iter()
            .map(|row| &**row)
            .chain(self.exceptions.iter().map(|exception| &exception.row))
    }

    /// Whether the exception `row` reaches an unresolved action: it has no body, or says so.
    pub fn takes_unresolved(&self, row: &Row) -> bool {
        row.kinds == Kinds::ALL && self.conditions_of(row).next().is_none()
            || self.requires(row, Property::Unresolved)
    }

    /// Whether `row` is about commands at large, as the `block all` of an allow-list is.
    pub fn is_blanket(&self, row: &Row) -> bool {
        let names_something = |check: &Check| match check {
            Check::Subject(patterns) | Check::Field(Field::By, patterns) => {
                !patterns.iter().any(|pattern| pattern.text == "*")
            }
            Check::Field(
                Field::Tool | Field::Harness | Field::Agent | Field::Mode | Field::Cwd,
                _,
            )
            | Check::Keyed(Keyed::Fact | Keyed::Input, ..)
            | Check::Property(Property::Attributed | Property::Unresolved | Property::Harmless)
            | Check::Seen(..) => false,
            _ => true,
        };
        (row.kinds.contains(Kind::Exec) || row.kinds.contains(Kind::Opaque))
            && !self.required_by(row).any(names_something)
    }

    /// In order, the rows of the action's kind that could match it, with their numbers. It gives the
    /// next for the first 64 tags that the action has by then.
    pub fn candidates<'t>(
        &'t self,
        action: &Action,
        by: Option<&Command>,
    ) -> impl FnMut(u64) -> Option<(usize, &'t Row)> + use<'t> {
        let is_scan =
            self.index.get().is_none() && self.scans_left.fetch_sub(1, Ordering::Relaxed) > 0;
        let index =
            (!is_scan).then(|| self.index.get_or_init(|| Index::new(&self.rows, &self.conditions)));
        let (mut found, kind) = (index.map(|index| index.candidates(action, by)), action.kind);
        let program = by.filter(|_| is_scan).map_or(Lead::UNKNOWN, Lead::of_command).programs();
        let mut every = self.rows.iter().map(|row| &**row).enumerate();
        move |tags| {
            let is_tagged = |row: &Row| row.needed_tags & !tags == 0;
            match &mut found {
                Some(found) => std::iter::from_fn(|| found(tags))
                    .filter_map(|number| Some((number, &**self.rows.get(number)?)))
                    .find(|(_, row)| is_tagged(row)),
                None => every.find(|(_, row)| {
                    row.kinds.contains(kind) && row.programs & program != 0 && is_tagged(row)
                }),
            }
        }
    }
}
