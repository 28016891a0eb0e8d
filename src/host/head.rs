//! What a working tree has checked out, read without running git.

use std::path::Path;

use super::Host;

/// `Some(None)` if its HEAD is detached, and `None` if `top` is no working tree that can be read.
pub(crate) fn branch_of(host: &dyn Host, top: &Path) -> Option<Option<String>> {
    let line = |file: &Path| String::from_utf8(host.read(file, 4096).ok()?).ok();
    let git = top.join(".git");
    // In a linked worktree or a submodule, `.git` is a file that names the real folder.
    let head = line(&git.join("HEAD"))
        .or_else(|| line(&top.join(line(&git)?.strip_prefix("gitdir:")?.trim()).join("HEAD")))?;
    let branch = head.trim().strip_prefix("ref: refs/heads/");
    // A repository that keeps its refs in a table has this in place of a name.
    (branch != Some(".invalid")).then(|| branch.map(str::to_owned))
}
