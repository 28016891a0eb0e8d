//! - **Finds:** a `policy.pf` with no rules, such as one that holds only comments or a `trust` line.
//! - **Why:** `std:default` applies only where there is no policy file. An empty one takes its place,
//!   and stops nothing.
//!
//! ```pf
//! # Rules to follow.
//! ```
//!
//! Include the default. To have no rules on purpose, write `pass all`.
//!
//! ```pf
//! include "std:default"
//! ```

use std::path::Path;

use crate::{
    diagnostic::Span,
    lint::{Lint, Linter},
};

pub(super) const LINT: Lint = Lint { name: "empty-policy", check };

fn check(linter: &Linter<'_>) {
    let Some(top) = linter.sources.first() else { return };
    // Tables of its own make it a part for other files to include.
    let is_part = linter.outline.tables.iter().any(|table| !table.name.starts_with("<std."));
    if linter.table.rows.is_empty() && !is_part && Path::new(&top.name).ends_with("policy.pf") {
        linter.report(
            LINT.warning("this policy has no rules, and replaces the default")
                .label(Span::new(0, 0..0), "by itself, it stops nothing")
                .advice("add `include \"std:default\"`, or `pass all` if nothing is to be stopped"),
        );
    }
}
