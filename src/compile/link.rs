//! Joins a built-in file to a policy. Its patterns and advice stay where they lie; only what a
//! policy can change is made: the numbers of rows and tags, and the views of tables.

use super::{
    Compiler, File,
    library::{self, At, List, Question, Rule, Step, Test},
    usage::Use,
};
use crate::{
    catalog::{Described, Description, Place},
    decision,
    diagnostic::Span,
    pattern::{Parts, Patterns},
    shared::Shared,
    syntax::ast::{Include, Literal, Quoting},
    table::{Check, Condition, Kinds},
};

impl File {
    fn span(&self, At(start, end): At) -> Span {
        Span::new(self.number, start as usize..end as usize)
    }
}

impl Compiler<'_> {
    pub(super) fn link(&mut self, file: &File, steps: &[Step]) {
        // Growing by steps would touch twice the memory. The rest is for the policy's own rules.
        if file.source.name == "std:default" {
            self.table.rows.reserve(2 * library::RULES.len());
            self.table.conditions.reserve(2 * library::CONDITIONS);
            self.scope.tags.reserve(library::RULES.len() / 3);
            self.scope.labels.reserve(library::RULES.len() / 6);
            self.table.tags.reserve(library::RULES.len() / 3);
            self.tables.reserve(library::RULES.len() / 8);
        }
        for step in steps {
            match step {
                Step::Rule(rule) => self.link_rule(file, rule),
                Step::Include(whole, path) => {
                    let path = Literal { span: file.span(*path), quoting: Quoting::Double };
                    self.include(file, &Include { span: file.span(*whole), optional: false, path });
                }
                Step::Table(name, list) => {
                    let members = self.link_list(file, list, Use::TEXT);
                    self.add_members(file, file.span(*name), members);
                }
                Step::Anchor(name, tests, steps) if self.may_nest(file.span(*name)) => {
                    let conditions = self.link_tests(file, tests, Kinds::ALL);
                    self.scope.anchors.push(conditions);
                    self.link(file, steps);
                    self.scope.anchors.pop();
                }
                Step::Anchor(..) => {}
                Step::Describe(tools, fields) => {
                    let target = self.link_list(file, tools, Use::TEXT);
                    let effect = |&(kind, path): &(_, &str)| Described {
                        kind,
                        place: Place::Input(path.into()),
                    };
                    let (effects, untrusted) =
                        (fields.iter().map(effect).collect(), self.scope.untrusted);
                    let description =
                        Description { is_tool: true, target, effects, untrusted, is_std: true };
                    self.described.push(description);
                }
            }
        }
    }

    fn link_rule(&mut self, file: &File, rule: &Rule) {
        let &Rule { verdict, quick, log, grant, kinds, tests, head, label, tags, text } = rule;
        let own = self.link_tests(file, tests, kinds);
        if let Some(label) = label {
            self.claim_label(file, file.span(label));
        }
        let text = decision::Rule(Shared::BuiltIn(&library::RULES[text]));
        let mut row = self.plain_row(file, own, text, file.span(head));
        (row.verdict, row.quick, row.log, row.grant, row.kinds) =
            (verdict, quick, log, grant, kinds);
        for name in tags {
            row.tags.push(self.tag(file.text(file.span(*name))));
        }
        self.table.rows.push(row);
    }

    fn link_tests(&mut self, file: &File, tests: &[Test], kinds: Kinds) -> std::ops::Range<usize> {
        let first = self.table.conditions.len();
        for Test { negated, question, at } in tests {
            let check = match question {
                Question::Subject(list) => {
                    Check::Subject(self.link_list(file, list, Use::subject(kinds)))
                }
                Question::Field(field, list) => {
                    Check::Field(*field, self.link_list(file, list, Use::field(*field)))
                }
                Question::Keyed(keyed, key, value) => Check::Keyed(
                    *keyed,
                    self.link_list(file, key, Use::key(*keyed)),
                    value.as_ref().map(|value| Box::new(self.link_list(file, value, Use::TEXT))),
                ),
                Question::Property(property) => Check::Property(*property),
                Question::Tagged(name) => Check::Tagged(self.tag(file.text(file.span(*name)))),
            };
            self.table.conditions.push(Condition {
                negated: *negated,
                check,
                span: file.span(*at),
            });
        }
        first..self.table.conditions.len()
    }

    #[inline]
    fn link_list(&mut self, file: &File, list: &List, used: Use) -> Patterns {
        let own = &library::PATTERNS[list.own.0 as usize..list.own.1 as usize];
        if list.tables.is_empty() {
            return Patterns::BuiltIn(own);
        }
        let mut parts = Parts { own: own.into(), tables: Vec::with_capacity(list.tables.len()) };
        for name in list.tables {
            self.view_table(file, file.span(*name), used, &mut parts);
        }
        parts.into()
    }
}
