//! What can be worked out only once the whole call has been followed.

use super::{audience::follow_output, state::Sink};
use crate::action::Effects;

impl Sink<'_> {
    /// Takes what has been found. The sink is too large to be moved for that.
    pub fn finish(&mut self) -> Effects {
        self.effects.harms = self.harms();
        let (mut effects, disk) = (std::mem::take(&mut self.effects), &mut self.disk);
        follow_output(&mut effects.commands, &self.outlets);
        effects.folds_case =
            effects.actions.iter().any(|action| action.kind.has_path()) && disk.folds_case();
        effects.failure = effects.failure.or(disk.take_failure());
        effects
    }
}
