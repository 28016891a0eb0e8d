//! What goes for good with a file or a tree.

use std::{collections::VecDeque, path::Path};

use compact_str::format_compact;

use super::{
    inquiry::{Inquiry, Why},
    snapshot::{Snapshot, holds},
};
use crate::{catalog, host::FileKind, path, text::Text};

/// What is known of some files that git does not track.
#[derive(Clone, Copy)]
pub(super) struct Place<'p> {
    /// The working tree that they are in, and its state.
    pub tree: Option<(&'p str, &'p Snapshot)>,
    /// Those that the session has made may go.
    pub spares_own: bool,
}

impl Inquiry<'_> {
    /// Destroys the file at `path` or, if `recursive`, the tree. Gives whether git tracks any of it.
    pub fn destroy(&mut self, path: &str, recursive: bool) -> Option<bool> {
        let Some(kind) = self.machine.kind(path)? else { return Some(false) };
        match kind {
            FileKind::Link => return Some(false),
            FileKind::Folder if !recursive => return Some(false),
            FileKind::Special => return None,
            _ if path.split('/').any(|name| name == ".git") => return None,
            _ => {}
        }
        let path = self.machine.real(path);
        let Some(top) = self.machine.top(&path::resolve(&path, ".."))? else {
            let place = Place { tree: None, spares_own: true };
            // With no repository nothing has a copy, and to stop at every file would be to nag.
            let is_cache = self.cache_around(&path, None).is_some();
            let is_lone = kind == FileKind::File;
            if is_lone && !is_cache && self.why_lost(&path, false, place)?.is_some() {
                return None;
            }
            self.untracked(&path, place);
            return Some(false);
        };
        self.in_tree(&top, &path)
    }

    /// Destroys `path`, which is in the working tree `top` or is all of it.
    pub fn in_tree(&mut self, top: &str, path: &str) -> Option<bool> {
        let part = relative(top, path)?;
        let cache = self.cache_around(path, Some(top));
        let asked = cache.as_ref().map_or(Some(part), |cache| relative(top, cache))?;
        let snapshot = self.machine.snapshot(top, asked, true)?;
        let tracks = snapshot.tracks(part);
        let place = Place { tree: Some((top, &snapshot)), spares_own: !tracks };
        if !tracks && path != top {
            self.untracked(path, place);
            return Some(false);
        }
        for changed in snapshot.changes.iter().filter(|it| holds(part, &it.path)) {
            let file = path::resolve(top, &changed.path);
            let is_own = changed.index == b'A' && file == path && self.machine.is_own(path);
            match self.machine.kind(&file)? {
                Some(FileKind::File) if !is_own => self.lose(&file, Why::Changed),
                Some(FileKind::Folder) => self.untracked(&file, place),
                _ => {}
            }
        }
        self.unwatched(top, &snapshot, part);
        let mut last = "";
        for file in snapshot.tracked(part) {
            // Git is silent on a repository in a folder that it tracks.
            let ends = file.path.match_indices('/').map(|(end, _)| end);
            let folders = ends.filter_map(|end| file.path.get(..end));
            let folders = folders.filter(|folder| holds(part, folder) && !holds(folder, last));
            for folder in folders.chain(file.is_submodule.then_some(file.path.as_str())) {
                let folder = path::resolve(top, folder);
                if self.machine.has(&folder, ".git") {
                    self.repository(&folder);
                } else if file.is_submodule && folder.ends_with(file.path.as_str()) {
                    self.untracked(&folder, place);
                }
            }
            last = &file.path;
        }
        for other in snapshot.others.iter().filter(|other| holds(part, other)) {
            self.untracked(&path::resolve(top, other), place);
        }
        Some(tracks)
    }

    /// Compares the files in `part` that git has been told not to look at with the index.
    pub fn unwatched(&mut self, top: &str, snapshot: &Snapshot, part: &str) {
        for file in snapshot.tracked(part).filter(|file| file.is_unwatched) {
            let path = path::resolve(top, &file.path);
            if self.machine.kind(&path) == Some(None) {
                continue;
            }
            let stored = self.machine.git(top, &["cat-file", "blob", &format!(":0:{}", file.path)]);
            let texts = self.or_doubt(stored.zip(self.machine.bytes(&path)));
            if texts.is_some_and(|(stored, present)| stored.as_bytes() != present) {
                self.lose(&path, Why::Changed);
            }
        }
    }

    /// Destroys what is at `start`, none of which git tracks.
    pub fn untracked(&mut self, start: &str, place: Place<'_>) {
        let Some(Some(kind)) = self.or_doubt(self.machine.kind(start)) else { return };
        let top = place.tree.map(|(top, _)| top);
        let cache = self.cache_around(start, top);
        // Among a folder's tracked files, a new one is work whatever the folder is called.
        let is_source = cache.as_ref().zip(place.tree).is_some_and(|(cache, (top, snapshot))| {
            relative(top, cache).is_some_and(|cache| snapshot.tracks(cache))
        });
        let mut pending =
            VecDeque::from([(Text::from(start), kind, cache.is_some() && !is_source)]);
        while let Some((path, kind, mut is_cache)) = pending.pop_front() {
            if kind == FileKind::File {
                let why =
                    if is_cache { Some(None) } else { self.why_lost(&path, is_source, place) };
                if let Some(why) = self.or_doubt(why).flatten() {
                    self.lose(&path, why);
                }
                if self.loss.files() >= crate::limits::LOST_FILES {
                    return;
                }
            } else if kind == FileKind::Folder && self.may_go_on() {
                let entries = self.or_doubt(self.machine.entries(&path)).unwrap_or_default();
                let has = |name: &str| entries.iter().any(|(entry, _)| entry == name);
                let is_own =
                    || place.spares_own && self.machine.is_own(&format_compact!("{path}/.git"));
                if has(".git") && !is_own() {
                    self.repository(&path);
                    continue;
                }
                is_cache |= self.is_cache(&path) || catalog::CACHE_MARKS.into_iter().any(has);
                let inner = entries.iter().filter(|(name, kind)| {
                    name != ".git"
                        && (*kind == FileKind::Folder || *kind == FileKind::File && !is_cache)
                });
                pending.extend(
                    inner.map(|(name, kind)| (path::resolve(&path, name), *kind, is_cache)),
                );
            }
        }
    }

    /// `Some(None)` if the untracked file at `path` is worth nothing, or can be made again.
    fn why_lost(&self, path: &str, is_among_output: bool, place: Place<'_>) -> Option<Option<Why>> {
        let name = path::file_name(path);
        let is_ignored = place
            .tree
            .is_some_and(|(top, it)| relative(top, path).is_some_and(|p| it.is_ignored(p)));
        // What a project's own recipe clears away, and git ignores, is its output.
        let action = self.earlier.action();
        let is_cleared = self.earlier.is_in_recipe()
            && !catalog::is_data(path::below(self.root, path).unwrap_or("/data"));
        if catalog::is_built_file(name)
            || is_ignored && (is_cleared || is_among_output || catalog::is_log(name))
            || place.spares_own && self.machine.is_own(path)
        {
            return Some(None);
        }
        let start = self.machine.host.read(Path::new(path), 4).ok()?;
        if start.is_empty() || catalog::is_program(&start) {
            return Some(None);
        }
        // A script that has stood in the project knows its own output.
        if is_ignored && action.scripted && !action.recursive || is_cleared && place.tree.is_none()
        {
            return None;
        }
        Some(Some(if is_ignored { Why::Ignored } else { Why::Untracked }))
    }

    /// Destroys a working tree. A submodule's or a linked worktree's commits are kept elsewhere.
    fn repository(&mut self, top: &str) {
        if self.machine.kind(&format_compact!("{top}/.git")) != Some(Some(FileKind::File)) {
            self.doubt();
            let unpushed = self.machine.count_commits(top, &["--all", "--not", "--remotes"]);
            if unpushed.is_some_and(|count| count > 0) {
                self.lose(top, Why::Repository);
            }
        }
        let tracks = self.may_go_on().then(|| self.in_tree(top, top)).flatten();
        self.or_doubt(tracks);
    }

    fn is_cache(&self, folder: &str) -> bool {
        catalog::is_cache_folder(path::file_name(folder)) || (self.is_build_output)(folder)
    }

    /// The outermost cache or build folder that `path` is or lies in, below `top` or else the project.
    pub fn cache_around(&self, path: &str, top: Option<&str>) -> Option<Text> {
        let inside = path::below(top.unwrap_or(self.root), path).unwrap_or_default();
        let first = if inside.is_empty() { path.len() } else { path.len() - inside.len() + 1 };
        let ends = path.match_indices('/').map(|(end, _)| end).filter(|end| *end >= first);
        let mut folders = ends.filter_map(|end| path.get(..end));
        let is_marked =
            |folder| catalog::CACHE_MARKS.iter().any(|mark| self.machine.has(folder, mark));
        let is_folder =
            Some(path) != top && self.machine.kind(path) == Some(Some(FileKind::Folder));
        (folders.find(|folder| self.is_cache(folder) || is_marked(folder)))
            .or((is_folder && self.is_cache(path) || (self.is_build_output)(path)).then_some(path))
            .map(Text::from)
    }
}

/// `path` as git names it in the working tree `top`.
pub(super) fn relative<'p>(top: &str, path: &'p str) -> Option<&'p str> {
    Some(path::below(top, path)?.trim_start_matches('/'))
}
