//! The places to withhold in a text, and the text without them.

use std::{collections::BTreeSet, ops::Range};

/// What stands in for each part that was taken out.
pub const WITHHELD: &str = "[withheld]";

/// What to withhold of a text.
#[derive(Default)]
pub struct Found {
    /// Parts of words, which another text might quote.
    pub words: Vec<Range<usize>>,
    /// Heredocs, patches and the like.
    pub bodies: Vec<Range<usize>>,
    /// The variables that stand where a secret would.
    pub variables: BTreeSet<String>,
}

impl Found {
    /// `place`, where a secret stands, if it is spelt out there. A command must stay in sight.
    pub fn literal(&mut self, text: &str, place: Range<usize>) -> Option<Range<usize>> {
        let value = text.get(place.clone())?;
        self.note_variables(value);
        is_literal(value).then_some(place)
    }

    pub fn note_variables(&mut self, word: &str) {
        let uses = word.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
        let names = uses.filter_map(|rest| rest.split(ends_variable).next());
        self.variables.extend(names.filter(|name| !name.is_empty()).map(str::to_owned));
    }

    /// Withholds `body`, all but the lines by which a patch names its files.
    pub fn contents(&mut self, text: &str, body: Range<usize>) {
        let Some(patch) = text.get(body.clone()).filter(|body| is_patch(body)) else {
            return self.bodies.push(body);
        };
        let changes = lines(patch).filter(|(_, line)| !line.starts_with("*** "));
        self.bodies.extend(changes.map(|(at, line)| shift(at..at + line.len(), body.start)));
    }

    /// Every place, in order. Neighbours with only blanks between them are joined.
    pub fn places(self, text: &str) -> Vec<Range<usize>> {
        let mut places = [self.words, self.bodies].concat();
        places.retain(|place| text.get(place.clone()).is_some_and(|part| !part.is_empty()));
        places.sort_unstable_by_key(|place| place.start);
        places.dedup_by(|next, last| {
            let is_near = text.get(last.end..next.start).unwrap_or_default().trim().is_empty();
            if is_near {
                last.end = last.end.max(next.end);
            }
            is_near
        });
        places
    }
}

/// `text` with a mark for each of `places`, which are in order and apart.
pub fn replace(text: &str, places: &[Range<usize>]) -> String {
    let (mut clean, mut at) = (String::new(), 0);
    for place in places {
        clean.extend([text.get(at..place.start).unwrap_or_default(), WITHHELD]);
        at = place.end;
    }
    clean + text.get(at..).unwrap_or_default()
}

/// Each line without its `\n`, and where it starts.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    pieces(text, |character| character == '\n')
}

/// The parts of `text` between ASCII separators, and where each starts.
pub fn pieces(text: &str, separates: fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    text.split(separates).scan(0, |at, piece| {
        let start = std::mem::replace(at, *at + piece.len() + 1);
        Some((start, piece))
    })
}

pub fn shift(place: Range<usize>, by: usize) -> Range<usize> {
    place.start + by..place.end + by
}

pub fn is_patch(text: &str) -> bool {
    text.trim_start().starts_with("*** Begin Patch")
}

pub fn ends_variable(character: char) -> bool {
    !(character.is_ascii_alphanumeric() || character == '_')
}

/// Whether `value` is text, rather than a variable or a command.
pub fn is_literal(value: &str) -> bool {
    let last_word = value.rsplit(' ').next().unwrap_or_default();
    let is_variable = last_word.strip_prefix('$').is_some_and(|name| {
        name.starts_with('{') || name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
    });
    !(value.is_empty() || is_variable || runs_a_command(value))
}

pub fn runs_a_command(word: &str) -> bool {
    word.contains("$(") || word.contains('`')
}
