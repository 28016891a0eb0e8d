//! - **Finds:** a `block` rule that offers neither `instead` nor `try`.
//! - **Why:** an agent that hears only "no" retries, or looks for a way around the rule.
//!
//! ```pf
//! block exec "git push" flag "--force" because "It erases commits."
//! ```
//!
//! Give it a way forward:
//!
//! ```pf
//! block exec "git push" flag "--force"
//!     because "It erases commits."
//!     instead "Push with --force-with-lease."
//! ```

use crate::{
    lint::{Lint, Linter, lints::missing_clause},
    syntax::ast::ClauseName,
    verdict::Verdict,
};

pub(super) const LINT: Lint = Lint { name: "missing-instead", check };

fn check(linter: &Linter<'_>) {
    for rule in linter.own_rules().filter(|rule| rule.row.verdict == Some(Verdict::Block)) {
        // A `try` command is shown to the agent too, so it counts as a way forward.
        let offers = |name| {
            rule.has(name)
                || missing_clause::required(linter, rule)
                    .iter()
                    .any(|&(required, _)| required == name)
        };
        if !offers(ClauseName::Instead) && !offers(ClauseName::Try) {
            linter.report(
                LINT.warning("this rule blocks without offering an alternative")
                    .label(rule.syntax.keyword, "the agent is given no next step")
                    .advice(r#"add `instead "..."` to say what to do"#),
            );
        }
    }
}
