//! `policy init`: writes a first policy.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, bail};

use crate::{
    install::{Places, Scope},
    project::POLICY_FILE,
    setup,
};

const STARTER: &str = r#"# What AI agents may do here. Each action of a tool call goes down the rules in order:
# the last rule that matches decides, unless an earlier one says `quick`.
#
#   policy explain 'git push --force'    shows how a command is judged
#   policy lint                          checks this file and runs its samples

# To make an exception to a standard rule, put a `pass quick` rule above this line.
include "std:default"

# Your own rules go below. This is one; `warn` in place of `block` would put it on trial.
#
# block exec "npm publish" not flag "--dry-run"
#     label   no-publish
#     because "A published version cannot be taken back."
#     instead "Open a pull request; releases are made from CI."
#     catches "npm publish --access public"
#     spares  "npm publish --dry-run"
"#;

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
    let path = if args.user {
        setup::user_policy()?
    } else {
        Places::to_change(args.root, Scope::Project)?.root.join(POLICY_FILE)
    };
    let cannot_write = || format!("cannot write {}", path.display());
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).with_context(cannot_write)?;
    }
    match File::create_new(&path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{} already exists, and was left as it is", path.display())
        }
        file => file
            .and_then(|mut file| file.write_all(STARTER.as_bytes()))
            .with_context(cannot_write)?,
    }
    let scope = if args.user { " --user" } else { "" };
    let mut out = io::stdout().lock();
    writeln!(out, "Wrote {}", path.display())?;
    writeln!(
        out,
        "Next, put it in force: `policy install claude{scope}`, or codex, gemini, copilot, cursor or opencode."
    )?;
    Ok(ExitCode::SUCCESS)
}
