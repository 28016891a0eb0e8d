//! Patterns of several words: commands (`"git push"`) and SQL statements (`"drop table"`).

use std::str::SplitAsciiWhitespace;

use super::{Anchor, Folders, Pattern, glob};
use crate::{action::Command, path};

impl Pattern {
    pub fn words(&self) -> SplitAsciiWhitespace<'_> {
        self.text.split_ascii_whitespace()
    }

    /// Whether its first word names a program by its path, not its base name.
    pub fn names_program_path(&self) -> bool {
        !self.is_regex() && self.words().next().is_some_and(|program| program.contains('/'))
    }

    /// If it matches `command`, how many leading operands it names.
    pub fn match_command(&self, command: &Command, folders: Folders<'_>) -> Option<usize> {
        let own = command
            .windows_name
            .as_ref()
            .and_then(|name| self.match_as(name, true, command, folders));
        own.or_else(|| self.match_as(&command.program, false, command, folders))
    }

    fn match_as(
        &self,
        name: &str,
        folds: bool,
        command: &Command,
        folders: Folders<'_>,
    ) -> Option<usize> {
        let name_folds = folds || folders.root.is_some_and(path::is_windows);
        if self.is_regex() {
            let words = std::iter::once(name).chain(command.operands.iter().map(|it| it.as_str()));
            return self.matches(&words.collect::<Vec<_>>().join(" ")).then_some(0);
        }
        if self.anchor == Anchor::Anywhere
            && !name_folds
            && !glob::could_start(self.text.trim_ascii_start(), name)
        {
            return None;
        }
        let mut words = self.words();
        let program = words.next()?;
        let is_program = match &command.path {
            Some(path) if program.as_bytes().contains(&b'/') => {
                self.glob_matches_path(program, Anchor::of(program), path, folders)
            }
            _ => self.part_matches(program, name, name_folds),
        };
        let is_operand = |index: usize, word: &str| {
            let is_spelt = |spelling: &str| self.part_matches(word, spelling, folds);
            command.operands.get(index).is_some_and(|operand| {
                let aliases =
                    command.aliases.get(index).filter(|names| names.len() > operand.len());
                is_spelt(operand) || aliases.is_some_and(|names| names.split('|').any(is_spelt))
            })
        };
        is_program.then(|| {
            words.try_fold(0, |count, word| is_operand(count, word).then_some(count + 1))
        })?
    }

    /// `words` are a statement's first, in upper case.
    pub fn matches_statement(&self, words: &str) -> bool {
        if self.is_regex() {
            return self.matches(words) || self.matches(&words.to_lowercase());
        }
        let mut given = words.split(' ');
        self.words()
            .all(|word| given.next().is_some_and(|given| self.part_matches(word, given, true)))
    }
}
