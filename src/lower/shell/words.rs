//! The text of one word to its parts: quotes, escapes, parameters and substitutions.

use std::{
    cell::{Cell, OnceCell},
    ops::Range,
};

use super::{
    heredoc::Heredoc,
    parse::parse,
    scan::{Fault, Scanned, Scanner},
    tree::{Expansion, Node, Operator, Part, Redirect, Redirection, Word},
};
use crate::{
    limits,
    lower::{escapes::dollar_quoted, sink::Limit},
};

/// A piece of code being parsed, and where it lies in the whole.
#[derive(Clone)]
pub struct Fragment<'a> {
    pub text: &'a str,
    pub offset: usize,
    /// Where all of it is said to be, when escapes make the text differ from its spelling.
    pub pinned: Option<Range<usize>>,
    pub depth: usize,
    pub notes: &'a Notes,
}

/// What is gathered from all the pieces of some code.
#[derive(Default)]
pub struct Notes {
    /// The first `# why:` comment.
    pub reason: OnceCell<String>,
    /// How many words and expansions have been read.
    pub words: Cell<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    None,
    Double,
    /// As in double quotes, but that `"` is an ordinary character.
    Heredoc,
}

impl<'a> Fragment<'a> {
    pub fn slice(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    /// `range` as a range of the whole code.
    pub fn place(&self, range: Range<usize>) -> Range<usize> {
        self.pinned.clone().unwrap_or(self.offset + range.start..self.offset + range.end)
    }

    /// The part of this source at `range`, one level deeper.
    fn inner(&self, range: Range<usize>) -> Scanned<Self> {
        if self.depth >= limits::NESTING {
            return Err(Fault::OverLimit(Limit::Nesting));
        }
        let offset = self.offset + range.start;
        Ok(Self { text: self.slice(range), offset, depth: self.depth + 1, ..self.clone() })
    }

    pub fn count(&self, words: usize) -> Scanned<()> {
        self.notes.words.update(|read| read + words);
        if self.notes.words.get() > limits::WORDS {
            Err(Fault::OverLimit(Limit::Words))
        } else {
            Ok(())
        }
    }

    fn scanner(&self) -> Scanner<'a> {
        Scanner::new(self.text, self.depth)
    }

    fn commands(&self, range: Range<usize>) -> Scanned<Node> {
        Ok(parse(&self.inner(range)?))
    }

    pub fn word(&self, range: Range<usize>, quoting: Quoting) -> Word {
        let mut word = Word { range: self.place(range.clone()), ..Word::default() };
        let source = Self { text: self.slice(0..range.end), ..self.clone() };
        let node = match source.parts(range.start, quoting, &mut word) {
            Ok(_) => return word,
            Err(Fault::OverLimit(limit)) => Node::OverLimit(limit),
            Err(Fault::Unclosed | Fault::Ambiguous) => Node::Unreadable(word.range.clone(), None),
        };
        let expansion = Box::new(Expansion::Command(node));
        word.parts.push(Part::Expansion { expansion, quoted: true });
        word
    }

    /// The redirection at `start`. Its `word` is the mask of the `heredoc`, if it is one.
    pub fn redirect(
        &self,
        kind: Redirection,
        descriptor: i32,
        start: usize,
        word: Range<usize>,
        heredoc: Option<&Heredoc>,
    ) -> Redirect {
        let is_string = kind == Redirection::Read && self.slice(start..word.start).contains("<<<");
        let mut word =
            heredoc.map_or_else(|| self.word(word, Quoting::None), |it| self.heredoc(it));
        if is_string {
            word.parts.push(Part::Quoted("\n".into()));
        }
        let kind = if is_string || heredoc.is_some() { Redirection::Text } else { kind };
        Redirect { kind, descriptor, word }
    }

    fn heredoc(&self, heredoc: &Heredoc) -> Word {
        let mut word = if heredoc.expands {
            self.word(heredoc.body.clone(), Quoting::Heredoc)
        } else {
            let parts = [Part::Quoted(self.slice(heredoc.body.clone()).into())].into();
            Word { parts, range: self.place(heredoc.body.clone()) }
        };
        for (index, part) in word.parts.iter_mut().enumerate() {
            if let (true, Part::Quoted(text)) = (heredoc.strips_tabs, part) {
                let lines = text.split_inclusive('\n').enumerate();
                *text = lines
                    .map(|(n, line)| match n > 0 || index == 0 {
                        true => line.trim_start_matches('\t'),
                        false => line,
                    })
                    .collect();
            }
        }
        word
    }

    /// Adds the parts from `at` to the end of the text or of the double quotes, and returns that end.
    fn parts(&self, mut at: usize, quoting: Quoting, word: &mut Word) -> Scanned<usize> {
        let bytes = self.text.as_bytes();
        let quoted = quoting != Quoting::None;
        loop {
            let rest = bytes.get(at..).unwrap_or_default();
            let plain = rest.iter().position(|byte| match byte {
                b'\\' | b'$' | b'`' => true,
                b'"' => quoting != Quoting::Heredoc,
                b'\'' | b'<' | b'>' => !quoted,
                _ => false,
            });
            let plain = plain.unwrap_or(rest.len());
            if plain > 0 {
                push(word, self.slice(at..at + plain), quoted);
            }
            at += plain;
            at = match rest.get(plain..).unwrap_or_default() {
                [] => return Ok(at),
                [b'"', ..] if quoted => return Ok(at + 1),
                [b'"', b'"', ..] => {
                    push(word, "", true);
                    at + 2
                }
                [b'"', ..] => self.parts(at + 1, Quoting::Double, word)?,
                [b'$', b'"', ..] if !quoted => at + 1,
                [b'\\', ..] => self.escape(at, quoting, word),
                [b'\'', ..] => {
                    let end = self.scanner().construct(at, false)?;
                    push(word, self.slice(at + 1..end - 1), true);
                    end
                }
                [b'$', b'\'', ..] if !quoted => {
                    let end = self.scanner().construct(at, false)?;
                    push(word, &dollar_quoted(self.slice(at + 2..end - 1)), true);
                    end
                }
                _ => match self.expansion(at, quoted)? {
                    Some((expansion, end)) => {
                        word.parts.push(Part::Expansion { expansion, quoted });
                        end
                    }
                    None => {
                        push(word, self.slice(at..at + 1), quoted);
                        at + 1
                    }
                },
            };
        }
    }

    fn escape(&self, at: usize, quoting: Quoting, word: &mut Word) -> usize {
        let next = self.slice(at + 1..self.text.len()).chars().next();
        let end = at + 1 + next.map_or(0, char::len_utf8);
        match (next, quoting) {
            (Some('\n'), _) => {}
            (Some(_), Quoting::None)
            | (Some('$' | '`' | '\\'), _)
            | (Some('"'), Quoting::Double) => push(word, self.slice(at + 1..end), true),
            _ => push(word, self.slice(at..end), true),
        }
        end
    }

    /// The expansion that starts at `at`, if one does, and its end.
    fn expansion(&self, at: usize, quoted: bool) -> Scanned<Option<(Box<Expansion>, usize)>> {
        let rest = self.slice(at..self.text.len());
        let end = match rest.as_bytes() {
            [b'<' | b'>', b'(', ..] => self.scanner().substitution(at + 2)?,
            [b'`', ..] | [b'$', b'(' | b'{' | b'[', ..] => self.scanner().construct(at, quoted)?,
            _ if self.scanner().is_split(at) => return Err(Fault::Ambiguous),
            [b'$', b'0'..=b'9', ..] => at + 2,
            [b'$', name @ ..] if name_length(name) > 0 => at + 1 + name_length(name),
            _ => return Ok(None),
        };
        self.count(1)?;
        let inside = at + 2..end - 1;
        let expansion = match rest.as_bytes() {
            [b'<', ..] => Expansion::ProcessOutput(self.commands(inside)?),
            [b'>', ..] => Expansion::ProcessInput(self.commands(inside)?),
            [b'`', ..] => Expansion::Command(self.backticks(at + 1..end - 1, quoted)?),
            [_, b'(', b'(', ..] if self.scanner().balanced(at + 3, b')', false)? == end - 1 => {
                self.computed(inside)?
            }
            [_, b'[', ..] => self.computed(inside)?,
            [_, b'(', ..] => Expansion::Command(self.commands(inside)?),
            // Since bash 5.3, `${ list; }` is a substitution.
            [_, b'{', b' ' | b'\t' | b'\n' | b'|', ..] => {
                Expansion::Command(self.commands(at + 3..end - 1)?)
            }
            [_, b'{', ..] => self.inner(inside)?.parameter(quoted)?,
            _ => {
                let name = self.slice(at + 1..end).into();
                Expansion::Parameter { name, subscript: None, operator: Operator::None }
            }
        };
        Ok(Some((Box::new(expansion), end)))
    }

    fn computed(&self, range: Range<usize>) -> Scanned<Expansion> {
        let inner = self.inner(range)?;
        Ok(Expansion::Computed(inner.word(0..inner.text.len(), Quoting::Heredoc)))
    }

    fn backticks(&self, range: Range<usize>, quoted: bool) -> Scanned<Node> {
        let inner = self.inner(range.clone())?;
        let (mut text, mut chars) = (String::new(), inner.text.chars().peekable());
        while let Some(c) = chars.next() {
            let is_escaped =
                |next: &char| matches!(next, '$' | '`' | '\\') || quoted && *next == '"';
            text.push(chars.next_if(|next| c == '\\' && is_escaped(next)).unwrap_or(c));
        }
        let pinned = (text != inner.text).then(|| self.place(range)).or(inner.pinned.clone());
        Ok(parse(&Fragment { text: &text, pinned, ..inner }))
    }

    /// This source as the inside of `${...}`.
    fn parameter(&self, quoted: bool) -> Scanned<Expansion> {
        let (bytes, end) = (self.text.as_bytes(), self.text.len());
        let quoting = if quoted { Quoting::Heredoc } else { Quoting::None };
        let start = usize::from(bytes.len() > 1 && bytes.starts_with(b"!"));
        let mut at = start + name_length(bytes.get(start..).unwrap_or_default());
        let name = self.slice(start..at).into();
        let mut inside = None;
        if bytes.get(at) == Some(&b'[') {
            let close = self.scanner().balanced(at + 1, b']', false)?;
            inside = Some(at + 1..close - 1);
            at = close;
        }
        let colon = bytes.get(at) == Some(&b':');
        let operator = match bytes.get(at + usize::from(colon)..).unwrap_or_default() {
            [] if start == 1 && inside.is_none() => Operator::Indirect,
            _ if start == 1 || name == "#" => return self.computed(0..end),
            [] => Operator::None,
            [sign @ (b'-' | b'=' | b'+' | b'?'), ..] => {
                let mut word = self.word(at + usize::from(colon) + 1..end, quoting);
                for part in &mut word.parts {
                    // Quotes inside "${...}" are removed, but leave the text quoted.
                    if let (true, Part::Quoted(text)) = (quoted, part) {
                        *text = text.split('"').collect();
                    }
                }
                Operator::Fallback { sign: *sign, colon, word }
            }
            [sign @ (b'#' | b'%'), rest @ ..] if !colon => {
                let longest = rest.first() == Some(sign);
                let pattern = self.word(at + 1 + usize::from(longest)..end, Quoting::None);
                Operator::Trim { suffix: *sign == b'%', longest, pattern }
            }
            [b'/', rest @ ..] if !colon => {
                let every = rest.starts_with(b"/");
                let from = at + 1 + usize::from(every);
                let mut slash = from;
                while bytes.get(slash).is_some_and(|byte| *byte != b'/') {
                    slash = self.scanner().construct(slash, false)?;
                }
                let pattern = self.word(from..slash, Quoting::None);
                Operator::Replace {
                    every,
                    pattern,
                    with: self.word(end.min(slash + 1)..end, quoting),
                }
            }
            _ => match slice(self.slice(at..end)) {
                Some(operator) => operator,
                None => return self.computed(0..end),
            },
        };
        let subscript = inside.map(|inside| self.word(inside, Quoting::Heredoc));
        Ok(Expansion::Parameter { name, subscript, operator })
    }
}

fn slice(operator: &str) -> Option<Operator> {
    let mut numbers = operator.strip_prefix(':')?.splitn(2, ':').map(|text| text.parse().ok());
    let (offset, length) = (numbers.next()??, numbers.next().unwrap_or(Some(usize::MAX))?);
    Some(Operator::Slice { offset, length })
}

/// The length of the parameter's name that `bytes` starts with.
fn name_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-', ..] => 1,
        _ => bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count(),
    }
}

fn push(word: &mut Word, text: &str, quoted: bool) {
    match (word.parts.last_mut(), quoted) {
        (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => last.push_str(text),
        (_, true) => word.parts.push(Part::Quoted(text.into())),
        (_, false) => word.parts.push(Part::Bare(text.into())),
    }
}
