//! A place where the parser stopped.

use crate::{
    diagnostic::{Diagnostic, Span},
    syntax::{
        braces::Holds,
        lexer::{Lexeme, Token},
    },
};

#[derive(Clone, Copy)]
pub(super) struct Brace {
    pub span: Span,
    pub holds: Holds,
    /// How many slips came before its statement.
    pub earlier_slips: usize,
}

/// A token that does not fit, with its surroundings.
pub(super) struct Slip<'a> {
    pub text: &'a str,
    /// The earlier tokens of its statement.
    pub before: &'a [Lexeme],
    /// `None` at the end of the file.
    pub found: Option<Lexeme>,
    /// All later tokens.
    pub after: &'a [Lexeme],
    /// The innermost brace that is open.
    pub brace: Option<Brace>,
}

impl Slip<'_> {
    pub fn token(&self) -> Option<Token> {
        self.found.map(|found| found.0)
    }

    /// At the end of the file, that of the last token.
    pub fn span(&self) -> Span {
        self.found.map_or_else(|| self.previous_span(), |found| found.1)
    }

    pub fn word(&self) -> &str {
        self.span().of(self.text)
    }

    /// The token `distance` places back in the statement.
    pub fn back(&self, distance: usize) -> Option<Token> {
        self.before.iter().rev().nth(distance - 1).map(|lexeme| lexeme.0)
    }

    pub fn previous_span(&self) -> Span {
        let brace = self.brace.map(|brace| brace.span);
        self.before.last().map(|lexeme| lexeme.1).or(brace).unwrap_or_default()
    }

    pub fn next(&self) -> Option<Token> {
        self.after.first().map(|lexeme| lexeme.0)
    }

    /// The keyword that starts the statement.
    pub fn statement(&self) -> Option<Token> {
        self.before.first().map(|lexeme| lexeme.0)
    }

    pub fn in_rule(&self) -> bool {
        matches!(self.statement(), Some(Token::Verdict(_) | Token::Match))
    }

    /// Whether a rule has got no further than its verdict and modifiers.
    pub fn awaits_body(&self) -> bool {
        self.in_rule()
            && matches!(self.back(1), Some(Token::Verdict(_) | Token::Match | Token::Modifier(_)))
    }

    /// What the list around it holds, if it is in one.
    pub fn list(&self) -> Option<Holds> {
        self.brace.map(|brace| brace.holds).filter(|&holds| holds != Holds::Statements)
    }

    /// The text between two tokens.
    pub fn between(&self, first: Span, second: Span) -> &str {
        self.text.get(first.range().end..second.range().start).unwrap_or_default()
    }

    pub fn starts_line(&self) -> bool {
        self.before.is_empty() || self.between(self.previous_span(), self.span()).contains('\n')
    }

    /// A diagnostic that points at the token.
    pub fn error(&self, name: &'static str, message: impl Into<String>, label: &str) -> Diagnostic {
        Diagnostic::error(name, message).label(self.span(), label)
    }
}

/// The author's own text for use in a message, cut short if it is long.
pub(super) fn brief(text: &str) -> String {
    const SHOWN: usize = 60;
    let (shown, rest) = text.split_at(text.floor_char_boundary(SHOWN));
    format!("{shown}{}", if rest.is_empty() { "" } else { "..." })
}
