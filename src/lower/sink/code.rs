//! Code that a command runs: inline, on its input, or in a script file.

use std::{ops::Range, sync::Arc};

use super::{
    arguments::{Arg, span},
    frame::Frame,
    implied::real_name,
    input::{Dialect, Invocation, Run, Source},
    scoped::Scoped,
    state::Sink,
    status::Outcome,
    stream::{Commands, Stream},
    wildcards::files_named,
};
use crate::{
    action::{Action, Kind, cause},
    catalog::{self, Notation},
    limits,
    lower::names,
    path,
    text::UNKNOWN,
};

impl Sink<'_> {
    /// Follows a program that is run by its path, if that is a script.
    #[inline(never)]
    pub(super) fn executable(&mut self, path: &str, run: &Run<'_>) -> Option<Outcome> {
        const FIRST_LINE: usize = 256;
        self.each_file(path, |this, path| {
            let written = this.written.get(path).cloned();
            let start: Arc<str> = match written.as_ref().map(|stream| (stream, stream.file())) {
                Some((stream, None)) => this.code_text(stream),
                // A copy is as much a script as its original.
                other => {
                    let file = other.and_then(|(_, file)| file).unwrap_or(path);
                    let is_readable = !this.frame.remote && !this.is_installed(file);
                    let start = is_readable.then(|| this.disk.text(file, FIRST_LINE))??;
                    (!start.contains('\0')).then_some(start)?.into()
                }
            };
            let notation = match path.rsplit('.').next().map(str::to_ascii_lowercase).as_deref() {
                Some("ps1") => Notation::PowerShell,
                Some("bat" | "cmd") => Notation::Batch,
                _ => notation_of(&start),
            };
            this.one_script(path, notation, run)
        })
    }

    /// Calls `open` on each file that `path` stands for, by the name that the call knows it under.
    fn each_file(
        &mut self,
        path: &str,
        mut open: impl FnMut(&mut Self, &str) -> Option<Outcome>,
    ) -> Option<Outcome> {
        let is_untouched =
            self.written.is_empty() && self.links.is_empty() && self.disk.edits.is_empty();
        let all = files_named(self, path).into_iter().filter_map(|path| {
            let is_plain = is_untouched || self.is_changed(&path);
            let real = (!is_plain).then(|| real_name(self, &path, "", true)).flatten();
            let real = real.filter(|real| self.is_changed(real) || self.disk.kind(&path).is_err());
            open(self, real.as_ref().unwrap_or(&path))
        });
        all.reduce(Outcome::or_else)
    }

    fn is_changed(&self, path: &str) -> bool {
        self.written.contains_key(path) || self.disk.edits.contains_key(path)
    }

    fn is_installed(&self, path: &str) -> bool {
        // A project may itself live under /usr.
        let inside = path::below(&self.call.workspace.root, path).map(|rest| [".", rest].concat());
        names::is_installed(inside.as_deref().unwrap_or(path), self.call.workspace.home_folder())
    }

    /// Runs the script `words[0]` with an interpreter. The script is a command of its own.
    pub fn run_script(&mut self, words: &[Arg], notation: Notation, run: &Run<'_>) -> Outcome {
        let Some(script) = words.first() else { return Outcome::default() };
        let path = self.resolve(&script.text);
        // `bash <(curl ...)` has no script to speak of.
        if path.starts_with("/dev/") {
            let code = if path == "/dev/stdin" {
                run.invocation.input.clone()
            } else {
                self.contents(&path)
            };
            return self.run_input(&code, notation, words.get(1..).unwrap_or_default(), run);
        }
        let range = span(words);
        let invocation = Invocation { words, range: &range, ..run.invocation };
        self.via(run, |this| {
            this.invoke_as(invocation, Some(path.clone()), |this, run| {
                this.script(&path, notation, run)
            })
        })
    }

    /// Follows the script at `path`, which is the command of `run`.
    pub fn script(&mut self, path: &str, notation: Notation, run: &Run<'_>) -> Option<Outcome> {
        self.each_file(path, |this, path| this.one_script(path, notation, run))
    }

    fn one_script(&mut self, path: &str, notation: Notation, run: &Run<'_>) -> Option<Outcome> {
        let (name, arguments) = run.invocation.words.split_first()?;
        let (text, from_disk) = self.script_text(path, run)?;
        let source = Source {
            text: &text,
            file: Some(path),
            range: &name.range,
            name: None,
            arguments,
            input: run.invocation.input,
        };
        Some(self.within(Frame { from_disk, ..self.frame }, |this| {
            this.interpret(notation, &source, run)
        }))
    }

    /// The code in the file at `path`, and whether it was there before the call.
    pub fn script_text(&mut self, path: &str, run: &Run<'_>) -> Option<(Arc<str>, bool)> {
        let Some(stream) = self.written.get(path).cloned() else {
            if path.contains(UNKNOWN) {
                self.opaque(cause::DYNAMIC, Some(run.index), Some(run.invocation.range));
            }
            let is_readable =
                !self.frame.remote && !self.is_installed(path) && self.spend(limits::HOST_STEPS);
            let text = is_readable.then(|| self.disk.code(path))??;
            return Some((text.into(), !self.is_changed(path)));
        };
        let earlier = stream.from.iter().filter(|from| **from < run.index);
        self.effects.commands.get_mut(run.index)?.from.extend(earlier);
        Some((self.code_text(&stream), false))
    }

    /// Runs the code that arrives in `stream`.
    pub fn run_input(
        &mut self,
        stream: &Stream,
        notation: Notation,
        arguments: &[Arg],
        run: &Run<'_>,
    ) -> Outcome {
        let text = self.code_text(stream);
        let range = run.invocation.range;
        if is_unknown(&text) {
            self.opaque(cause::STDIN, Some(run.index), Some(range));
            return Outcome::unclear(Stream::unknown(Commands::new()));
        }
        let source = Source {
            text: &text,
            file: stream.file(),
            range,
            name: None,
            arguments,
            input: &Stream::default(),
        };
        let from_disk = self.frame.from_disk || source.file.is_some();
        self.within(Frame { from_disk, ..self.frame }, |this| {
            this.interpret(notation, &source, run)
        })
    }

    /// Runs `source` in a new process of the command of `run`.
    pub fn interpret(&mut self, notation: Notation, source: &Source<'_>, run: &Run<'_>) -> Outcome {
        let by = Some(run.index);
        if source.text.trim().is_empty() {
            return Outcome::default();
        }
        if let Some(language) = notation.name().filter(|_| source.file.is_none()) {
            let action = self.action(Kind::Eval, language, by, source.range);
            self.push(Action { content: Some(source.text.into()), ..action });
        }
        if is_unknown(source.text) {
            self.opaque(cause::DYNAMIC, by, Some(source.range));
            return Outcome::unclear(Stream::unknown(Commands::new()));
        }
        self.as_script(source, |this| this.readers.code(this, notation, source, run))
    }

    /// Runs the command line `text`, which is spelt at `range`, in a new shell.
    pub fn shell_line(&mut self, text: &str, range: &Range<usize>, input: &Stream) -> Outcome {
        self.readers.line(self, text, range, input)
    }

    /// Sends the statements of `text`, which may be the script `file`, to a database.
    pub fn sql(&mut self, text: &Arg, file: Option<&str>, dialect: Dialect, by: Option<usize>) {
        self.readers.sql(self, text, file, dialect, by);
    }

    /// Applies the patch `text`, dropping `strip` folders from the front of each path.
    pub fn patch(&mut self, text: &Arg, strip: Option<usize>, by: Option<usize>) {
        self.readers.patch(self, text, strip, by);
    }
}

/// Whether there is code, but nothing is known of it.
pub fn is_unknown(code: &str) -> bool {
    code.contains(UNKNOWN) && code.chars().all(|c| c == UNKNOWN || c.is_whitespace())
}

/// The language that a script's `#!` line names. Without one, the shell runs it.
pub fn notation_of(script: &str) -> Notation {
    let Some(line) = script.lines().next().and_then(|line| line.strip_prefix("#!")) else {
        return Notation::Shell;
    };
    let programs =
        line.split_whitespace().filter_map(|word| catalog::program(path::file_name(word)));
    programs.filter_map(|program| program.notation()).next().unwrap_or(Notation::Foreign("other"))
}
