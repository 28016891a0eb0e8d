//! The shape of a makefile's lines, before anything in them is expanded.

use std::ops::Range;

use crate::lower::runners::job::lines_of;

#[derive(Clone, Copy)]
pub struct Assignment<'t> {
    pub name: &'t str,
    pub operator: &'t str,
    pub value: &'t str,
    pub is_override: bool,
    pub is_exported: bool,
}

/// The lines of `text`, each with those that a backslash joins to it.
pub fn logical_lines(text: &str) -> Vec<(Range<usize>, String)> {
    let mut lines: Vec<(Range<usize>, String)> = Vec::new();
    let mut continues = false;
    for (start, line) in lines_of(text) {
        match lines.last_mut().filter(|_| continues) {
            Some((range, joined)) => {
                range.end = start + line.len();
                joined.extend(["\n", line]);
            }
            None => lines.push((start..start + line.len(), line.into())),
        }
        continues = line.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
    }
    lines
}

/// `line` with a space for each line break that a backslash hides.
pub fn joined(line: &str) -> String {
    let parts: Vec<_> = line.split("\\\n").map(str::trim).collect();
    parts.join(" ")
}

pub fn without_comment(line: &str) -> String {
    let is_comment = |(at, c): &(usize, char)| {
        *c == '#' && !line.get(..*at).is_some_and(|it| it.ends_with('\\'))
    };
    let end = outside_references(line).find(is_comment).map_or(line.len(), |(at, _)| at);
    line.get(..end).unwrap_or(line).replace("\\#", "#")
}

/// The characters of `text` that are in no `$(...)` or `${...}`.
fn outside_references(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut skip_to = 0;
    text.char_indices().filter(move |(at, c)| {
        if *at >= skip_to && *c == '$' {
            skip_to = at + 1 + reference(text.get(at + 1..).unwrap_or_default()).1;
        }
        *at >= skip_to
    })
}

/// The name or call that follows a `$`, and how many bytes it takes with its brackets.
pub fn reference(after: &str) -> (&str, usize) {
    let (open, close) = match after.chars().next() {
        Some('(') => (b'(', b')'),
        Some('{') => (b'{', b'}'),
        other => {
            let length = other.map_or(0, char::len_utf8);
            return (after.get(..length).unwrap_or_default(), length);
        }
    };
    let mut depth = 0_usize;
    let end = after.bytes().position(|byte| {
        depth = depth + usize::from(byte == open) - usize::from(byte == close);
        depth == 0
    });
    let inside = after.get(1..end.unwrap_or(after.len())).unwrap_or_default();
    (inside, end.map_or(after.len(), |end| end + 1))
}

/// Splits `text` at the first `mark` that is in no reference.
pub fn split(text: &str, mark: char) -> Option<(&str, &str)> {
    let (at, _) = outside_references(text).find(|(_, c)| *c == mark)?;
    Some((text.get(..at)?, text.get(at + 1..)?))
}

/// Up to `most` arguments of a function. A comma in brackets parts none.
pub fn arguments(text: &str, most: usize) -> Vec<&str> {
    let mut depth = 0_usize;
    let parts = text.splitn(most, |c| {
        depth = (depth + usize::from(matches!(c, '(' | '{')))
            .saturating_sub(usize::from(matches!(c, ')' | '}')));
        c == ',' && depth == 0
    });
    parts.collect()
}

/// The first word of `line`, and the rest.
pub fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    let (word, rest) = line.split_at(line.find([' ', '\t', '\n', '(']).unwrap_or(line.len()));
    (word, rest.trim_start())
}

/// `line` without `export`, `override` and `private`, and whether it had each of the first two.
pub fn without_modifiers(mut line: &str) -> (&str, bool, bool) {
    let (mut is_exported, mut is_override) = (false, false);
    while let (word @ ("export" | "override" | "private"), rest) = first_word(line)
        && !rest.starts_with(['=', ':', '+', '?'])
    {
        is_exported |= word == "export";
        is_override |= word == "override";
        line = rest;
    }
    (line, is_exported, is_override)
}

pub fn assignment(line: &str) -> Option<Assignment<'_>> {
    let (line, is_exported, is_override) = without_modifiers(line);
    let (left, value) = split(line, '=')?;
    let name = left.strip_suffix(['+', '?', '!']).unwrap_or(left.trim_end_matches(':'));
    let operator = left.get(name.len()..)?;
    let name = name.trim();
    let is_name = !outside_references(name).any(|(_, c)| c == ':' || c.is_whitespace());
    is_name.then(|| Assignment {
        name,
        operator,
        value: value.trim_start(),
        is_override,
        is_exported,
    })
}

/// The two sides of `(a,b)` or `"a" "b"`.
pub fn compared(text: &str) -> Option<(&str, &str)> {
    let text = text.trim();
    if text.starts_with('(') {
        let sides = arguments(reference(text).0, 2);
        return Some((sides.first()?.trim(), sides.get(1)?.trim()));
    }
    let (left, rest) = text.get(1..)?.split_once(text.chars().next()?)?;
    let rest = rest.trim_start();
    Some((left, rest.get(1..)?.split_once(rest.chars().next()?)?.0))
}

/// What `%` stands for, if `word` matches `pattern`.
pub fn stem<'w>(pattern: &str, word: &'w str) -> Option<&'w str> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == word).then_some(""),
    }
}
