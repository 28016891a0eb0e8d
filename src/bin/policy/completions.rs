//! `policy completions`: a script that completes commands and options in the user's shell.

use std::{
    io::{self, Write},
    process::ExitCode,
};

/// Print a completion script for your shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(policy completions bash)
  policy completions fish > ~/.config/fish/completions/policy.fish")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> anyhow::Result<ExitCode> {
    // clap_complete panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "policy", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
