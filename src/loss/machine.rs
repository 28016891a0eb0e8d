//! The questions that are put to the host, within their limits. `None` means that it cannot tell.

use std::{
    cell::{Cell, RefCell},
    io::ErrorKind,
    path::Path,
    rc::Rc,
    thread,
    time::{Duration, Instant},
};

use compact_str::format_compact;

use super::snapshot::{INDEX, STATUS, Snapshot, holds};
use crate::{
    host::{FileKind, Host},
    limits, path,
    text::Text,
};

/// Tells the files that the session's own calls have made.
pub(crate) trait Origins: Sync {
    fn is_own(&self, path: &str) -> bool;
}

pub(super) struct Machine<'a> {
    pub host: &'a dyn Host,
    origins: Option<&'a dyn Origins>,
    /// How long git has taken so far.
    waited: Cell<Duration>,
    snapshots: RefCell<Vec<Taken>>,
}

struct Taken {
    top: Text,
    part: Text,
    lists_others: bool,
    snapshot: Option<Rc<Snapshot>>,
}

impl<'a> Machine<'a> {
    pub fn new(host: &'a dyn Host, origins: Option<&'a dyn Origins>) -> Self {
        Self { host, origins, waited: Cell::default(), snapshots: RefCell::default() }
    }

    /// `Some(None)` if nothing is there.
    pub fn kind(&self, path: &str) -> Option<Option<FileKind>> {
        match self.host.kind(Path::new(path)).map_err(|error| error.kind()) {
            Ok(kind) => Some(Some(kind)),
            Err(ErrorKind::NotFound | ErrorKind::NotADirectory) => Some(None),
            Err(_) => None,
        }
    }

    pub fn has(&self, folder: &str, name: &str) -> bool {
        self.kind(&path::resolve(folder, name)).flatten().is_some()
    }

    /// In the order of their names.
    pub fn entries(&self, folder: &str) -> Option<Vec<(String, FileKind)>> {
        let mut entries = self.host.entries(Path::new(folder), limits::WALK).ok()?;
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let is_whole = entries.len() < limits::WALK;
        // A name that is not UTF-8 cannot be asked about again.
        (is_whole && !entries.iter().any(|(name, _)| name.contains('\u{fffd}'))).then_some(entries)
    }

    /// All of a file that is not huge.
    pub fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        let bytes = self.host.read(Path::new(path), limits::CODE_BYTES).ok()?;
        (bytes.len() < limits::CODE_BYTES).then_some(bytes)
    }

    pub fn is_own(&self, path: &str) -> bool {
        self.origins.is_some_and(|origins| origins.is_own(path))
    }

    /// `path` with the links among its folders followed, which git does not do.
    pub fn real(&self, path: &str) -> Text {
        let parent = path::resolve(path, "..");
        match self.host.real_path(Path::new(parent.as_str())) {
            Ok(parent) => path::resolve(&parent.to_string_lossy(), path::file_name(path)),
            Err(_) => path.into(),
        }
    }

    /// The working tree that `folder` is, or is in. `Some(None)` if there is none.
    pub fn top(&self, mut folder: &str) -> Option<Option<Text>> {
        loop {
            if self.kind(&format_compact!("{folder}/.git"))?.is_some() {
                return Some(Some(path::resolve("/", folder)));
            }
            let Some((parent, _)) = folder.rsplit_once('/') else { return Some(None) };
            folder = parent;
        }
    }

    pub fn git(&self, top: &str, arguments: &[&str]) -> Option<String> {
        self.timed(|| ask(self.host, top, arguments))
    }

    pub fn count_commits(&self, top: &str, revisions: &[&str]) -> Option<usize> {
        self.git(top, &[&["rev-list", "--count"], revisions, &["--"]].concat())?.trim().parse().ok()
    }

    /// The state of at least `part` of a working tree; with `lists_others`, its untracked files too.
    pub fn snapshot(&self, top: &str, part: &str, lists_others: bool) -> Option<Rc<Snapshot>> {
        let snapshots = self.snapshots.borrow();
        let mut earlier = snapshots.iter().filter(|taken| taken.top == top);
        // A call with many paths asks twice in all.
        let part = if earlier.clone().next().is_some() { ("", part) } else { (part, part) };
        let suits = |taken: &&Taken| {
            taken.snapshot.is_none()
                || holds(&taken.part, part.1) && taken.lists_others >= lists_others
        };
        if let Some(taken) = earlier.find(suits) {
            return taken.snapshot.clone();
        }
        drop(snapshots);
        let snapshot = self.timed(|| take(self.host, top, part.0, lists_others));
        self.keep(top, part.0, lists_others, snapshot)
    }

    /// Does `work` while git looks at the tracked files of `top`, which takes it longest.
    pub fn during_snapshot<T>(&self, top: &str, work: impl FnOnce() -> T) -> T {
        if self.snapshots.borrow().iter().any(|taken| taken.top == top) {
            return work();
        }
        let host = self.host;
        thread::scope(|scope| {
            let taking = thread::Builder::new().spawn_scoped(scope, || take(host, top, "", false));
            let done = work();
            let snapshot = self.timed(|| taking.ok()?.join().ok()?);
            self.keep(top, "", false, snapshot);
            done
        })
    }

    fn keep(
        &self,
        top: &str,
        part: &str,
        lists_others: bool,
        snapshot: Option<Snapshot>,
    ) -> Option<Rc<Snapshot>> {
        let (top, part, snapshot) = (top.into(), part.into(), snapshot.map(Rc::new));
        self.snapshots.borrow_mut().push(Taken {
            top,
            part,
            lists_others,
            snapshot: snapshot.clone(),
        });
        snapshot
    }

    fn timed<T>(&self, question: impl FnOnce() -> Option<T>) -> Option<T> {
        let start = Instant::now();
        let answer = (self.waited.get() < limits::GIT_TIME).then(question)?;
        self.waited.set(self.waited.get() + start.elapsed());
        answer
    }
}

fn ask(host: &dyn Host, top: &str, arguments: &[&str]) -> Option<String> {
    String::from_utf8(host.git(Path::new(top), arguments).ok()?).ok()
}

fn take(host: &dyn Host, top: &str, part: &str, lists_others: bool) -> Option<Snapshot> {
    let spec = format!(":(literal){part}");
    let paths: &[&str] = if part.is_empty() { &[] } else { &["--", &spec] };
    let others: &[&str] =
        if lists_others { &["-unormal", "--ignored=matching"] } else { &["-uno"] };
    thread::scope(|scope| {
        let index = thread::Builder::new()
            .spawn_scoped(scope, || ask(host, top, &[&INDEX[..], paths].concat()));
        let status = ask(host, top, &[&STATUS[..], others, paths].concat());
        let index = index.ok()?.join().ok()??;
        Snapshot::new(&status?, &index)
    })
}
