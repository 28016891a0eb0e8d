//! The assessment of one action, as it goes.

use super::{earlier::Earlier, findings::Loss, machine::Machine};
use crate::{action::Kind, limits, path, stakes::Change, text::Text};

pub(super) struct Inquiry<'a> {
    pub machine: &'a Machine<'a>,
    pub earlier: Earlier<'a>,
    /// The project's root, which lost files are named from.
    pub root: &'a str,
    /// Whether the policy counts a path as build output.
    pub is_build_output: &'a dyn Fn(&str) -> bool,
    pub loss: Loss,
    /// How many more folders may be listed.
    pub folders: usize,
}

/// Why a file cannot be had again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Why {
    Changed,
    Untracked,
    Ignored,
    Repository,
}

impl Inquiry<'_> {
    pub fn doubt(&mut self) {
        self.loss.is_in_doubt = true;
    }

    /// Takes `None`, the answer of a machine that cannot tell, for doubt.
    pub fn or_doubt<T>(&mut self, answer: Option<T>) -> Option<T> {
        self.loss.is_in_doubt |= answer.is_none();
        answer
    }

    /// Whether there is room to list a folder and to count what is in it.
    pub fn may_go_on(&mut self) -> bool {
        self.folders = self.folders.saturating_sub(1);
        let has_room = self.folders > 0 && self.loss.files() < limits::LOST_FILES;
        self.loss.is_in_doubt |= !has_room;
        has_room
    }

    /// Counts the file at `path` as lost, unless the call has already put it elsewhere.
    pub fn lose(&mut self, path: &str, why: Why) {
        if self.loss.files() >= limits::LOST_FILES {
            return;
        }
        match self.is_elsewhere(path) {
            Some(true) => return,
            Some(false) => return self.doubt(),
            None if why != Why::Ignored && self.earlier.may_have_saved(why == Why::Changed) => {
                return self.doubt();
            }
            None => {}
        }
        let name = path::below(self.root, path).and_then(|rest| rest.strip_prefix('/'));
        let list = match why {
            Why::Changed => &mut self.loss.changed,
            Why::Untracked | Why::Ignored => &mut self.loss.unique,
            Why::Repository => &mut self.loss.repositories,
        };
        let name = Text::from(name.unwrap_or(path));
        if !list.contains(&name) {
            list.push(name);
        }
    }

    /// If the call moves the file away or keeps a copy of it, whether that is sure to be done.
    fn is_elsewhere(&self, path: &str) -> Option<bool> {
        let actions = &self.earlier.effects.actions;
        let is_lasting = |copied: usize, copy: &str| {
            let later = actions.iter().skip(copied + 1).filter(|it| it.implied.is_none());
            let mut later = later.filter(|it| it.by != actions[copied].by);
            !later.any(|it| {
                let destroys = it.kind == Kind::Delete || it.change.replaces();
                destroys && path::below(super::earlier::fixed_folder(&it.subject), copy).is_some()
            })
        };
        let ways = self.earlier.changes().filter(|(index, action)| match &action.change {
            Change::Moves => path::below(&action.subject, path).is_some(),
            Change::Receives { source, is_move: false } if action.implied.is_none() => {
                let is_whole =
                    source == path || action.recursive && path::below(source, path).is_some();
                is_whole
                    && !action.subject.starts_with("/dev/")
                    && is_lasting(*index, &action.subject)
            }
            _ => false,
        });
        ways.map(|(_, action)| self.earlier.is_assured(action)).max()
    }
}
