//! One rule to one row of the table.

use std::{borrow::Cow, ops::Range};

use super::{Compiler, File, RuleSite, usage::Use};
use crate::{
    action::Kind,
    decision::{Rule, RuleText},
    pattern::Pattern,
    syntax::ast::{self, ClauseBody, ClauseName},
    table::{Check, Condition, CounterUpdate, Kinds, Property, Row, Until},
    text::Text,
    verdict::Verdict,
};

/// What a row must meet: each enclosing anchor's conditions, and then its own.
pub(super) struct Needs {
    pub conditions: Vec<Range<u32>>,
    pub tags: u64,
    pub is_about_loss: bool,
}

impl Compiler<'_> {
    pub(super) fn rule(&mut self, file: &File, rule: ast::Rule) {
        let row = self.row(file, &rule);
        self.table.rows.push(row.into());
        let required = self.scope.first_required..self.outline.required.len();
        self.outline.rules.push(RuleSite { syntax: rule, required });
    }

    pub(super) fn row(&mut self, file: &File, rule: &ast::Rule) -> Row {
        let named = rule.kinds.iter().map(|&(kind, _)| Kinds::of(&[kind])).reduce(Kinds::or);
        let kinds = named.unwrap_or(Kinds::ALL);

        let first = self.table.conditions.len();
        let mut programs = u64::MAX;
        if let Some(subject) = &rule.subject {
            let patterns = self.patterns(file, subject, Use::subject(kinds));
            if kinds == Kinds::of(&[Kind::Exec]) && patterns.tables().is_empty() {
                programs = Pattern::programs(patterns.own());
            }
            let check = Check::Subject(patterns);
            self.table
                .conditions
                .push(Condition { negated: false, check, span: subject.span }.into());
        }
        for condition in &rule.conditions {
            self.condition(file, condition);
        }
        let own = first..self.table.conditions.len();
        self.check_options(rule);
        self.check_kinds(file, rule, kinds, own.clone());

        let offset = rule.span.range().start;
        let line = file.source.line_index(offset) + 1;
        let mut text =
            RuleText { source: file.source.name.clone(), line, offset, ..RuleText::default() };
        let (mut tags, mut updates, mut until) = (Vec::new(), Vec::new(), None::<Until>);
        for clause in &rule.clauses {
            match (clause.name, &clause.body) {
                (ClauseName::Label, &ClauseBody::Name(name)) => {
                    self.claim_label(file, name);
                    text.label = Some(file.text(name).into());
                }
                (_, &ClauseBody::Name(name)) => tags.push(self.tag(file.text(name))),
                (_, &ClauseBody::Update { change, counter, on }) => {
                    updates.push(CounterUpdate {
                        counter: self.counter(file.text(counter)),
                        change,
                        on,
                    });
                }
                (ClauseName::Until, &ClauseBody::Text(date)) => {
                    let loosens = rule.verdict == Some(Verdict::Pass);
                    let day = self.day(file, date);
                    until = day.map(|day| Until { day, span: clause.span, loosens });
                }
                (name, ClauseBody::Text(literal)) => {
                    if let Some(slot) = advice_slot(&mut text, name) {
                        *slot = Some(literal.value(file.source.text()).into_owned().into());
                    }
                }
                (_, ClauseBody::Sample(_)) => {}
            }
        }

        let needs = self.needs(own);
        Row {
            verdict: rule.verdict,
            quick: rule.quick.is_some(),
            log: rule.log.is_some(),
            grant: rule.grant.is_some(),
            untrusted: self.scope.untrusted,
            is_std: file.is_std,
            names_commands: false,
            kinds,
            conditions: needs.conditions.into(),
            tags: tags.into(),
            needed_tags: needs.tags,
            programs,
            updates,
            build_output: needs.is_about_loss.then(|| self.tables.build_output()),
            until: until.map(Box::new),
            exceptions: Vec::new(),
            rule: Rule(text.into()),
            head: rule.head,
        }
    }

    /// Those of a rule on this line that has the conditions `own`.
    pub(super) fn needs(&self, own: Range<usize>) -> Needs {
        let conditions = Vec::with_capacity(self.scope.anchors.len() + 1);
        let mut needs = Needs { conditions, tags: 0, is_about_loss: false };
        for range in self.scope.anchors.iter().chain([&own]) {
            // The size limit on policies keeps both far below `u32::MAX`.
            needs.conditions.push(range.start as u32..range.end as u32);
            for condition in &self.table.conditions[range.clone()] {
                needs.is_about_loss |= condition.check.is_about_loss();
                if let (&Check::Tagged(tag), false) = (&condition.check, condition.negated) {
                    needs.tags |= Row::tag_bit(tag);
                }
            }
        }
        needs
    }

    pub(super) fn condition(&mut self, file: &File, condition: &ast::Condition) {
        let check = match &condition.check {
            ast::Check::Field(field, value) => {
                Check::Field(*field, self.patterns(file, value, Use::field(*field)))
            }
            ast::Check::Keyed(keyed, key, value) => {
                let key = self.patterns(file, key, Use::key(*keyed));
                Check::Keyed(
                    *keyed,
                    key,
                    value.as_ref().map(|value| self.patterns(file, value, Use::TEXT).into()),
                )
            }
            ast::Check::Property(property) => {
                self.table.asks_for_harm |= *property == Property::Harmless;
                Check::Property(*property)
            }
            ast::Check::Tagged(name) => Check::Tagged(self.tag(file.text(*name))),
            ast::Check::Seen(name, least) => Check::Seen(self.counter(file.text(*name)), *least),
        };
        self.table
            .conditions
            .push(Condition { negated: condition.negated, check, span: condition.span }.into());
    }

    pub(super) fn tag(&mut self, name: &str) -> usize {
        self.scope.tags.get(name).copied().unwrap_or_else(|| {
            let number = self.table.tags.len();
            self.table.tags.push(name.into());
            self.scope.tags.insert(name.into(), number);
            number
        })
    }

    /// Counters are shared by name, but an untrusted project never gets one of the user's.
    fn counter(&mut self, name: &str) -> usize {
        let (counters, untrusted) = (&mut self.table.counters, self.scope.untrusted);
        let mut name = Text::from(name);
        if self.scope.is_system {
            name.insert_str(0, "system:");
        }
        if self.counters.get(&name).is_some_and(|&(_, made_untrusted)| made_untrusted != untrusted)
        {
            name.insert_str(0, if untrusted { "project:" } else { "user:" });
        }
        let (number, _) = self.counters.entry(name).or_insert_with_key(|name| {
            counters.push(name.clone());
            (counters.len() - 1, untrusted)
        });
        *number
    }
}

/// Where the text of a clause that refusals show is kept.
fn advice_slot(text: &mut RuleText, clause: ClauseName) -> Option<&mut Option<Cow<'static, str>>> {
    match clause {
        ClauseName::Because => Some(&mut text.because),
        ClauseName::Instead => Some(&mut text.instead),
        ClauseName::Try => Some(&mut text.try_command),
        ClauseName::Owner => Some(&mut text.owner),
        _ => None,
    }
}
