//! Puts a policy together from files and texts.

use std::{fmt, path::Path, sync::Arc};

use super::Policy;
use crate::{
    call::Workspace,
    compile::{self, Inputs, Root},
    diagnostic::Diagnostics,
    host::Host,
};

impl Policy {
    /// Compiles `text`, which messages call `policy.pf`. It may include `std:` policies; to read
    /// files, use the [`builder`](Self::builder).
    ///
    /// # Errors
    ///
    /// Every fault in the text.
    pub fn compile(text: &str) -> Result<Self, Diagnostics> {
        Self::builder().source("policy.pf", text).build()
    }

    /// Starts a policy that is read from files, or made of several parts.
    pub fn builder<'a>() -> PolicyBuilder<'a> {
        PolicyBuilder::default()
    }
}

/// Joins parts into one ruleset, in the order that they are added. Each part has its own includes,
/// tables, tags and labels.
///
/// ```
/// use toolpf::{Files, Policy};
///
/// let files = Files::new().file("rules/git.pf", r#"ask exec "git push""#);
/// let policy = Policy::builder()
///     .loader(&files)
///     .file("std:default")
///     .source("rules/team.pf", r#"include "git.pf""#)
///     .build()?;
/// # Ok::<(), toolpf::Diagnostics>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct PolicyBuilder<'a>(Inputs<'a>);

impl<'a> PolicyBuilder<'a> {
    /// Reads files through `host`, usually [`Machine`](crate::Machine). Without one, only `std:`
    /// policies can be read.
    pub fn loader(mut self, host: &'a dyn Host) -> Self {
        self.0.host = Some(host);
        self
    }

    /// Names the project that `trust` is tested against. Messages then give the names of files
    /// relative to its root or home.
    pub fn workspace(mut self, workspace: &Workspace) -> Self {
        self.0.workspace = Some(workspace.clone());
        self
    }

    /// Adds policy text. Its includes are relative to the path `name`.
    pub fn source(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.0.roots.push(Root::Text { name: name.into(), text: text.into() });
        self
    }

    /// Adds a file, or a `std:` policy.
    pub fn file(mut self, path: impl AsRef<Path>) -> Self {
        self.0.roots.push(Root::File(path.as_ref().into()));
        self
    }

    /// Adds a file that came with the project. Unless an earlier part says `trust` for the
    /// [`workspace`](Self::workspace), it can only tighten: it cannot lift their refusals, `grant`,
    /// or touch their counters.
    pub fn project(mut self, path: impl AsRef<Path>) -> Self {
        self.0.roots.push(Root::Project(path.as_ref().into()));
        self
    }

    /// Adds a top-level file of a kind that only a guard has.
    #[cfg(feature = "guard")]
    pub(crate) fn root(mut self, root: Root) -> Self {
        self.0.roots.push(root);
        self
    }

    /// Leaves the policy's own files out of `<std.self>`, so that it can be compared with another.
    #[doc(hidden)]
    pub fn for_comparison(mut self) -> Self {
        self.0.hides_own_files = true;
        self
    }

    /// Adds a path, with all below it, to `<std.self>`. That table already holds the
    /// policy's own files.
    pub fn protect(mut self, path: impl AsRef<Path>) -> Self {
        self.0.protected.push(path.as_ref().into());
        self
    }

    /// Reads and compiles the parts.
    ///
    /// # Errors
    ///
    /// Every fault in any of them.
    pub fn build(self) -> Result<Policy, Diagnostics> {
        Ok(Policy { compiled: Arc::new(compile::compile(self.0)?) })
    }
}

impl fmt::Debug for PolicyBuilder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PolicyBuilder").field("parts", &self.0.roots).finish_non_exhaustive()
    }
}
