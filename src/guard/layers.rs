//! Finds the files that make a project's policy, and what still holds when one is broken.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

use super::project::POLICY_FILE;
use crate::{
    call::{Call, Workspace},
    context::Context,
    decision::Decision,
    diagnostic::Diagnostics,
    host::Machine,
    policy::{Policy, PolicyBuilder},
};

/// Where a guard's rules come from.
#[derive(Clone, Debug, Default)]
pub(super) enum Rules {
    /// The user's file, then the project's; with neither, `std:default`.
    #[default]
    Usual,
    File(PathBuf),
    Text(String),
    Compiled(Policy),
}

impl Rules {
    /// The file that stands for the usual ones, as it was given.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(file) => Some(file),
            _ => None,
        }
    }
}

/// A policy, or why there is none. Either way it can judge a call.
pub(super) struct Layers(Result<Policy, Broken>);

struct Broken {
    errors: Diagnostics,
    /// What holds without the project's file, as an error in that must loosen nothing.
    rest: Option<Policy>,
}

impl Layers {
    pub fn load(
        rules: &Rules,
        workspace: &Workspace,
        user: Option<&Path>,
        state: Option<&Path>,
    ) -> Self {
        let own = workspace.root().join(POLICY_FILE);
        let builder = || {
            // Protected even while absent: creating either file would change the policy.
            let protected = [state, user, Some(&own)].into_iter().flatten();
            protected.fold(
                Policy::builder().loader(&Machine).workspace(workspace),
                PolicyBuilder::protect,
            )
        };
        let alone =
            |policy: Result<_, _>| Self(policy.map_err(|errors| Broken { errors, rest: None }));
        match rules {
            Rules::Compiled(policy) => return Self(Ok(policy.clone())),
            Rules::File(file) => return alone(builder().file(file).build()),
            Rules::Text(text) => {
                return alone(builder().source(own.to_string_lossy(), text).build());
            }
            Rules::Usual => {}
        }
        let user = user.filter(|file| exists(file));
        let without_project = || builder().file(user.unwrap_or("std:default".as_ref())).build();
        if !exists(&own) || user == Some(&own) {
            return alone(without_project());
        }
        let whole = user.into_iter().fold(builder(), PolicyBuilder::file).project(&own).build();
        Self(whole.map_err(|errors| Broken { errors, rest: without_project().ok() }))
    }

    pub fn policy(&self) -> Result<&Policy, &Diagnostics> {
        self.0.as_ref().map_err(|broken| &broken.errors)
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

/// A file that cannot be looked at counts as there, so that reading it fails aloud.
fn exists(file: &Path) -> bool {
    !file
        .symlink_metadata()
        .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
}
