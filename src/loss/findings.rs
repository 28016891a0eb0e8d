//! What would be lost, and how a person is told.

use std::fmt;

use crate::{
    limits,
    text::{Quoted, Text},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Standing {
    #[default]
    InDoubt,
    Recoverable,
    Unrecoverable,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Loss {
    /// Tracked files, with changes that no commit holds.
    pub(super) changed: Vec<Text>,
    /// Files that git has no copy of.
    pub(super) unique: Vec<Text>,
    /// Repositories, with commits that no remote has.
    pub(super) repositories: Vec<Text>,
    pub(super) commits: usize,
    pub(super) stashes: usize,
    /// More may be lost than is listed.
    pub(super) is_in_doubt: bool,
}

impl Loss {
    pub fn standing(&self) -> Standing {
        match self.files() + self.commits + self.stashes {
            0 if self.is_in_doubt => Standing::InDoubt,
            0 => Standing::Recoverable,
            _ => Standing::Unrecoverable,
        }
    }

    pub(super) fn files(&self) -> usize {
        self.changed.len() + self.unique.len() + self.repositories.len()
    }

    /// Each thing that is lost, in no words that a message could change.
    #[cfg(feature = "guard")]
    pub fn parts(&self) -> impl Iterator<Item = String> {
        let files = self.changed.iter().chain(&self.unique).chain(&self.repositories);
        let counts = Some([self.commits, self.stashes]).filter(|counts| *counts != [0, 0]);
        files.map(Text::to_string).chain(counts.map(|counts| format!("{counts:?}")))
    }
}

/// As in "uncommitted changes in src/app.ts and 3 more files".
impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at_least = if self.files() >= limits::LOST_FILES { "at least " } else { "" };
        let list = |what: &str, paths: &[Text], [one, many]: [&str; 2]| {
            let first = Name(paths.first()?);
            Some(match paths.len() - 1 {
                0 => format!("{what} {first}"),
                1 => format!("{what} {first} and {at_least}1 more {one}"),
                more => format!("{what} {first} and {at_least}{more} more {many}"),
            })
        };
        let count = |count, [one, many]: [&str; 2]| match count {
            0 => None,
            1 => Some(format!("1 {one}")),
            _ => Some(format!("{count} {many}")),
        };
        let parts = [
            list("uncommitted changes in", &self.changed, ["file", "files"]),
            list("the only copy of", &self.unique, ["file", "files"]),
            list("commits that are only in", &self.repositories, ["repository", "repositories"]),
            count(
                self.commits,
                ["commit that is on no other branch", "commits that are on no other branch"],
            ),
            count(self.stashes, ["stash", "stashes"]),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
    }
}

/// Anyone may have named a file, so one that could pass for our words is quoted.
struct Name<'a>(&'a str);

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "./_-+@".contains(c);
        match self.0.len() <= 80 && self.0.chars().all(is_plain) {
            true => f.write_str(self.0),
            false => Quoted(self.0).fmt(f),
        }
    }
}
