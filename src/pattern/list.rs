//! The value of a condition: its own patterns, and views of the tables that it names.

use std::{borrow::Cow, fmt, sync::OnceLock};

use super::{Folders, Pattern, lead::Lead};
use crate::{action::Command, shared::Shared, text::Text};

/// The standard library's are used where they lie.
pub(crate) type Members = Cow<'static, [Pattern]>;

/// A table's members, stored once however many rules name it.
#[derive(Debug)]
pub(crate) struct SharedTable {
    /// With its angle brackets.
    pub name: Text,
    /// Set when the whole policy has been read.
    pub members: OnceLock<Members>,
    /// In their place, those of a standard table to which the policy has added nothing.
    pub built_in: &'static [Pattern],
}

impl SharedTable {
    pub const fn new(name: Text, built_in: &'static [Pattern]) -> Self {
        Self { name, members: OnceLock::new(), built_in }
    }

    pub fn all(&self) -> &[Pattern] {
        self.members.get().map_or(self.built_in, Cow::as_ref)
    }

    /// What this has become, if it is a standard table to which the policy then added.
    pub fn grown_among<'a>(&self, tables: &[&'a Self]) -> Option<&'a Self> {
        let first = self.built_in.first()?;
        let starts_alike = |it: &Self| it.all().first().is_some_and(|it| it.span == first.span);
        tables
            .iter()
            .copied()
            .find(|it| it.name == self.name && it.built_in.is_empty() && starts_alike(it))
    }
}

/// A table as it stood on one line. Tables only grow, so that is a prefix.
#[derive(Clone, Debug)]
pub(crate) struct TableView {
    pub table: Shared<SharedTable>,
    pub len: usize,
}

impl TableView {
    pub fn members(&self) -> &[Pattern] {
        let all = self.table.all();
        all.get(..self.len).unwrap_or(all)
    }
}

/// Small, as a hook pays for each page of the standard library's conditions.
#[derive(Clone, Debug)]
pub(crate) enum Patterns {
    BuiltIn(&'static [Pattern]),
    Made(Shared<Parts>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Parts {
    pub own: Members,
    pub tables: Cow<'static, [TableView]>,
}

impl Parts {
    fn move_into(&mut self, folder: &str, are_commands: bool) {
        let is_relative = |pattern: &Pattern| pattern.moved_into(folder, are_commands).is_some();
        // A table keeps its name if nothing in it changes.
        let (moved, kept): (Vec<_>, Vec<_>) =
            self.tables.iter().cloned().partition(|view| view.members().iter().any(is_relative));
        self.tables = kept.into();
        self.own.to_mut().extend(moved.iter().flat_map(TableView::members).cloned());
        for pattern in self.own.to_mut() {
            if let Some(moved) = pattern.moved_into(folder, are_commands) {
                *pattern = moved;
            }
        }
    }
}

impl From<Parts> for Patterns {
    fn from(parts: Parts) -> Self {
        Self::Made(parts.into())
    }
}

impl Patterns {
    pub fn of(own: Vec<Pattern>) -> Self {
        Parts { own: own.into(), ..Parts::default() }.into()
    }

    /// Those that are spelt in it.
    pub fn own(&self) -> &[Pattern] {
        match self {
            Self::BuiltIn(own) => own,
            Self::Made(parts) => &parts.own,
        }
    }

    pub fn tables(&self) -> &[TableView] {
        match self {
            Self::BuiltIn(_) => &[],
            Self::Made(parts) => &parts.tables,
        }
    }

    pub fn into_parts(self) -> Parts {
        match self {
            Self::BuiltIn(own) => Parts { own: own.into(), ..Parts::default() },
            Self::Made(parts) => parts.into_owned(),
        }
    }

    pub fn change(&mut self, change: impl FnOnce(&mut Parts)) {
        match self {
            Self::Made(parts) => change(parts.to_mut()),
            Self::BuiltIn(own) => {
                let mut parts = Parts { own: Cow::Borrowed(own), ..Parts::default() };
                change(&mut parts);
                *self = parts.into();
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pattern> + Clone {
        self.own().iter().chain(self.tables().iter().flat_map(TableView::members))
    }

    pub fn len(&self) -> usize {
        self.own().len() + self.tables().iter().map(|view| view.members().len()).sum::<usize>()
    }

    /// Whether any matches `text`.
    pub fn matches(&self, text: &str) -> bool {
        self.iter().any(|pattern| pattern.matches(text))
    }

    pub fn matches_path(&self, path: &str, folders: Folders<'_>) -> bool {
        self.iter().any(|pattern| pattern.matches_path(path, folders))
    }

    /// Makes `.` mean `folder`, a path from the root, in each pattern.
    pub fn move_into(&mut self, folder: &str, are_commands: bool) {
        self.change(|parts| parts.move_into(folder, are_commands));
    }

    /// If any matches `command`, how many leading operands it names.
    pub fn match_command(&self, command: &Command, folders: Folders<'_>) -> Option<usize> {
        self.match_led(Lead::of_command(command), command, folders)
    }

    /// As [`match_command`](Self::match_command), for a caller that has kept the command's `lead`.
    pub fn match_led(&self, lead: Lead, command: &Command, folders: Folders<'_>) -> Option<usize> {
        let among = |patterns: &[Pattern]| {
            let mut fitting = patterns.iter().filter(|pattern| pattern.lead.fits(lead));
            fitting.find_map(|pattern| pattern.match_command(command, folders))
        };
        among(self.own()).or_else(|| self.tables().iter().find_map(|view| among(view.members())))
    }
}

/// As a policy would spell it, with the size of each table.
impl fmt::Display for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = self.own().iter().map(ToString::to_string);
        let tables = self
            .tables()
            .iter()
            .map(|view| format!("{}[{}]", view.table.name, view.members().len()));
        match own.chain(tables).collect::<Vec<_>>().as_slice() {
            [one] => f.write_str(one),
            several => write!(f, "{{ {} }}", several.join(", ")),
        }
    }
}
