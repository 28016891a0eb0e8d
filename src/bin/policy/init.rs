//! `policy init`: writes a first policy.

use std::{
    io::{self, ErrorKind, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, bail};

use crate::install::{Places, Scope, file, starter};
use toolpf::internal::project::POLICY_FILE;

/// Write a short policy that starts from the standard rules
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  policy init\n  policy init --user")]
pub struct Args {
    /// Write your own policy, which holds in every project
    #[arg(long, conflicts_with = "root")]
    user: bool,
    /// The project root [default: found from this folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let scope = if args.user { Scope::User } else { Scope::Project };
    let places = Places::to_change(args.root, scope)?;
    let path = if args.user { places.user_policy } else { places.root.join(POLICY_FILE) };
    let mut out = io::stdout().lock();
    match starter::write(&path, scope) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            // `install --user` writes the same file.
            let is_starter = file::read(&path).ok().flatten() == Some(starter::text(Scope::User));
            if !is_starter {
                bail!("{} already exists, and was left as it is", path.display());
            }
            writeln!(out, "{} is already written.", path.display())?;
        }
        written => {
            written.with_context(|| format!("cannot write {}", path.display()))?;
            writeln!(out, "Wrote {}", path.display())?;
        }
    }
    let scope = if args.user { " --user" } else { "" };
    writeln!(
        out,
        "Next, put it in force: `policy install claude{scope}`, or codex, gemini, copilot, cursor or opencode."
    )?;
    Ok(ExitCode::SUCCESS)
}
