//! What passes between top-level files, once all are read.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Compiler, compiler::Scope};
use crate::{
    action::Kind,
    catalog::Place,
    pattern::{Pattern, Patterns},
    table::{Check, Condition, Exception, Field, Row},
    text::Text,
};

impl Compiler<'_> {
    pub(super) fn join_layers(&mut self) {
        let trusted = |scope: &Scope| scope.is_project && !scope.untrusted;
        if !self.earlier.iter().any(|scope| trusted(scope) || scope.folder.is_some()) {
            return;
        }
        let mut open = self.users_standard_rows();
        // No project has a say in what guards the guard.
        open.retain(|row| self.table.rows[*row].rule.source() != "std:self");
        let scopes = std::mem::take(&mut self.earlier);
        for scope in &scopes {
            if let Some(folder) = &scope.folder {
                self.move_into(folder, scope);
            }
            if trusted(scope) {
                self.hand_up_additions(scope, &open);
                self.hand_up_exceptions(scope, &open, &scopes);
            }
        }
    }

    /// Makes `.` mean `folder` in all that `scope` has compiled.
    fn move_into(&mut self, folder: &str, scope: &Scope) {
        let own = scope.exceptions.iter().map(|(number, ..)| &self.table.exceptions[*number].row);
        let rows = scope.rows.clone().map(|row| &*self.table.rows[row]).chain(own);
        // A subject is the first of a row's own conditions.
        let with_subject = rows
            .filter_map(|row| Some((row.conditions.last()?.clone().next()? as usize, row.kinds)));
        let kinds: FxHashMap<_, _> = with_subject.collect();
        for number in scope.conditions.clone() {
            let kinds = kinds.get(&number).copied().unwrap_or_default();
            match &mut self.table.conditions[number].to_mut().check {
                Check::Subject(patterns) if kinds.iter().any(Kind::has_path) => {
                    patterns.move_into(folder, false)
                }
                Check::Subject(patterns) if kinds.contains(Kind::Exec) => {
                    patterns.move_into(folder, true)
                }
                Check::Field(Field::Path | Field::Cwd, patterns) => {
                    patterns.move_into(folder, false)
                }
                Check::Field(Field::By | Field::Via | Field::From, patterns) => {
                    patterns.move_into(folder, true)
                }
                _ => {}
            }
        }
        let outputs = self.table.rows[scope.rows.clone()]
            .iter_mut()
            .flat_map(|row| &mut row.to_mut().build_output);
        outputs.for_each(|patterns| patterns.to_mut().move_into(folder, false));
        for description in &mut self.described[scope.described.clone()] {
            description.target.move_into(folder, true);
            for effect in
                description.effects.iter_mut().filter(|it| it.kind.is_some_and(Kind::has_path))
            {
                if let Place::Fixed(path) = &mut effect.place
                    && !path.starts_with(['/', '~'])
                {
                    *path = [folder, "/", path].concat().into();
                }
            }
        }
    }

    #[inline(never)]
    fn hand_up_additions(&mut self, scope: &Scope, open: &[usize]) {
        let moved = |members: &Vec<Pattern>| {
            let mut patterns = Patterns::of(members.clone());
            scope.folder.iter().for_each(|folder| patterns.move_into(folder, false));
            patterns.into_parts().own
        };
        let additions: Vec<(&Text, _)> =
            scope.additions.iter().map(|(name, members)| (name, moved(members))).collect();
        let extend = |patterns: &mut Patterns| {
            for (name, members) in &additions {
                if patterns.tables().iter().any(|view| view.table.name == **name) {
                    patterns.change(|parts| parts.own.to_mut().extend(members.iter().cloned()));
                }
            }
        };
        // An anchor's conditions belong to several rows, and may be the user's own.
        let mut conditions: Vec<usize> = open
            .iter()
            .flat_map(|row| self.table.rows[*row].conditions.iter().cloned())
            .flatten()
            .map(|number| number as usize)
            .collect();
        conditions.sort_unstable();
        conditions.dedup();
        let sources = &self.loader.sources;
        for number in conditions {
            let condition = &mut self.table.conditions[number];
            let names_tables = condition.check.patterns().any(|it| !it.tables().is_empty());
            if names_tables && sources[condition.span.among(sources).file()].is_std() {
                condition.to_mut().check.patterns_mut().for_each(extend);
            }
        }
        for &row in open {
            let row = &mut self.table.rows[row];
            if row.build_output.is_some() {
                row.to_mut().build_output.iter_mut().for_each(|it| extend(it.to_mut()));
            }
        }
    }

    #[inline(never)]
    fn hand_up_exceptions(&mut self, scope: &Scope, open: &[usize], scopes: &[Scope]) {
        for &(number, ..) in &scope.exceptions {
            for &target in open {
                let (exception, rule) = (&self.table.exceptions[number], &self.table.rows[target]);
                if rule.rule.label() != Some(&exception.label) || exception.to >= rule.verdict {
                    continue;
                }
                let (mut row, label, to) =
                    (exception.row.clone(), exception.label.clone(), exception.to);
                let Some(user) = scopes.iter().find(|scope| scope.rows.contains(&target)) else {
                    continue;
                };
                let Some(conditions) = self.conditions_for(user, &row) else { continue };
                row.conditions =
                    std::iter::once(conditions.start as u32..conditions.end as u32).collect();
                self.table.rows[target].to_mut().exceptions.push(self.table.exceptions.len());
                self.table.exceptions.push(Exception { row, label, to });
            }
        }
    }

    /// A copy of the conditions of `row` that reads the tags of `user`. Only standard ones are alike.
    fn conditions_for(&mut self, user: &Scope, row: &Row) -> Option<Range<usize>> {
        let copy = |condition: &Condition| match condition.check {
            Check::Tagged(tag) => {
                let name = Some(&self.table.tags[tag]).filter(|name| name.starts_with("std."))?;
                Some(Condition { check: Check::Tagged(*user.tags.get(name)?), ..*condition })
            }
            _ => Some(condition.clone()),
        };
        let copies = self.table.conditions_of(row).map(copy).collect::<Option<Vec<_>>>()?;
        let start = self.table.conditions.len();
        self.table.conditions.extend(copies.into_iter().map(Into::into));
        Some(start..self.table.conditions.len())
    }
}
