//! One pattern, as it matches plain text.

use std::fmt;

use super::{
    Anchor, Fault, glob,
    lead::Lead,
    regex::{self, LazyRegex},
};
use crate::{diagnostic::Span, shared::Shared, text::Text};

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub text: Text,
    pub form: Form,
    pub span: Span,
    pub(super) anchor: Anchor,
    pub(super) lead: Lead,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// `'...'`, or a `"..."` with no wildcard in it.
    Literal,
    Glob,
    Regex(Shared<LazyRegex>),
}

impl Pattern {
    pub fn literal(text: &str, span: Span) -> Self {
        Self::new(text.into(), text, Form::Literal, span)
    }

    pub fn glob(text: &str, span: Span) -> Self {
        let form = if text.bytes().any(glob::is_special) { Form::Glob } else { Form::Literal };
        Self::new(text.into(), text, form, span)
    }

    /// The regex is built on first use; [`check`](Self::check) it first.
    pub fn regex(text: &str, span: Span) -> Self {
        Self::new(text.into(), text, Form::Regex(LazyRegex::new("", &[]).into()), span)
    }

    pub const fn built_in(text: &'static str, form: Form, span: Span) -> Self {
        Self::new(Text::const_new(text), text, form, span)
    }

    /// `same` is `text`, in the form that a `const fn` can read.
    const fn new(text: Text, same: &str, form: Form, span: Span) -> Self {
        let anchor = Anchor::of(same);
        let lead = match (&form, anchor) {
            (Form::Literal | Form::Glob, Anchor::Anywhere) => Lead::of_pattern(same),
            (Form::Regex(_), _) => Lead::of_regex(same),
            _ => Lead::UNKNOWN,
        };
        Self { text, form, span, anchor, lead }
    }

    /// The [programs](Lead::programs) of the commands that any of `patterns` may match.
    pub const fn programs(mut patterns: &[Self]) -> u64 {
        let mut programs = 0;
        while let [pattern, rest @ ..] = patterns {
            programs |= pattern.lead.programs();
            patterns = rest;
        }
        programs
    }

    pub fn check(&self) -> Result<(), Fault> {
        match self.form {
            Form::Literal => Ok(()),
            Form::Glob => glob::check(&self.text),
            Form::Regex(_) => regex::check(&self.text),
        }
    }

    pub fn is_regex(&self) -> bool {
        matches!(self.form, Form::Regex(_))
    }

    /// Builds a regex now rather than on first use. False if that fails.
    pub fn builds(&self) -> bool {
        match &self.form {
            Form::Regex(regex) => regex.get(&self.text, "").is_some(),
            _ => true,
        }
    }

    /// A literal or glob must match the whole of `text`; a regex, some of it.
    pub fn matches(&self, text: &str) -> bool {
        self.matches_folding(text, false)
    }

    /// As [`matches`](Self::matches), for a host name in lower case.
    pub fn matches_host(&self, host: &str) -> bool {
        self.matches_folding(host, true)
    }

    /// As [`matches`](Self::matches), in any case if `fold` is set and this is no regex.
    pub fn matches_folding(&self, text: &str, fold: bool) -> bool {
        match &self.form {
            Form::Regex(regex) => regex.is_match(&self.text, text),
            _ => self.part_matches(&self.text, text, fold),
        }
    }

    /// Whether `new` has more matches than `old`.
    pub fn is_added(&self, new: &str, old: &str) -> bool {
        self.matches(new)
            && (old.is_empty() || !self.matches(old) || self.count(new) > self.count(old))
    }

    /// How many matches there are in a `text` that has one.
    fn count(&self, text: &str) -> usize {
        match (&self.form, glob::enclosed(&self.text)) {
            (Form::Regex(regex), _) => regex
                .get(&self.text, text)
                .map_or(0, |regex| regex.find_iter(text.as_bytes()).count()),
            (Form::Glob, Some(inner)) => text.matches(inner).count(),
            _ => 1,
        }
    }

    /// Whether `part`, a word or segment of this pattern, can only match itself.
    pub fn is_plain(&self, part: &str) -> bool {
        match self.form {
            Form::Literal => true,
            Form::Glob => !part.bytes().any(glob::is_special),
            Form::Regex(_) => false,
        }
    }

    /// A regex for `part`, a word or segment of this literal or glob, which holds none of `barred`.
    #[cfg(feature = "cli")]
    pub fn part_as_regex(&self, part: &str, barred: &str) -> String {
        match self.form {
            Form::Glob => glob::as_regex(part, barred),
            _ => glob::as_regex(&glob::escape(part), barred),
        }
    }

    /// Whether `part`, a word or segment of this literal or glob, matches the whole of `text`.
    pub fn part_matches(&self, part: &str, text: &str, fold: bool) -> bool {
        match self.form {
            Form::Glob => glob::matches(part, text, fold),
            _ if fold => glob::same_folded(part, text),
            _ => part == text,
        }
    }
}

/// The pattern as a policy would spell it.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.form {
            Form::Regex(_) => write!(f, "re'{}'", self.text),
            Form::Literal if self.text.bytes().any(glob::is_special) => {
                write!(f, "'{}'", self.text)
            }
            _ => write!(f, "{:?}", self.text.as_str()),
        }
    }
}
