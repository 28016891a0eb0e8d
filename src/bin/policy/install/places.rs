//! Where each harness keeps its settings, for a project and for the user.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use toolpf::harness::Harness;

use crate::setup::Options;

/// Whose settings are meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Project,
    User,
}

/// The two folders that all settings are found from.
pub struct Places {
    pub root: PathBuf,
    pub home: PathBuf,
}

impl Places {
    /// The places of the project at `root`, by default the one around the working directory.
    pub fn find(root: Option<PathBuf>) -> anyhow::Result<Self> {
        let root = Options { root, ..Options::default() }.project(None);
        ensure!(root.is_dir(), "the project's root {} is not a folder", root.display());
        Ok(Self { root, home: env::home_dir().context("cannot find the home folder")? })
    }

    /// As [`find`](Self::find), for a command that writes the files of `scope`.
    pub fn to_change(root: Option<PathBuf>, scope: Scope) -> anyhow::Result<Self> {
        let is_meant = root.is_some() || scope == Scope::User;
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
        let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let moved = match (scope, harness) {
            (Scope::Project, Harness::Copilot) => Some(self.root.join(".github")),
            (Scope::Project, _) => Some(self.root.join(&dotted)),
            (Scope::User, Harness::Claude) => set("CLAUDE_CONFIG_DIR"),
            (Scope::User, Harness::Codex) => set("CODEX_HOME"),
            (Scope::User, Harness::Gemini) => set("GEMINI_CLI_HOME").map(|home| home.join(&dotted)),
            (Scope::User, Harness::Copilot) => set("COPILOT_HOME"),
            (Scope::User, Harness::OpenCode) => {
                let config = set("XDG_CONFIG_HOME").unwrap_or_else(|| self.home.join(".config"));
                Some(config.join("opencode"))
            }
            (Scope::User, _) => None,
        };
        moved.unwrap_or_else(|| self.home.join(dotted))
    }

    /// The file that `install` puts the hook in.
    pub fn hook_file(&self, harness: Harness, scope: Scope) -> PathBuf {
        self.folder(harness, scope).join(match harness {
            Harness::Claude | Harness::Gemini => "settings.json",
            Harness::Copilot => "hooks/toolpf.json",
            Harness::OpenCode => "plugins/toolpf.js",
            _ => "hooks.json",
        })
    }

    /// `path` as a person would type it from the project's root.
    pub fn short(&self, path: &Path) -> String {
        let in_project = path.strip_prefix(&self.root).map(Path::to_owned);
        let in_home = || path.strip_prefix(&self.home).map(|rest| Path::new("~").join(rest));
        let short = in_project.or_else(|_| in_home()).unwrap_or_else(|_| path.to_owned());
        crate::output::escaped(&short.to_string_lossy()).to_string()
    }
}
