//! Paths as policies see them: text, absolute, and free of `.`, `..` and doubled slashes.
//!
//! A Windows path has the same form, with its drive or server as the first name: `/C:/Users/dev`,
//! `/\\files/share`. Less its first slash, it is one that Windows takes.

use std::path::Path;

use compact_str::format_compact;

pub(crate) use crate::text::without_drive_slash as native;
use crate::text::{DEEP, Text, UNKNOWN};

/// `path` made absolute against `base` and normalised, without touching the disk.
///
/// A path that starts with an unknown value keeps that start, and `..` never cancels one.
pub(crate) fn resolve(base: &str, path: &str) -> Text {
    if is_windows(base) || base == "/" && is_spelt_for_windows(path) {
        return resolve_for_windows(base, path);
    }
    join(base, path)
}

pub(crate) fn is_windows(path: &str) -> bool {
    native(path).len() < path.len()
}

/// Whether `text` starts with a drive or a server, as only an absolute path of Windows does.
pub(crate) const fn is_spelt_for_windows(text: &str) -> bool {
    matches!(text.as_bytes(), [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic())
        || matches!(text.as_bytes(), [b'\\', b'\\', ..])
}

/// As [`resolve`], with both slashes, drives and servers, also as Git Bash and WSL spell them.
pub(crate) fn resolve_for_windows(base: &str, spelt: &str) -> Text {
    let text = native(spelt).replace('\\', "/");
    let text = text
        .strip_prefix("//?/")
        .or(text.strip_prefix("//./"))
        .map_or(text.clone(), |it| it.replacen("UNC/", "//", 1));
    let mounted = text.strip_prefix("/mnt").or(text.strip_prefix("/cygdrive")).unwrap_or(&text);
    let drive = |letter: u8| format_compact!("/{}:", letter.to_ascii_uppercase() as char);
    let own = base
        .get(..=base[1.min(base.len())..].find('/').unwrap_or(base.len().saturating_sub(1)))
        .unwrap_or(base);
    let (start, rest): (Text, &str) = match (text.as_bytes(), mounted.as_bytes()) {
        ([b'/', b'/', next, ..], _) if *next != b'/' => {
            let (server, rest) = text[2..].split_once('/').unwrap_or((&text[2..], ""));
            (format_compact!(r"/\\{server}"), rest)
        }
        // `C:name` starts from the working folder, if that is on the drive.
        ([letter, b':', rest @ ..], _) | ([b'/', letter, b':', rest @ ..], _)
            if letter.is_ascii_alphabetic() =>
        {
            let is_relative =
                !rest.starts_with(b"/") && own == drive(*letter) && !is_windows(spelt);
            (
                if is_relative { base.into() } else { drive(*letter) },
                &text[text.len() - rest.len()..],
            )
        }
        (_, [b'/', letter] | [b'/', letter, b'/', ..])
            if letter.is_ascii_alphabetic() && !spelt.starts_with('\\') =>
        {
            (drive(*letter), &mounted[2..])
        }
        // In Git Bash, `/tmp` and `/dev` are its own.
        ([b'/', ..], _)
            if is_windows(base)
                && !["tmp", "dev", "etc", "usr", "bin", "home"]
                    .contains(&text[1..].split('/').next().unwrap_or_default()) =>
        {
            (own.into(), &text)
        }
        ([b'/' | 0, ..], _) => return join("/", &text),
        _ => (base.into(), &text),
    };
    // Windows drops the dots and spaces that end a name, and a file's plain stream is the file.
    let names = rest.trim_end_matches("::$DATA").split('/').filter(|name| !name.is_empty());
    let names = names.map(|name| {
        if matches!(name, "." | "..") { name } else { name.trim_end_matches(['.', ' ']) }
    });
    join(&start, ["."].into_iter().chain(names).collect::<Vec<_>>().join("/").as_str())
}

fn join(base: &str, path: &str) -> Text {
    let base = if path.starts_with(['/', UNKNOWN]) { "" } else { base };
    // The usual case, as `path` is most often a plain name or already resolved.
    if is_normal(path)
        && (base.is_empty() == path.starts_with('/'))
        && (base.is_empty() || base.starts_with('/') && is_normal(base))
    {
        return if base.is_empty() { path.into() } else { [base, "/", path].concat().into() };
    }
    let rooted = !(if base.is_empty() { path } else { base }).starts_with(UNKNOWN);
    let mut out = Text::with_capacity(base.len() + path.len() + 1);
    for segment in base.split('/').chain(path.split('/')) {
        match segment {
            "" | "." => {}
            ".." if file_name(&out).contains([UNKNOWN, DEEP]) => {
                // Where this leads is not known, so it is under no known folder.
                out = Text::const_new("\0");
            }
            ".." if is_windows(&out) && out.rfind('/') == Some(0) => {}
            ".." => out.truncate(out.rfind('/').unwrap_or(0)),
            _ => {
                if rooted && !out.starts_with(UNKNOWN) || !out.is_empty() {
                    out.push('/');
                }
                out.push_str(segment);
            }
        }
    }
    if out.is_empty() {
        out.push('/');
    }
    out
}

/// Whether `path` has no empty, `.` or `..` segment.
fn is_normal(path: &str) -> bool {
    let mut segments =
        path.strip_prefix('/').unwrap_or(path).as_bytes().split(|byte| *byte == b'/');
    segments.all(|segment| !matches!(segment, b"" | b"." | b".."))
}

/// A path that the embedder names, from the process's own folder.
pub(crate) fn absolute(path: &Path) -> Text {
    let is_whole = cfg!(unix) && path.has_root() || path.to_str().is_some_and(is_spelt_for_windows);
    let whole = (!is_whole).then(|| std::path::absolute(path).ok()).flatten();
    resolve("/", &whole.as_deref().unwrap_or(path).to_string_lossy())
}

/// The last segment of `path`.
pub(crate) fn file_name(path: &str) -> &str {
    let start = path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1);
    path.get(start..).unwrap_or(path)
}

/// What follows `folder` in `path`: empty for the folder itself, else starting with `/`.
pub(crate) fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder == "/" {
        return path.starts_with('/').then_some(if path == "/" { "" } else { path });
    }
    path.strip_prefix(folder).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_normalised_and_unknown_parts_survive() {
        for (base, path, expected) in [
            ("/a/b", "c/./d//", "/a/b/c/d"),
            ("/a/b", "../../../x", "/x"),
            ("/a/b", "/", "/"),
            ("/a", "\0/x", "\0/x"),
            ("\0", "x", "\0/x"),
            ("\0", "/x", "/x"),
            ("/a", "\0x/../y", "\0/y"),
            ("/a", "b/\0/../y", "\0/y"),
            ("/a", "C:/x", "/a/C:/x"),
            ("/", r"c:\a\..\..\b.\", "/C:/b"),
            ("/", r"\\?\C:\a", "/C:/a"),
            ("/", r"\\?\UNC\files\a", r"/\\files/a"),
            ("/C:/a", r"/\\files/a", r"/\\files/a"),
            ("/C:/a", "//files/a/../..", r"/\\files"),
            ("/C:/a", r"b\c ::$DATA", "/C:/a/b/c"),
            ("/C:/a", r"\", "/C:"),
            ("/C:/a", "/C:", "/C:"),
            ("/C:/a", "c:b", "/C:/a/b"),
            ("/C:/a", "D:", "/D:"),
            ("/C:/a", "/d/x", "/D:/x"),
            ("/C:/a", "/mnt/d", "/D:"),
            ("/C:/a", "/tmp/x", "/tmp/x"),
            ("/C:/a", "\0\\x", "\0/x"),
        ] {
            assert_eq!(resolve(base, path), expected, "{base:?} + {path:?}");
        }
    }

    #[test]
    fn a_sibling_with_a_longer_name_is_not_below() {
        assert_eq!(below("/a/app", "/a/app/src"), Some("/src"));
        assert_eq!(below("/a/app", "/a/app"), Some(""));
        assert_eq!(below("/a/app", "/a/app-backup"), None);
        assert_eq!(below("/", "/a"), Some("/a"));
    }
}
