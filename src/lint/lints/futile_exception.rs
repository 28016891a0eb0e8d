//! - **Finds:** a plain `pass` that is written as an exception to a `quick` refusal above it, which
//!   spares only part of what the `pass` names.
//! - **Why:** the rule can still match what the quick rule spares, but all that it was written for
//!   is refused before it is reached.
//!
//! ```pf
//! ask quick read ".env*" not by "grep"
//! pass read ".env.test"
//! ```
//!
//! Except the rule by its label, above it:
//!
//! ```pf
//! except secrets read ".env.test"
//! ask quick read ".env*" not by "grep" label secrets
//! ```

use crate::{
    analysis::Liveness,
    lint::{Lint, Linter, Site},
    verdict::Verdict,
};

pub(super) const LINT: Lint = Lint { name: "futile-exception", check };

fn check(linter: &Linter<'_>) {
    for rule in linter
        .own_rules()
        .filter(|&rule| only_passes(rule) && linter.liveness(rule) == Liveness::Live)
    {
        let earlier = linter
            .rules()
            .take(rule.number)
            .filter(|other| other.row.verdict > Some(Verdict::Pass));
        let is_final = |other: Site<'_>| {
            other.row.quick && other.row.exceptions.is_empty() && other.row.until.is_none()
        };
        let mut excepted =
            earlier.filter(|other| linter.reach.is_exception(rule.number, other.number));
        // If it is also an exception to a rule that is not quick, it has work to do.
        let Some(quick) = excepted.clone().next().filter(|_| excepted.all(is_final)) else {
            continue;
        };
        linter.report(
            LINT.warning("this exception cannot lift the quick rule above it")
                .label(rule.row.head, "only what would pass anyway gets this far")
                .label(quick.row.head, "this rule ends evaluation first")
                .advice(linter.how_to_except(rule, quick)),
        );
    }
}

fn only_passes(rule: Site<'_>) -> bool {
    rule.row.verdict == Some(Verdict::Pass)
        && !rule.row.grant
        && !rule.tags_or_logs()
        && rule.row.updates.is_empty()
}
