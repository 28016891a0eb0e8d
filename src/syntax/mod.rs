//! Policy text to a syntax tree, and back.

pub(crate) mod ast;

use crate::diagnostic::Diagnostic;

/// The statements of source number `file` that parse; each fault is added to `errors`.
pub(crate) fn parse(
    _file: usize,
    _text: &str,
    _errors: &mut Vec<Diagnostic>,
) -> Vec<ast::Statement> {
    Vec::new()
}

/// `text` in the standard layout, with its comments kept. `name` is shown in errors.
pub fn format(_name: &str, text: &str) -> Result<String, crate::Diagnostics> {
    Ok(text.to_owned())
}
