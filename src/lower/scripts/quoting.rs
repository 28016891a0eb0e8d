//! Each language's strings, templates, heredocs and regex literals: where they end, what they hold.

use std::ops::Range;

use super::tree::{Bracket, Node, Reader, Token, Tree};
use crate::catalog::Language::{JavaScript, Perl, Python, Ruby};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// Backslashes stand for themselves.
    Raw,
    Escaped,
    Template,
    Command,
    /// A list, split at white space.
    Words,
    /// A regex, which names nothing.
    Pattern,
    /// Perl's `<*.log>`.
    Glob,
}

impl<'a> Reader<'a> {
    /// Reads the quoted text that the current token starts, if it starts one.
    pub fn quoted(&mut self, token: Token) -> Result<bool, String> {
        let (spelt, rest) = (self.lexer.slice(), self.lexer.remainder());
        let start = self.lexer.span().start;
        let next = rest.chars().next().unwrap_or(' ');
        let is_delimiter = next.is_ascii_punctuation() && !"=,;)}_".contains(next);
        // The style, and the bytes between the token's start and the opening delimiter.
        let (style, prefix) = match (self.language, spelt) {
            (Python, "'" | "\"") | (JavaScript, "'" | "\"") => (Style::Escaped, 0),
            (JavaScript, "`") | (Perl | Ruby, "\"") => (Style::Template, 0),
            (Perl | Ruby, "'") => (Style::Raw, 0),
            (Perl | Ruby, "`") => (Style::Command, 0),
            (Python, _) if token == Token::Name && matches!(next, '\'' | '"') => {
                match spelt.to_ascii_lowercase().as_str() {
                    "f" | "fr" | "rf" | "t" => (Style::Template, spelt.len()),
                    "r" | "rb" | "br" => (Style::Raw, spelt.len()),
                    "b" | "u" => (Style::Escaped, 1),
                    _ => return Ok(false),
                }
            }
            (JavaScript | Perl | Ruby, "/") if self.expects_value() => (Style::Pattern, 0),
            (Perl | Ruby, "<<") => return self.heredoc(),
            (Perl, "<") if self.expects_value() => (Style::Glob, 0),
            (Perl, _) if is_delimiter && !matches!(self.previous_word(), "->" | "-" | "%") => {
                match spelt {
                    "q" => (Style::Raw, 1),
                    "qq" => (Style::Template, 2),
                    "qx" => (Style::Command, 2),
                    "qw" => (Style::Words, 2),
                    "m" | "qr" | "s" | "tr" | "y" => (Style::Pattern, spelt.len()),
                    _ => return Ok(false),
                }
            }
            (Ruby, "%") if self.expects_value() => match rest.as_bytes() {
                [b'(' | b'[' | b'{', ..] => (Style::Template, 1),
                [letter, delimiter, ..] if delimiter.is_ascii_punctuation() => match letter {
                    b'q' => (Style::Raw, 2),
                    b'Q' => (Style::Template, 2),
                    b'x' => (Style::Command, 2),
                    b'w' | b'W' | b'i' => (Style::Words, 2),
                    b'r' => (Style::Pattern, 2),
                    _ => return Ok(false),
                },
                _ => return Ok(false),
            },
            _ => return Ok(false),
        };
        let inside = self.delimited(start + prefix, style);
        if self.language == Perl && matches!(spelt, "s" | "tr" | "y") {
            // The replacement has brackets of its own, or else shares the middle delimiter.
            self.delimited(inside.end + usize::from("([{<".contains(next)), style);
        }
        if style == Style::Pattern {
            let flags = self.lexer.remainder().bytes().take_while(u8::is_ascii_lowercase);
            self.lexer.bump(flags.count());
        }
        self.string(inside, style).map(|()| true)
    }

    /// Whether an operator here would have no left side.
    fn expects_value(&self) -> bool {
        let Some(last) = self.trees.last() else { return true };
        match last.node {
            Node::Mark(mark) => mark != "<",
            Node::Name("return" | "if" | "unless" | "when" | "and" | "or" | "not") => true,
            // As in `split /,/`.
            Node::Name(name) if self.language != JavaScript && !name.starts_with(['$', '@']) => {
                last.range.end < self.lexer.span().start && !self.lexer.remainder().starts_with(' ')
            }
            _ => false,
        }
    }

    /// Moves past the text whose delimiter is at `start`, and gives what is inside.
    fn delimited(&mut self, start: usize, style: Style) -> Range<usize> {
        let code = self.lexer.source().as_bytes();
        let (open, width) = match code.get(start..).unwrap_or_default() {
            [a, b, c, ..] if self.language == Python && a == b && b == c => (*a, 3),
            [open, ..] if open.is_ascii_punctuation() => (*open, 1),
            _ => return start..start,
        };
        let close = match open {
            b'(' => b')',
            b'[' | b'{' | b'<' => open + 2,
            _ => open,
        };
        let one_line = matches!(self.language, Python | JavaScript) && width == 1 && open != b'`';
        let has_code = matches!(style, Style::Template | Style::Command);
        let has_classes = style == Style::Pattern && self.language == JavaScript;
        let (mut at, mut nested, mut braces, mut in_class) = (start + width, 0, 0, false);
        loop {
            match (code.get(at..).unwrap_or_default(), self.language) {
                ([], _) => {
                    self.unended.get_or_insert(start);
                    break;
                }
                ([b'\\', b'\r', b'\n', ..], _) => at += 2,
                ([b'\\', _, ..], _) => at += 1,
                ([b'\n', ..], _) if one_line => break,
                ([b'$', b'{', ..], JavaScript) | ([b'#', b'{', ..], Ruby) if has_code => {
                    braces += 1;
                    at += 1;
                }
                ([b'{', ..], _) if braces > 0 => braces += 1,
                ([b'}', ..], _) if braces > 0 => braces -= 1,
                ([edge @ (b'[' | b']'), ..], _) if has_classes => in_class = *edge == b'[',
                _ if braces > 0 || in_class => {}
                (rest, _) if rest.iter().take(width).all(|&byte| byte == close) => {
                    if nested == 0 {
                        self.jump(at + width);
                        break;
                    }
                    nested -= 1;
                }
                ([byte, ..], _) => nested += usize::from(*byte == open && open != close),
            }
            at += 1;
        }
        self.jump(at);
        start + width..at
    }

    fn heredoc(&mut self) -> Result<bool, String> {
        let (code, rest) = (self.lexer.source(), self.lexer.remainder());
        let quoted = rest.strip_prefix(['~', '-']).unwrap_or(rest);
        let named = quoted.strip_prefix(['\'', '"']).unwrap_or(quoted);
        let length = named.bytes().take_while(|&b| b.is_ascii_alphanumeric() || b == b'_').count();
        let (name, _) = named.split_at(length);
        if !name.starts_with(|c: char| c.is_ascii_uppercase()) {
            return Ok(false);
        }
        let line_end = || rest.find('\n').map_or(code.len(), |at| self.lexer.span().end + at + 1);
        let start = self.resume.unwrap_or_else(line_end);
        let lines = code.get(start..).unwrap_or_default().split_inclusive('\n');
        let end = start + lines.take_while(|line| line.trim() != name).map(str::len).sum::<usize>();
        if end == code.len() {
            self.unended.get_or_insert(start);
        }
        let last_line = code.get(end..).and_then(|rest| rest.find('\n'));
        self.resume = Some(last_line.map_or(code.len(), |at| end + at + 1));
        self.jump(code.len() - named.len() + length + (quoted.len() - named.len()));
        let style = if quoted.starts_with('\'') { Style::Raw } else { Style::Template };
        self.string(start..end, style).map(|()| true)
    }

    fn string(&mut self, inside: Range<usize>, style: Style) -> Result<(), String> {
        let text = self.lexer.source().get(inside.clone()).unwrap_or_default();
        let tree = |node| Tree { node, range: inside.clone() };
        let node = match style {
            Style::Raw => Node::Literal(text.to_owned()),
            Style::Escaped => Node::Literal(unescape(text)),
            Style::Template => Node::Group(Bracket::Template, self.pieces(text, inside.start)?),
            Style::Command => Node::Group(Bracket::Command, self.pieces(text, inside.start)?),
            Style::Words => {
                let item = |word: &str| [Node::Literal(word.to_owned()), Node::Mark(",")].map(tree);
                Node::Group(Bracket::Square, text.split_whitespace().flat_map(item).collect())
            }
            Style::Glob if text.contains(['*', '/']) => {
                self.push(Node::Name("glob"));
                Node::Group(Bracket::Template, self.pieces(text, inside.start)?)
            }
            Style::Pattern | Style::Glob => Node::Number(""),
        };
        self.push(node);
        Ok(())
    }

    /// The literals and code of a template whose `text` starts at the byte `offset`.
    fn pieces(&self, text: &str, offset: usize) -> Result<Vec<Tree<'a>>, String> {
        let literal = |range: Range<usize>| Tree {
            node: Node::Literal(unescape(text.get(range.clone()).unwrap_or_default())),
            range: offset + range.start..offset + range.end,
        };
        let mut pieces = Vec::new();
        let (mut start, mut at) = (0, 0);
        while let Some(rest @ [_, ..]) = text.as_bytes().get(at..) {
            let (code, length) = match (rest, self.language) {
                ([b'\\', ..], _) => {
                    at += 2;
                    continue;
                }
                ([b'{', b'{', ..] | [b'}', b'}', ..], Python) => (0..0, 2),
                ([b'{', ..], Python) => braced(rest, 1),
                ([b'$', b'{', ..], JavaScript | Perl) | ([b'#', b'{', ..], Ruby) => braced(rest, 2),
                ([b'$', b'A'..=b'Z' | b'a'..=b'z' | b'_', ..], Perl) => perl_variable(rest),
                _ => {
                    at += 1;
                    continue;
                }
            };
            if code.is_empty() {
                pieces.push(literal(start..at + 1));
            } else {
                pieces.push(literal(start..at));
                pieces.push(self.embedded(offset + at + code.start..offset + at + code.end)?);
            }
            at += length;
            start = at;
        }
        pieces.push(literal(start..text.len()));
        Ok(pieces)
    }
}

/// The code between the brace that ends at `start` and its partner, and the length with both.
fn braced(text: &[u8], start: usize) -> (Range<usize>, usize) {
    let mut depth = 1;
    let inside = text.iter().skip(start).take_while(|&&byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth > 0
    });
    let end = start + inside.count();
    (start..end, end + 1)
}

/// `$name`, with the subscript of `$ENV{HOME}` or `$ARGV[0]`.
fn perl_variable(text: &[u8]) -> (Range<usize>, usize) {
    let name =
        text.iter().skip(1).take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let end = 1 + name.count();
    let end = match text.get(end..) {
        Some([b'{', ..]) => braced(text, end + 1).1.min(text.len()),
        Some([b'[', _, b']', ..]) => end + 3,
        _ => end,
    };
    (0..end, end)
}

fn unescape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            out.push(c);
            continue;
        }
        match chars.next() {
            Some('n') => out.push('\n'),
            Some('t') => out.push('\t'),
            Some('r') => out.push('\r'),
            Some('\n') | None => {}
            Some(c @ ('\\' | '\'' | '"' | '`' | '$' | '@' | '/' | '#')) => out.push(c),
            Some(c) => {
                let digits = match c {
                    'x' => chars.as_str().split_at_checked(2),
                    'u' => chars.as_str().split_at_checked(4),
                    _ => None,
                };
                let decode = |hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?);
                match digits.and_then(|(hex, rest)| Some((decode(hex)?, rest))) {
                    Some((decoded, rest)) if !decoded.is_control() => {
                        out.push(decoded);
                        chars = rest.chars();
                    }
                    _ => out.extend(['\\', c]),
                }
            }
        }
    }
    out
}
