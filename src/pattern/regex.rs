//! Regexes: checked when a policy compiles, built when first used, as building costs far more.

use std::{
    fmt,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use regex_automata::{meta::Regex, nfa::thompson::WhichCaptures, util::syntax};
use regex_syntax::hir::{Class, Hir, HirKind};

use super::{Automaton, Fault};
use crate::limits;

/// Searching this many bytes slowly costs about as much as building the fast engines.
const SLOW_BYTES: usize = 4096;
/// What one search is counted as, at least.
const SEARCH_BYTES: usize = 64;
/// Looking for needles in this many bytes costs about as much as building them, too.
const SIFTED_BYTES: usize = 256 << 10;
/// Up to this many bytes, a table is as quick as any other way.
const SHORT_BYTES: usize = 256;

pub(crate) struct LazyRegex {
    /// Words in lower case, a line each, of which every match holds one. Empty if none is known.
    needles: &'static str,
    /// Between them they match what it does. Empty unless it is a standard one.
    automata: &'static [Automaton],
    sifted: AtomicUsize,
    quick_to_build: OnceLock<Option<Regex>>,
    quick_to_run: OnceLock<Option<Regex>>,
    searched: AtomicUsize,
}

impl LazyRegex {
    pub const fn new(needles: &'static str, automata: &'static [Automaton]) -> Self {
        Self {
            needles,
            automata,
            sifted: AtomicUsize::new(0),
            quick_to_build: OnceLock::new(),
            quick_to_run: OnceLock::new(),
            searched: AtomicUsize::new(0),
        }
    }

    /// Whether some of `text` matches.
    pub(super) fn is_match(&self, source: &str, text: &str) -> bool {
        self.without_building(text).unwrap_or_else(|| {
            self.get(source, text).is_some_and(|regex| regex.is_match(text.as_bytes()))
        })
    }

    /// The answer, while there is a cheaper way to it than building the regex.
    fn without_building(&self, text: &str) -> Option<bool> {
        let has_tables = !self.automata.is_empty();
        if has_tables && text.len() <= SHORT_BYTES {
            return self.by_tables(text.as_bytes());
        }
        let is_unbuilt = self.quick_to_run.get().is_none() && self.quick_to_build.get().is_none();
        let bytes = text.len().max(SHORT_BYTES);
        let sifts = is_unbuilt
            && (has_tables || !self.needles.is_empty())
            && self.sifted.fetch_add(bytes, Ordering::Relaxed) + bytes <= SIFTED_BYTES;
        if !sifts {
            return None;
        }
        if self.has_needle(text) { self.by_tables(text.as_bytes()) } else { Some(false) }
    }

    fn by_tables(&self, text: &[u8]) -> Option<bool> {
        let (last, others) = self.automata.split_last()?;
        let mut answers = others.iter().map(|table| table.finds(text));
        answers.find(|answer| *answer != Some(false)).unwrap_or_else(|| last.finds(text))
    }

    fn has_needle(&self, text: &str) -> bool {
        let text = text.to_ascii_lowercase();
        self.needles.split('\n').any(|needle| text.contains(needle))
    }

    /// The regex to search `text` with. `None` only for a `source` that fails [`check`].
    pub(super) fn get(&self, source: &str, text: &str) -> Option<&Regex> {
        let bytes = text.len().max(SEARCH_BYTES);
        let is_busy = self.quick_to_run.get().is_some()
            || self.searched.fetch_add(bytes, Ordering::Relaxed) + bytes > SLOW_BYTES;
        let cell = if is_busy { &self.quick_to_run } else { &self.quick_to_build };
        cell.get_or_init(|| build(source, is_busy)).as_ref()
    }
}

impl fmt::Debug for LazyRegex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LazyRegex")
    }
}

fn build(source: &str, is_busy: bool) -> Option<Regex> {
    // `check` has bounded the size, so that no rule can fail to build in the middle of a call.
    let engines = Regex::config().nfa_size_limit(None).utf8_empty(false);
    let engines = engines.which_captures(WhichCaptures::Implicit);
    Regex::builder()
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .configure(engines.auto_prefilter(is_busy).hybrid(is_busy).onepass(is_busy).dfa(false))
        .build(source)
        .ok()
}

#[inline(never)]
pub(super) fn check(source: &str) -> Result<(), Fault> {
    let mut parser = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
    let whole = |message| Fault { message, range: 0..source.len() };
    let at = |message, span: &regex_syntax::ast::Span| Fault {
        message,
        range: span.start.offset..span.end.offset,
    };
    match parser.parse(source) {
        Ok(hir) if states(&hir) <= limits::REGEX_STATES => Ok(()),
        Ok(_) => Err(whole(format!(
            "with its repeats written out, it passes the limit of {} states",
            limits::REGEX_STATES
        ))),
        Err(regex_syntax::Error::Parse(error)) => Err(at(error.kind().to_string(), error.span())),
        Err(regex_syntax::Error::Translate(error)) => {
            Err(at(error.kind().to_string(), error.span()))
        }
        Err(error) => Err(whole(error.to_string())),
    }
}

/// Roughly the size of the automaton. The parser has bounded the depth.
fn states(hir: &Hir) -> usize {
    let inner = hir.kind().subs().iter().map(states).fold(1, usize::saturating_add);
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len(),
        HirKind::Repetition(repeat) => {
            inner.saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize)
        }
        _ => inner,
    }
}

#[cfg(test)]
mod tests {
    use proptest::{
        strategy::{Strategy, ValueTree},
        string::bytes_regex,
        test_runner::TestRunner,
    };
    use regex_syntax::hir::{Capture, Repetition};

    use super::*;
    use crate::{Policy, pattern::Form};

    /// `hir` less its `^`, `$` and `\b`, so it matches all that it did.
    fn unanchored(hir: &Hir) -> Hir {
        let each = |subs: &[Hir]| subs.iter().map(unanchored).collect();
        match hir.kind() {
            HirKind::Look(_) => Hir::empty(),
            HirKind::Concat(parts) => Hir::concat(each(parts)),
            HirKind::Alternation(ways) => Hir::alternation(each(ways)),
            HirKind::Capture(Capture { sub, .. }) => unanchored(sub),
            HirKind::Repetition(it) => {
                Hir::repetition(Repetition { sub: unanchored(&it.sub).into(), ..*it })
            }
            _ => hir.clone(),
        }
    }

    fn matches_of(source: &str) -> impl Strategy<Value = Vec<u8>> {
        let mut parser = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
        bytes_regex(&format!("(?-u){}", unanchored(&parser.parse(source).unwrap()))).unwrap()
    }

    #[test]
    fn the_tables_of_a_built_in_regex_answer_as_the_regex_does() {
        let policy = Policy::compile(r#"include "std:default""#).unwrap();
        let lists = policy.compiled.table.conditions.iter().flat_map(|it| it.check.patterns());
        let tools = policy.compiled.described.iter().map(|it| &it.target);
        let (mut runner, mut answers) = (TestRunner::deterministic(), [0, 0]);
        for pattern in lists.chain(tools).flat_map(|list| list.iter()) {
            let Form::Regex(regex) = &pattern.form else { continue };
            let built = build(&pattern.text, true).unwrap();
            let matches = matches_of(&pattern.text);
            let edges: [&[u8]; 7] = [b"", b"a", b" ", b"\n", b"\r\n", b"\r", "é".as_bytes()];
            for round in 0..if std::env::var_os("TOOLPF_THOROUGH").is_some() { 200 } else { 5 } {
                let whole = matches.new_tree(&mut runner).unwrap().current();
                let mut damaged = whole.clone();
                damaged.remove((0..whole.len()).new_tree(&mut runner).unwrap().current());
                for text in [&whole[..], &whole[..whole.len() - 1], &damaged] {
                    for (at, before) in edges.iter().enumerate() {
                        let text = [before, text, edges[(at + round) % edges.len()]].concat();
                        let Some(answer) = regex.by_tables(&text) else { continue };
                        assert_eq!(
                            answer,
                            built.is_match(&text),
                            "{pattern}: {}",
                            text.escape_ascii()
                        );
                        answers[usize::from(answer)] += 1;
                    }
                }
            }
            assert!(!regex.automata.is_empty(), "{pattern}");
        }
        assert!(answers.iter().all(|count| *count > 2_000), "{answers:?}");
    }

    #[test]
    fn a_text_that_is_too_much_for_the_tables_is_still_searched() {
        let policy = Policy::compile(r#"include "std:secrets""#).unwrap();
        let lists = policy.compiled.table.conditions.iter().flat_map(|it| it.check.patterns());
        let mut patterns = lists.flat_map(|list| list.iter());
        let pattern = patterns.find(|it| it.text.starts_with("(?:(?i:key|auth")).unwrap();
        let Form::Regex(regex) = &pattern.form else { panic!("{pattern}") };
        // From each `key`, the table reads to the end of the word.
        let strain = "key".repeat(2_000);
        assert_eq!(regex.by_tables(strain.as_bytes()), None);
        assert!(!pattern.matches(&strain));
        assert!(pattern.matches(&format!("{strain}\n;key = 'Zr8vK2FAKEm5Qx7Lp3Ty9Bn4'")));
    }

    #[test]
    fn every_match_of_a_built_in_regex_holds_one_of_its_needles() {
        let policy = Policy::compile(r#"include "std:default""#).unwrap();
        let lists = policy.compiled.table.conditions.iter().flat_map(|it| it.check.patterns());
        let (mut runner, mut with_needles) = (TestRunner::deterministic(), 0);
        for pattern in lists.flat_map(|list| list.iter()) {
            let Form::Regex(regex) = &pattern.form else { continue };
            let matches = matches_of(&pattern.text);
            for _ in 0..if std::env::var_os("TOOLPF_THOROUGH").is_some() { 200 } else { 10 } {
                let text = matches.new_tree(&mut runner).unwrap().current();
                assert!(regex.has_needle(&String::from_utf8_lossy(&text)), "{pattern}: {text:?}");
            }
            with_needles += usize::from(!regex.needles.is_empty());
        }
        assert!(with_needles > 80);
    }
}
