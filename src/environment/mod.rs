//! The variables that set the guard's mode, and say where the user's policy and the state are.
//!
//! A harness adds the variables of its env files to those of the user's shell, and such a file may
//! come from a clone or from an agent. So a variable is ignored if one of them could have given it
//! its value. No file is read while every variable is unset or has its usual value.

mod files;
mod home;
#[cfg(test)]
mod tests;

use std::{
    env,
    ffi::OsString,
    fmt,
    path::{self, Path, PathBuf},
};

use files::EnvFiles;
pub use files::Setting;

use crate::harness::Harness;

const MODE: &str = "TOOLPF_MODE";
const STATE: &str = "TOOLPF_STATE";
const CONFIG_HOME: &str = "XDG_CONFIG_HOME";
const STATE_HOME: &str = "XDG_STATE_HOME";
const HOME: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };

const USUAL_CONFIG_HOME: &str = ".config";
const USUAL_STATE_HOME: &str = ".local/state";
const POLICY: &str = "toolpf/policy.pf";

/// What the variables of this process say, less what a harness's env files put there.
#[derive(Clone, Debug)]
pub struct Environment {
    home: Option<PathBuf>,
    user_policy: Option<PathBuf>,
    state_folder: Option<PathBuf>,
    state_candidates: Vec<PathBuf>,
    is_shadow: bool,
    ignored: Vec<Ignored>,
    files: EnvFiles,
}

/// A variable that has no effect, because an env file names it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ignored {
    /// The variable's name.
    pub variable: &'static str,
    /// The env file.
    pub file: PathBuf,
}

impl Environment {
    /// The variables that it reads.
    pub const VARIABLES: [&'static str; 5] = [MODE, STATE, CONFIG_HOME, STATE_HOME, HOME];

    /// For a session of `harness`, or of any harness, that began in the absolute folder `start`.
    pub fn new(harness: Option<Harness>, start: &Path) -> Self {
        Self::with(harness, start, &|name| match name {
            HOME => env::home_dir().map(PathBuf::into_os_string),
            _ => env::var_os(name),
        })
    }

    fn with(
        harness: Option<Harness>,
        start: &Path,
        variable: &dyn Fn(&str) -> Option<OsString>,
    ) -> Self {
        let given = |name: &str| variable(name).filter(|text| !text.is_empty()).map(PathBuf::from);
        let said_home = given(HOME);
        let doubtful_home = said_home.as_deref().filter(|said| !home::is_usual(said, start));
        let likely_home =
            doubtful_home.and_then(|_| home::likely(start, given("USER"), &usual_policy));
        let homes = said_home.iter().chain(&likely_home).cloned().collect();
        let files = EnvFiles::new(harness, start, homes, &given);

        let mut ignored = Vec::new();
        let mut is_ignored = |variable: &'static str, value: &Path| {
            // Giving up the home folder costs too much to do it on a suspicion.
            let gives = |setting: &Setting| match &setting.value {
                Some(named) => Path::new(named) == value,
                None => variable != HOME,
            };
            let file = files.settings(variable).find(gives).map(|setting| setting.file);
            file.map(|file| ignored.push(Ignored { variable, file })).is_some()
        };

        let home = match doubtful_home {
            Some(said) if likely_home.as_deref() != Some(said) && is_ignored(HOME, said) => {
                likely_home
            }
            _ => said_home,
        };
        let usual = |folder| home.as_ref().map(|home| home.join(folder));
        // By the XDG specification, a relative path is void.
        let moved = |name, folder| {
            given(name).filter(|path| path.is_absolute() && Some(path) != usual(folder).as_ref())
        };

        let config_home = moved(CONFIG_HOME, USUAL_CONFIG_HOME).filter(|folder| {
            home.as_ref().is_some_and(|home| holds_only_policy(folder, home, start))
                || !is_ignored(CONFIG_HOME, folder)
        });
        let user_policy = config_home.or(usual(USUAL_CONFIG_HOME)).map(|home| home.join(POLICY));

        let (state, state_home) = (given(STATE), moved(STATE_HOME, USUAL_STATE_HOME));
        let below = |state_home: PathBuf| state_home.join("toolpf");
        let whole = |folder: PathBuf| path::absolute(&folder).unwrap_or(folder);
        let usual_state = usual(USUAL_STATE_HOME).map(below);
        let state_folder = (state.clone().filter(|folder| !is_ignored(STATE, folder)).map(whole))
            .or_else(|| state_home.clone().filter(|path| !is_ignored(STATE_HOME, path)).map(below))
            .or_else(|| usual_state.clone());
        let state_candidates =
            [state.map(whole), state_home.map(below), usual_state].into_iter().flatten().collect();

        // Any other value enforces: a typo must not disarm the guard.
        let is_shadow = given(MODE)
            .is_some_and(|mode| mode.as_os_str() == "shadow" && !is_ignored(MODE, &mode));
        Self { home, user_policy, state_folder, state_candidates, is_shadow, ignored, files }
    }

    /// The user's home folder.
    pub fn home(&self) -> Option<PathBuf> {
        self.home.clone()
    }

    /// Where the user's own policy is, whether or not it exists.
    pub fn user_policy(&self) -> Option<PathBuf> {
        self.user_policy.clone()
    }

    /// Where sessions, approvals and the ledger are kept.
    pub fn state_folder(&self) -> Option<PathBuf> {
        self.state_folder.clone()
    }

    /// [`state_folder`](Self::state_folder), then every other that a hook started from this shell
    /// may have chosen: under another harness, or in another folder, it met other env files.
    pub fn state_folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for folder in self.state_folder.iter().chain(&self.state_candidates) {
            if !folders.contains(folder) {
                folders.push(folder.clone());
            }
        }
        folders
    }

    /// Whether refusals are only to be recorded.
    pub fn is_shadow(&self) -> bool {
        self.is_shadow
    }

    /// The variables that are set, and have no effect.
    pub fn ignored(&self) -> &[Ignored] {
        &self.ignored
    }

    /// Each place where an env file sets `variable`, whether or not this process has it.
    pub fn settings(&self, variable: &str) -> Vec<Setting> {
        self.files.settings(variable).collect()
    }
}

impl fmt::Display for Ignored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.to_string_lossy();
        write!(f, "{} is ignored, because {} sets it", self.variable, file.escape_debug())
    }
}

fn usual_policy(home: &Path) -> PathBuf {
    home.join(USUAL_CONFIG_HOME).join(POLICY)
}

/// Whether `config_home` holds the user's only policy, in their home and outside the project.
/// Ignoring it then would let an env file drop that policy just by agreeing with the shell.
#[inline(never)]
fn holds_only_policy(config_home: &Path, home: &Path, start: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if usual_policy(home).exists() || !config_home.join(POLICY).exists() {
        return false;
    }
    let (config_home, home, start) = (real(config_home), real(home), real(start));
    let mut projects = (start.ancestors().take_while(|folder| !home.starts_with(folder)))
        .filter(|&folder| folder == start || folder.join(".git").exists());
    config_home.starts_with(&home) && !projects.any(|project| config_home.starts_with(project))
}
