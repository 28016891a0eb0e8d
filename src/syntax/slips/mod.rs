//! Words the parser's faults as the slips that authors make.

use super::parser::Faults;
use crate::diagnostic::{Diagnostic, Span};

pub(super) fn explain(file: usize, text: &str, faults: &Faults) -> Vec<Diagnostic> {
    let end = faults.at_end.then(|| Span::new(file, text.len()..text.len()));
    let spans = faults.tokens.iter().copied().chain(faults.too_deep).chain(end);
    spans
        .map(|span| Diagnostic::error("syntax", "this does not belong here").label(span, ""))
        .collect()
}
