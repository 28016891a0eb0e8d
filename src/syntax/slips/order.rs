//! Slips in structure: good tokens in the wrong place, and braces that do not pair.

use super::{
    slip::{Slip, brief},
    words::what_belongs,
};
use crate::{
    diagnostic::Diagnostic,
    session::Trigger,
    syntax::{
        braces::Holds,
        lexer::{Lexeme, Token},
    },
};

pub(super) fn unclosed_brace(slip: &Slip<'_>) -> Option<Diagnostic> {
    let brace = slip.brace?;
    let unclosed = match slip.token() {
        None => true,
        Some(_) if brace.holds == Holds::Statements => false,
        Some(Token::Flaw(_) | Token::Open | Token::Close) => false,
        Some(found) => {
            let is_end = |token: &Token| {
                token.starts_statement() || matches!(token, Token::Open | Token::Close)
            };
            let end = slip.after.iter().map(|lexeme| lexeme.0).find(is_end);
            (found.starts_statement() && slip.starts_line()) || end != Some(Token::Close)
        }
    };
    let mut error =
        Diagnostic::error("unclosed-brace", "this `{` is never closed").label(brace.span, "");
    if let Some(Lexeme(_, span)) = slip.found {
        error = error.label(span, "the list must end before this");
    }
    unclosed.then(|| error.advice("add the missing `}`"))
}

/// The explanation of last resort.
pub(super) fn misplaced(slip: &Slip<'_>) -> Diagnostic {
    let found = slip.token();
    let ends_body =
        |token: Token| token.starts_statement() || token.starts_clause() || token == Token::Close;
    if slip.awaits_body() && found.is_none_or(ends_body) {
        return empty_rule(slip);
    }
    let Some(found) = found.filter(|found| !found.starts_statement() || slip.list().is_some())
    else {
        let start = slip.before.first().map_or(slip.span(), |first| first.1);
        return Diagnostic::error("missing-value", "this statement is not finished")
            .label(start.to(slip.previous_span()), "")
            .advice(what_belongs(slip));
    };
    let in_rule = slip.in_rule() && slip.list().is_none();
    in_rule.then(|| out_of_order(slip, found)).flatten().unwrap_or_else(|| {
        let (message, advice) = match (found, slip.list()) {
            (Token::Close, None) if slip.brace.is_none() => (
                "this `}` closes nothing".to_owned(),
                "remove it, or add the `{` that it should close",
            ),
            (Token::Close, Some(Holds::Kinds)) => (
                "this list of kinds is empty".to_owned(),
                "name a kind, or write `all` to match every action",
            ),
            (Token::Open, Some(Holds::Patterns)) => (
                "a list cannot hold a list".to_owned(),
                "remove the inner braces, or make it a `table`",
            ),
            (Token::Comma, None) => (
                "a comma belongs only in a list".to_owned(),
                r#"remove it, or put the choices in braces: `{ "a", "b" }`"#,
            ),
            _ => (format!("`{}` does not belong here", brief(slip.word())), what_belongs(slip)),
        };
        slip.error("misplaced-word", message, "").advice(advice)
    })
}

fn empty_rule(slip: &Slip<'_>) -> Diagnostic {
    let lead = slip.before.first().map_or(slip.span(), |first| first.1).to(slip.previous_span());
    let words: Vec<_> = slip.before.iter().take(4).map(|word| word.1.of(slip.text)).collect();
    let words = words.join(" ");
    Diagnostic::error("empty-rule", "this rule does not say what it matches")
        .label(lead, "")
        .advice(format!(
            "write `{words} all` for every action, or name some, as in `{words} exec \"git\"`"
        ))
}

/// A rule reads: verdict, modifiers, kinds, subject, conditions, clauses.
fn out_of_order(slip: &Slip<'_>, found: Token) -> Option<Diagnostic> {
    let word = brief(slip.word());
    let verdict = slip.before.first()?.1.of(slip.text);
    let clause = slip.before.iter().find(|lexeme| lexeme.0.starts_clause());
    let error = |message: &str, advice: String| {
        Some(slip.error("misplaced-word", message, "").advice(advice))
    };
    match (found, slip.back(1)?) {
        (Token::Modifier(_), _) => error(
            &format!("`{word}` must come right after the verdict"),
            format!("write `{verdict} {word} ...`"),
        ),
        (Token::Trigger(Trigger::Run) | Token::Call | Token::File | Token::Program, _) if slip.awaits_body() => error(
            &format!("`{word}` is not a kind of action"),
            "commands are `exec`, files are `read`, `write` and `delete`, and other tools are `use`".to_owned(),
        ),
        (_, _) if found.is_item() && slip.awaits_body() => error(
            "this pattern needs a kind of action before it",
            format!("write `{verdict} exec {word}` for a command, or `{verdict} write {word}` for a path"),
        ),
        (_, Token::All) if found.starts_condition() || matches!(found, Token::Kind(_)) => error(
            "`all` stands alone",
            format!("remove `all`: `{verdict} {word} ...` is enough"),
        ),
        (Token::All, Token::Kind(_)) => error(
            "`all` cannot follow a kind",
            "remove it: a kind with no pattern matches every action of that kind".to_owned(),
        ),
        (_, _) if found.starts_condition() => {
            let Lexeme(_, clause) = *clause?;
            Some(
                slip.error("misplaced-word", "a condition cannot follow a clause", "this condition")
                    .label(clause, "comes after this clause")
                    .advice(format!("move it before `{}`", clause.of(slip.text))),
            )
        }
        (Token::Kind(_), Token::Kind(_)) => error(
            "several kinds go in braces",
            format!("write `{{ {} {word} }}`", slip.previous_span().of(slip.text)),
        ),
        (Token::Kind(_), _) if slip.starts_line() => error(
            "this rule has no verdict",
            format!("start it with one, as in `{verdict} {word} ...`"),
        ),
        (Token::Kind(_), _) => error(
            "a rule names its kinds once, right after the verdict",
            format!("write `{verdict} {word} ...`, as a rule of its own if need be"),
        ),
        (_, Token::Quoted(_)) if found.is_item() && clause.is_some() => error(
            "this clause already has its string",
            "join the strings on one line, or give this one a keyword of its own".to_owned(),
        ),
        (_, previous) if found.is_item() && previous.is_item() => {
            let first = brief(slip.previous_span().of(slip.text));
            let advice = match slip.back(2) {
                Some(Token::Keyed(_)) => format!("write `{first} = {word}` for a name and its value, or `{{ {first}, {word} }}` for either name"),
                _ => format!("write `{{ {first}, {word} }}` to match either"),
            };
            error("several patterns go in braces", advice)
        }
        (Token::Equals, Token::Name) if slip.back(2) == Some(Token::Seen) => error(
            "a counter is compared with `>=`",
            format!("write `seen {} >= 3`", brief(slip.previous_span().of(slip.text))),
        ),
        (Token::Given, _) => error("`given` must follow a sample", r#"write `catches "..." given { ... }`"#.to_owned()),
        (Token::On, _) => error("`on` must follow a counter", "write `remember NAME on success`".to_owned()),
        (Token::Open, _) => error(
            "this `{` opens nothing that a rule can hold",
            "clauses need no braces, and rules are grouped with `anchor NAME CONDITIONS { ... }`".to_owned(),
        ),
        _ => None,
    }
}
