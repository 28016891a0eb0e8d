//! - **Finds:** a `content` pattern with no wildcard.
//! - **Why:** a pattern matches the whole text, so this one holds only if the text is that and
//!   nothing more.
//!
//! ```pf
//! ask write content "debugger"
//! ```
//!
//! Put a `*` on each side, or use a regex, which is searched for:
//!
//! ```pf
//! ask write content "*debugger*"
//! ```

use crate::{
    lint::{Lint, Linter, names::MOST_CANDIDATES},
    table::{Check, Field},
    text::Quoted,
};

pub(super) const LINT: Lint = Lint { name: "whole-content", check };

fn check(linter: &Linter<'_>) {
    for condition in &linter.table.conditions {
        let Check::Field(Field::Content | Field::Removes, patterns) = &condition.check else {
            continue;
        };
        let patterns = patterns.iter().take(MOST_CANDIDATES);
        for pattern in
            patterns.filter(|pattern| !pattern.text.is_empty() && pattern.is_plain(&pattern.text))
        {
            let anywhere = format!("*{}*", crate::pattern::escape(&pattern.text));
            linter.report(
                LINT.warning("this pattern has no wildcard, so it must be the whole text")
                    .label(pattern.span, "nothing may come before or after it")
                    .advice(format!("write `{}` to find it anywhere", Quoted(&anywhere))),
            );
        }
    }
}
