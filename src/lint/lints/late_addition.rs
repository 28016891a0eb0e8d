//! - **Finds:** an addition to a table that comes after the last use of that table. Also an
//!   addition in a project's file to a `std.` table that spares calls, if your own file has already
//!   included the rules that use it and does not `trust` the project.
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

use crate::{
    analysis,
    diagnostic::Span,
    lint::{Lint, Linter},
};

pub(super) const LINT: Lint = Lint { name: "late-addition", check };

fn check(linter: &Linter<'_>) {
    after_the_last_use(linter);
    after_an_earlier_layer(linter);
}

/// Each top-level file has its own tables, so the earlier file's rules go on refusing.
fn after_an_earlier_layer(linter: &Linter<'_>) {
    let sparing = analysis::sparing_tables(linter.table);
    for table in linter.outline.tables.iter().filter(|table| table.name.starts_with("<std.")) {
        let Some(&used) = sparing.get(table.name.as_str()) else { continue };
        let earlier = linter.layer_name(used);
        let is_lost = |at: &&Span| {
            linter.layer(used) < linter.layer(**at)
                && !linter.outline.trusted.contains(&linter.layer(**at))
        };
        for &addition in table.additions.iter().filter(is_lost) {
            linter.report(
                LINT.warning(format!(
                    "the rules from {earlier} do not see this addition to `{}`",
                    table.name
                ))
                .label(addition, "what it would spare is still refused")
                .label(used, "this rule has its own copy of the table")
                .advice(format!("run `policy trust`, or add it above the `include` in {earlier}")),
            );
        }
    }
}

fn after_the_last_use(linter: &Linter<'_>) {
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
