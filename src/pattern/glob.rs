//! Globs, matched straight from their text: a hook runs too briefly to pay for compiling them.
//!
//! The mark for an unknown part matches `*` and nothing else.

use super::Fault;
use crate::text::{DEEP, Text, UNKNOWN, WILD};

pub(super) const fn is_special(byte: u8) -> bool {
    matches!(byte, b'*' | b'?' | b'[')
}

/// A glob that matches `text` alone.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '[' | '*' | '?' => escaped.extend(['[', c, ']']),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A pattern that matches `text` alone, as a policy would spell it.
#[cfg(feature = "guard")]
pub fn quoted_literal(text: &str) -> String {
    let escaped = escape(text).replace('\\', r"\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('\n', r"\n").replace('\t', r"\t"))
}

/// A regex for what `glob` matches, in which no wildcard takes one of `barred`.
#[cfg(feature = "cli")]
pub(super) fn as_regex(glob: &str, barred: &str) -> String {
    let one = format!(r"[^\x00-\x02{barred}]");
    let point = |c: char| format!(r"\x{{{:x}}}", u32::from(c));
    let regex = |token: Token<'_>| match token {
        Token::Star if barred.is_empty() => "(?s-u:.)*".to_owned(),
        Token::Star => format!("(?-u:[^{barred}])*"),
        Token::Any => one.clone(),
        Token::Char(c) => point(c),
        Token::Class { negated, members } => {
            let members: String = ranges(members)
                .map(|(low, high)| format!("{}-{}", point(low), point(high)))
                .collect();
            format!("[[{}{members}]&&{one}]", if negated { "^" } else { "" })
        }
    };
    format!("(?u:{})", tokens(glob).map(|(_, token)| regex(token)).collect::<String>())
}

/// Whether the glob (`*`, `?`, `[a-z]`) matches the whole of `text`.
pub(crate) fn glob_matches(glob: &str, text: &str) -> bool {
    matches(glob, text, false)
}

/// Whether `glob` and `text` agree up to the first wildcard, or the end of either.
pub(super) fn could_start(glob: &str, text: &str) -> bool {
    let mut pairs = glob.bytes().zip(text.bytes());
    pairs
        .find(|&(wanted, given)| wanted != given || is_special(wanted))
        .is_none_or(|(wanted, _)| is_special(wanted))
}

fn could_end(glob: &str, text: &str) -> bool {
    glob.bytes()
        .next_back()
        .is_none_or(|last| matches!(last, b'*' | b'?' | b']') || text.as_bytes().ends_with(&[last]))
}

pub(super) fn matches(mut glob: &str, mut text: &str, fold: bool) -> bool {
    if !(fold || could_start(glob, text) && could_end(glob, text)) {
        return false;
    }
    // `*word*` is how a rule looks through a whole file.
    if let Some(word) = enclosed(glob).filter(|_| !fold) {
        return memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    }
    // Only the latest `*` ever needs to take more, which keeps the cost to glob times text.
    let mut retry = None;
    loop {
        let mut chars = text.chars();
        match (next_token(glob), chars.next()) {
            (Some((Token::Star, "")), _) | (None, None) => return true,
            (Some((Token::Star, rest)), _) => {
                let Some(later) = next_chance(rest, text, fold) else { return false };
                (glob, text) = (rest, later);
                retry = Some((glob, text));
            }
            (Some((token, rest)), Some(c)) if token.takes(c, fold) => {
                (glob, text) = (rest, chars.as_str())
            }
            _ => {
                let Some((after_star, taken)) = retry else { return false };
                let mut chars = taken.chars();
                let later =
                    chars.next().and_then(|_| next_chance(after_star, chars.as_str(), fold));
                let Some(later) = later else { return false };
                (glob, text) = (after_star, later);
                retry = Some((glob, text));
            }
        }
    }
}

/// `text` from the first place where `glob`, which follows a `*`, could start to match.
fn next_chance<'t>(glob: &str, text: &'t str, fold: bool) -> Option<&'t str> {
    match glob.as_bytes() {
        [first, ..] if !fold && !is_special(*first) => {
            // A vector search must first ask what the processor can do.
            let at = match text.len() {
                ..256 => text.bytes().position(|byte| byte == *first),
                _ => memchr::memchr(*first, text.as_bytes()),
            };
            text.get(at?..)
        }
        _ => Some(text),
    }
}

/// The `word` of a glob that is just `*word*`.
pub(super) fn enclosed(glob: &str) -> Option<&str> {
    let word = glob.strip_prefix('*')?.strip_suffix('*')?;
    (!word.is_empty() && !word.bytes().any(is_special)).then_some(word)
}

pub(super) fn same_folded(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

/// Text that `glob` matches, with a wildcard mark for each `*`.
pub(super) fn instance(glob: &str) -> Text {
    let sample = |token: Token<'_>| match token {
        Token::Star => WILD,
        Token::Char(c) => c,
        Token::Class { negated: false, members } => members.chars().next().unwrap_or('_'),
        _ => ['_', 'x', '0'].into_iter().find(|&c| token.takes(c, false)).unwrap_or('_'),
    };
    tokens(glob).map(|(_, token)| sample(token)).collect()
}

pub(super) fn check(glob: &str) -> Result<(), Fault> {
    for (at, token) in tokens(glob) {
        let message = match token {
            Token::Char('[') => "this `[` is never closed",
            Token::Class { members, .. } if ranges(members).any(|(low, high)| low > high) => {
                "this range runs backwards"
            }
            _ => continue,
        };
        return Err(Fault { message: message.into(), range: at..at + 1 });
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Token<'a> {
    Star,
    Any,
    Class { negated: bool, members: &'a str },
    Char(char),
}

impl Token<'_> {
    fn takes(self, c: char, fold: bool) -> bool {
        match self {
            Self::Char(wanted) => wanted == c || fold && wanted.to_lowercase().eq(c.to_lowercase()),
            _ if matches!(c, UNKNOWN | WILD | DEEP) => false,
            Self::Star | Self::Any => true,
            Self::Class { negated, members } => {
                let holds = |c| ranges(members).any(|(low, high)| (low..=high).contains(&c));
                negated != (holds(c) || fold && c.to_lowercase().chain(c.to_uppercase()).any(holds))
            }
        }
    }
}

fn next_token(glob: &str) -> Option<(Token<'_>, &str)> {
    let mut chars = glob.chars();
    let token = match chars.next()? {
        '*' => Token::Star,
        '?' => Token::Any,
        '[' => return class(chars.as_str()).or(Some((Token::Char('['), chars.as_str()))),
        c => Token::Char(c),
    };
    Some((token, chars.as_str()))
}

/// `inside` follows a `[`. As in the shell, a `]` that comes first is a member.
fn class(inside: &str) -> Option<(Token<'_>, &str)> {
    let body = inside.strip_prefix(['!', '^']);
    let (negated, body) = (body.is_some(), body.unwrap_or(inside));
    let (end, _) = body.char_indices().skip(1).find(|&(_, c)| c == ']')?;
    let (members, rest) = body.split_at(end);
    Some((Token::Class { negated, members }, rest.strip_prefix(']')?))
}

fn tokens(glob: &str) -> impl Iterator<Item = (usize, Token<'_>)> {
    let mut rest = glob;
    std::iter::from_fn(move || {
        let at = glob.len() - rest.len();
        let (token, after) = next_token(rest)?;
        rest = after;
        Some((at, token))
    })
}

fn ranges(members: &str) -> impl Iterator<Item = (char, char)> {
    let mut chars = members.chars();
    std::iter::from_fn(move || {
        let low = chars.next()?;
        let mut ahead = chars.clone();
        match (ahead.next(), ahead.next()) {
            (Some('-'), Some(high)) => {
                chars = ahead;
                Some((low, high))
            }
            _ => Some((low, low)),
        }
    })
}
