//! A read, write or delete of a path to its actions.

use std::{collections::VecDeque, ops::Range};

use compact_str::format_compact;

use super::{
    access::{Access, Reach},
    arguments::Arg,
    disk::Hunk,
    implied::{push_emptying, push_with_implied},
    state::Sink,
    stream::Stream,
};
use crate::{
    action::{Action, Kind},
    host::FileKind,
    limits,
    lower::names::{self, names_folder},
    path,
    stakes::Change,
    text::{DEEP, Text, WILD},
};

/// How many folders are looked through for a missing file. Gemini gives up after 50, but does not
/// count those that git ignores.
const FOLDERS: usize = 400;

impl Sink<'_> {
    /// Adds the action on the path that `arg` names, and those that it implies.
    pub fn file(&mut self, arg: &Arg, mut access: Access<'_>) {
        if arg.text.is_empty() || !self.spend(1 + arg.text.len() / limits::STEP_BYTES) {
            return;
        }
        let slashed = self.has_windows_paths().then(|| self.with_slashes(arg));
        let mut path = match slashed.is_some() && access.kind == Kind::Delete {
            // A stray file may have the name of the null device.
            true => self.windows_file(&arg.text),
            false => self.resolve(&arg.text),
        };
        let arg = slashed.as_ref().unwrap_or(arg);
        if access.kind != Kind::Delete && self.is_channel(&path, &access, &arg.range) {
            return;
        }
        if path.contains(WILD) {
            path = path.replace("/\u{1}\u{1}/", "/\u{2}/").into();
        }
        let emptied = path.strip_suffix("/\u{2}/\u{1}").filter(|_| access.kind == Kind::Delete);
        if let Some(folder) = emptied {
            // Every file in a tree is the tree, hidden ones too.
            let access = access.reaching(Reach::Tree);
            let action = self.path_action(format_compact!("{folder}/{WILD}"), &access, &arg.range);
            return push_emptying(self, action, &path::resolve("/", folder), arg);
        }
        if access.reach != Reach::Itself && !self.has_tree(&path, &arg.text, access.kind) {
            access.reach = Reach::Itself;
        }
        if access.change.replaces() && self.absent.contains(&path) {
            access.change = Change::Creates { moved: access.change.moved_from().map(Text::from) };
        }
        let action =
            Action { is_pattern: arg.is_pattern, ..self.path_action(path, &access, &arg.range) };
        push_with_implied(self, action.clone(), arg, &access);
        self.under_other_names(&action);
    }

    /// Whether an action of `kind` may find more below `path`. A delete stops at a link.
    fn has_tree(&self, path: &str, spelt: &str, kind: Kind) -> bool {
        if kind != Kind::Delete || self.frame.remote || names_folder(spelt) {
            return self.may_be_folder(path, spelt);
        }
        match self.disk.kind(path) {
            _ if self.written.contains_key(path) => false,
            Ok(kind) => kind == FileKind::Folder,
            Err(_) => !names::is_file_name(path),
        }
    }

    /// Whether `path` is a descriptor or a socket, not a file.
    fn is_channel(&mut self, path: &str, access: &Access<'_>, range: &Range<usize>) -> bool {
        let Some(device) = path.strip_prefix("/dev/") else { return false };
        match device.split_once('/') {
            Some(("tcp" | "udp", address)) => {
                self.fetch(&format_compact!("tcp://{address}"), access.by, range);
                let last = self.effects.actions.last_mut().filter(|it| it.kind == Kind::Fetch);
                last.into_iter().for_each(|fetch| fetch.redirected = access.redirected);
            }
            Some(("fd", _)) => {}
            _ => return matches!(device, "null" | "stdin" | "stdout" | "stderr" | "tty"),
        }
        true
    }

    fn path_action(&self, path: Text, access: &Access<'_>, range: &Range<usize>) -> Action {
        Action {
            content: access.content.clone(),
            replaced: access.replaced.clone(),
            change: access.change.clone(),
            redirected: access.redirected,
            recursive: !matches!(access.reach, Reach::Itself | Reach::Moved),
            root: (!self.frame.remote).then(|| self.disk.worktree(&path)).flatten(),
            ..self.action(access.kind, path, access.by, range)
        }
    }

    /// Whether the absolute `path`, spelt as `spelt`, may be a folder when the action runs.
    pub fn may_be_folder(&self, path: &str, spelt: &str) -> bool {
        let on_disk = || (!self.frame.remote).then(|| self.disk.is_folder(path)).flatten();
        names_folder(spelt)
            || !self.written.contains_key(path)
                && on_disk().unwrap_or_else(|| !names::is_file_name(path))
    }

    /// Sends `output` to the file that `arg` names.
    pub fn write(&mut self, arg: &Arg, output: Stream, appends: bool, by: Option<usize>) {
        let change = if appends { Change::Appends } else { Change::Replaces };
        self.put(arg, output, Access::new(Kind::Write, by).changing(change));
    }

    /// Sends `output` to the file that `arg` names, in the way that `access` says.
    pub fn put(&mut self, arg: &Arg, output: Stream, mut access: Access<'_>) {
        let (path, appends) = (self.resolve(&arg.text), access.change == Change::Appends);
        if output.has_text() {
            access.content = Some(self.written_text(&output));
            access.replaced = (!appends).then(|| self.present_text(&path)).flatten();
        }
        self.file(arg, access);
        self.store(path, output, appends);
    }

    /// Changes parts of `file`, and notes them in case the call goes on to run it.
    pub fn update(&mut self, file: &Arg, hunks: Vec<Hunk>, by: Option<usize>) {
        let (before, after): (String, String) =
            hunks.iter().map(|(old, new)| (old.as_str(), new.as_str())).unzip();
        let path = self.resolve(&file.text);
        if self.written.contains_key(&path) {
            self.store(path, Stream::lines(["", &after]), true);
        } else if !self.frame.remote {
            self.disk.edits.entry(path).or_default().push(hunks.into());
        }
        let (content, replaced) = (Some(after.into()), Some(before.into()));
        self.file(file, Access { content, replaced, ..Access::new(Kind::Write, by) });
    }

    /// The files in the project whose paths end with `spelt`, unless that names a file as it is.
    pub fn files_ending_with(&mut self, spelt: &str) -> Vec<Text> {
        let given = self.resolve(spelt);
        if spelt.starts_with('/') || self.disk.kind(&given).is_ok_and(|it| it != FileKind::Link) {
            return Vec::new();
        }
        let (root, ending) = (self.call.workspace.root.clone(), spelt.replace('\\', "/"));
        let name = path::file_name(&ending);
        let mut found = self.files_called(name, &root);
        // The walk may stop short of a guarded file, and without a host it finds nothing.
        for (guarded, is_tree) in self.guarded.below(Kind::Write, &root, &root) {
            let (folder, last) = guarded.rsplit_once('/').unwrap_or_default();
            if !is_tree && last == name && !guarded.contains([WILD, DEEP]) {
                found.extend((!self.disk.is_absent(&guarded)).then_some(guarded));
            } else if is_tree || last.contains(WILD) {
                let inside = format_compact!("{}/{name}", if is_tree { &guarded } else { folder });
                found.extend(self.disk.kind(&inside).is_ok().then_some(inside));
            }
        }
        found.retain(|file| file.ends_with(&ending) && *file != given);
        found.sort();
        found.dedup();
        found
    }

    /// The files called `name` in the folders nearest the top of `root`.
    #[inline(never)]
    fn files_called(&mut self, name: &str, root: &str) -> Vec<Text> {
        let (mut found, mut folders) = (Vec::new(), VecDeque::from([Text::from(root)]));
        for _ in 0..FOLDERS {
            let Some(folder) = folders.pop_front() else { break };
            let entries = self.disk.entries(&folder, limits::WALK).unwrap_or_default();
            if !self.spend(limits::HOST_STEPS + entries.len() / limits::HOST_STEPS) {
                break;
            }
            for (entry, kind) in entries {
                match kind {
                    FileKind::File if entry == name => found.push(path::resolve(&folder, &entry)),
                    FileKind::Folder if entry != ".git" && folders.len() < FOLDERS => {
                        folders.push_back(path::resolve(&folder, &entry));
                    }
                    _ => {}
                }
            }
        }
        found
    }

    pub fn fetch(&mut self, url: &str, by: Option<usize>, range: &Range<usize>) {
        self.request(url, None, by, range);
    }

    /// A [`fetch`](Self::fetch) whose HTTP method may be known.
    pub fn request(
        &mut self,
        url: &str,
        method: Option<&str>,
        by: Option<usize>,
        range: &Range<usize>,
    ) {
        if let Some(path) = url.strip_prefix("file://") {
            return self.file(&Arg::new(path, range.clone()), Access::new(Kind::Read, by));
        }
        let action = self.action(Kind::Fetch, host_of(url), by, range);
        let method = method.map(|method| method.to_uppercase().into());
        self.push(Action { url: Some(url.into()), method, ..action });
    }

    /// A path in a tool's arguments, where harnesses expand a leading `~`.
    pub fn tool_path(&mut self, path: &str) -> Arg {
        let (home, rest) = match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
                (self.known_home(), rest)
            }
            _ => (Text::default(), path),
        };
        Arg::new(if path.is_empty() { ".".into() } else { home + rest }, 0..0)
    }
}

/// The host of a URL, with or without its scheme, in lower case.
fn host_of(url: &str) -> Text {
    let url = url.trim();
    let after_scheme =
        url.split_once("://").filter(|(scheme, _)| !scheme.contains(['/', '?', '#']));
    let rest = after_scheme.map_or(url, |(_, rest)| rest).trim_start_matches('/');
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let address = authority.rsplit('@').next().unwrap_or_default();
    let host = match address.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None => address.split(':').next(),
    };
    host.unwrap_or_default().trim_end_matches('.').to_lowercase().into()
}
