//! Database clients: the statements that they are given in arguments, in files and on their input.

use crate::{
    action::Kind,
    catalog::Role,
    limits,
    lower::sink::{Arg, Dialect, Frame, Run, Scoped, Sink, Stream},
};

pub fn database(sink: &mut Sink<'_>, dialect: Dialect, run: &Run<'_>) {
    for statements in run.all(Role::Sql) {
        shell_escapes(sink, statements, run);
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
            shell_escapes(sink, &text, run);
            sink.sql(&text, stream.file(), dialect, Some(run.index))
        });
    }
}

/// Runs the lines that a client hands to the shell.
fn shell_escapes(sink: &mut Sink<'_>, text: &Arg, run: &Run<'_>) {
    const ESCAPES: [&str; 4] = [".shell ", ".system ", "\\! ", "system "];
    for line in text.text.lines().map(str::trim_start) {
        if let Some(command) = ESCAPES.iter().find_map(|escape| line.strip_prefix(escape)) {
            sink.within(Frame { is_guess: true, ..sink.frame }, |sink| {
                sink.run_line(&text.with(command), run)
            });
        }
    }
}

/// Each line of its input is a command, as if those words had been given to it.
#[inline(never)]
pub fn redis(sink: &mut Sink<'_>, run: &Run<'_>) {
    let (input, words) = (run.invocation.input, run.invocation.words);
    let Some(name) = words.first().filter(|_| run.operands.is_empty() && input.has_text()) else {
        return;
    };
    let text = sink.written_text(input);
    for line in text.lines().filter(|line| !line.trim().is_empty()).take(limits::SAMPLES) {
        let line = line.split_whitespace().map(|word| name.with(word));
        let words: Vec<_> = words.iter().cloned().chain(line).collect();
        sink.within(Frame { is_inner: true, ..sink.frame }, |sink| {
            sink.run_words_on(&words, &Stream::default(), run)
        });
    }
}

/// The file that a client's own command reads statements from.
fn included(text: &str) -> Option<&str> {
    let (command, file) = text.trim().split_once(' ')?;
    matches!(command, "\\i" | "\\ir" | "\\." | ".read" | "source" | "SOURCE")
        .then(|| file.trim_matches([' ', ';', '\'']))
}
