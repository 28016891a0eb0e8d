//! How a command pattern starts, which tells it from most commands without reading its text.

use super::glob;
use crate::action::Command;

/// Each part is blind to case, and [`ANY`] where it is not known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lead {
    initial: u8,
    /// A hash of the program's name.
    program: u8,
    /// The first operand's initial.
    operand: u8,
}

const ANY: u8 = 0;

impl Lead {
    pub const UNKNOWN: Self = Self { initial: ANY, program: ANY, operand: ANY };

    /// `text` is a literal or glob that names its program by base name.
    pub const fn of_pattern(text: &str) -> Self {
        let text = text.as_bytes();
        let mut end = 0;
        while end < text.len() && !text[end].is_ascii_whitespace() {
            end += 1;
        }
        let (program, rest) = text.split_at(end);
        match initial(program) {
            ANY => Self::UNKNOWN,
            first => {
                Self { initial: first, program: hash(program), operand: initial(rest.trim_ascii()) }
            }
        }
    }

    /// A regex such as `^git push` names its program as plainly as a glob does.
    pub const fn of_regex(text: &str) -> Self {
        let [b'^', text @ ..] = text.as_bytes() else { return Self::UNKNOWN };
        let (mut end, mut at) = (0, 0);
        while end < text.len() && text[end].is_ascii_alphanumeric() {
            end += 1;
        }
        while at < text.len() && text[at] != b'|' {
            at += 1;
        }
        match text.split_at(end) {
            (program, [b' ', next, ..]) if next.is_ascii_alphanumeric() && at == text.len() => {
                Self { initial: initial(program), program: hash(program), operand: ANY }
            }
            _ => Self::UNKNOWN,
        }
    }

    pub fn of_command(command: &Command) -> Self {
        if command.windows_name.is_some() {
            return Self::UNKNOWN;
        }
        let spellings = command.aliases.first().map_or(0, |names| names.len());
        let operand = command.operands.first().filter(|operand| spellings <= operand.len());
        let program = command.program.as_bytes();
        Self {
            initial: initial(program),
            program: hash(program),
            operand: operand.map_or(ANY, |operand| initial(operand.as_bytes())),
        }
    }

    /// A set that shares a bit with that of every lead that this one fits.
    pub const fn programs(self) -> u64 {
        if self.program == ANY { u64::MAX } else { 1 << (self.program % 64) }
    }

    pub fn fits(self, other: Self) -> bool {
        let agree = |ours: u8, theirs: u8| ours == theirs || ours == ANY || theirs == ANY;
        agree(self.initial, other.initial)
            && agree(self.program, other.program)
            && agree(self.operand, other.operand)
    }
}

const fn initial(word: &[u8]) -> u8 {
    match word {
        [first, ..] if first.is_ascii_alphanumeric() => first.to_ascii_lowercase(),
        _ => ANY,
    }
}

/// [`ANY`] for a name that may match another: a glob, a path, several words, or one that is not ASCII.
const fn hash(mut name: &[u8]) -> u8 {
    let mut hash = 0u8;
    while let [byte, rest @ ..] = name {
        if !byte.is_ascii() || glob::is_special(*byte) || matches!(byte, b'/' | b' ') {
            return ANY;
        }
        hash = hash.wrapping_mul(31).wrapping_add(byte.to_ascii_lowercase());
        name = rest;
    }
    hash
}

#[cfg(test)]
mod tests {
    use crate::{
        action::Command,
        diagnostic::Span,
        pattern::{Folders, Pattern, Patterns},
    };

    #[test]
    fn it_rules_out_no_command_that_a_pattern_matches() {
        let words = [
            "git",
            "Git",
            "gh",
            "g*",
            "*",
            "[g]it",
            "rm",
            "remove",
            "\u{212a}it",
            "kit",
            "7z",
            "git rm",
        ];
        let pairs = || words.iter().flat_map(|first| words.iter().map(move |then| (*first, *then)));
        let spelt = pairs().flat_map(|(first, then)| {
            [first.to_owned(), format!("{first} {then}"), format!(" {first}\t {then} x")]
        });
        let mut matched = 0;
        let regexes =
            ["^git rm", "^git ?h", "^git rm|kit", "^gitx? rm", "^(?i)git rm", "it rm", "^ rm"];
        let regexes = regexes.map(|text| Pattern::regex(text, Span::default()));
        for pattern in spelt.map(|text| Pattern::glob(&text, Span::default())).chain(regexes) {
            let list = Patterns::of(vec![pattern.clone()]);
            for ((program, operand), root) in pairs().flat_map(|it| [(it, "/app"), (it, "/C:/app")])
            {
                let command = Command {
                    program: program.into(),
                    operands: [operand.into(), "x".into()].into_iter().collect(),
                    aliases: (operand == "rm").then_some("rm|remove|kit").into_iter().collect(),
                    ..Command::default()
                };
                let folders = Folders { root: Some(root), ..Folders::default() };
                let wanted = pattern.match_command(&command, folders);
                assert_eq!(
                    list.match_command(&command, folders),
                    wanted,
                    "{pattern}: {program} {operand}"
                );
                matched += usize::from(wanted.is_some());
            }
        }
        assert!(matched > 1_000);
    }
}
