//! - **Finds:** a second `label`, `because`, `instead`, `try` or `owner` on one rule, or any clause
//!   given twice word for word.
//! - **Why:** only the last is kept. Often the line that was to start a new rule has gone missing.
//!
//! ```pf
//! ask exec "git push"
//!     because "Others will see it."
//!     because "It starts a deploy."
//! ```
//!
//! Say it once:
//!
//! ```pf
//! ask exec "git push"
//!     because "Others will see it, and it starts a deploy."
//! ```

use rustc_hash::FxHashMap;

use crate::{
    lint::{Lint, Linter},
    syntax::ast::ClauseName,
};

pub(super) const LINT: Lint = Lint { name: "repeated-clause", check };

fn check(linter: &Linter<'_>) {
    use ClauseName::{Because, Instead, Label, Owner, Try};
    for rule in linter.own_rules() {
        let mut seen = FxHashMap::default();
        for clause in &rule.syntax.clauses {
            let is_single = matches!(clause.name, Label | Because | Instead | Try | Owner);
            let text = linter.text(clause.span);
            let rest = text.trim_start_matches(char::is_alphabetic);
            let keyword = text.strip_suffix(rest).unwrap_or(text);
            let Some(earlier) =
                seen.insert((keyword, (!is_single).then_some(rest.trim_start())), clause.span)
            else {
                continue;
            };
            let (label, advice) = match is_single {
                true => ("this one is dropped", "join the two, or remove one"),
                false => ("first given here", "remove one"),
            };
            linter.report(
                LINT.warning(format!("this rule repeats its `{keyword}`"))
                    .label(clause.span, "given again here")
                    .label(earlier, label)
                    .advice(advice),
            );
        }
    }
}
