//! Slips in what follows a keyword: a value or name that is missing or wrongly quoted.

use super::{
    slip::{Slip, brief},
    words,
};
use crate::{
    diagnostic::Diagnostic,
    syntax::{
        ast::{Field, Keyed},
        braces::Holds,
        lexer::{Flaw, Lexeme, Token},
    },
};

/// Something other than a name after `label`, `tag` and their kin.
pub(super) fn bad_name(slip: &Slip<'_>) -> Option<Diagnostic> {
    if slip.list() == Some(Holds::ClauseNames) {
        return None;
    }
    let previous = slip.previous_span().of(slip.text);
    let (message, advice) = match (slip.back(1)?, slip.token()) {
        (Token::Table, Some(Token::Flaw(Flaw::Word) | Token::Quoted(_))) => (
            "a table's name goes in angle brackets".to_owned(),
            format!("write `table <{}>`", as_name(slip.word())),
        ),
        // In `label because "..."`, the keyword was taken for the name.
        (Token::Name, Some(Token::Quoted(_))) if words::token_of(previous).is_some() => {
            let Lexeme(_, keyword) = *slip.before.iter().rev().nth(1)?;
            return Some(
                Diagnostic::error(
                    "missing-value",
                    format!("`{}` needs a name", keyword.of(slip.text)),
                )
                .label(keyword, "")
                .label(slip.previous_span(), "this was taken for the name")
                .advice(match keyword.of(slip.text) {
                    "except" => {
                        "name a rule's label after it; within a rule, put `not` before a condition"
                            .into()
                    }
                    keyword => format!("write `{keyword} my-name`"),
                }),
            );
        }
        (Token::Name, Some(Token::Flaw(Flaw::Character)))
            if slip.between(slip.previous_span(), slip.span()).is_empty()
                && !slip.word().starts_with([';', '>']) =>
        {
            (format!("a name cannot hold `{}`", brief(slip.word())), NAME_RULE.to_owned())
        }
        (keyword, _) if !keyword.takes_name() => return None,
        (_, Some(Token::Quoted(_) | Token::TableName)) => (
            "a name is written bare".to_owned(),
            format!("write `{previous} {}`", as_name(slip.word())),
        ),
        (_, Some(Token::Open)) if slip.back(1) != Some(Token::Anchor) => (
            format!("`{previous}` takes one name, not a list"),
            format!(
                "repeat `{previous}` for each name; to mean any of them, write a rule for each"
            ),
        ),
        (_, Some(found)) if found.starts_statement() && !slip.starts_line() => (
            format!("`{}` starts a statement, so it cannot be a name", slip.word()),
            format!("choose another, such as `{}-rule`", slip.word()),
        ),
        (_, Some(Token::Flaw(Flaw::Character))) => {
            ("this is not a name".to_owned(), NAME_RULE.to_owned())
        }
        _ => return None,
    };
    Some(slip.error("bad-name", message, "").advice(advice))
}

const NAME_RULE: &str = "a name is made of letters, digits, `-`, `_` and `.`";

fn as_name(quoted: &str) -> String {
    brief(quoted.trim_matches(['"', '\'', '<', '>'])).replace(' ', "-")
}

/// Bare words where a string belongs.
pub(super) fn unquoted(slip: &Slip<'_>) -> Option<Diagnostic> {
    let found = slip.token()?;
    let in_patterns = slip.list() == Some(Holds::Patterns);
    let is_bare = match found {
        Token::Flaw(_) | Token::Number(_) => true,
        // A keyword is a value too, as in `tool read`, unless it goes on as that keyword would.
        _ => {
            slip.word().starts_with(char::is_alphabetic)
                && !found.is_item()
                && !found.starts_statement()
                && (in_patterns || (needs_string(slip) && !begins_something(found, slip.next())))
        }
    };
    let may_be_subject = slip.in_rule()
        && slip.list().is_none()
        && (matches!(slip.back(1), Some(Token::Kind(_))) || closes_kinds(slip))
        && !words::is_meant_as_keyword(slip);
    if !is_bare || !(in_patterns || (!slip.starts_line() && (needs_string(slip) || may_be_subject)))
    {
        return None;
    }
    if slip.word() == "re"
        && matches!(slip.next(), Some(Token::Quoted(_) | Token::Flaw(Flaw::Escape)))
    {
        let advice = "write `re'...'`, with no space after `re`";
        return Some(
            slip.error("unquoted-value", "a regex takes single quotes", "").advice(advice),
        );
    }

    let is_prose = matches!(slip.back(1), Some(Token::TextClause(_)));
    let mut span = slip.span();
    for &Lexeme(token, next) in slip.after {
        let gap = slip.between(span, next);
        let ends = token.starts_clause()
            || (token.starts_condition() && !is_prose)
            || token.is_item()
            || in_patterns;
        if gap.contains('\n')
            || matches!(token, Token::Open | Token::Close | Token::Comma | Token::Equals)
            || (ends && !gap.is_empty())
        {
            break;
        }
        span = span.to(next);
    }
    let value = brief(span.of(slip.text));
    let quote = if value.contains(['"', '\\']) { '\'' } else { '"' };
    Some(
        Diagnostic::error("unquoted-value", "this value needs quotes")
            .label(span, "")
            .advice(format!("write `{quote}{value}{quote}`")),
    )
}

fn closes_kinds(slip: &Slip<'_>) -> bool {
    slip.back(1) == Some(Token::Close) && matches!(slip.back(2), Some(Token::Kind(_)))
}

fn begins_something(keyword: Token, next: Option<Token>) -> bool {
    let takes_it =
        next.is_some_and(|next| next.is_item() || matches!(next, Token::Name | Token::Open));
    keyword == Token::Not || (takes_it && (keyword.starts_clause() || keyword.starts_condition()))
}

/// Whether the previous token must be followed by something in quotes.
fn needs_string(slip: &Slip<'_>) -> bool {
    match slip.back(1) {
        _ if matches!(slip.list(), Some(Holds::ClauseNames | Holds::Kinds)) => false,
        Some(Token::Equals) => slip.back(2) != Some(Token::Name),
        Some(Token::Field(Field::Content)) => slip.list() != Some(Holds::Effects),
        Some(Token::Kind(_)) => {
            matches!(slip.back(2), Some(Token::SampleClause(_)))
                || slip.statement() == Some(Token::Test)
        }
        Some(Token::Expected(_)) => true,
        Some(Token::Quoted(_)) => slip.back(2) == Some(Token::Call),
        Some(previous) => {
            use Token::*;
            matches!(
                previous,
                Field(_)
                    | Keyed(_)
                    | TextClause(_)
                    | SampleClause(_)
                    | Include
                    | Optional
                    | File
                    | Trust
                    | Version
                    | Program
                    | Call
            )
        }
        None => false,
    }
}

/// A keyword without what must follow it.
pub(super) fn missing(slip: &Slip<'_>) -> Option<Diagnostic> {
    let keyword = slip.previous_span().of(slip.text);
    let (needs, advice) = match slip.list() {
        Some(Holds::ClauseNames | Holds::Kinds) => return None,
        Some(Holds::Effects) if !needs_string(slip) => match slip.back(1)? {
            Token::Kind(_) | Token::Field(_) => (
                "a place to find it",
                format!(
                    r#"write `{keyword} operands`, `{keyword} flag "-o"` or `{keyword} input "path"`"#
                ),
            ),
            _ => return None,
        },
        _ => needs(slip, keyword)?,
    };
    let mut error = Diagnostic::error(
        "missing-value",
        format!("`{}` must be followed by {needs}", brief(keyword)),
    )
    .label(slip.previous_span(), "");
    if slip.token().is_some_and(|found| !found.starts_statement()) && !slip.starts_line() {
        error = error.label(slip.span(), "not by this");
    }
    Some(error.advice(advice))
}

/// What the previous token needs, and an example of it.
fn needs(slip: &Slip<'_>, keyword: &str) -> Option<(&'static str, String)> {
    const SAMPLES: &str = r#"a sample is `"a command"`, `read "path"`, `write "path" "text"` or `call "Tool" '{"a": 1}'`"#;
    let in_given = slip.list() == Some(Holds::Given);
    let (needs, example) = match slip.back(1)? {
        previous if previous.takes_name() => ("a name", format!("{keyword} my-name")),
        Token::To => ("the milder verdict", "except std.skip-hooks to warn".to_owned()),
        Token::SampleClause(_) | Token::Expected(_) => {
            return Some(("a sample", SAMPLES.to_owned()));
        }
        Token::Test => ("the verdict to expect", r#"test block "git push --force""#.to_owned()),
        Token::Table => ("a name in angle brackets", r#"table <secrets> { ".env" }"#.to_owned()),
        Token::TableName if slip.before.len() == 2 && slip.statement() == Some(Token::Table) => {
            return Some((
                "its members",
                format!(
                    r#"write `table {keyword} {{ "a", "b" }}` or `table {keyword} file "list.txt"`"#
                ),
            ));
        }
        Token::Require => ("a list of clauses", "require { because instead }".to_owned()),
        Token::Describe => {
            ("`program` or `tool`", r#"describe program "shred" { delete operands }"#.to_owned())
        }
        Token::Given => ("a list", r#"given { agent "reviewer" }"#.to_owned()),
        Token::Not => ("a condition", r#"not path "*.md""#.to_owned()),
        Token::On => ("`run`, `success`, `failure` or `refusal`", "on success".to_owned()),
        Token::AtLeast => ("a whole number", "seen strikes >= 3".to_owned()),
        Token::Equals if !needs_string(slip) => ("a whole number", "seen strikes = 3".to_owned()),
        Token::Quoted(_)
            if in_given
                && matches!(slip.back(2), Some(Token::File | Token::Keyed(Keyed::Fact))) =>
        {
            ("`=` and a value", format!(r#"{} = "...""#, brief(keyword)))
        }
        _ if !needs_string(slip) => return None,
        Token::Quoted(_) => {
            ("the tool's input", format!(r#"call {} '{{"a": 1}}'"#, brief(keyword)))
        }
        Token::Field(_) | Token::Keyed(_) | Token::Equals | Token::Program | Token::Trust
            if slip.list().is_none() =>
        {
            ("a pattern", format!(r#"{keyword} "...""#))
        }
        _ => ("one string", format!(r#"{keyword} "...""#)),
    };
    Some((needs, format!("write it as in `{example}`")))
}
