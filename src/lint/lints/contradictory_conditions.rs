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

use crate::lint::{Fate, Lint, Linter};

pub(super) const LINT: Lint = Lint { name: "contradictory-conditions", check };

fn check(linter: &Linter<'_>) {
    for rule in linter.own_rules() {
        let Fate::Unmatched(Some((condition, obstacle))) = linter.fate(rule) else { continue };
        let is_tag = |text: &str| text.starts_with("tagged");
        let mut finding = LINT.error("this rule can never match");
        // An anchor's conditions lie outside the rule, which is what a comment can silence.
        if condition.file() != rule.file()
            || !rule.row.head.range().contains(&condition.range().start)
        {
            finding = finding.label(rule.syntax.keyword, "");
        }
        linter.report(match is_tag(linter.text(condition)) && linter.rules().any(|setter| setter.row.head == obstacle) {
            true => finding
                .label(condition, "no action that this rule matches has this tag")
                .label(obstacle, "it is set on these")
                .advice("widen the rule that sets the tag, or this one"),
            false => finding
                .label(condition, "this cannot hold")
                .label(obstacle, "together with this")
                .advice(r#"every condition must hold: to match either, use a list, `{ "a", "b" }`, or two rules"#),
        });
    }
}
