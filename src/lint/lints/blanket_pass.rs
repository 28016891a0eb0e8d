//! - **Finds:** a `pass quick` above the standard rules that names no program, path or host. It is
//!   about every action, or every one of some kind, tool or agent.
//! - **Why:** a quick rule ends evaluation, so the standard rules never see what it matches. That
//!   includes the rules that guard the policy itself.
//!
//! ```pf
//! pass quick exec
//! include "std:default"
//! ```
//!
//! Name the rule that is in the way, and what is to be let through:
//!
//! ```pf
//! except std.drop-stash exec "git stash drop"
//! include "std:default"
//! ```

use crate::{
    analysis::Liveness,
    lint::{Lint, Linter, Site},
    pattern::{Form, Pattern},
    table::{Check, Field, Keyed},
    verdict::Verdict,
};

pub(super) const LINT: Lint = Lint { name: "blanket-pass", check };

/// The tools that the standard rules are mostly about, by class and by their usual names.
const GENERAL_TOOLS: [&str; 8] =
    ["shell", "read", "write", "edit", "Bash", "Read", "Write", "Edit"];

fn check(linter: &Linter<'_>) {
    for pass in linter.own_rules().filter(|&pass| is_blanket(linter, pass)) {
        linter.report(
            LINT.warning("this `pass quick` turns standard rules off wholesale")
                .label(pass.row.head, "no later rule sees what this matches")
                .advice("lift one rule with `except LABEL`, name the program or path to let through, or remove `quick`"),
        );
    }
}

/// Whether this lint reports `pass`.
pub(super) fn is_blanket(linter: &Linter<'_>, pass: Site<'_>) -> bool {
    let is_disabled = |rule: Site<'_>| {
        rule.refuses()
            && linter.is_std(rule.row.head)
            && linter.reach.may_overlap(pass.number, rule.number)
            && !linter.reach.is_exception(pass.number, rule.number)
    };
    pass.row.quick
        && pass.row.verdict == Some(Verdict::Pass)
        && linter.liveness(pass) == Liveness::Live
        && !linter.table.required_by(pass.row).any(singles_out)
        && linter.rules().skip(pass.number + 1).any(is_disabled)
}

/// Whether `check` picks actions by what they do, and not only by who does them, or when.
fn singles_out(check: &Check) -> bool {
    match check {
        Check::Field(Field::Harness | Field::Agent | Field::Mode | Field::Cwd, _)
        | Check::Keyed(Keyed::Fact, ..)
        | Check::Property(_)
        | Check::Seen(..) => false,
        Check::Tagged(_) => true,
        Check::Field(Field::Tool, tools) => !GENERAL_TOOLS.iter().any(|tool| tools.matches(tool)),
        _ => check.patterns().any(|patterns| !patterns.iter().any(names_nothing)),
    }
}

/// As `*`, `./**` and `re'.'` do.
fn names_nothing(pattern: &Pattern) -> bool {
    match pattern.form {
        Form::Literal => false,
        Form::Glob => pattern.text.chars().all(|c| "*?./~ ".contains(c)),
        Form::Regex(_) => ["a", "/z/0"].iter().all(|text| pattern.matches(text)),
    }
}
