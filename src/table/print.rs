//! The table as `policy table` prints it: a row a rule, then the members of each named table.

use std::{collections::HashSet, fmt, ptr};

use super::{Check, Condition, Exception, Kinds, Row, Table};
use crate::pattern::{Pattern, Patterns, SharedTable};

impl Table {
    /// `withheld` gives what to print in place of the members that come from a source.
    pub fn print(&self, f: &mut fmt::Formatter<'_>, withheld: &[Option<&str>]) -> fmt::Result {
        let show = |member: &Pattern| match withheld.get(member.span.file()) {
            Some(Some(stand_in)) => (*stand_in).to_owned(),
            _ => member.to_string(),
        };
        let header = ["#", "rule", "does", "kinds", "when"].map(String::from);
        let line = |number: String, does: String, row: &Row| {
            let when = self.conditions_of(row).map(|condition| self.spell(condition));
            let until = row.until.as_ref().map(|until| format!("until {}", until.day));
            let when = when.chain(until).collect::<Vec<_>>().join(" ");
            [number, row.rule.to_string(), does, row.kinds.to_string(), when]
        };
        // An exception is shown below the rule that it is to.
        let rows = self.rows.iter().enumerate().flat_map(|(number, row)| {
            let exceptions = row.exceptions.iter().map(|&exception| {
                let Exception { row, to, .. } = &self.exceptions[exception];
                line(String::new(), to.map_or("except".into(), |to| format!("except to {to}")), row)
            });
            [line((number + 1).to_string(), self.does(row), row)].into_iter().chain(exceptions)
        });
        let lines: Vec<_> = std::iter::once(header).chain(rows).collect();
        let width = |column: usize| {
            lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0).min(48)
        };
        let [a, b, c, d] = [0, 1, 2, 3].map(width);
        for [number, rule, does, kinds, when] in &lines {
            writeln!(
                f,
                "{}",
                format!("{number:>a$}  {rule:b$}  {does:c$}  {kinds:d$}  {when}").trim_end()
            )?;
        }

        let tables = self.named_tables();
        if !tables.is_empty() {
            writeln!(f, "\n<name>[N] is the first N members of:")?;
        }
        for table in tables {
            let members: Vec<_> = table.all().iter().map(show).collect();
            writeln!(f, "{} {{ {} }}", table.name, members.join(", "))?;
        }
        Ok(())
    }
}

impl fmt::Display for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::ALL {
            return f.write_str("all");
        }
        f.write_str(&self.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", "))
    }
}

impl Table {
    fn does(&self, row: &Row) -> String {
        let mut words = vec![row.verdict.map_or("match".into(), |verdict| verdict.to_string())];
        let options = [
            (row.quick, "quick"),
            (row.log, "log"),
            (row.grant, "grant"),
            (row.untrusted, "(untrusted)"),
        ];
        words.extend(options.into_iter().filter(|&(set, _)| set).map(|(_, word)| word.to_owned()));
        words.extend(row.tags.iter().map(|&tag| format!("tag {}", self.tags[tag])));
        words.extend(row.updates.iter().map(|update| {
            format!(
                "{} {} on {}",
                update.change.name(),
                self.counters[update.counter],
                update.on.name()
            )
        }));
        words.join(" ")
    }

    fn spell(&self, condition: &Condition) -> String {
        let check = match &condition.check {
            Check::Subject(patterns) => patterns.to_string(),
            Check::Field(field, patterns) => format!("{} {patterns}", keyword(field)),
            Check::Keyed(keyed, key, None) => format!("{} {key}", keyword(keyed)),
            Check::Keyed(keyed, key, Some(value)) => {
                format!("{} {key} = {}", keyword(keyed), **value)
            }
            Check::Property(property) => keyword(property),
            Check::Tagged(tag) => format!("tagged {}", self.tags[*tag]),
            Check::Seen(counter, least) => format!("seen {} >= {least}", self.counters[*counter]),
        };
        if condition.negated { format!("not {check}") } else { check }
    }

    /// Each once, in the order of first use.
    fn named_tables(&self) -> Vec<&SharedTable> {
        let conditions = self.all_rows().flat_map(|row| self.conditions_of(row));
        let lists = conditions.flat_map(|condition| condition.check.patterns());
        let mut tables: Vec<_> =
            lists.flat_map(Patterns::tables).map(|view| &*view.table).collect();
        let drop_repeats = |tables: &mut Vec<&SharedTable>| {
            let mut seen = HashSet::new();
            tables.retain(|&table| seen.insert(ptr::from_ref(table)));
        };
        drop_repeats(&mut tables);
        // Rules above an addition to a standard table name it as it was built.
        for at in 0..tables.len() {
            if let Some(grown) = tables[at].grown_among(&tables) {
                tables[at] = grown;
            }
        }
        drop_repeats(&mut tables);
        tables
    }
}

/// These enums' variants are named after their keywords.
fn keyword(variant: impl fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}
