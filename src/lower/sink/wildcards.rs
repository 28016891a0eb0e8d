//! What a wildcard stands for: the paths that the disk lists, and those that the call has written.

use std::io::ErrorKind;

use compact_str::format_compact;

use super::{budget::Limit, state::Sink};
use crate::{
    host::FileKind,
    limits,
    pattern::{escape, glob_matches},
    text::{DEEP, Text, UNKNOWN, WILD},
};

pub enum Matches {
    Listed(Vec<(Text, FileKind)>),
    /// Those that were found before the listing passed a limit.
    Cut(Vec<(Text, FileKind)>),
    NotKnown,
}

/// One name of a path, as a pattern.
pub struct Name<'a> {
    pub text: &'a str,
    /// `None` if it has no wildcard.
    pub glob: Option<String>,
    /// The shell shows a hidden file only to a pattern that starts with a dot.
    sees_hidden: bool,
}

impl<'a> Name<'a> {
    /// `?` and `[` are wildcards only if the shell saw them unquoted.
    pub fn new(text: &'a str, has_classes: bool) -> Self {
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

/// The paths that the absolute `pattern` matches.
pub fn wildcard_matches(sink: &mut Sink<'_>, pattern: &str, has_classes: bool) -> Matches {
    list_matches(sink, pattern, |name| Name::new(name, has_classes))
}

/// The files that `path` stands for: itself, unless it is a wildcard that can be listed.
pub fn files_named(sink: &mut Sink<'_>, path: &str) -> Vec<Text> {
    match path.contains(WILD).then(|| wildcard_matches(sink, path, false)) {
        Some(Matches::Listed(found)) => found.into_iter().map(|(path, _)| path).collect(),
        Some(Matches::Cut(found)) => {
            sink.fail(Limit::Entries);
            found.into_iter().map(|(path, _)| path).collect()
        }
        _ => vec![path.into()],
    }
}

/// Whether a rule's `pattern`, in which `*` matches hidden files too, may match any path.
pub fn may_match_guard(sink: &mut Sink<'_>, pattern: &str) -> bool {
    let matches =
        list_matches(sink, pattern, |name| Name { sees_hidden: true, ..Name::new(name, false) });
    !matches!(matches, Matches::Listed(found) if found.is_empty())
}

fn list_matches<'p>(
    sink: &mut Sink<'_>,
    pattern: &'p str,
    read: impl Fn(&'p str) -> Name<'p>,
) -> Matches {
    if sink.frame.remote || pattern.contains([UNKNOWN, DEEP]) {
        return Matches::NotKnown;
    }
    let names: Vec<_> = pattern.split('/').skip(1).map(read).collect();
    let mut found = vec![(Text::default(), FileKind::Folder)];
    let (mut left, mut is_cut) = (limits::WALK, false);
    for name in &names {
        if name.glob.is_none() {
            if !sink.spend(found.len()) {
                return Matches::Cut(Vec::new());
            }
            found.iter_mut().for_each(|(path, _)| path.extend(["/", name.text]));
            continue;
        }
        let folders = std::mem::take(&mut found).into_iter();
        for (folder, _) in folders.filter(|(_, kind)| *kind != FileKind::File) {
            let listed = if folder.is_empty() { "/" } else { &folder };
            let entries = match sink.disk.entries(listed, left + 1) {
                Err(error) if error.kind() == ErrorKind::Unsupported => {
                    return Matches::NotKnown;
                }
                entries => entries.unwrap_or_default(),
            };
            if !sink.spend(limits::HOST_STEPS + entries.len() / 4) {
                return Matches::Cut(Vec::new());
            }
            is_cut |= entries.len() > left;
            left = left.saturating_sub(entries.len());
            let matching = entries.iter().filter(|(entry, _)| name.matches(entry));
            found
                .extend(matching.map(|(entry, kind)| (format_compact!("{folder}/{entry}"), *kind)));
            if is_cut {
                break;
            }
        }
    }
    // No listing has vouched for the names after the last wildcard.
    if names.last().is_some_and(|name| name.glob.is_none()) {
        sink.spend(found.len() * limits::HOST_STEPS);
        found.retain_mut(|(path, kind)| sink.disk.kind(path).map(|real| *kind = real).is_ok());
    }
    if sink.spend(sink.written.len()) {
        let written = sink.written.keys().filter(|path| {
            let mut entries = path.split('/').skip(1);
            names.iter().all(|name| entries.next().is_some_and(|entry| name.matches(entry)))
                && entries.next().is_none()
        });
        found.extend(written.map(|path| (path.clone(), FileKind::File)));
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found.dedup_by(|a, b| a.0 == b.0);
    if is_cut { Matches::Cut(found) } else { Matches::Listed(found) }
}
