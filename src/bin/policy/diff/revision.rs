//! A repository's files as they were at one commit.

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use toolpf::{Host, Machine, internal::project};

use crate::setup;

pub struct Revision {
    top: PathBuf,
    tree: String,
}

impl Revision {
    /// The revision of the repository around this folder, and the file that `path` names in it.
    pub fn find(revision: &str, path: &str) -> Result<(Self, PathBuf)> {
        let here = setup::here();
        let top = here.ancestors().find(|folder| folder.join(".git").exists());
        let top = top.context("there is no such file, and this folder is in no git repository")?;
        let tree = Machine.git(
            top,
            &[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{revision}^{{tree}}"),
            ],
        );
        let tree = String::from_utf8(
            tree.ok().context("git knows no such revision; a shallow clone may lack it")?,
        )?;
        // As to git, a path starts at the top unless it starts with a dot.
        let base = if path.starts_with("./") || path.starts_with("../") { &here } else { top };
        let (revision, file) = (
            Self { top: top.into(), tree: tree.trim().into() },
            project::absolute(&base.join(path)),
        );
        let is_absent =
            revision.read(&file, 1).is_err_and(|error| error.kind() == ErrorKind::NotFound);
        ensure!(
            !is_absent,
            "that revision has no such file; for a new policy, compare with std:default"
        );
        Ok((revision, file))
    }
}

impl Host for Revision {
    /// A file outside the repository is read as it is now.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        const MOST_LINKS: usize = 40;
        let mut path = project::absolute(path);
        for _ in 0..MOST_LINKS {
            let Ok(name) = path.strip_prefix(&self.top) else { return Machine.read(&path, limit) };
            let name = format!(":(literal){}", name.to_string_lossy());
            let entry = Machine.git(&self.top, &["ls-tree", &self.tree, "--", &name])?;
            let entry = String::from_utf8_lossy(&entry);
            let [mode, "blob", id, ..] = entry.split_whitespace().collect::<Vec<_>>()[..] else {
                return Err(ErrorKind::NotFound.into());
            };
            let mut bytes = Machine.git(&self.top, &["cat-file", "blob", id])?;
            if mode != "120000" {
                bytes.truncate(limit);
                return Ok(bytes);
            }
            path = project::absolute(&path.with_file_name(&*String::from_utf8_lossy(&bytes)));
        }
        Err(io::Error::other("its links go round in a loop"))
    }
}
