//! A command line or script as a trace may list it.

use std::ops::Range;

use super::{
    code::{self, Sought},
    credentials,
    found::{Found, WITHHELD, lines, replace, shift},
    passwords,
};
use crate::action::Code;

/// Code without its credentials. It has the same lines.
pub(crate) struct Listing {
    pub text: String,
    /// Each part of the code that is withheld, and where its mark starts in `text`.
    withheld: Vec<(Range<usize>, usize)>,
}

impl Listing {
    /// The listing of each of a call's `codes`.
    pub fn all(codes: &[Code]) -> Vec<Self> {
        let mut found: Vec<_> = codes.iter().map(find).collect();
        // A password may be handed from one code to another, where nothing shows what it is.
        let words = codes.iter().zip(&found).flat_map(|(code, found)| {
            found.words.iter().filter_map(|place| code.text.get(place.clone()))
        });
        let mut words: Vec<_> = words.filter(|word| word.len() >= 6).collect();
        words.sort_unstable();
        words.dedup();
        for (code, found) in codes.iter().zip(&mut found) {
            let quoted = words.iter().take(256).flat_map(|word| code.text.match_indices(word));
            found.words.extend(quoted.map(|(at, word)| at..at + word.len()));
        }
        codes.iter().zip(found).map(|(code, found)| Self::new(&code.text, found)).collect()
    }

    fn new(code: &str, found: Found) -> Self {
        let by_line = |place: Range<usize>| {
            let parts = lines(code.get(place.clone()).unwrap_or_default());
            parts.map(move |(at, line)| shift(at..at + line.len(), place.start))
        };
        let mut places: Vec<_> = found.places(code).into_iter().flat_map(by_line).collect();
        places.retain(|place| !place.is_empty());
        let text = replace(code, &places);
        let (mut read, mut written) = (0, 0);
        let marked = places.into_iter().map(|place| {
            let start = written + place.start - read;
            (read, written) = (place.end, start + WITHHELD.len());
            (place, start)
        });
        Self { text, withheld: marked.collect() }
    }

    /// Where `range` of the code is listed.
    pub fn range(&self, range: &Range<usize>) -> Range<usize> {
        let offset = |at: usize| match self.last_before(at) {
            Some((place, mark)) => mark + WITHHELD.len() + at.saturating_sub(place.end),
            None => at,
        };
        offset(range.start)..offset(range.end)
    }

    fn last_before(&self, offset: usize) -> Option<&(Range<usize>, usize)> {
        let count = self.withheld.partition_point(|(place, _)| place.start < offset);
        self.withheld.get(count.checked_sub(1)?)
    }
}

fn find(code: &Code) -> Found {
    let (text, mut found) = (&*code.text, Found::default());
    if code.file.as_deref().is_some_and(credentials::is_credential_file) {
        found.bodies.push(0..text.len());
        return found;
    }
    if passwords::names_a_program(text) || passwords::is_login(text.split_ascii_whitespace()) {
        code::find(text, Sought::Credentials, &mut found);
        // Only the call's own text is known to be shell code.
        if code.from.is_some() || code.file.is_some() {
            passwords::in_prose(text, 0..text.len(), &mut found);
        }
    }
    code::find_named(text, &mut found);
    found
}
