//! What git says of the files in one part of a working tree. Paths start at its top.

use crate::text::Text;

/// The options of `git status` whose output [`Snapshot::new`] reads.
pub(super) const STATUS: [&str; 5] =
    ["status", "--porcelain=v1", "-z", "--no-renames", "--ignore-submodules=all"];
/// Likewise for the index. Status is silent on the files that git is told not to look at.
pub(super) const INDEX: [&str; 4] = ["ls-files", "-z", "-v", "--stage"];

pub(super) struct Snapshot {
    pub changes: Vec<Changed>,
    /// Untracked and ignored files, and whole folders of them.
    pub others: Vec<Text>,
    ignored: Vec<Text>,
    /// Sorted, as git keeps them.
    tracked: Vec<Tracked>,
}

pub(super) struct Changed {
    pub path: Text,
    /// The letters of `git status --short`.
    pub index: u8,
    pub tree: u8,
}

pub(super) struct Tracked {
    pub path: Text,
    pub is_submodule: bool,
    /// Git has been told to take it for unchanged.
    pub is_unwatched: bool,
}

impl Snapshot {
    pub fn new(status: &str, index: &str) -> Option<Self> {
        let (mut changes, mut others, mut ignored) = (Vec::new(), Vec::new(), Vec::new());
        for line in status.split_terminator('\0') {
            let path = Text::from(line.get(3..)?.trim_end_matches('/'));
            match *line.as_bytes() {
                [b'!', ..] => {
                    ignored.push(path.clone());
                    others.push(path);
                }
                [b'?', ..] => others.push(path),
                [index, tree, ..] => changes.push(Changed { path, index, tree }),
                _ => return None,
            }
        }
        ignored.sort();
        let tracked = index.split_terminator('\0').map(|line| {
            let (about, path) = line.split_once('\t')?;
            Some(Tracked {
                path: path.into(),
                is_submodule: about.get(2..8) == Some("160000"),
                is_unwatched: about.starts_with(|tag: char| tag == 'S' || tag.is_ascii_lowercase()),
            })
        });
        Some(Self { changes, others, ignored, tracked: tracked.collect::<Option<_>>()? })
    }

    /// The file at `path`, or those in that folder.
    pub fn tracked<'s>(&'s self, path: &'s str) -> impl Iterator<Item = &'s Tracked> {
        let first = self.tracked.partition_point(|file| file.path.as_str() < path);
        let alike =
            self.tracked[first..].iter().take_while(move |file| file.path.starts_with(path));
        alike.filter(move |file| holds(path, &file.path))
    }

    pub fn tracks(&self, path: &str) -> bool {
        self.tracked(path).next().is_some()
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        let folders = path.match_indices('/').filter_map(|(end, _)| path.get(..end));
        folders.chain([path]).any(|path| self.ignored.binary_search(&path.into()).is_ok())
    }
}

/// Whether `path` is `folder` or lies in it. The top is the empty path.
pub(super) fn holds(folder: &str, path: &str) -> bool {
    path.strip_prefix(folder)
        .is_some_and(|rest| folder.is_empty() || rest.is_empty() || rest.starts_with('/'))
}
