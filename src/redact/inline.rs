//! Finds the file contents that inline Python, JavaScript or Ruby spells out.

use std::ops::Range;

/// How a call that writes begins, and which of its arguments is the text.
const WRITERS: &[(&str, usize)] = &[
    (".write(", 0),
    (".write_text(", 0),
    (".write_bytes(", 0),
    ("File.write(", 1),
    ("writeFile(", 1),
    ("writeFileSync(", 1),
    ("appendFile(", 1),
    ("appendFileSync(", 1),
];
/// Longest first. In a double-quoted shell word, the code's own double quotes are escaped.
const QUOTES: &[&str] = &["\"\"\"", "'''", "\\\"", "\"", "'", "`"];

/// Adds the strings that `code` hands to a writer, and if it has one, its triple-quoted strings.
pub fn find(code: &str, found: &mut Vec<Range<usize>>) {
    let mut writes = false;
    for &(writer, argument) in WRITERS {
        for (at, _) in code.match_indices(writer) {
            let start = at + writer.len();
            writes = true;
            if argument == 1 {
                let comma = code.get(start..).and_then(|rest| rest.find(','));
                found.extend(comma.and_then(|comma| string_at(code, start + comma + 1)));
            } else if !code.get(..at).is_some_and(|before| before.ends_with("File")) {
                found.extend(string_at(code, start));
            }
        }
    }
    for quote in QUOTES.iter().take(2).filter(|_| writes) {
        let mut marks = code.match_indices(quote).map(|(at, _)| at);
        while let Some(open) = marks.next() {
            found.push(open + quote.len()..marks.next().unwrap_or(code.len()));
        }
    }
}

/// The inside of the string that begins at `start`, after any blanks and a prefix such as `f`.
fn string_at(code: &str, start: usize) -> Option<Range<usize>> {
    let rest = code.get(start..)?.trim_start().trim_start_matches(['f', 'r', 'b']);
    let (quote, inside) = QUOTES.iter().find_map(|it| Some((it, rest.strip_prefix(it)?)))?;
    let is_end = |&at: &usize| !inside.get(..at).is_some_and(|before| before.ends_with('\\'));
    let length = inside.match_indices(quote).map(|(at, _)| at).find(is_end);
    let open = code.len() - inside.len();
    Some(open..open + length.unwrap_or(inside.len()))
}
