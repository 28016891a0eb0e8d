//! One simple command: its assignments and redirections, and the function or alias that it names.

use std::rc::Rc;

use compact_str::format_compact;

use super::{
    Calling,
    expand::Sources,
    jumps::Jump,
    scope::{Function, POSITIONAL, Value, alias_key, function_key},
    status::Ran,
    tree::{Redirect, Redirection, Simple},
};
use crate::{
    action::{Kind, cause},
    limits,
    lower::{
        Frame, Limit, Lowering,
        arguments::Arg,
        files::Access,
        invoke::Invocation,
        stream::{Commands, Stream},
    },
    path,
    text::{Text, WILD},
};

impl Lowering<'_> {
    pub(super) fn simple(&mut self, simple: &Simple, input: &Stream) -> Ran {
        let mut sources = Sources::new(input);
        let words = self.expand_words(&simple.words, &mut sources);
        let from = sources.from;
        if !self.shell.landings.is_empty() {
            self.jump(simple);
        }
        self.redirected(&simple.redirects, input, !words.is_empty(), |this, input| {
            let invocation = Invocation { words: &words, range: &simple.range, input, from: &from };
            if simple.declares {
                this.declare(simple, invocation)
            } else if words.is_empty() {
                this.without_command(simple, input)
            } else if simple.assignments.is_empty() {
                this.named(invocation)
            } else {
                this.with_assignments(simple, invocation)
            }
        })
    }

    fn without_command(&mut self, simple: &Simple, input: &Stream) -> Ran {
        for assignment in &simple.assignments {
            self.assign(assignment, input);
        }
        // `$(< file)` is `$(cat file)`.
        let prints =
            self.frame.captured && simple.assignments.is_empty() && simple.words.is_empty();
        Ran::printing(if prints { input.clone() } else { Stream::default() })
    }

    fn with_assignments(&mut self, simple: &Simple, invocation: Invocation<'_>) -> Ran {
        let mut saved = Vec::new();
        for assignment in &simple.assignments {
            saved.push(self.shell.scope.save(&assignment.name));
            self.assign(assignment, invocation.input);
            self.export(&assignment.name);
        }
        let ran = self.named(invocation);
        for (name, binding) in saved.into_iter().rev() {
            self.shell.scope.put(&name, binding);
        }
        ran
    }

    pub(super) fn export(&mut self, name: &str) {
        if self.spend(self.shell.scope.export_count() / 16) && self.settle() {
            self.shell.scope.export(name);
        }
    }

    /// Runs what the first word names: an alias, a function or a program.
    fn named(&mut self, invocation: Invocation<'_>) -> Ran {
        let Some((name, arguments)) = invocation.words.split_first() else { return Ran::default() };
        // A wildcard in its name may stand for any program.
        let is_wild =
            |name: &str| name.contains([WILD, '?']) || name.contains('[') && name.contains(']');
        if name.is_pattern && is_wild(path::file_name(&name.text)) {
            self.opaque(cause::DYNAMIC, self.frame.via, Some(&name.range));
        }
        if self.shell.scope.is_empty() {
            return self.invoke(invocation);
        }
        // Whether aliases are expanded depends on the shell, so both readings are judged.
        let key = alias_key(&name.text);
        if let Some(Value::Text(alias)) = self.bound(&key) {
            self.subshell(|this| {
                this.shell.scope.set(&key, Value::Unset);
                this.set_positional(arguments, invocation.from);
                let code = format_compact!("{alias} \"$@\"");
                this.nested(|this| this.shell_code(&code, None, &name.range, invocation.input))
            });
        }
        match self.bound(&function_key(&name.text)) {
            Some(Value::Function(function)) => {
                self.nested(|this| this.call_function(&function, arguments, invocation))
            }
            _ => self.invoke(invocation),
        }
    }

    pub fn set_positional(&mut self, arguments: &[Arg], from: &[usize]) {
        let words = arguments.iter().map(|argument| argument.text.clone()).collect();
        self.shell.scope.set_from(POSITIONAL, Value::List(Rc::new(words)), from.into());
    }

    fn call_function(
        &mut self,
        function: &Function,
        arguments: &[Arg],
        call: Invocation<'_>,
    ) -> Ran {
        // Recursion is followed once, or for as long as it uses up its arguments.
        let is_same = |calling: &&Calling| Rc::ptr_eq(&calling.body, &function.body);
        let mut running = self.shell.calls.iter().rev().filter(is_same);
        if let (Some(last), Some(_)) = (running.next(), running.next())
            && arguments.len() >= last.arguments
        {
            // With no branch between the two calls, it has no way out.
            if last.branches >= self.frame.branches {
                self.fail(Limit::Nesting);
            }
            return Ran::unclear(Stream::unknown(Commands::new()));
        }
        self.spend(limits::ENTRY_STEPS);
        let (body, branches) = (function.body.clone(), self.frame.branches);
        self.shell.calls.push(Calling { body, branches, arguments: arguments.len() });
        let outer = self.shell.locals.replace(vec![self.shell.scope.save(POSITIONAL)]);
        let traps = self.shell.traps.len();
        self.set_positional(arguments, call.from);
        let frame = Frame { code: function.code, ..self.frame };
        let ran = self.within(frame, |this| {
            this.landing(Jump::Return, |this| this.walk(&function.body, call.input))
        });
        let locals = std::mem::replace(&mut self.shell.locals, outer).unwrap_or_default();
        // A trap may name the function's own variables, which end here.
        if locals.len() > 1 {
            self.run_traps(traps);
        }
        for (name, binding) in locals.into_iter().rev() {
            self.shell.scope.put(&name, binding);
        }
        self.shell.calls.pop();
        ran
    }

    /// Calls `run` with the input that `redirects` give, and sends its output where they say.
    /// If `is_command`, the first command that `run` finds is the cause of those actions.
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        input: &Stream,
        is_command: bool,
        run: impl FnOnce(&mut Self, &Stream) -> Ran,
    ) -> Ran {
        if redirects.is_empty() {
            return run(self, input);
        }
        let (given, files) = self.open_redirects(redirects, input);
        let is_output =
            |redirect: &Redirect| redirect.descriptor == 1 && redirect.kind != Redirection::Read;
        let is_saved =
            |(redirect, path): &(&Redirect, Arg)| is_output(redirect) && path.text != "/dev/null";
        let frame =
            Frame { captured: self.frame.captured || files.iter().any(is_saved), ..self.frame };
        let first = self.effects.commands.len();
        let mut ran = self.within(frame, |this| run(this, given.as_ref().unwrap_or(input)));
        let by = (is_command && first < self.effects.commands.len()).then_some(first);
        let is_sent =
            |(redirect, path): &(&Redirect, Arg)| is_output(redirect) && path.text != "/dev/stdout";
        let last = files.iter().rposition(is_sent);
        for (index, (redirect, path)) in files.iter().enumerate() {
            if matches!(redirect.kind, Redirection::Read | Redirection::Update) {
                self.file(path, Access::new(Kind::Read, by));
            }
            if Some(index) == last {
                let output = std::mem::take(&mut ran.output);
                self.write(path, output, redirect.kind == Redirection::Append, by);
            } else if redirect.kind != Redirection::Read {
                self.file(path, Access::new(Kind::Write, by));
            }
        }
        ran
    }

    /// The input that `redirects` give, and the files that they name.
    fn open_redirects<'r>(
        &mut self,
        redirects: &'r [Redirect],
        outer: &Stream,
    ) -> (Option<Stream>, Vec<(&'r Redirect, Arg)>) {
        let (mut input, mut files) = (None, Vec::new());
        for redirect in redirects {
            let (mut sources, mut opened) = (Sources::new(outer), None);
            if redirect.kind == Redirection::Text {
                let text = self.expand_text(&redirect.word, &mut sources);
                opened = Some(Stream::text(text.as_str(), sources.from));
            } else {
                for mut path in
                    self.expand_words(std::slice::from_ref(&redirect.word), &mut sources)
                {
                    let is_descriptor =
                        |text: &Text| text.bytes().all(|b| b.is_ascii_digit() || b == b'-');
                    if redirect.kind == Redirection::Duplicate
                        && (redirect.descriptor == 0 || is_descriptor(&path.text))
                    {
                        let is_moved =
                            redirect.descriptor == 0 && path.text != "0" && path.text != "-";
                        opened = is_moved.then(|| self.descriptor(&path.text));
                    } else if !path.text.is_empty() {
                        // The command may change folder before the file is judged.
                        path.text = self.resolve(&path.text);
                        if matches!(redirect.kind, Redirection::Read | Redirection::Update) {
                            opened = Some(self.contents(&path.text));
                        }
                        files.push((redirect, path));
                    }
                }
            }
            match (opened, redirect.descriptor) {
                (Some(stream), 0) => input = Some(stream),
                (Some(stream), number) => {
                    drop(self.written.insert(format_compact!("/dev/fd/{number}"), stream))
                }
                (None, _) => {}
            }
        }
        (input, files)
    }

    /// What can be read from the descriptor `number`.
    pub(super) fn descriptor(&mut self, number: &str) -> Stream {
        let name = format_compact!("/dev/fd/{number}");
        match self.written.contains_key(&name) {
            true => self.contents(&name),
            false => Stream::unknown(Commands::new()),
        }
    }
}
