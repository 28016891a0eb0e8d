//! Just enough Starlark to find the top-level calls whose arguments are literals. Nothing is run.

use std::iter::Peekable;

use anyhow::{Result, bail, ensure};
use logos::Logos;

/// How deep lists nest in a rule: a pattern, and the alternatives in it.
const LIST_DEPTH: usize = 2;

/// One top-level statement, with any block below it.
pub struct Statement<'a> {
    pub line: usize,
    pub text: &'a str,
    /// `None` unless it is one call with literal arguments.
    pub call: Option<Call<'a>>,
}

pub struct Call<'a> {
    pub function: &'a str,
    /// Each with its name, if it is given one.
    pub arguments: Vec<(Option<&'a str>, Value)>,
}

pub enum Value {
    String(String),
    List(Vec<Value>),
}

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(skip r"[ \t\r]+|\\\r?\n")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
enum Token<'a> {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Name(&'a str),
    #[regex(r#"r?"([^"\\\n]|\\[^\n]|\\\r?\n)*""#)]
    #[regex(r#"r?'([^'\\\n]|\\[^\n]|\\\r?\n)*'"#)]
    #[regex(r#"r?"""("?"?([^"\\]|\\[^\n]|\\\n))*""""#)]
    #[regex(r#"r?'''('?'?([^'\\]|\\[^\n]|\\\n))*'''"#)]
    String(&'a str),
    #[token("\n")]
    Newline,
    #[regex(r#"[^A-Za-z_"'#\\ \t\r\n]"#, |lexer| lexer.slice().chars().next())]
    Mark(char),
}

pub fn statements(text: &str) -> Result<Vec<Statement<'_>>> {
    let mut statements = Vec::new();
    let mut tokens = Vec::new();
    let (mut line, mut start, mut end, mut depth) = (1, 0, 0, 0_usize);
    let lines =
        |range: std::ops::Range<usize>| text.get(range).unwrap_or_default().matches('\n').count();
    let mut finish = |tokens: &mut Vec<_>, line, start, end| {
        let text = text.get(start..end).unwrap_or_default();
        if !tokens.is_empty() {
            statements.push(Statement { line, text, call: call(&mut tokens.drain(..).peekable()) });
        }
    };
    let mut line_start = None;
    for (token, span) in Token::lexer(text).spanned() {
        let Ok(token) = token else {
            bail!(
                "line {}: a string is not closed, or a `\\` is astray",
                line + lines(start..span.start)
            );
        };
        if token == Token::Newline {
            line_start = Some(span.end);
            continue;
        }
        // An indented line belongs to the `if`, `for` or `def` above it.
        if tokens.is_empty() || (depth == 0 && line_start == Some(span.start)) {
            finish(&mut tokens, line, start, end);
            line += lines(start..span.start);
            start = span.start;
        }
        match token {
            Token::Mark('(' | '[' | '{') => depth += 1,
            Token::Mark(')' | ']' | '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        tokens.push(token);
        end = span.end;
    }
    ensure!(depth == 0, "line {line}: a bracket is not closed");
    finish(&mut tokens, line, start, end);
    Ok(statements)
}

type Tokens<'a, 'v> = Peekable<std::vec::Drain<'v, Token<'a>>>;

fn call<'a>(tokens: &mut Tokens<'a, '_>) -> Option<Call<'a>> {
    let Token::Name(function) = tokens.next()? else { return None };
    tokens.next_if_eq(&Token::Mark('('))?;
    let arguments = separated(tokens, ')', |tokens| {
        let name = match tokens.next_if(|token| matches!(token, Token::Name(_))) {
            Some(Token::Name(name)) => Some(tokens.next_if_eq(&Token::Mark('=')).map(|_| name)?),
            _ => None,
        };
        Some((name, value(tokens, LIST_DEPTH)?))
    })?;
    tokens.next().is_none().then_some(Call { function, arguments })
}

fn value(tokens: &mut Tokens<'_, '_>, depth: usize) -> Option<Value> {
    match tokens.next()? {
        Token::String(literal) => string(literal).map(Value::String),
        Token::Mark('[') => {
            let depth = depth.checked_sub(1)?;
            separated(tokens, ']', |tokens| value(tokens, depth)).map(Value::List)
        }
        _ => None,
    }
}

/// Items with commas between them, up to and with `close`.
fn separated<'a, 'v, T>(
    tokens: &mut Tokens<'a, 'v>,
    close: char,
    mut item: impl FnMut(&mut Tokens<'a, 'v>) -> Option<T>,
) -> Option<Vec<T>> {
    let mut items = Vec::new();
    while tokens.next_if_eq(&Token::Mark(close)).is_none() {
        items.push(item(tokens)?);
        if tokens.peek() != Some(&Token::Mark(close)) {
            tokens.next_if_eq(&Token::Mark(','))?;
        }
    }
    Some(items)
}

/// A literal's text; `None` if it has an escape beyond the common few.
fn string(literal: &str) -> Option<String> {
    let quoted = literal.trim_start_matches('r');
    let inside = |quote| quoted.strip_prefix(quote)?.strip_suffix(quote);
    let body = ["\"\"\"", "'''", "\"", "'"].into_iter().find_map(inside)?.replace("\r\n", "\n");
    if literal.starts_with('r') {
        return Some(body);
    }
    let mut text = String::new();
    let mut chars = body.chars();
    while let Some(c) = chars.next() {
        match (c == '\\').then(|| chars.next()).flatten() {
            None => text.push(c),
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some('\n') => {}
            Some(escaped @ ('\\' | '"' | '\'')) => text.push(escaped),
            Some(_) => return None,
        }
    }
    Some(text)
}
