//! - **Finds:** a tag that no rule reads.
//! - **Why:** a tag does nothing by itself, so the rule that was to act on it is missing.
//!
//! ```pf
//! match read "*.pem" tag secret
//! ```
//!
//! Read it, or remove it:
//!
//! ```pf
//! match read "*.pem" tag secret
//! ask tagged secret
//! ```

use crate::lint::{Lint, Linter, names};

pub(super) const LINT: Lint = Lint { name: "unused-tag", check };

fn check(linter: &Linter<'_>) {
    let tags = names::tags(linter);
    for tag in tags.iter().filter(|tag| tag.reads.is_empty()) {
        let Some(set) = tag.sets.iter().find(|set| linter.shows(set.span)) else { continue };
        let advice = names::suggestion(tag, &tags).unwrap_or_else(|| {
            format!("act on it in a later rule, as in `ask tagged {}`, or remove it", tag.name)
        });
        linter.report(
            LINT.warning(format!("no rule reads the tag `{}`", tag.name))
                .label(set.span, "")
                .advice(advice),
        );
    }
}
