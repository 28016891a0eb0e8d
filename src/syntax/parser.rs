//! Runs the generated parser, and holds the parts that its actions build rules from.

use lalrpop_util::lalrpop_mod;

use super::{
    ast::{Clause, Condition, Rule, Statement, Value},
    faults::Faults,
    lexer::{Lexeme, Lexer, Modifier, Token},
    slips,
};
use crate::{
    action::Kind,
    diagnostic::{Diagnostic, Span},
    limits::NESTING,
    verdict::Verdict,
};

lalrpop_mod!(
    #[allow(
        clippy::all,
        clippy::allow_attributes_without_reason,
        unused_imports,
        reason = "generated code"
    )]
    grammar,
    "/policy.rs"
);

/// The statements of source number `file` that parse; each fault is added to `errors`.
pub(crate) fn parse(file: usize, text: &str, errors: &mut Vec<Diagnostic>) -> Vec<Statement> {
    let mut faults = Faults::default();
    let mut depth = 0_usize;
    let mut too_deep = None;
    // The tree is no deeper than the braces, so bounding them bounds every walk over it.
    let tokens = Lexer::new(file, text).filter(|lexeme| lexeme.0 != Token::Comment).take_while(
        |&Lexeme(token, span)| {
            match token {
                Token::Open if depth == NESTING => too_deep = Some(span),
                Token::Open => depth += 1,
                Token::Close => depth = depth.saturating_sub(1),
                _ => {}
            }
            too_deep.is_none()
        },
    );
    let parsed = grammar::PolicyParser::new().parse(&mut faults, tokens);
    let statements = parsed.unwrap_or_else(|error| {
        faults.note(error);
        Vec::new()
    });
    faults.too_deep = too_deep;
    if !faults.tokens.is_empty() || faults.at_end || too_deep.is_some() {
        errors.extend(slips::explain(file, text, &faults));
    }
    statements
}

/// A rule's verdict and the words that modify it.
pub(crate) struct Lead {
    verdict: Option<Verdict>,
    keyword: Span,
    quick: Option<Span>,
    log: Option<Span>,
    grant: Option<Span>,
}

/// What a rule matches.
pub(crate) struct Body {
    pub kinds: Vec<(Kind, Span)>,
    pub subject: Option<Value>,
    pub conditions: Vec<Condition>,
    /// The last token of `all` or of the kinds.
    pub end: Span,
}

impl Body {
    /// One that matches everything.
    pub fn ending(end: Span) -> Self {
        Self { kinds: Vec::new(), subject: None, conditions: Vec::new(), end }
    }
}

impl Lead {
    pub fn new(verdict: Option<Verdict>, keyword: Span) -> Self {
        Self { verdict, keyword, quick: None, log: None, grant: None }
    }

    pub fn with(mut self, modifier: Modifier, span: Span) -> Self {
        match modifier {
            Modifier::Quick => self.quick = Some(span),
            Modifier::Log => self.log = Some(span),
            Modifier::Grant => self.grant = Some(span),
        }
        self
    }

    pub fn rule(self, body: Body, clauses: Vec<Clause>) -> Rule {
        let Self { verdict, keyword, quick, log, grant } = self;
        let Body { kinds, subject, conditions, end } = body;
        let end = subject.as_ref().map_or(end, |subject| subject.span);
        let head = keyword.to(conditions.last().map_or(end, |condition| condition.span));
        let span = clauses.last().map_or(head, |clause| head.to(clause.span));
        Rule {
            span,
            head,
            keyword,
            verdict,
            quick,
            log,
            grant,
            kinds,
            subject,
            conditions,
            clauses,
        }
    }
}

pub(crate) fn push<T>(mut list: Vec<T>, item: T) -> Vec<T> {
    list.push(item);
    list
}
