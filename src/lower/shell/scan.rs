//! Finds where words, quotes and expansions end, and enforces the limit on nesting.

use std::ops::Range;

use memchr::arch::all::memchr::{One, Two};

use super::outline::{FILLER, Outline};
use crate::{limits, lower::sink::Limit};

/// Why code cannot be read.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Unclosed,
    /// Bash may well take it, but we cannot be sure how.
    Ambiguous,
    OverLimit(Limit),
}

pub type Scanned<T> = Result<T, Fault>;

pub struct Scanner<'a> {
    pub text: &'a str,
    pub depth: usize,
    /// How many words and blocks it has passed.
    pub words: usize,
    /// Only the outermost list is masked: what is inside a substitution is parsed on its own.
    pub outline: Option<Outline>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, depth: usize) -> Self {
        Self { text, depth, words: 0, outline: None }
    }

    pub fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }

    pub fn rest(&self, at: usize) -> &'a [u8] {
        self.text.as_bytes().get(at..).unwrap_or_default()
    }

    /// Puts `with` in the outline in place of `range`, and returns the end of that.
    pub fn mask(&mut self, range: Range<usize>, with: &str) -> usize {
        if let Some(outline) = &mut self.outline {
            outline.mask(self.text, range.clone(), with);
        }
        range.end
    }

    /// Runs `scan` one level down, where nothing is masked.
    pub fn inside(&mut self, scan: impl FnOnce(&mut Self) -> Scanned<usize>) -> Scanned<usize> {
        if self.depth >= limits::NESTING {
            return Err(Fault::OverLimit(Limit::Nesting));
        }
        let outline = self.outline.take();
        self.depth += 1;
        let end = scan(self);
        self.depth -= 1;
        self.outline = outline;
        end
    }

    /// The end of the blanks, continued lines and comment at `at`.
    pub fn space(&mut self, mut at: usize) -> usize {
        loop {
            at = match self.rest(at) {
                [b' ' | b'\t', ..] => at + 1,
                [b'\r', b'\n', ..] | [b'\r'] => self.mask(at..at + 1, " "),
                [b'\\', b'\n', ..] => self.mask(at..at + 2, " "),
                [b'#', rest @ ..] => {
                    self.comment(at..at + 1 + One::new(b'\n').find(rest).unwrap_or(rest.len()))
                }
                _ => return at,
            };
        }
    }

    fn comment(&mut self, range: Range<usize>) -> usize {
        let comment = self.text.get(range.start + 1..range.end).unwrap_or_default();
        if let Some(outline) = &mut self.outline
            && let Some(reason) = comment.trim_ascii_start().strip_prefix("why:")
            && !reason.trim_ascii().is_empty()
        {
            outline.reason.get_or_insert(range.end - reason.len()..range.end);
        }
        self.mask(range, " ")
    }

    /// The end of the word, or the rest of one, at `start`.
    pub fn word(&mut self, start: usize) -> Scanned<usize> {
        let mut at = start;
        self.count()?;
        while let Some(byte) = self.byte(at) {
            if byte.is_ascii_alphanumeric() {
                at += 1;
                continue;
            }
            let end = match (byte, self.byte(at + 1)) {
                (b'<' | b'>', Some(b'(')) => self.substitution(at + 2)?,
                (b'?' | b'*' | b'+' | b'@' | b'!', Some(b'(')) => {
                    self.balanced(at + 2, b')', false)?
                }
                (b'\r', Some(b'\n') | None) => break,
                (b'\\', Some(b'\n')) if self.byte(at + 2).is_none_or(ends_word) => break,
                _ if ends_word(byte) => break,
                (b'\\' | b'\'' | b'"' | b'`' | b'$', _) => self.construct(at, false)?,
                (b'{' | b'}', _) if at > start || !self.ends_at(at + 1) => at + 1,
                (..=0x1f | b'#' | 0x7f.., _) => self.text.ceil_char_boundary(at + 1),
                _ => {
                    at += 1;
                    continue;
                }
            };
            at = self.mask(at..end, FILLER);
        }
        Ok(at)
    }

    pub fn count(&mut self) -> Scanned<()> {
        self.words += 1;
        if let Some(outline) = &mut self.outline {
            outline.words += 1;
        }
        if self.words > limits::WORDS { Err(Fault::OverLimit(Limit::Words)) } else { Ok(()) }
    }

    /// Whether a word that has come as far as `at` ends there.
    pub fn ends_at(&self, at: usize) -> bool {
        match self.rest(at) {
            [] | [b'\r'] | [b'\r', b'\n', ..] => true,
            [b'\\', b'\n', rest @ ..] => rest.first().is_none_or(|byte| ends_word(*byte)),
            [byte, ..] => ends_word(*byte),
        }
    }

    /// The end of the escape, quote or expansion at `start`; for other bytes, the next one.
    pub fn construct(&mut self, start: usize, quoted: bool) -> Scanned<usize> {
        match self.rest(start) {
            [b'\\', _, ..] => Ok(self.text.ceil_char_boundary(start + 2)),
            [b'\'', rest @ ..] if !quoted => {
                One::new(b'\'').find(rest).map(|length| start + length + 2).ok_or(Fault::Unclosed)
            }
            [b'$', b'\'', ..] if !quoted => self.escaped(start + 2, b'\''),
            [b'`', ..] => self.escaped(start + 1, b'`'),
            [b'"', ..] => self.double_quoted(start + 1),
            _ if self.is_split(start) => Err(Fault::Ambiguous),
            [b'$', b'(', b'(', ..] => self.balanced(start + 2, b')', false),
            [b'$', b'(', ..] => self.substitution(start + 2),
            [b'$', b'{', ..] => self.balanced(start + 2, b'}', quoted),
            [b'$', b'[', ..] => self.balanced(start + 2, b']', false),
            [b'$', b'$' | b'?' | b'*' | b'@' | b'!' | b'#', ..] => Ok(start + 2),
            _ => Ok(start + 1),
        }
    }

    /// Whether a continued line splits the two bytes that open a bracket or quote at `start`.
    pub fn is_split(&self, start: usize) -> bool {
        matches!(self.rest(start), [b'$', b'\\', b'\n', b'(' | b'{' | b'[' | b'\'' | b'\\', ..])
    }

    /// The end of the commands that follow a `(`, past their `)`.
    pub fn substitution(&mut self, mut at: usize) -> Scanned<usize> {
        self.inside(|scanner| scanner.commands(&mut at, true).map(|()| at))
    }

    fn escaped(&self, mut at: usize, close: u8) -> Scanned<usize> {
        loop {
            at += Two::new(close, b'\\').find(self.rest(at)).ok_or(Fault::Unclosed)?;
            if self.byte(at) == Some(close) {
                return Ok(at + 1);
            }
            at += 2;
        }
    }

    fn double_quoted(&mut self, mut at: usize) -> Scanned<usize> {
        loop {
            at = match self.byte(at).ok_or(Fault::Unclosed)? {
                b'"' => return Ok(at + 1),
                b'\\' | b'$' | b'`' => self.construct(at, true)?,
                _ => at + 1,
            };
        }
    }

    /// The end of a bracket that opened just before `at`, past its `close`.
    pub fn balanced(&mut self, mut at: usize, close: u8, quoted: bool) -> Scanned<usize> {
        self.inside(|scanner| {
            loop {
                at = match (scanner.byte(at).ok_or(Fault::Unclosed)?, close) {
                    (byte, _) if byte == close => return Ok(at + 1),
                    (b'(', b')') | (b'[', b']') => scanner.balanced(at + 1, close, quoted)?,
                    // Within "${...}" single quotes pair up, although they quote nothing.
                    (b'\'', _) => scanner.construct(at, false)?,
                    _ => scanner.construct(at, quoted)?,
                };
            }
        })
    }
}

pub fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}
