//! The paths that a wildcard or a `find` stands for.

use super::inquiry::Inquiry;
use crate::{
    action::{Action, Command, Effects},
    host::FileKind,
    path,
    pattern::{escape, glob_matches},
    text::{DEEP, Text, WILD},
};

pub(super) fn is_pattern(action: &Action) -> bool {
    action.subject.contains([WILD, DEEP])
        || action.is_pattern && action.subject.contains(['?', '['])
}

/// Whether the action is done to all that its pattern matches, and not only to some of that.
pub(super) fn is_exact(effects: &Effects, action: &Action) -> bool {
    let commands = &effects.commands;
    let mut chain = std::iter::successors(effects.command_of(action), |it| commands.get(it.via?));
    let is_plain_search = |command: &Command| {
        command.program == "find"
            && command.flags.iter().all(|flag| match flag.name.as_str() {
                "-maxdepth" => flag.value.as_deref() == Some("1"),
                "-type" => flag.value.as_deref() == Some("f"),
                name => matches!(name, "-name" | "-o" | "-delete" | "-exec" | "-print" | "-print0"),
            })
    };
    match chain.clone().find(|it| it.program == "find" || !it.from.is_empty()) {
        Some(command) if command.program == "find" => is_plain_search(command),
        Some(command) => command.from.iter().all(|&from| is_plain_search(&commands[from])),
        None => action.is_pattern && !chain.any(|command| command.program == "fd"),
    }
}

impl Inquiry<'_> {
    /// The paths that `pattern` matches. If `is_loose`, also hidden ones and those in another case.
    pub fn matches(&mut self, pattern: &str, is_loose: bool) -> Option<Vec<Text>> {
        let sees_hidden = is_loose || !self.is_shells_own();
        let mut found = vec![Text::const_new("/")];
        for name in pattern.split('/').skip(1) {
            let folders = std::mem::take(&mut found);
            if name.contains(DEEP) {
                found = self.folders_below(folders)?;
                continue;
            }
            let fold = |text: &str| if is_loose { text.to_lowercase() } else { text.to_owned() };
            if !(name.contains([WILD, '?', '[']) || is_loose && pattern.ends_with(name)) {
                found.extend(folders.iter().map(|folder| path::resolve(folder, name)));
                continue;
            }
            let has_classes = self.earlier.action().is_pattern && !name.contains("[:");
            (has_classes || !name.contains("[:")).then_some(())?;
            let glob =
                fold(&if has_classes { name.into() } else { escape(name) }).replace(WILD, "*");
            for folder in folders {
                if matches!(self.machine.kind(&folder)?, None | Some(FileKind::File)) {
                    continue;
                }
                self.may_go_on().then_some(())?;
                let entries = self.machine.entries(&folder)?.into_iter().filter(|(entry, _)| {
                    (sees_hidden || name.starts_with('.') || !entry.starts_with('.'))
                        && (entry == name || glob_matches(&glob, &fold(entry)))
                });
                found.extend(entries.map(|(entry, _)| path::resolve(&folder, &entry)));
            }
        }
        Some(found)
    }

    /// Whether the shell expands the pattern, and not `find` or a script.
    fn is_shells_own(&self) -> bool {
        let commands = &self.earlier.effects.commands;
        let command = self.earlier.effects.command_of(self.earlier.action());
        std::iter::successors(command, |it| commands.get(it.via?))
            .all(|it| it.program != "find" && it.from.is_empty())
    }

    /// `folders` and all those in them, short of git's own and of installed packages.
    fn folders_below(&mut self, mut folders: Vec<Text>) -> Option<Vec<Text>> {
        let mut next = 0;
        while let Some(folder) = folders.get(next).cloned() {
            next += 1;
            if self.machine.kind(&folder)?.is_none_or(|kind| kind == FileKind::File) {
                continue;
            }
            self.may_go_on().then_some(())?;
            for (name, kind) in self.machine.entries(&folder)? {
                if name == ".git" {
                    self.doubt();
                } else if kind == FileKind::Folder && name != "node_modules" && name != ".venv" {
                    folders.push(path::resolve(&folder, &name));
                }
            }
        }
        Some(folders)
    }
}
