//! What a pair of braces is for, told from tokens alone: errors and the formatter have no tree.

use super::lexer::Token;

/// What a pair of braces holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holds {
    Statements,
    Kinds,
    Patterns,
    ClauseNames,
    Effects,
    Given,
}

impl Holds {
    /// For a `{` that follows `last`, in a statement that starts with `first`.
    pub fn between(first: Token, last: Token) -> Self {
        match (first, last) {
            (_, Token::Field(_) | Token::Keyed(_) | Token::Equals | Token::Program) => {
                Self::Patterns
            }
            (_, Token::Given) => Self::Given,
            (_, Token::Verdict(_) | Token::Match | Token::Modifier(_)) => Self::Kinds,
            (Token::Except, Token::Name | Token::Expected(_)) => Self::Kinds,
            (Token::Anchor, _) => Self::Statements,
            (Token::Require, _) => Self::ClauseNames,
            (Token::Describe, _) => Self::Effects,
            _ => Self::Patterns,
        }
    }
}
