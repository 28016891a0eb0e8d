//! The first policy of a project, or of a user.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use super::places::Scope;

const INTRODUCTION: &str = r#"Each action of a tool call goes down the rules in order:
# the last rule that matches decides, unless an earlier one says `quick`.
#
#   policy explain 'git push --force'    shows how a command is judged
#   policy lint                          checks this file and runs its samples
"#;

const TRUST: &str = r#"
# A project's policy.pf can only tighten this one. To let a project make exceptions, run
# `policy trust` in it, or name its root:
#
# trust { "~/work/app" }
"#;

const RULES: &str = r#"
# To make an exception to a standard rule, name it above this line:
#
# except std.drop-database exec "supabase db reset" because "It is rebuilt from seeds."
include "std:default"

# Your own rules go below. This is one; `warn` in place of `block` would put it on trial.
#
# block exec "npm publish" not flag "--dry-run"
#     label   no-publish
#     because "A published version cannot be taken back."
#     instead "Open a pull request; releases are made from CI."
#     catches "npm publish --access public"
#     spares  "npm publish --dry-run"
"#;

const SYSTEM: &str = r#"# What AI agents may do on this machine. It is judged by itself, beside the user's and the
# project's policies, and the stricter verdict wins. Nobody can approve past a `block` here.
include "std:self"
"#;

pub fn text(scope: Scope) -> String {
    match scope {
        Scope::Project => format!("# What AI agents may do here. {INTRODUCTION}{RULES}"),
        Scope::User => format!("# What AI agents may do anywhere. {INTRODUCTION}{TRUST}{RULES}"),
        Scope::System => SYSTEM.into(),
    }
}

/// Fails with `AlreadyExists` rather than replace a file.
pub fn write(path: &Path, scope: Scope) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    File::create_new(path)?.write_all(text(scope).as_bytes())
}
