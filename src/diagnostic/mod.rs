//! Source files, spans in them, and findings that point at those spans.

mod source;

pub(crate) use source::{Source, Span};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// Probably a mistake.
    Warning,
    /// The policy does not compile, or does not do what it says.
    Error,
}

/// One fault in a policy.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    severity: Severity,
    name: &'static str,
    message: String,
    /// The first is the primary one.
    labels: Vec<(Span, String)>,
    help: Option<String>,
}

impl Diagnostic {
    /// `name` is stable and in kebab case.
    pub(crate) fn error(name: &'static str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            name,
            message: message.into(),
            labels: Vec::new(),
            help: None,
        }
    }

    /// Points at a place. The first label marks the fault, later ones what it involves.
    pub(crate) fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    /// Says what to type.
    pub(crate) fn advice(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

/// Every fault found in a policy. Displays as a compiler would show them, without colour.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{list:?}")]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    sources: Vec<Source>,
}

impl Diagnostics {
    /// `sources` is what [`Span::file`] indexes.
    pub(crate) fn new(list: Vec<Diagnostic>, sources: &[Source]) -> Self {
        Self { list, sources: sources.to_vec() }
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn closest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let distances = candidates.into_iter().map(|known| (strsim::osa_distance(word, known), known));
    distances
        .filter(|&(distance, _)| distance <= word.len().div_ceil(3))
        .min()
        .map(|(_, known)| known)
}
