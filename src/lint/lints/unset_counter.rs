//! - **Finds:** `seen` or `forget` with a counter that no rule adds to.
//! - **Why:** the counter stays at 0, so a rule that waits for it either never applies or never
//!   lets go.
//!
//! ```pf
//! ask exec "git push" not seen tested
//! ```
//!
//! Add the rule that counts:
//!
//! ```pf
//! match exec "pytest" remember tested on success
//! ask exec "git push" not seen tested
//! ```

use crate::lint::{Lint, Linter, names};

pub(super) const LINT: Lint = Lint { name: "unset-counter", check };

fn check(linter: &Linter<'_>) {
    let counters = names::counters(linter);
    for counter in counters.iter().filter(|counter| counter.sets.is_empty()) {
        let advice = names::suggestion(counter, &counters).unwrap_or_else(|| {
            format!("count it somewhere: `match ... remember {}`", counter.name)
        });
        let reads = counter.reads.iter().map(|read| (read.span, read.when_unset()));
        let forgets =
            counter.forgets.iter().map(|forget| (forget.span, "there is nothing to forget"));
        for (span, label) in reads.chain(forgets) {
            linter.report(
                LINT.warning(format!("no rule remembers `{}`", counter.name))
                    .label(span, label)
                    .advice(&advice),
            );
        }
    }
}
