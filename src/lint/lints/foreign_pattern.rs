//! - **Finds:** a glob that is written as a shell's `{a,b}`, a regex, or a harness's `Tool(...)`,
//!   and a line of a table's file that has quotes or ends in a comment.
//! - **Why:** in a glob those are plain characters, so the policy compiles and the rule never
//!   matches. If they are meant as they stand, use single quotes.
//!
//! ```pf
//! ask read "*.{pem,key}"
//! ```
//!
//! Choices go in a list:
//!
//! ```pf
//! ask read { "*.pem", "*.key" }
//! ```

use crate::{
    lint::{Lint, Linter, names::MOST_CANDIDATES},
    pattern::Pattern,
    table::{Check, Field},
    text::Quoted,
};

pub(super) const LINT: Lint = Lint { name: "foreign-pattern", check };

fn check(linter: &Linter<'_>) {
    for condition in &linter.table.conditions {
        // Operands and written text may well hold a regex or braces of their own.
        let patterns = match &condition.check {
            Check::Field(Field::Arg | Field::Content | Field::Removes, _) => continue,
            Check::Subject(patterns) | Check::Field(_, patterns) => patterns,
            _ => continue,
        };
        // The members of `<std.self>` are written nowhere.
        let is_line = |pattern: &Pattern| linter.text(pattern.span) == pattern.text;
        let is_glob = |pattern: &&Pattern| {
            is_line(pattern) || linter.text(pattern.span).ends_with(|last| last != '\'')
        };
        for pattern in patterns.iter().take(MOST_CANDIDATES).filter(is_glob) {
            let in_file = is_line(pattern).then(|| line_habit(&pattern.text)).flatten();
            let Some((message, advice)) = in_file.or_else(|| habit(&pattern.text)) else {
                continue;
            };
            linter.report(
                LINT.warning(message)
                    .label(pattern.span, "this matches those very characters")
                    .advice(advice),
            );
        }
    }
}

/// The message and the advice, if a line of a table's file is written as if it were in a policy.
fn line_habit(line: &str) -> Option<(&'static str, String)> {
    if line.contains(" #") || line.contains("\t#") {
        return Some((
            "a comment in a table's file takes a whole line",
            "move it to the line above".into(),
        ));
    }
    let is_quoted = |quote| line.starts_with(quote) && line.trim_end_matches(',').ends_with(quote);
    (is_quoted('"') || is_quoted('\''))
        .then(|| ("a table's file has one bare pattern a line", "take the quotes away".into()))
}

/// The message and the advice, if `glob` is in another notation.
fn habit(glob: &str) -> Option<(&'static str, String)> {
    let list = |before: &str, choices: &str, after: &str, separator: char| {
        let member =
            |choice: &str| Quoted(&format!("{before}{}{after}", choice.trim())).to_string();
        let members: Vec<_> = choices.split(separator).map(member).collect();
        format!("write `{{ {} }}`", members.join(", "))
    };
    let braces =
        glob.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let is_tool = |name: &str| !name.is_empty() && name.chars().all(char::is_alphabetic);
    match braces.filter(|(_, (choices, _))| choices.contains(',')) {
        Some((before, (choices, after))) => {
            Some(("a glob has no `{a,b}`", list(before, choices, after, ',')))
        }
        None if glob.ends_with(')') && glob.split_once('(').is_some_and(|(name, _)| is_tool(name)) => Some((
            "a pattern does not take the form `Tool(...)`",
            r#"name what it does, as in `exec "git push"` or `read ".env"`; `policy import` converts such rules"#.into(),
        )),
        None if glob.starts_with('^') || glob.ends_with('$') || glob.contains(r"\.") => {
            Some(("this looks like a regex, but is a glob", format!("write `re'{glob}'`")))
        }
        None if glob.contains(" | ") => Some((
            "a pattern matches one command, not a pipeline",
            r#"match the last with `from`, as in `exec "sh" from "curl"`"#.into(),
        )),
        None if glob.contains('|') => Some(("a glob has no `|`", list("", glob, "", '|'))),
        None => None,
    }
}
