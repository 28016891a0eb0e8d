//! Lines that end in a bare CR, which Python, JavaScript and some databases accept.

use std::borrow::Cow;

/// `code` with LF for each CR that no LF follows. Every byte keeps its place.
pub fn with_line_feeds(code: &str) -> Cow<'_, str> {
    let is_bare = |at: usize| code.as_bytes().get(at + 1) != Some(&b'\n');
    if !memchr::memchr_iter(b'\r', code.as_bytes()).any(is_bare) {
        return code.into();
    }
    code.char_indices().map(|(at, c)| if c == '\r' && is_bare(at) { '\n' } else { c }).collect()
}
