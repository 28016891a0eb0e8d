//! `via` and `from`, which reach through any number of wrappers and pipe stages.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::{
    action::Command,
    pattern::{Folders, Patterns},
};

pub(super) struct Lineage<'a> {
    commands: &'a [Command],
    /// For each condition, by its address, whether it holds for each command. Working them out
    /// together keeps a long pipeline linear.
    known: RefCell<FxHashMap<*const Patterns, Vec<bool>>>,
}

impl<'a> Lineage<'a> {
    pub fn new(commands: &'a [Command]) -> Self {
        Self { commands, known: RefCell::default() }
    }

    pub fn is_wrapped(&self, command: usize, patterns: &Patterns, folders: Folders<'_>) -> bool {
        self.descends(command, patterns, folders, |command| command.via.as_slice())
    }

    pub fn is_fed(&self, command: usize, patterns: &Patterns, folders: Folders<'_>) -> bool {
        self.descends(command, patterns, folders, |command| &command.from)
    }

    fn descends(
        &self,
        command: usize,
        patterns: &Patterns,
        folders: Folders<'_>,
        parents: fn(&Command) -> &[usize],
    ) -> bool {
        let commands = self.commands;
        if commands.get(command).is_none_or(|command| parents(command).is_empty()) {
            return false;
        }
        let work_out = || {
            let matches: Vec<_> = commands
                .iter()
                .map(|command| patterns.match_command(command, folders).is_some())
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
        self.known.borrow_mut().entry(patterns).or_insert_with(work_out)[command]
    }
}
