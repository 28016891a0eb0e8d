//! Code that a command runs: inline, on its input, or in a script file.

use std::{ops::Range, sync::Arc};

use super::{
    Frame, Limit, Lowering,
    arguments::{self, Arg},
    files::Access,
    invoke::{Invocation, Run},
    names,
    scripts::{self, Effect, Finding, Surroundings},
    shell::{Ran, Value},
    sql::Dialect,
    stream::{Commands, Stream},
};
use crate::{
    action::{Action, Kind, cause},
    catalog::{self, Handler, Language, Tongue},
    limits, path,
    text::{Text, UNKNOWN},
};

/// A script that is running.
#[derive(PartialEq)]
pub struct Script {
    file: Text,
    arguments: Vec<Text>,
}

/// Code, and where it is from.
pub struct Source<'a> {
    pub text: &'a str,
    /// The script's path; `None` for code that the call spells.
    pub file: Option<&'a str>,
    /// Where it, or its file, is named.
    pub range: &'a Range<usize>,
    pub arguments: &'a [Arg],
    pub input: &'a Stream,
}

impl Lowering<'_> {
    /// Follows a program that is run by its path, if that is a script.
    pub(super) fn executable(&mut self, path: &str, run: &Run<'_>) -> Option<Ran> {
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
            this.one_script(path, tongue_of(&start), run)
        })
    }

    /// Calls `open` on each file that `path` stands for, by the name that the call knows it under.
    fn each_file(
        &mut self,
        path: &str,
        mut open: impl FnMut(&mut Self, &str) -> Option<Ran>,
    ) -> Option<Ran> {
        let is_untouched =
            self.written.is_empty() && self.links.is_empty() && self.disk.edits.is_empty();
        let all = self.files_named(path).into_iter().filter_map(|path| {
            let is_plain = is_untouched || self.is_changed(&path);
            let real = (!is_plain).then(|| self.real_name(&path, "", true)).flatten();
            let real = real.filter(|real| self.is_changed(real) || self.disk.kind(&path).is_err());
            open(self, real.as_ref().unwrap_or(&path))
        });
        all.reduce(Ran::or_else)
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
    pub fn run_script(&mut self, words: &[Arg], tongue: Tongue, run: &Run<'_>) -> Ran {
        let Some(script) = words.first() else { return Ran::default() };
        let path = self.resolve(&script.text);
        // `bash <(curl ...)` has no script to speak of.
        if path.starts_with("/dev/") {
            let code = if path == "/dev/stdin" {
                run.invocation.input.clone()
            } else {
                self.contents(&path)
            };
            return self.run_input(&code, tongue, words.get(1..).unwrap_or_default(), run);
        }
        let range = arguments::span(words);
        let invocation = Invocation { words, range: &range, ..run.invocation };
        self.via(run, |this| {
            this.invoke_as(invocation, Some(path.clone()), |this, run| {
                this.script(&path, tongue, run)
            })
        })
    }

    /// Follows the script at `path`, which is the command of `run`.
    pub fn script(&mut self, path: &str, tongue: Tongue, run: &Run<'_>) -> Option<Ran> {
        self.each_file(path, |this, path| this.one_script(path, tongue, run))
    }

    fn one_script(&mut self, path: &str, tongue: Tongue, run: &Run<'_>) -> Option<Ran> {
        let (name, arguments) = run.invocation.words.split_first()?;
        let (text, from_disk) = self.script_text(path, run)?;
        let source = Source {
            text: &text,
            file: Some(path),
            range: &name.range,
            arguments,
            input: run.invocation.input,
        };
        Some(
            self.within(Frame { from_disk, ..self.frame }, |this| {
                this.interpret(tongue, &source, run)
            }),
        )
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
        tongue: Tongue,
        arguments: &[Arg],
        run: &Run<'_>,
    ) -> Ran {
        let text = self.code_text(stream);
        let range = run.invocation.range;
        if is_unknown(&text) {
            self.opaque(cause::STDIN, Some(run.index), Some(range));
            return Ran::unclear(Stream::unknown(Commands::new()));
        }
        let source = Source {
            text: &text,
            file: stream.file(),
            range,
            arguments,
            input: &Stream::default(),
        };
        let from_disk = self.frame.from_disk || source.file.is_some();
        self.within(Frame { from_disk, ..self.frame }, |this| this.interpret(tongue, &source, run))
    }

    /// Runs `source` in a new process of the command of `run`.
    pub fn interpret(&mut self, tongue: Tongue, source: &Source<'_>, run: &Run<'_>) -> Ran {
        let by = Some(run.index);
        let unclear = || Ran::unclear(Stream::unknown(Commands::new()));
        if source.text.trim().is_empty() {
            return Ran::default();
        }
        if let Some(language) = tongue.name().filter(|_| source.file.is_none()) {
            let action = self.action(Kind::Eval, language, by, source.range);
            self.push(Action { content: Some(source.text.into()), ..action });
        }
        if is_unknown(source.text) {
            self.opaque(cause::DYNAMIC, by, Some(source.range));
            return unclear();
        }
        self.as_script(source, |this| match tongue {
            Tongue::Shell => {
                this.via(run, |this| this.child_shell(|this| this.shell_script(source, run)))
            }
            Tongue::Script(language) => {
                this.via(run, |this| this.scan(language, source, by));
                unclear()
            }
            Tongue::Foreign(_) => {
                this.opaque(cause::LANGUAGE, by, Some(source.range));
                unclear()
            }
        })
    }

    /// Runs `work` with `source` on the stack of scripts, if it is one.
    pub fn as_script(&mut self, source: &Source<'_>, work: impl FnOnce(&mut Self) -> Ran) -> Ran {
        let Some(file) = source.file else { return work(self) };
        let script = Script {
            file: file.into(),
            arguments: source.arguments.iter().map(|word| word.text.clone()).collect(),
        };
        // A script that runs itself in the same way has nothing more to show.
        if self.scripts.contains(&script) {
            return Ran::default();
        }
        if self.scripts.len() >= limits::SCRIPT_DEPTH {
            self.fail(Limit::Scripts);
            return Ran::default();
        }
        self.scripts.push(script);
        let ran = work(self);
        self.scripts.pop();
        ran
    }

    fn shell_script(&mut self, source: &Source<'_>, run: &Run<'_>) -> Ran {
        let zero = self.shell.zero.take();
        for (name, value) in [
            ("0", source.file.or(zero.as_deref()).unwrap_or("bash")),
            ("BASH_SOURCE", source.file.unwrap_or("")),
        ] {
            self.shell.scope.set(name, Value::Text(value.into()));
        }
        if run.program.handler == Some(Handler::Interpreter(Tongue::Shell)) {
            let letters = if self.has_flag(run, "-e") { "e" } else { "" };
            let named = self.flag_value(run, "-o");
            self.switch_options(letters, named.as_deref(), true);
        }
        self.set_positional(source.arguments, run.invocation.from);
        self.shell_code(source.text, source.file, source.range, source.input)
    }

    fn scan(&mut self, language: Language, source: &Source<'_>, by: Option<usize>) -> Ran {
        let Some(code) = self.add_code(source.text, source.file, source.range) else {
            return Ran::default();
        };
        let (cwd, home, environment) = (self.cwd(), self.home(), self.shell.scope.environment());
        let arguments: Vec<_> = source.arguments.iter().map(|word| word.text.clone()).collect();
        let variable = |name: &str| {
            let set = environment.iter().find(|(known, _)| known == name);
            set.map(|(_, value)| value.clone()).or_else(|| self.inherited(name))
        };
        let around = Surroundings {
            cwd: &cwd,
            home: &home,
            file: source.file,
            arguments: &arguments,
            variable: &variable,
        };
        let found = scripts::scan(language, source.text, &around);
        self.spend(source.text.len() / limits::SCRIPT_STEP_BYTES);
        match found {
            Ok(findings) => {
                self.within(Frame { code: Some(code), captured: false, ..self.frame }, |this| {
                    findings.into_iter().for_each(|finding| this.finding(finding, by));
                })
            }
            Err(limit) => self.fail(limit),
        }
        Ran::default()
    }

    fn finding(&mut self, Finding { range, effect }: Finding, by: Option<usize>) {
        let nothing = Stream::default();
        let spawn = |this: &mut Self, argv: Vec<Text>| {
            let words: Vec<_> =
                argv.into_iter().map(|word| Arg::new(word, range.clone())).collect();
            this.invoke(Invocation { words: &words, range: &range, input: &nothing, from: &[] })
        };
        match effect {
            Effect::File { kind: Kind::Write, path, content: Some(content), .. } => {
                self.write(
                    &Arg::new(path, range),
                    Stream::text(content, Commands::new()),
                    false,
                    by,
                );
            }
            Effect::File { kind, path, recursive, .. } => {
                self.file(&Arg::new(path, range), Access::new(kind, by).recursive(recursive));
            }
            Effect::Move { from, to } => drop(spawn(self, vec!["mv".into(), from, to])),
            Effect::Exec { argv, cwd } => drop(self.child_shell(|this| {
                this.change_folder(&cwd);
                spawn(this, argv)
            })),
            Effect::Shell { command, cwd } => drop(self.child_shell(|this| {
                this.change_folder(&cwd);
                this.shell_code(&command, None, &range, &nothing)
            })),
            Effect::Fetch { url } => self.fetch(&url, by, &range),
            Effect::Sql { statements } => {
                self.sql(&Arg::new(statements, range), None, Dialect::Standard, by)
            }
            Effect::Dynamic => self.opaque(cause::DYNAMIC, by, Some(&range)),
        }
    }
}

/// Whether there is code, but nothing is known of it.
pub fn is_unknown(code: &str) -> bool {
    code.contains(UNKNOWN) && code.chars().all(|c| c == UNKNOWN || c.is_whitespace())
}

/// The language that a script's `#!` line names. Without one, the shell runs it.
fn tongue_of(script: &str) -> Tongue {
    let Some(line) = script.lines().next().and_then(|line| line.strip_prefix("#!")) else {
        return Tongue::Shell;
    };
    let programs =
        line.split_whitespace().filter_map(|word| catalog::program(path::file_name(word)));
    programs.filter_map(|program| program.tongue()).next().unwrap_or(Tongue::Foreign("other"))
}
