//! From an action to the files and work that it would destroy, as the call has left them.

use std::cell::Cell;

use compact_str::format_compact;

use super::{
    earlier::{Earlier, may_overlap},
    findings::Loss,
    inquiry::Inquiry,
    machine::{Machine, Origins},
    patterns::{is_exact, is_pattern},
};
use crate::{
    action::{Action, Effects, Implied, Kind},
    host::{FileKind, Host},
    limits, path,
    stakes::Change,
    text::{DEEP, UNKNOWN, WILD},
};

/// These keep what they delete, or delete only some of what their actions name.
const INEXACT: [&str; 7] = ["trash", "trash-put", "gio", "rsync", "tar", "zip", "aws"];

/// Assesses the actions of one call, and remembers what git has said.
pub(crate) struct Assessor<'a> {
    machine: Machine<'a>,
    left: Cell<usize>,
}

impl<'a> Assessor<'a> {
    pub fn new(host: &'a dyn Host, origins: Option<&'a dyn Origins>) -> Self {
        Self { machine: Machine::new(host, origins), left: Cell::new(limits::ASSESSED) }
    }

    /// What the action number `at` would lose.
    #[inline(never)]
    pub fn assess(
        &self,
        effects: &Effects,
        at: usize,
        root: &str,
        is_build_output: &dyn Fn(&str) -> bool,
    ) -> Loss {
        let (earlier, left) = (Earlier { effects, at }, self.left.get());
        let (machine, loss, folders) = (&self.machine, Loss::default(), limits::FOLDERS);
        let mut inquiry = Inquiry { machine, earlier, root, is_build_output, loss, folders };
        self.left.set(left.saturating_sub(1));
        let is_whole = (left > 0 && at <= 4 * limits::ASSESSED).then(|| inquiry.action()).flatten();
        inquiry.or_doubt(is_whole);
        inquiry.loss
    }
}

impl Inquiry<'_> {
    fn action(&mut self) -> Option<()> {
        let (effects, action) = (self.earlier.effects, self.earlier.action());
        (!action.remote).then_some(())?;
        let work = action.discard.as_deref();
        if self.earlier.may_have_disturbed(work.map(|discard| &discard.work)) {
            self.doubt();
        }
        if let Some(discard) = work {
            return self.discard(discard);
        }
        (action.kind.has_path() && !action.subject.contains(UNKNOWN)).then_some(())?;
        let program = effects.command_of(action).map_or("", |command| &command.program);
        match &action.change {
            Change::Appends | Change::Creates { .. } => return Some(()),
            Change::Moves if !self.is_moved_to_nowhere() => return Some(()),
            Change::Plain if action.kind != Kind::Delete => return None,
            // These replace a link, and not what it leads to.
            _ if action.implied == Some(Implied::LinkTarget) && matches!(program, "ln" | "mv") => {
                return None;
            }
            _ => {}
        }
        let spelt = effects.actions[..=self.earlier.at].iter().rfind(|it| it.implied.is_none())?;
        let is_sure = (!is_pattern(spelt) || is_exact(effects, spelt))
            && !(action.kind == Kind::Delete && INEXACT.contains(&program));
        let paths = match is_pattern(action) {
            true => self.matches(&action.subject, !is_sure)?,
            false => vec![action.subject.clone()],
        };
        let mut tracks = false;
        for path in &paths {
            let tracked = match action.kind {
                Kind::Delete => {
                    self.destroy(path, action.recursive || action.change == Change::Moves)
                }
                _ => self.overwrite(path, spelt),
            };
            tracks |= self.or_doubt(tracked).unwrap_or_default();
        }
        self.follow_earlier(&action.subject, action.recursive, tracks);
        if !is_sure && self.loss.files() > 0 {
            self.loss = Loss::default();
            return None;
        }
        Some(())
    }

    fn is_moved_to_nowhere(&self) -> bool {
        let (effects, action) = (self.earlier.effects, self.earlier.action());
        effects
            .command_of(action)
            .is_some_and(|it| it.operands.last().is_some_and(|to| to == "/dev/null"))
    }

    /// Replaces the file at `path`, for the write that the call has `spelt`.
    fn overwrite(&mut self, path: &str, spelt: &Action) -> Option<bool> {
        let Change::Receives { source, .. } = &spelt.change else {
            let (new, old) = (spelt.content.as_deref(), spelt.replaced.as_deref());
            let keeps_all = new.zip(old).is_some_and(|(new, old)| new.contains(old.trim_end()));
            return if keeps_all { Some(false) } else { self.destroy(path, false) };
        };
        let source = match source.rsplit_once('/') {
            Some((folder, name)) if name.contains(WILD) => {
                path::resolve(folder, path::file_name(path))
            }
            _ if spelt.recursive => {
                format_compact!("{source}{}", path::below(&spelt.subject, path)?)
            }
            _ => source.clone(),
        };
        if source.contains([UNKNOWN, WILD, DEEP]) {
            return self.destroy(path, false);
        }
        self.copy(&source, path)
    }

    /// Copies the file or tree at `source` over what is at `target`.
    fn copy(&mut self, source: &str, target: &str) -> Option<bool> {
        let Some(present) = self.machine.kind(target)? else { return Some(false) };
        let is_written = |(_, it): (_, &Action)| {
            it.kind == Kind::Write && it.change.moved_from().is_none() && it.subject == source
        };
        let is_fresh = self.earlier.changes().any(is_written);
        match (self.machine.kind(source)?, present) {
            (Some(FileKind::Folder), FileKind::Folder) => {
                self.may_go_on().then_some(())?;
                let mut tracks = false;
                for (name, _) in self.machine.entries(source)? {
                    let copied =
                        self.copy(&path::resolve(source, &name), &path::resolve(target, &name));
                    tracks |= self.or_doubt(copied).unwrap_or_default();
                }
                return Some(tracks);
            }
            // What a link in a tree leads to is written, and no action names that.
            (_, FileKind::Link) if target != self.earlier.action().subject => return None,
            (None, _) if !is_fresh && self.earlier.action().subject.contains(WILD) => {
                return Some(false);
            }
            (None, _) if !is_fresh && self.earlier.action().implied == Some(Implied::Wildcard) => {
                return Some(false);
            }
            _ => {}
        }
        let is_same =
            || self.machine.bytes(source).is_some_and(|it| Some(it) == self.machine.bytes(target));
        if !is_fresh
            && is_same()
            && !self.earlier.changes().any(|(_, it)| may_overlap(&it.subject, source))
        {
            return Some(false);
        }
        let before = self.loss.clone();
        let tracks = self.destroy(target, false)?;
        // To put one's own output in a file's place is to edit it, which is no sure loss.
        let is_output =
            || is_fresh || self.machine.is_own(source) || self.cache_around(source, None).is_some();
        if self.loss.files() > before.files() && is_output() {
            self.loss = before;
            return None;
        }
        Some(tracks)
    }

    /// Allows for what the call has put at or below `target`, of which git `tracks` some or none.
    fn follow_earlier(&mut self, target: &str, recursive: bool, tracks: bool) {
        let (all, own) = (self.earlier, self.earlier.action().by);
        for (index, write) in all.changes().filter(|(_, it)| it.kind == Kind::Write) {
            let is_same_write = write.by == own && all.action().kind == Kind::Write;
            if is_same_write
                || write.implied == Some(Implied::Below)
                || !may_overlap(target, &write.subject)
            {
                continue;
            }
            let Some(source) = write.change.moved_from() else {
                // The session's own edit of a tracked file is work too.
                self.loss.is_in_doubt |= tracks && write.discard.is_none();
                continue;
            };
            let moved =
                match (path::below(&write.subject, target), path::below(target, &write.subject)) {
                    (Some(rest), _) => format_compact!("{source}{rest}"),
                    (None, Some(_)) if recursive => source.into(),
                    (None, Some(_)) => continue,
                    (None, None) => "\0".into(),
                };
            if moved.contains([UNKNOWN, WILD, DEEP]) || !self.may_go_on() {
                self.doubt();
                continue;
            }
            // It is lost as it was before the move, unless a later one has taken it on.
            let is_taken_on = all.changes().any(|(later, it)| {
                later > index
                    && it.change == Change::Moves
                    && path::below(&it.subject, &write.subject).is_some()
            });
            if is_taken_on {
                self.doubt();
                continue;
            }
            self.earlier = Earlier { at: index, ..all };
            let tracked = self.destroy(&moved, true);
            let tracked = self.or_doubt(tracked).unwrap_or_default();
            self.follow_earlier(&moved, true, tracked);
            self.earlier = all;
        }
    }
}
