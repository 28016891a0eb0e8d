//! A rule that names a path also objects to a recursive action on any folder around it, even if
//! the rule itself never decides.

use super::{Reach, fact::Fact, shape::Shape};
use crate::{
    table::{Check, Kinds},
    verdict::Verdict,
};

impl Reach<'_> {
    /// Whether `other`, which covers `row`, guards each folder that `row` does.
    pub fn guards_as_much(&self, other: usize, row: usize) -> bool {
        !self.guards_folders(row) || self.cover(row, other).is_some() || self.holds_trees(other)
    }

    fn guards_folders(&self, row: usize) -> bool {
        let scope = &self.scopes[row];
        let names_a_place = |fact: &Fact<'_>| {
            // Not every tag is followed to the rules that set it.
            matches!(fact.condition.check, Check::Tagged(_))
                || (is_on_path(fact) && fact.patterns.members().any(Shape::is_anchored))
        };
        self.table.rows[row].verdict > Some(Verdict::Pass)
            && !scope.kinds.and(Kinds::PATHS).is_empty()
            && scope.facts.iter().any(|fact| !fact.is_negated() && names_a_place(fact))
    }

    /// Whether it matches whole folders, and no `pass` takes any part of them out.
    fn holds_trees(&self, row: usize) -> bool {
        let keeps_trees = |fact: &Fact<'_>| match fact.condition.check {
            Check::Tagged(_) | Check::Property(_) => false,
            _ if !is_on_path(fact) => true,
            _ => !fact.is_negated() && fact.patterns.members().all(Shape::is_tree),
        };
        let mut passes = self.table.rows.iter().enumerate().filter(|&(number, pass)| {
            pass.verdict == Some(Verdict::Pass) && (pass.quick || number > row)
        });
        self.scopes[row].facts.iter().all(keeps_trees)
            && !passes.any(|(pass, _)| self.may_overlap(pass, row))
    }
}

fn is_on_path(fact: &Fact<'_>) -> bool {
    fact.condition.check.path_patterns().is_some()
}
