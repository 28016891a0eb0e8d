//! Finds and reads the files of a policy, within the size limit.

use std::{
    borrow::Cow,
    io::{self, ErrorKind},
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use super::library;
use crate::{
    call::Workspace,
    diagnostic::{Diagnostic, Source, Span, closest},
    host::Host,
    limits, path,
    pattern::{self, Pattern},
    redact,
    text::Text,
};

pub(super) struct Loader<'a> {
    host: Option<&'a dyn Host>,
    pub workspace: Option<Workspace>,
    pub sources: Vec<Source>,
    /// Each source's path, which its includes start from.
    paths: Vec<PathBuf>,
    /// Every path that was or could have been read: creating an optional file changes the policy too.
    /// Each is as it was named, and with its links followed.
    sought: Vec<[PathBuf; 2]>,
    bytes_read: usize,
}

pub(super) type Identity = Cow<'static, Path>;

pub(super) struct Target {
    /// As shown to people.
    pub name: Text,
    /// The same for every spelling of one file.
    pub identity: Identity,
    path: PathBuf,
    /// Which file of the standard library it is.
    entry: Option<usize>,
}

impl Target {
    fn is_std(&self) -> bool {
        self.name.starts_with("std:")
    }
}

pub(super) enum Failure {
    NoHost,
    NotInLibrary,
    Unreadable(io::Error),
    NotUtf8 { line: usize },
    TooBig,
}

impl<'a> Loader<'a> {
    pub fn new(host: Option<&'a dyn Host>, workspace: Option<Workspace>) -> Self {
        Self {
            host,
            workspace,
            sources: Vec::new(),
            paths: Vec::new(),
            sought: Vec::new(),
            bytes_read: 0,
        }
    }

    pub fn reserve(&mut self, files: usize) {
        self.sources.reserve(files);
        self.paths.reserve(files);
    }

    /// What `written` names, in source number `from` or at the top level.
    pub fn target(&mut self, written: &Path, from: Option<usize>) -> Target {
        if let Some(name) = written.to_str().filter(|name| name.starts_with("std:")) {
            let entry = library::names().position(|known| known == name);
            let known = |entry: usize| Path::new(library::ENTRIES[entry].name).into();
            let identity = entry.map_or_else(|| written.to_owned().into(), known);
            return Target { name: name.into(), identity, path: PathBuf::new(), entry };
        }
        let home = self.workspace.as_ref().and_then(|workspace| workspace.home.as_deref());
        let path = match (
            written.strip_prefix("~"),
            home,
            from.and_then(|from| self.paths[from].parent()),
        ) {
            (Ok(rest), Some(home), _) => Path::new(path::native(home)).join(rest),
            (_, _, Some(folder)) => folder.join(written),
            _ => written.into(),
        };
        let path: PathBuf =
            path.components().filter(|part| *part != std::path::Component::CurDir).collect();
        let placed = self.place(&path);
        let identity = self.real(&path).unwrap_or_else(|| placed.clone());
        self.sought.push([placed, identity.clone()]);
        Target { name: self.shorten(&path), identity: identity.into(), path, entry: None }
    }

    /// Adds a source, and returns its number. Without `text`, it is read.
    pub fn load(&mut self, target: &Target, text: Option<String>) -> Result<usize, Failure> {
        // A policy's own samples may look like credentials.
        let is_policy = || target.identity.extension().is_some_and(|ending| ending == "pf");
        let may_be_secret = text.is_none() && !target.is_std() && !is_policy();
        let entry = target.entry.filter(|_| text.is_none());
        let text = match text {
            Some(text) => Cow::Owned(text),
            None if target.is_std() => {
                Cow::Borrowed(library::ENTRIES[entry.ok_or(Failure::NotInLibrary)?].text)
            }
            None => Cow::Owned(self.read(&target.path)?),
        };
        if text.len() > self.room() {
            return Err(Failure::TooBig);
        }
        self.bytes_read += text.len();
        let mut source = Source::new(&target.name, text);
        source.entry = entry;
        source.secrecy = may_be_secret.then_some(redact::holds_credentials);
        self.sources.push(source);
        self.paths.push(target.path.clone());
        Ok(self.sources.len() - 1)
    }

    /// The members of `<std.self>`.
    pub fn own_files(&self, protected: &[PathBuf], with_sought: bool) -> Vec<Pattern> {
        let mut globs = Vec::new();
        let mut add = |named: &Path, real: Option<&Path>, ending: &str| {
            let other = real.filter(|real| real.as_os_str() != named.as_os_str());
            let glob = |file| pattern::escape(&path::absolute(file)) + ending;
            globs.extend([named].into_iter().chain(other).map(glob));
        };
        for [named, real] in self.sought.iter().filter(|_| with_sought) {
            add(named, Some(real), "");
        }
        for tree in protected {
            add(tree, self.real(tree).as_deref(), "/**");
        }
        globs.sort();
        globs.dedup();
        globs.iter().map(|glob| Pattern::glob(glob, Span::default())).collect()
    }

    fn room(&self) -> usize {
        limits::POLICY_BYTES - self.bytes_read
    }

    fn read(&self, path: &Path) -> Result<String, Failure> {
        let bytes = self
            .host
            .ok_or(Failure::NoHost)?
            .read(path, self.room() + 1)
            .map_err(Failure::Unreadable)?;
        if bytes.len() > self.room() {
            return Err(Failure::TooBig);
        }
        String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            Failure::NotUtf8 { line: 1 + memchr::memchr_iter(b'\n', valid).count() }
        })
    }

    fn real(&self, path: &Path) -> Option<PathBuf> {
        // Windows gives it with `\\?\` in front.
        let real = self.host?.real_path(path).ok()?;
        Some(if cfg!(windows) { lexical(&real) } else { real })
    }

    /// The absolute name of a file that may be absent, or itself a link.
    fn place(&self, path: &Path) -> PathBuf {
        if path.is_absolute() {
            return lexical(path);
        }
        let root = || self.workspace.as_ref().map_or(Path::new("/"), Workspace::root).into();
        lexical(&self.real(Path::new(".")).unwrap_or_else(root).join(path))
    }

    fn shorten(&self, path: &Path) -> Text {
        let workspace = self.workspace.as_ref();
        let in_root = workspace
            .and_then(|workspace| Some(path.strip_prefix(workspace.root()).ok()?.to_owned()));
        let in_home = || {
            Some(
                Path::new("~")
                    .join(path.strip_prefix(path::native(workspace?.home.as_deref()?)).ok()?),
            )
        };
        // A project's file must not pass for one of the library's.
        let in_root = in_root.filter(|short| !short.to_string_lossy().starts_with("std:"));
        let short = in_root.or_else(in_home).unwrap_or_else(|| path.into());
        let name = short.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        if name.starts_with("std:") { format!("./{name}").into() } else { name.into() }
    }
}

fn lexical(path: &Path) -> PathBuf {
    path::native(&path::absolute(path)).into()
}

impl Failure {
    pub fn is_absence(&self) -> bool {
        match self {
            Self::Unreadable(error) => {
                matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Unsupported)
            }
            failure => matches!(failure, Self::NoHost),
        }
    }

    /// `named` is where a policy names the file, and the words that would make it optional there.
    pub fn report(&self, target: &Target, named: Option<(Span, &str)>) -> Diagnostic {
        let name = &target.name;
        let error = match self {
            Self::NotInLibrary => {
                let all = || format!("it has {}", library::names().collect::<Vec<_>>().join(", "));
                Diagnostic::error("missing-file", format!("the standard library has no `{name}`"))
                    .advice(
                        closest(name, library::names())
                            .map_or_else(all, |known| format!("did you mean `{known}`?")),
                    )
            }
            Self::NoHost => Diagnostic::error(
                "missing-file",
                format!(
                    "`{name}` cannot be read, as this policy is compiled without access to files"
                ),
            )
            .advice("build it with `Policy::builder().loader(&Machine)`"),
            Self::Unreadable(_) if self.is_absence() => {
                let missing = Diagnostic::error("missing-file", format!("`{name}` does not exist"));
                match named {
                    Some((_, optional)) => missing.advice(format!("paths start at the folder of this file; write `{optional}` if it may be absent")),
                    None => missing,
                }
            }
            Self::Unreadable(error) => {
                Diagnostic::error("unreadable-file", format!("`{name}` cannot be read: {error}"))
            }
            Self::NotUtf8 { line } => Diagnostic::error(
                "not-utf8",
                format!("`{name}` is not UTF-8: line {line} has bytes of another encoding"),
            )
            .advice("save the file as UTF-8"),
            Self::TooBig => Diagnostic::error(
                "too-big",
                format!(
                    "with `{name}`, the policy passes the size limit of {} MB",
                    limits::POLICY_BYTES >> 20
                ),
            ),
        };
        match named {
            Some((span, _)) => error.label(span, "named here"),
            None => error,
        }
    }
}
