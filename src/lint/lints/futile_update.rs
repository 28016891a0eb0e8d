//! - **Finds:** a `remember` or `forget` on a `block` rule that does not say `on refusal`.
//! - **Why:** any other update waits for the call to run, and this rule stops it running.
//!
//! ```pf
//! block read ".env" instead "Read .env.example." remember probes
//! ask exec seen probes >= 3
//! ```
//!
//! Count the refusal:
//!
//! ```pf
//! block read ".env" instead "Read .env.example." remember probes on refusal
//! ask exec seen probes >= 3
//! ```

use crate::{
    lint::{Lint, Linter},
    session::Trigger,
    syntax::ast::ClauseBody,
    verdict::Verdict,
};

pub(super) const LINT: Lint = Lint { name: "futile-update", check };

fn check(linter: &Linter<'_>) {
    for rule in linter.own_rules().filter(|rule| rule.row.verdict == Some(Verdict::Block)) {
        for clause in &rule.syntax.clauses {
            if matches!(clause.body, ClauseBody::Update { on, .. } if on != Trigger::Refusal) {
                linter.report(
                    LINT.warning("this update waits for a call that the rule blocks")
                        .label(clause.span, "it happens only if the call runs")
                        .label(rule.syntax.keyword, "this stops the call")
                        .advice("write `on refusal` after the counter's name"),
                );
            }
        }
    }
}
