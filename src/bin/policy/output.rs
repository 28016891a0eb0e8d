//! Writing to a terminal: when to use colour, and how to show text that is not ours.

use std::{
    env, fmt,
    io::{self, IsTerminal},
};

/// Whether standard output takes colour.
pub fn colour() -> bool {
    takes_colour(&io::stdout())
}

pub fn takes_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal()
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// `text` on one line, with control and invisible characters spelt out.
pub fn escaped(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        // `escape_debug` would also put a backslash before every quote and backslash.
        let plain = ['"', '\'', '\\'];
        text.split_inclusive(plain).try_for_each(|piece| {
            let body = piece.strip_suffix(plain).unwrap_or(piece);
            write!(f, "{}{}", body.escape_debug(), &piece[body.len()..])
        })
    })
}
