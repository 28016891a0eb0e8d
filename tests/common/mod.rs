//! What the integration tests share.
#![allow(dead_code, reason = "each test binary uses a different part")]

pub mod generate;

use std::{
    collections::BTreeSet,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use toolpf::{Call, Decision, FileKind, Files, Host, Policy, Verdict, Workspace};

/// Whether to take the time for every input, as `.ci/run` does.
pub fn is_thorough() -> bool {
    std::env::var_os("TOOLPF_THOROUGH").is_some()
}

/// How many of a property's `cases` to try.
pub fn some_of(cases: u32) -> u32 {
    if is_thorough() { cases } else { cases / 5 }
}

/// Runs `test` on each of a few slow `cases`, all at once.
pub fn side_by_side<T: Send>(cases: impl IntoIterator<Item = T>, test: impl Fn(T) + Sync) {
    let test = &test;
    std::thread::scope(|scope| {
        cases.into_iter().for_each(|it| drop(scope.spawn(move || test(it))))
    });
}

pub fn workspace() -> Workspace {
    Workspace::new("/home/dev/app").home("/home/dev")
}

#[track_caller]
pub fn compile(policy: &str) -> Policy {
    Policy::compile(policy).unwrap_or_else(|errors| panic!("{errors}"))
}

pub fn shell(command: &str) -> Call {
    Call::shell(command, &workspace())
}

/// Judges `command` on its text. It is never run.
#[track_caller]
pub fn decide(policy: &str, command: &str) -> Decision {
    compile(policy).decide(&shell(command))
}

#[track_caller]
pub fn verdict(policy: &str, command: &str) -> Verdict {
    decide(policy, command).verdict()
}

/// A temporary HOME with a project and a state folder in it.
pub struct Sandbox {
    folder: tempfile::TempDir,
    pub home: PathBuf,
    /// `app` in the home folder, with an empty `.git`.
    pub project: PathBuf,
    /// Not created: the hook must do that.
    pub state: PathBuf,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let (project, state) = (home.join("app"), home.join(".local/state/toolpf"));
        fs::create_dir_all(project.join(".git")).unwrap();
        Self { folder, home, project, state }
    }

    /// Writes a file, at a path from the project unless it is absolute.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn write_user_policy(&self, text: &str) -> PathBuf {
        self.write(self.home.join(".config/toolpf/policy.pf"), text)
    }

    /// The binary, in the project, with no environment but HOME and PATH.
    #[cfg(feature = "cli")]
    pub fn policy(&self, args: impl IntoIterator<Item = impl AsRef<std::ffi::OsStr>>) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_policy"));
        command
            .args(args)
            .current_dir(&self.project)
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", "/usr/bin:/bin");
        command
    }

    /// Runs the binary with `input`. In what it prints, the home folder reads `/home/dev`.
    #[cfg(feature = "cli")]
    pub fn run(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let output = feed(&mut self.policy(args), input);
        let text = |bytes| {
            String::from_utf8(bytes).unwrap().replace(self.home.to_str().unwrap(), "/home/dev")
        };
        Ran {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Runs `command` to its end with `input` on its standard input.
pub fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    std::thread::scope(|scope| {
        // The child may rightly stop reading early.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

/// A project's files in memory, in folders that can be listed.
#[derive(Default)]
pub struct Project(Files, Vec<PathBuf>);

impl Project {
    pub fn file(mut self, name: &str, text: impl Into<String>) -> Self {
        let path = Path::new("/home/dev/app").join(name);
        self.1.push(path.clone());
        Self(self.0.file(path, text), self.1)
    }
}

impl Host for Project {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        self.0.read(path, limit)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.0.kind(path)
    }

    fn entries(&self, folder: &Path, _: usize) -> io::Result<Vec<(String, FileKind)>> {
        let names: BTreeSet<_> = self
            .1
            .iter()
            .filter_map(|path| path.strip_prefix(folder).ok()?.iter().next())
            .collect();
        names
            .into_iter()
            .map(|name| Ok((name.to_string_lossy().into(), self.kind(&folder.join(name))?)))
            .collect()
    }
}
