//! What a lint is, what it may look at, and where it reports.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashSet;

use super::allow;
use crate::{
    analysis::{Liveness, Reach},
    compile::{Outline, RuleSite},
    decision::Rule,
    diagnostic::{Diagnostic, Diagnostics, Severity, Source, Span},
    policy::Policy,
    syntax::ast::{self, Clause, ClauseName},
    table::{Row, Table},
    verdict::Verdict,
};

pub(super) struct Lint {
    /// Stable, and named for the fault.
    pub name: &'static str,
    pub check: fn(&Linter<'_>),
}

impl Lint {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.finding(true, message)
    }

    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        self.finding(false, message)
    }

    pub fn finding(&self, is_error: bool, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(
            if is_error { Severity::Error } else { Severity::Warning },
            self.name,
            message,
        )
    }
}

/// What every lint may look at, and where it reports.
pub(super) struct Linter<'a> {
    pub policy: &'a Policy,
    pub table: &'a Table,
    pub outline: &'a Outline,
    /// One for each row.
    pub sites: &'a [RuleSite],
    pub sources: &'a [Source],
    pub reach: Reach<'a>,
    liveness: OnceCell<Vec<Liveness>>,
    pub allows: allow::Allows<'a>,
    pub samples: RefCell<Runs>,
    pub shows_std: bool,
    /// The names of the lints that have been run.
    ran: RefCell<Vec<&'static str>>,
    found: RefCell<Vec<Diagnostic>>,
}

/// A rule, as compiled and as written.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub number: usize,
    pub row: &'a Row,
    pub syntax: &'a ast::Rule,
}

impl<'a> Site<'a> {
    pub fn clauses(self, name: ClauseName) -> impl Iterator<Item = &'a Clause> {
        self.syntax.clauses.iter().filter(move |clause| clause.name == name)
    }

    pub fn has(self, name: ClauseName) -> bool {
        self.clauses(name).next().is_some()
    }

    pub fn file(self) -> usize {
        self.row.head.file()
    }

    pub fn refuses(self) -> bool {
        self.row.verdict.is_some_and(|verdict| verdict.refuses())
    }

    /// Whether it does anything when it matches but does not decide.
    pub fn tags_or_logs(self) -> bool {
        self.row.log || !self.row.tags.is_empty()
    }
}

impl<'a> Linter<'a> {
    pub fn new(policy: &'a Policy) -> Self {
        let compiled = &*policy.compiled;
        Self {
            policy,
            table: &compiled.table,
            outline: &compiled.outline,
            sites: compiled.outline.sites(&compiled.sources, &compiled.table),
            sources: &compiled.sources,
            reach: Reach::new(&compiled.table),
            liveness: OnceCell::new(),
            allows: allow::Allows::read(&compiled.sources),
            samples: RefCell::default(),
            shows_std: compiled.sources.iter().all(Source::is_std),
            ran: RefCell::default(),
            found: RefCell::default(),
        }
    }

    pub fn run(&self, lints: &[Lint]) {
        lints.iter().for_each(|lint| (lint.check)(self));
        self.ran.borrow_mut().extend(lints.iter().map(|lint| lint.name));
    }

    /// The lints that a comment can silence: those of earlier runs.
    pub fn silenceable(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.ran.borrow().clone().into_iter()
    }

    pub fn finish(self) -> Diagnostics {
        let mut found = self.found.into_inner();
        // An anchor's condition is met once for each rule inside.
        let mut seen = FxHashSet::default();
        found.retain(|finding| seen.insert((finding.span(), finding.to_string())));
        Diagnostics::new(found, self.sources)
    }

    /// Compiling only parses a regex; the first call that needs it builds it.
    pub fn build_regexes(&self) {
        let lists = self.table.conditions.iter().flat_map(|condition| condition.check.patterns());
        let mut tables = FxHashSet::default();
        for list in lists {
            let views =
                list.tables().iter().filter(|view| tables.insert(std::ptr::from_ref(&*view.table)));
            let members = views.flat_map(|view| view.table.all());
            for pattern in list.own().iter().chain(members).filter(|pattern| !pattern.builds()) {
                self.report(
                    Diagnostic::error("bad-regex", "this regex cannot be built")
                        .label(pattern.span, ""),
                );
            }
        }
    }

    pub fn report(&self, finding: Diagnostic) {
        if finding
            .span()
            .is_none_or(|span| self.shows(span) && !self.allows.silences(finding.name(), span))
        {
            self.found.borrow_mut().push(finding);
        }
    }

    /// Whether findings at `span` are for this policy's author to act on.
    pub fn shows(&self, span: Span) -> bool {
        self.shows_std || !self.is_std(span)
    }

    pub fn is_std(&self, span: Span) -> bool {
        self.sources.get(span.among(self.sources).file()).is_some_and(Source::is_std)
    }

    pub fn source_of(&self, span: Span) -> &'a str {
        self.sources.get(span.among(self.sources).file()).map_or("", Source::text)
    }

    pub fn text(&self, span: Span) -> &'a str {
        span.of(self.source_of(span))
    }

    pub fn rule(&self, number: usize) -> Site<'a> {
        Site { number, row: &self.table.rows[number], syntax: &self.sites[number].syntax }
    }

    pub fn rules(&self) -> impl DoubleEndedIterator<Item = Site<'a>> + ExactSizeIterator + Clone {
        (0..self.table.rows.len()).map(|number| self.rule(number))
    }

    /// The rules that findings are shown for.
    pub fn own_rules(&self) -> impl Iterator<Item = Site<'a>> {
        self.rules().filter(|rule| self.shows(rule.row.head))
    }

    pub fn liveness(&self, rule: Site<'_>) -> Liveness {
        self.liveness.get_or_init(|| self.reach.liveness())[rule.number]
    }

    /// The number of the top-level file that `span` belongs to, such as the user's or the project's.
    pub fn layer(&self, span: Span) -> usize {
        let file = span.among(self.sources).file();
        self.outline.layers.iter().copied().rfind(|&top| top <= file).unwrap_or_default()
    }

    pub fn layer_name(&self, span: Span) -> &'a str {
        self.sources.get(self.layer(span)).map_or("", |source| &source.name)
    }

    /// How to have `rule` take effect in spite of the rule `quick` above it.
    pub fn how_to_except(&self, rule: Site<'_>, quick: Site<'_>) -> String {
        let verdict = rule.row.verdict.unwrap_or(Verdict::Pass);
        let (place, layer) = (self.beside(rule, quick), self.layer(rule.row.head));
        let to = if verdict == Verdict::Pass { String::new() } else { format!(" to {verdict}") };
        match quick
            .row
            .rule
            .label()
            .filter(|_| Some(verdict) < quick.row.verdict && !rule.row.grant)
        {
            Some(label) if layer == self.layer(quick.row.head) => {
                format!(
                    "write `except {label}{to}` in place of `{verdict}`, and move it above {place}"
                )
            }
            Some(label) if quick.row.is_std && quick.row.rule.source() != "std:self" => {
                format!(
                    "write `except {label}{to}` in place of `{verdict}`, above any `include` of that rule in this file"
                )
            }
            _ if rule.row.quick => format!("move this rule above {place}"),
            _ => format!("write `{verdict} quick` and move this rule above {place}"),
        }
    }

    /// How to put a rule above or below `other`, which may be in another file.
    pub fn beside(&self, rule: Site<'_>, other: Site<'_>) -> String {
        let (head, source) = (other.row.head, other.row.rule.source());
        match rule.file() == other.file() {
            false
                if self.layer(head) != self.layer(rule.row.head)
                    && self.layer(head) != other.file() =>
            {
                format!("the `include` in {} that brings in {source}", self.layer_name(head))
            }
            true => format!("line {}", other.row.rule.line()),
            false if other.file() > rule.file() || self.is_std(head) => {
                format!("the `include` that brings in {source}")
            }
            false => format!("line {} of {source}", other.row.rule.line()),
        }
    }
}

/// The samples that have been run.
#[derive(Default)]
pub(super) struct Runs {
    pub count: usize,
    pub reached: FxHashSet<Rule>,
}

impl Runs {
    pub fn summary(self, table: &Table) -> (usize, Vec<Rule>) {
        let rules = table.rows.iter().map(|row| &row.rule);
        (self.count, rules.filter(|rule| self.reached.contains(rule)).cloned().collect())
    }
}
