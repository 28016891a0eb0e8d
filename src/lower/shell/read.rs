//! The ways into the shell: a script, a command line and a builtin.

use std::{cell::Cell, ops::Range};

use super::{
    parse, pieces,
    state::{Jump, Shell, State},
    tree::Node,
    words,
};
use crate::{
    action::{Kind, cause},
    catalog::{Builtin, Handler, Notation},
    limits,
    lower::sink::{
        Arg, Commands, Frame, Limit, Outcome, POSITIONAL, Run, Scoped, Shapes, Sink, Source,
        Stream, Value, is_unknown,
    },
    path,
};

/// Runs `source` in the shell that the command of `run` starts.
pub fn script(sink: &mut Sink<'_>, source: &Source<'_>, run: &Run<'_>) -> Outcome {
    in_new_shell(sink, |shell| shell.shell_script(source, run))
}

pub fn line(sink: &mut Sink<'_>, text: &str, range: &Range<usize>, input: &Stream) -> Outcome {
    in_new_shell(sink, |shell| shell.shell_code(text, None, range, input))
}

/// Runs a builtin in the shell that has lent its state for it, or else in one of its own.
pub fn builtin(sink: &mut Sink<'_>, builtin: Builtin, run: &Run<'_>) -> Option<Outcome> {
    let Some(lent) = run.invocation.shell.and_then(|it| it.downcast_ref::<Cell<State>>()) else {
        return in_new_shell(sink, |shell| shell.builtin(builtin, run));
    };
    let mut shell = Shell { sink, state: lent.take() };
    let ran = shell.builtin(builtin, run);
    lent.set(shell.state);
    ran
}

fn in_new_shell<T>(sink: &mut Sink<'_>, work: impl FnOnce(&mut Shell<'_, '_>) -> T) -> T {
    let mut shell = Shell { sink, state: State::default() };
    let ran = work(&mut shell);
    shell.run_traps(0);
    ran
}

impl Shell<'_, '_> {
    fn shell_script(&mut self, source: &Source<'_>, run: &Run<'_>) -> Outcome {
        for (name, value) in [
            ("0", source.file.or(source.name).unwrap_or("bash")),
            ("BASH_SOURCE", source.file.unwrap_or("")),
        ] {
            self.sink.scope.set(name, Value::Text(value.into()));
        }
        if run.program.handler == Some(Handler::Interpreter(Notation::Shell)) {
            let letters = if self.sink.has_flag(run, "-e") { "e" } else { "" };
            let named = self.sink.flag_value(run, "-o");
            self.switch_options(letters, named.as_deref(), true);
        }
        self.sink.set_positional(source.arguments, run.invocation.from);
        self.shell_code(source.text, source.file, source.range, source.input)
    }

    /// Runs `text` in the current shell. It is the script `file`, or else is spelt at `range`.
    pub(super) fn shell_code(
        &mut self,
        text: &str,
        file: Option<&str>,
        range: &Range<usize>,
        input: &Stream,
    ) -> Outcome {
        if !text.contains("\\\r\n") {
            return self.read_and_walk(text, file, range, input, |tree| tree);
        }
        // Its author means a backslash before CRLF to continue the line, but bash ends it there.
        let (ended, continued) = (text.replace("\\\r\n", "  \n"), text.replace("\\\r\n", " \\\n"));
        self.subshell(|this| {
            this.read_and_walk(&ended, file, range, input, |tree| Node::Guess(Box::new(tree)))
        });
        self.read_and_walk(&continued, file, range, input, |tree| tree)
    }

    fn read_and_walk(
        &mut self,
        text: &str,
        file: Option<&str>,
        range: &Range<usize>,
        input: &Stream,
        wrap: fn(Node) -> Node,
    ) -> Outcome {
        let Some(code) = self.sink.add_code(text, file, range) else { return Outcome::default() };
        let frame = Frame { code: Some(code), ..self.sink.frame };
        let tree = match text.len() > limits::CODE_BYTES {
            true => Node::OverLimit(Limit::Size),
            false => self.parsed(text, 0, None),
        };
        let Some(limit) = tree.limit() else {
            let tree = wrap(tree);
            return self.within(frame, |this| this.walk(&tree, input));
        };
        self.sink.fail(limit);
        self.within(Frame { is_guess: true, ..frame }, |this| this.walk_pieces(text, input));
        Outcome::unclear(Stream::unknown(Commands::new()))
    }

    /// Parses `text`, which lies at `offset` of the code or else stands for the part at `pinned`.
    fn parsed(&mut self, text: &str, offset: usize, pinned: Option<Range<usize>>) -> Node {
        let (notes, depth) = (words::Notes::default(), self.sink.frame.depth);
        let tree = parse::parse(&words::Fragment { text, offset, pinned, depth, notes: &notes });
        let words = notes.words.take();
        self.sink.spend(limits::ENTRY_STEPS + words * limits::WORD_STEPS);
        self.sink.attribute(notes.reason.into_inner());
        if words > limits::WORDS { Node::OverLimit(Limit::Words) } else { tree }
    }

    /// Follows code that is past a limit one command at a time, for what should block the call.
    #[inline(never)]
    fn walk_pieces(&mut self, code: &str, input: &Stream) {
        let mut shapes = Shapes::default();
        pieces::each(code, &mut |text, range| {
            if shapes.is_repeat(text) {
                return;
            }
            let pinned = (text.len() != range.len()).then(|| range.clone());
            let tree =
                self.even_if_spent(None, |this| Some(this.parsed(text, range.start, pinned)));
            if let Some(tree) = tree {
                self.even_if_spent(None, |this| this.walk(&tree, input));
            }
        });
    }

    /// `eval`, which runs code in the present shell.
    pub(super) fn evaluate(&mut self, code: &Arg, run: &Run<'_>) -> Outcome {
        if is_unknown(&code.text) {
            self.sink.opaque(cause::DYNAMIC, Some(run.index), Some(&code.range));
            return Outcome::default();
        }
        self.via(run, |this| this.shell_code(&code.text, None, &code.range, run.invocation.input))
    }

    /// `source`, which runs a file in the present shell.
    pub(super) fn source(&mut self, run: &Run<'_>) -> Option<Outcome> {
        let (file, arguments) = run.rest.split_first()?;
        self.sink.file(file, run.access(Kind::Read));
        let path = self.sink.resolve(&file.text);
        if path == "/dev/stdin" {
            return Some(self.sink.run_input(
                run.invocation.input,
                Notation::Shell,
                arguments,
                run,
            ));
        }
        // Any of the values in an environment file may be a secret.
        let name = path::file_name(&path);
        if (name.contains(".env") || name.contains(".vars")) && !self.sink.is_written(&path) {
            self.sink.load_variables(run);
            return None;
        }
        let (text, from_disk) = self.sink.script_text(&path, run)?;
        let source = Source {
            text: &text,
            file: Some(&path),
            range: &file.range,
            name: None,
            arguments,
            input: run.invocation.input,
        };
        if is_unknown(&text) {
            self.sink.load_variables(run);
            return Some(self.evaluate(&file.with("\0"), run));
        }
        Some(self.within(Frame { from_disk, ..self.sink.frame }, |this| {
            this.as_script(&source, |this| {
                this.via(run, |this| this.sourced(&source, run.invocation.from))
            })
        }))
    }

    /// Runs a file in the current shell, with its own name and any arguments of its own.
    fn sourced(&mut self, source: &Source<'_>, from: &[usize]) -> Outcome {
        let mut saved = vec![self.sink.scope.save("BASH_SOURCE")];
        self.sink.scope.set("BASH_SOURCE", Value::Text(source.file.unwrap_or_default().into()));
        if !source.arguments.is_empty() {
            saved.push(self.sink.scope.save(POSITIONAL));
            self.sink.set_positional(source.arguments, from);
        }
        let ran = self.landing(Jump::Return, |this| {
            this.shell_code(source.text, source.file, source.range, source.input)
        });
        saved.into_iter().for_each(|(name, binding)| self.sink.scope.put(&name, binding));
        ran
    }
}
