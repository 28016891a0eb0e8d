//! Takes what lowering found in nested code and expanded words back to the text that spells it.

use std::{cell::OnceCell, collections::BTreeSet, ops::Range};

use super::{
    found::{is_literal, runs_a_command, shift},
    unquoted::Unquoted,
};
use crate::{
    action::{Effects, Origin},
    text::{Text, UNKNOWN},
};

/// A shorter value turns up by chance, and so is looked for only in its own place.
pub const SHORTEST: usize = 4;
/// How many bytes may be searched for one text. Past that, all of it is withheld.
const SEARCH_BYTES: usize = 64 << 20;

pub type Places = Vec<Range<usize>>;

/// A command's word as it is expanded, and its range in the command's code.
pub type Word = (Text, Range<usize>);

/// A text, and what lowering made of it.
pub struct Spelling<'a> {
    pub text: &'a str,
    pub effects: &'a Effects,
    unquoted: OnceCell<Unquoted>,
    /// A loop gives the same places again and again.
    done: BTreeSet<(usize, usize, usize)>,
    searched: usize,
}

impl<'a> Spelling<'a> {
    pub fn new(text: &'a str, effects: &'a Effects) -> Self {
        Self { text, effects, unquoted: OnceCell::new(), done: BTreeSet::new(), searched: 0 }
    }

    /// Each command that some code spells: its number, its place and its words.
    pub fn commands(&self) -> impl Iterator<Item = (usize, &'a Origin, &'a [Word])> + use<'a> {
        let effects = self.effects;
        let runs = effects.actions.iter().filter(|it| it.kind == crate::action::Kind::Exec);
        runs.filter_map(move |action| {
            let words = effects.spelt.as_ref()?.words.get(action.by?)?;
            Some((action.by?, action.origin.as_ref()?, words.as_slice()))
        })
    }

    pub fn code(&self, code: usize) -> &'a str {
        self.effects.codes.get(code).map_or("", |code| &code.text)
    }

    /// Whether `code` is the text itself.
    pub fn is_whole(&self, code: usize) -> bool {
        let code = self.effects.codes.get(code);
        code.is_some_and(|code| code.from.is_none() && code.text.len() == self.text.len())
    }

    /// Where the text spells `range` of `code`.
    pub fn lift(&mut self, code: usize, range: Range<usize>) -> Places {
        if self.is_whole(code) {
            return vec![range];
        }
        if !self.done.insert((code, range.start, range.end)) {
            return Places::new();
        }
        let inner = self.code(code);
        let places = self.search(inner, &range);
        if places.is_empty() { self.anywhere(inner.get(range).unwrap_or_default()) } else { places }
    }

    /// Where the text spells `value`, or else its parts: it may have come by way of variables.
    pub fn anywhere(&mut self, value: &str) -> Places {
        let mut find = |part: &str| match part.trim().len() {
            SHORTEST.. => self.search(part, &(0..part.len())),
            _ => Places::new(),
        };
        let whole = find(value);
        if whole.is_empty() { value.split([UNKNOWN, '\n']).flat_map(find).collect() } else { whole }
    }

    /// Where the text spells `value` from `start` on, if `range` of `code` spells all of it.
    pub fn within(
        &mut self,
        code: usize,
        range: &Range<usize>,
        value: &str,
        start: usize,
    ) -> Places {
        let spelt = self.code(code).get(range.clone()).unwrap_or_default();
        if !self.spend(spelt.len() + value.len()) {
            return self.everything();
        }
        let places = Unquoted::new(spelt).find(&Unquoted::new(value), &(start..value.len()));
        places.into_iter().flat_map(|place| self.lift(code, shift(place, range.start))).collect()
    }

    /// The inside of the shell word at `range` of `code`, if it spells text out rather than only
    /// naming a variable or running a command.
    pub fn text_of(&self, code: usize, range: &Range<usize>) -> Option<Range<usize>> {
        let word = self.code(code).get(range.clone())?;
        let inner = ['"', '\''].iter().find_map(|&it| word.strip_prefix(it)?.strip_suffix(it));
        let (text, quote) = inner.map_or((word, 0), |inner| (inner, 1));
        let is_text = word.starts_with('\'')
            || (is_literal(text) || text.contains(' ')) && !runs_a_command(text);
        is_text.then(|| range.start + quote..range.end - quote)
    }

    /// Whether there is time left to look through `bytes` more.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.searched = self.searched.saturating_add(bytes);
        self.searched <= SEARCH_BYTES
    }

    pub fn everything(&self) -> Places {
        std::iter::once(0..self.text.len()).collect()
    }

    fn search(&mut self, value: &str, part: &Range<usize>) -> Places {
        if !self.spend(self.text.len() + value.len()) {
            return self.everything();
        }
        self.unquoted.get_or_init(|| Unquoted::new(self.text)).find(&Unquoted::new(value), part)
    }
}
