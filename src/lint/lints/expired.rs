//! - **Finds:** a rule or exception whose `until` day is over, by this machine's clock.
//! - **Why:** it no longer does anything, and a reader may take it to.
//!
//! ```pf
//! ask exec "npm publish" until "2020-01-31"
//! ```
//!
//! Remove it, or give it a new date:
//!
//! ```pf
//! ask exec "npm publish" until "2999-01-31"
//! ```

use std::time::SystemTime;

use crate::lint::{Lint, Linter};

pub(super) const LINT: Lint = Lint { name: "expired", check };

fn check(linter: &Linter<'_>) {
    let dates = linter.table.all_rows().filter_map(|row| Some((row.head, *row.until.as_deref()?)));
    for (head, until) in dates.filter(|(_, until)| until.day.is_over(SystemTime::now())) {
        linter.report(
            LINT.warning(format!("this expired after {}", until.day))
                .label(head, "it no longer does anything")
                .label(until.span, "")
                .advice("remove it, or give it a new date"),
        );
    }
}
