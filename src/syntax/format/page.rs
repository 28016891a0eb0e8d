//! The text being written: columns, new lines, and where comments go.

use super::tree::Word;
use crate::syntax::lexer::Token;

/// Lines are broken to fit in this many characters, where they can be.
pub(super) const WIDTH: usize = 100;
pub(super) const INDENT: usize = 4;

#[derive(Default)]
pub(super) struct Page {
    text: String,
    column: usize,
    indent: usize,
    /// No blank line may come next: nothing is written yet, or a brace has just opened.
    at_top: bool,
}

impl Page {
    pub fn new() -> Self {
        Self { at_top: true, ..Self::default() }
    }

    /// The indent of the current line.
    pub fn indent(&self) -> usize {
        self.indent
    }

    /// Whether a space and `width` more characters fit on the current line.
    pub fn has_room(&self, width: usize) -> bool {
        self.column + 1 + width <= WIDTH
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.chars().count();
    }

    /// Writes `word` on the current line, unless a comment is in the way.
    pub fn continue_line(&mut self, word: &Word<'_>, indent: usize) {
        if word.comments.is_empty() {
            self.push(" ");
            self.write(word);
        } else {
            self.start_line(word, indent);
        }
    }

    /// Writes `word` at the start of a line, below its comments.
    pub fn start_line(&mut self, word: &Word<'_>, indent: usize) {
        let closes = word.token == Token::Close;
        match closes {
            true => self.comments(&word.comments, indent + INDENT, usize::MAX),
            false => self.comments(&word.comments, indent, word.indent),
        }
        self.new_line(indent, word.breaks > 1 && !closes);
        self.write(word);
    }

    /// The whole text, ending with `comments`.
    pub fn finish(mut self, comments: &[Word<'_>]) -> String {
        self.comments(comments, 0, 0);
        self.new_line(0, false);
        self.text
    }

    /// A comment that the author indented past `next_indent`, the indent of what follows it,
    /// belongs with the line above: it may be a clause that is switched off.
    fn comments(&mut self, comments: &[Word<'_>], indent: usize, next_indent: usize) {
        for comment in comments {
            if comment.breaks == 0 && !self.text.is_empty() {
                self.push(" ");
            } else {
                let hangs = comment.breaks == 1 && comment.indent > next_indent;
                self.new_line(
                    if hangs { self.indent.max(indent) } else { indent },
                    comment.breaks > 1,
                );
                self.at_top = false;
            }
            self.push(comment.text);
        }
    }

    fn write(&mut self, word: &Word<'_>) {
        self.push(word.text);
        self.at_top = word.token == Token::Open;
    }

    fn new_line(&mut self, indent: usize, after_blank: bool) {
        if !self.text.is_empty() {
            self.text.push_str(if after_blank && !self.at_top { "\n\n" } else { "\n" });
        }
        self.text.extend(std::iter::repeat_n(' ', indent));
        (self.column, self.indent) = (indent, indent);
    }
}
