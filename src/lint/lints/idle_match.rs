//! - **Finds:** a `match` rule with no `tag`, `log`, `remember` or `forget`.
//! - **Why:** `match` gives no verdict, so such a rule does nothing.
//!
//! ```pf
//! match exec "git push" because "Others will see it."
//! ```
//!
//! Give it a verdict, or something to do:
//!
//! ```pf
//! ask exec "git push" because "Others will see it."
//! ```

use crate::lint::{Lint, Linter};

pub(super) const LINT: Lint = Lint { name: "idle-match", check };

fn check(linter: &Linter<'_>) {
    for rule in linter.own_rules() {
        if rule.row.verdict.is_none() && !rule.tags_or_logs() && rule.row.updates.is_empty() {
            linter.report(
                LINT.warning("this rule does nothing")
                    .label(rule.syntax.keyword, "this gives no verdict")
                    .advice("write `warn`, `ask` or `block` to object, `match log` to record, or add `tag NAME`"),
            );
        }
    }
}
