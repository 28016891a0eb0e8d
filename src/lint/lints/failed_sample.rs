//! - **Finds:** a `catches` sample that its rule does not decide, a `spares` sample that it does,
//!   or a `misses` sample that no longer gets through. For a `match` rule, to match is to decide.
//! - **Why:** samples are the proof that a rule does what its author meant. The trace shows what
//!   happened instead.
//!
//! ```pf
//! ask exec "git push" flag "--force"
//!     catches "git push origin +main"
//! ```
//!
//! Mend the rule, or own up to the gap:
//!
//! ```pf
//! ask exec "git push" flag "--force"
//!     catches "git push -f"
//!     misses  "git push origin +main"
//! ```

use crate::{
    diagnostic::Diagnostic,
    lint::{Lint, Linter, Site, sample::Run},
    syntax::ast::{Clause, ClauseBody, ClauseName},
};

pub(super) const LINT: Lint = Lint { name: "failed-sample", check };

fn check(linter: &Linter<'_>) {
    for rule in linter.own_rules() {
        for clause in &rule.syntax.clauses {
            let ClauseBody::Sample(sample) = &clause.body else { continue };
            let Some(run) = linter.try_sample(&LINT, sample) else { continue };
            if let Some(failure) = failure(rule, clause, &run) {
                linter.report(failure);
            }
        }
    }
    for except in &linter.outline.exceptions {
        for clause in &except.rule.clauses {
            let ClauseBody::Sample(sample) = &clause.body else { continue };
            let Some(run) = linter.try_sample(&LINT, sample) else { continue };
            let applies = run.trace.exceptions().any(|it| it.row.head == except.rule.head);
            if applies != (clause.name == ClauseName::Catches) {
                let message = if applies {
                    "this exception applies to its sample"
                } else {
                    "this exception does not apply to its sample"
                };
                let finding = LINT.error(message).label(clause.span, "");
                let advice = "an exception `catches` a call that it takes from its rule, and `spares` any other";
                linter.report(run.explaining(finding.advice(advice)));
            }
        }
    }
}

fn failure(rule: Site<'_>, clause: &Clause, run: &Run) -> Option<Diagnostic> {
    let (is_caught, verdict) = (run.is_caught_by(rule), run.trace.decision().verdict());
    let (message, label, advice) = match clause.name {
        ClauseName::Catches if !is_caught && run.has_matched(rule) => (
            "this rule does not decide its sample",
            "the rule matches this, but another has the last word",
            "move the rule below the one that decides, or make it `quick`",
        ),
        ClauseName::Catches if !is_caught => {
            let finding = LINT
                .error("this rule does not catch its sample")
                .label(clause.span, format!("this gets `{verdict}` without it"))
                .advice("mend the rule, set the scene with `given { ... }`, or write `misses` if the gap is known");
            return Some(run.explaining_miss(rule, finding));
        }
        ClauseName::Spares if is_caught => (
            "this rule does not spare its sample",
            "the rule catches this",
            "narrow the rule, for example with a `not` condition",
        ),
        ClauseName::Misses if is_caught => {
            ("this gap is closed", "the rule catches this", "write `catches`")
        }
        ClauseName::Misses if verdict.refuses() => (
            "this gap is closed",
            "another rule refuses this",
            "remove the sample, or write `spares`",
        ),
        _ => return None,
    };
    Some(run.explaining(LINT.error(message).label(clause.span, label).advice(advice)))
}
