//! The places where the parser stopped.

use lalrpop_util::ParseError;

use super::lexer::Lexeme;
use crate::diagnostic::Span;

/// Past this many errors a file is not a policy with slips in it, and reading stops.
pub(super) const MOST_FAULTS: usize = 200;

/// Where the parser could not go on.
#[derive(Default)]
pub(crate) struct Faults {
    /// The tokens that it did not expect, in order.
    pub tokens: Vec<Span>,
    /// The text ended within a statement.
    pub at_end: bool,
    /// The brace at which reading stopped.
    pub too_deep: Option<Span>,
}

#[derive(Debug)]
pub(crate) struct TooManyFaults;

impl Faults {
    pub fn add(
        &mut self,
        error: ParseError<(), Lexeme, TooManyFaults>,
    ) -> Result<(), TooManyFaults> {
        self.note(error);
        if self.tokens.len() > MOST_FAULTS { Err(TooManyFaults) } else { Ok(()) }
    }

    pub fn note(&mut self, error: ParseError<(), Lexeme, TooManyFaults>) {
        match error {
            ParseError::UnrecognizedToken { token: (_, Lexeme(_, span), _), .. }
            | ParseError::ExtraToken { token: (_, Lexeme(_, span), _) } => self.tokens.push(span),
            ParseError::UnrecognizedEof { .. } | ParseError::InvalidToken { .. } => {
                self.at_end = true;
            }
            ParseError::User { error: TooManyFaults } => {}
        }
    }
}
