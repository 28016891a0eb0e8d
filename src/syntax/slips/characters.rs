//! Slips in single characters: quotes, escapes, look-alikes and other languages' punctuation.

use super::slip::Slip;
use crate::{
    diagnostic::{Diagnostic, Span},
    syntax::{
        ast::Quoting,
        braces::Holds,
        lexer::{Flaw, Token, is_name_character},
    },
    text::is_deceptive,
};

/// A string that never ends, ends too early, or has an escape that does not exist.
pub(super) fn bad_string(slip: &Slip<'_>) -> Option<Diagnostic> {
    let touches_previous =
        !slip.before.is_empty() && slip.between(slip.previous_span(), slip.span()).is_empty();
    match (slip.back(1), slip.token()?) {
        (Some(Token::Flaw(_)), _) if touches_previous => None,
        (_, Token::Flaw(Flaw::Escape)) => bad_escape(slip),
        (Some(string @ (Token::Quoted(_) | Token::Regex)), _)
            if touches_previous && quote_follows(slip, string) =>
        {
            Some(ends_early(slip, string))
        }
        (_, Token::Flaw(Flaw::Unclosed)) => Some(unclosed(slip)),
        _ => None,
    }
}

fn quote_of(string: Token) -> char {
    if string == Token::Quoted(Quoting::Double) { '"' } else { '\'' }
}

/// Whether the author's string seems to go on, to a later quote in the same word or line.
fn quote_follows(slip: &Slip<'_>, string: Token) -> bool {
    let rest = slip.text.get(slip.span().range().start..).unwrap_or_default();
    !rest.starts_with([',', '{', '}', ';', ')', ']', ':', '|', '&', '='])
        && rest.lines().next().is_some_and(|line| line.contains(quote_of(string)))
}

fn ends_early(slip: &Slip<'_>, string: Token) -> Diagnostic {
    let inner = match string {
        Token::Quoted(Quoting::Double) => r#"a `"` inside a string is written `\"`"#,
        Token::Regex => r"a `'` inside a regex is written `\x27`",
        _ => r#"a string that holds a `'` goes in "double quotes""#,
    };
    Diagnostic::error("unclosed-string", "this string runs into the text after it")
        .label(slip.previous_span(), "the string is only this much")
        .advice(format!("check for a missing `{}`; {inner}", quote_of(string)))
}

fn unclosed(slip: &Slip<'_>) -> Diagnostic {
    let quote = if slip.word().starts_with('"') { '"' } else { '\'' };
    let advice = if slip.word().contains(CURLY) {
        format!("end it with a straight `{quote}`: a curly quote does not close a string")
    } else if slip.word().contains("\\\"") && quote == '"' {
        r#"`\"` does not end a string: a backslash at the end is written `\\`"#.to_owned()
    } else {
        format!("end it with `{quote}` on this line: a string cannot span lines")
    };
    slip.error("unclosed-string", "this string is never closed", "").advice(advice)
}

fn bad_escape(slip: &Slip<'_>) -> Option<Diagnostic> {
    let mut characters = slip.word().char_indices();
    let (at, escaped) = loop {
        characters.find(|&(_, c)| c == '\\')?;
        if let Some(bad) = characters.next().filter(|(_, c)| !matches!(c, '"' | '\\' | 'n' | 't')) {
            break bad;
        }
    };
    let advice = match escaped {
        '*' | '?' | '[' => format!("to match the character itself, write `[{escaped}]`, or use 'single quotes'"),
        _ => r"write `\\` for a backslash, or use 'single quotes', which have no escapes; a regex is re'...'".to_owned(),
    };
    Some(
        Diagnostic::error("bad-escape", format!("`\\{escaped}` is not an escape"))
            .label(
                part(slip, at - 1, 1 + escaped.len_utf8()),
                r#"the escapes are \", \\, \n and \t"#,
            )
            .advice(advice),
    )
}

const CURLY: [char; 8] = ['“', '”', '„', '«', '»', '‘', '’', '‚'];

/// A character that a word processor or web page put in place of a plain one.
pub(super) fn lookalike(slip: &Slip<'_>) -> Option<Diagnostic> {
    if slip.token()? != Token::Flaw(Flaw::Character) {
        return None;
    }
    let (at, c) = slip.word().char_indices().find(|&(_, c)| !is_name_character(c))?;
    let (span, code) = (part(slip, at, c.len_utf8()), format!("U+{:04X}", u32::from(c)));
    let (name, message, advice) = if CURLY.contains(&c) {
        let straight = if matches!(c, '‘' | '’' | '‚') { '\'' } else { '"' };
        let advice = format!(
            "type straight quotes, `{straight}...{straight}`; word processors and chat programs curl them"
        );
        ("curly-quote", format!("`{c}` is a curly quote"), advice)
    } else if c == '\0' {
        let advice = "save it as UTF-8: it seems to be UTF-16, or not text at all".to_owned();
        ("stray-character", "this file holds a NUL byte".to_owned(), advice)
    } else if c.is_whitespace() {
        let advice = "type a plain space in its place".to_owned();
        ("stray-character", format!("{code} looks like a space, but is not one"), advice)
    } else if is_deceptive(c) {
        ("stray-character", format!("{code} is an invisible character"), "delete it".to_owned())
    } else {
        return None;
    };
    Some(Diagnostic::error(name, message).label(span, "").advice(advice))
}

/// Punctuation that would be right in pf, a shell or JSON.
pub(super) fn foreign_syntax(slip: &Slip<'_>) -> Option<Diagnostic> {
    if !matches!(slip.token()?, Token::Flaw(Flaw::Character | Flaw::TableName)) {
        return None;
    }
    let rest = slip.text.get(slip.span().range().start..)?;
    let counts = slip.back(2) == Some(Token::Seen);
    let advice = match rest.as_bytes() {
        [b'<' | b'>', ..] if counts => {
            "the one comparison is `seen NAME >= 3`; for fewer than 3, put `not` before it"
        }
        [b'<', ..] => {
            let message = "this is not a table's name";
            let advice =
                "write `<name>`, with only letters, digits, `-`, `_` and `.` between the brackets";
            return Some(slip.error("bad-name", message, "").advice(advice));
        }
        [b'/', b'/', ..] => "a comment starts with `#`",
        [b'/', b'*', ..] if slip.starts_line() => "a comment starts with `#`",
        [b';', ..] => "remove it: a statement ends where the next one starts",
        [b'\\', b'\r' | b'\n', ..] => "remove it: a rule may go on over as many lines as it needs",
        [b'[' | b'(', ..] if slip.list() != Some(Holds::Patterns) => {
            r#"a list goes in braces, `{ "a", "b" }`, and conditions need no brackets"#
        }
        [b'!', ..] if slip.list().is_some() => {
            r#"a list cannot exclude: add a condition after it, such as `not path "..."`"#
        }
        [b'!', ..] => r#"put `not` before the condition, as in `not flag "-n"`"#,
        [b'&', ..] => "remove it: every condition of a rule must hold",
        [b'|', ..] => r#"list the choices, `{ "a", "b" }`, or write a rule for each"#,
        [b':', ..] => "remove it: a value follows its keyword directly",
        [b'`', ..] => r#"a string goes in "double" or 'single' quotes"#,
        [b'$', ..] if !rest.split_whitespace().next()?.contains('/') => {
            r#"there are no variables: define `table <name> { "..." }` and use `<name>`"#
        }
        _ => return None,
    };
    let shown = rest.chars().next()?;
    let message = format!("`{shown}` has no meaning here");
    Some(Diagnostic::error("stray-character", message).label(part(slip, 0, 1), "").advice(advice))
}

/// `length` bytes of the token, from offset `at` within it.
fn part(slip: &Slip<'_>, at: usize, length: usize) -> Span {
    let start = slip.span().range().start + at;
    Span::new(slip.span().file(), start..start + length)
}
