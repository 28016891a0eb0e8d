//! Joins a built-in file to a policy. Its rows, conditions and tables stay where they lie. One is
//! copied only if the policy changes it: a view of a table, or the number of a tag or condition.

use std::ops::Range;

use super::{
    Compiler, File,
    library::{self, At, Built, Named, Tools, Viewer},
    usage::Use,
};
use crate::{
    catalog::{Described, Description, Place},
    diagnostic::Span,
    pattern::{Parts, Patterns},
    shared::Shared,
    syntax::ast::{Include, Literal, Quoting},
    table::{Check, Condition, Row},
};

impl File {
    fn span(&self, At(start, end): At) -> Span {
        Span::new(self.number, start as usize..end as usize)
    }
}

impl Compiler<'_> {
    pub(super) fn link(&mut self, file: &File, built: &'static Built) {
        // Growing by steps would touch twice the memory. The rest is for the policy's own.
        if file.source.name == "std:default" {
            self.table.rows.reserve(library::ROWS.len() + 32);
            self.table.conditions.reserve(library::CONDITIONS.len() + 64);
            self.scope.tags.reserve(library::TAGS.len() + 8);
            self.table.tags.reserve(library::TAGS.len() + 8);
            self.loader.reserve(library::ENTRIES.len());
            self.scope.included.reserve(library::ENTRIES.len());
            self.tables.reserve(library::TABLES.len() + 8);
        }
        for &(name, whole, path) in built.includes {
            let path = Literal { span: file.span(path), quoting: Quoting::Double };
            self.include(file, name, &Include { span: file.span(whole), optional: false, path });
        }
        for &anchor in built.anchors {
            self.may_nest(file.span(anchor));
        }
        for &Named(table, at) in built.tables {
            self.tables.adopt(table);
            self.add_members(file, &table.name, file.span(at), Patterns::BuiltIn(table.built_in));
        }
        for tools in built.described {
            self.link_description(file, tools);
        }
        let mut keeps_tags = true;
        for &tag in built.tags {
            keeps_tags &= self.number_of(tag) == tag;
        }
        let first = self.table.conditions.len();
        self.link_conditions(file, built, keeps_tags);
        self.link_rows(file, built, first, keeps_tags);
    }

    fn link_description(&mut self, file: &File, tools: &Tools) {
        let mut target = Patterns::BuiltIn(tools.own);
        for &Named(table, at) in tools.tables {
            target.change(|it| self.view_table(file, &table.name, file.span(at), Use::TEXT, it));
        }
        let effect =
            |&(kind, path): &(_, &str)| Described { kind, place: Place::Input(path.into()) };
        let (effects, untrusted) =
            (tools.fields.iter().map(effect).collect(), self.scope.untrusted);
        self.described.push(Description {
            is_tool: true,
            target,
            effects,
            untrusted,
            is_std: true,
        });
    }

    fn link_conditions(&mut self, file: &File, built: &Built, keeps_tags: bool) {
        let (first, own) =
            (self.table.conditions.len(), &library::CONDITIONS[built.conditions.clone()]);
        self.table.conditions.extend(own.iter().map(Shared::BuiltIn));
        self.table.asks_for_harm |= built.asks_for_harm;
        for viewer in built.viewers {
            let mut names = viewer.names.iter();
            if !names.all(|&(_, Named(table, at))| self.tables.use_as_built(table, file.span(at))) {
                let condition = self.with_tables(file, &own[viewer.place], viewer);
                self.table.conditions[first + viewer.place] = condition.into();
            }
        }
        for (place, condition) in own.iter().enumerate().take_while(|_| !keeps_tags) {
            if let Check::Tagged(tag) = condition.check {
                let check = Check::Tagged(self.number_of(tag));
                self.table.conditions[first + place] = Condition { check, ..*condition }.into();
            }
        }
    }

    /// `built`, with its tables as they stand in this policy.
    #[inline(never)]
    fn with_tables(&mut self, file: &File, built: &Condition, viewer: &Viewer) -> Condition {
        let mut condition = built.clone();
        for (list, patterns) in condition.check.patterns_mut().enumerate() {
            let used = match built.check {
                Check::Subject(_) => Use::subject(viewer.kinds),
                Check::Field(field, _) => Use::field(field),
                Check::Keyed(keyed, ..) if list == 0 => Use::key(keyed),
                _ => Use::TEXT,
            };
            let mut parts = Parts { tables: Default::default(), ..patterns.clone().into_parts() };
            for &(_, Named(table, at)) in viewer.names.iter().filter(|(it, _)| *it == list) {
                self.view_table(file, &table.name, file.span(at), used, &mut parts);
            }
            *patterns = parts.into();
        }
        condition
    }

    /// `first` is the number that the file's first condition has in this policy.
    fn link_rows(&mut self, file: &File, built: &Built, first: usize, keeps_tags: bool) {
        let rows = if self.scope.untrusted { &library::UNTRUSTED_ROWS } else { &library::ROWS };
        let stays = keeps_tags
            && file.number == built.number
            && first == built.conditions.start
            && self.scope.anchors.is_empty();
        let keeps_output = self.tables.has_build_output_as_built(built.sees_build_output);
        let moved = |range: &Range<u32>| {
            let start = first + range.start as usize - built.conditions.start;
            start..start + range.len()
        };
        for row in &rows[built.rows.clone()] {
            let row = match stays && (keeps_output || row.build_output.is_none()) {
                true => Shared::BuiltIn(row),
                false => self.placed(file, row, row.conditions.iter().map(moved)).into(),
            };
            self.table.rows.push(row);
        }
    }

    /// `built`, as it is in this policy, where its conditions have these numbers.
    #[inline(never)]
    fn placed(
        &mut self,
        file: &File,
        built: &Row,
        mut conditions: impl DoubleEndedIterator<Item = Range<usize>>,
    ) -> Row {
        let mut tags = built.tags.clone();
        for (place, &tag) in built.tags.iter().enumerate() {
            let number = self.number_of(tag);
            if number != tag {
                tags.to_mut()[place] = number;
            }
        }
        let (own, depth) = (conditions.next_back().unwrap_or_default(), self.scope.anchors.len());
        self.scope.anchors.extend(conditions);
        let head = Span::new(file.number, built.head.range());
        let plain = self.plain_row(file, own, built.rule.clone(), head);
        self.scope.anchors.truncate(depth);
        let &Row { verdict, quick, log, grant, kinds, programs, .. } = built;
        Row { verdict, quick, log, grant, kinds, tags, programs, ..plain }
    }

    /// The number that the library's `tag` has in this policy.
    fn number_of(&mut self, tag: usize) -> usize {
        if tag < self.scope.tags_as_built {
            return tag;
        }
        let number = self.tag(&library::TAGS[tag]);
        self.scope.tags_as_built += usize::from(number == tag && tag == self.scope.tags_as_built);
        number
    }
}
