//! Whether a rule can ever have the last word.

use std::cell::LazyCell;

use super::{Cover, Reach};
use crate::{diagnostic::Span, verdict::Verdict};

/// Whether a rule decides anything, and if not, why. It gets the first that applies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Liveness {
    /// It matches none, as these two conflict; without them, as a tag that it needs is never set.
    Unmatched(Option<(Span, Span)>),
    /// This earlier quick rule takes them all.
    Unreachable(usize),
    /// This later rule replaces its verdict on them all.
    Overridden(usize),
    /// For all that is known, it decides some.
    Live,
}

impl Reach<'_> {
    pub fn liveness(&self) -> Vec<Liveness> {
        let rows = &self.table.rows;
        let quick: Vec<_> = (0..rows.len()).filter(|&number| rows[number].quick).collect();
        let of_row = |number: usize| {
            let scope = &self.scopes[number];
            if scope.cases.is_empty() {
                return Liveness::Unmatched(scope.conflict);
            }
            let mut earlier = quick.iter().copied().take_while(|&quick| quick < number);
            match earlier.find(|&quick| self.cover(quick, number) == Some(Cover::Whole)) {
                Some(quick) => Liveness::Unreachable(quick),
                None => self.overrider(number).map_or(Liveness::Live, Liveness::Overridden),
            }
        };
        (0..rows.len()).map(of_row).collect()
    }

    fn overrider(&self, number: usize) -> Option<usize> {
        let rows = &self.table.rows;
        let verdict = rows[number].verdict.filter(|_| !rows[number].quick)?;
        let lifts = |earlier: usize| {
            !rows[earlier].quick
                && rows[earlier].verdict.is_some_and(Verdict::refuses)
                && self.may_overlap(earlier, number)
        };
        // A `warn` leaves a refusal standing, so it also needs any `pass` that lifts one.
        let outlasts_warn = LazyCell::new(|| {
            verdict.refuses() || (verdict == Verdict::Pass && (0..number).any(lifts))
        });
        for (later, row) in rows.iter().enumerate().skip(number + 1) {
            match row.verdict {
                None => {}
                Some(_) if row.only_tightens() => {}
                Some(Verdict::Warn) if *outlasts_warn && !row.quick => {}
                // A quick one also keeps later rules from what it matches.
                Some(Verdict::Warn) if *outlasts_warn && self.may_overlap(number, later) => {
                    return None;
                }
                Some(_) if self.cover(later, number) == Some(Cover::Whole) => return Some(later),
                Some(_) => {}
            }
        }
        None
    }
}
