//! Finds where quotes, expansions, comments and heredocs end, and enforces the limits on nesting.
//!
//! The grammar's parser can lose a command inside any of these, or take very long over them. So it
//! is given an [`Outline`]: the code at the same offsets, with each of them masked.

use std::ops::Range;

use memchr::{memchr, memchr2};

use crate::{limits, lower::Limit};

/// Stands for a masked byte: part of a word, but never of a name, keyword or operator.
const FILLER: u8 = b'.';

/// Why code cannot be read.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Unclosed,
    Past(Limit),
}

pub type Scanned<T> = Result<T, Fault>;

#[derive(Debug, Default)]
pub struct Outline {
    /// Empty if nothing needs masking.
    pub masked: Vec<u8>,
    /// In order. Each is masked as a `<` redirection.
    pub heredocs: Vec<Heredoc>,
    /// The text of the first `# why:` comment.
    pub reason: Option<Range<usize>>,
    /// A quote or bracket is never closed; from there on, all is masked.
    pub is_cut_short: bool,
    /// How deep its blocks go.
    pub depth: usize,
}

#[derive(Debug)]
pub struct Heredoc {
    /// Where the masked redirection's word starts.
    pub at: usize,
    pub body: Range<usize>,
    pub expands: bool,
    pub strips_tabs: bool,
    delimiter: Vec<u8>,
}

/// What is known of one list of commands as it is scanned.
#[derive(Default)]
struct Level {
    /// Where each open `(`, `{`, `if` or loop is `false`, a `case` is `true`.
    blocks: Vec<bool>,
    chain: usize,
    /// A command has begun, so a word is no keyword.
    in_command: bool,
    /// Heredocs whose bodies start on the next line.
    awaited: Vec<Heredoc>,
}

pub struct Scanner<'a> {
    text: &'a [u8],
    depth: usize,
    commands: usize,
    /// Only the outermost list is masked: what is inside a substitution is parsed on its own.
    outline: Option<Outline>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, depth: usize) -> Self {
        Self { text: text.as_bytes(), depth, commands: 0, outline: None }
    }

    pub fn outline(mut self) -> Result<Outline, Limit> {
        self.outline = Some(Outline::default());
        let mut at = 0;
        match self.commands(&mut at, false) {
            Err(Fault::Past(limit)) => return Err(limit),
            Err(Fault::Unclosed) => {
                self.mask(at..self.text.len(), b' ');
                self.outline.get_or_insert_default().is_cut_short = true;
            }
            Ok(()) => {}
        }
        Ok(self.outline.unwrap_or_default())
    }

    fn byte(&self, at: usize) -> Option<u8> {
        self.text.get(at).copied()
    }

    fn rest(&self, at: usize) -> &'a [u8] {
        self.text.get(at..).unwrap_or_default()
    }

    fn line_end(&self, at: usize) -> usize {
        memchr(b'\n', self.rest(at)).map_or(self.text.len(), |length| at + length)
    }

    fn mask(&mut self, range: Range<usize>, with: u8) {
        let Some(outline) = &mut self.outline else { return };
        if outline.masked.is_empty() {
            outline.masked = self.text.to_vec();
        }
        if let Some(bytes) = outline.masked.get_mut(range) {
            bytes.fill(with);
        }
    }

    /// Runs `scan` one level down, where nothing is masked.
    fn inside(&mut self, scan: impl FnOnce(&mut Self) -> Scanned<usize>) -> Scanned<usize> {
        if self.depth >= limits::NESTING {
            return Err(Fault::Past(Limit::Nesting));
        }
        let outline = self.outline.take();
        self.depth += 1;
        let end = scan(self);
        self.depth -= 1;
        self.outline = outline;
        end
    }

    /// Moves `at` over commands to the end or, if `enclosed`, past the `)` that closes them.
    fn commands(&mut self, at: &mut usize, enclosed: bool) -> Scanned<()> {
        let mut level = Level::default();
        while let Some(byte) = self.byte(*at) {
            let (start, next) = (*at, self.byte(*at + 1));
            *at = match (byte, next) {
                (b' ' | b'\t', _) => start + 1,
                (b'\r', Some(b'\n') | None) => self.blank(start..start + 1),
                (b'\\', Some(b'\n')) => self.blank(start..start + 2),
                (b'\\', Some(b'\r')) if self.byte(start + 2) == Some(b'\n') => {
                    self.blank(start..start + 3)
                }
                (b'#', _) => self.comment(start),
                (b'\n' | b';' | b'&' | b'|', _) => self.separator(start, &mut level, enclosed)?,
                (b'(', Some(b'(')) => self.double_parenthesis(start)?,
                (b'(', _) => {
                    self.open(&mut level, false)?;
                    start + 1
                }
                (b')', _) => {
                    level.in_command = false;
                    if level.blocks.last() != Some(&true)
                        && level.blocks.pop().is_none()
                        && enclosed
                    {
                        *at += 1;
                        return Ok(());
                    }
                    start + 1
                }
                (b'<', Some(b'<')) if self.byte(start + 2) == Some(b'<') => start + 3,
                (b'<', Some(b'<')) => self.heredoc(start, &mut level)?,
                (b'<' | b'>', Some(b'&' | b'|')) => start + 2,
                (b'<' | b'>', _) if next != Some(b'(') => start + 1,
                _ => {
                    let end = self.word(start)?;
                    self.keyword(start..end, &mut level)?;
                    end
                }
            };
        }
        if let Some(outline) = &mut self.outline {
            outline.heredocs.append(&mut level.awaited);
        }
        if enclosed { Err(Fault::Unclosed) } else { Ok(()) }
    }

    fn blank(&mut self, range: Range<usize>) -> usize {
        self.mask(range.clone(), b' ');
        range.end
    }

    fn comment(&mut self, start: usize) -> usize {
        let end = self.line_end(start);
        let comment = self.text.get(start + 1..end).unwrap_or_default().trim_ascii_start();
        if let (Some(outline), Some(reason)) = (&mut self.outline, comment.strip_prefix(b"why:"))
            && !reason.trim_ascii().is_empty()
        {
            outline.reason.get_or_insert(end - reason.len()..end);
        }
        self.blank(start..end)
    }

    fn separator(&mut self, start: usize, level: &mut Level, enclosed: bool) -> Scanned<usize> {
        let mut end = start + 1;
        match self.rest(start) {
            [b'&', b'>', ..] => return Ok(start + 2),
            [b'&', b'&', ..] | [b'|', b'|' | b'&', ..] => {
                level.chain += 1;
                end += 1;
            }
            [b'|', ..] => level.chain += 1,
            _ if level.in_command => level.chain = 0,
            _ => {}
        }
        if level.chain > limits::CHAIN {
            return Err(Fault::Past(Limit::Chain));
        }
        level.in_command = false;
        if self.byte(start) == Some(b'\n') {
            for mut heredoc in std::mem::take(&mut level.awaited) {
                let after = self.heredoc_body(end, &mut heredoc, enclosed);
                end = self.blank(end..after);
                if let Some(outline) = &mut self.outline {
                    outline.heredocs.push(heredoc);
                }
            }
        }
        Ok(end)
    }

    fn open(&mut self, level: &mut Level, is_case: bool) -> Scanned<()> {
        level.blocks.push(is_case);
        level.in_command = false;
        if let Some(outline) = &mut self.outline {
            outline.depth = outline.depth.max(level.blocks.len());
        }
        if self.depth + level.blocks.len() > limits::NESTING {
            return Err(Fault::Past(Limit::Nesting));
        }
        Ok(())
    }

    fn keyword(&mut self, word: Range<usize>, level: &mut Level) -> Scanned<()> {
        if std::mem::replace(&mut level.in_command, true) {
            return Ok(());
        }
        match self.text.get(word).unwrap_or_default() {
            b"{" | b"if" | b"while" | b"until" => self.open(level, false)?,
            keyword @ (b"for" | b"select" | b"case") => {
                self.open(level, keyword == b"case")?;
                level.in_command = true;
            }
            b"}" | b"fi" | b"done" | b"esac" => drop(level.blocks.pop()),
            b"then" | b"else" | b"elif" | b"do" | b"!" | b"time" => level.in_command = false,
            _ => self.commands += 1,
        }
        if self.commands > limits::ACTIONS { Err(Fault::Past(Limit::Actions)) } else { Ok(()) }
    }

    /// `((` starts arithmetic only if it ends in `))`. Otherwise it is a subshell that starts with
    /// another, which is masked as a word.
    fn double_parenthesis(&mut self, start: usize) -> Scanned<usize> {
        let inner = self.balanced(start + 2, b')', false)?;
        let end = self.balanced(inner, b')', false)?;
        if end > inner + 1 {
            self.mask(start..end, FILLER);
            return Ok(end);
        }
        for at in start + 2..inner - 1 {
            if self.byte(at) != Some(b';') {
                self.mask(at..at + 1, b' ');
            }
        }
        Ok(end)
    }

    fn heredoc(&mut self, start: usize, level: &mut Level) -> Scanned<usize> {
        let strips_tabs = self.byte(start + 2) == Some(b'-');
        let operator = start + 2 + usize::from(strips_tabs);
        let blanks = self.rest(operator).iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
        let word = operator + blanks.count();
        let end = self.word(word)?;
        let spelt = self.text.get(word..end).filter(|word| !word.is_empty());
        let spelt = spelt.ok_or(Fault::Unclosed)?;
        let delimiter = unquoted(spelt);
        self.mask(start + 1..end, FILLER);
        let expands = delimiter.len() == spelt.len();
        let body = end..end;
        level.awaited.push(Heredoc { at: start + 1, body, expands, strips_tabs, delimiter });
        Ok(end)
    }

    /// Sets the body of a heredoc, and returns the end of the line that closes it.
    fn heredoc_body(&self, start: usize, heredoc: &mut Heredoc, enclosed: bool) -> usize {
        let (mut line_start, mut at) = (start, start);
        let mut line = Vec::new();
        while at < self.text.len() {
            let end = self.line_end(at);
            let piece = self.text.get(at..end).unwrap_or_default();
            let piece = piece.strip_suffix(b"\r").unwrap_or(piece);
            let is_tab = |byte: &&u8| heredoc.strips_tabs && line.is_empty() && **byte == b'\t';
            let tabs = piece.iter().take_while(is_tab).count();
            let piece = piece.get(tabs..).unwrap_or_default();
            let after = piece.strip_prefix(heredoc.delimiter.as_slice());
            if enclosed && line.is_empty() && after.is_some_and(|rest| rest.starts_with(b")")) {
                heredoc.body = start..line_start;
                return at + tabs + heredoc.delimiter.len();
            }
            line.extend_from_slice(piece);
            at = self.text.len().min(end + 1);
            // Bash joins continued lines before it looks for the delimiter.
            let backslashes = piece.iter().rev().take_while(|byte| **byte == b'\\').count();
            if heredoc.expands && backslashes % 2 == 1 {
                line.pop();
            } else if line == heredoc.delimiter {
                heredoc.body = start..line_start;
                return at;
            } else {
                line.clear();
                line_start = at;
            }
        }
        heredoc.body = start..at;
        at
    }

    fn word(&mut self, start: usize) -> Scanned<usize> {
        let mut at = start;
        while let Some(byte) = self.byte(at) {
            if byte.is_ascii_alphanumeric() {
                at += 1;
                continue;
            }
            let end = match (byte, self.byte(at + 1)) {
                (b'<' | b'>', Some(b'(')) => self.substitution(at + 2)?,
                (b'?' | b'*' | b'+' | b'@', Some(b'(')) => self.balanced(at + 2, b')', false)?,
                (b'!', Some(b'(')) if at > start || self.follows_word(start) => {
                    self.balanced(at + 2, b')', false)?
                }
                (b'\r', Some(b'\n') | None) => break,
                (b'\\', Some(b'\n')) if self.byte(at + 2).is_none_or(ends_word) => break,
                _ if ends_word(byte) => break,
                (b'\\' | b'\'' | b'"' | b'`' | b'$', _) => self.construct(at, false)?,
                (b'{' | b'}', next) if at > start || !next.is_none_or(ends_keyword) => at + 1,
                (..=0x1f | b'#' | 0x7f.., _) => at + 1,
                _ => {
                    at += 1;
                    continue;
                }
            };
            self.mask(at..end, FILLER);
            at = end;
        }
        Ok(at)
    }

    /// Whether `at` is past a command's name, where `!(` is a pattern and not a negated subshell.
    fn follows_word(&self, at: usize) -> bool {
        let before = self.text.get(..at).unwrap_or_default();
        let mut words = before.rsplit(|byte| matches!(byte, b' ' | b'\t'));
        words.find(|word| !word.is_empty()).is_some_and(|word| {
            !matches!(
                word,
                b"if" | b"then" | b"else" | b"elif" | b"while" | b"until" | b"do" | b"{"
            ) && !word.last().copied().is_some_and(ends_word)
        })
    }

    /// The end of the escape, quote or expansion at `start`; for other bytes, the next one.
    pub fn construct(&mut self, start: usize, quoted: bool) -> Scanned<usize> {
        match self.rest(start) {
            [b'\\', _, ..] => Ok(start + 2),
            [b'\'', rest @ ..] if !quoted => {
                memchr(b'\'', rest).map(|length| start + length + 2).ok_or(Fault::Unclosed)
            }
            [b'$', b'\'', ..] if !quoted => self.escaped(start + 2, b'\''),
            [b'`', ..] => self.escaped(start + 1, b'`'),
            [b'"', ..] => self.double_quoted(start + 1),
            [b'$', b'(', b'(', ..] => self.balanced(start + 2, b')', false),
            [b'$', b'(', ..] => self.substitution(start + 2),
            [b'$', b'{', ..] => self.balanced(start + 2, b'}', quoted),
            [b'$', b'[', ..] => self.balanced(start + 2, b']', false),
            [b'$', b'$' | b'?' | b'*' | b'@' | b'!' | b'#', ..] => Ok(start + 2),
            _ => Ok(start + 1),
        }
    }

    /// The end of the commands that follow a `(`, past their `)`.
    pub fn substitution(&mut self, mut at: usize) -> Scanned<usize> {
        self.inside(|scanner| scanner.commands(&mut at, true).map(|()| at))
    }

    fn escaped(&self, mut at: usize, close: u8) -> Scanned<usize> {
        loop {
            at += memchr2(close, b'\\', self.rest(at)).ok_or(Fault::Unclosed)?;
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

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

fn ends_keyword(byte: u8) -> bool {
    ends_word(byte) || byte == b'\r'
}

/// A heredoc's delimiter with its quoting removed.
fn unquoted(word: &[u8]) -> Vec<u8> {
    let (mut bytes, mut quote, mut out) = (word.iter().copied().peekable(), None, Vec::new());
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'$', None) if matches!(bytes.peek(), Some(b'\'' | b'"')) => {}
            (b'\'' | b'"', None) => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            (b'\\', None) => out.extend(bytes.next()),
            (b'\\', Some(b'"')) => {
                out.push(bytes.next_if(|next| b"$`\"\\".contains(next)).unwrap_or(byte));
            }
            _ => out.push(byte),
        }
    }
    out
}
