//! - **Finds:** a `# lint: allow` comment that gives no reason, or names no lint.
//! - **Why:** the next reader must be able to tell a decision from an oversight. Such a comment
//!   silences nothing.
//!
//! ```pf
//! # lint: allow unused-table
//! table <keys> { "*.pem" }
//! ```
//!
//! Give the reason after a colon:
//!
//! ```pf
//! # lint: allow unused-table: for the files that include this one
//! table <keys> { "*.pem" }
//! ```

use crate::{
    diagnostic::closest,
    lint::{Lint, Linter},
};

pub(super) const LINT: Lint = Lint { name: "bad-allow", check };

fn check(linter: &Linter<'_>) {
    for allow in &linter.allows.0 {
        let name = allow.name;
        let (message, advice) = if name.is_empty() {
            (
                "this comment names no lint".to_owned(),
                "write `# lint: allow NAME: reason`".to_owned(),
            )
        } else if !linter.silenceable().any(|known| known == name) {
            let advice = match closest(name, linter.silenceable()) {
                Some(known) => format!("did you mean `{known}`?"),
                None => "use the name that the finding has in brackets".to_owned(),
            };
            (format!("there is no lint `{name}` to allow"), advice)
        } else if !allow.has_reason {
            (
                format!("this comment gives no reason to allow `{name}`"),
                format!("write `# lint: allow {name}: reason`"),
            )
        } else {
            continue;
        };
        linter
            .report(LINT.error(message).label(allow.comment, "it silences nothing").advice(advice));
    }
}
