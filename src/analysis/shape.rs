//! Whether one pattern covers or excludes another. Yes is a proof; no may only mean unsure.
//!
//! A pattern covers another if it matches the other's stand-in: its text, with a mark wherever it
//! has a wildcard. Only `*` matches a mark, and a `*` that takes the mark takes whatever the mark
//! stands for. The matcher is the evaluator's own, so the two cannot drift apart.

use smallvec::SmallVec;

use crate::{
    pattern::{Anchor, Folders, Form, Pattern},
    text::{DEEP, Text, WILD},
};

/// What a pattern is matched against.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sense {
    Text,
    Host,
    Command,
    Statement,
    Path,
    /// Text that a write adds. Matches are counted there, so a wider pattern need not hold.
    Added,
}

// The root and home may be anywhere, so their stand-ins are folders that only `**` crosses.
// Each differs from the others, and from the one mark that stands for a `**`.
const ROOT: &str = "/\u{2}\u{2}";
const HOME: &str = "/\u{2}\u{2}\u{2}";
const ANYWHERE: &str = "/\u{2}\u{2}\u{2}\u{2}";

/// A pattern, with its stand-in for each sense.
pub(super) struct Shape<'a> {
    pattern: &'a Pattern,
    whole: Text,
    /// Each word, and its stand-in.
    words: SmallVec<[(&'a str, Text); 2]>,
    path: Text,
    /// A bit for each pair of plain characters that stand side by side in `path`.
    pairs: u128,
    /// It has a `..`, so where it starts depends on where the root is.
    climbs: bool,
}

impl<'a> Shape<'a> {
    pub fn new(pattern: &'a Pattern) -> Self {
        let whole = stand_in(pattern, &pattern.text);
        let words = match pattern.is_regex() || pattern.names_program_path() {
            true => SmallVec::new(),
            false => pattern.words().map(|word| (word, stand_in(pattern, word))).collect(),
        };
        let climbs = pattern.segments().any(|segment| segment == "..");
        let mut path = Text::from(match pattern.anchor() {
            _ if climbs || pattern.is_regex() => ANYWHERE,
            Anchor::Anywhere => ANYWHERE,
            Anchor::Absolute => "",
            Anchor::Home => HOME,
            Anchor::Root => ROOT,
        });
        // A bare `*` matches even `/`, which has no name.
        let is_any = pattern.anchor() == Anchor::Anywhere && whole.chars().all(|c| c == WILD);
        for segment in pattern.segments().filter(|_| !(climbs || is_any || pattern.is_regex())) {
            path.push('/');
            match pattern.crosses_folders(segment) {
                true => path.push(DEEP),
                false => path.push_str(&stand_in(pattern, segment)),
            }
        }
        Self { pattern, whole, words, pairs: pairs_in(&path), path, climbs }
    }

    /// Whether it matches everything that `narrow` does.
    pub fn covers(&self, narrow: &Self, sense: Sense) -> bool {
        // Most pairs of paths end here: whatever a glob matches holds all its plain text.
        if sense == Sense::Path && self.pairs & !narrow.pairs != 0 {
            return false;
        }
        let wide = self.pattern;
        let is_same = std::mem::discriminant(&wide.form)
            == std::mem::discriminant(&narrow.pattern.form)
            && wide.text == narrow.pattern.text;
        is_same
            || match sense {
                Sense::Added => false,
                Sense::Text if wide.is_regex() => {
                    narrow.is_literal() && wide.matches(&narrow.whole)
                }
                _ if wide.is_regex() => false,
                Sense::Text | Sense::Host => {
                    wide.part_matches(&wide.text, &narrow.whole, sense == Sense::Host)
                }
                Sense::Command | Sense::Statement => {
                    let fold = sense == Sense::Statement;
                    let mut pairs = self.words.iter().zip(&narrow.words);
                    (wide.text == "*" && !self.is_literal())
                        || ((1..=narrow.words.len()).contains(&self.words.len())
                            && pairs.all(|((word, _), (_, given))| {
                                wide.part_matches(word, given, fold)
                            }))
                }
                Sense::Path => {
                    let folders =
                        |folds_case| Folders { root: Some(ROOT), home: Some(HOME), folds_case };
                    !self.climbs
                        && [false, true]
                            .into_iter()
                            .all(|fold| wide.matches_path(&narrow.path, folders(fold)))
                }
            }
    }

    /// Whether no one value matches both.
    pub fn excludes(&self, other: &Self, sense: Sense) -> bool {
        let (a, b) = (self.pattern, other.pattern);
        let clash =
            |(x, y), fold| parts_clash((a, x), (b, y), fold) || parts_clash((b, y), (a, x), fold);
        match sense {
            Sense::Added => false,
            Sense::Text if a.is_regex() => other.is_literal() && !a.matches(&b.text),
            Sense::Text if b.is_regex() => self.is_literal() && !b.matches(&a.text),
            _ if a.is_regex() || b.is_regex() => false,
            Sense::Text | Sense::Host => clash((&a.text, &b.text), sense == Sense::Host),
            Sense::Command | Sense::Statement => {
                let mut pairs = self.words.iter().zip(&other.words);
                pairs.any(|((x, _), (y, _))| clash((x, y), sense == Sense::Statement))
            }
            Sense::Path if self.climbs || other.climbs => false,
            Sense::Path => {
                let names = self.file_name().zip(other.file_name());
                let is_aligned = a.anchor() == b.anchor() && a.anchor() != Anchor::Anywhere;
                let leading = a.segments().zip(b.segments()).take_while(|&(x, y)| {
                    is_aligned && !a.crosses_folders(x) && !b.crosses_folders(y)
                });
                names.into_iter().chain(leading).any(|pair| clash(pair, false) && clash(pair, true))
            }
        }
    }

    /// Whether, as a path, it starts in a known folder.
    pub fn is_anchored(&self) -> bool {
        !self.pattern.is_regex() && self.pattern.anchor() != Anchor::Anywhere
    }

    /// Whether, as a path, it is a folder with all below it: its one `**` comes last.
    pub fn is_tree(&self) -> bool {
        let mut segments = self.pattern.segments();
        self.is_anchored()
            && segments.any(|segment| self.pattern.crosses_folders(segment))
            && segments.next().is_none()
    }

    fn is_literal(&self) -> bool {
        matches!(self.pattern.form, Form::Literal)
    }

    fn file_name(&self) -> Option<&'a str> {
        self.pattern.segments().last().filter(|last| !self.pattern.crosses_folders(last))
    }
}

/// `part` of `pattern` with a mark for each wildcard. All from the first class to the last is one.
fn stand_in(pattern: &Pattern, part: &str) -> Text {
    if pattern.is_plain(part) {
        return part.into();
    }
    if pattern.is_regex() {
        return std::iter::once(WILD).collect();
    }
    let classes =
        part.find('[').map_or(0..0, |first| first..part.rfind(']').map_or(0, |last| last + 1));
    let mark = |(at, c)| if matches!(c, '*' | '?') || classes.contains(&at) { WILD } else { c };
    part.char_indices().map(mark).collect()
}

fn pairs_in(path: &str) -> u128 {
    let is_plain = |byte: &u8| *byte >= b' ' && *byte != b'/';
    let runs = path.as_bytes().split(|byte| !is_plain(byte));
    let bit = |pair: &[u8]| 1 << ((u32::from(pair[0]) * 11 + u32::from(pair[1])) % u128::BITS);
    runs.flat_map(|run| run.windows(2)).fold(0, |bits, pair| bits | bit(pair))
}

/// Whether two words or segments cannot match the same text, going by the first's plain text.
fn parts_clash((a, x): (&Pattern, &str), (b, y): (&Pattern, &str), fold: bool) -> bool {
    if a.is_plain(x) {
        return !b.part_matches(y, x, fold);
    }
    let is_plain =
        |&(c, d): &(char, char)| [c, d].iter().all(|c| c.is_ascii() && !"*?[]".contains(*c));
    let differ = |(c, d): (char, char)| !c.eq_ignore_ascii_case(&d);
    x.chars().zip(y.chars()).take_while(is_plain).any(differ)
        || x.chars().rev().zip(y.chars().rev()).take_while(is_plain).any(differ)
}
