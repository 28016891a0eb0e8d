//! What the table leaves out and lint needs: clauses, samples, and where each name was defined.

use std::ops::Range;

use crate::{
    diagnostic::Span,
    syntax::ast::{self, ClauseName},
    text::Text,
};

#[derive(Debug, Default)]
pub(crate) struct Outline {
    /// The number of each top-level file. The sources up to the next one belong to it.
    pub layers: Vec<usize>,
    /// One for each row of the table.
    pub rules: Vec<RuleSite>,
    pub exceptions: Vec<ast::Except>,
    /// Those of the [`layers`](Self::layers) whose additions to `std.` tables reach the user's rules.
    pub trusted: Vec<usize>,
    pub tables: Vec<TableSite>,
    pub tests: Vec<ast::Test>,
    /// Every clause that a `require` names, in order.
    pub required: Vec<(ClauseName, Span)>,
}

#[derive(Debug)]
pub(crate) struct RuleSite {
    pub syntax: ast::Rule,
    /// The part of [`Outline::required`] that comes before it.
    pub required: Range<usize>,
}

#[derive(Debug)]
pub(crate) struct TableSite {
    /// With its angle brackets.
    pub name: Text,
    /// The name in each `table` statement that adds to it.
    pub additions: Vec<Span>,
    /// How many of them come before its last use; `None` if nothing uses it.
    pub seen: Option<usize>,
    pub last_use: Option<Span>,
}
