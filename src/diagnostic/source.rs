//! Policy files, and places in them.

use std::{borrow::Cow, ops::Range, sync::Arc};

use crate::text::Text;

/// A byte range in one of a policy's sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    file: u32,
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(file: usize, range: Range<usize>) -> Self {
        // The size limit on policies keeps all three far below `u32::MAX`.
        Self { file: file as u32, start: range.start as u32, end: range.end as u32 }
    }

    /// The index of its source.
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
    text: Arc<Cow<'static, str>>,
}

impl Source {
    pub fn new(name: &str, text: impl Into<Cow<'static, str>>) -> Self {
        let mut text = text.into();
        // A byte order mark would shift the first line's carets.
        if let Some(rest) = text.strip_prefix('\u{feff}') {
            text = Cow::Owned(rest.to_owned());
        }
        Self { name: name.into(), text: Arc::new(text) }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_std(&self) -> bool {
        self.name.starts_with("std:")
    }
}
