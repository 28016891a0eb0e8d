//! What can make the `branch` fact stale within a call: a checkout, or a move to another repository.

use std::sync::Arc;

use compact_str::format_compact;

use super::{input::Run, scope::FOLDER, state::Sink};
use crate::{
    action::{Checkout, Head, Repository},
    limits, path,
};

impl Sink<'_> {
    /// Notes that the command of `run` checks out `head`, or only may unless `is_certain`.
    pub fn check_out(&mut self, run: &Run<'_>, head: Head, is_certain: bool) {
        if !self.frame.remote {
            // A description may add to what is judged, but never take the place of anything.
            let is_certain = is_certain && !self.frame.is_described;
            let (command, from) = (run.index, self.effects.actions.len());
            self.effects.checkouts.push(Checkout { command, from, head, is_certain });
        }
    }

    /// Notes the repository that the command of `run` works in, if it is not the call's own.
    pub(super) fn note_repository(&mut self, run: &Run<'_>) {
        let has_moved = !self.frame.remote && self.scope.get(FOLDER).is_some();
        if !has_moved || !*self.follows_branch.get_or_insert_with(|| self.guarded.asks_for_branch())
        {
            return;
        }
        let (cwd, start) = (self.cwd(), self.call.directory());
        let repository =
            self.repository(&cwd).filter(|it| Some(it) != self.repository(start).as_ref());
        if let Some(command) = self.command_mut(run) {
            command.repository = repository.map(Arc::new);
        }
    }

    /// The repository or worktree that holds `folder`.
    fn repository(&mut self, mut folder: &str) -> Option<Repository> {
        const LINE: usize = 4096;
        let head = loop {
            self.spend(limits::HOST_STEPS).then_some(())?;
            let head_in = |git: &str| self.disk.text(&format_compact!("{git}/HEAD"), LINE);
            let git = format_compact!("{folder}/.git");
            // In a linked worktree or a submodule, `.git` is a file that names the real folder.
            let head = head_in(&git).or_else(|| {
                let link = self.disk.text(&git, LINE)?;
                head_in(&path::resolve(folder, link.strip_prefix("gitdir:")?.trim()))
            });
            match head {
                Some(head) => break head,
                None => folder = folder.rsplit_once('/')?.0,
            }
        };
        let branch = head.trim().strip_prefix("ref: refs/heads/");
        let head = branch.map_or(Head::Detached, |name| Head::Branch(name.into()));
        Some(Repository { folder: folder.into(), head })
    }
}
