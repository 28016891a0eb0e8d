//! Rules that parse but cannot mean anything.

use std::ops::Range;

use super::{Compiler, File};
use crate::{
    action::Kind,
    date::Day,
    diagnostic::{Diagnostic, Span},
    shared::Shared,
    syntax::ast,
    table::{Check, Field, Kinds},
    verdict::Verdict,
};

impl Compiler<'_> {
    pub(super) fn check_options(&mut self, rule: &ast::Rule) {
        if let (None, Some(quick)) = (rule.verdict, rule.quick) {
            self.errors.push(
                Diagnostic::error(
                    "match-quick",
                    "a `match` rule never decides, so it cannot be `quick`",
                )
                .label(quick, "this would end evaluation with no verdict")
                .advice("remove `quick`, or write `pass quick` to let the action through here"),
            );
        }
        if let Some(grant) = rule.grant.filter(|_| rule.verdict != Some(Verdict::Pass)) {
            self.errors.push(
                Diagnostic::error("misplaced-grant", "only a `pass` rule can `grant`")
                    .label(grant, "this skips the harness's prompt")
                    .advice("remove `grant`, or write `pass grant`"),
            );
        }
    }

    /// `own` are the rule's conditions in the table, without those of its anchors.
    pub(super) fn check_kinds(
        &mut self,
        file: &File,
        rule: &ast::Rule,
        kinds: Kinds,
        own: Range<usize>,
    ) {
        let (Some(&(_, first)), Some(&(_, last))) = (rule.kinds.first(), rule.kinds.last()) else {
            return;
        };
        for condition in self.table.conditions[own]
            .iter()
            .filter(|condition| condition.check.kinds().and(kinds).is_empty())
        {
            let mut words = file.text(condition.span).split(|c: char| !c.is_ascii_alphabetic());
            let keyword = words.find(|word| !matches!(*word, "not" | "")).unwrap_or_default();
            let advice = match condition.check {
                Check::Field(Field::Path | Field::Url | Field::Content, _)
                    if kinds.contains(Kind::Exec) =>
                {
                    format!(
                        "write `arg` to match an operand, or put the rule on what the command does: {}",
                        condition.check.kinds()
                    )
                }
                _ => format!("`{keyword}` applies to: {}", condition.check.kinds()),
            };
            self.errors.push(
                Diagnostic::error(
                    "impossible-condition",
                    format!("`{keyword}` never holds for {kinds} actions"),
                )
                .label(
                    condition.span,
                    if condition.negated { "this is always true" } else { "this is never true" },
                )
                .label(first.to(last), "the rule is for these")
                .advice(advice),
            );
        }
    }

    #[inline(never)]
    pub(super) fn day(&mut self, file: &File, date: ast::Literal) -> Option<Day> {
        let day = Day::parse(&date.value(file.source.text()));
        if day.is_none() {
            self.errors.push(
                Diagnostic::error("bad-date", "this is not a date")
                    .label(date.span, "")
                    .advice(r#"write the last day on which it holds, as in `until "2027-06-01"`"#),
            );
        }
        day
    }

    pub(super) fn check_version(&mut self, file: &File, least: ast::Literal) {
        const OWN: &str = env!("CARGO_PKG_VERSION");
        let numbers =
            |text: &str| text.split('.').map(|it| it.parse().ok()).collect::<Option<Vec<u64>>>();
        let wanted = least.value(file.source.text());
        let error = match numbers(&wanted).filter(|numbers| numbers.len() <= 3) {
            None => Diagnostic::error("bad-version", "this is not a version").advice(format!(
                r#"write the least that will do, as in `require version "{OWN}"`"#
            )),
            least if least <= OWN.split('-').next().and_then(numbers) => return,
            _ => Diagnostic::error(
                "old-version",
                format!("this policy needs toolpf {wanted} or later, and this is {OWN}"),
            )
            .advice("upgrade toolpf"),
        };
        self.errors.push(error.label(least.span, ""));
    }

    #[inline(never)]
    pub(super) fn claim_label(&mut self, file: &File, name: Span) {
        let label = file.text(name);
        if let (Some(rest), false) = (label.strip_prefix("std."), file.is_std) {
            self.errors.push(
                Diagnostic::error(
                    "reserved-label",
                    "labels that begin `std.` belong to the standard library",
                )
                .label(name, "a later release may use this one")
                .advice(format!("write `label {rest}`")),
            );
        } else if let Some(earlier) = self.scope.labels.insert(label.into(), name) {
            self.errors.push(duplicate_label(label, [earlier, name]));
        }
    }

    /// Only a copy of a standard file can have the label of a built-in rule.
    #[inline(never)]
    pub(super) fn check_built_in_labels(&mut self) {
        if !self.scope.labels.keys().any(|label| label.starts_with("std.")) {
            return;
        }
        for row in &self.table.rows[self.scope.rows.clone()] {
            if let (Shared::BuiltIn(_), Some(label)) = (&row.rule.0, row.rule.label())
                && let Some(&copy) = self.scope.labels.get(label)
            {
                self.errors.push(duplicate_label(label, [copy.min(row.head), copy.max(row.head)]));
            }
        }
    }
}

fn duplicate_label(label: &str, [earlier, later]: [Span; 2]) -> Diagnostic {
    Diagnostic::error("duplicate-label", format!("two rules are labelled `{label}`"))
        .label(later, "used again here")
        .label(earlier, "first used here")
        .advice("rename one: refusals and the ledger tell rules apart by their labels")
}
