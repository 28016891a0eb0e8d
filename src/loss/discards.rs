//! What git's own commands would throw away.

use std::path::Path;

use super::{
    earlier::{fixed_folder, may_overlap},
    files::{Place, relative},
    inquiry::{Inquiry, Why},
    snapshot::{Snapshot, holds},
};
use crate::{
    action::{Head, Kind},
    host::{self, FileKind},
    path,
    stakes::{Discard, Work},
    text::{DEEP, Text, UNKNOWN, WILD},
};

impl Inquiry<'_> {
    pub fn discard(&mut self, Discard { folder, work }: &Discard) -> Option<()> {
        let folder = self.machine.host.real_path(Path::new(known(folder)?)).ok()?;
        let folder = folder.to_str().filter(|it| !it.split('/').any(|name| name == ".git"))?;
        let top = self.machine.top(folder)??;
        match work {
            Work::Tree { revision, moves_branch } => {
                self.reset(&top, revision.as_deref(), *moves_branch)
            }
            // The paths are those of the command's writes.
            Work::Paths { .. } if self.earlier.action().kind == Kind::Exec => {
                self.restore_all(&top)
            }
            Work::Paths { revision } => {
                self.restore(&top, &self.earlier.action().subject, revision.as_deref())
            }
            Work::Untracked { arguments } => self.clean(&top, folder, arguments),
            Work::Branches(names) => {
                let names = names.iter().map(|name| Some(format!("refs/heads/{}", branch(name)?)));
                self.abandon(&top, &names.collect::<Option<Vec<_>>>()?, None, None)
            }
            Work::Stashes { all } => {
                let stashes = ["--walk-reflogs", "--ignore-missing", "refs/stash"];
                let count = self.machine.count_commits(&top, &stashes)?;
                // One that has been applied may be in the working tree.
                (count == 0
                    || !self.earlier.ran_git("stash", |it| it.operands.contains(&"apply".into())))
                .then(|| self.loss.stashes = if *all { count } else { count.min(1) })
            }
            Work::Worktree(path) => self.remove_worktree(known(path)?),
            Work::NotKnown => None,
        }
    }

    fn reset(&mut self, top: &str, revision: Option<&str>, moves_branch: bool) -> Option<()> {
        let (machine, revision) =
            (self.machine, revision.filter(|it| !matches!(*it, "HEAD" | "@")));
        let added = machine.during_snapshot(top, || {
            let Some(revision) = revision else { return Some(String::new()) };
            let added = self.added_by(top, revision)?;
            let left = self.leave_commits(top, revision, moves_branch);
            self.or_doubt(left);
            Some(added)
        });
        let snapshot = machine.snapshot(top, "", false)?;
        self.overwrite_tracked(top, &snapshot, "", true)?;
        self.bring_in(top, &snapshot, "", &added?)
    }

    /// Counts the commits that are left behind on the way to `revision`.
    fn leave_commits(&mut self, top: &str, revision: &str, moves_branch: bool) -> Option<()> {
        let current = host::branch_of(self.machine.host, Path::new(top))?;
        let checkout = self.earlier.checkouts().last();
        let is_settled = checkout.is_some_and(|checkout| {
            let command = &self.earlier.effects.commands[checkout.command];
            command.status.assured_until > self.earlier.at
                && self
                    .earlier
                    .action()
                    .discard
                    .as_ref()
                    .is_some_and(|it| it.folder == checkout.folder)
        });
        let leaves_commits = moves_branch && !self.earlier.has_marked_head() || current.is_none();
        if leaves_commits && !is_settled {
            self.abandon(top, &["HEAD".into()], Some(revision), current.as_deref())?;
        }
        match checkout.filter(|_| moves_branch).map(|checkout| &checkout.head) {
            None => Some(()),
            // Such a name would be read from another commit by then.
            Some(_) if revision.starts_with("HEAD") || revision.starts_with('@') => None,
            Some(Head::Branch(name)) if is_settled || self.earlier.checkouts().count() == 1 => self
                .abandon(
                    top,
                    &[format!("refs/heads/{}", branch(name)?)],
                    Some(revision),
                    Some(name),
                ),
            Some(_) => None,
        }
    }

    /// Counts the commits of `tips` that nothing else holds, once `moved` is at `revision`.
    fn abandon(
        &mut self,
        top: &str,
        tips: &[String],
        revision: Option<&str>,
        moved: Option<&str>,
    ) -> Option<()> {
        let doomed = self.earlier.doomed_branches().map(Text::as_str).chain(moved);
        let doomed = doomed.map(|name| Some(format!("--exclude={}", branch(name)?)));
        let doomed = doomed.collect::<Option<Vec<_>>>()?;
        let mut arguments = vec!["--ignore-missing"];
        arguments.extend(tips.iter().map(String::as_str).chain(["--not"]).chain(revision));
        arguments.extend(doomed.iter().map(String::as_str).chain(["--branches", "--tags"]));
        if self.earlier.may_have_pruned() && self.machine.count_commits(top, &arguments)? > 0 {
            self.doubt();
        }
        arguments.push("--remotes");
        let count = self.machine.count_commits(top, &arguments)?;
        let may_be_kept = self.earlier.ran_git("merge push pull", |_| true)
            || self
                .earlier
                .ran_git("branch tag", |it| it.flags.is_empty() && it.operands.len() > 1);
        (count == 0 || !may_be_kept).then(|| self.loss.commits += count)
    }

    /// Restores each path that the command writes.
    fn restore_all(&mut self, top: &str) -> Option<()> {
        let (actions, exec) = (&self.earlier.effects.actions, self.earlier.action());
        let own = actions[self.earlier.at + 1..].iter().take_while(|it| it.by == exec.by);
        for write in own.filter(|action| action.implied.is_none()) {
            if let Some(Work::Paths { revision }) = write.discard.as_ref().map(|it| &it.work) {
                self.restore(top, &write.subject, revision.as_deref())?;
            }
        }
        Some(())
    }

    fn restore(&mut self, top: &str, path: &str, revision: Option<&str>) -> Option<()> {
        (!path.contains(UNKNOWN)).then_some(())?;
        // To git, a wildcard crosses folders.
        let is_literal = self.machine.kind(path).flatten().is_some();
        let folder = if is_literal { path } else { fixed_folder(path) };
        let real = self.machine.real(folder);
        let part = relative(top, &real).or((folder == self.root).then_some(""))?;
        let snapshot = self.machine.snapshot(top, part, false)?;
        let before = self.loss.clone();
        self.overwrite_tracked(top, &snapshot, part, revision.is_some())?;
        if let Some(revision) = revision.filter(|it| *it != "HEAD") {
            self.bring_in(top, &snapshot, part, &self.added_by(top, revision)?)?;
        }
        if folder != path && self.loss.files() > before.files() {
            self.loss = before;
            return None;
        }
        Some(())
    }

    /// Puts back the tracked files in `part`, from a commit if `with_index`, or else from the index.
    fn overwrite_tracked(
        &mut self,
        top: &str,
        snapshot: &Snapshot,
        part: &str,
        with_index: bool,
    ) -> Option<()> {
        let whole = path::resolve(top, part);
        let is_touched = |path: &str| {
            let is_new = self.machine.kind(path) == Some(None) && fixed_folder(path) == path;
            let is_tracked = relative(top, path).is_some_and(|it| snapshot.tracks(it));
            may_overlap(&whole, path) && (is_tracked || !is_new)
        };
        let is_put_back = |action: &crate::action::Action| {
            action.discard.is_some() || action.kind == Kind::Delete
        };
        if self.earlier.changes().any(|(_, it)| {
            !is_put_back(it) && is_touched(&it.subject) || it.change.moved_from().is_some()
        }) {
            self.doubt();
        }
        for changed in snapshot.changes.iter().filter(|it| holds(part, &it.path)) {
            let file = path::resolve(top, &changed.path);
            let is_staged = with_index && !matches!(changed.index, b' ' | b'D');
            if is_staged || !matches!(changed.tree, b' ' | b'D') {
                self.lose(&file, Why::Changed);
            } else if changed.tree == b'D' || with_index && changed.index == b'D' {
                self.make_way(top, snapshot, &changed.path)?;
            }
        }
        self.unwatched(top, snapshot, part);
        // Whether a command reaches into a submodule depends on settings.
        for module in snapshot.tracked(part).filter(|file| file.is_submodule) {
            let folder = path::resolve(top, &module.path);
            if self.machine.has(&folder, ".git")
                && !self.machine.snapshot(&folder, "", false)?.changes.is_empty()
            {
                self.doubt();
            }
        }
        Some(())
    }

    /// The paths that `revision` has and HEAD has not, each ended by a NUL.
    fn added_by(&self, top: &str, revision: &str) -> Option<String> {
        let is_stale = revision.contains("FETCH_HEAD") && self.earlier.ran_git("fetch", |_| true);
        (!revision.starts_with('-') && !is_stale).then_some(())?;
        let options = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A"];
        self.machine.git(top, &[&options[..], &["HEAD", known(revision)?, "--"]].concat())
    }

    /// Writes those of the `added` files that are in `part`.
    fn bring_in(&mut self, top: &str, snapshot: &Snapshot, part: &str, added: &str) -> Option<()> {
        for path in added.split_terminator('\0').filter(|path| holds(part, path)) {
            let file = path::resolve(top, path);
            if self
                .earlier
                .changes()
                .any(|(_, it)| it.kind == Kind::Write && may_overlap(&it.subject, &file))
            {
                self.doubt();
            }
            self.make_way(top, snapshot, path)?;
        }
        Some(())
    }

    /// Destroys what git does not track, and must remove to put a file at `part`.
    fn make_way(&mut self, top: &str, snapshot: &Snapshot, part: &str) -> Option<()> {
        let ends = part.match_indices('/').map(|(end, _)| end).chain([part.len()]);
        for name in ends.filter_map(|end| part.get(..end)) {
            let path = path::resolve(top, name);
            match self.machine.kind(&path)? {
                Some(FileKind::Folder) if name != part => continue,
                Some(FileKind::Folder) if snapshot.tracks(name) => drop(self.in_tree(top, &path)?),
                Some(_)
                    if !snapshot.tracked(name).any(|file| file.path == name)
                        || name == part && self.machine.kind(&path)? == Some(FileKind::Folder) =>
                {
                    let place = Place { tree: Some((top, snapshot)), spares_own: false };
                    self.untracked(&path, place);
                }
                _ => {}
            }
            break;
        }
        Some(())
    }

    fn clean(&mut self, top: &str, folder: &str, arguments: &[Text]) -> Option<()> {
        let arguments: Vec<_> = arguments.iter().map(|word| word.replace(WILD, "*")).collect();
        let mut question = vec!["-C", folder, "clean", "--dry-run"];
        question.extend(arguments.iter().map(|word| known(word)).collect::<Option<Vec<_>>>()?);
        let is_written = |(_, it): (_, &crate::action::Action)| {
            may_overlap(top, &it.subject)
                && it.discard.is_none()
                && (it.kind == Kind::Write || it.subject.ends_with(".gitignore"))
        };
        if self.earlier.changes().any(is_written) {
            self.doubt();
        }
        let listed = self.machine.git(top, &question)?;
        let snapshot = if listed.is_empty() {
            return Some(());
        } else {
            self.machine.snapshot(top, "", true)?
        };
        let place = Place { tree: Some((top, &snapshot)), spares_own: false };
        for name in listed.lines().filter(|line| !line.starts_with("Would skip repository ")) {
            // Git quotes a name that it cannot print as it is.
            let name = name.strip_prefix("Would remove ").filter(|name| !name.starts_with('"'));
            if let Some(name) = self.or_doubt(name) {
                self.untracked(&path::resolve(folder, name), place);
            }
        }
        Some(())
    }

    fn remove_worktree(&mut self, path: &str) -> Option<()> {
        let top = self.machine.real(path);
        // Git also takes the end of a worktree's path, so a missing folder shows nothing.
        (self.machine.kind(&path::resolve(&top, ".git"))? == Some(FileKind::File)).then_some(())?;
        if self
            .earlier
            .changes()
            .any(|(_, it)| it.kind == Kind::Write && may_overlap(&top, &it.subject))
        {
            self.doubt();
        }
        self.in_tree(&top, &top)?;
        if host::branch_of(self.machine.host, Path::new(&top))?.is_none() {
            self.abandon(&top, &["HEAD".into()], None, None)?;
        }
        Some(())
    }
}

fn known(text: &str) -> Option<&str> {
    (!text.contains([UNKNOWN, WILD, DEEP])).then_some(text)
}

/// `name`, if git reads it as that of a branch and nothing else.
fn branch(name: &str) -> Option<&str> {
    known(name).filter(|name| !name.starts_with(['-', '@']) && !name.contains(['*', '?', '[', '{']))
}
