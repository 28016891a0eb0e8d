//! Policy files, and places in them.

use std::{
    borrow::Cow,
    ops::Range,
    sync::{Arc, OnceLock},
};

use crate::text::Text;

/// A byte range in one of a policy's sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    file: u32,
    start: u32,
    end: u32,
}

/// The number of the standard library's first file, in the spans of its built-in patterns.
const LIBRARY: u32 = 1 << 31;

impl Span {
    pub const fn new(file: usize, range: Range<usize>) -> Self {
        // The size limit on policies keeps all three far below `u32::MAX`.
        Self { file: file as u32, start: range.start as u32, end: range.end as u32 }
    }

    /// A place in a file of the standard library, whose number differs from policy to policy.
    pub const fn in_library(entry: usize, range: Range<u32>) -> Self {
        Self { file: LIBRARY + entry as u32, start: range.start, end: range.end }
    }

    pub fn is_in_library(self) -> bool {
        self.file >= LIBRARY
    }

    /// This span with its file numbered as in `sources`.
    pub fn among(self, sources: &[Source]) -> Self {
        let entry = self.file.checked_sub(LIBRARY).map(|entry| entry as usize);
        let file = entry.and_then(|_| sources.iter().position(|source| source.entry == entry));
        file.map_or(self, |file| Self::new(file, self.range()))
    }

    /// The index of its source. That of a pattern is only known [`among`](Self::among) them.
    pub fn file(self) -> usize {
        self.file as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    /// The text that it covers; `source` is the whole file.
    pub fn of(self, source: &str) -> &str {
        source.get(self.range()).unwrap_or_default()
    }
}

/// One policy or table file. Cheap to clone.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// As shown to people: a path, or `std:NAME`.
    pub name: Text,
    contents: Arc<Contents>,
    /// Which file of the standard library it is.
    pub entry: Option<usize>,
    /// Tells from a name and a text that they must not be shown. Only asked of what may be shown.
    pub secrecy: Option<fn(&str, &str) -> bool>,
}

#[derive(Debug)]
struct Contents {
    text: Cow<'static, str>,
    /// Where each line starts. Most runs never ask.
    lines: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(name: &str, text: impl Into<Cow<'static, str>>) -> Self {
        let mut text = text.into();
        // A byte order mark would shift the first line's carets. Built-in text has none, and is not paged in.
        if let Cow::Owned(own) = &text
            && let Some(rest) = own.strip_prefix('\u{feff}')
        {
            text = Cow::Owned(rest.to_owned());
        }
        let contents = Arc::new(Contents { text, lines: OnceLock::new() });
        Self { name: name.into(), contents, entry: None, secrecy: None }
    }

    pub fn text(&self) -> &str {
        &self.contents.text
    }

    /// Whether the file holds credentials, so that no part of it may be quoted.
    pub fn is_secret(&self) -> bool {
        self.secrecy.is_some_and(|is_secret| is_secret(&self.name, self.text()))
    }

    pub fn is_std(&self) -> bool {
        self.name.starts_with("std:")
    }

    /// The line that holds `offset`, counted from 0.
    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// The bytes of a line, without its line break.
    pub fn line_range(&self, index: usize) -> Option<Range<usize>> {
        let start = *self.line_starts().get(index)?;
        let end = self.line_starts().get(index + 1).copied().unwrap_or(self.text().len());
        let line = self.text().get(start..end)?;
        let line = line.strip_suffix('\n').unwrap_or(line);
        Some(start..start + line.strip_suffix('\r').unwrap_or(line).len())
    }

    /// The line and column of `offset`, counted from 1, in characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let index = self.line_index(offset);
        let before = self.line_range(index).and_then(|line| self.text().get(line.start..offset));
        (index + 1, before.unwrap_or_default().chars().count() + 1)
    }

    fn line_starts(&self) -> &[usize] {
        self.contents.lines.get_or_init(|| {
            let breaks = self.text().match_indices('\n');
            std::iter::once(0).chain(breaks.map(|(at, _)| at + 1)).collect()
        })
    }
}
