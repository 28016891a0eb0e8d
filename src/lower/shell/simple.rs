//! One simple command: its assignments and redirections, and the function or alias that it names.

use std::rc::Rc;

use compact_str::format_compact;

use super::{
    scope::{Function, POSITIONAL, Value, alias_key, function_key},
    status::Ran,
    tree::{Redirect, Redirection, Simple},
};
use crate::{
    action::Kind,
    lower::{
        Frame, Lowering,
        arguments::Arg,
        files::Access,
        invoke::Invocation,
        stream::{Commands, Stream},
    },
    text::Text,
};

impl Lowering<'_> {
    pub(super) fn simple(&mut self, simple: &Simple, input: &Stream) -> Ran {
        let mut from = Commands::new();
        let words = self.expand_words(&simple.words, &mut from);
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
            self.assign(assignment);
        }
        // `$(< file)` is `$(cat file)`.
        let prints = self.frame.captured && simple.assignments.is_empty();
        Ran::printing(if prints { input.clone() } else { Stream::default() })
    }

    fn with_assignments(&mut self, simple: &Simple, invocation: Invocation<'_>) -> Ran {
        let mut saved = Vec::new();
        for assignment in &simple.assignments {
            saved.push(self.shell.scope.save(&assignment.name));
            self.assign(assignment);
            self.export(&assignment.name);
        }
        let ran = self.named(invocation);
        for (name, binding) in saved.into_iter().rev() {
            self.shell.scope.put(&name, binding);
        }
        ran
    }

    pub(super) fn export(&mut self, name: &str) {
        if self.spend(self.shell.scope.export_count() / 16) {
            self.shell.scope.export(name);
        }
    }

    /// Runs what the first word names: an alias, a function or a program.
    fn named(&mut self, invocation: Invocation<'_>) -> Ran {
        let Some((name, arguments)) = invocation.words.split_first() else { return Ran::default() };
        if self.shell.scope.is_empty() {
            return self.invoke(invocation);
        }
        // Whether aliases are expanded depends on the shell, so both readings are judged.
        let key = alias_key(&name.text);
        if let Some(Value::Text(alias)) = self.bound(&key) {
            self.subshell(|this| {
                this.shell.scope.set(&key, Value::Unset);
                this.set_positional(arguments, invocation.from);
                this.shell_code(
                    &format_compact!("{alias} \"$@\""),
                    None,
                    &name.range,
                    invocation.input,
                )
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
        // Recursion that has a way out is followed once. Without one, it meets the nesting limit.
        let mut calls =
            self.shell.calls.iter().filter(|(body, _)| Rc::ptr_eq(body, &function.body));
        if calls.nth(1).is_some_and(|(_, branches)| *branches < self.frame.branches) {
            return Ran::unclear(Stream::unknown(Commands::new()));
        }
        self.shell.calls.push((function.body.clone(), self.frame.branches));
        let outer = self.shell.locals.replace(vec![self.shell.scope.save(POSITIONAL)]);
        let traps = self.shell.traps.len();
        self.set_positional(arguments, call.from);
        let frame = Frame { code: function.code, ..self.frame };
        let ran = self.within(frame, |this| this.walk(&function.body, call.input));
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
        let (given, files) = self.open_redirects(redirects);
        let is_output =
            |redirect: &Redirect| redirect.is_standard && redirect.kind != Redirection::Read;
        let is_saved =
            |(redirect, path): &(&Redirect, Arg)| is_output(redirect) && path.text != "/dev/null";
        let frame =
            Frame { captured: self.frame.captured || files.iter().any(is_saved), ..self.frame };
        let first = self.effects.commands.len();
        let mut ran = self.within(frame, |this| run(this, given.as_ref().unwrap_or(input)));
        let by = (is_command && first < self.effects.commands.len()).then_some(first);
        for (redirect, path) in &files {
            if redirect.kind == Redirection::Read {
                self.file(path, Access::new(Kind::Read, by));
            } else if is_output(redirect) && path.text != "/dev/stdout" {
                let output = std::mem::take(&mut ran.output);
                self.write(path, output, redirect.kind == Redirection::Append, by);
            } else {
                self.file(path, Access::new(Kind::Write, by));
            }
        }
        ran
    }

    /// The input that `redirects` give, and the files that they name.
    fn open_redirects<'r>(
        &mut self,
        redirects: &'r [Redirect],
    ) -> (Option<Stream>, Vec<(&'r Redirect, Arg)>) {
        let (mut input, mut files) = (None, Vec::new());
        for redirect in redirects {
            let mut from = Commands::new();
            if redirect.kind == Redirection::Text {
                let text = self.expand_text(&redirect.word, &mut from);
                if redirect.is_standard {
                    input = Some(Stream::text(text.as_str(), from));
                }
                continue;
            }
            for mut path in self.expand_words(std::slice::from_ref(&redirect.word), &mut from) {
                let is_descriptor =
                    |text: &Text| text.bytes().all(|b| b.is_ascii_digit() || b == b'-');
                if path.text.is_empty()
                    || redirect.kind == Redirection::Duplicate && is_descriptor(&path.text)
                {
                    continue;
                }
                // The command may change folder before the file is judged.
                path.text = self.resolve(&path.text);
                if redirect.kind == Redirection::Read && redirect.is_standard {
                    input = Some(self.contents(&path.text));
                }
                files.push((redirect, path));
            }
        }
        (input, files)
    }
}
