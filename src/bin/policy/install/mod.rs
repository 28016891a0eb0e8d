//! `policy install`: registers the hook with a harness, or takes it out.

pub mod file;
mod invocation;
mod layout;
mod places;
pub mod plugin;
pub mod settings;

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
pub use invocation::{Invocation, is_this_program};
pub use layout::Layout;
pub use places::{Places, Scope};
use settings::Settings;
use toolpf::{Diagnostics, Policy, Severity, harness::Harness};

use crate::{
    output,
    setup::{self, Loaded, Options},
};

/// Make a harness put every tool call to the policy
///
/// Adds `policy hook` to the harness's settings, and changes nothing else in them.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  policy install claude
  policy install codex --user --dry-run
  policy install gemini --remove")]
pub struct Args {
    /// The harness to guard
    #[arg(value_parser = PossibleValuesParser::new(Harness::ALL.iter().map(|harness| harness.name())).try_map(|name| name.parse::<Harness>()))]
    harness: Harness,
    /// Use your own settings, which hold in every project
    #[arg(long)]
    user: bool,
    /// Print the file as it would be, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take the hook out
    #[arg(long)]
    remove: bool,
    /// The project root [default: found from this folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

/// What a hook file should become.
struct Plan {
    /// `None` if there should be no file.
    text: Option<String>,
    /// What is left for the user to do or know.
    advice: Vec<String>,
    /// What the file has that makes its harness skip the hook.
    unreadable: Option<String>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let scope = if args.user { Scope::User } else { Scope::Project };
    let places = Places::to_change(args.root, scope)?;
    let path = places.hook_file(args.harness, scope);
    let name = places.short(&path);
    let untouched = || format!("{name} was left as it is");
    let old = file::read(&path).with_context(untouched)?;
    let plan = if args.remove {
        removal(args.harness, old.as_deref())
    } else {
        installation(args.harness, scope, old.as_deref(), &places)
    };
    let plan = plan.with_context(untouched)?;

    let mut out = io::stdout().lock();
    match (&plan.text, args.dry_run) {
        _ if plan.text == old && args.remove => writeln!(out, "The hook is not in {name}.")?,
        _ if plan.text == old => writeln!(out, "The hook is already in {name}.")?,
        (Some(text), true) => writeln!(out, "Would write {name}:\n{}", text.trim_end())?,
        (None, true) => writeln!(out, "Would delete {name}.")?,
        (Some(text), false) => {
            file::replace(&path, text).with_context(|| format!("cannot write {name}"))?;
            let done = if args.remove { "Removed the hook from" } else { "Installed the hook in" };
            writeln!(out, "{done} {name}.")?;
        }
        (None, false) => {
            fs::remove_file(&path).with_context(|| format!("cannot delete {name}"))?;
            writeln!(out, "Deleted {name}, which held only the hook.")?;
        }
    }
    if args.remove {
        return Ok(ExitCode::SUCCESS);
    }
    for advice in &plan.advice {
        writeln!(out, "- {advice}")?;
    }
    let status = lint(&places, &mut out)?;
    let Some(extras) = plan.unreadable else { return Ok(status) };
    writeln!(
        out,
        "The hook will NOT run yet: {} cannot read {name} while it has {extras}.",
        args.harness
    )?;
    Ok(ExitCode::FAILURE)
}

fn installation(
    harness: Harness,
    scope: Scope,
    old: Option<&str>,
    places: &Places,
) -> anyhow::Result<Plan> {
    // A project's settings go to other machines; a desktop app's PATH is not the shell's.
    let program = invocation::program_name(scope == Scope::Project)?;
    let mut invocation = Invocation::of(&program)?;
    let (mut advice, mut unreadable) = (Vec::new(), None);
    let text = match Layout::of(harness) {
        Some(layout) => {
            let settings = Settings::parse(old.unwrap_or_default())?;
            if let Some(hook) = settings.registered(layout.before).into_iter().next() {
                let runs_us =
                    hook.invocation.program(places).is_some_and(|path| is_this_program(&path));
                let keep = runs_us && !invocation.is_portable();
                invocation = if keep {
                    hook.invocation
                } else {
                    hook.invocation.with_program_of(&invocation)
                };
            }
            settings.register(&layout, &invocation)?;
            unreadable = settings.unreadable(&layout);
            settings.to_string()
        }
        None => {
            anyhow::ensure!(
                old.is_none_or(|old| plugin::program(old).is_some()),
                "it is not toolpf's plugin"
            );
            plugin::text(&program)
        }
    };
    if scope == Scope::Project {
        advice.push(String::from(if invocation.is_portable() {
            "Commit the file. Until a teammate has `policy` on their PATH, their agent's calls are refused."
        } else {
            "The hook names this program by its path. Before you commit the file, put `policy` on your PATH and install again."
        }));
    } else if !setup::user_policy()?.exists() {
        advice.push(String::from(
            "Run `policy init --user`. Until then, any project's policy.pf replaces the standard rules.",
        ));
    }
    advice.extend(trust_step(harness, scope).map(String::from));
    advice.push(format!("Restart {harness}, and run `policy doctor` to check the wiring."));
    Ok(Plan { text: Some(text), advice, unreadable })
}

fn removal(harness: Harness, old: Option<&str>) -> anyhow::Result<Plan> {
    let text = match (old, Layout::of(harness)) {
        (None, _) => None,
        (Some(old), None) => plugin::program(old).is_none().then(|| old.to_owned()),
        (Some(old), Some(layout)) => {
            let settings = Settings::parse(old)?;
            if settings.unregister(&layout) {
                // Of the settings files, only Copilot's is ours alone.
                (harness != Harness::Copilot || !settings.is_empty()).then(|| settings.to_string())
            } else {
                Some(old.to_owned())
            }
        }
    };
    Ok(Plan { text, advice: Vec::new(), unreadable: None })
}

/// What a harness wants from the user before it runs a new hook.
pub fn trust_step(harness: Harness, scope: Scope) -> Option<&'static str> {
    Some(match (harness, scope) {
        (Harness::Codex, Scope::User) => {
            "Codex silently skips the hook until you trust it in `/hooks`."
        }
        (Harness::Codex, Scope::Project) => {
            "Codex silently skips the hook until you trust this project, and the hook in `/hooks`."
        }
        (Harness::Gemini | Harness::Copilot | Harness::Cursor, Scope::Project) => {
            "The harness skips the hook until you trust this folder."
        }
        _ => return None,
    })
}

/// Shows what is wrong with the policy that the hook will enforce.
fn lint(places: &Places, out: &mut impl Write) -> anyhow::Result<ExitCode> {
    let findings = findings(&Options::default().load(&places.root))?;
    write!(out, "{}", findings.render(output::colour()))?;
    if findings.iter().any(|finding| finding.severity() == Severity::Error) {
        writeln!(out, "The policy has errors. Fix them before an agent runs.")?;
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

/// The policy's errors or, if it compiles, what lint finds in it.
pub fn findings(loaded: &Loaded) -> anyhow::Result<Diagnostics> {
    loaded.policy().map(Policy::lint).or_else(anyhow::Error::downcast)
}
