//! Finds our hooks in a harness's settings, and checks how each is registered.

use std::{
    fs,
    path::{Path, PathBuf},
};

use toolpf::harness::Harness;

use super::{probe, report::Section};
use crate::{
    install::{self, Invocation, Layout, Places, Scope, file, plugin, settings::Settings},
    output::escaped,
};

/// Checks and probes each hook of ours, and returns their commands.
pub fn examine(harness: Harness, places: &Places, section: &mut Section) -> Vec<String> {
    let mut commands = Vec::new();
    for (scope, path) in hook_files(harness, places) {
        let name = places.short(&path);
        let found = file::read(&path).and_then(|text| match (text, Layout::of(harness)) {
            (None, _) => Ok(Vec::new()),
            (Some(text), Some(layout)) => in_settings(&text, &layout, &name, section),
            (Some(text), None) => in_plugin(&text, &name, section),
        });
        let found = found.unwrap_or_else(|error| {
            section.problem(format!("{name}: {}", escaped(&format!("{error:#}"))));
            Vec::new()
        });
        for (command, invocation) in found {
            probe::examine(harness, &invocation, places, &name, section);
            if let Some(step) = install::trust_step(harness, scope) {
                section.note(step);
            }
            commands.push(command);
        }
    }
    if commands.len() > 1 {
        section.note(format!("the hook is registered {} times; once is enough", commands.len()));
    }
    if let Some(gap) = outcome_gap(harness).filter(|_| !commands.is_empty()) {
        section.note(gap);
    }
    commands
}

/// Where a harness does not tell success from failure.
fn outcome_gap(harness: Harness) -> Option<&'static str> {
    Some(match harness {
        Harness::Codex => {
            "`on success` and `on failure` rely on Codex's transcript, which is not kept under `--ephemeral`;\n`on failure` fires only for commands"
        }
        Harness::OpenCode => {
            "`on failure` fires only for commands: no event tells of another tool's failure"
        }
        _ => return None,
    })
}

fn hook_files(harness: Harness, places: &Places) -> Vec<(Scope, PathBuf)> {
    let mut files = Vec::new();
    for scope in [Scope::User, Scope::Project] {
        let folder = places.folder(harness, scope);
        let paths = match (harness, scope) {
            (Harness::Copilot, _) => files_in(&folder.join("hooks"), "json"),
            (Harness::Claude, Scope::Project) => {
                vec![places.hook_file(harness, scope), folder.join("settings.local.json")]
            }
            _ => vec![places.hook_file(harness, scope)],
        };
        // A project whose root is the home folder has the user's files for its own.
        let new: Vec<_> =
            paths.into_iter().filter(|path| files.iter().all(|(_, seen)| seen != path)).collect();
        files.extend(new.into_iter().map(|path| (scope, path)));
    }
    files
}

/// The files of `folder` that have `extension`, by name.
pub fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension() == Some(extension.as_ref())).collect();
    paths.sort();
    paths
}

type Found = anyhow::Result<Vec<(String, Invocation)>>;

fn in_settings(text: &str, layout: &Layout, name: &str, section: &mut Section) -> Found {
    let settings = Settings::parse(text)?;
    let hooks = settings.registered(layout.before);
    if hooks.is_empty() {
        return Ok(Vec::new());
    }
    if let Some(extras) = settings.unreadable(layout) {
        section.problem(format!(
            "{name} has {extras}, which the harness cannot read, so the hook does not run"
        ));
    }
    let mut fault =
        |fault: &str| section.problem(format!("{name}: {fault}; install again to mend it"));
    if !hooks.iter().any(|hook| hook.sees_every_call()) {
        fault("the hook is not asked about every call");
    }
    if !hooks.iter().all(|hook| hook.fails_closed(layout)) {
        fault("a call would run if the hook failed");
    }
    for event in layout.after.iter().filter(|event| settings.registered(event).is_empty()) {
        fault(&format!("the hook is not told of {event}, so it cannot follow how calls end"));
    }
    Ok(hooks.into_iter().map(|hook| (hook.command(), hook.invocation)).collect())
}

fn in_plugin(text: &str, name: &str, section: &mut Section) -> Found {
    let Some(program) = plugin::program(text) else { return Ok(Vec::new()) };
    if !plugin::is_current(text, &program) {
        section.problem(format!(
            "{name} is edited or out of date, and a plugin with an error is skipped; install again"
        ));
    }
    let invocation = Invocation::of(&program)?;
    Ok(vec![(invocation.to_string(), invocation)])
}
