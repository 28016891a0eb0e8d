//! An action's subject, as it may be shown.

use super::{
    code::{self, Sought},
    credentials,
    found::{Found, WITHHELD, replace},
    passwords,
};
use crate::{
    action::{Action, Command, Effects, Kind},
    text::Text,
};

/// The subject as a person would name it, without its credentials. It keeps its marks.
pub(crate) fn subject(effects: &Effects, action: &Action) -> Text {
    let shown = effects.shown_subject(action);
    if action.kind.has_path() {
        return shown;
    }
    let mut found = Found::default();
    if let Some(command) = effects.command_of(action).filter(|_| action.kind == Kind::Exec) {
        let spelt = effects.spelling(action).and_then(|(code, range)| code.text.get(range));
        let is_as_typed = spelt == Some(shown.as_str());
        if feeds_a_login(effects, command, action)
            || !is_as_typed && passwords::may_be_loose_in(command)
        {
            return without_arguments(command);
        } else if !is_as_typed {
            passwords::in_prose(&shown, 0..shown.len(), &mut found);
        } else if passwords::names_a_program(&shown) {
            code::find(&shown, Sought::Credentials, &mut found);
        }
    }
    credentials::find(&shown, &mut found);
    replace(&shown, &found.places(&shown)).into()
}

/// Text from a call that is not code, without its credentials.
pub(crate) fn prose(text: &str) -> String {
    let mut found = Found::default();
    passwords::in_prose(text, 0..text.len(), &mut found);
    credentials::find(text, &mut found);
    replace(text, &found.places(text))
}

fn feeds_a_login(effects: &Effects, command: &Command, action: &Action) -> bool {
    /// A pipeline's next stage is recorded soon after, with only its wrappers between.
    const NEARBY: usize = 8;
    let is_login = |later: &Command| {
        let flags = later.flags.iter().map(|flag| &flag.name);
        let words = std::iter::once(&later.program).chain(&later.operands).chain(flags);
        passwords::is_login(words.map(Text::as_str))
    };
    matches!(command.program.as_str(), "echo" | "printf")
        && action.by.is_some_and(|by| {
            let mut later = effects.commands.iter().skip(by + 1).take(NEARBY);
            later.any(|later| later.from.contains(&by) && is_login(later))
        })
}

/// The program and its subcommands.
fn without_arguments(command: &Command) -> Text {
    let subcommands = command.operands.iter().take(command.aliases.len());
    let words = std::iter::once(&command.program).chain(subcommands).map(Text::as_str);
    words.chain([WITHHELD]).collect::<Vec<_>>().join(" ").into()
}
