//! What the evaluator is given, and what it finds.

use std::{ops::Range, sync::Arc};

use crate::{action::Kind, limits::EXPANSION, stakes::Change, text::Text};

/// A number that tells a file from any other, and its text.
pub(super) type Imported = (usize, Arc<str>);

/// What the code can learn as it starts. Any of it may hold the marks of [`crate::text`].
pub(super) struct Surroundings<'a> {
    pub cwd: &'a str,
    pub home: &'a str,
    /// The script's absolute path; `None` for inline code.
    pub file: Option<&'a str>,
    /// The arguments after the script or the code.
    pub arguments: &'a [Text],
    /// An environment variable, if it is known.
    pub variable: &'a dyn Fn(&str) -> Option<Text>,
    /// The project's file at a path.
    pub open: &'a dyn Fn(&str) -> Option<Imported>,
}

impl Surroundings<'_> {
    /// Whether an argument names the function that `definition` starts with, as `reset-db` names
    /// `def cmd_reset_db`. That is how a command-line library picks which one to call.
    pub fn asks_for(&self, definition: &str) -> bool {
        let start = definition.get(..definition.floor_char_boundary(EXPANSION)).unwrap_or_default();
        let head = start.split(['(', '\n']).next().unwrap_or_default();
        let name = head.rsplit(' ').next().unwrap_or_default();
        let name =
            ["cmd_", "do_", "run_"].iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name);
        self.arguments.iter().take(EXPANSION).any(|word| word.replace('-', "_") == name)
    }
}

/// One effect, and the bytes of the code that spell it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Finding {
    /// The number of the imported file that it is in.
    pub file: Option<usize>,
    pub range: Range<usize>,
    pub effect: Effect,
}

/// Computed parts of any text here are [`crate::text::UNKNOWN`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Effect {
    /// A read, write or delete. `path` is already resolved.
    File {
        kind: Kind,
        path: Text,
        recursive: bool,
        content: Option<String>,
        change: Change,
    },
    /// A rename, which is judged as `mv` is. Both paths are already resolved.
    Move {
        from: Text,
        to: Text,
    },
    /// A command line for `sh -c`, in the absolute folder `cwd`.
    Shell {
        command: String,
        cwd: Text,
    },
    /// A program run with no shell.
    Exec {
        argv: Vec<Text>,
        cwd: Text,
    },
    Fetch {
        url: String,
        method: Option<Text>,
    },
    Sql {
        statements: String,
    },
    /// Code that is computed and then run, as by `eval`.
    Dynamic,
}
