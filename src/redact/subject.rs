//! An action's subject, as it may be shown.

use super::Redactor;
use crate::{
    action::{Action, Effects},
    text::Text,
};

/// The subject as a person would name it, without its credentials. It keeps its marks.
pub(crate) fn subject(effects: &Effects, action: &Action) -> Text {
    let shown = effects.shown_subject(action);
    if action.kind.has_path() { shown } else { Redactor::new().text(&shown).into() }
}
