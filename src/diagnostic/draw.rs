//! Draws a diagnostic with codespan-reporting.
//!
//! Sources may be hostile or huge, so codespan sees only an [`Excerpt`] of each: the lines near a
//! label, with deceptive characters spelt out and the far parts of long lines left out.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use codespan_reporting::{
    diagnostic::Diagnostic,
    files::{Error, Files},
    term::{self, Config, Styles, StylesWriter, termcolor::Ansi},
};

use super::Source;
use crate::text::is_deceptive;

/// A line of up to this many bytes is shown whole.
const LONG_LINE: usize = 240;
/// Of a longer one, this many bytes are shown on each side of a label's ends.
const MARGIN: usize = 60;
/// No line further than this from a label's ends is drawn by codespan.
const NEARBY_LINES: usize = 4;

/// `diagnostic` as text, ending in a blank line. Its file ids index `sources`.
pub(crate) fn draw(sources: &[Source], diagnostic: &Diagnostic<usize>, colour: bool) -> String {
    let mut diagnostic = diagnostic.clone();
    diagnostic.message = visible(&diagnostic.message);
    for note in &mut diagnostic.notes {
        *note = note.lines().map(visible).collect::<Vec<_>>().join("\n");
    }

    let mut marks = BTreeMap::<usize, BTreeSet<usize>>::new();
    diagnostic.labels.retain_mut(|label| {
        let Some(text) = sources.get(label.file_id).map(Source::text) else { return false };
        let start = text.floor_char_boundary(label.range.start);
        let covered = text.get(start..text.ceil_char_boundary(label.range.end)).unwrap_or_default();
        label.range = start..start + covered.trim_end_matches(['\r', '\n']).len();
        label.message = visible(&label.message);
        marks.entry(label.file_id).or_default().extend([label.range.start, label.range.end]);
        true
    });
    let excerpt = |(&file, marks)| Some((file, Excerpt::new(sources.get(file)?, marks)));
    let excerpts = Excerpts(marks.iter().filter_map(excerpt).collect());
    for label in &mut diagnostic.labels {
        if let Ok(excerpt) = excerpts.get(label.file_id) {
            label.range = excerpt.place(label.range.start)..excerpt.place(label.range.end);
        }
    }

    let config = Config::default();
    let drawn = if colour {
        let (mut bytes, styles) = (Vec::new(), Styles::default());
        let mut writer = StylesWriter::new(Ansi::new(&mut bytes), &styles);
        term::emit_to_write_style(&mut writer, &config, &excerpts, &diagnostic)
            .map(|()| String::from_utf8_lossy(&bytes).into_owned())
    } else {
        term::emit_into_string(&config, &excerpts, &diagnostic)
    };
    drawn.unwrap_or_else(|_| format!("{}\n\n", diagnostic.message))
}

/// `text` on one line, with its control and invisible characters spelt out.
pub(super) fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    push_visible(&mut shown, text);
    shown
}

fn push_visible(shown: &mut String, text: &str) {
    for c in text.chars() {
        if is_deceptive(c) && c != '\t' { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
}

/// The parts of one source that are near its marks, the offsets at which labels start and end.
struct Excerpt<'a> {
    source: &'a Source,
    text: String,
    /// Where each line that is kept lies in `text`, by its index in the source.
    lines: BTreeMap<usize, Range<usize>>,
    /// From each mark to its place in `text`.
    places: BTreeMap<usize, usize>,
    /// And back.
    marks: BTreeMap<usize, usize>,
}

impl<'a> Excerpt<'a> {
    fn new(source: &'a Source, marks: &BTreeSet<usize>) -> Self {
        let (lines, places) = Default::default();
        let mut excerpt =
            Self { source, text: String::new(), lines, places, marks: BTreeMap::new() };
        let marked = marks.iter().map(|&mark| source.line_index(mark));
        let nearby =
            marked.flat_map(|line| line.saturating_sub(NEARBY_LINES)..=line + NEARBY_LINES);
        for index in nearby.collect::<BTreeSet<_>>() {
            if let Some(line) = source.line_range(index) {
                let start = excerpt.text.len();
                excerpt.push_line(line, marks);
                excerpt.lines.insert(index, start..excerpt.text.len());
            }
        }
        excerpt
    }

    fn push_line(&mut self, line: Range<usize>, marks: &BTreeSet<usize>) {
        let is_long = line.len() > LONG_LINE;
        let mut from = line.start;
        for &mark in marks.range(line.start..=line.end) {
            self.push_part(from..mark, is_long);
            self.places.insert(mark, self.text.len());
            self.marks.insert(self.text.len(), mark);
            from = mark;
        }
        self.push_part(from..line.end, is_long);
        self.text.push('\n');
    }

    fn push_part(&mut self, range: Range<usize>, shorten: bool) {
        let part = self.source.text().get(range).unwrap_or_default();
        if shorten && part.len() > 2 * MARGIN {
            push_visible(&mut self.text, part.split_at(part.floor_char_boundary(MARGIN)).0);
            self.text.push('…');
            let tail = part.ceil_char_boundary(part.len() - MARGIN);
            push_visible(&mut self.text, part.split_at(tail).1);
        } else {
            push_visible(&mut self.text, part);
        }
    }

    fn place(&self, mark: usize) -> usize {
        self.places.get(&mark).copied().unwrap_or_default()
    }

    fn mark(&self, place: usize) -> usize {
        self.marks.get(&place).copied().unwrap_or_default()
    }
}

struct Excerpts<'a>(BTreeMap<usize, Excerpt<'a>>);

impl Excerpts<'_> {
    fn get(&self, file: usize) -> Result<&Excerpt<'_>, Error> {
        self.0.get(&file).ok_or(Error::FileMissing)
    }
}

/// Offsets are the excerpt's; line and column numbers are the source's.
impl<'a> Files<'a> for Excerpts<'_> {
    type FileId = usize;
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, file: usize) -> Result<String, Error> {
        Ok(visible(&self.get(file)?.source.name))
    }

    fn source(&'a self, file: usize) -> Result<&'a str, Error> {
        Ok(&self.get(file)?.text)
    }

    fn line_index(&'a self, file: usize, place: usize) -> Result<usize, Error> {
        let excerpt = self.get(file)?;
        Ok(excerpt.source.line_index(excerpt.mark(place)))
    }

    fn column_number(&'a self, file: usize, _line: usize, place: usize) -> Result<usize, Error> {
        let excerpt = self.get(file)?;
        Ok(excerpt.source.position(excerpt.mark(place)).1)
    }

    fn line_range(&'a self, file: usize, line: usize) -> Result<Range<usize>, Error> {
        Ok(self.get(file)?.lines.get(&line).cloned().unwrap_or_default())
    }
}
