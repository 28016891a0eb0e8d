//! Paths as policies see them: text, absolute, and free of `.`, `..` and doubled slashes.

use std::path::Path;

use crate::text::{DEEP, Text, UNKNOWN};

/// `path` made absolute against `base` and normalised, without touching the disk.
///
/// A path that starts with an unknown value keeps that start, and `..` never cancels one.
pub(crate) fn resolve(base: &str, path: &str) -> Text {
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
    resolve("/", &std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy())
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
