//! `via` and `from`, which reach through any number of wrappers and pipe stages.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Scene;
use crate::{action::Command, pattern::Patterns};

/// For each condition, by its address, whether it holds for each of the call's commands. Working
/// them out together keeps a long pipeline linear.
#[derive(Default)]
pub(super) struct Lineage(RefCell<FxHashMap<*const Patterns, Vec<bool>>>);

impl Lineage {
    pub fn is_wrapped(&self, scene: &Scene<'_>, command: usize, patterns: &Patterns) -> bool {
        self.descends(scene, command, patterns, |command| command.via.as_slice())
    }

    pub fn is_fed(&self, scene: &Scene<'_>, command: usize, patterns: &Patterns) -> bool {
        self.descends(scene, command, patterns, |command| &command.from)
    }

    fn descends(
        &self,
        scene: &Scene<'_>,
        command: usize,
        patterns: &Patterns,
        parents: fn(&Command) -> &[usize],
    ) -> bool {
        let commands = &scene.effects.commands;
        if commands.get(command).is_none_or(|command| parents(command).is_empty()) {
            return false;
        }
        let work_out = || {
            let matches: Vec<_> = commands
                .iter()
                .map(|command| patterns.match_command(command, scene.folders()).is_some())
                .collect();
            let mut descends = Vec::with_capacity(commands.len());
            for command in commands {
                let passes_on = |&parent: &usize| {
                    matches.get(parent) == Some(&true) || descends.get(parent) == Some(&true)
                };
                descends.push(parents(command).iter().any(passes_on));
            }
            descends
        };
        self.0.borrow_mut().entry(patterns).or_insert_with(work_out)[command]
    }
}
