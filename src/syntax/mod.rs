//! Policy text to a syntax tree, and back.

pub(crate) mod ast;
mod braces;
mod comments;
mod faults;
mod format;
mod lexer;
mod parser;
mod slips;

pub(crate) use comments::comments;
pub use format::format;
pub(crate) use parser::parse;
