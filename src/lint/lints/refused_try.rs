//! - **Finds:** a `try` command that the policy itself refuses. Rules that depend on `seen` or
//!   `fact` do not count.
//! - **Why:** the agent does as it is told, and is refused again.
//!
//! ```pf
//! block exec "git push" flag "--force*" try 'git push --force-with-lease'
//! ```
//!
//! Suggest a command that passes, or narrow the rule that refuses it:
//!
//! ```pf
//! block exec "git push" flag "--force" try 'git push --force-with-lease'
//! ```

use crate::{
    decision::Reason,
    lint::{Lint, Linter},
    syntax::ast::{ClauseBody, ClauseName, Sample, SampleCall},
};

pub(super) const LINT: Lint = Lint { name: "refused-try", check };

fn check(linter: &Linter<'_>) {
    for clause in linter.own_rules().flat_map(|rule| rule.clauses(ClauseName::Try)) {
        let ClauseBody::Text(command) = clause.body else { continue };
        let sample =
            Sample { span: command.span, call: SampleCall::Shell(command), given: Vec::new() };
        let Some(run) = linter.try_sample(&LINT, &sample) else { continue };
        let site = |reason: &Reason| {
            run.deciders
                .iter()
                .map(|&number| linter.rule(number))
                .find(|rule| rule.row.rule == *reason.rule())
        };
        let mut refusers = run
            .trace
            .decision()
            .reasons()
            .iter()
            .filter(|reason| reason.verdict().refuses())
            .map(site);
        let Some(refuser) = refusers
            .find(|rule| !rule.is_some_and(|rule| linter.reach.depends_on_state(rule.number)))
        else {
            continue;
        };

        let finding =
            LINT.error("the policy refuses the command that it suggests").label(clause.span, "");
        linter.report(run.explaining(match refuser {
            Some(rule) => finding.label(rule.row.head, "this rule refuses it").advice("suggest a command that passes, or narrow that rule"),
            None => finding.advice("it is not valid shell: write a real command, with no `<placeholder>`, or use `instead`"),
        }));
    }
}
