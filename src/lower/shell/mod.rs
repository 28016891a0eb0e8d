//! Bash: parses code, and follows it as far as can be done without running anything.

mod builtins;
mod existence;
mod expand;
mod heredoc;
mod jumps;
mod lists;
mod operators;
mod outline;
mod parse;
mod pieces;
mod plain;
mod read;
mod scan;
mod simple;
mod state;
mod tree;
mod walk;
mod words;

pub use read::{builtin, line, script};
