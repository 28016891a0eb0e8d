//! Where a heredoc ends.

use std::ops::Range;

use memchr::memchr;

#[derive(Debug)]
pub struct Heredoc {
    /// Where the masked redirection's word starts.
    pub at: usize,
    pub body: Range<usize>,
    pub expands: bool,
    pub strips_tabs: bool,
    delimiter: Vec<u8>,
    /// Bash takes a carriage return just after the delimiter for a part of it.
    needs_return: bool,
}

impl Heredoc {
    /// The heredoc whose delimiter is spelt at `word`; `None` if that cannot be worked out.
    pub fn new(text: &[u8], at: usize, word: Range<usize>, strips_tabs: bool) -> Option<Self> {
        let (body, needs_return) = (word.end..word.end, text.get(word.end) == Some(&b'\r'));
        let (delimiter, is_quoted) = unquoted(text.get(word).filter(|word| !word.is_empty())?)?;
        Some(Self { at, body, expands: !is_quoted, strips_tabs, delimiter, needs_return })
    }

    /// Takes the body from `start`, and returns the end of the line that closes it. Inside a
    /// substitution, which is `enclosed`, a `)` may follow the delimiter.
    pub fn read_body(&mut self, text: &[u8], start: usize, enclosed: bool) -> usize {
        let is_crlf = text.get(..start).is_some_and(|before| before.ends_with(b"\r\n"));
        let (mut line_start, mut at) = (start, start);
        let mut line = Vec::new();
        while let Some(rest @ [_, ..]) = text.get(at..) {
            let whole = rest.get(..memchr(b'\n', rest).unwrap_or(rest.len())).unwrap_or_default();
            let is_tab = |byte: &&u8| self.strips_tabs && line.is_empty() && **byte == b'\t';
            let tabs = whole.iter().take_while(is_tab).count();
            let piece = whole.get(tabs..).unwrap_or_default();
            let after = piece.strip_prefix(self.delimiter.as_slice());
            if enclosed && line.is_empty() && after.is_some_and(|rest| rest.starts_with(b")")) {
                self.body = start..line_start;
                return at + tabs + self.delimiter.len();
            }
            line.extend_from_slice(piece);
            at = text.len().min(at + whole.len() + 1);
            let closes = |line: &[u8]| match line.strip_prefix(self.delimiter.as_slice()) {
                Some([]) => !self.needs_return || at == text.len(),
                Some(b"\r") => is_crlf,
                _ => false,
            };
            // Bash joins continued lines before it looks for the delimiter.
            let backslashes = piece.iter().rev().take_while(|byte| **byte == b'\\').count();
            if self.expands && backslashes % 2 == 1 {
                line.pop();
            } else if closes(&line) || tabs > 0 && closes(whole) {
                self.body = start..line_start;
                return at;
            } else {
                line.clear();
                line_start = at;
            }
        }
        self.body = start..at;
        at
    }
}

/// A delimiter with its quoting removed, and whether it had any.
fn unquoted(word: &[u8]) -> Option<(Vec<u8>, bool)> {
    let (mut bytes, mut quote, mut out) = (word.iter().copied().peekable(), None, Vec::new());
    let mut is_quoted = false;
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', None | Some(b'"')) if bytes.next_if_eq(&b'\n').is_some() => continue,
            (b'$', None) if bytes.peek() == Some(&b'\'') && word.contains(&b'\\') => return None,
            (b'$', None) if matches!(bytes.peek(), Some(b'\'' | b'"')) => {}
            (b'\'' | b'"', None) => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            (b'\\', None) => out.extend(bytes.next()),
            (b'\\', Some(b'"')) => {
                out.push(bytes.next_if(|next| b"$`\"\\".contains(next)).unwrap_or(byte));
            }
            _ => {
                out.push(byte);
                continue;
            }
        }
        is_quoted = true;
    }
    Some((out, is_quoted))
}
