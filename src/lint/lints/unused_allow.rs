//! - **Finds:** a `# lint: allow` comment with no such finding to silence.
//! - **Why:** left in place, it would hide a new mistake.
//!
//! ```pf
//! # lint: allow unused-table: nothing needs it yet
//! table <keys> { "*.pem" }
//! ask read <keys>
//! ```
//!
//! Remove it:
//!
//! ```pf
//! table <keys> { "*.pem" }
//! ask read <keys>
//! ```

use crate::lint::{Lint, Linter};

pub(super) const LINT: Lint = Lint { name: "unused-allow", check };

fn check(linter: &Linter<'_>) {
    for allow in linter.allows.0.iter().filter(|allow| allow.has_reason && !allow.is_used.get()) {
        if linter.silenceable().any(|known| known == allow.name) {
            linter.report(
                LINT.warning(format!("there is no `{}` here to allow", allow.name))
                    .label(allow.comment, "")
                    .advice("remove the comment, or put it just above the statement that the finding underlines"),
            );
        }
    }
}
