//! - **Finds:** a table that nothing uses.
//! - **Why:** its patterns guard nothing, although they look as if they did.
//!
//! ```pf
//! table <keys> { "*.pem", "*.key" }
//! ```
//!
//! Use it, or remove it:
//!
//! ```pf
//! table <keys> { "*.pem", "*.key" }
//! ask read <keys>
//! ```

use crate::{
    diagnostic::closest,
    lint::{Lint, Linter, names::MOST_CANDIDATES},
};

pub(super) const LINT: Lint = Lint { name: "unused-table", check };

fn check(linter: &Linter<'_>) {
    let tables = &linter.outline.tables;
    let used: Vec<_> = tables
        .iter()
        .filter(|table| table.seen.is_some())
        .map(|table| table.name.as_str())
        .take(MOST_CANDIDATES)
        .collect();
    for table in tables.iter().filter(|table| table.seen.is_none()) {
        let Some(addition) = table.additions.iter().find(|addition| linter.shows(**addition))
        else {
            continue;
        };
        let advice =
            match closest(&table.name, used.iter().copied()).filter(|&known| known != table.name) {
                Some(known) => format!("did you mean to add to `{known}`?"),
                None => "name it in a rule below, or remove it".to_owned(),
            };
        linter.report(
            LINT.warning(format!("nothing uses the table `{}`", table.name))
                .label(*addition, "")
                .advice(advice),
        );
    }
}
