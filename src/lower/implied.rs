//! The other readings of an action on a path: through links, wildcards, empty variables and trees.

mod wildcards;

use compact_str::format_compact;

use self::wildcards::Matches;
use super::{
    Lowering,
    arguments::Arg,
    files::{Access, Reach, names_folder},
};
use crate::{
    action::{Action, Implied, Kind},
    host::FileKind,
    limits, path,
    pattern::glob_matches,
    text::{DEEP, Text, UNKNOWN, WILD},
};

impl Lowering<'_> {
    /// Adds `action`, which `arg` spells, and then each other reading of it.
    pub(super) fn push_with_implied(&mut self, mut action: Action, arg: &Arg, access: &Access<'_>) {
        // `rm link` removes the link, and `rm -r link/` what it leads to.
        let follows_last = action.kind != Kind::Delete || names_folder(&arg.text);
        let is_pattern = arg.is_pattern || action.subject.contains([WILD, DEEP]);
        let recursive = action.recursive;
        match is_pattern.then(|| self.wildcard_matches(&action.subject, arg.is_pattern)) {
            None => {
                self.push(action.clone());
                self.imply_around(&action, &arg.text, follows_last, access);
            }
            Some(Matches::Listed(found)) => {
                let is_folder = |(path, kind): &(Text, FileKind)| match kind {
                    FileKind::Link if follows_last && access.reach != Reach::Itself => {
                        self.disk.is_folder(path) == Some(true)
                    }
                    kind => *kind == FileKind::Folder,
                };
                let folders: Vec<_> = found.iter().map(is_folder).collect();
                action.recursive &= found.is_empty() || folders.contains(&true);
                self.push(action.clone());
                let alone = access.clone().reaching(Reach::Itself);
                for ((path, _), is_folder) in found.into_iter().zip(folders) {
                    let mut each = self.reading(&action, path, Implied::Wildcard);
                    each.recursive = recursive && is_folder;
                    self.push(each.clone());
                    self.imply_around(
                        &each,
                        "",
                        follows_last,
                        if is_folder { access } else { &alone },
                    );
                }
            }
            Some(matches) => {
                action.unresolved |= matches!(matches, Matches::TooMany);
                self.push(action.clone());
                self.imply_guarded_matches(&action, arg.is_pattern);
                self.imply_around(&action, &arg.text, false, access);
            }
        }
        self.imply_empty_variables(&action, &arg.text, access);
    }

    /// Adds `action`, which deletes all that is in `folder`, and each other reading of it.
    pub(super) fn push_emptying(&mut self, action: Action, folder: &str, arg: &Arg) {
        let access = Access::new(Kind::Delete, action.by).reaching(Reach::Tree);
        self.push(action.clone());
        self.imply_below(&action, folder, &access);
        if let Some(real) = self.real_name(folder, "", true) {
            let all = path::resolve(&real, &format_compact!("{WILD}"));
            let target = self.reading(&action, all, Implied::LinkTarget);
            self.push(target.clone());
            self.imply_below(&target, &real, &access);
        }
        // With nothing but variables before the slash that we added, there is no folder to search.
        let spelt = arg.text.rsplit_once('/').and_then(|(rest, _)| rest.rsplit_once('/'));
        self.imply_empty_variables(&action, spelt.map_or("", |(folder, _)| folder), &access);
    }

    fn reading(&self, action: &Action, path: Text, why: Implied) -> Action {
        Action {
            unresolved: path.contains(UNKNOWN) || why == Implied::LinkTarget && action.unresolved,
            root: (!action.remote).then(|| self.disk.worktree(&path)).flatten(),
            subject: path,
            implied: Some(why),
            ..action.clone()
        }
    }

    /// The action under its real name, and on what lies below either name.
    fn imply_around(
        &mut self,
        action: &Action,
        spelt: &str,
        follows_last: bool,
        access: &Access<'_>,
    ) {
        self.imply_below(action, &action.subject, access);
        if let Some(real) = self.real_name(&action.subject, spelt, follows_last) {
            let target = self.reading(action, real, Implied::LinkTarget);
            self.push(target.clone());
            self.imply_below(&target, &target.subject, access);
        }
    }

    /// The other name of `path`, which the call spells as `spelt`, if it leads through a link.
    pub(super) fn real_name(
        &mut self,
        path: &str,
        spelt: &str,
        follows_last: bool,
    ) -> Option<Text> {
        // The system takes `link/..` to be the parent of the link's target.
        let climbing = match spelt.split('/').any(|name| name == "..") {
            true if spelt.starts_with(['/', UNKNOWN]) => Some(spelt.into()),
            true => Some(format_compact!("{}/{spelt}", self.cwd())),
            false => None,
        };
        let walked = climbing.as_deref().unwrap_or(path);
        if self.frame.remote || !self.spend(self.links.len().saturating_mul(walked.len()) / 8) {
            return None;
        }
        let real = self.disk.follow(walked, follows_last, &self.links)?;
        (self.spend(limits::HOST_STEPS) && real != path).then_some(real)
    }

    /// The action on each guarded path below `folder` that it reaches.
    fn imply_below(&mut self, action: &Action, folder: &str, access: &Access<'_>) {
        if access.reach == Reach::Itself || action.remote {
            return;
        }
        for (path, is_tree) in self.guarded_below(action, folder) {
            let rest = path.get(length_of_names(&path, folder)..).unwrap_or_default();
            let is_reached = match (access.reach, action.kind) {
                (Reach::Visible, _) if rest.contains("/.") => false,
                _ if self.is_skipped(&path, rest, access.skipped) => false,
                (Reach::CopyOf(source), _) if self.disk.kind(source).is_ok() => {
                    self.may_exist(&format_compact!("{source}{rest}"))
                }
                (_, Kind::Read) => self.may_exist(&path),
                (_, Kind::Write) => !self.is_whole_project(action, folder),
                _ => true,
            };
            if is_reached {
                let below = self.reading(action, path, Implied::Below);
                let recursive = is_tree && access.reach != Reach::Moved;
                self.push(Action { recursive, content: None, ..below });
            }
        }
    }

    /// Whether one of a search's excluding `globs` covers `path`, of which it walks the `rest`.
    /// As in `.gitignore`, one with a slash starts at the working directory.
    fn is_skipped(&mut self, path: &str, rest: &str, globs: &[&str]) -> bool {
        if globs.is_empty() || !self.spend(globs.len()) {
            return false;
        }
        let from_cwd = path::below(&self.cwd(), path).unwrap_or_default();
        globs.iter().any(|glob| {
            let anywhere = glob
                .strip_prefix("**/")
                .or((!glob.trim_end_matches('/').contains('/')).then_some(glob));
            let glob = anywhere.unwrap_or(glob).trim_end_matches("/**").trim_matches('/');
            if anywhere.is_some() {
                return rest.split('/').skip(1).any(|name| glob_matches(glob, name));
            }
            let mut names = from_cwd.split('/').skip(1);
            glob.split('/').all(|part| names.next().is_some_and(|name| glob_matches(part, name)))
        })
    }

    /// A formatter or `chmod -R` that is given the whole project is not aimed at any one file.
    fn is_whole_project(&self, action: &Action, folder: &str) -> bool {
        path::below(folder, action.root.as_deref().unwrap_or(&self.call.workspace.root)).is_some()
    }

    /// The guarded paths below `folder`, in the project and in each worktree that `folder` holds.
    fn guarded_below(&mut self, action: &Action, folder: &str) -> Vec<(Text, bool)> {
        let own = action.root.as_deref().unwrap_or(&self.call.workspace.root);
        let inner = self.disk.other_roots(folder).map(|root| &**root);
        let roots = inner.filter(|root| *root != own && path::below(folder, root).is_some());
        let (mut paths, mut steps) = (Vec::new(), 0);
        for root in roots.chain([own]) {
            paths.extend(self.guarded.below(action.kind, folder, root));
            steps += limits::HOST_STEPS;
        }
        paths.sort();
        paths.dedup();
        if self.spend(steps + paths.len()) { paths } else { Vec::new() }
    }

    fn may_exist(&mut self, path: &str) -> bool {
        if !path.contains([WILD, DEEP]) {
            return !self.disk.is_absent(path) || self.is_written_below(path);
        }
        self.may_match_guard(path)
    }

    /// Whether the call has written `path`, or a file inside it.
    fn is_written_below(&mut self, path: &str) -> bool {
        self.spend(self.written.len());
        self.written.keys().any(|file| path::below(path, file).is_some())
    }

    /// A script that has stood in the project is trusted to set its own variables.
    fn imply_empty_variables(&mut self, action: &Action, spelt: &str, access: &Access<'_>) {
        if action.kind != Kind::Delete || !action.recursive || action.scripted {
            return;
        }
        let emptied = spelt.replace(UNKNOWN, "");
        if emptied.is_empty() || emptied.len() == spelt.len() {
            return;
        }
        let path = self.resolve(&emptied);
        if path != action.subject {
            let empty = self.reading(action, path, Implied::EmptyVariable);
            self.push(empty.clone());
            self.imply_around(&empty, &emptied, names_folder(&emptied), access);
        }
    }
}

/// How many bytes of `path` stand for `folder`, whose own names may be wildcards.
fn length_of_names(path: &str, folder: &str) -> usize {
    let depth = folder.trim_end_matches('/').matches('/').count();
    path.match_indices('/').nth(depth).map_or(path.len(), |(at, _)| at)
}
