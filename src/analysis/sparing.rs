//! The tables that make a policy milder as they grow.

use rustc_hash::FxHashMap;

use crate::{
    diagnostic::Span,
    table::{Check, Table},
    verdict::Verdict,
};

/// What it can do to a verdict that a rule matches, or that a tag is set.
#[derive(Clone, Copy, Default)]
struct Pull {
    loosens: bool,
    tightens: bool,
}

impl Pull {
    fn or(self, other: Self) -> Self {
        Self { loosens: self.loosens || other.loosens, tightens: self.tightens || other.tightens }
    }

    fn reversed(self) -> Self {
        Self { loosens: self.tightens, tightens: self.loosens }
    }
}

/// By its name, each table whose members can be spared a refusal, with the first condition that
/// uses it so.
pub(crate) fn sparing_tables(table: &Table) -> FxHashMap<&str, Span> {
    sparing(table).0
}

/// The numbers of the rows that can only make a verdict milder.
pub(crate) fn sparing_rows(table: &Table) -> Vec<usize> {
    sparing(table).1
}

fn sparing(table: &Table) -> (FxHashMap<&str, Span>, Vec<usize>) {
    let mut tags = vec![Pull::default(); table.tags.len()];
    let (mut sparing, mut rows) = (FxHashMap::default(), Vec::new());
    for condition in table.exceptions.iter().flat_map(|it| table.conditions_of(&it.row)) {
        if let Check::Tagged(tag) = condition.check {
            tags[tag] =
                tags[tag].or(Pull { loosens: !condition.negated, tightens: condition.negated });
        }
    }
    // Backwards, so that all that a tag leads to is known by the time that its rule is met.
    for (number, row) in table.rows.iter().enumerate().rev() {
        let own = Pull {
            loosens: row.verdict == Some(Verdict::Pass),
            tightens: row.verdict.is_some_and(Verdict::refuses),
        };
        let of_row = row.tags.iter().map(|&tag| tags[tag]).fold(own, Pull::or);
        rows.extend((of_row.loosens && !of_row.tightens).then_some(number));
        for condition in table.conditions_of(row) {
            let pull = if condition.negated { of_row.reversed() } else { of_row };
            if let Check::Tagged(tag) = condition.check {
                tags[tag] = tags[tag].or(pull);
            }
            if pull.loosens && !pull.tightens {
                let views = condition.check.patterns().flat_map(|patterns| patterns.tables());
                sparing.extend(views.map(|view| (view.table.name.as_str(), condition.span)));
            }
        }
    }
    (sparing, rows)
}
