//! The tables so far. A table only grows, and a rule sees it as it stands on the rule's line.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{TableSite, usage::Use};
use crate::{
    pattern::{Members, Parts, Pattern, Patterns, SharedTable, TableView},
    text::Text,
};

pub(super) const SELF: &str = "<std.self>";

pub(super) struct Tables {
    all: Vec<Growing>,
    pub in_scope: FxHashMap<Text, usize>,
    /// The built-in part of `<std.self>`, which is known only once every file has been read.
    pub own_files: Arc<SharedTable>,
    pub total: usize,
}

pub(super) struct Growing {
    pub shared: Arc<SharedTable>,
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

fn shared(name: &str) -> Arc<SharedTable> {
    Arc::new(SharedTable { name: name.into(), members: OnceLock::new() })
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
                let table = self.in_scope.get(&view.table.name).map(|&number| &self.all[number]);
                table.into_iter().flat_map(|table| table.members.iter().take(view.len))
            });
        patterns.own().iter().chain(viewed)
    }

    pub fn freeze(self, own_files: Vec<Pattern>) -> Vec<TableSite> {
        self.own_files.members.get_or_init(|| own_files.into());
        let freeze = |table: Growing| {
            table.shared.members.get_or_init(|| table.members);
            table.site
        };
        self.all.into_iter().map(freeze).filter(|site| !site.additions.is_empty()).collect()
    }

    /// What a policy adds to the folders that a tool can make again.
    pub fn build_output(&self) -> Box<Patterns> {
        const NAME: &str = "<std.build-output>";
        let view = match self.in_scope.get(NAME).map(|&number| &self.all[number]) {
            Some(table) => TableView { table: table.shared.clone(), len: table.members.len() },
            None => TableView { table: shared(NAME), len: 0 },
        };
        Box::new(Parts { own: Members::default(), tables: [view].into() }.into())
    }

    pub fn is_own_files(&self, view: &TableView) -> bool {
        Arc::ptr_eq(&view.table, &self.own_files)
    }

    pub fn define(&mut self, name: &str) -> &mut Growing {
        let number = self.in_scope.get(name).copied().unwrap_or(self.all.len());
        if number == self.all.len() {
            self.in_scope.insert(name.into(), number);
            let site = TableSite {
                name: name.into(),
                additions: SmallVec::new(),
                seen: None,
                last_use: None,
            };
            let (shared, holds_own_files) = (shared(name), name == SELF);
            self.all.push(Growing {
                shared,
                members: Members::default(),
                holds_own_files,
                checked: [0; Use::WAYS],
                site,
            });
        }
        &mut self.all[number]
    }
}
