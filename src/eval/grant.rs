//! Whether a `pass grant` may skip the harness's prompt.
//!
//! `./git status`, `PAGER=x git log` and `git log > FILE` do what a grant of `git log` never meant,
//! so whatever changes a command's meaning must be named by the rule.

use super::conditions::View;
use crate::{
    action::{Command, Flag, Kind},
    catalog::diversions,
    stakes::Harm,
    table::{Check, Field, Keyed, Property, Row},
};

/// The word that keeps `row`, which says `grant` and has decided, from granting the action.
#[inline(never)]
pub(super) fn withheld(view: &View<'_>, row: &Row) -> Option<Harm> {
    let (action, table) = (view.action, view.scene.table);
    let unnamed = |word: &str, cause| Some(Harm::new(word, cause));
    if row.untrusted {
        return unnamed(row.rule.source(), "cannot grant, as the project is not trusted");
    }
    if table.requires(row, Property::Harmless) {
        return None;
    }
    if action.unresolved && !table.requires(row, Property::Unresolved) {
        return unnamed(&action.subject, "has an unknown value, and the rule lacks `unresolved`");
    }
    let command = view.command?;
    // A script on the disk is what it is, whoever runs it.
    let is_narrow = row.names_commands && !action.scripted;
    match action.kind {
        Kind::Exec => unnamed_setup(view, row, command)
            .or_else(|| is_narrow.then(|| unnamed_words(view, row, command))?),
        Kind::Write | Kind::Delete | Kind::Fetch if is_narrow && !table.names_effects(row) => {
            if action.redirected {
                return unnamed(&action.subject, "is a redirection that the rule does not name");
            }
            let mut options = diversions::writing_options(command).peekable();
            if options.peek().is_none() && diversions::is_a_viewer(command) {
                return unnamed(&action.subject, "is changed, which the rule does not name");
            }
            let option =
                options.find(|flag| action.kind != Kind::Fetch && !names(view, row, flag))?;
            unnamed(&option.name, "makes it write, and the rule does not name that")
        }
        // Every command has an `exec` of its own, so its other actions need not answer for it.
        _ => None,
    }
}

fn unnamed_setup(view: &View<'_>, row: &Row, command: &Command) -> Option<Harm> {
    let checks = view.scene.table.required_by(row);
    let names_path = checks.clone().any(|check| match check {
        Check::Subject(patterns) | Check::Field(Field::By, patterns) => patterns
            .iter()
            .any(|it| it.names_program_path() && it.match_command(command, view.folders).is_some()),
        _ => false,
    });
    if let Some(path) = command.path.as_ref().filter(|_| !names_path) {
        return Some(Harm::new(path, "is a path to the program that the rule does not name"));
    }
    let (name, _) = command.env.iter().find(|(name, given)| {
        !checks.clone().any(|check| match check {
            Check::Keyed(Keyed::Env, key, value) => {
                key.matches(name) && value.as_ref().is_none_or(|value| value.matches(given))
            }
            _ => false,
        })
    })?;
    Some(Harm::new(name, "is a variable that the rule does not name"))
}

fn unnamed_words(view: &View<'_>, row: &Row, command: &Command) -> Option<Harm> {
    let checks = view.scene.table.required_by(row);
    let is_named = |operand: &str| {
        checks.clone().any(|check| match check {
            Check::Field(Field::Arg, patterns) => patterns.matches(operand),
            Check::Keyed(Keyed::Flag, _, Some(value)) => value.matches(operand),
            Check::Subject(patterns) | Check::Field(Field::By, patterns) => {
                patterns.iter().any(|it| it.words().any(|word| word == operand))
            }
            _ => false,
        })
    };
    let option = diversions::unseen_options(command).find(|flag| !names(view, row, flag));
    let word = option.map(|flag| flag.name.as_str());
    let word = word.or_else(|| diversions::unseen_operands(command).find(|it| !is_named(it)))?;
    Some(Harm::new(word, "may make it write or run something else, and the rule does not name it"))
}

fn names(view: &View<'_>, row: &Row, flag: &Flag) -> bool {
    view.scene.table.required_by(row).any(|check| match check {
        Check::Keyed(Keyed::Flag, key, value) => {
            let given = flag.value.as_deref();
            flag.spellings().any(|name| key.matches(name))
                && value.as_ref().is_none_or(|value| given.is_some_and(|it| value.matches(it)))
        }
        _ => false,
    })
}
