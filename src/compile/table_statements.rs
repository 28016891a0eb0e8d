//! `table` statements, and the rules' references to them.

use rustc_hash::FxHashSet;

use super::{Compiler, File, tables::SELF, usage::Use};
use crate::{
    diagnostic::{Diagnostic, Span, closest},
    limits,
    pattern::{Members, Parts, Pattern, Patterns, TableView},
    syntax::ast,
    text::Text,
};

impl Compiler<'_> {
    #[inline(never)]
    pub(super) fn add_to_table(&mut self, file: &File, statement: &ast::Table) {
        let members = match &statement.members {
            ast::Members::File { optional, path } => {
                Patterns::of(self.table_file(file, *path, *optional))
            }
            ast::Members::List(list) => self.patterns(file, list, Use::TEXT),
        };
        self.add_members(file, file.text(statement.name), statement.name, members);
    }

    /// `at` is where its `name` stands.
    pub(super) fn add_members(&mut self, file: &File, name: &str, at: Span, members: Patterns) {
        let holds_own_files = members.tables().iter().any(|view| self.tables.is_own_files(view));
        let added = self.flatten(members);
        let had_room = self.tables.total <= limits::TABLE_MEMBERS;
        self.tables.total += added.len();
        if had_room && self.tables.total > limits::TABLE_MEMBERS {
            let message = format!("the tables pass the limit of {} members", limits::TABLE_MEMBERS);
            self.errors.push(Diagnostic::error("too-big", message).label(at, "with this one"));
        }
        if self.scope.is_project && !file.is_std && name.starts_with("<std.") {
            self.scope.additions.push((name.into(), added.to_vec()));
        }
        let table = self.tables.define(name);
        table.holds_own_files |= holds_own_files;
        table.add(at, added);
    }

    /// Adds to `patterns` the table that is called `text` at `name`, as it stands now.
    pub(super) fn view_table(
        &mut self,
        file: &File,
        text: &str,
        name: Span,
        used: Use,
        patterns: &mut Parts,
    ) {
        if text != SELF && !self.tables.in_scope.contains_key(text) {
            return self.unknown_table(text, name);
        }
        let own_files = self.tables.own_files.clone();
        let table = self.tables.define(text);
        table.note_use(name);
        for way in used.ways() {
            let unchecked = &table.members[table.checked[way as usize]..];
            // How the library uses its own patterns is checked by its tests.
            let doubtful = unchecked.iter().filter(|it| !(file.is_std && it.span.is_in_library()));
            let faults = doubtful.filter_map(|pattern| way.check(pattern));
            self.errors.extend(faults.map(|fault| fault.label(name, way.as_used_here())));
            table.checked[way as usize] = table.members.len();
        }
        if table.holds_own_files {
            patterns.tables.to_mut().push(TableView { table: own_files, len: usize::MAX });
        }
        if !table.members.is_empty() || !table.holds_own_files {
            patterns.tables.to_mut().push(table.view());
        }
    }

    fn unknown_table(&mut self, text: &str, name: Span) {
        if self.scope.is_damaged {
            return;
        }
        // Comparing every name with every other would be quadratic in a policy full of faults.
        let known = self
            .tables
            .in_scope
            .keys()
            .map(Text::as_str)
            .take(if self.errors.len() < 100 { usize::MAX } else { 0 });
        let advice = match closest(text, known.chain([SELF])) {
            Some(known) => format!("did you mean `{known}`?"),
            None => format!("define it above this line: `table {text} {{ \"...\" }}`"),
        };
        let error = Diagnostic::error("unknown-table", format!("there is no table `{text}` yet"));
        self.errors.push(error.label(name, "not defined above this line").advice(advice));
    }

    /// Each member once, so that tables made of tables cannot double and double.
    fn flatten(&self, patterns: Patterns) -> Members {
        if patterns.tables().is_empty() || self.tables.total > limits::TABLE_MEMBERS {
            return patterns.into_parts().own;
        }
        let mut seen = FxHashSet::default();
        self.tables
            .members(&patterns)
            .filter(|pattern| seen.insert(pattern.span))
            .cloned()
            .collect()
    }

    /// A glob a line. Blank lines and `#` comments are skipped.
    fn table_file(&mut self, file: &File, path: ast::Literal, optional: bool) -> Vec<Pattern> {
        let target =
            self.loader.target(path.value(file.source.text()).as_ref().as_ref(), Some(file.number));
        let number = match self.loader.load(&target, None) {
            Ok(number) => number,
            Err(failure) => {
                if !(optional && failure.is_absence()) {
                    self.errors.push(failure.report(&target, Some((path.span, "file optional"))));
                }
                return Vec::new();
            }
        };
        let source = self.loader.sources[number].clone();
        let mut members = Vec::new();
        let mut line_start = 0;
        for line in source.text().split_inclusive(['\n', '\r']) {
            let (start, text) = (line_start + line.len() - line.trim_start().len(), line.trim());
            line_start += line.len();
            if !text.is_empty() && !text.starts_with('#') {
                let pattern = Pattern::glob(text, Span::new(number, start..start + text.len()));
                self.check_pattern(&pattern, Some(start));
                members.push(pattern);
            }
        }
        members
    }
}
