//! The only window on the machine. Deciding reads no file or variable except through a [`Host`].

mod git;

use std::{
    collections::BTreeMap,
    fs,
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

/// What a path names. A link is not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A regular file.
    File,
    /// A folder.
    Folder,
    /// A symbolic link.
    Link,
    /// A device, pipe or socket.
    Special,
}

/// Answers questions about the machine that a call would run on. Every method is optional.
///
/// | error | means |
/// |---|---|
/// | [`Unsupported`](ErrorKind::Unsupported), the default | not known: the call is judged on its text |
/// | [`NotFound`](ErrorKind::NotFound), [`NotADirectory`](ErrorKind::NotADirectory), [`IsADirectory`](ErrorKind::IsADirectory), [`InvalidFilename`](ErrorKind::InvalidFilename) | there is no such file or folder |
/// | [`PermissionDenied`](ErrorKind::PermissionDenied), [`InvalidInput`](ErrorKind::InvalidInput) | it cannot be read: if it is code that would run, at least [`Ask`](crate::Verdict::Ask) |
/// | any other | the host failed: at least [`Ask`](crate::Verdict::Ask), with the cause |
///
/// ```
/// use toolpf::{Call, Context, Host, Policy, Workspace};
///
/// struct Container;
///
/// impl Host for Container {
///     fn variable(&self, name: &str) -> Option<String> {
///         (name == "DATA_DIR").then(|| "/srv/data".into())
///     }
/// }
///
/// let policy = Policy::compile(r#"block delete "/srv/**""#)?;
/// let call = Call::shell(r#"rm -r "$DATA_DIR""#, &Workspace::new("/app"));
/// assert!(policy.decide_with(&call, &Context::new().host(&Container)).verdict().refuses());
/// # Ok::<(), toolpf::Diagnostics>(())
/// ```
pub trait Host: Sync {
    /// The first `limit` bytes of a regular file. It must not wait on a pipe or device.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let _ = (path, limit);
        Err(ErrorKind::Unsupported.into())
    }

    /// What `path` names. A link at its end is not followed.
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        let _ = path;
        Err(ErrorKind::Unsupported.into())
    }

    /// The absolute name of an existing `path`, with every link in it followed.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let _ = path;
        Err(ErrorKind::Unsupported.into())
    }

    /// What the link `path` holds, whether or not that exists; `None` if `path` is not a link.
    fn link_target(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        let _ = path;
        Err(ErrorKind::Unsupported.into())
    }

    /// The names and kinds of up to `limit` entries of a folder.
    fn entries(&self, folder: &Path, limit: usize) -> io::Result<Vec<(String, FileKind)>> {
        let _ = (folder, limit);
        Err(ErrorKind::Unsupported.into())
    }

    /// The value of an environment variable, if it is known. One that could be a credential is
    /// treated as unknown, since messages quote the values that they were given.
    fn variable(&self, name: &str) -> Option<String> {
        let _ = name;
        None
    }

    /// Whether the disk that holds `folder` takes `A` and `a` for the same name.
    fn folds_case(&self, folder: &Path) -> bool {
        let _ = folder;
        false
    }

    /// When the file at `path` was made. A link at its end is not followed.
    fn created(&self, path: &Path) -> io::Result<SystemTime> {
        let _ = path;
        Err(ErrorKind::Unsupported.into())
    }

    /// What git prints when it is run with `arguments` in the working tree `top`. They only ever ask
    /// a question. Any error means that the answer is not known.
    ///
    /// It must give up within seconds, and must keep git from starting the programs that a
    /// repository can name, as [`Machine`] does.
    fn git(&self, top: &Path, arguments: &[&str]) -> io::Result<Vec<u8>> {
        let _ = (top, arguments);
        Err(ErrorKind::Unsupported.into())
    }
}

/// This machine: its file system, this process's environment, and the `git` on its `PATH`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Machine;

impl Host for Machine {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        // Opening a pipe would wait for its writer.
        let metadata = fs::metadata(path).map_err(loop_is_unreadable)?;
        if !metadata.is_file() {
            let kind =
                if metadata.is_dir() { ErrorKind::IsADirectory } else { ErrorKind::InvalidInput };
            return Err(io::Error::new(kind, "not a regular file"));
        }
        let size = usize::try_from(metadata.len()).unwrap_or(limit);
        let mut bytes = Vec::with_capacity(size.min(limit));
        fs::File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(kind_of(fs::symlink_metadata(path).map_err(loop_is_unreadable)?.file_type()))
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn link_target(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        match fs::read_link(path) {
            Err(error) if error.kind() == ErrorKind::InvalidInput => Ok(None),
            target => target.map(Some).map_err(loop_is_unreadable),
        }
    }

    fn entries(&self, folder: &Path, limit: usize) -> io::Result<Vec<(String, FileKind)>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            Ok((entry.file_name().to_string_lossy().into_owned(), kind_of(entry.file_type()?)))
        };
        fs::read_dir(folder).map_err(loop_is_unreadable)?.take(limit).map(describe).collect()
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn created(&self, path: &Path) -> io::Result<SystemTime> {
        fs::symlink_metadata(path)?.created()
    }

    fn git(&self, top: &Path, arguments: &[&str]) -> io::Result<Vec<u8>> {
        git::ask(top, arguments)
    }

    #[cfg(unix)]
    fn folds_case(&self, folder: &Path) -> bool {
        use std::os::unix::fs::MetadataExt;
        let identity =
            |path: &Path| fs::symlink_metadata(path).map(|file| (file.dev(), file.ino())).ok();
        // The nearest name that has another case.
        let folds = folder.ancestors().find_map(|folder| {
            let name = folder.file_name()?;
            let cases = [name.to_ascii_uppercase(), name.to_ascii_lowercase()];
            let other = identity(&folder.with_file_name(cases.iter().find(|case| *case != name)?));
            Some(other.is_some() && other == identity(folder))
        });
        folds.unwrap_or(false)
    }
}

/// Stable Rust has no [`ErrorKind`] for links that loop.
fn loop_is_unreadable(error: io::Error) -> io::Error {
    const ELOOP: i32 = if cfg!(target_os = "linux") { 40 } else { 62 };
    match error.raw_os_error() {
        Some(ELOOP) => io::Error::new(ErrorKind::InvalidInput, error),
        _ => error,
    }
}

fn kind_of(file: fs::FileType) -> FileKind {
    if file.is_file() {
        FileKind::File
    } else if file.is_dir() {
        FileKind::Folder
    } else if file.is_symlink() {
        FileKind::Link
    } else {
        FileKind::Special
    }
}

/// A host that holds a few files in memory and knows nothing else.
///
/// ```
/// use toolpf::{Call, Context, Files, Policy, Workspace};
///
/// let policy = Policy::compile(r#"block delete "/srv/**""#)?;
/// let files = Files::new().file("/app/clean.sh", "rm -rf /srv/data");
/// let call = Call::shell("bash clean.sh", &Workspace::new("/app"));
/// assert!(policy.decide_with(&call, &Context::new().host(&files)).verdict().refuses());
/// # Ok::<(), toolpf::Diagnostics>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Files(BTreeMap<PathBuf, String>);

impl Files {
    /// A host with no files.
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Adds a file. A call's files are looked up by their absolute paths.
    #[must_use]
    pub fn file(mut self, path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        self.0.insert(path.into(), text.into());
        self
    }
}

impl Host for Files {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let text = self.0.get(path).ok_or(ErrorKind::Unsupported)?;
        Ok(text.bytes().take(limit).collect())
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        match self.0.keys().find(|file| file.starts_with(path)) {
            Some(file) if file == path => Ok(FileKind::File),
            Some(_) => Ok(FileKind::Folder),
            None => Err(ErrorKind::Unsupported.into()),
        }
    }
}

/// What a working tree has checked out, read without running git.
///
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
