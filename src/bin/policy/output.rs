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

/// Asks for a typed `yes`, and says `declined` to anything else.
pub fn confirm(
    out: &mut impl std::io::Write,
    question: &str,
    declined: &str,
) -> anyhow::Result<bool> {
    write!(out, "\n{question}")?;
    out.flush()?;
    let mut answer = String::new();
    anyhow::Context::context(std::io::stdin().read_line(&mut answer), "cannot read the answer")?;
    let is_yes = answer.trim() == "yes";
    if !is_yes {
        // The end of input leaves the cursor on the prompt's line.
        writeln!(out, "{}{declined}", if answer.ends_with('\n') { "" } else { "\n" })?;
    }
    Ok(is_yes)
}
