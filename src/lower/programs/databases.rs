//! Database clients: the statements that they are given in arguments, in files and on their input.

use crate::{
    action::Kind,
    catalog::Role,
    lower::sink::{Arg, Dialect, Frame, Run, Scoped, Sink, Stream},
};

pub fn database(sink: &mut Sink<'_>, dialect: Dialect, run: &Run<'_>) {
    for statements in run.all(Role::Sql) {
        match included(&statements.text) {
            Some(file) => sql_file(sink, &statements.with(file), dialect, run),
            None => sink.sql(statements, None, dialect, Some(run.index)),
        }
    }
    for file in run.values(Role::SqlFile).filter(|file| file.text != "-") {
        sql_file(sink, file, dialect, run);
    }
    // Statements given another way leave the input as data, as for `COPY ... FROM STDIN`.
    let input = run.invocation.input;
    if input.has_text() || run.all(Role::Sql).next().is_none() {
        sql_stream(sink, input, dialect, run);
    }
}

fn sql_file(sink: &mut Sink<'_>, file: &Arg, dialect: Dialect, run: &Run<'_>) {
    sink.file(file, run.access(Kind::Read));
    let path = sink.resolve(&file.text);
    let contents = sink.contents(&path);
    sql_stream(sink, &contents, dialect, run);
}

fn sql_stream(sink: &mut Sink<'_>, stream: &Stream, dialect: Dialect, run: &Run<'_>) {
    if !stream.is_empty() {
        let text = Arg::new(&*sink.code_text(stream), run.invocation.range.clone());
        let from_disk = sink.frame.from_disk || stream.file().is_some();
        sink.within(Frame { from_disk, ..sink.frame }, |sink| {
            sink.sql(&text, stream.file(), dialect, Some(run.index))
        });
    }
}

/// The file that a client's own command reads statements from.
fn included(text: &str) -> Option<&str> {
    let (command, file) = text.trim().split_once(' ')?;
    matches!(command, "\\i" | "\\ir" | "\\." | ".read" | "source" | "SOURCE")
        .then(|| file.trim_matches([' ', ';', '\'']))
}
