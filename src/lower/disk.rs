//! The questions that lowering puts to the host. Without one, every answer is "not known".

use std::{
    cell::OnceCell,
    io::{self, ErrorKind},
    path::Path,
    sync::Arc,
};

use compact_str::format_compact;

use super::{Limit, names::is_secret};
use crate::{
    call::Workspace,
    host::{FileKind, Host},
    limits, path,
    text::{DEEP, Quoted, Text, UNKNOWN, WILD},
};

pub struct Disk<'a> {
    host: Option<&'a dyn Host>,
    workspace: &'a Workspace,
    failure: OnceCell<String>,
    /// The real names of the root and the home folder, where they differ, with the given ones.
    aliases: OnceCell<Vec<(Text, &'a str)>>,
    worktrees: OnceCell<Vec<Arc<str>>>,
}

impl<'a> Disk<'a> {
    pub fn new(host: Option<&'a dyn Host>, workspace: &'a Workspace) -> Self {
        let (failure, aliases, worktrees) = Default::default();
        Self { host, workspace, failure, aliases, worktrees }
    }

    pub fn into_failure(self) -> Option<String> {
        self.failure.into_inner()
    }

    fn ask<T>(
        &self,
        path: &str,
        question: impl FnOnce(&dyn Host, &Path) -> io::Result<T>,
    ) -> io::Result<T> {
        let host = self.host.filter(|_| !path.contains([UNKNOWN, WILD, DEEP]));
        let answer = question(host.ok_or(ErrorKind::Unsupported)?, Path::new(path));
        // What the system says of a path, it would also tell the call. Other errors are the host's.
        if let Err(error) = &answer
            && error.raw_os_error().is_none()
            && error.kind() != ErrorKind::InvalidInput
        {
            self.note(path, error);
        }
        answer
    }

    fn note(&self, path: &str, error: &io::Error) {
        use ErrorKind::{InvalidFilename, IsADirectory, NotADirectory, NotFound, Unsupported};
        if !matches!(
            error.kind(),
            NotFound | Unsupported | IsADirectory | NotADirectory | InvalidFilename
        ) {
            self.failure.get_or_init(|| format!("{} cannot be read: {error}", Quoted(path)));
        }
    }

    /// Up to `limit` bytes of a file that may or may not be there.
    pub fn text(&self, path: &str, limit: usize) -> Option<String> {
        let bytes = self.ask(path, |host, path| host.read(path, limit)).ok()?;
        Some(decode(&bytes))
    }

    /// A file that is about to be run, so that failing to read it fails the call.
    pub fn code(&self, path: &str) -> Option<String> {
        let read = self.ask(path, |host, path| host.read(path, limits::CODE_BYTES + 1));
        let bytes = read.inspect_err(|error| self.note(path, error)).ok()?;
        if bytes.len() > limits::CODE_BYTES {
            self.failure.get_or_init(|| format!("{}: {}", Quoted(path), Limit::Size));
            return None;
        }
        Some(decode(&bytes))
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

    fn real(&self, path: &str) -> Option<Text> {
        self.ask(path, |host, path| host.real_path(path)).ok().as_deref().map(text_of)
    }

    /// Where `path` leads once links are followed, whether or not its last segments exist.
    /// A project or home that is itself behind a link keeps the name that the policy knows.
    pub fn follow(&self, path: &str) -> Option<Text> {
        self.host?;
        let (mut head, mut tail) = (Text::from(path), Text::default());
        for _ in 0..limits::NESTING {
            match self.ask(&head, |host, path| host.real_path(path)) {
                Ok(real) => return Some(self.familiar(path::resolve(&text_of(&real), &tail))),
                Err(error)
                    if error.kind() == ErrorKind::Unsupported
                        && !head.contains([UNKNOWN, WILD, DEEP]) =>
                {
                    break;
                }
                Err(_) => {}
            }
            let (parent, name) = head.rsplit_once('/')?;
            let parent = if parent.is_empty() { "/" } else { parent };
            // Writing through a dangling link creates its target.
            head = match self.ask(&head, |host, path| host.link_target(path)) {
                Ok(target) => path::resolve(parent, &text_of(&target)),
                Err(_) => {
                    tail = format_compact!("./{name}/{tail}");
                    parent.into()
                }
            };
        }
        None
    }

    fn familiar(&self, real: Text) -> Text {
        let aliases = self.aliases.get_or_init(|| {
            let given = [&*self.workspace.root, self.workspace.home_folder()];
            let alias = |given| Some((self.real(given).filter(|real| real != given)?, given));
            given.into_iter().filter_map(alias).collect()
        });
        let renamed = aliases.iter().find_map(|(alias, given)| {
            path::below(alias, &real).map(|rest| format_compact!("{given}{rest}"))
        });
        renamed.unwrap_or(real)
    }

    /// The linked worktree of the project that holds `path`.
    pub fn worktree(&self, path: &str) -> Option<Arc<str>> {
        self.host?;
        let root = &*self.workspace.root;
        let worktrees = self.worktrees.get_or_init(|| {
            let folder = format_compact!("{root}/.git/worktrees");
            let entries = self.entries(&folder, limits::EXPANSION).unwrap_or_default();
            entries
                .iter()
                .filter_map(|(name, _)| self.linked(&format_compact!("{folder}/{name}")))
                .collect()
        });
        let holding = worktrees.iter().filter(|worktree| path::below(worktree, path).is_some());
        holding.max_by_key(|worktree| worktree.len()).cloned()
    }

    /// The worktree that git's `record` describes, if that points back.
    fn linked(&self, record: &str) -> Option<Arc<str>> {
        const LINE: usize = 4096;
        let link =
            path::resolve(record, self.text(&format_compact!("{record}/gitdir"), LINE)?.trim());
        let worktree = self.familiar(link.strip_suffix("/.git")?.into());
        let points_back = self.text(&link, LINE)?.trim().ends_with(path::file_name(record));
        (points_back && path::below(&worktree, &self.workspace.root).is_none())
            .then(|| worktree.as_str().into())
    }

    /// A variable of the environment, unless it may be a credential, which a refusal would show.
    pub fn variable(&self, name: &str) -> Option<Text> {
        let value = self.host.filter(|_| !is_secret(name))?.variable(name)?;
        (value.starts_with('/') || !value.contains(['@', ':', '='])).then(|| value.into())
    }

    pub fn folds_case(&self) -> bool {
        self.host.is_some_and(|host| host.folds_case(Path::new(&*self.workspace.root)))
    }
}

fn decode(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').into()
}

fn text_of(path: &Path) -> Text {
    path.to_string_lossy().into()
}
