//! Path patterns: `*` stays within a name, `**` crosses folders, `.` is the root and `~` the home.

use super::{Anchor, Folders, Form, Pattern, glob};
use crate::{
    path,
    text::{DEEP, Text, UNKNOWN, WILD},
};

/// What is left of a path or pattern, a segment at a time, with a byte that parts them as `/` does.
#[derive(Clone, Copy)]
pub(crate) struct Segments<'a>(&'a str, u8);

impl<'a> Iterator for Segments<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        while !self.0.is_empty() {
            let end = self
                .0
                .bytes()
                .position(|byte| byte == b'/' || byte == self.1)
                .unwrap_or(self.0.len());
            let (segment, rest) = self.0.split_at(end);
            self.0 = rest.get(1..).unwrap_or(rest);
            if !matches!(segment.as_bytes(), [] | [b'.']) {
                return Some(segment);
            }
        }
        None
    }
}

impl Pattern {
    /// Meaningless for a regex, which is searched for in the absolute path.
    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// The segments after its `/`, `.` or `~`. Only leading ones can be `..`.
    pub fn segments(&self) -> Segments<'_> {
        segments(&self.text, self.anchor)
    }

    /// The folder that it starts in, if it has one, and the segments that follow.
    #[cfg(feature = "cli")]
    pub fn start<'a>(&'a self, folders: Folders<'a>) -> Option<(&'a str, Segments<'a>)> {
        start(&self.text, self.anchor, folders)
    }

    /// This pattern with `.` meaning `folder`, a path from the root; `None` if that changes nothing.
    pub(super) fn moved_into(&self, folder: &str, is_command: bool) -> Option<Self> {
        if self.is_regex()
            || self.anchor != Anchor::Root
            || is_command && !self.names_program_path()
        {
            return None;
        }
        let text = if matches!(self.form, Form::Glob) {
            self.text.to_string()
        } else {
            glob::escape(&self.text)
        };
        // A space would end the first word of a command pattern.
        let folder = glob::escape(folder).replace(' ', "?");
        let (mut base, mut rest): (Vec<_>, _) = (folder.split('/').collect(), text.as_str());
        loop {
            match rest.split_once('/').unwrap_or((rest, "")) {
                (".", after) => rest = after,
                ("..", after) if base.pop().is_some() => rest = after,
                _ => break,
            }
        }
        let parts: Vec<_> =
            ["."].into_iter().chain(base).chain([rest]).filter(|it| !it.is_empty()).collect();
        Some(Self::glob(&parts.join("/"), self.span))
    }

    /// Whether `segment` is a `**`.
    pub fn crosses_folders(&self, segment: &str) -> bool {
        segment == "**" && matches!(self.form, Form::Glob)
    }

    pub fn matches_path(&self, path: &str, folders: Folders<'_>) -> bool {
        match self.anchor {
            _ if self.is_regex() => {
                let path = path::native(path);
                self.matches(path) || folders.folds_case && self.matches(&path.to_lowercase())
            }
            _ if self.ends_otherwise(path) => false,
            Anchor::Anywhere => {
                self.part_matches(&self.text, path::file_name(path), folders.folds_case)
            }
            anchor => {
                !self.parts_at_once(path, folders)
                    && self.glob_matches_path(&self.text, anchor, path, folders)
            }
        }
    }

    fn ends_otherwise(&self, path: &str) -> bool {
        let last = |text: &str| text.bytes().next_back().filter(u8::is_ascii_alphanumeric);
        last(&self.text)
            .zip(last(path))
            .is_some_and(|(own, given)| !own.eq_ignore_ascii_case(&given))
    }

    /// Whether `path` goes another way from the folder that this starts in, by one letter. That
    /// tells most patterns from most paths.
    fn parts_at_once(&self, path: &str, folders: Folders<'_>) -> bool {
        let (base, own) = match (self.anchor, self.text.as_bytes()) {
            (Anchor::Absolute, [b'/', own @ ..]) => (Some(""), own),
            (Anchor::Home, [b'~', b'/', own @ ..]) => (folders.home, own),
            (Anchor::Root, [b'.', b'/', own @ ..] | own) => (folders.root, own),
            _ => return false,
        };
        let initial = |name: &[u8]| match name.strip_prefix(b".").unwrap_or(name) {
            [first, ..] if first.is_ascii_alphanumeric() => Some(first.to_ascii_lowercase()),
            _ => None,
        };
        let given = || initial(path.strip_prefix(base?)?.strip_prefix('/')?.as_bytes());
        initial(own).is_some_and(|own| given().is_some_and(|given| given != own))
    }

    /// `part` is this pattern's text, or its first word.
    pub(super) fn glob_matches_path(
        &self,
        part: &str,
        anchor: Anchor,
        path: &str,
        folders: Folders<'_>,
    ) -> bool {
        let Some((base, mut wanted)) = start(part, anchor, folders) else { return false };
        let is_on_server = part.starts_with("//") || part.starts_with(r"\\");
        let path = path.strip_prefix(r"/\\").filter(|_| is_on_server).unwrap_or(path);
        let Some(mut given) = after(base, path, folders.folds_case) else { return false };
        // A path with an unknown start is under no folder but `/`.
        if path.starts_with(UNKNOWN)
            && !{ wanted }.next().is_some_and(|first| self.crosses_folders(first))
        {
            return false;
        }
        let mut retry = None;
        loop {
            let before = given;
            match (wanted.next(), given.next()) {
                (None, None) => return true,
                (Some(segment), _) if self.crosses_folders(segment) => {
                    if wanted.0.is_empty() {
                        return true;
                    }
                    given = before;
                    retry = Some((wanted, given));
                }
                (Some(segment), Some(name))
                    if !name.starts_with(DEEP)
                        && self.part_matches(segment, name, folders.folds_case) => {}
                _ => {
                    let Some((after_stars, mut taken)) = retry else { return false };
                    if taken.next().is_none() {
                        return false;
                    }
                    (wanted, given) = (after_stars, taken);
                    retry = Some((wanted, given));
                }
            }
        }
    }

    /// The path that it names below `folder`, and whether it names the whole tree there.
    ///
    /// A `**` that starts above `folder` names nothing in particular inside it: otherwise
    /// `./**/*.lock` would put a lockfile in every folder.
    pub fn named_below(&self, folder: &str, folders: Folders<'_>) -> Option<(Text, bool)> {
        let is_apart = self.is_regex() || self.parts_at_once(folder, folders);
        (folder.starts_with('/') && !is_apart).then(|| self.followed_below(folder, folders))?
    }

    fn followed_below(&self, folder: &str, folders: Folders<'_>) -> Option<(Text, bool)> {
        let (base, wanted) = start(&self.text, self.anchor, folders)?;
        // Most patterns part from the folder at their first name.
        let first = after(base, folder, folders.folds_case).and_then(|mut rest| rest.next());
        if let Some((step, name)) = { wanted }.next().zip(first)
            && (self.crosses_folders(step)
                || !name.contains(WILD) && !self.part_matches(step, name, folders.folds_case))
        {
            return None;
        }
        let own = wanted.map(|segment| (segment, self.is_plain(segment)));
        let mut steps = Segments(base, b'/').map(|name| (name, true)).chain(own).peekable();
        let mut named = Text::default();
        for name in Segments(folder, b'/') {
            let (step, plain) =
                steps.next().filter(|&(step, plain)| plain || !self.crosses_folders(step))?;
            let fits = if plain {
                same(step, name, folders.folds_case)
            } else {
                self.part_matches(step, name, folders.folds_case)
            };
            let name = if fits {
                name
            } else {
                (plain && wildcard_reaches(name, step)).then_some(step)?
            };
            named.push('/');
            named.push_str(name);
        }
        let mut whole_tree = false;
        while let Some((step, plain)) = steps.next() {
            let crosses = !plain && self.crosses_folders(step);
            whole_tree = crosses && steps.peek().is_none();
            if !whole_tree {
                named.push('/');
                match (crosses, plain) {
                    (true, _) => named.push(DEEP),
                    (_, true) => named.push_str(step),
                    _ => named.push_str(&glob::instance(step)),
                }
            }
        }
        (!named.is_empty() && named != folder).then_some((named, whole_tree))
    }
}

/// Whether the shell would expand `wildcard` to `name`, which it does not for a hidden file.
fn wildcard_reaches(wildcard: &str, name: &str) -> bool {
    wildcard.contains(WILD)
        && (wildcard.starts_with('.') || !name.starts_with('.'))
        && glob::glob_matches(&glob::escape(wildcard).replace(WILD, "*"), name)
}

fn segments(pattern: &str, anchor: Anchor) -> Segments<'_> {
    let has_backslashes = anchor != Anchor::Anywhere
        && (path::is_spelt_for_windows(pattern) || pattern.get(1..2) == Some("\\"));
    let rest = pattern.strip_prefix('~').filter(|_| anchor == Anchor::Home).unwrap_or(pattern);
    Segments(rest, if has_backslashes { b'\\' } else { b'/' })
}

/// The folder that `pattern` starts in, with no slash at its end, and the segments that follow.
fn start<'a>(
    pattern: &'a str,
    anchor: Anchor,
    folders: Folders<'a>,
) -> Option<(&'a str, Segments<'a>)> {
    let mut base = match anchor {
        Anchor::Anywhere => return None,
        Anchor::Absolute => "",
        Anchor::Home => folders.home?.trim_end_matches('/'),
        Anchor::Root => folders.root?.trim_end_matches('/'),
    };
    let mut rest = segments(pattern, anchor);
    while { rest }.next() == Some("..") {
        rest.next();
        base = base.rsplit_once('/').map_or("", |(parent, _)| parent);
    }
    Some((base, rest))
}

fn after<'a>(base: &str, path: &'a str, fold: bool) -> Option<Segments<'a>> {
    let (head, rest) = path.split_at_checked(base.len())?;
    (base.is_empty() || same(head, base, fold) && (rest.is_empty() || rest.starts_with('/')))
        .then_some(Segments(rest, b'/'))
}

fn same(a: &str, b: &str, fold: bool) -> bool {
    a == b || fold && glob::same_folded(a, b)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Span;

    #[test]
    fn one_letter_rules_out_no_path_that_a_pattern_reaches() {
        let names = ["k", "K", "\u{212a}", ".k", "app", "*", "**", "[k]", "k*", ".", "..", ""];
        let spelt = |starts: &[&str]| -> Vec<String> {
            let ends = || names.iter().flat_map(|name| [name.to_string(), format!("{name}/k")]);
            starts.iter().flat_map(|start| ends().map(move |end| format!("{start}{end}"))).collect()
        };
        let paths = spelt(&["/", "/app/", "/App/", "/app/k/", r"/\\", "\0/"]);
        let mut ruled_out = 0;
        for text in spelt(&["", "/", "//", "./", "../", "~/", r".\"]) {
            let pattern = Pattern::glob(&text, Span::default());
            for (root, folds_case) in
                [("/app", false), ("/app", true), ("/", false), ("/app/k", true)]
            {
                let folders = Folders { root: Some(root), home: Some("/app"), folds_case };
                for path in paths.iter().map(|path| path.replace('*', &WILD.to_string())) {
                    let matches = match pattern.anchor {
                        Anchor::Anywhere => {
                            pattern.part_matches(&text, path::file_name(&path), folds_case)
                        }
                        anchor => pattern.glob_matches_path(&text, anchor, &path, folders),
                    };
                    assert_eq!(
                        pattern.matches_path(&path, folders),
                        matches,
                        "{text} in {root}: {path:?}"
                    );
                    if pattern.parts_at_once(&path, folders) {
                        assert_eq!(
                            pattern.followed_below(&path, folders),
                            None,
                            "{text} in {root}: {path:?}"
                        );
                        ruled_out += 1;
                    }
                }
            }
        }
        assert!(ruled_out > 1_000);
    }
}
