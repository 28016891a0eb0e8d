//! What a wildcard stands for: the paths that the disk lists or, failing that, the guarded ones.

use std::io::ErrorKind;

use compact_str::format_compact;

use crate::{
    action::{Action, Implied},
    host::FileKind,
    limits,
    lower::Lowering,
    path,
    pattern::{escape, glob_matches},
    text::{DEEP, Text, UNKNOWN, WILD},
};

pub(super) enum Matches {
    Listed(Vec<(Text, FileKind)>),
    TooMany,
    NotKnown,
}

/// One name of a path, as a pattern.
struct Name<'a> {
    text: &'a str,
    /// `None` if it has no wildcard.
    glob: Option<String>,
    /// The shell shows a hidden file only to a pattern that starts with a dot.
    sees_hidden: bool,
}

impl<'a> Name<'a> {
    /// `?` and `[` are wildcards only if the shell saw them unquoted.
    fn new(text: &'a str, has_classes: bool) -> Self {
        let glob = match has_classes && text.contains(['?', '[']) {
            true => Some(with_ranges(text)),
            false => text.contains(WILD).then(|| escape(text)),
        };
        let glob = glob.map(|glob| glob.replace(WILD, "*"));
        Self { text, glob, sees_hidden: text.starts_with('.') }
    }

    /// A pattern that matches nothing is passed on as it is, so it also names `[id].tsx`.
    fn matches(&self, entry: &str) -> bool {
        entry == self.text
            || (self.sees_hidden || !entry.starts_with('.'))
                && self.glob.as_ref().is_some_and(|glob| glob_matches(glob, entry))
    }
}

/// `glob` with classes such as `[:digit:]` spelt as ranges.
fn with_ranges(glob: &str) -> String {
    const CLASSES: [(&str, &str); 7] = [
        ("[:alpha:]", "A-Za-z"),
        ("[:alnum:]", "0-9A-Za-z"),
        ("[:digit:]", "0-9"),
        ("[:xdigit:]", "0-9A-Fa-f"),
        ("[:lower:]", "a-z"),
        ("[:upper:]", "A-Z"),
        ("[:space:]", " \t-\r"),
    ];
    CLASSES.iter().fold(glob.into(), |glob, (class, range)| glob.replace(class, range))
}

impl Lowering<'_> {
    /// The paths that the absolute `pattern` matches.
    pub(super) fn wildcard_matches(&mut self, pattern: &str, has_classes: bool) -> Matches {
        self.list_matches(pattern, |name| Name::new(name, has_classes))
    }

    /// The files that `path` stands for: itself, unless it is a wildcard that can be listed.
    pub fn files_named(&mut self, path: &str) -> Vec<Text> {
        match path.contains(WILD).then(|| self.wildcard_matches(path, false)) {
            Some(Matches::Listed(found)) => found.into_iter().map(|(path, _)| path).collect(),
            _ => vec![path.into()],
        }
    }

    /// Whether a rule's `pattern`, in which `*` matches hidden files too, may match any path.
    pub(super) fn may_match_guard(&mut self, pattern: &str) -> bool {
        let matches =
            self.list_matches(pattern, |name| Name { sees_hidden: true, ..Name::new(name, false) });
        !matches!(matches, Matches::Listed(found) if found.is_empty())
    }

    fn list_matches<'p>(
        &mut self,
        pattern: &'p str,
        read: impl Fn(&'p str) -> Name<'p>,
    ) -> Matches {
        if self.frame.remote || pattern.contains([UNKNOWN, DEEP]) {
            return Matches::NotKnown;
        }
        let names: Vec<_> = pattern.split('/').skip(1).map(read).collect();
        let mut found = vec![(Text::default(), FileKind::Folder)];
        let mut left = limits::WALK;
        for name in &names {
            if name.glob.is_none() {
                if !self.spend(found.len()) {
                    return Matches::TooMany;
                }
                found.iter_mut().for_each(|(path, _)| path.extend(["/", name.text]));
                continue;
            }
            let folders = std::mem::take(&mut found).into_iter();
            for (folder, _) in folders.filter(|(_, kind)| *kind != FileKind::File) {
                let listed = if folder.is_empty() { "/" } else { &folder };
                let entries = match self.disk.entries(listed, left + 1) {
                    Err(error) if error.kind() == ErrorKind::Unsupported => {
                        return Matches::NotKnown;
                    }
                    entries => entries.unwrap_or_default(),
                };
                if entries.len() > left || !self.spend(limits::HOST_STEPS + entries.len()) {
                    return Matches::TooMany;
                }
                left -= entries.len();
                let matching = entries.iter().filter(|(entry, _)| name.matches(entry));
                found.extend(
                    matching.map(|(entry, kind)| (format_compact!("{folder}/{entry}"), *kind)),
                );
            }
        }
        // No listing has vouched for the names after the last wildcard.
        if names.last().is_some_and(|name| name.glob.is_none()) {
            self.spend(found.len() * limits::HOST_STEPS);
            found.retain_mut(|(path, kind)| self.disk.kind(path).map(|real| *kind = real).is_ok());
        }
        if self.spend(self.written.len()) {
            let written = self.written.keys().filter(|path| {
                let mut entries = path.split('/').skip(1);
                names.iter().all(|name| entries.next().is_some_and(|entry| name.matches(entry)))
                    && entries.next().is_none()
            });
            found.extend(written.map(|path| (path.clone(), FileKind::File)));
        }
        found.sort_by(|a, b| a.0.cmp(&b.0));
        found.dedup_by(|a, b| a.0 == b.0);
        if found.len() > limits::EXPANSION { Matches::TooMany } else { Matches::Listed(found) }
    }

    /// With no listing to go by, a wildcard is taken to match the guarded paths that it could.
    pub(super) fn imply_guarded_matches(&mut self, action: &Action, has_classes: bool) {
        let Some((folder, name)) = action.subject.rsplit_once('/') else { return };
        let name = Name::new(name, has_classes);
        let named = self.guarded_names(action, &name).into_iter();
        let mut paths: Vec<_> = named.map(|name| format_compact!("{folder}/{name}")).collect();
        match folder.strip_suffix(DEEP) {
            _ if action.remote => {}
            Some(top) => {
                paths.extend(self.guarded_at_any_depth(action, &path::resolve("/", top), &name))
            }
            None => {
                let depth = |path: &str| path.matches('/').count();
                let guarded = self.guarded_below(action, &action.subject).into_iter();
                let guarded = guarded.map(|(path, _)| path);
                paths.extend(guarded.filter(|path| depth(path) == depth(&action.subject)));
            }
        }
        paths.sort();
        paths.dedup();
        for path in paths {
            self.push(self.reading(action, path, Implied::Wildcard));
        }
    }

    /// The names, guarded in any folder, that `name` could be, and `name` with its `*` empty.
    fn guarded_names(&self, action: &Action, name: &Name<'_>) -> Vec<Text> {
        // `*.json` says too little: most folders hold no lockfile.
        let is_telling = !name.text.starts_with([WILD, UNKNOWN]) || name.text.contains(['?', '[']);
        let Some(glob) = name.glob.as_ref().filter(|_| is_telling) else { return Vec::new() };
        let mut names = self.guarded.names(action.kind, glob);
        names.push(name.text.replace(WILD, "").into());
        names.retain(|name| !name.trim_matches('.').is_empty());
        names
    }

    /// The guarded paths that a search of `top` for `name` could find.
    fn guarded_at_any_depth(&mut self, action: &Action, top: &str, name: &Name<'_>) -> Vec<Text> {
        let is_broad = self.is_whole_project(action, top);
        let is_vague = is_broad && name.text.starts_with(WILD);
        let fits = |entry: &str| {
            name.glob.as_ref().map_or(entry == name.text, |glob| glob_matches(glob, entry))
        };
        let guarded = self.guarded_below(action, top).into_iter();
        let found = guarded.filter_map(|(path, is_tree)| match is_tree {
            true => (!is_broad).then(|| format_compact!("{path}/{DEEP}/{}", name.text)),
            false => {
                (!is_vague && fits(path::file_name(&path)) && self.may_exist(&path)).then_some(path)
            }
        });
        found.collect()
    }
}
