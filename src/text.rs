//! Text taken from a call: the marks for its unknown parts, and the one safe way to show it.

use std::fmt::{self, Write};

/// Most words and paths are short enough to need no allocation.
pub(crate) type Text = compact_str::CompactString;

/// Stands for a value that is not known before the call runs, such as an unset variable.
pub(crate) const UNKNOWN: char = '\0';
/// Stands for a shell wildcard: any part of one file name.
pub(crate) const WILD: char = '\u{1}';
/// A whole path segment that stands for any number of folders, as in `find ROOT -name N`.
pub(crate) const DEEP: char = '\u{2}';

/// Whether `c` must never reach a terminal or a model as it is: a control, line break or
/// invisible character, any of which could make data pass for our own words.
pub(crate) fn is_deceptive(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// Shows text from a call as data: in quotes, escaped, on one line and cut short.
pub(crate) struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 120;
        let mut chars = without_drive_slash(self.0).chars();
        f.write_char('"')?;
        for c in chars.by_ref().take(SHOWN) {
            match c {
                UNKNOWN => f.write_char('…')?,
                WILD => f.write_char('*')?,
                DEEP => f.write_str("**")?,
                '"' | '\\' => write!(f, "\\{c}")?,
                c if is_deceptive(c) => write!(f, "{}", c.escape_default())?,
                c => f.write_char(c)?,
            }
        }
        f.write_str(if chars.next().is_some() { "\"..." } else { "\"" })
    }
}

/// A Windows path as people write it. [`crate::path`] keeps a slash before its drive or server.
pub(crate) fn without_drive_slash(text: &str) -> &str {
    match text.as_bytes() {
        [b'/', b'A'..=b'Z', b':']
        | [b'/', b'A'..=b'Z', b':', b'/', ..]
        | [b'/', b'\\', b'\\', ..] => &text[1..],
        _ => text,
    }
}

/// Whether `word` is one of `list`, whose words are a space apart.
pub(crate) fn is_in(list: &str, word: &str) -> bool {
    // On such short words, a `char`'s search is the slower.
    list.as_bytes().split(|byte| *byte == b' ').any(|known| known == word.as_bytes())
}

/// `word` in single quotes, as the shell would read it back.
pub(crate) fn shell_quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// `text` with its marks spelt as people write them, for JSON output.
pub(crate) fn unmarked(text: &str) -> String {
    without_drive_slash(text).replace(UNKNOWN, "…").replace(WILD, "*").replace(DEEP, "**")
}

/// `text` on one line, with control and invisible characters spelt out.
pub fn escaped(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        // `escape_debug` would also put a backslash before every quote and backslash.
        let plain = ['"', '\'', '\\'];
        text.split_inclusive(plain).try_for_each(|piece| {
            let body = piece.strip_suffix(plain).unwrap_or(piece);
            write!(f, "{}{}", body.escape_debug(), &piece[body.len()..])
        })
    })
}
