//! Globs, literals and regexes, as they match text, commands, statements and paths.
//!
//! A pattern is plain text until it is used, so one table can serve as any of the four.

mod anchor;
mod automaton;
mod command;
mod fault;
mod glob;
mod lead;
mod list;
mod path;
mod regex;
mod single;

#[cfg(feature = "guard")]
pub use self::glob::quoted_literal;
pub(crate) use self::{
    anchor::{Anchor, Folders},
    automaton::Automaton,
    fault::Fault,
    glob::{escape, glob_matches},
    lead::Lead,
    list::{Members, Parts, Patterns, SharedTable, TableView},
    regex::LazyRegex,
    single::{Form, Pattern},
};
