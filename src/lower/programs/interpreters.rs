//! Shells and interpreters: which of their arguments is the code.

use compact_str::format_compact;

use super::sed::Edits;
use crate::{
    action::{Kind, cause},
    catalog::{Language, Role, Tongue},
    lower::{
        Frame, Lowering,
        arguments::{self, Arg},
        code::{Source, is_unknown},
        invoke::{Invocation, Run},
        shell::Ran,
    },
    path,
};

impl Lowering<'_> {
    pub(super) fn interpreter(&mut self, tongue: Tongue, run: &Run<'_>) -> Option<Ran> {
        let (input, after_first) = (run.invocation.input, run.rest.get(1..).unwrap_or_default());
        if let Some(module) = run.value(Role::Module) {
            return Some(self.module(module, tongue, run));
        }
        let inline: Vec<_> = run.all(Role::Code).map(|code| code.text.as_str()).collect();
        if let Some(first) = run.all(Role::Code).next() {
            let text = inline.join("\n");
            self.loop_over_files(&text, tongue, run);
            let source =
                Source { text: &text, file: None, range: &first.range, arguments: run.rest, input };
            return Some(self.interpret(tongue, &source, run));
        }
        let is_shell = tongue == Tongue::Shell;
        Some(match run.rest.first() {
            Some(code) if is_shell && self.has_flag(run, "-c") => {
                // The word after the code is `$0`.
                let arguments = after_first.get(1..).unwrap_or_default();
                self.shell.zero = after_first.first().map(|zero| zero.text.clone());
                self.interpret(
                    tongue,
                    &Source { text: &code.text, file: None, range: &code.range, arguments, input },
                    run,
                )
            }
            Some(script) if script.text == "-" => self.run_input(input, tongue, after_first, run),
            Some(_) if !(is_shell && self.has_flag(run, "-s")) => {
                self.run_script(run.rest, tongue, run)
            }
            _ if input.is_empty() => return None,
            _ => self.run_input(input, tongue, run.rest, run),
        })
    }

    /// `su`, `sudo -s` and `sudo -i` start a shell if they are given no command.
    pub(super) fn login(&mut self, run: &Run<'_>) -> Option<Ran> {
        let input = run.invocation.input;
        let is_shell = run.program.operands == [Role::AfterDashes]
            || self.has_flag(run, "-s")
            || self.has_flag(run, "-i");
        self.hand_on(run).or_else(|| {
            (is_shell && !input.is_empty()).then(|| self.run_input(input, Tongue::Shell, &[], run))
        })
    }

    /// `perl -ne` and `ruby -pi -e` run their code on each line of their operands. `<>` and `ARGF`
    /// read those too.
    fn loop_over_files(&mut self, code: &str, tongue: Tongue, run: &Run<'_>) {
        let can_loop = matches!(tongue, Tongue::Script(Language::Perl | Language::Ruby));
        let is_told =
            self.has_flag(run, "-n") || self.has_flag(run, "-p") || run.has(Role::InPlace);
        if can_loop && (is_told || code.contains("<>") || code.contains("ARGF")) {
            let mut edits = Edits::default();
            edits.read(code);
            run.rest.iter().for_each(|file| self.edit_lines(file, &edits, run));
        }
    }

    /// `python -m name` runs the program `name`, which may be a file of the project.
    pub(super) fn module(&mut self, module: &Arg, tongue: Tongue, run: &Run<'_>) -> Ran {
        let words = [std::slice::from_ref(module), run.rest].concat();
        let file = self.resolve(&format_compact!("{}.py", module.text.replace('.', "/")));
        let range = arguments::span(&words);
        let invocation = Invocation { words: &words, range: &range, ..run.invocation };
        self.via(run, |this| {
            this.invoke_as(invocation, None, |this, run| this.script(&file, tongue, run))
        })
    }

    pub(super) fn runner(&mut self, tongue: Tongue, run: &Run<'_>) -> Option<Ran> {
        let extension =
            run.rest.first().and_then(|word| path::file_name(&word.text).rsplit_once('.'));
        let is_script = matches!(
            extension,
            Some((_, "py" | "js" | "mjs" | "cjs" | "ts" | "mts" | "tsx" | "jsx"))
        );
        match run.rest.first() {
            Some(first)
                if !is_script
                    && first.text != "-"
                    && !run.has(Role::Code)
                    && !run.has(Role::Module) =>
            {
                if run.program.operands == [Role::Command] {
                    self.hand_on(run)
                } else {
                    self.task(run)
                }
            }
            _ => self.interpreter(tongue, run),
        }
    }

    /// `eval`, which runs code in the present shell.
    pub fn evaluate(&mut self, code: &Arg, run: &Run<'_>) -> Ran {
        if is_unknown(&code.text) {
            self.opaque(cause::DYNAMIC, Some(run.index), Some(&code.range));
            return Ran::default();
        }
        self.via(run, |this| this.shell_code(&code.text, None, &code.range, run.invocation.input))
    }

    /// `source`, which runs a file in the present shell.
    pub fn source(&mut self, run: &Run<'_>) -> Option<Ran> {
        let (file, arguments) = run.rest.split_first()?;
        self.file(file, run.access(Kind::Read));
        let path = self.resolve(&file.text);
        if path == "/dev/stdin" {
            return Some(self.run_input(run.invocation.input, Tongue::Shell, arguments, run));
        }
        // Any of the values in an environment file may be a secret.
        if path::file_name(&path).contains(".env") && !self.written.contains_key(&path) {
            return None;
        }
        let (text, from_disk) = self.script_text(&path, run)?;
        let source = Source {
            text: &text,
            file: Some(&path),
            range: &file.range,
            arguments,
            input: run.invocation.input,
        };
        if is_unknown(&text) {
            return Some(self.evaluate(&file.with("\0"), run));
        }
        Some(self.within(Frame { from_disk, ..self.frame }, |this| {
            this.as_script(&source, |this| {
                this.via(run, |this| this.sourced(&source, run.invocation.from))
            })
        }))
    }
}
