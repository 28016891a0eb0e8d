//! `policy doctor`: proves that the policy is sound, and that each harness is wired to it.

mod hooks;
mod native;
mod policy;
mod probe;
mod report;
mod variables;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use report::Section;
use toolpf::harness::Harness;

use crate::{
    install::{Places, switches},
    setup::Options,
};

/// Check that the policy is sound and that each harness is wired to it
///
/// Lists the policy's files, lints them, sends made-up calls through each installed hook, and
/// lists the harness's own settings that would overrule it. The calls are judged but never run, and
/// the ledger does not record them. Run it in the folder where you start the harness.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  policy doctor\n  policy doctor --root ~/src/app\n  policy doctor --format json"
)]
pub struct Args {
    /// The project root [default: found from this folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// A policy that is judged as the administrator's is; may be repeated
    #[arg(long, value_name = "FILE")]
    system_policy: Vec<PathBuf>,
    /// How to print what it finds
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A section for the policy and for each harness
    Human,
    /// One object, for collecting from many machines
    Json,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let places = Places::find(args.root)?;
    let guard =
        Options { system_policy: args.system_policy, ..Options::default() }.guard_at(&places.root);
    let mut sections =
        vec![policy::examine(&guard, &places), policy::examine_system(&guard, &places)];
    let mut unguarded = Vec::new();
    for &harness in Harness::ALL {
        let mut section = Section::new(harness.name());
        if let Some(hooks) = hooks::examine(harness, &places, &mut section) {
            for switch in switches::turned_off(harness, &places, &hooks) {
                section.problem(switch);
            }
            variables::examine(harness, &places, &mut section);
            native::examine(harness, &places, &mut section);
        } else {
            unguarded.push(harness.name());
        }
        sections.push(section);
    }
    if !unguarded.is_empty() {
        let mut section = Section::new("not installed");
        let advice =
            format!("{}: run `policy install HARNESS` for any that you use", unguarded.join(", "));
        if unguarded.len() == Harness::ALL.len() {
            section.problem(advice);
        } else {
            section.note(advice);
        }
        sections.push(section);
    }

    let mut out = io::stdout().lock();
    let problems: usize = sections.iter().map(Section::problems).sum();
    if args.format == Format::Json {
        let guarded = Harness::ALL.iter().map(|it| it.name()).filter(|it| !unguarded.contains(it));
        let report = serde_json::json!({
            "version": env!("CARGO_PKG_VERSION"),
            "root": guard.workspace().root().to_string_lossy(),
            "problems": problems,
            "policies": policy::files(guard.policy().ok()),
            "system_policies": policy::files(guard.system_policies().iter().flatten()),
            "harnesses": guarded.collect::<Vec<_>>(),
            "findings": sections.iter().flat_map(Section::as_json).collect::<Vec<_>>(),
        });
        writeln!(out, "{report}")?;
        return Ok(ExitCode::from(u8::from(problems > 0)));
    }
    for section in &sections {
        write!(out, "{section}")?;
    }
    match problems {
        0 => {
            writeln!(out, "No problems.")?;
            return Ok(ExitCode::SUCCESS);
        }
        1 => writeln!(out, "1 problem.")?,
        count => writeln!(out, "{count} problems.")?,
    }
    Ok(ExitCode::FAILURE)
}
