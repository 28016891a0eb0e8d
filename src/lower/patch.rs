//! `*** Begin Patch` texts and unified diffs to the files that they change.

use std::{iter::Peekable, ops::Range};

use super::sink::{Access, Arg, Commands, Frame, Scoped, Sink, Stream};
use crate::{
    action::{Kind, cause},
    limits, stakes,
};

#[derive(Clone, Debug, PartialEq, Eq)]
struct FileChange {
    /// The header line that names the file.
    range: Range<usize>,
    /// As written, less the `a/` or `b/` of a diff.
    path: String,
    change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Change {
    Add {
        content: String,
    },
    Delete,
    /// Each hunk's text before and after, context included.
    Update {
        hunks: Vec<(String, String)>,
        move_to: Option<String>,
    },
}

/// Applies the patch `text`, dropping `strip` folders from the front of each path.
pub fn read(sink: &mut Sink<'_>, text: &Arg, strip: Option<usize>, by: Option<usize>) {
    let Some(changes) = changes(&text.text, strip) else {
        return match by {
            Some(_) => sink.file(&text.with("\0"), Access::new(Kind::Write, by)),
            None => sink.opaque(cause::SYNTAX, None, None),
        };
    };
    // A patch too big to show is still judged.
    let code = (text.text.len() <= limits::CODE_BYTES)
        .then(|| sink.add_code(&text.text, None, &text.range))
        .flatten();
    sink.within(Frame { code, ..sink.frame }, |sink| {
        for file in changes {
            let path = Arg::new(file.path, file.range);
            sink.even_if_spent(Some(&path.text), |sink| apply(sink, &path, file.change, by));
        }
    });
}

fn apply(sink: &mut Sink<'_>, path: &Arg, change: Change, by: Option<usize>) {
    match change {
        Change::Add { content } => {
            sink.write(path, Stream::text(content, Commands::new()), false, by)
        }
        Change::Delete => sink.file(path, Access::new(Kind::Delete, by)),
        Change::Update { hunks, move_to: None } => sink.update(path, hunks, by),
        Change::Update { hunks, move_to: Some(target) } => {
            sink.file(path, Access::new(Kind::Delete, by).changing(stakes::Change::Moves));
            sink.update(&path.with(target), hunks, by);
        }
    }
}

/// `None` if `text` is not a patch. `strip` is the number of `-p`, if one is given.
fn changes(text: &str, strip: Option<usize>) -> Option<Vec<FileChange>> {
    // A diff may add a line that says `*** Begin Patch`, so the first header decides.
    let is_envelope = lines(text).find_map(|(_, line)| {
        let is_diff = line.starts_with("diff --git ") || line.starts_with("--- ");
        (line.trim() == "*** Begin Patch" || is_diff).then_some(!is_diff)
    })?;
    let changes = if is_envelope { envelope(text) } else { diff(text, strip) };
    (!changes.is_empty()).then_some(changes)
}

type Line<'a> = (Range<usize>, &'a str);

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    text.split_inclusive('\n').scan(0, |offset, whole| {
        let start = *offset;
        *offset += whole.len();
        let line = whole.trim_end_matches(['\r', '\n']);
        Some((start..start + line.len(), line.trim_start_matches('\u{feff}')))
    })
}

impl Change {
    fn update(move_to: Option<String>) -> Self {
        Self::Update { hunks: Vec::new(), move_to }
    }

    /// Takes in one line of a hunk, or the `@@` that starts another.
    fn push(&mut self, line: &str) {
        let text = line.strip_prefix(['+', '-', ' ']).unwrap_or(line);
        match self {
            Self::Add { content } if line.starts_with('+') => content.extend([text, "\n"]),
            Self::Add { .. } | Self::Delete => {}
            Self::Update { hunks, .. } => {
                if hunks.is_empty() || line.starts_with("@@") {
                    hunks.push(Default::default());
                }
                let Some((before, after)) = hunks.last_mut() else { return };
                if line.is_empty() || line.starts_with([' ', '-']) {
                    before.extend([text, "\n"]);
                }
                if line.is_empty() || line.starts_with([' ', '+']) {
                    after.extend([text, "\n"]);
                }
            }
        }
    }
}

fn envelope(text: &str) -> Vec<FileChange> {
    let mut changes: Vec<FileChange> = Vec::new();
    for (range, line) in lines(text) {
        let header = line.trim().strip_prefix("*** ").and_then(|rest| rest.split_once(':'));
        let (name, path) = header.map_or(("", ""), |(name, path)| (name, path.trim()));
        let change = match (name, changes.last_mut().map(|last| &mut last.change)) {
            ("Add File", _) => Change::Add { content: String::new() },
            ("Delete File", _) => Change::Delete,
            ("Update File", _) => Change::update(None),
            ("Move to", Some(Change::Update { move_to, .. })) => {
                *move_to = Some(path.to_owned());
                continue;
            }
            (_, Some(change)) => {
                change.push(line);
                continue;
            }
            (_, None) => continue,
        };
        changes.push(FileChange { range, path: path.to_owned(), change });
    }
    changes
}

fn diff(text: &str, strip: Option<usize>) -> Vec<FileChange> {
    let mut changes: Vec<FileChange> = Vec::new();
    // Git's header stands alone for a rename, or an empty or binary file; else `---` restates it.
    let mut in_git_header = false;
    let mut lines = lines(text).peekable();
    while let Some((range, line)) = lines.next() {
        if let Some(names) = line.strip_prefix("diff --git ") {
            let second = names.rfind(" b/").or_else(|| names.rfind(" \"")).or(names.rfind(' '));
            let path = file_name(names.split_at(second.unwrap_or(0)).1, strip);
            changes.push(FileChange { range, path, change: Change::update(None) });
            in_git_header = true;
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some((_, new)) = lines.next_if(|(_, next)| next.starts_with("+++ "))
        {
            let header = changes.pop_if(|_| std::mem::take(&mut in_git_header));
            let new = new.trim_start_matches('+');
            let is_absent = |name: &str| file_name(name, Some(0)) == "/dev/null";
            let (path, change) = match header {
                Some(FileChange {
                    path,
                    change: moved @ Change::Update { move_to: Some(_), .. },
                    ..
                }) => (path, moved),
                _ if is_absent(new) => (file_name(old, strip), Change::Delete),
                _ if is_absent(old) => {
                    (file_name(new, strip), Change::Add { content: String::new() })
                }
                _ => (file_name(new, strip), Change::update(None)),
            };
            changes.push(FileChange { range, path, change });
        } else if let Some(last) = changes.last_mut() {
            if line.starts_with("@@") {
                last.change.push(line);
                hunk(line, &mut lines, &mut last.change);
            } else if !in_git_header {
                // Patches written by hand often miscount their lines.
                if line.starts_with(['+', '-', ' ']) {
                    last.change.push(line);
                }
            } else if line.starts_with("deleted file mode") {
                last.change = Change::Delete;
            } else if let Some(name) = line.strip_prefix("rename from ") {
                last.path = file_name(name, Some(0));
            } else if let Some(name) = line.strip_prefix("rename to ") {
                last.change = Change::update(Some(file_name(name, Some(0))));
            }
        }
    }
    changes
}

/// Reads the lines that `header` counts, among which `--- x` is a removed `-- x`.
fn hunk<'a>(
    header: &str,
    lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
    change: &mut Change,
) {
    let mut counts = header.split(' ').skip(1).map(|side| match side.split_once(',') {
        Some((_, count)) => count.parse().unwrap_or(0),
        None => usize::from(side.starts_with(['-', '+'])),
    });
    let (mut before, mut after) = (counts.next().unwrap_or(0), counts.next().unwrap_or(0));
    while let Some((_, line)) = lines.next_if(|(_, line)| match line.bytes().next() {
        Some(b'-') => before > 0 && !line.starts_with("--- a/") && *line != "--- /dev/null",
        Some(b'+') => after > 0,
        Some(b' ') | None => before > 0 && after > 0,
        Some(_) => false,
    }) {
        before -= usize::from(!line.starts_with('+'));
        after -= usize::from(!line.starts_with('-'));
        change.push(line);
    }
}

/// The path in a header, without its timestamp, quotes or leading folders.
fn file_name(field: &str, strip: Option<usize>) -> String {
    let name = field.split('\t').next().unwrap_or(field).trim();
    let name = name.strip_prefix('"').map_or_else(|| name.to_owned(), unquote);
    let strip = strip.unwrap_or(usize::from(name.starts_with("a/") || name.starts_with("b/")));
    name.splitn(strip.saturating_add(1), '/').last().unwrap_or(&name).to_owned()
}

/// Git writes unusual bytes of a quoted name in octal.
fn unquote(quoted: &str) -> String {
    let mut name = Vec::new();
    let mut rest = quoted.as_bytes();
    loop {
        let (byte, after) = match rest {
            [] | [b'"', ..] => return String::from_utf8_lossy(&name).into_owned(),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', after @ ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, after)
            }
            [b'\\', b't', after @ ..] => (b'\t', after),
            [b'\\', b'n', after @ ..] => (b'\n', after),
            [b'\\', byte, after @ ..] | [byte, after @ ..] => (*byte, after),
        };
        name.push(byte);
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(text: &str, strip: Option<usize>) -> Option<String> {
        let describe = |file: FileChange| match file.change {
            Change::Add { content } => format!("add {} {content:?}", file.path),
            Change::Delete => format!("delete {}", file.path),
            Change::Update { hunks, move_to } => {
                format!("update {}>{} {hunks:?}", file.path, move_to.unwrap_or_default())
            }
        };
        Some(changes(text, strip)?.into_iter().map(describe).collect::<Vec<_>>().join("; "))
    }

    #[test]
    fn each_format_gives_its_files_with_either_line_ending() {
        for (text, strip, expected) in [
            (
                "*** Begin Patch\n*** Add File: a b\n+x\n*** Delete File: c \n*** Update File: d\n*** Move to: e\n@@ f\n k\n-o\n+n\n*** End Patch\n",
                None,
                r#"add a b "x\n"; delete c; update d>e [("k\no\n", "k\nn\n")]"#,
            ),
            (
                "--- a/q.sql\t2026\n+++ b/q.sql\t2026\n@@ -1 +1 @@\n--- old\n+++ new\n--- a/z\n+++ /dev/null\n@@ -1 +0,0 @@\n-z\n",
                None,
                r#"update q.sql> [("-- old\n", "++ new\n")]; delete z"#,
            ),
            (
                "diff --git a/x b/y\nrename from x\nrename to y\ndiff --git a/e b/e\ndeleted file mode 100644\ndiff --git \"a/\\303\\251\" \"b/\\303\\251\"\n--- /dev/null\n+++ \"b/\\303\\251\"\n@@ -0,0 +1 @@\n+*** Begin Patch\n+miscounted\n",
                None,
                r#"update x>y []; delete e; add é "*** Begin Patch\nmiscounted\n""#,
            ),
            ("--- old/src/a\n+++ new/src/a\n", Some(1), "update src/a> []"),
            ("--- a/x\n+++ a/x\n", Some(0), "update a/x> []"),
        ] {
            assert_eq!(summary(text, strip).as_deref(), Some(expected));
            assert_eq!(summary(&text.replace('\n', "\r\n"), strip).as_deref(), Some(expected));
        }
    }

    #[test]
    fn other_text_is_not_a_patch() {
        for text in ["", "hello", "--- title\ntext", "*** Begin Patch\n*** End Patch"] {
            assert_eq!(summary(text, None), None, "{text}");
        }
    }
}
