//! Quoted values to patterns, each checked for the way that it is used.

use super::{Compiler, File, usage::Use};
use crate::{
    diagnostic::{Diagnostic, Span},
    pattern::{Parts, Pattern, Patterns},
    syntax::ast::{Item, Literal, Quoting, Value},
};

impl Compiler<'_> {
    pub(super) fn patterns(&mut self, file: &File, value: &Value, used: Use) -> Patterns {
        let literals = value.items.iter().filter(|item| matches!(item, Item::Literal(_))).count();
        let mut patterns = Parts { own: Vec::with_capacity(literals).into(), ..Parts::default() };
        for item in &value.items {
            match *item {
                Item::Table(name) => {
                    self.view_table(file, file.text(name), name, used, &mut patterns)
                }
                Item::Literal(literal) => {
                    patterns.own.to_mut().push(self.pattern(file, literal, used))
                }
            }
        }
        patterns.into()
    }

    fn pattern(&mut self, file: &File, literal: Literal, used: Use) -> Pattern {
        let text = literal.value(file.source.text());
        let (pattern, opening) = match literal.quoting {
            Quoting::Double => (Pattern::glob(&text, literal.span), 1),
            Quoting::Single => (Pattern::literal(&text, literal.span), 1),
            Quoting::Regex => (Pattern::regex(&text, literal.span), 3),
        };
        // The library's patterns are checked by its tests, and not again before every call.
        if !file.source.is_std() {
            let is_verbatim = matches!(text, std::borrow::Cow::Borrowed(_));
            self.check_pattern(
                &pattern,
                is_verbatim.then_some(literal.span.range().start + opening),
            );
            self.errors.extend(used.ways().filter_map(|way| way.check(&pattern)));
        }
        pattern
    }

    /// `text_start` is where the pattern's text stands in its source, if it stands there verbatim.
    pub(super) fn check_pattern(&mut self, pattern: &Pattern, text_start: Option<usize>) {
        let Err(fault) = pattern.check() else { return };
        let within = |start| {
            Span::new(pattern.span.file(), start + fault.range.start..start + fault.range.end)
        };
        let span = text_start.map_or(pattern.span, within);
        self.errors.push(if pattern.is_regex() {
            Diagnostic::error("bad-regex", "this regex is not valid")
                .label(span, fault.message)
                .advice("put `\\` before a character to match it as it is; there is no look-around, so use a `not` condition for that")
        } else {
            Diagnostic::error("bad-glob", "this glob is not valid")
                .label(span, fault.message)
                .advice("to match a bracket as it is, write `[[]`, or put the text in single quotes")
        });
    }
}
