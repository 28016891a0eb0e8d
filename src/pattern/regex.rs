//! Regexes: checked when a policy compiles, built when first used, as building costs far more.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};

use super::Fault;
use crate::limits;

#[derive(Debug, Default)]
pub(crate) struct LazyRegex(OnceLock<Option<Regex>>);

impl LazyRegex {
    /// `None` only for a `source` that fails [`check`].
    pub(super) fn get(&self, source: &str) -> Option<&Regex> {
        // `check` has bounded the size, so that no rule can fail to build in the middle of a call.
        let build = || RegexBuilder::new(source).unicode(false).size_limit(usize::MAX).build().ok();
        self.0.get_or_init(build).as_ref()
    }
}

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
