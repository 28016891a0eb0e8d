//! Policy text to a syntax tree, and back.

pub(crate) mod ast;
mod braces;
mod format;
mod lexer;
mod parser;
mod slips;

pub use format::format;
pub(crate) use lexer::comments;
pub(crate) use parser::parse;
