//! - **Finds:** an addition to a table that comes after the last use of that table.
//! - **Why:** a rule sees a table as it stands on the rule's own line, so that nothing appended can
//!   loosen it.
//!
//! ```pf
//! table <keys> { "*.pem" }
//! ask read <keys>
//! table <keys> { "*.key" }
//! ```
//!
//! Add to it first; for a table of an included file, above the `include`:
//!
//! ```pf
//! table <keys> { "*.pem" }
//! table <keys> { "*.key" }
//! ask read <keys>
//! ```

use crate::lint::{Lint, Linter};

pub(super) const LINT: Lint = Lint { name: "late-addition", check };

fn check(linter: &Linter<'_>) {
    for table in &linter.outline.tables {
        let (Some(seen), Some(last_use)) = (table.seen, table.last_use) else { continue };
        for addition in table.additions.iter().skip(seen) {
            let place = match last_use.file() > addition.file() {
                true => "the `include` that brings in the rules that use it",
                false => "the rules that use it",
            };
            linter.report(
                LINT.warning(format!("no rule sees this addition to `{}`", table.name))
                    .label(*addition, "it comes too late")
                    .label(last_use, "the table is last used here")
                    .advice(format!(
                        "a rule sees a table as it stands on its own line: move this above {place}"
                    )),
            );
        }
    }
}
