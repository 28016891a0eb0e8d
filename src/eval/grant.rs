//! Whether a `pass grant` may skip the harness's prompt.
//!
//! `./git status` and `PAGER=x git log` run code that a grant of `git` never meant, so whatever
//! changes a command's meaning must be named by the rule.

use super::conditions::View;
use crate::table::{Check, Field, Keyed, Property, Row};

pub(super) fn covers(view: &View<'_>, row: &Row) -> bool {
    if !row.grant || row.untrusted {
        return false;
    }
    let names = |wanted: &dyn Fn(&Check) -> bool| view.scene.table.required_by(row).any(wanted);
    if view.action.unresolved
        && !names(&|check| matches!(check, Check::Property(Property::Unresolved)))
    {
        return false;
    }
    // Every command has an `exec` of its own, so its other actions need not answer for it.
    let Some(command) = view.command.filter(|_| view.action.kind == crate::action::Kind::Exec)
    else {
        return true;
    };
    let names_path = |check: &Check| match check {
        Check::Subject(patterns) | Check::Field(Field::By, patterns) => {
            patterns.iter().any(|pattern| {
                pattern.names_program_path()
                    && pattern.match_command(command, view.folders).is_some()
            })
        }
        _ => false,
    };
    let names_variable = |(name, given): &(crate::text::Text, crate::text::Text)| {
        names(&|check| match check {
            Check::Keyed(Keyed::Env, key, value) => {
                key.matches(name) && value.as_ref().is_none_or(|value| value.matches(given))
            }
            _ => false,
        })
    };
    (command.path.is_none() || names(&names_path)) && command.env.iter().all(names_variable)
}
