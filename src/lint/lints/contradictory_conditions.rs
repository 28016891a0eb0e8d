//! - **Finds:** a rule whose conditions cannot all hold, counting those of its anchors and of the
//!   rules that set its tags.
//! - **Why:** conditions are joined by *and*, so the rule never matches.
//!
//! ```pf
//! ask write agent "planner" agent "reviewer"
//! ```
//!
//! A list is the *or*:
//!
//! ```pf
//! ask write agent { "planner", "reviewer" }
//! ```

use crate::{
    analysis::Liveness,
    diagnostic::Span,
    lint::{Lint, Linter, Site},
    table::Check,
};

pub(super) const LINT: Lint = Lint { name: "contradictory-conditions", check };

fn check(linter: &Linter<'_>) {
    for rule in linter.own_rules() {
        let Liveness::Unmatched(Some((here, obstacle))) = linter.liveness(rule) else { continue };
        let (first, second, advice) = words(linter, rule, here, obstacle);
        let is_own = |span: Span| {
            span.file() == rule.file() && rule.row.head.range().contains(&span.range().start)
        };
        // The first label must lie in the rule, not its anchor, for a comment there to silence it.
        let finding = LINT.error("this rule can never match").advice(advice);
        linter.report(match (is_own(here), is_own(obstacle)) {
            (true, _) => finding.label(here, first).label(obstacle, second),
            (_, true) => finding.label(obstacle, second).label(here, first),
            _ => finding.label(rule.row.head, "").label(here, first).label(obstacle, second),
        });
    }
}

/// The label of each of the two places, and the advice.
fn words(
    linter: &Linter<'_>,
    rule: Site<'_>,
    here: Span,
    obstacle: Span,
) -> (&'static str, &'static str, &'static str) {
    let at = |span| linter.table.conditions_of(rule.row).find(|condition| condition.span == span);
    let advice = match (at(here), at(obstacle)) {
        (Some(own), None) if matches!(own.check, Check::Tagged(_)) => {
            return (
                "no action that this rule matches has the tag",
                "it is set on what this matches",
                "widen the rule that sets the tag, or this one",
            );
        }
        (Some(own), Some(other)) if own.negated || other.negated => {
            "the `not` takes away all that the other allows: narrow it, or swap the two"
        }
        (Some(own), Some(other)) if own.check.kinds().and(other.check.kinds()).is_empty() => {
            "no kind of action has both: write a rule for each"
        }
        (_, Some(_)) => {
            r#"every condition must hold: to match either, use a list, `{ "a", "b" }`, or two rules"#
        }
        (_, None) => {
            "this kind of action never meets the condition: move the rule out of its anchor"
        }
    };
    ("this is never true", "this rules it out", advice)
}
