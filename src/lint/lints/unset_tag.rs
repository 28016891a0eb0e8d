//! - **Finds:** `tagged` with a tag that no rule sets. It is an error, or after `not` a warning.
//! - **Why:** the condition is never true, most often because of a misspelling.
//!
//! ```pf
//! match read "*.pem" tag secret
//! ask tagged secrets
//! ```
//!
//! Spell the two alike:
//!
//! ```pf
//! match read "*.pem" tag secret
//! ask tagged secret
//! ```

use crate::lint::{Lint, Linter, names};

pub(super) const LINT: Lint = Lint { name: "unset-tag", check };

fn check(linter: &Linter<'_>) {
    let tags = names::tags(linter);
    for tag in tags.iter().filter(|tag| tag.sets.is_empty()) {
        let advice = names::suggestion(tag, &tags)
            .unwrap_or_else(|| format!("set it above this line: `match ... tag {}`", tag.name));
        for read in &tag.reads {
            linter.report(
                LINT.finding(!read.is_negated, format!("no rule sets the tag `{}`", tag.name))
                    .label(read.span, read.when_unset())
                    .advice(&advice),
            );
        }
    }
}
