//! What an approval is for: one call, the bytes that were read to judge it, and what it would do.
//!
//! No message has a part in it, so rewording one voids nothing.

use std::{
    io,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
    time::SystemTime,
};

use super::{handle::Facts, store::Digest};
use crate::{
    action::{Action, Command},
    decision::Decision,
    host::{FileKind, Host},
    loss::Loss,
};

/// The most of a file that is read to bind an approval to it.
const WHOLE_FILE: usize = 64 << 20;

/// A host that remembers the files that were read through it.
pub(super) struct Witness<'a> {
    host: &'a dyn Host,
    readings: Mutex<Vec<Reading>>,
}

struct Reading {
    path: PathBuf,
    bytes: Vec<u8>,
    /// The file may go on.
    is_cut: bool,
}

impl<'a> Witness<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self { host, readings: Mutex::default() }
    }

    fn readings(&self) -> MutexGuard<'_, Vec<Reading>> {
        self.readings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// With `in_full`, also what lay past the limit of a reading.
    fn testify(&self, digest: &mut Digest, in_full: bool) -> Option<()> {
        for Reading { path, bytes, is_cut } in self.readings().iter() {
            digest.add(path.as_os_str().as_encoded_bytes());
            digest.add(bytes);
            if *is_cut && in_full {
                let whole = self.host.read(path, WHOLE_FILE + 1).ok();
                digest.add(whole.filter(|whole| whole.len() <= WHOLE_FILE)?);
            }
        }
        Some(())
    }
}

/// `None` if the call runs a file that is too large to vouch for.
#[inline(never)]
pub(super) fn subject(
    key: &str,
    decision: &Decision,
    facts: &Facts,
    witness: Option<&Witness<'_>>,
) -> Option<String> {
    let mut digest = Digest::default();
    digest.add(key);
    if let Some(witness) = witness {
        // A script that was too large to judge would still run to its end.
        witness.testify(&mut digest, decision.error().is_some())?;
    }
    if let Some(effects) = decision.actions().first().map(|action| &action.effects) {
        digest.list(effects.actions.iter(), add_action);
        digest.list(effects.commands.iter(), add_command);
    }
    // A yes to losing one file is none to losing another.
    let losses = decision.actions().iter().filter_map(|action| action.loss.as_deref());
    digest.list(losses.flat_map(Loss::parts).collect::<Vec<_>>().iter(), Digest::add);
    digest.list(facts.iter(), |digest, (name, value)| digest.all([name, value]));
    // A yes to one objection is none to another.
    digest.list(decision.reasons().iter(), |digest, reason| {
        let rule = reason.rule();
        digest.all([rule.label().unwrap_or(rule.source()), &reason.verdict().to_string()]);
    });
    digest.add([u8::from(decision.error().is_some())]);
    Some(digest.finish())
}

fn add_action(digest: &mut Digest, action: &Action) {
    let (url, content) = (action.url.as_deref(), action.content.as_deref());
    digest.all([action.kind.name(), &action.subject, url.unwrap_or(""), content.unwrap_or("")]);
    digest.add(action.method.as_deref().unwrap_or(""));
    digest.add([action.recursive, action.remote].map(u8::from));
}

fn add_command(digest: &mut Digest, command: &Command) {
    digest.add(command.path.as_ref().unwrap_or(&command.program));
    digest.list(command.operands.iter(), Digest::add);
    digest.list(command.flags.iter(), |digest, flag| {
        digest.all([&flag.name, flag.value.as_deref().unwrap_or("")]);
    });
    digest.list(command.env.iter(), |digest, (name, value)| digest.all([name, value]));
}

// The other answers count through the actions that they lead to: binding a folder's whole listing
// would void an approval whenever a file appeared beside its target.
impl Host for Witness<'_> {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let bytes = self.host.read(path, limit)?;
        let is_cut = bytes.len() >= limit;
        self.readings().push(Reading { path: path.to_owned(), bytes: bytes.clone(), is_cut });
        Ok(bytes)
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.host.kind(path)
    }

    fn real_path(&self, path: &Path) -> io::Result<PathBuf> {
        self.host.real_path(path)
    }

    fn link_target(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        self.host.link_target(path)
    }

    fn entries(&self, folder: &Path, limit: usize) -> io::Result<Vec<(String, FileKind)>> {
        self.host.entries(folder, limit)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.host.variable(name)
    }

    fn created(&self, path: &Path) -> io::Result<SystemTime> {
        self.host.created(path)
    }

    fn git(&self, top: &Path, arguments: &[&str]) -> io::Result<Vec<u8>> {
        self.host.git(top, arguments)
    }

    fn folds_case(&self, folder: &Path) -> bool {
        self.host.folds_case(folder)
    }
}
