//! Where each harness keeps its settings: for a project, for the user and for the machine.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use toolpf::{
    harness::Harness,
    internal::{Environment, SYSTEM_POLICY},
};

use crate::setup::Options;

const CLAUDE_LOCAL: &str = "settings.local.json";
const PLUGIN: &str = "plugins/toolpf.js";

/// Whose settings are meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Project,
    User,
    /// The administrator's, for every user of the machine.
    System,
}

/// The folders that all settings are found from.
pub struct Places {
    pub root: PathBuf,
    /// Where a session would start: the root, or a folder below it.
    pub start: PathBuf,
    pub home: PathBuf,
    /// The user's own policy, whether or not it exists.
    pub user_policy: PathBuf,
    /// The folder that holds `etc` and `Library`.
    pub system: PathBuf,
}

impl Places {
    /// The places of the project at `root`, by default the one around the working directory.
    pub fn find(root: Option<PathBuf>) -> anyhow::Result<Self> {
        let here = env::current_dir().ok().filter(|_| root.is_none());
        let root = Options { root, ..Options::default() }.project();
        ensure!(root.is_dir(), "the project's root {} is not a folder", root.display());
        let start = here.filter(|here| here.starts_with(&root)).unwrap_or_else(|| root.clone());
        let environment = Environment::new(None, &start);
        let (home, user_policy) = (environment.home().zip(environment.user_policy()))
            .context("cannot find the home folder")?;
        Ok(Self { root, start, home, user_policy, system: "/".into() })
    }

    /// As [`find`](Self::find), for a command that writes the files of `scope`.
    pub fn to_change(root: Option<PathBuf>, scope: Scope) -> anyhow::Result<Self> {
        let is_meant = root.is_some() || scope != Scope::Project;
        let places = Self::find(root)?;
        ensure!(
            is_meant || places.root != places.home,
            "this is your home folder, not a project: add --user to cover every project"
        );
        Ok(places)
    }

    /// The folder of a harness's settings.
    pub fn folder(&self, harness: Harness, scope: Scope) -> PathBuf {
        let dotted = format!(".{harness}");
        let moved = match (scope, harness) {
            (Scope::Project, Harness::Copilot) => Some(self.root.join(".github")),
            (Scope::Project, _) => Some(self.root.join(&dotted)),
            (Scope::User, Harness::Claude) => set("CLAUDE_CONFIG_DIR"),
            (Scope::User, Harness::Codex) => set("CODEX_HOME"),
            (Scope::User, Harness::Gemini) => set("GEMINI_CLI_HOME").map(|home| home.join(&dotted)),
            (Scope::User, Harness::Copilot) => set("COPILOT_HOME"),
            (Scope::User, Harness::OpenCode) => {
                set("OPENCODE_CONFIG_DIR").or_else(|| Some(self.usual_opencode_folder()))
            }
            (Scope::User, _) => None,
            (Scope::System, _) => {
                let mut folders = self.managed_folders(harness).into_iter();
                if cfg!(target_os = "macos") { folders.next_back() } else { folders.next() }
            }
        };
        moved.unwrap_or_else(|| self.home.join(dotted))
    }

    /// OpenCode reads this one as well as any that `OPENCODE_CONFIG_DIR` names.
    pub fn usual_opencode_folder(&self) -> PathBuf {
        set("XDG_CONFIG_HOME").unwrap_or_else(|| self.home.join(".config")).join("opencode")
    }

    /// The files that `install` puts the hook in, the chief one first.
    pub fn hook_files(&self, harness: Harness, scope: Scope) -> Vec<PathBuf> {
        let folder = self.folder(harness, scope);
        let chief = folder.join(match harness {
            Harness::Claude if scope == Scope::System => "managed-settings.json",
            Harness::Copilot if scope == Scope::System => "policy.d/toolpf.json",
            Harness::Claude | Harness::Gemini => "settings.json",
            Harness::Copilot => "hooks/toolpf.json",
            Harness::OpenCode => PLUGIN,
            _ => "hooks.json",
        });
        match (harness, scope) {
            (Harness::Claude, Scope::Project) => {
                [chief].into_iter().chain(self.file_for_subfolders(harness)).collect()
            }
            (Harness::OpenCode, Scope::User) => {
                let mut present = vec![chief.clone(), self.usual_opencode_folder().join(PLUGIN)];
                present.retain(|path| path.exists());
                present.dedup();
                if present.is_empty() { vec![chief] } else { present }
            }
            _ => vec![chief],
        }
    }

    /// Every file of `scope` that may register the hook.
    pub fn files_with_hooks(&self, harness: Harness, scope: Scope) -> Vec<PathBuf> {
        let folder = self.folder(harness, scope);
        match (harness, scope) {
            (Harness::Copilot, Scope::Project | Scope::User) => {
                files_in(&folder.join("hooks"), "json")
            }
            (Harness::Claude, Scope::Project) => {
                vec![folder.join("settings.json"), folder.join(CLAUDE_LOCAL)]
            }
            _ => self.hook_files(harness, scope),
        }
    }

    /// For a harness that [reads only where it starts](reads_only_where_it_starts), the project's
    /// one file that it reads from anywhere.
    pub fn file_for_subfolders(&self, harness: Harness) -> Option<PathBuf> {
        // Claude Code takes its local settings from the root of the repository's main checkout.
        (harness == Harness::Claude && self.root.join(".git").is_dir() && self.root != self.home)
            .then(|| self.folder(harness, Scope::Project).join(CLAUDE_LOCAL))
    }

    /// The settings that an administrator gives a harness, on Linux and on macOS.
    pub fn managed_files(&self, harness: Harness) -> Vec<PathBuf> {
        let in_folder = |folder: PathBuf| {
            let named = |names: &[&str]| names.iter().map(|name| folder.join(name)).collect();
            match harness {
                Harness::Claude => [
                    named(&["managed-settings.json"]),
                    files_in(&folder.join("managed-settings.d"), "json"),
                ]
                .concat(),
                Harness::Codex => named(&[
                    "hooks.json",
                    "config.toml",
                    "managed_config.toml",
                    "requirements.toml",
                ]),
                Harness::Gemini => {
                    let settings = set("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
                        .unwrap_or_else(|| folder.join("settings.json"));
                    let defaults = set("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
                        .unwrap_or_else(|| settings.with_file_name("system-defaults.json"));
                    vec![defaults, settings]
                }
                Harness::Copilot => files_in(&folder.join("policy.d"), "json"),
                Harness::OpenCode => named(&["opencode.json", "opencode.jsonc"]),
                _ => named(&["hooks.json"]),
            }
        };
        existing(self.managed_folders(harness).into_iter().flat_map(in_folder))
    }

    /// Where the administrator's policy is, whether or not it exists.
    pub fn system_policy(&self) -> PathBuf {
        self.system.join(SYSTEM_POLICY.trim_start_matches('/'))
    }

    pub fn managed_folders(&self, harness: Harness) -> Vec<PathBuf> {
        let (linux, macos) = match harness {
            Harness::Claude => ("claude-code", Some("ClaudeCode")),
            Harness::Gemini => ("gemini-cli", Some("GeminiCli")),
            Harness::Copilot => ("github-copilot", None),
            Harness::Cursor => ("cursor", Some("Cursor")),
            Harness::OpenCode => ("opencode", Some("opencode")),
            _ => (harness.name(), None),
        };
        let macos = macos.map(|name| self.system.join("Library/Application Support").join(name));
        [self.system.join("etc").join(linux)].into_iter().chain(macos).collect()
    }

    /// `path` as a person would type it from the project's root.
    pub fn short(&self, path: &Path) -> String {
        let in_project = path.strip_prefix(&self.root).map(Path::to_owned);
        let in_home = || path.strip_prefix(&self.home).map(|rest| Path::new("~").join(rest));
        let short = in_project.or_else(|_| in_home()).unwrap_or_else(|_| path.to_owned());
        crate::output::escaped(&short.to_string_lossy()).to_string()
    }
}

/// Whether a session that starts in a sub-folder misses the settings at the project's root.
pub fn reads_only_where_it_starts(harness: Harness) -> bool {
    matches!(harness, Harness::Claude | Harness::Gemini)
}

/// The files of `folder` that have `extension`, by name.
pub fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension() == Some(extension.as_ref())).collect();
    paths.sort();
    paths
}

/// Those of `paths` that are files, each once.
pub fn existing(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_file() && !files.contains(&path) {
            files.push(path);
        }
    }
    files
}

fn set(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}
