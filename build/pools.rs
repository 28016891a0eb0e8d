//! The parts of all the standard files, each sort in one static array.

use std::ops::Range;

use crate::source::{array, patterns};

#[derive(Default)]
pub struct Pools {
    pub patterns: Vec<String>,
    pub rules: Vec<String>,
    /// The fields of each.
    pub rows: Vec<String>,
    pub tags: Vec<String>,
    pub regexes: Vec<String>,
    pub conditions: Vec<String>,
    pub tables: Vec<Table>,
}

pub struct Table {
    pub name: String,
    /// Its part of the patterns. It has none if it is named but not yet defined.
    pub members: Range<usize>,
}

impl Pools {
    /// The number of the table that is now called `name`.
    pub fn table(&mut self, name: &str) -> usize {
        let tables = &mut self.tables;
        tables.iter().rposition(|it| it.name == name).unwrap_or_else(|| {
            tables.push(Table { name: name.into(), members: 0..0 });
            tables.len() - 1
        })
    }

    pub fn statics(&self) -> String {
        let rows = |untrusted: bool| -> Vec<_> {
            self.rows.iter().map(|row| format!("Row {{ untrusted: {untrusted}, {row} }}")).collect()
        };
        let tags: Vec<_> =
            self.tags.iter().map(|name| format!("Text::const_new({name:?})")).collect();
        let table = |it: &Table| {
            format!("SharedTable::new(Text::const_new({:?}), {})", it.name, patterns(&it.members))
        };
        let tables: Vec<_> = self.tables.iter().map(table).collect();
        [
            array("PATTERNS", "Pattern", &self.patterns),
            array("RULES", "RuleText", &self.rules),
            array("ROWS", "Row", &rows(false)),
            array("UNTRUSTED_ROWS", "Row", &rows(true)),
            array("TAGS", "Text", &tags),
            array("TABLES", "SharedTable", &tables),
            array("REGEXES", "LazyRegex", &self.regexes),
            array("CONDITIONS", "Condition", &self.conditions),
        ]
        .concat()
    }
}
