//! Patterns of several words: commands (`"git push"`) and SQL statements (`"drop table"`).

use std::str::SplitAsciiWhitespace;

use super::{Anchor, Folders, Pattern};
use crate::action::Command;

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
        if self.is_regex() {
            let words = std::iter::once(&command.program).chain(&command.operands);
            return self
                .matches(&words.map(|word| word.as_str()).collect::<Vec<_>>().join(" "))
                .then_some(0);
        }
        let mut words = self.words();
        let program = words.next()?;
        let is_program = match &command.path {
            Some(path) if program.contains('/') => {
                self.glob_matches_path(program, Anchor::of(program), path, folders)
            }
            _ => self.part_matches(program, &command.program, false),
        };
        is_program.then(|| {
            self.leads(words, command.operands.iter().map(|operand| operand.as_str()), false)
        })?
    }

    /// `words` are a statement's first, in upper case.
    pub fn matches_statement(&self, words: &str) -> bool {
        if self.is_regex() {
            return self.matches(words) || self.matches(&words.to_lowercase());
        }
        self.leads(self.words(), words.split(' '), true).is_some()
    }

    /// How many words are `wanted`, if they match the start of `given`.
    fn leads<'a>(
        &self,
        mut wanted: SplitAsciiWhitespace<'_>,
        mut given: impl Iterator<Item = &'a str>,
        fold: bool,
    ) -> Option<usize> {
        wanted.try_fold(0, |count, word| {
            self.part_matches(word, given.next()?, fold).then_some(count + 1)
        })
    }
}
