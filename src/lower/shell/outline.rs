//! The code as the grammar's parser is given it: with each quote, expansion, comment and heredoc
//! cut down to one byte. That parser can lose a command inside any of these, or take very long.

use std::ops::Range;

use super::heredoc::Heredoc;

/// Stands for masked text: part of a word, but never of a name, keyword or operator.
pub const FILLER: &str = ".";

#[derive(Debug, Default)]
pub struct Outline {
    masked: String,
    /// Where each mask ends, in the outline and in the code.
    ends: Vec<(usize, usize)>,
    /// In order. Each is masked as a `<` redirection.
    pub heredocs: Vec<Heredoc>,
    /// The words inside each `[[ ]]`, in order.
    pub operands: Vec<Range<usize>>,
    /// The text of the first `# why:` comment.
    pub reason: Option<Range<usize>>,
    /// How deep its blocks go.
    pub depth: usize,
    /// How many words and blocks it has.
    pub words: usize,
}

impl Outline {
    /// Puts `with` in place of `range` of `code`, less any part that is already masked.
    pub fn mask(&mut self, code: &str, range: Range<usize>, with: &str) {
        let copied = self.ends.last().map_or(0, |(_, end)| *end);
        self.masked.push_str(code.get(copied..range.start).unwrap_or_default());
        self.masked.push_str(with);
        self.ends.push((self.masked.len(), range.end.max(copied)));
    }

    /// Takes in the rest of `code`, once all is masked.
    pub fn finish(&mut self, code: &str) {
        if !self.ends.is_empty() {
            self.mask(code, code.len()..code.len(), "");
        }
    }

    pub fn text<'a>(&'a self, code: &'a str) -> &'a str {
        if self.ends.is_empty() { code } else { &self.masked }
    }

    /// The heredoc whose delimiter's mask starts at the offset `at` of the code.
    pub fn heredoc_at(&self, at: usize) -> Option<&Heredoc> {
        self.heredocs.get(self.heredocs.binary_search_by_key(&at, |found| found.at).ok()?)
    }

    /// The offset in the code of the offset `at` in the outline.
    pub fn unmasked(&self, at: usize) -> usize {
        let before = self.ends.partition_point(|(end, _)| *end <= at).checked_sub(1);
        before.and_then(|index| self.ends.get(index)).map_or(at, |(end, code)| code + (at - end))
    }
}
