//! The tables so far. A table only grows, and a rule sees it as it stands on the rule's line.

use std::ptr;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{TableSite, usage::Use};
use crate::{
    diagnostic::Span,
    pattern::{Members, Parts, Pattern, Patterns, SharedTable, TableView},
    shared::Shared,
    text::Text,
};

pub(super) const SELF: &str = "<std.self>";
const BUILD_OUTPUT: &str = "<std.build-output>";

pub(super) struct Tables {
    all: Vec<Growing>,
    pub in_scope: FxHashMap<Text, usize>,
    /// The built-in part of `<std.self>`, which is known only once every file has been read.
    pub own_files: Shared<SharedTable>,
    pub total: usize,
}

pub(super) struct Growing {
    /// It is built in for as long as the policy has added nothing.
    shared: Shared<SharedTable>,
    pub members: Members,
    pub holds_own_files: bool,
    /// For each way to use a pattern, how many members are known to suit it.
    pub checked: [usize; Use::WAYS],
    pub site: TableSite,
}

impl Default for Tables {
    fn default() -> Self {
        Self { all: Vec::new(), in_scope: FxHashMap::default(), own_files: shared(SELF), total: 0 }
    }
}

fn shared(name: &str) -> Shared<SharedTable> {
    SharedTable::new(name.into(), &[]).into()
}

impl Growing {
    /// `at` is its name in the statement.
    pub fn add(&mut self, at: Span, added: Members) {
        if self.site.additions.is_empty() {
            self.members = added;
        } else {
            self.members.to_mut().extend_from_slice(&added);
            if let Shared::BuiltIn(table) = self.shared {
                self.shared = shared(&table.name);
            }
        }
        self.site.additions.push(at);
    }

    pub fn note_use(&mut self, at: Span) {
        (self.site.seen, self.site.last_use) = (Some(self.site.additions.len()), Some(at));
    }

    pub fn view(&self) -> TableView {
        TableView { table: self.shared.clone(), len: self.members.len() }
    }

    fn is_as_built(&self) -> bool {
        matches!(self.shared, Shared::BuiltIn(_))
    }
}

impl Tables {
    pub fn start_scope(&mut self) {
        self.in_scope.clear();
    }

    pub fn reserve(&mut self, tables: usize) {
        self.all.reserve(tables);
        self.in_scope.reserve(tables);
    }

    /// The members of `patterns`, while the tables are still growing.
    pub fn members<'a>(&'a self, patterns: &'a Patterns) -> impl Iterator<Item = &'a Pattern> {
        let viewed =
            patterns.tables().iter().filter(|view| !self.is_own_files(view)).flat_map(|view| {
                let table = self.get(&view.table.name);
                table.into_iter().flat_map(|table| table.members.iter().take(view.len))
            });
        patterns.own().iter().chain(viewed)
    }

    pub fn freeze(self, own_files: Vec<Pattern>) -> Vec<TableSite> {
        self.own_files.members.get_or_init(|| own_files.into());
        let freeze = |table: Growing| {
            if !table.is_as_built() {
                table.shared.members.get_or_init(|| table.members);
            }
            table.site
        };
        self.all.into_iter().map(freeze).filter(|site| !site.additions.is_empty()).collect()
    }

    /// What a policy adds to the folders that a tool can make again.
    pub fn build_output(&self) -> Shared<Patterns> {
        let empty = || TableView { table: shared(BUILD_OUTPUT), len: 0 };
        let view = self.get(BUILD_OUTPUT).map_or_else(empty, Growing::view);
        Patterns::from(Parts { own: Members::default(), tables: vec![view].into() }).into()
    }

    /// Whether that is the library's own if `is_defined`, and otherwise absent.
    pub fn has_build_output_as_built(&self, is_defined: bool) -> bool {
        self.get(BUILD_OUTPUT).map_or(!is_defined, |table| is_defined && table.is_as_built())
    }

    pub fn is_own_files(&self, view: &TableView) -> bool {
        ptr::eq(&*view.table, &*self.own_files)
    }

    /// Notes a use of the library's `table`, unless the policy has changed it.
    pub fn use_as_built(&mut self, table: &SharedTable, at: Span) -> bool {
        let table = self.in_scope.get(&table.name).map(|&number| &mut self.all[number]);
        table.filter(|table| table.is_as_built()).map(|table| table.note_use(at)).is_some()
    }

    /// Call it before the library's statement adds to `table`, so that nothing need be copied.
    pub fn adopt(&mut self, table: &'static SharedTable) {
        self.define_with(&table.name, || Shared::BuiltIn(table));
    }

    pub fn define(&mut self, name: &str) -> &mut Growing {
        self.define_with(name, || shared(name))
    }

    fn define_with(&mut self, name: &str, make: impl Fn() -> Shared<SharedTable>) -> &mut Growing {
        let number = self.in_scope.get(name).copied().unwrap_or(self.all.len());
        if number == self.all.len() {
            let shared = make();
            let name = shared.name.clone();
            self.in_scope.insert(name.clone(), number);
            self.all.push(Growing {
                shared,
                members: Members::default(),
                holds_own_files: name == SELF,
                checked: [0; Use::WAYS],
                site: TableSite { name, additions: SmallVec::new(), seen: None, last_use: None },
            });
        }
        &mut self.all[number]
    }

    fn get(&self, name: &str) -> Option<&Growing> {
        self.in_scope.get(name).map(|&number| &self.all[number])
    }
}
