//! The options that every judging command shares, and the policy, workspace and facts they lead to.

use std::{
    env,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::Context as _;
use etcetera::{BaseStrategy, base_strategy::Xdg};
use toolpf::{Call, Context, Decision, Diagnostics, Machine, Policy, PolicyBuilder, Workspace};

use crate::project::{self, POLICY_FILE};

#[derive(clap::Args, Clone, Default)]
pub struct Options {
    /// The whole policy: a file or std:NAME [default: the user's file, then the project's; with
    /// neither, std:default]
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// The project root, which `.` means in a policy [default: found from this folder]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// The home folder, which `~` means [default: yours]
    #[arg(long, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// Judge calls on their text, without the file system or environment
    #[arg(long)]
    pub no_host: bool,
    /// A value for `fact` conditions; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_fact)]
    pub fact: Vec<(String, String)>,
}

fn parse_fact(fact: &str) -> Result<(String, String), &'static str> {
    let (key, value) = fact.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.into(), value.into()))
}

/// Where the user's own policy is, whether or not it exists.
pub fn user_policy() -> anyhow::Result<PathBuf> {
    Ok(folders()?.config_dir().join("toolpf").join(POLICY_FILE))
}

pub fn state_folder() -> anyhow::Result<PathBuf> {
    match env::var_os("TOOLPF_STATE").filter(|folder| !folder.is_empty()) {
        Some(folder) => Ok(project::absolute(folder.as_ref())),
        None => Ok(folders()?.state_dir().context("there is no state folder")?.join("toolpf")),
    }
}

fn folders() -> anyhow::Result<Xdg> {
    Xdg::new().context("the home folder is not known")
}

impl Options {
    /// The folder that holds the project's policy. `hint` is what the harness says it is.
    pub fn project(&self, hint: Option<&Path>) -> PathBuf {
        match (&self.root, hint) {
            (Some(root), _) => project::absolute(root),
            (None, Some(hint)) => project::around_session(&project::absolute(hint)),
            (None, None) => project::around(&project::absolute(".".as_ref())),
        }
    }

    /// The root for one call. Only without a host does the call's `cwd` count: the agent can move it.
    pub fn root(&self, hint: Option<&Path>, cwd: Option<&Path>) -> PathBuf {
        match cwd.or(hint) {
            Some(cwd) if self.no_host && self.root.is_none() => project::absolute(cwd),
            _ => self.project(hint),
        }
    }

    pub fn workspace(&self, hint: Option<&Path>, cwd: Option<&Path>) -> Workspace {
        self.workspace_at(&self.root(hint, cwd))
    }

    pub fn workspace_at(&self, root: &Path) -> Workspace {
        let home = self.home.as_deref().map(project::absolute).or_else(env::home_dir);
        home.into_iter().fold(Workspace::new(root), Workspace::home)
    }

    /// The facts for a call in `cwd`; later ones replace earlier ones.
    pub fn facts(&self, cwd: &Path) -> Vec<(String, String)> {
        let branch = (!self.no_host).then(|| project::branch(cwd)).flatten();
        branch
            .map(|branch| ("branch".into(), branch))
            .into_iter()
            .chain(self.fact.iter().cloned())
            .collect()
    }

    pub fn context(&self, cwd: &Path) -> Context<'static> {
        self.context_with(&self.facts(cwd))
    }

    pub fn context_with(&self, facts: &[(String, String)]) -> Context<'static> {
        let context = if self.no_host { Context::new() } else { Context::new().host(&Machine) };
        facts.iter().fold(context, |context, (key, value)| context.fact(key, value))
    }

    /// Compiles the policy for the project at `root`.
    pub fn load(&self, root: &Path) -> Loaded {
        let (user, own) = (user_policy().ok(), root.join(POLICY_FILE));
        let builder = || {
            // Protected even while absent: creating either file would change the policy.
            let protected =
                [state_folder().ok(), user.clone(), Some(own.clone())].into_iter().flatten();
            protected.fold(
                Policy::builder().loader(&Machine).workspace(&self.workspace_at(root)),
                PolicyBuilder::protect,
            )
        };
        if let Some(policy) = &self.policy {
            return Loaded(
                builder().file(policy).build().map_err(|errors| Broken { errors, rest: None }),
            );
        }
        let user_file = user.as_deref().filter(|file| exists(file));
        let without_project =
            || builder().file(user_file.unwrap_or("std:default".as_ref())).build();
        if !exists(&own) || user_file == Some(&own) {
            return Loaded(without_project().map_err(|errors| Broken { errors, rest: None }));
        }
        let whole =
            user_file.into_iter().fold(builder(), PolicyBuilder::file).project(&own).build();
        Loaded(whole.map_err(|errors| Broken { errors, rest: without_project().ok() }))
    }
}

/// A file that cannot be looked at counts as there, so that reading it fails aloud.
fn exists(file: &Path) -> bool {
    !file
        .symlink_metadata()
        .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
}

/// A policy, or why there is none. Either way it can judge a call.
pub struct Loaded(Result<Policy, Broken>);

struct Broken {
    errors: Diagnostics,
    /// What holds without the project's file, as an error in that must loosen nothing.
    rest: Option<Policy>,
}

impl Loaded {
    pub fn policy(&self) -> anyhow::Result<&Policy> {
        self.0.as_ref().map_err(|broken| broken.errors.clone().into())
    }

    pub fn decide(&self, call: &Call, context: &Context<'_>) -> Decision {
        let Broken { errors, rest } = match &self.0 {
            Ok(policy) => return policy.decide_with(call, context),
            Err(broken) => broken,
        };
        let faults: String =
            errors.iter().take(5).map(|error| format!("\n{}", error.summary())).collect();
        let cause =
            format!("the policy does not compile. `policy lint` shows how to mend it.{faults}");
        match rest {
            Some(policy) => policy.decide_with(call, context).with_failure(cause),
            None => Decision::failure(cause),
        }
    }
}
