//! - **Finds:** a rule behind a `quick` rule that takes every action it could match. It is a
//!   warning if the quick rule already does as much, and otherwise an error.
//! - **Why:** nothing after a quick rule can make an exception to it.
//!
//! ```pf
//! ask quick exec "git push"
//! pass exec "git push" flag "--dry-run"
//! ```
//!
//! Except the rule by its label, above it:
//!
//! ```pf
//! except pushes exec "git push" flag "--dry-run"
//! ask quick exec "git push" label pushes
//! ```

use crate::{
    analysis::Liveness,
    lint::{Lint, Linter},
};

pub(super) const LINT: Lint = Lint { name: "unreachable-rule", check };

fn check(linter: &Linter<'_>) {
    for rule in linter.own_rules() {
        let Liveness::Unreachable(quick) = linter.liveness(rule) else { continue };
        let quick = linter.rule(quick);
        let (verdict, place) = (rule.row.verdict, linter.beside(rule, quick));
        let is_repeat = verdict == quick.row.verdict;
        let advice = match verdict {
            Some(_) if !is_repeat => linter.how_to_except(rule, quick),
            Some(_) => format!("remove it, or write it `quick` and move it above {place}"),
            None => format!("move this rule above {place}"),
        };
        linter.report(
            LINT.finding(!is_repeat, "this rule is never reached")
                .label(rule.row.head, "nothing that it matches gets this far")
                .label(quick.row.head, "this quick rule ends evaluation first")
                .advice(advice),
        );
    }
}
