//! What a policy's `describe` statement adds to the catalog.
//!
//! A description only adds actions. It never changes how a command's options are read, nor what a
//! file is taken to hold, or appending one could loosen a quick rule.

use crate::{action::Kind, pattern::Patterns, text::Text};

#[derive(Debug)]
pub(crate) struct Description {
    /// Whether `target` names tools (test it with `matches`) or commands (with `match_command`).
    pub is_tool: bool,
    pub target: Patterns,
    pub effects: Vec<Described>,
    /// It comes from a project's file that the user has not trusted.
    pub untrusted: bool,
    /// It is the standard library's, which can only guess at what an MCP tool is from its name.
    pub is_std: bool,
}

#[derive(Debug)]
pub(crate) struct Described {
    /// `None` gives the content of the description's writes.
    pub kind: Option<Kind>,
    pub place: Place,
}

/// Where the subject of a described action is found.
#[derive(Debug)]
pub(crate) enum Place {
    /// Each operand after those that the target names.
    Operands,
    /// The value of each option whose name matches.
    Flag(Patterns),
    /// The value at this dotted path of the tool's input; of an array, each element.
    Input(Text),
    /// This very path, URL, statement or command.
    Fixed(Text),
    /// Nowhere: these options take a value, which is therefore no operand.
    Skipped(Patterns),
}
