//! The only window on the machine. Deciding reads no file or variable except through a [`Host`].

use std::{
    collections::BTreeMap,
    fs,
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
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

/// Answers questions about the machine that a call would run on.
///
/// Every method may answer [`ErrorKind::Unsupported`], as it does by default: the call is then
/// judged on its text. [`ErrorKind::NotFound`] means that the path is absent. An error that leaves
/// code unread makes the decision at least [`Ask`](crate::Verdict::Ask).
pub trait Host: Sync {
    /// The first `limit` bytes of a regular file. It must not wait on a pipe or device.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let _ = (path, limit);
        Err(ErrorKind::Unsupported.into())
    }

    /// What `path` names.
    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        let _ = path;
        Err(ErrorKind::Unsupported.into())
    }

    /// The absolute name of an existing `path`, with every link in it followed.
    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        let _ = path;
        Err(ErrorKind::Unsupported.into())
    }

    /// What the link `path` holds, whether or not that exists.
    fn link_target(&self, path: &Path) -> io::Result<PathBuf> {
        let _ = path;
        Err(ErrorKind::Unsupported.into())
    }

    /// The names and kinds of up to `limit` entries of a folder.
    fn entries(&self, folder: &Path, limit: usize) -> io::Result<Vec<(String, FileKind)>> {
        let _ = (folder, limit);
        Err(ErrorKind::Unsupported.into())
    }

    /// The value of an environment variable, if it is known.
    fn variable(&self, name: &str) -> Option<String> {
        let _ = name;
        None
    }

    /// Whether the disk that holds `folder` takes `A` and `a` for the same name.
    fn folds_case(&self, folder: &Path) -> bool {
        let _ = folder;
        false
    }
}

/// This machine: its file system, and this process's environment.
#[derive(Clone, Copy, Debug, Default)]
pub struct Machine;

impl Host for Machine {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        // Opening a pipe would wait for its writer.
        let metadata = fs::metadata(path)?;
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
        Ok(kind_of(fs::symlink_metadata(path)?.file_type()))
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn link_target(&self, path: &Path) -> io::Result<PathBuf> {
        fs::read_link(path)
    }

    fn entries(&self, folder: &Path, limit: usize) -> io::Result<Vec<(String, FileKind)>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            Ok((entry.file_name().to_string_lossy().into_owned(), kind_of(entry.file_type()?)))
        };
        fs::read_dir(folder)?.take(limit).map(describe).collect()
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    #[cfg(unix)]
    fn folds_case(&self, folder: &Path) -> bool {
        use std::os::unix::fs::MetadataExt;
        let name = folder.file_name().unwrap_or_default();
        let upper = name.to_ascii_uppercase();
        let other = if upper == name { name.to_ascii_lowercase() } else { upper };
        let identity =
            |path: &Path| fs::symlink_metadata(path).map(|file| (file.dev(), file.ino())).ok();
        other != name
            && identity(&folder.with_file_name(other))
                .is_some_and(|found| Some(found) == identity(folder))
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
/// let files = toolpf::Files::new().file("/home/dev/app/clean.sh", "rm -rf ~/notes");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Files(BTreeMap<PathBuf, String>);

impl Files {
    /// A host with no files.
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Adds a file.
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
