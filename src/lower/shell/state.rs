//! What one shell process keeps for itself. Its variables and functions are in the sink's scope.

use compact_str::format_compact;

use crate::{
    lower::sink::{Arg, Binding, Changes, Frame, Scoped, Sink},
    text::Text,
};

// Kept in the scope under names that no variable can have.
pub const FOLDER_STACK: &str = "..";
pub const ERREXIT: &str = "-e";
pub const PIPEFAIL: &str = "-o pipefail";
pub const ALLEXPORT: &str = "-a";

pub fn function_key(name: &str) -> Text {
    format_compact!("{name}()")
}

pub fn alias_key(name: &str) -> Text {
    format_compact!("{name}=")
}

/// The shell that is being followed.
pub struct Shell<'s, 'a> {
    pub sink: &'s mut Sink<'a>,
    pub state: State,
}

impl<'a> Scoped<'a> for Shell<'_, 'a> {
    fn sink(&mut self) -> &mut Sink<'a> {
        self.sink
    }
}

#[derive(Default)]
pub struct State {
    pub traps: Vec<Trap>,
    pub landings: Vec<Landing>,
    /// Inside a function, what to restore when it ends.
    pub locals: Option<Vec<(Text, Option<Binding>)>>,
    /// How many of the last operands of an `export` or its kin are already assigned.
    pub declared: usize,
    /// How many `exit` and `return` commands have been met.
    pub exits: usize,
    /// The words of the last `[[ ]]`, run together.
    pub condition: Text,
}

pub struct Trap {
    pub code: Arg,
    pub frame: Frame,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Return,
    Break,
    Continue,
}

/// The end of a function, loop or round of a loop.
pub struct Landing {
    pub jump: Jump,
    pub mark: usize,
    pub ways: Vec<Changes>,
}
