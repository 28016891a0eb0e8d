//! Finds the rule that does not do what its author thinks.
//!
//! Each file in `lints` is one lint, and its header is that lint's entry in the book.

mod allow;
mod lints;
mod names;
mod reach;
mod sample;

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashSet;

use self::reach::{Fate, Reach};
pub use self::sample::SampleReport;
use crate::{
    compile::Outline,
    diagnostic::{Diagnostic, Diagnostics, Severity, Source, Span},
    policy::Policy,
    syntax::ast::{self, Clause, ClauseName},
    table::{Row, Table},
};

impl Policy {
    /// Looks for rules that do not do what they seem to, and runs the policy's samples.
    ///
    /// It reads nothing but the policy: samples run in a project at `/home/dev/app`, with only the
    /// files that they are `given`. Findings in the standard library are left out, unless it is the
    /// whole policy.
    ///
    /// ```
    /// let policy = toolpf::Policy::compile(r#"
    ///     ask  exec "git push"
    ///     pass exec "git"
    /// "#)?;
    /// let names: Vec<_> = policy.lint().iter().map(|found| found.name().to_owned()).collect();
    /// assert_eq!(names, ["overridden-rule"]);
    /// # Ok::<(), toolpf::Diagnostics>(())
    /// ```
    #[must_use]
    pub fn lint(&self) -> Diagnostics {
        let linter = Linter::new(self);
        linter.build_regexes();
        linter.run(lints::STATIC);
        linter.run(lints::SAMPLES);
        linter.run(lints::COMMENTS);
        linter.finish()
    }

    /// Runs only the samples: each `catches`, `spares`, `misses`, `try` and `test`.
    #[must_use]
    pub fn run_samples(&self) -> SampleReport {
        let linter = Linter::new(self);
        linter.run(lints::SAMPLES);
        let (count, reached) = linter.samples.take().summary(linter.table);
        SampleReport { count, reached, failures: linter.finish() }
    }
}

struct Lint {
    /// Stable, and named for the fault.
    name: &'static str,
    check: fn(&Linter<'_>),
}

impl Lint {
    fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.finding(true, message)
    }

    fn warning(&self, message: impl Into<String>) -> Diagnostic {
        self.finding(false, message)
    }

    fn finding(&self, is_error: bool, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(
            if is_error { Severity::Error } else { Severity::Warning },
            self.name,
            message,
        )
    }
}

/// What every lint may look at, and where it reports.
struct Linter<'a> {
    policy: &'a Policy,
    table: &'a Table,
    outline: &'a Outline,
    sources: &'a [Source],
    reach: Reach<'a>,
    fates: OnceCell<Vec<Fate>>,
    allows: allow::Allows<'a>,
    samples: RefCell<sample::Runs>,
    shows_std: bool,
    found: RefCell<Vec<Diagnostic>>,
}

/// A rule, as compiled and as written.
#[derive(Clone, Copy)]
struct Site<'a> {
    number: usize,
    row: &'a Row,
    syntax: &'a ast::Rule,
}

impl<'a> Site<'a> {
    fn clauses(self, name: ClauseName) -> impl Iterator<Item = &'a Clause> {
        self.syntax.clauses.iter().filter(move |clause| clause.name == name)
    }

    fn has(self, name: ClauseName) -> bool {
        self.clauses(name).next().is_some()
    }

    fn file(self) -> usize {
        self.row.head.file()
    }

    fn refuses(self) -> bool {
        self.row.verdict.is_some_and(|verdict| verdict.refuses())
    }

    /// Whether it does anything when it matches but does not decide.
    fn tags_or_logs(self) -> bool {
        self.row.log || !self.row.tags.is_empty()
    }
}

impl<'a> Linter<'a> {
    fn new(policy: &'a Policy) -> Self {
        let compiled = &*policy.compiled;
        Self {
            policy,
            table: &compiled.table,
            outline: &compiled.outline,
            sources: &compiled.sources,
            reach: Reach::new(&compiled.table),
            fates: OnceCell::new(),
            allows: allow::Allows::read(&compiled.sources),
            samples: RefCell::default(),
            shows_std: compiled.sources.iter().all(Source::is_std),
            found: RefCell::default(),
        }
    }

    fn run(&self, lints: &[Lint]) {
        lints.iter().for_each(|lint| (lint.check)(self));
    }

    fn finish(self) -> Diagnostics {
        let mut found = self.found.into_inner();
        // An anchor's condition is met once for each rule inside.
        let mut seen = FxHashSet::default();
        found.retain(|finding| seen.insert((finding.span(), finding.to_string())));
        Diagnostics::new(found, self.sources)
    }

    /// Compiling only parses a regex; the first call that needs it builds it.
    fn build_regexes(&self) {
        let lists =
            self.table.conditions.iter().flat_map(|condition| reach::patterns_of(&condition.check));
        let mut tables = FxHashSet::default();
        for list in lists {
            let views = list
                .tables
                .iter()
                .filter(|view| tables.insert(std::sync::Arc::as_ptr(&view.table)));
            let members = views.filter_map(|view| view.table.members.get()).flatten();
            for pattern in list.own.iter().chain(members).filter(|pattern| !pattern.builds()) {
                self.report(
                    Diagnostic::error("bad-regex", "this regex cannot be built")
                        .label(pattern.span, ""),
                );
            }
        }
    }

    fn report(&self, finding: Diagnostic) {
        if finding
            .span()
            .is_none_or(|span| self.shows(span) && !self.allows.silences(finding.name(), span))
        {
            self.found.borrow_mut().push(finding);
        }
    }

    /// Whether findings at `span` are for this policy's author to act on.
    fn shows(&self, span: Span) -> bool {
        self.shows_std || !self.is_std(span)
    }

    fn is_std(&self, span: Span) -> bool {
        self.sources.get(span.file()).is_some_and(Source::is_std)
    }

    fn source_of(&self, span: Span) -> &'a str {
        self.sources.get(span.file()).map_or("", Source::text)
    }

    fn text(&self, span: Span) -> &'a str {
        span.of(self.source_of(span))
    }

    fn rule(&self, number: usize) -> Site<'a> {
        Site { number, row: &self.table.rows[number], syntax: &self.outline.rules[number].syntax }
    }

    fn rules(&self) -> impl DoubleEndedIterator<Item = Site<'a>> + ExactSizeIterator + Clone {
        (0..self.table.rows.len()).map(|number| self.rule(number))
    }

    /// The rules that findings are shown for.
    fn own_rules(&self) -> impl Iterator<Item = Site<'a>> {
        self.rules().filter(|rule| self.shows(rule.row.head))
    }

    fn fate(&self, rule: Site<'_>) -> Fate {
        self.fates.get_or_init(|| self.reach.fates())[rule.number]
    }

    /// How to put a rule above or below `other`, which may be in another file.
    fn beside(&self, rule: Site<'_>, other: Site<'_>) -> String {
        match rule.file() == other.file() {
            true => format!("line {}", other.row.rule.line()),
            false if other.file() > rule.file() => {
                format!("the `include` that brings in {}", other.row.rule.source())
            }
            false => format!("line {} of {}", other.row.rule.line(), other.row.rule.source()),
        }
    }
}
