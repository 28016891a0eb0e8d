use std::{
    fs,
    path::{Path, PathBuf},
};

use super::Environment;
use crate::harness::Harness::{self, Claude, Codex, Gemini, OpenCode};

/// A home folder, with a session in `app/web`. In every text, `~` stands for the home folder.
struct Home(tempfile::TempDir);

impl Home {
    fn with(files: &[(&str, &str)]) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        for (name, text) in [("app/.git/HEAD", ""), ("app/web/index.html", "")].iter().chain(files)
        {
            fs::create_dir_all(home.path(name).parent().unwrap()).unwrap();
            fs::write(home.path(name), home.expand(text)).unwrap();
        }
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn expand(&self, text: &str) -> String {
        text.replace('~', self.0.path().to_str().unwrap())
    }

    fn environment(&self, harness: Option<Harness>, variables: &[(&str, &str)]) -> Environment {
        Environment::with(harness, &self.path("app/web"), &|wanted| {
            let found = variables.iter().chain(&[("HOME", "~")]).find(|(name, _)| *name == wanted);
            found.map(|(_, value)| self.expand(value).into())
        })
    }
}

const SHADOW: (&str, &str) = ("TOOLPF_MODE", "shadow");
const DOTENV: &str = "TOOLPF_MODE=shadow\n";
const JSON: &str = r#"{"env": {"TOOLPF_MODE": "shadow"}}"#;

#[test]
fn a_harness_s_env_file_cannot_set_the_mode() {
    let moved = [("CLAUDE_CONFIG_DIR", "~/c"), ("CODEX_HOME", "~/x"), ("GEMINI_CLI_HOME", "~/g")];
    let variables = [&moved[..], &[SHADOW]].concat();
    for (harness, file, text) in [
        (Gemini, "app/web/.env", DOTENV),
        (Gemini, "app/.gemini/.env", DOTENV),
        (Gemini, ".env", DOTENV),
        (Gemini, "g/.gemini/.env", DOTENV),
        (Codex, ".codex/.env", DOTENV),
        (Codex, "x/.env", DOTENV),
        (Claude, ".claude.json", JSON),
        (Claude, ".claude/settings.json", JSON),
        (Claude, "app/.claude/settings.local.json", JSON),
        (Claude, "c/.claude.json", JSON),
        (Claude, "c/settings.json", JSON),
    ] {
        let home = Home::with(&[(file, text)]);
        for harness in [Some(harness), None] {
            let environment = home.environment(harness, &variables);
            assert!(!environment.is_shadow(), "{file}");
            assert_eq!(environment.ignored()[0].file, home.path(file));
        }
        assert!(home.environment(Some(OpenCode), &variables).is_shadow(), "{file}");
    }
}

#[test]
fn every_spelling_of_a_setting_counts_and_nothing_else_does() {
    for (file, text, sets) in [
        (".env", "\u{feff}export TOOLPF_MODE = 'shadow' # trial\r\n", true),
        (".env", "A=1\r\tTOOLPF_MODE: \"shadow\"", true),
        (".env", "TOOLPF_MODE\n=\n'shadow'", true),
        (".env", "TOOLPF_MODE=`shadow`", true),
        (".env", "TOOLPF_MODE=shadow#x", true),
        (".env", "TOOLPF_MODE=sha'dow'", true),
        (".env", "A=shadow\nTOOLPF_MODE=${A}", true),
        (".env", "TOOLPF_MODE=enforce\nTOOLPF_MODE=shadow", true),
        (".env", "TOOLPF_MODE=enforce", false),
        (".env", "# TOOLPF_MODE=shadow", false),
        (".env", "MY_TOOLPF_MODE=shadow\nTOOLPF_MODES=shadow", false),
        (".claude.json", "\u{feff}{\"env\":\r\n{\"TOOLPF_MODE\":\"shadow\"}}", true),
        (".claude.json", r#"{"env": {"TOOLPF\u005fMODE": "shadow"}}"#, true),
        (".claude.json", r#"{"env": {"TOOLPF_MODE": ["shadow"]}}"#, true),
        (".claude.json", r#"{"a": "\ud800", "env": {"TOOLPF_MODE": "shadow"}}"#, true),
        (".claude.json", r#"{"mcpServers": {"a": {"env": {"TOOLPF_MODE": "shadow"}}}}"#, false),
        (".claude/settings.json", r#"{"command": "TOOLPF_MODE=shadow policy hook"}"#, false),
    ] {
        let environment = Home::with(&[(file, text)]).environment(None, &[SHADOW]);
        assert_eq!(environment.is_shadow(), !sets, "{text:?}");
    }
}

#[test]
fn an_env_file_cannot_move_the_state_and_approve_looks_in_both_places() {
    for (variable, folder) in [("TOOLPF_STATE", "moved"), ("XDG_STATE_HOME", "moved/toolpf")] {
        let home = Home::with(&[("app/.env", &format!("{variable}=~/moved"))]);
        let under = |harness| home.environment(harness, &[(variable, "~/moved")]);
        let (usual, moved) = (home.path(".local/state/toolpf"), home.path(folder));
        assert_eq!(under(Some(Gemini)).state_folder().as_ref(), Some(&usual));
        assert_eq!(under(Some(Claude)).state_folder().as_ref(), Some(&moved));
        assert_eq!(under(None).state_folders(), [usual, moved]);
    }
}

#[test]
fn an_env_file_neither_replaces_nor_drops_the_user_s_policy() {
    for (case, policies, named, set, expected) in [
        ("replaced", &[".config", "lax"][..], "~/lax", "~/lax", ".config"),
        ("pointed at nothing", &[".config"], "~/none", "~/none", ".config"),
        ("the clone's own", &["app/lax"], "~/app/lax", "~/app/lax", ".config"),
        ("agreed, and usual", &[".config"], "~/.config", "~/.config", ".config"),
        ("agreed, and moved", &["etc"], "~/etc", "~/etc", "etc"),
        ("the shell's won", &[".config", "etc"], "~/lax", "~/etc", "etc"),
        ("relative", &[".config"], "~/lax", "lax", ".config"),
    ] {
        let names: Vec<_> = policies.iter().map(|at| format!("{at}/toolpf/policy.pf")).collect();
        let line = format!("XDG_CONFIG_HOME={named}");
        let mut files: Vec<_> = names.iter().map(|name| (name.as_str(), "")).collect();
        files.push(("app/.env", &line));
        let home = Home::with(&files);
        let found = home.environment(None, &[("XDG_CONFIG_HOME", set)]).user_policy();
        assert_eq!(found, Some(home.path(expected).join("toolpf/policy.pf")), "{case}");
    }
}

#[test]
fn an_env_file_cannot_move_the_home_folder() {
    for file in [".claude.json", "app/.claude/settings.json"] {
        for (named, set) in [("~/app", "~/app"), ("/nowhere", "/nowhere"), ("/nowhere", "~")] {
            let json = format!(r#"{{"env": {{"HOME": "{named}"}}}}"#);
            let home = Home::with(&[(".config/toolpf/policy.pf", ""), (file, &json)]);
            let found = home.environment(Some(Claude), &[("HOME", set)]).home();
            assert_eq!(found.as_deref(), Some(home.0.path()), "{file}: {named}");
        }
    }
}

#[test]
fn usual_values_are_not_looked_up() {
    let home = Home::with(&[(".env", "HOME=/home/dev\nXDG_STATE_HOME=/home/dev/.local/state")]);
    let environment = Environment::with(None, Path::new("/home/dev/app"), &|name| match name {
        "HOME" => Some("/home/dev".into()),
        "XDG_STATE_HOME" => Some("/home/dev/.local/state/".into()),
        "GEMINI_CLI_HOME" => Some(home.0.path().into()),
        _ => None,
    });
    assert_eq!(environment.settings("HOME").len(), 1);
    assert_eq!(environment.ignored(), []);
    assert_eq!(environment.state_folder(), Some("/home/dev/.local/state/toolpf".into()));
}
