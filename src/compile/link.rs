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

/// The number that each of the library's tags has in a policy.
type TagNumbers = [usize; library::TAGS.len()];

/// The conditions of the lines above an `include`, and how many rows and exceptions those make.
pub(super) struct Above {
    conditions: Vec<Shared<Condition>>,
    rows: usize,
    exceptions: usize,
}

impl File {
    fn span(&self, At(start, end): At) -> Span {
        Span::new(self.number, start as usize..end as usize)
    }
}

impl Compiler<'_> {
    /// Empties the pool of conditions, if `file` then gets the numbers that it was built with.
    /// It costs less to renumber the lines above `std:default` than to copy all of its rows.
    pub(super) fn make_way_for(&mut self, file: &File) -> Option<Above> {
        let is_first = file.number == 1 && self.earlier.is_empty() && self.scope.anchors.is_empty();
        (is_first && file.source.name == "std:default").then(|| Above {
            conditions: std::mem::take(&mut self.table.conditions),
            rows: self.table.rows.len(),
            exceptions: self.table.exceptions.len(),
        })
    }

    pub(super) fn put_behind(&mut self, above: Above) {
        let shift = self.table.conditions.len() as u32;
        self.table.conditions.extend(above.conditions);
        let rules = self.table.rows[..above.rows].iter_mut().map(Shared::to_mut);
        let exceptions = self.table.exceptions[..above.exceptions].iter_mut().map(|it| &mut it.row);
        for range in rules.chain(exceptions).flat_map(|row| row.conditions.to_mut()) {
            *range = range.start + shift..range.end + shift;
        }
    }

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
        let mut numbers: TagNumbers = std::array::from_fn(|tag| tag);
        for &tag in built.tags {
            numbers[tag] = self.number_of(tag);
        }
        let tags = built.tags.iter().any(|&tag| numbers[tag] != tag).then_some(&numbers);
        let first = self.table.conditions.len();
        self.link_conditions(file, built, tags);
        self.link_rows(file, built, first, tags);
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

    fn link_conditions(&mut self, file: &File, built: &Built, tags: Option<&TagNumbers>) {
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
        let Some(numbers) = tags else { return };
        for (place, condition) in own.iter().enumerate() {
            if let Check::Tagged(tag) = condition.check {
                let check = Check::Tagged(numbers[tag]);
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
    fn link_rows(&mut self, file: &File, built: &Built, first: usize, tags: Option<&TagNumbers>) {
        let rows = if self.scope.untrusted { &library::UNTRUSTED_ROWS } else { &library::ROWS };
        let rows = &rows[built.rows.clone()];
        let keeps_conditions = first == built.conditions.start && self.scope.anchors.is_empty();
        let stays = keeps_conditions && tags.is_none() && file.number == built.number;
        if stays && self.tables.has_build_output_as_built(built.sees_build_output) {
            return self.table.rows.extend(rows.iter().map(Shared::BuiltIn));
        }
        let (around, output) = (self.needs(first..first), self.tables.build_output());
        let moved = |range: &Range<u32>| {
            let start = (first + range.start as usize - built.conditions.start) as u32;
            start..start + (range.end - range.start)
        };
        let anchors = around.conditions.split_last().map_or(&[][..], |(_, anchors)| anchors);
        self.table.rows.extend(rows.iter().map(|built| {
            let is_about_loss = built.build_output.is_some() || around.is_about_loss;
            if stays && !is_about_loss {
                return Shared::BuiltIn(built);
            }
            let mut row = tags.map_or_else(|| built.clone(), |numbers| retagged(built, numbers));
            if !keeps_conditions {
                let own = built.conditions.iter().map(moved);
                row.conditions = anchors.iter().cloned().chain(own).collect();
            }
            row.needed_tags |= around.tags;
            row.build_output = is_about_loss.then(|| output.clone());
            row.head = Span::new(file.number, built.head.range());
            row.into()
        }));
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

fn retagged(built: &Row, numbers: &TagNumbers) -> Row {
    let (mut left, mut needed_tags) = (built.needed_tags, 0);
    while left != 0 {
        needed_tags |= Row::tag_bit(numbers[left.trailing_zeros() as usize]);
        left &= left - 1;
    }
    Row { tags: built.tags.iter().map(|&tag| numbers[tag]).collect(), needed_tags, ..built.clone() }
}
