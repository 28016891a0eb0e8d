//! Words the parser's faults as the slips that authors make.
//!
//! The parser says only where it stopped. This reads the tokens again, which costs a correct
//! policy nothing, and asks of each such place what the author probably meant.

mod characters;
mod order;
mod slip;
mod values;
mod words;

use self::slip::{Brace, Slip};
use super::{
    braces::Holds,
    faults::{Faults, MOST_FAULTS},
    lexer::{Flaw, Lexeme, Lexer, Token},
};
use crate::{
    diagnostic::{Diagnostic, Span},
    limits::NESTING,
};

/// One diagnostic for each slip, and none for what merely follows from an earlier one.
#[inline(never)]
pub(super) fn explain(file: usize, text: &str, faults: &Faults) -> Vec<Diagnostic> {
    let tokens: Vec<_> = Lexer::new(file, text)
        .filter(|lexeme| lexeme.0 != Token::Comment)
        .take_while(|lexeme| Some(lexeme.1) != faults.too_deep)
        .collect();
    let mut reader = Reader { text, tokens: &tokens, ..Reader::default() };
    for (index, &Lexeme(token, span)) in tokens.iter().enumerate() {
        if reader.found.len() == MOST_FAULTS || Some(&span) == faults.tokens.get(MOST_FAULTS) {
            reader.found.push(too_many(span));
            return reader.found;
        }
        if matches!(token, Token::Flaw(_)) || faults.tokens.binary_search(&span).is_ok() {
            reader.report(index);
        }
        reader.advance(index, token, span);
    }
    match faults.too_deep {
        Some(brace) => reader.found.push(too_deep(brace)),
        None if faults.at_end => reader.report(tokens.len()),
        None => {}
    }
    reader.found
}

fn too_many(span: Span) -> Diagnostic {
    Diagnostic::error("too-many-errors", "this file has too many errors to list")
        .label(span, "reading stopped here")
        .advice("check that it is a policy, and not a file of another kind")
}

fn too_deep(brace: Span) -> Diagnostic {
    Diagnostic::error("nested-too-deep", format!("braces are nested more than {NESTING} deep"))
        .label(brace, "reading stopped here")
        .advice("close the braces above, or put the conditions of several anchors on one")
}

/// Follows statements and braces through the tokens, however broken they are.
#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    tokens: &'a [Lexeme],
    /// The index of the current statement's first token.
    statement: usize,
    /// How many slips came before it.
    earlier_slips: usize,
    braces: Vec<Brace>,
    /// Up to this offset, the text has had its diagnostic.
    quiet_until: usize,
    /// What looks like words may be the rest of a string.
    after_unclosed_string: bool,
    found: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn report(&mut self, index: usize) {
        let (earlier, later) = self.tokens.split_at(index);
        let before = earlier.get(self.statement..).unwrap_or_default();
        let (found, after) = (later.first().copied(), later.get(1..).unwrap_or_default());
        let slip =
            Slip { text: self.text, before, found, after, brace: self.braces.last().copied() };
        if self.follows_from_earlier(&slip) {
            return;
        }
        let diagnostic = diagnose(&slip);
        self.after_unclosed_string = slip.token() == Some(Token::Flaw(Flaw::Unclosed));
        // A slip that shows only at the next statement leaves that statement its own say.
        let is_blamed =
            |found: &Lexeme| !found.0.starts_statement() || diagnostic.span() == Some(found.1);
        if let Some(Lexeme(_, span)) = found.filter(is_blamed) {
            let rest = self.text.get(span.range().end..).unwrap_or_default();
            self.quiet_until = span.range().end + rest.find('\n').unwrap_or(rest.len());
        }
        self.found.push(diagnostic);
    }

    fn follows_from_earlier(&self, slip: &Slip<'_>) -> bool {
        let broken_since = |earlier_slips| self.found.len() > earlier_slips;
        let in_broken_braces = slip.brace.is_some_and(|brace| broken_since(brace.earlier_slips));
        let last = slip.found.or(slip.before.last().copied());
        if last.is_some_and(|last| last.1.range().start < self.quiet_until) {
            return true;
        }
        match slip.token() {
            Some(Token::Flaw(_)) => self.after_unclosed_string,
            None | Some(Token::Close) if in_broken_braces => true,
            _ => broken_since(self.earlier_slips),
        }
    }

    fn advance(&mut self, index: usize, token: Token, span: Span) {
        let innermost = |braces: &[Brace]| braces.last().map(|brace| brace.holds);
        match token {
            Token::Open => {
                let before = self.tokens.get(self.statement..index).unwrap_or_default();
                let holds = match (before.first(), before.last()) {
                    (Some(first), Some(last)) => Holds::between(first.0, last.0),
                    _ => Holds::Statements,
                };
                self.braces.push(Brace { span, holds, earlier_slips: self.earlier_slips });
            }
            Token::Close => {
                if self.braces.pop().is_some_and(|brace| brace.holds == Holds::Statements) {
                    self.begin_statement(index + 1);
                }
            }
            _ if token.starts_statement() => {
                while innermost(&self.braces).is_some_and(|holds| holds != Holds::Statements) {
                    self.braces.pop();
                }
                self.begin_statement(index);
            }
            _ => return,
        }
        if token == Token::Open && innermost(&self.braces) == Some(Holds::Statements) {
            self.begin_statement(index + 1);
        }
    }

    fn begin_statement(&mut self, index: usize) {
        self.statement = index;
        self.earlier_slips = self.found.len();
        self.after_unclosed_string = false;
    }
}

/// The more particular explanations are tried first.
fn diagnose(slip: &Slip<'_>) -> Diagnostic {
    characters::bad_string(slip)
        .or_else(|| characters::lookalike(slip))
        .or_else(|| order::unclosed_brace(slip))
        .or_else(|| values::bad_name(slip))
        .or_else(|| characters::foreign_syntax(slip))
        .or_else(|| values::unquoted(slip))
        .or_else(|| words::unknown(slip))
        .or_else(|| values::missing(slip))
        .unwrap_or_else(|| order::misplaced(slip))
}
