//! Database clients: the statements that they are given in arguments, in files and on their input.

use crate::{
    action::Kind,
    catalog::Role,
    lower::{Frame, Lowering, arguments::Arg, invoke::Run, sql::Dialect, stream::Stream},
};

impl Lowering<'_> {
    pub(super) fn database(&mut self, dialect: Dialect, run: &Run<'_>) {
        for statements in run.all(Role::Sql) {
            match included(&statements.text) {
                Some(file) => self.sql_file(&statements.with(file), dialect, run),
                None => self.sql(statements, None, dialect, Some(run.index)),
            }
        }
        for file in run.values(Role::SqlFile).filter(|file| file.text != "-") {
            self.sql_file(file, dialect, run);
        }
        // Statements given another way leave the input as data, as for `COPY ... FROM STDIN`.
        let input = run.invocation.input;
        if input.has_text() || run.all(Role::Sql).next().is_none() {
            self.sql_stream(input, dialect, run);
        }
    }

    fn sql_file(&mut self, file: &Arg, dialect: Dialect, run: &Run<'_>) {
        self.file(file, run.access(Kind::Read));
        let path = self.resolve(&file.text);
        let contents = self.contents(&path);
        self.sql_stream(&contents, dialect, run);
    }

    fn sql_stream(&mut self, stream: &Stream, dialect: Dialect, run: &Run<'_>) {
        if !stream.is_empty() {
            let text = Arg::new(&*self.code_text(stream), run.invocation.range.clone());
            let from_disk = self.frame.from_disk || stream.file().is_some();
            self.within(Frame { from_disk, ..self.frame }, |this| {
                this.sql(&text, stream.file(), dialect, Some(run.index))
            });
        }
    }
}

/// The file that a client's own command reads statements from.
fn included(text: &str) -> Option<&str> {
    let (command, file) = text.trim().split_once(' ')?;
    matches!(command, "\\i" | "\\ir" | "\\." | ".read" | "source" | "SOURCE")
        .then(|| file.trim_matches([' ', ';', '\'']))
}
