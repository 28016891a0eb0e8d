//! Which statement each comment is about.

use super::lexer::{Lexeme, Lexer, Token};
use crate::diagnostic::Span;

/// Each comment of source number `file`, with the statement that it is in, beside or above. Of an
/// anchor, that is only the heading.
pub(crate) fn comments(file: usize, text: &str) -> Vec<(Span, Option<Span>)> {
    let mut statements: Vec<Span> = Vec::new();
    // Each comment, with the number of its statement.
    let mut placed = Vec::new();
    let mut above = Vec::new();
    for Lexeme(token, span) in Lexer::new(file, text) {
        if token == Token::Comment {
            let gap =
                statements.last().and_then(|last| text.get(last.range().end..span.range().start));
            match above.is_empty() && gap.is_some_and(|gap| !gap.contains('\n')) {
                true => placed.push((span, statements.len())),
                false => above.push(span),
            }
            continue;
        }
        match statements.last_mut() {
            Some(current) if !token.starts_statement() => *current = current.to(span),
            _ => statements.push(span),
        }
        placed.extend(above.drain(..).map(|comment| (comment, statements.len())));
    }
    let placed =
        placed.into_iter().map(|(comment, count)| (comment, statements.get(count - 1).copied()));
    placed.chain(above.into_iter().map(|comment| (comment, None))).collect()
}
