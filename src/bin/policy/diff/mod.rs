//! `policy diff`: what a change to a policy lets through, with a call that shows it.

mod print;
mod revision;

use std::{
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use toolpf::{
    Host, Machine, Policy, PolicyBuilder, Workspace,
    internal::{diff, project},
};

use self::revision::Revision;
use crate::setup::{self, Options};

/// Show what a change to a policy loosens and tightens, over all calls
///
/// For each change it gives a call that the two policies decide differently. No call is ever run.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  policy diff HEAD:policy.pf policy.pf
  policy diff --format markdown origin/main:policy.pf policy.pf
  policy diff std:default policy.pf

Exits with 0 only if it has proved that nothing is loosened, and else with 1.")]
pub struct Args {
    /// The policy before: a file, REV:PATH as git spells it, or std:NAME
    old: String,
    /// The policy after
    new: String,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// The project root, which `.` means in both [default: found from this folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// The home folder, which `~` means [default: yours]
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For a terminal
    Human,
    /// One object a line, and last a summary
    Json,
    /// For a pull request
    Markdown,
}

pub fn run(Args { old, new, format, root, home }: Args) -> Result<ExitCode> {
    let options = Options { root, home, ..Options::default() };
    let workspace = options.workspace_at(&options.project());
    let found = diff::compare(&load(&old, &workspace)?, &load(&new, &workspace)?, &workspace);
    let mut out = BufWriter::new(io::stdout().lock());
    match format {
        Format::Human => print::human(&mut out, &found)?,
        Format::Json => print::json(&mut out, &found)?,
        Format::Markdown => print::markdown(&mut out, &found)?,
    }
    out.flush()?;
    Ok(ExitCode::from(u8::from(!print::is_safe(&found))))
}

fn load(name: &str, workspace: &Workspace) -> Result<Policy> {
    let build = |host: &dyn Host, file: &Path| {
        let state = setup::store().ok().and_then(|store| store.folder().map(Path::to_owned));
        let own =
            [Some(workspace.root().join(project::POLICY_FILE)), setup::user_policy().ok(), state];
        let builder = Policy::builder().loader(host).workspace(workspace).for_comparison();
        Ok(own.into_iter().flatten().fold(builder, PolicyBuilder::protect).file(file).build()?)
    };
    match name.split_once(':').filter(|(start, _)| *start != "std" && !Path::new(name).exists()) {
        Some((revision, path)) => {
            let shown = crate::output::escaped(name);
            let (revision, file) =
                Revision::find(revision, path).with_context(|| format!("cannot read {shown}"))?;
            build(&revision, &file)
        }
        None => build(&Machine, name.as_ref()),
    }
}
