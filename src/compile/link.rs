//! Joins a built-in file to a policy. Its rows, conditions and patterns stay where they lie. One is
//! copied only if the policy changes it: a view of a table, or the number of a tag or condition.

use std::ops::Range;

use super::{
    Compiler, File,
    library::{self, At, List, Rule, Step, Test},
    usage::Use,
};
use crate::{
    catalog::{Described, Description, Place},
    diagnostic::Span,
    pattern::{Parts, Patterns},
    shared::Shared,
    syntax::ast::{Include, Literal, Quoting},
    table::{Check, Condition, Kinds, Row},
};

impl File {
    fn span(&self, At(start, end): At) -> Span {
        Span::new(self.number, start as usize..end as usize)
    }
}

impl Compiler<'_> {
    pub(super) fn link(&mut self, file: &File, steps: &'static [Step]) {
        // Growing by steps would touch twice the memory. The rest is for the policy's own rules.
        if file.source.name == "std:default" {
            self.table.rows.reserve(library::RULES.len() + 32);
            self.table.conditions.reserve(library::CONDITIONS + 64);
            self.scope.tags.reserve(library::TAGS.len() + 8);
            self.scope.labels.reserve(library::RULES.len() / 6);
            self.table.tags.reserve(library::TAGS.len() + 8);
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
                    let members = self.link_list(file, list);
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
                    let target = self.link_list(file, tools);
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
        let rows = if self.scope.untrusted { &library::UNTRUSTED_ROWS } else { &library::ROWS };
        let built = &rows[rule.number];
        let own = self.link_tests(file, rule.tests, built.kinds);
        if let Some(label) = rule.label {
            self.claim_label(file, file.span(label));
        }
        let mut tags = built.tags.clone();
        for (place, &tag) in built.tags.iter().enumerate() {
            if let Some(number) = self.renumbered(tag) {
                tags.to_mut()[place] = number;
            }
        }
        let ranges = built.conditions.iter().map(|it| it.start as usize..it.end as usize);
        let is_as_built = built.head.file() == file.number
            && !self.scope.has_renumbered_tags
            && ranges.eq(self.scope.anchors.iter().chain([&own]).cloned());
        let row = if is_as_built && rule.is_about_loss {
            Row { build_output: Some(self.tables.build_output()), ..built.clone() }.into()
        } else if is_as_built {
            Shared::BuiltIn(built)
        } else {
            let &Row { verdict, quick, log, grant, kinds, programs, .. } = built;
            let head = Span::new(file.number, built.head.range());
            let plain = self.plain_row(file, own, built.rule.clone(), head);
            Row { verdict, quick, log, grant, kinds, tags, programs, ..plain }.into()
        };
        self.table.rows.push(row);
    }

    fn link_tests(&mut self, file: &File, tests: &'static [Test], kinds: Kinds) -> Range<usize> {
        let first = self.table.conditions.len();
        for test in tests {
            let built = &test.condition;
            let condition = match built.check {
                Check::Tagged(tag) => self.renumbered(tag).map_or(Shared::BuiltIn(built), |tag| {
                    Condition { check: Check::Tagged(tag), ..*built }.into()
                }),
                _ if test.tables.is_empty() => Shared::BuiltIn(built),
                _ => self.with_tables(file, test, kinds).into(),
            };
            self.table.conditions.push(condition);
        }
        first..self.table.conditions.len()
    }

    #[inline(never)]
    fn with_tables(&mut self, file: &File, test: &Test, kinds: Kinds) -> Condition {
        let mut condition = test.condition.clone();
        for &(list, name) in test.tables {
            let used = match condition.check {
                Check::Subject(_) => Use::subject(kinds),
                Check::Field(field, _) => Use::field(field),
                Check::Keyed(keyed, ..) if list == 0 => Use::key(keyed),
                _ => Use::TEXT,
            };
            if let Some(patterns) = condition.check.patterns_mut().nth(list) {
                patterns.change(|parts| self.view_table(file, file.span(name), used, parts));
            }
        }
        condition
    }

    /// The number that the library's `tag` has in this policy, if that is another.
    #[inline]
    fn renumbered(&mut self, tag: usize) -> Option<usize> {
        if tag < self.scope.tags_as_built {
            return None;
        }
        let number = Some(self.tag(library::TAGS[tag])).filter(|number| *number != tag);
        self.scope.tags_as_built +=
            usize::from(number.is_none() && tag == self.scope.tags_as_built);
        self.scope.has_renumbered_tags |= number.is_some();
        number
    }

    fn link_list(&mut self, file: &File, &List { own, tables }: &List) -> Patterns {
        if tables.is_empty() {
            return Patterns::BuiltIn(own);
        }
        let mut parts = Parts { own: own.into(), ..Parts::default() };
        for name in tables {
            self.view_table(file, file.span(*name), Use::TEXT, &mut parts);
        }
        parts.into()
    }
}
