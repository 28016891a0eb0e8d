//! Finds where a value is spelt, however many layers of quoting lie around it.

use std::ops::Range;

/// A text without its quotes, escapes and blanks, which are all that quoting changes.
pub struct Unquoted {
    text: String,
    /// For each byte, where it stands in the original.
    offsets: Vec<usize>,
}

impl Unquoted {
    pub fn new(original: &str) -> Self {
        let (mut text, mut offsets, mut is_escaped) = (String::new(), Vec::new(), false);
        for (at, character) in original.char_indices() {
            let is_quoting = matches!(character, '\\' | '"' | '\'')
                || character.is_ascii_whitespace()
                || is_escaped && matches!(character, 'n' | 'r' | 't');
            is_escaped = character == '\\';
            if !is_quoting {
                text.push(character);
                offsets.extend(at..at + character.len_utf8());
            }
        }
        Self { text, offsets }
    }

    /// Where `part` of `value` stands in the original, for each time that all of `value` does.
    pub fn find(&self, value: &Self, part: &Range<usize>) -> Vec<Range<usize>> {
        let [start, end] =
            [part.start, part.end].map(|edge| value.offsets.partition_point(|&at| at < edge));
        if start >= end {
            return Vec::new();
        }
        let place = |(at, _): (usize, &str)| {
            Some(*self.offsets.get(at + start)?..self.offsets.get(at + end - 1)? + 1)
        };
        self.text.match_indices(&value.text).filter_map(place).collect()
    }
}
