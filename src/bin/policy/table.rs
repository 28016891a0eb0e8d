//! `policy table`: the compiled decision table.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use crate::setup::{self, Options};

/// Print the compiled table: every rule in order, with includes and anchors resolved
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  policy table\n  policy table --policy std:git")]
pub struct Args {
    /// The whole policy: a file or std:NAME [default: the one in force here]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The project root [default: found from this folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// A policy that is judged as the administrator's is; may be repeated
    #[arg(long, value_name = "FILE")]
    system_policy: Vec<PathBuf>,
}

pub fn run(Args { policy, root, system_policy }: Args) -> anyhow::Result<ExitCode> {
    let options = Options { policy, root, system_policy, ..Options::default() };
    let guard = options.guard();
    let mut out = BufWriter::new(io::stdout().lock());
    write!(out, "{}", setup::policy(&guard)?.table())?;
    for system in guard.system_policies().iter().flatten() {
        write!(out, "\nThe system's policy, which is judged by itself:\n{}", system.table())?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
