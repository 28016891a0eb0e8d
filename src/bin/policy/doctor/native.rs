//! A harness's own settings that overrule the policy: rules that refuse what it passes, and
//! switches that turn the hook off.

use std::path::{Path, PathBuf};

use toolpf::harness::Harness;

use super::{hooks::files_in, report::Section};
use crate::{
    import,
    install::{
        Places, Scope, file,
        settings::{self, Settings},
    },
    output::escaped,
};

const CLAUDE_MANAGED: [&str; 2] = [
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
];

/// `hooks` are the commands of ours that the harness has.
pub fn examine(harness: Harness, places: &Places, hooks: &[String], section: &mut Section) {
    if hooks.is_empty() {
        return;
    }
    let (user, project) =
        (places.folder(harness, Scope::User), places.folder(harness, Scope::Project));
    let both = |name: &str| vec![user.join(name), project.join(name)];
    let (switch_files, rule_files) = match harness {
        Harness::Claude => {
            let others = vec![project.join("settings.local.json")];
            let all =
                [both("settings.json"), others, CLAUDE_MANAGED.map(PathBuf::from).into()].concat();
            (all.clone(), all)
        }
        Harness::Codex => (
            both("config.toml"),
            both("rules").iter().flat_map(|folder| files_in(folder, "rules")).collect(),
        ),
        Harness::Gemini => {
            let system = Path::new("/etc/gemini-cli");
            let rules = [
                files_in(&user.join("policies"), "toml"),
                files_in(&system.join("policies"), "toml"),
            ];
            ([both("settings.json"), vec![system.join("settings.json")]].concat(), rules.concat())
        }
        Harness::Copilot => {
            let others = ["copilot/settings.json", "copilot/settings.local.json"]
                .map(|name| project.join(name));
            let own = vec![user.join("settings.json"), user.join("config.json")];
            ([own, others.into(), both("hooks/toolpf.json")].concat(), Vec::new())
        }
        Harness::OpenCode => {
            let configs =
                |folder: &Path| ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name));
            (Vec::new(), [configs(&user), configs(&places.root), configs(&project)].concat())
        }
        _ => return,
    };
    for path in existing(switch_files) {
        if let Some(switch) = off_switch(harness, &path, hooks) {
            section.problem(format!("{}: `{switch}` turns the hook off", places.short(&path)));
        }
    }
    for path in existing(rule_files) {
        list_refusals(&path, &places.short(&path), section);
    }
}

fn existing(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.retain(|path| path.is_file());
    paths.dedup();
    paths
}

/// The setting in the file at `path` that keeps our hooks from running.
fn off_switch(harness: Harness, path: &Path, hooks: &[String]) -> Option<&'static str> {
    let text = file::read(path).ok()??;
    if harness == Harness::Codex {
        let config: toml::Table = text.parse().ok()?;
        let enabled = config.get("features")?.get("hooks")?.as_bool()?;
        return (!enabled).then_some("features.hooks = false");
    }
    let settings = Settings::parse(&text).ok()?;
    let flag = |keys: &[&str]| Some(settings.get(keys)?.as_boolean_lit()?.value());
    let disabled = settings.get(&["hooksConfig", "disabled"]).and_then(|list| list.as_array());
    let disabled = disabled.map(|list| list.elements()).unwrap_or_default();
    let is_managed = CLAUDE_MANAGED.iter().any(|managed| path == Path::new(managed));
    let switches = [
        ("disableAllHooks", flag(&["disableAllHooks"]) == Some(true)),
        ("allowManagedHooksOnly", is_managed && flag(&["allowManagedHooksOnly"]) == Some(true)),
        ("hooksConfig.enabled", flag(&["hooksConfig", "enabled"]) == Some(false)),
        (
            "hooksConfig.disabled",
            disabled.iter().filter_map(settings::text).any(|name| hooks.contains(&name)),
        ),
    ];
    switches.into_iter().find_map(|(name, is_on)| is_on.then_some(name))
}

fn list_refusals(path: &Path, name: &str, section: &mut Section) {
    match import::refusals(path) {
        Ok(rules) if rules.is_empty() => {}
        Ok(rules) => {
            let lines: String = rules
                .iter()
                .map(|(verdict, rule)| format!("\n{verdict:5} {}", escaped(rule)))
                .collect();
            section.note(format!("{name} has rules that overrule a `pass`; `policy import` can move them into the policy:{lines}"));
        }
        Err(error) => {
            section.note(format!(
                "cannot list the rules in {name}: {}",
                escaped(&format!("{error:#}"))
            ));
        }
    }
}
