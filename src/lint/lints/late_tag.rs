//! - **Finds:** a tag that is read before it is set, or set after the last rule that reads it.
//! - **Why:** `tagged` sees only the tags of earlier rules.
//!
//! ```pf
//! ask tagged secret
//! match read "*.pem" tag secret
//! ```
//!
//! Set the tag first; to add to a tag of an included file, set it above the `include`:
//!
//! ```pf
//! match read "*.pem" tag secret
//! ask tagged secret
//! ```

use crate::lint::{Lint, Linter, names};

pub(super) const LINT: Lint = Lint { name: "late-tag", check };

fn check(linter: &Linter<'_>) {
    for tag in names::tags(linter) {
        let (Some(first_set), Some(last_read)) = (tag.sets.first(), tag.reads.last()) else {
            continue;
        };
        let is_early = |read: &names::Use<'_>| {
            read.rule.number <= first_set.rule.number && linter.shows(read.span)
        };
        for read in tag.reads.iter().filter(|read| is_early(read)) {
            linter.report(
                LINT.finding(!read.is_negated, format!("the tag `{}` is read before it is set", tag.name))
                    .label(read.span, read.when_unset())
                    .label(first_set.span, "it is first set here")
                    .advice("a rule sees only the tags of earlier rules: move the rule that sets it above this one"),
            );
        }
        for set in tag
            .sets
            .iter()
            .filter(|set| set.rule.number >= last_read.rule.number && !is_early(last_read))
        {
            linter.report(
                LINT.warning(format!("the tag `{}` is set too late to be read", tag.name))
                    .label(set.span, "no later rule reads it")
                    .label(last_read.span, "it is last read here")
                    .advice(format!(
                        "move this rule above {}",
                        linter.beside(set.rule, last_read.rule)
                    )),
            );
        }
    }
}
