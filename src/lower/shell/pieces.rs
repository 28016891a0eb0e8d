//! Cuts code that is past a limit into commands that are not, in time linear in its size.
//!
//! A small block stays whole. A big or deep one is opened, and its commands stand alone.

use std::ops::Range;

use super::{
    heredoc::Heredoc,
    scan::{Fault, Scanner},
};
use crate::{limits, lower::sink::Limit};

/// The bytes and levels that a block or word may have and stay whole.
const BLOCK_BYTES: usize = 8 * 1024;
const LEVELS: usize = 4;
/// The words that are kept at each end of a command.
const END_WORDS: usize = 2_048;
/// The commands of a pipeline that stay together.
const STAGES: usize = 64;

const OPENERS: [&str; 6] = ["{", "if", "for", "while", "until", "case"];
/// What may stand before a command in a block that has been opened.
const LEADS: [&str; 11] =
    ["{", "if", "then", "elif", "else", "while", "until", "do", "!", "time", "coproc"];

/// Calls `take` with each command and its place. A very long one comes without its middle.
pub fn each(code: &str, take: &mut dyn FnMut(&str, Range<usize>)) {
    let mut cutter = Cutter {
        scanner: Scanner::new(code, limits::NESTING - LEVELS),
        take,
        words: Vec::new(),
        awaited: Vec::new(),
        stages: 0,
        block_tries: 256,
        unclosed_tries: 16,
    };
    let mut at = 0;
    while at < code.len() && cutter.unclosed_tries > 0 {
        let start = cutter.scanner.space(at);
        at = cutter.token(start);
    }
    cutter.cut(code.len());
}

struct Cutter<'a> {
    scanner: Scanner<'a>,
    take: &'a mut dyn FnMut(&str, Range<usize>),
    /// Where each word of the present command starts.
    words: Vec<usize>,
    awaited: Vec<Heredoc>,
    stages: usize,
    // A scan that fails may have gone far, so only so many may.
    block_tries: usize,
    unclosed_tries: usize,
}

impl Cutter<'_> {
    /// Takes in the operator or word at `start`, and returns its end.
    fn token(&mut self, start: usize) -> usize {
        match self.scanner.rest(start) {
            [] => start,
            [b'\n', ..] => {
                let code = self.scanner.text.as_bytes();
                let bodies = std::mem::take(&mut self.awaited).into_iter();
                let end = bodies.fold(start + 1, |at, mut body| body.read_body(code, at, false));
                self.cut(end);
                end
            }
            [b'&', b'>', ..] => self.extend(start, start + 1),
            [b'&', b'&', ..] | [b'|', b'|', ..] => self.separator(start, start + 2),
            [b'|', ..] if self.stages < STAGES => {
                self.stages += 1;
                let rest = self.scanner.rest(start + 1);
                let breaks = rest.len() - rest.trim_ascii_start().len();
                start + 1 + if self.awaited.is_empty() { breaks } else { 0 }
            }
            [b';' | b'&' | b'|', ..] => self.separator(start, start + 1),
            [b'(', ..] => match self.block(start) {
                Some(end) => self.extend(start, end),
                None => self.separator(start, start + 1),
            },
            // The quotes and brackets around an opened substitution end here.
            [b')', rest @ ..] => {
                let closers = rest.iter().take_while(|byte| b"\"}])".contains(byte)).count();
                self.separator(start, start + 1 + closers)
            }
            [b'<', b'<', b'<', ..] => self.extend(start, start + 3),
            [b'<', b'<', rest @ ..] => self.heredoc(start, rest.starts_with(b"-")),
            [b'<' | b'>', b'&' | b'|', ..] => self.extend(start, start + 2),
            [b'<' | b'>', rest @ ..] if !rest.starts_with(b"(") => self.extend(start, start + 1),
            _ => self.word(start),
        }
    }

    fn extend(&mut self, start: usize, end: usize) -> usize {
        self.words.push(start);
        end
    }

    /// A command with a heredoc stays with the rest of its line, which its body follows.
    fn separator(&mut self, start: usize, end: usize) -> usize {
        if self.awaited.is_empty() {
            self.cut(start);
        }
        end
    }

    fn heredoc(&mut self, start: usize, strips_tabs: bool) -> usize {
        let word = self.scanner.space(start + 2 + usize::from(strips_tabs));
        let end = self.word(word);
        let code = self.scanner.text.as_bytes();
        self.awaited.extend(Heredoc::new(code, start, word..end, strips_tabs));
        end
    }

    fn word(&mut self, start: usize) -> usize {
        self.scanner.words = 0;
        let end = match self.scanner.word(start) {
            Ok(end) => end,
            Err(fault) => return self.open_word(start, fault),
        };
        let word = self.scanner.text.get(start..end).unwrap_or_default();
        match OPENERS.contains(&word).then(|| self.block(start)).flatten() {
            Some(end) => self.extend(start, end),
            None if word == "{" || self.words.is_empty() && LEADS.contains(&word) => {
                self.separator(start, end)
            }
            None => self.extend(start, end),
        }
    }

    /// Goes on inside the first bracket of a word that cannot be taken whole.
    fn open_word(&mut self, start: usize, fault: Fault) -> usize {
        if matches!(fault, Fault::OverLimit(Limit::Words)) {
            // Each try would scan as far again.
            let rest = self.scanner.rest(start);
            let length = rest.iter().position(|byte| b" \n".contains(byte)).unwrap_or(rest.len());
            self.unclosed_tries -= 1;
            return self.separator(start, start + length.max(1));
        }
        if !matches!(fault, Fault::OverLimit(Limit::Nesting)) {
            self.unclosed_tries -= 1;
        }
        let opener = self.scanner.rest(start).iter().position(|byte| b"({[\n".contains(byte));
        self.separator(start, start + 1 + opener.unwrap_or(0))
    }

    /// The end of the block at `start`, if it is small.
    fn block(&mut self, start: usize) -> Option<usize> {
        let code = self.scanner.text;
        let window = code.get(..code.floor_char_boundary(start + BLOCK_BYTES))?;
        let mut scanner = Scanner::new(window, limits::NESTING - LEVELS);
        let end = (self.block_tries > 0).then(|| scanner.block(start))?.ok();
        self.block_tries -= usize::from(end.is_none());
        end
    }

    /// Ends the present command at `end`.
    fn cut(&mut self, end: usize) {
        let slice = |range| self.scanner.text.get(range).unwrap_or_default();
        match self.words.as_slice() {
            [] => {}
            all @ [start, ..] if all.len() > 2 * END_WORDS => {
                let (head, tail) = (*start..all[END_WORDS], all[all.len() - END_WORDS]..end);
                (self.take)(&[slice(head), slice(tail)].concat(), *start..end);
            }
            [start, ..] => (self.take)(slice(*start..end), *start..end),
        }
        self.words.clear();
        self.stages = 0;
    }
}
