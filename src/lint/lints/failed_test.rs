//! - **Finds:** a `test` whose call gets another verdict, or is not decided by the rule that it
//!   names.
//! - **Why:** a test holds the whole policy, with all that it includes, to one outcome.
//!
//! ```pf
//! ask exec "git push"
//! test pass "git push --dry-run"
//! ```
//!
//! Mend the policy, or the test:
//!
//! ```pf
//! ask exec "git push" not flag "--dry-run"
//! test pass "git push --dry-run"
//! ```

use crate::{
    diagnostic::{Diagnostic, closest},
    lint::{Lint, Linter, sample::Run},
    syntax::ast::Test,
};

pub(super) const LINT: Lint = Lint { name: "failed-test", check };

fn check(linter: &Linter<'_>) {
    for test in linter.outline.tests.iter().filter(|test| linter.shows(test.span)) {
        let Some(run) = linter.try_sample(&LINT, &test.sample) else { continue };
        if let Some(failure) = failure(linter, test, &run) {
            linter.report(run.explaining(failure));
        }
    }
}

fn failure(linter: &Linter<'_>, test: &Test, run: &Run) -> Option<Diagnostic> {
    let verdict = run.trace.decision().verdict();
    if verdict != test.verdict {
        let message =
            format!("this test expects `{}`, but the verdict is `{verdict}`", test.verdict);
        return Some(LINT.error(message).label(test.span, ""));
    }
    let span = test.label?;
    let label = linter.text(span);
    let deciders = run.deciders.iter().map(|&number| &linter.rule(number).row.rule);
    // Code that does not parse is refused by a rule that is in no file.
    let mut rules =
        deciders.chain(run.trace.decision().reasons().iter().map(|reason| reason.rule()));
    if rules.any(|rule| rule.label() == Some(label)) {
        return None;
    }
    Some(match linter.rules().find(|rule| rule.row.rule.label() == Some(label)) {
        Some(rule) if run.is_caught_by(rule) => return None,
        Some(rule) => LINT
            .error(format!("the verdict is `{verdict}`, but `{label}` did not decide it"))
            .label(span, "")
            .label(rule.row.head, "the rule of that name"),
        None => {
            let known = closest(label, linter.policy.rules().filter_map(|rule| rule.label()));
            LINT.error(format!("no rule is labelled `{label}`")).label(span, "").advice(
                known.map_or("name the rule that decides".to_owned(), |known| {
                    format!("did you mean `{known}`?")
                }),
            )
        }
    })
}
