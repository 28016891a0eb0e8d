//! The other readings of an action on a path: through links, wildcards, empty variables and trees.

use compact_str::format_compact;

use super::{Lowering, arguments::Arg, files::Reach};
use crate::{
    action::{Action, Implied, Kind},
    host::FileKind,
    limits, path,
    pattern::{escape, glob_matches},
    text::{DEEP, Text, UNKNOWN, WILD},
};

/// What a wildcard stands for.
enum Matches {
    Listed(Vec<(Text, FileKind)>),
    TooMany,
    NotKnown,
}

impl Lowering<'_> {
    /// Adds `action`, which `arg` spells, and then each other reading of it.
    pub(super) fn push_with_implied(&mut self, mut action: Action, arg: &Arg, reach: Reach<'_>) {
        let is_pattern = arg.is_pattern || action.subject.contains([WILD, DEEP]);
        let matches = is_pattern.then(|| self.wildcard_matches(&action.subject, arg.is_pattern));
        match &matches {
            Some(Matches::TooMany) => action.unresolved = true,
            Some(Matches::Listed(found)) if !found.is_empty() => {
                action.recursive &= found.iter().any(|(_, kind)| *kind == FileKind::Folder);
            }
            _ => {}
        }
        self.push(action.clone());
        // `rm link` removes the link, and `rm -r link/` what it leads to.
        let follows_last = action.kind != Kind::Delete || arg.text.ends_with('/');
        match matches {
            None => self.imply_around(&action, &arg.text, follows_last, reach),
            Some(Matches::Listed(found)) => {
                for (path, kind) in found {
                    let reach = if kind == FileKind::Folder { reach } else { Reach::Itself };
                    let mut each = self.reading(&action, path, Implied::Wildcard);
                    each.recursive &= kind == FileKind::Folder;
                    self.push(each.clone());
                    self.imply_around(&each, "", follows_last, reach);
                }
            }
            Some(_) => {
                self.imply_guarded_matches(&action, arg.is_pattern);
                self.imply_around(&action, &arg.text, false, reach);
            }
        }
        if action.kind == Kind::Delete && action.recursive {
            self.imply_empty_variables(&action, arg);
        }
    }

    fn reading(&self, action: &Action, path: Text, why: Implied) -> Action {
        Action {
            unresolved: path.contains(UNKNOWN),
            root: (!action.remote).then(|| self.disk.worktree(&path)).flatten(),
            subject: path,
            implied: Some(why),
            ..action.clone()
        }
    }

    /// The action under its real name, and on what lies below either name.
    fn imply_around(&mut self, action: &Action, spelt: &str, follows_last: bool, reach: Reach<'_>) {
        self.imply_below(action, &action.subject, reach);
        let real = self.real_name(action, spelt, follows_last);
        if let Some(real) = real.filter(|real| *real != action.subject) {
            let target = self.reading(action, real, Implied::LinkTarget);
            self.push(target.clone());
            self.imply_below(&target, &target.subject, reach);
        }
    }

    fn real_name(&mut self, action: &Action, spelt: &str, follows_last: bool) -> Option<Text> {
        if action.remote || !self.spend(self.links.len()) {
            return None;
        }
        let made = self.links.iter().rev().find_map(|(link, target)| {
            let rest = path::below(link, &action.subject)
                .filter(|rest| follows_last || !rest.is_empty())?;
            Some(format_compact!("{target}{rest}"))
        });
        // The system takes `link/..` to be the parent of the link's target.
        let climbs = spelt.contains("/..")
            && !spelt.contains([UNKNOWN, WILD, DEEP])
            && !spelt.ends_with(['.', '/']);
        let path = match &made {
            Some(made) => made.clone(),
            None if climbs && spelt.starts_with('/') => spelt.into(),
            None if climbs => format_compact!("{}/{spelt}", self.cwd()),
            None => action.subject.clone(),
        };
        let real = match path.rsplit_once('/').filter(|_| !follows_last) {
            Some((parent, name)) => {
                self.disk.follow(parent).map(|parent| path::resolve(&parent, name))
            }
            None => self.disk.follow(&path),
        };
        self.spend(if real.is_some() { limits::HOST_STEPS } else { 0 });
        real.or(made)
    }

    /// The action on each guarded path below `folder` that it reaches.
    pub(super) fn imply_below(&mut self, action: &Action, folder: &str, reach: Reach<'_>) {
        if reach == Reach::Itself || action.remote {
            return;
        }
        for (path, is_tree) in self.guarded_below(action, folder) {
            let rest = path::below(folder, &path).unwrap_or_default();
            let is_reached = match (reach, action.kind) {
                (Reach::Visible, _) if rest.contains("/.") => false,
                (Reach::CopyOf(source), _) if self.disk.kind(source).is_ok() => {
                    self.may_exist(&format_compact!("{source}{rest}"))
                }
                (_, Kind::Read) => self.may_exist(&path),
                (_, Kind::Write) => !self.is_whole_project(action, folder),
                _ => true,
            };
            if is_reached {
                let below = self.reading(action, path, Implied::Below);
                self.push(Action {
                    recursive: is_tree && reach != Reach::Moved,
                    content: None,
                    ..below
                });
            }
        }
    }

    /// A formatter or `chmod -R` that is given the whole project is not aimed at any one file.
    fn is_whole_project(&self, action: &Action, folder: &str) -> bool {
        path::below(folder, action.root.as_deref().unwrap_or(&self.call.workspace.root)).is_some()
    }

    fn guarded_below(&mut self, action: &Action, folder: &str) -> Vec<(Text, bool)> {
        let root = action.root.as_deref().unwrap_or(&self.call.workspace.root);
        let paths = self.guarded.below(action.kind, folder, root);
        if self.spend(limits::HOST_STEPS + paths.len()) { paths } else { Vec::new() }
    }

    fn may_exist(&mut self, path: &str) -> bool {
        if !path.contains([WILD, DEEP]) {
            return !self.disk.is_absent(path);
        }
        !matches!(self.wildcard_matches(path, false), Matches::Listed(found) if found.is_empty())
    }

    /// With no listing to go by, a wildcard is taken to match the guarded names that it could.
    fn imply_guarded_matches(&mut self, action: &Action, has_classes: bool) {
        let Some((folder, name)) = action.subject.rsplit_once('/') else { return };
        let glob = glob_of(name, has_classes);
        let mut paths = Vec::new();
        // `*.json` says too little: most folders hold no lockfile.
        if !name.starts_with([WILD, UNKNOWN]) && glob != name
            || has_classes && name.contains(['?', '['])
        {
            let names = self.guarded.names(action.kind, &glob).into_iter();
            paths.extend(
                names
                    .chain([name.replace(WILD, "").into()])
                    .filter(|name| !name.trim_matches('.').is_empty())
                    .map(|name| format_compact!("{folder}/{name}")),
            );
        }
        let count = |path: &str| path.matches('/').count();
        match folder.strip_suffix("/\u{2}") {
            _ if action.remote => {}
            Some(top) => {
                let is_broad = self.is_whole_project(action, top);
                for (path, is_tree) in
                    self.guarded_below(action, if top.is_empty() { "/" } else { top })
                {
                    if is_tree && !is_broad {
                        paths.push(format_compact!("{path}/{DEEP}/{name}"));
                    } else if !(is_tree || is_broad && name.starts_with(WILD))
                        && glob_matches(&glob, path::file_name(&path))
                        && self.may_exist(&path)
                    {
                        paths.push(path);
                    }
                }
            }
            None => {
                let guarded = self.guarded_below(action, &action.subject).into_iter();
                paths.extend(
                    guarded
                        .map(|(path, _)| path)
                        .filter(|path| count(path) == count(&action.subject)),
                );
            }
        }
        paths.sort();
        paths.dedup();
        for path in paths {
            let each = self.reading(action, path, Implied::Wildcard);
            self.push(each);
        }
    }

    /// A script that has stood in the project is trusted to set its own variables.
    fn imply_empty_variables(&mut self, action: &Action, arg: &Arg) {
        let emptied = arg.text.replace(UNKNOWN, "");
        if action.scripted || emptied.is_empty() || emptied.len() == arg.text.len() {
            return;
        }
        let path = self.resolve(&emptied);
        if path != action.subject {
            let empty = self.reading(action, path, Implied::EmptyVariable);
            self.push(empty.clone());
            self.imply_below(&empty, &empty.subject, Reach::Tree);
        }
    }

    /// The paths on the disk that `pattern` matches.
    fn wildcard_matches(&mut self, pattern: &str, has_classes: bool) -> Matches {
        if self.frame.remote || pattern.contains([UNKNOWN, DEEP]) {
            return Matches::NotKnown;
        }
        let is_wild = |name: &str| name.contains(WILD) || has_classes && name.contains(['?', '[']);
        let mut found = vec![(Text::default(), FileKind::Folder)];
        let mut left = limits::WALK;
        for name in pattern.split('/').skip(1) {
            if !is_wild(name) {
                found.iter_mut().for_each(|(path, _)| path.extend(["/", name]));
                continue;
            }
            let glob = glob_of(name, has_classes);
            for (folder, _) in std::mem::take(&mut found) {
                let entries = match self
                    .disk
                    .entries(if folder.is_empty() { "/" } else { &folder }, left + 1)
                {
                    Ok(entries) => entries,
                    Err(error) if error.kind() == std::io::ErrorKind::Unsupported => {
                        return Matches::NotKnown;
                    }
                    Err(_) => Vec::new(),
                };
                let is_affordable = self.spend(limits::HOST_STEPS + entries.len());
                let Some(fewer) = left.checked_sub(entries.len()).filter(|_| is_affordable) else {
                    return Matches::TooMany;
                };
                left = fewer;
                let is_shown = |entry: &str| name.starts_with('.') || !entry.starts_with('.');
                let matching = entries.iter().filter(|(entry, _)| {
                    is_shown(entry) && (entry == name || glob_matches(&glob, entry))
                });
                found.extend(
                    matching.map(|(entry, kind)| (format_compact!("{folder}/{entry}"), *kind)),
                );
            }
        }
        if found.len() > limits::EXPANSION {
            return Matches::TooMany;
        }
        if !is_wild(path::file_name(pattern)) {
            found = found
                .into_iter()
                .filter_map(|(path, _)| Some((path.clone(), self.disk.kind(&path).ok()?)))
                .collect();
        }
        // Files that the call has written are there by now too.
        if self.spend(self.written.len()) {
            let glob = glob_of(pattern, has_classes);
            let depth = pattern.matches('/').count();
            let written = self
                .written
                .keys()
                .filter(|path| path.matches('/').count() == depth && glob_matches(&glob, path));
            found.extend(written.map(|path| (path.clone(), FileKind::File)));
        }
        found.sort_by(|a, b| a.0.cmp(&b.0));
        found.dedup();
        Matches::Listed(found)
    }
}

/// `name` as a glob. `?` and `[` are wildcards only if the shell saw them unquoted.
fn glob_of(name: &str, has_classes: bool) -> String {
    if has_classes { name.replace(WILD, "*") } else { escape(name).replace(WILD, "*") }
}
