//! `policy lint`: compiles policies, looks for rules that mislead, and runs their samples.

pub mod roots;

use std::{
    collections::HashSet,
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use toolpf::{Diagnostics, Severity};

use crate::{output, project::POLICY_FILE, setup::Options};

/// Find mistakes in a policy, and run its samples
#[derive(clap::Args)]
#[command(after_help = "Examples:
  policy lint
  policy lint --strict rules/git.pf
  policy lint --format json policy.pf

A file that a policy.pf or another FILE includes is linted as part of it.
To silence a finding, put `# lint: allow NAME: reason` above its rule.
Exits with 1 if there is an error.")]
pub struct Args {
    /// Policy files, or std:NAME [default: the project's policy.pf, else std:default]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// How to print findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// With source lines and advice
    Human,
    /// One line each
    Short,
    /// One object, with a list of `findings`
    Json,
}

pub fn run(Args { mut files, format, strict }: Args) -> anyhow::Result<ExitCode> {
    let options = Options::default();
    let project = options.project(None);
    if files.is_empty() {
        files = roots::or_default([project.join(POLICY_FILE)]);
    }
    let roots = roots::of(&files, &project, &options.workspace_at(&project))?;
    let lint = |root: &roots::Root| {
        root.policy.as_ref().map_or_else(Diagnostics::clone, |policy| policy.lint())
    };
    let reports: Vec<_> = roots.iter().map(lint).collect();
    // Several policies may include one file.
    let mut seen = HashSet::new();
    let findings: Diagnostics =
        reports.iter().flatten().filter(|found| seen.insert(found.summary())).cloned().collect();
    let errors = findings.iter().filter(|finding| finding.severity() == Severity::Error).count();

    let mut out = BufWriter::new(io::stdout().lock());
    match format {
        Format::Human => {
            if !findings.is_empty() {
                writeln!(out, "{}", findings.render(output::colour()))?;
            }
            let names: Vec<_> = roots.iter().map(|root| root.name.as_str()).collect();
            writeln!(
                out,
                "{}: {}",
                output::escaped(&names.join(", ")),
                tally(errors, findings.len() - errors)
            )?;
        }
        Format::Short => {
            findings.iter().try_for_each(|finding| writeln!(out, "{}", finding.summary()))?
        }
        Format::Json => {
            writeln!(out, "{}", serde_json::json!({ "findings": findings.iter().as_slice() }))?
        }
    }
    out.flush()?;
    Ok(ExitCode::from(u8::from(errors > 0 || (strict && !findings.is_empty()))))
}

fn tally(errors: usize, warnings: usize) -> String {
    match (errors, warnings) {
        (0, 0) => "no findings".to_owned(),
        (_, 0) => counted(errors, "error"),
        (0, _) => counted(warnings, "warning"),
        _ => format!("{}, {}", counted(errors, "error"), counted(warnings, "warning")),
    }
}

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
