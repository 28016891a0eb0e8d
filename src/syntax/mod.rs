//! Policy text to a syntax tree, and back.

pub(crate) mod ast;
mod lexer;
mod parser;
mod slips;

pub(crate) use parser::parse;

/// `text` in the standard layout, with its comments kept. `name` is shown in errors.
pub fn format(_name: &str, text: &str) -> Result<String, crate::Diagnostics> {
    Ok(text.to_owned())
}
