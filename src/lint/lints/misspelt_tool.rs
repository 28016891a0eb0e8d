//! - **Finds:** a tool name that no harness has, but that is a letter or a capital away from one.
//! - **Why:** any name may be a custom tool, so the policy compiles, and the rule never matches.
//!
//! ```pf
//! ask tool "WebFech"
//! ```
//!
//! Correct it, or use the class, which holds in every harness:
//!
//! ```pf
//! ask tool "fetch"
//! ```

use crate::{
    action::Kind,
    call::ToolClass,
    lint::{Lint, Linter, names::MOST_CANDIDATES, sample},
    pattern::Pattern,
    table::{Check, Field, Kinds},
};

pub(super) const LINT: Lint = Lint { name: "misspelt-tool", check };

/// The names to suggest. Whether a name is known is for the harnesses to say.
const COMMON: &str = "Bash PowerShell Read Write Edit MultiEdit NotebookEdit Grep Glob WebFetch WebSearch \
    Agent Task Skill TodoWrite ExitPlanMode AskUserQuestion apply_patch exec_command spawn_agent \
    run_shell_command read_file write_file web_fetch";

fn check(linter: &Linter<'_>) {
    for rule in linter.own_rules() {
        let lists =
            linter.table.conditions_of(rule.row).filter_map(|condition| match &condition.check {
                Check::Field(Field::Tool, names) => Some(names),
                Check::Subject(names) if rule.row.kinds == Kinds::of(&[Kind::Use]) => Some(names),
                _ => None,
            });
        for name in lists
            .flat_map(|names| names.iter().take(MOST_CANDIDATES))
            .filter(|name| name.is_plain(&name.text))
        {
            if let Some(known) = intended(name) {
                linter.report(
                    LINT.warning(format!("no harness has a tool named {name}"))
                        .label(name.span, "this never matches, unless it is a tool of your own")
                        .advice(format!("did you mean `\"{known}\"`?")),
                );
            }
        }
    }
}

fn intended(name: &Pattern) -> Option<&'static str> {
    let candidates = || COMMON.split(' ').chain(ToolClass::ALL.map(ToolClass::name));
    let (name, slips) = (name.text.as_str(), 1 + usize::from(name.text.len() > 8));
    let is_close = |known: &&str| {
        name.len().abs_diff(known.len()) <= slips
            && strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase()) <= slips
    };
    let closest =
        candidates().filter(is_close).min_by_key(|known| strsim::osa_distance(name, known))?;
    // A known tool has a class, or complains that its input is missing.
    let is_unknown = || {
        sample::call_of(name, &serde_json::json!({}), "/")
            .is_ok_and(|call| call.tool_class().is_none())
    };
    (closest != name && is_unknown()).then_some(closest)
}
