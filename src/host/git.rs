//! Puts a question to git, so that it changes nothing and starts no program.

use std::{
    io::{self, ErrorKind, Read},
    path::Path,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Instant,
};

use crate::limits;

pub(super) fn ask(top: &Path, arguments: &[&str]) -> io::Result<Vec<u8>> {
    let due = Instant::now() + limits::GIT_TIME;
    let mut git = command(top);
    // Only `status` reads the working tree's files, which it passes through their filters.
    if arguments.first() == Some(&"status") {
        let settings = output(command(top).args(["config", "--list", "--name-only", "-z"]), due)?;
        let settings = String::from_utf8(settings).map_err(io::Error::other)?;
        let drivers = settings.split('\0').filter(|name| name.starts_with("filter."));
        for (driver, _) in drivers.filter_map(|name| name.rsplit_once('.')) {
            // `-c` would cut a driver's name at an equals sign.
            git.args(["clean", "process"].map(|key| format!("--config-env={driver}.{key}=EMPTY")));
            git.arg(format!("--config-env={driver}.required=NO"));
        }
        git.env("EMPTY", "").env("NO", "false");
    }
    output(git.args(arguments), due)
}

fn command(top: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(top).args(["--no-optional-locks", "--no-pager"]);
    git.args(["-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]);
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_CONFIG"] {
        git.env_remove(name);
    }
    // A broken `.git` must not let the repository around it answer.
    git.env("GIT_CEILING_DIRECTORIES", top.parent().unwrap_or(top));
    // A partial clone would fetch what it lacks, by a program of its own choosing.
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "").env("LC_ALL", "C");
    git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    git
}

fn output(git: &mut Command, due: Instant) -> io::Result<Vec<u8>> {
    let mut child = git.spawn()?;
    let (stdout, (sender, receiver)) = (child.stdout.take(), mpsc::channel());
    let reader = thread::Builder::new().spawn(move || {
        let mut bytes = Vec::new();
        let read = stdout.map(|out| out.take(limits::GIT_BYTES as u64).read_to_end(&mut bytes));
        drop(sender.send(read.transpose().map(|_| bytes)));
    });
    let answer = reader.and_then(|_| {
        let left = due.saturating_duration_since(Instant::now());
        receiver.recv_timeout(left).unwrap_or_else(|_| Err(ErrorKind::TimedOut.into()))
    });
    if !answer.as_ref().is_ok_and(|bytes| bytes.len() < limits::GIT_BYTES) {
        child.kill()?;
    }
    let status = child.wait()?;
    let bytes = answer?;
    if status.success() { Ok(bytes) } else { Err(io::Error::other(format!("git: {status}"))) }
}
