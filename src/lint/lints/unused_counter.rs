//! - **Finds:** a counter that no rule reads.
//! - **Why:** counting changes no verdict until a rule asks what was `seen`.
//!
//! ```pf
//! match exec "pytest" remember tested on success
//! ```
//!
//! Read it, or remove it:
//!
//! ```pf
//! match exec "pytest" remember tested on success
//! ask exec "git push" not seen tested
//! ```

use crate::lint::{Lint, Linter, names};

pub(super) const LINT: Lint = Lint { name: "unused-counter", check };

fn check(linter: &Linter<'_>) {
    let counters = names::counters(linter);
    for counter in counters.iter().filter(|counter| counter.reads.is_empty()) {
        let Some(set) = counter.sets.iter().find(|set| linter.shows(set.span)) else { continue };
        let advice = names::suggestion(counter, &counters).unwrap_or_else(|| {
            format!("give a rule the condition `seen {}`, or remove this", counter.name)
        });
        linter.report(
            LINT.warning(format!("no rule reads the counter `{}`", counter.name))
                .label(set.span, "")
                .advice(advice),
        );
    }
}
