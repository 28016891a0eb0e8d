//! Writing to a terminal: when to use colour, and how to show text that is not ours.

use std::{
    env,
    io::{self, IsTerminal},
};

pub use toolpf::internal::escaped;

/// Whether standard output takes colour.
pub fn colour() -> bool {
    takes_colour(&io::stdout())
}

pub fn takes_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal()
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|term| term != "dumb")
}
