//! `except` statements, and the rules that they are to.

use super::{Compiler, File};
use crate::{
    analysis,
    diagnostic::{Diagnostic, Span, closest},
    syntax::ast::{self, ClauseName},
    table::{Exception, Row},
    verdict::Verdict,
};

impl Compiler<'_> {
    #[inline(never)]
    pub(super) fn except(&mut self, file: &File, except: ast::Except) {
        for clause in &except.rule.clauses {
            if let ClauseName::Tag
            | ClauseName::Remember
            | ClauseName::Forget
            | ClauseName::Misses = clause.name
            {
                self.errors.push(
                    Diagnostic::error("misplaced-clause", "an exception cannot have this clause")
                        .label(clause.span, "")
                        .advice(
                            "an exception only changes one rule's verdict: give this to a rule",
                        ),
                );
            }
        }
        let mut row = self.row(file, &except.rule);
        row.until.iter_mut().for_each(|until| until.loosens = true);
        let to = except.to.filter(|to| *to != Verdict::Pass);
        self.scope.exceptions.push((
            self.table.exceptions.len(),
            self.table.rows.len(),
            except.label,
        ));
        self.table.exceptions.push(Exception { row, label: file.text(except.label).into(), to });
        self.outline.exceptions.push(except);
    }

    /// Finds each exception's rule, once all of a top-level file has been read.
    #[inline(never)]
    pub(super) fn attach_exceptions(&mut self) {
        for (number, rows_above, label) in self.scope.exceptions.clone() {
            let name = &self.table.exceptions[number].label;
            let is_named = |row: &usize| self.table.rows[*row].rule.label() == Some(name);
            let Some(target) = self.scope.rows.clone().find(is_named) else {
                if !self.scope.is_damaged && !self.users_standard_rows().iter().any(is_named) {
                    self.errors.push(self.unknown_label(name, label));
                }
                continue;
            };
            let (rule, exception) = (&self.table.rows[target], &self.table.exceptions[number]);
            match fault(exception, rule, target < rows_above) {
                Some(fault) => self.errors.push(fault),
                None => self.table.rows[target].to_mut().exceptions.push(number),
            }
        }
    }

    /// The standard rules in the files that came before any of the project's.
    pub(super) fn users_standard_rows(&self) -> Vec<usize> {
        let users = self.earlier.iter().take_while(|scope| !scope.is_project);
        users
            .flat_map(|scope| scope.rows.clone())
            .filter(|row| self.table.rows[*row].is_std)
            .collect()
    }

    #[inline(never)]
    fn unknown_label(&self, name: &str, label: Span) -> Diagnostic {
        let known = self.scope.rows.clone().filter_map(|row| self.table.rows[row].rule.label());
        let has_standard = known.clone().any(|label| label.starts_with("std."));
        let advice = match closest(name, known.take(if self.errors.len() < 100 { usize::MAX } else { 0 })) {
            Some(known) => format!("did you mean `{known}`?"),
            None if name.starts_with("std.") && !has_standard => {
                "bring the rule in with `include \"std:default\"`, below this line".into()
            }
            None => "name the `label` of a rule in this file or its includes; `policy table` lists them. \
                     To leave something out of the rule above, put `not` before a condition"
                .into(),
        };
        Diagnostic::error("unknown-label", format!("no rule is labelled `{name}`"))
            .label(label, "")
            .advice(advice)
    }

    /// Marks each dated `match` rule whose tags only ever spare a call.
    pub(super) fn date_tags(&mut self) {
        if self.table.rows.iter().any(|row| row.verdict.is_none() && row.until.is_some()) {
            for number in analysis::sparing_rows(&self.table) {
                let row = self.table.rows[number].to_mut();
                row.until.iter_mut().for_each(|until| until.loosens |= row.verdict.is_none());
            }
        }
    }
}

#[inline(never)]
fn fault(exception: &Exception, rule: &Row, is_below: bool) -> Option<Diagnostic> {
    let (label, head) = (&exception.label, exception.row.head);
    let (error, remark) = match rule.verdict.filter(|verdict| *verdict > Verdict::Pass) {
        None => (
            Diagnostic::error("idle-exception", format!("`{label}` objects to nothing")).advice(
                "only a `warn`, `ask` or `block` can be excepted; narrow this rule with `not`",
            ),
            "this is the rule",
        ),
        Some(verdict) if exception.to >= Some(verdict) => (
            Diagnostic::error(
                "idle-exception",
                format!("this is no milder than the `{verdict}` of `{label}`"),
            )
            .advice("name a milder verdict, or leave `to` out; to be stricter, write a rule"),
            "this is the rule",
        ),
        Some(_) if rule.quick && is_below => {
            let place = match rule.head.file() == head.file() {
                true => format!("line {}", rule.rule.line()),
                false => format!("the `include` that brings in {}", rule.rule.source()),
            };
            let message = format!("`{label}` is quick, so an exception to it must stand above it");
            (
                Diagnostic::error("late-exception", message)
                    .advice(format!("move this above {place}")),
                "nothing below can loosen this",
            )
        }
        Some(_) => return None,
    };
    Some(error.label(head, "").label(rule.head, remark))
}
