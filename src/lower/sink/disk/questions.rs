//! The questions that lowering puts to the host. Without one, every answer is "not known".

use std::{
    cell::{OnceCell, RefCell},
    fmt::Display,
    io::{self, ErrorKind},
    path::Path,
    rc::Rc,
    sync::Arc,
};

use compact_str::format_compact;
use rustc_hash::FxHashMap;

use crate::{
    call::Workspace,
    host::{FileKind, Host},
    limits,
    lower::sink::budget::Limit,
    path,
    text::{DEEP, Quoted, Text, UNKNOWN, WILD},
};

/// Some text of a file, and what takes its place.
pub type Hunk = (String, String);

/// What one name in a path turns out to be.
#[derive(Clone)]
pub(super) enum Step {
    Plain,
    Link(Text),
    /// It is absent or not known, as is all below it.
    End,
}

pub struct Disk<'a> {
    pub(in crate::lower::sink) host: Option<&'a dyn Host>,
    pub(super) workspace: &'a Workspace,
    /// What the call has changed in each file so far, in case it goes on to run one.
    pub edits: FxHashMap<Text, Vec<Rc<[Hunk]>>>,
    failure: OnceCell<String>,
    /// What the host has said of each path that might have been a link.
    pub(super) steps: RefCell<FxHashMap<Text, Step>>,
    pub(super) real_root: OnceCell<Option<Arc<str>>>,
    pub(super) real_home: OnceCell<Option<Arc<str>>>,
    worktrees: OnceCell<Vec<Arc<str>>>,
    folds_case: OnceCell<bool>,
}

impl<'a> Disk<'a> {
    pub fn new(host: Option<&'a dyn Host>, workspace: &'a Workspace) -> Self {
        let (edits, failure, steps, real_root, real_home, worktrees, folds_case) =
            Default::default();
        Self { host, workspace, edits, failure, steps, real_root, real_home, worktrees, folds_case }
    }

    pub fn take_failure(&mut self) -> Option<String> {
        self.failure.take()
    }

    pub(super) fn ask<T>(
        &self,
        path: &str,
        question: impl FnOnce(&dyn Host, &Path) -> io::Result<T>,
    ) -> io::Result<T> {
        let host = self.host.filter(|_| !path.contains([UNKNOWN, WILD, DEEP]));
        question(host.ok_or(ErrorKind::Unsupported)?, Path::new(path)).inspect_err(|error| {
            if !is_missing(error) && !is_withheld(error) {
                self.fail(path, error);
            }
        })
    }

    fn fail(&self, path: &str, error: &io::Error) {
        self.failure.get_or_init(|| format!("{} cannot be read: {error}", Quoted(path)));
    }

    fn fail_with(&self, path: &str, cause: impl Display) {
        self.failure.get_or_init(|| format!("{}: {cause}", Quoted(path)));
    }

    /// Up to `limit` bytes of a file that may or may not be there.
    pub fn text(&self, path: &str, limit: usize) -> Option<String> {
        let bytes = self.ask(path, |host, path| host.read(path, limit)).ok()?;
        Some(decode(&bytes))
    }

    /// A file that is about to be run, so that failing to read it fails the call.
    pub fn code(&self, path: &str) -> Option<String> {
        let text = match self.ask(path, |host, path| host.read(path, limits::SEARCHED_BYTES)) {
            Ok(bytes) if bytes.len() > limits::CODE_BYTES => {
                self.fail_with(path, Limit::Size);
                // No more of it can be told to be code once data starts.
                decode(&bytes).split(UNKNOWN).next().map(Into::into)
            }
            Ok(bytes) => {
                let text = decode(&bytes);
                if text.bytes().take(4).filter(|byte| *byte == 0).count() > 1 {
                    self.fail_with(path, "it is neither UTF-8, nor UTF-16 with a byte order mark");
                }
                Some(text)
            }
            Err(error) => {
                if is_withheld(&error) {
                    self.fail(path, &error);
                }
                None
            }
        };
        let Some(edits) = self.edits.get(path) else { return text };
        Some(edited(&text.unwrap_or_default(), edits.iter().flat_map(|hunks| hunks.iter())))
    }

    pub fn kind(&self, path: &str) -> io::Result<FileKind> {
        self.ask(path, |host, path| host.kind(path))
    }

    /// Whether `path` is a folder or a link to one; `None` if it is absent or that is not known.
    pub fn is_folder(&self, path: &str) -> Option<bool> {
        let kind = match self.kind(path).ok()? {
            FileKind::Link => self.kind(&self.real(path)?).ok()?,
            kind => kind,
        };
        Some(kind == FileKind::Folder)
    }

    /// Whether the host says that there is no such path.
    pub fn is_absent(&self, path: &str) -> bool {
        self.kind(path).is_err_and(|error| {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        })
    }

    pub fn entries(&self, folder: &str, limit: usize) -> io::Result<Vec<(String, FileKind)>> {
        self.ask(folder, |host, folder| host.entries(folder, limit))
    }

    /// What `.` means for `path`, where that is not the workspace's root: the linked worktree that
    /// holds it, or the root under its real name.
    pub fn worktree(&self, path: &str) -> Option<Arc<str>> {
        self.host?;
        let holding = self.other_roots(path).filter(|root| path::below(root, path).is_some());
        holding.max_by_key(|root| root.len()).cloned()
    }

    /// The folders besides the workspace's root that `.` may mean at or below `path`.
    pub fn other_roots(&self, path: &str) -> impl Iterator<Item = &Arc<str>> {
        let root = &*self.workspace.root;
        let worktrees = self.worktrees.get_or_init(|| {
            let folder = format_compact!("{root}/.git/worktrees");
            let records = self.entries(&folder, limits::WORKTREES).unwrap_or_default();
            records.iter().filter_map(|(name, _)| self.linked(&folder, name)).collect()
        });
        worktrees.iter().chain(path::below(root, path).map_or_else(|| self.real_root(), |_| None))
    }

    /// The worktree that git's record `name` describes, if that points back.
    fn linked(&self, records: &str, name: &str) -> Option<Arc<str>> {
        const LINE: usize = 4096;
        let record = format_compact!("{records}/{name}");
        let line = self.text(&format_compact!("{record}/gitdir"), LINE)?;
        let link = path::resolve(&record, line.trim());
        let worktree = self.familiar(link.strip_suffix("/.git")?.into());
        let points_back = path::file_name(self.text(&link, LINE)?.trim()) == name;
        (points_back && path::below(&worktree, &self.workspace.root).is_none())
            .then(|| worktree.as_str().into())
    }

    pub fn folds_case(&self) -> bool {
        let root = Path::new(&*self.workspace.root);
        *self.folds_case.get_or_init(|| {
            self.workspace.is_windows() || self.host.is_some_and(|host| host.folds_case(root))
        })
    }
}

/// Whether the error only says that there is no such thing to look at.
fn is_missing(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, IsADirectory, NotADirectory, NotFound, Unsupported};
    matches!(error.kind(), NotFound | Unsupported | IsADirectory | NotADirectory | InvalidFilename)
}

/// Whether there is something that we may not read, or a pipe or device that we must not.
fn is_withheld(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::InvalidInput)
}

/// UTF-8, unless a byte order mark says UTF-16.
fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// `text` with `hunks` applied in one pass. From the first that has no place, they go at the end.
fn edited<'h>(mut text: &str, hunks: impl Iterator<Item = &'h Hunk>) -> String {
    let mut out = String::new();
    for (old, new) in hunks {
        match text.split_once(old.as_str()).filter(|_| !old.is_empty()) {
            Some((before, after)) => {
                out.extend([before, new]);
                text = after;
            }
            None => out.extend([std::mem::take(&mut text), "\n", new]),
        }
    }
    out + text
}
