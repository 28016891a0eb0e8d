//! - **Finds:** a rule whose verdict a later rule always replaces with another. It is an error
//!   within one file, and a warning when the later rule comes from an `include`.
//! - **Why:** the last matching rule wins. A catch-all at the end, as other systems want it, voids
//!   everything above.
//!
//! ```pf
//! ask exec "git push"
//! pass exec "git"
//! ```
//!
//! Put the general rule first, and its exceptions after it:
//!
//! ```pf
//! pass exec "git"
//! ask exec "git push"
//! ```

use crate::{
    analysis::Liveness,
    lint::{Lint, Linter, Site},
};

pub(super) const LINT: Lint = Lint { name: "overridden-rule", check };

fn check(linter: &Linter<'_>) {
    for rule in linter.own_rules() {
        let Some(later) = overrider(linter, rule) else { continue };
        let place = linter.beside(rule, later);
        let advice = match linter.reach.cover(rule.number, later.number) {
            Some(_) => "the two match the same actions: remove one, or narrow it".to_owned(),
            None => format!(
                "the last matching rule wins: move this rule below {place}, or make it `quick`"
            ),
        };
        linter.report(
            LINT.finding(rule.file() == later.file(), "this rule never decides anything")
                .label(rule.row.head, "its verdict is always replaced")
                .label(later.row.head, "this later rule matches every one of its actions")
                .advice(advice),
        );
    }
}

/// The rule that this lint blames for overriding `rule`.
pub(super) fn overrider<'a>(linter: &Linter<'a>, rule: Site<'_>) -> Option<Site<'a>> {
    let Liveness::Overridden(later) = linter.liveness(rule) else { return None };
    let later = linter.rule(later);
    let differs = rule.row.verdict != later.row.verdict || (rule.row.grant && !later.row.grant);
    // Overriding a file that one includes is what includes are for.
    let is_unmeant = rule.file() == later.file()
        || (!linter.is_std(rule.row.head) && (rule.file() == 0 || linter.is_std(later.row.head)));
    (differs && is_unmeant && (rule.refuses() || !rule.tags_or_logs())).then_some(later)
}
