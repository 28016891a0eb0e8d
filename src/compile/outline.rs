//! What the table leaves out and lint needs: clauses, samples, and where each name was defined.

use std::{ops::Range, sync::OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    diagnostic::{Source, Span},
    syntax::{
        self,
        ast::{self, ClauseName, Statement},
    },
    table::Table,
    text::Text,
};

#[derive(Debug, Default)]
pub(crate) struct Outline {
    /// The number of each top-level file. The sources up to the next one belong to it.
    pub layers: Vec<usize>,
    /// The rules that were parsed, which the built-in ones were not.
    pub rules: Vec<RuleSite>,
    every_rule: OnceLock<Vec<RuleSite>>,
    pub exceptions: Vec<ast::Except>,
    /// Those of the [`layers`](Self::layers) whose additions to `std.` tables reach the user's rules.
    pub trusted: Vec<usize>,
    pub tables: Vec<TableSite>,
    pub tests: Vec<ast::Test>,
    /// Every clause that a `require` names, in order.
    pub required: Vec<(ClauseName, Span)>,
}

impl Outline {
    /// One for each row of `table`.
    pub fn sites(&self, sources: &[Source], table: &Table) -> &[RuleSite] {
        if self.rules.len() == table.rows.len() {
            return &self.rules;
        }
        self.every_rule.get_or_init(|| {
            let parsed = self.rules.iter().map(|site| (site.syntax.head, site.clone()));
            let mut sites: FxHashMap<_, _> = parsed.collect();
            let library = sources.iter().enumerate().filter(|(_, source)| source.entry.is_some());
            let mut statements: Vec<_> = library
                .flat_map(|(file, source)| syntax::parse(file, source.text(), &mut Vec::new()))
                .collect();
            while let Some(statement) = statements.pop() {
                match statement {
                    Statement::Anchor(anchor) => statements.extend(anchor.statements),
                    Statement::Rule(syntax) => {
                        sites.entry(syntax.head).or_insert(RuleSite { syntax, required: 0..0 });
                    }
                    _ => {}
                }
            }
            table.rows.iter().filter_map(|row| sites.remove(&row.head)).collect()
        })
    }
}

#[derive(Clone, Debug)]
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
    pub additions: SmallVec<[Span; 1]>,
    /// How many of them come before its last use; `None` if nothing uses it.
    pub seen: Option<usize>,
    pub last_use: Option<Span>,
}
