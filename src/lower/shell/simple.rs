//! One simple command: its assignments and redirections, and the function or alias that it names.

use std::{cell::Cell, rc::Rc};

use compact_str::format_compact;

use super::{
    expand::Sources,
    state::{ALLEXPORT, Jump, Shell, alias_key, function_key},
    tree::{Assignment, Node, Redirect, Redirection, Simple},
};
use crate::{
    action::{Kind, cause},
    lower::{
        names::is_secret,
        sink::{
            Access, Arg, Frame, Function, Invocation, Outcome, Outlet, POSITIONAL, Scoped, Stream,
            Value, unknown,
        },
    },
    path,
    stakes::Change,
    text::{Text, WILD},
};

/// What a command's redirections come to.
struct Opened<'r> {
    /// Its input, if they give one.
    given: Option<Stream>,
    /// The variables from outside the call that are in that input.
    variables: Vec<Text>,
    files: Vec<(&'r Redirect, Arg)>,
    outlet: Outlet,
}

impl Shell<'_, '_> {
    pub(super) fn simple(&mut self, simple: &Simple, input: &Stream) -> Outcome {
        let mut sources = Sources::new(input);
        let words = self.expand_words(&simple.words, &mut sources);
        let Sources { from, inherited: mut variables, .. } = sources;
        if !self.state.landings.is_empty() {
            self.jump(simple);
        }
        self.redirected(&simple.redirects, input, !words.is_empty(), |this, input, more| {
            variables.extend(more);
            let invocation = Invocation {
                from: &from,
                variables: &variables,
                ..Invocation::new(&words, &simple.range, input)
            };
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

    fn without_command(&mut self, simple: &Simple, input: &Stream) -> Outcome {
        for assignment in &simple.assignments {
            self.sink.note_assignment(&assignment.name);
            self.assign(assignment, input);
        }
        // `$(< file)` is `$(cat file)`.
        let prints =
            self.sink.frame.captured && simple.assignments.is_empty() && simple.words.is_empty();
        Outcome::printing(if prints { input.clone() } else { Stream::default() })
    }

    #[inline(never)]
    fn with_assignments(&mut self, simple: &Simple, invocation: Invocation<'_>) -> Outcome {
        let mut saved = Vec::new();
        for assignment in &simple.assignments {
            saved.push(self.sink.scope.save(&assignment.name));
            self.assign(assignment, invocation.input);
            self.sink.export(&assignment.name);
        }
        let ran = self.named(invocation);
        for (name, binding) in saved.into_iter().rev() {
            self.sink.scope.put(&name, binding);
        }
        ran
    }

    /// Runs what the first word names: an alias, a function or a program.
    fn named(&mut self, invocation: Invocation<'_>) -> Outcome {
        let Some((name, arguments)) = invocation.words.split_first() else {
            return Outcome::default();
        };
        // A wildcard in its name may stand for any program.
        let is_wild =
            |name: &str| name.contains([WILD, '?']) || name.contains('[') && name.contains(']');
        if name.is_pattern && is_wild(path::file_name(&name.text)) {
            self.sink.opaque(cause::DYNAMIC, self.sink.frame.via, Some(&name.range));
        }
        if self.sink.scope.is_empty() {
            return self.invoke(invocation);
        }
        // Whether aliases are expanded depends on the shell, so both readings are judged.
        let key = alias_key(&name.text);
        if let Some(Value::Text(alias)) = self.sink.bound(&key) {
            self.subshell(|this| {
                this.sink.scope.set(&key, Value::Unset);
                this.sink.set_positional(arguments, invocation.from);
                let code = format_compact!("{alias} \"$@\"");
                this.nested(|this| this.shell_code(&code, None, &name.range, invocation.input))
            });
        }
        match self.sink.bound(&function_key(&name.text)) {
            Some(Value::Function(function)) => {
                let call = |this: &mut Self| this.call_function(&function, arguments, invocation);
                self.nested(|this| this.as_function(&function, arguments.len(), call))
            }
            _ => self.invoke(invocation),
        }
    }

    fn call_function(
        &mut self,
        function: &Function,
        arguments: &[Arg],
        call: Invocation<'_>,
    ) -> Outcome {
        let Some(body) = function.body.downcast_ref::<Node>() else { return Outcome::default() };
        let outer = self.state.locals.replace(vec![self.sink.scope.save(POSITIONAL)]);
        let traps = self.state.traps.len();
        self.sink.set_positional(arguments, call.from);
        let frame = Frame { code: function.code, ..self.sink.frame };
        let ran = self
            .within(frame, |this| this.landing(Jump::Return, |this| this.walk(body, call.input)));
        let locals = std::mem::replace(&mut self.state.locals, outer).unwrap_or_default();
        // A trap may name the function's own variables, which end here.
        if locals.len() > 1 {
            self.run_traps(traps);
        }
        for (name, binding) in locals.into_iter().rev() {
            self.sink.scope.put(&name, binding);
        }
        ran
    }

    /// Calls `run` with the input that `redirects` give, and sends its output where they say.
    /// It is also given the variables from outside the call that are in that input.
    /// If `is_command`, the first command that `run` finds is the cause of those actions.
    pub(super) fn redirected(
        &mut self,
        redirects: &[Redirect],
        input: &Stream,
        is_command: bool,
        run: impl FnOnce(&mut Self, &Stream, Vec<Text>) -> Outcome,
    ) -> Outcome {
        if redirects.is_empty() {
            return run(self, input, Vec::new());
        }
        let Opened { given, variables, files, outlet } = self.open_redirects(redirects, input);
        let is_output =
            |redirect: &Redirect| redirect.descriptor == 1 && redirect.kind != Redirection::Read;
        let is_saved =
            |(redirect, path): &(&Redirect, Arg)| is_output(redirect) && path.text != "/dev/null";
        let frame = Frame {
            captured: self.sink.frame.captured || files.iter().any(is_saved),
            outlet,
            ..self.sink.frame
        };
        let first = self.sink.effects().commands.len();
        let mut ran =
            self.within(frame, |this| run(this, given.as_ref().unwrap_or(input), variables));
        let by = (is_command && first < self.sink.effects().commands.len()).then_some(first);
        let access = |kind| Access { redirected: true, ..Access::new(kind, by) };
        let is_sent =
            |(redirect, path): &(&Redirect, Arg)| is_output(redirect) && path.text != "/dev/stdout";
        let last = files.iter().rposition(is_sent);
        for (index, (redirect, path)) in files.iter().enumerate() {
            if matches!(redirect.kind, Redirection::Read | Redirection::Update) {
                self.sink.file(path, access(Kind::Read));
            }
            let write = access(Kind::Write).changing(match redirect.kind {
                Redirection::Append => Change::Appends,
                Redirection::Update => Change::Plain,
                _ => Change::Replaces,
            });
            if Some(index) == last {
                let output = std::mem::take(&mut ran.output);
                self.sink.put(path, output, write);
            } else if redirect.kind != Redirection::Read {
                self.sink.file(path, write);
            }
        }
        ran
    }

    fn open_redirects<'r>(&mut self, redirects: &'r [Redirect], outer: &Stream) -> Opened<'r> {
        let (mut input, mut files, mut variables) = (None, Vec::new(), Vec::new());
        let mut outlet = self.sink.frame.outlet;
        for redirect in redirects {
            let (mut sources, mut opened) = (Sources::new(outer), None);
            if redirect.kind == Redirection::Text {
                let text = self.expand_text(&redirect.word, &mut sources);
                self.sink.spell_text(&text, &redirect.word.range);
                variables.append(&mut sources.inherited);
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
                        if redirect.descriptor == 1 && path.text != "1" {
                            outlet = Outlet::Conversation;
                        }
                        let is_moved =
                            redirect.descriptor == 0 && path.text != "0" && path.text != "-";
                        opened = is_moved.then(|| self.sink.descriptor(&path.text));
                    } else if !path.text.is_empty() {
                        // The command may change folder before the file is judged.
                        path.text = self.sink.resolve(&path.text);
                        if matches!(redirect.kind, Redirection::Read | Redirection::Update) {
                            opened = Some(self.sink.contents(&path.text));
                        }
                        if redirect.descriptor == 1 && redirect.kind != Redirection::Read {
                            outlet = Outlet::to(&path.text);
                        }
                        files.push((redirect, path));
                    }
                }
            }
            match (opened, redirect.descriptor) {
                (Some(stream), 0) => input = Some(stream),
                (Some(stream), number) => drop(self.sink.open_descriptor(number, stream)),
                (None, _) => {}
            }
        }
        Opened { given: input, variables, files, outlet }
    }

    /// Runs a program or a builtin. The sink finds the builtins, even behind `command` or `time`.
    pub(super) fn invoke(&mut self, invocation: Invocation<'_>) -> Outcome {
        let lent = Cell::new(std::mem::take(&mut self.state));
        let ran = self.sink.invoke(Invocation { shell: Some(&lent), ..invocation });
        self.state = lent.into_inner();
        ran
    }

    pub(super) fn assign(&mut self, assignment: &Assignment, input: &Stream) {
        let name = assignment.name.as_str();
        let mut sources = Sources::new(input);
        let index = assignment.subscript.as_ref().map(|word| self.expand_text(word, &mut sources));
        index.iter().for_each(|text| self.sink.note_arithmetic(text));
        let mut words = Vec::new();
        for word in &assignment.words {
            if assignment.is_array {
                let fields = self.expand_words(std::slice::from_ref(word), &mut sources);
                words.extend(fields.into_iter().map(|field| field.text));
            } else {
                words.push(self.expand_text(word, &mut sources));
            }
        }
        let is_element = index.is_some();
        let keeps = (assignment.appends || is_element) && self.sink.scope.get(name).is_some();
        let old = keeps.then(|| self.sink.list(name)).flatten().unwrap_or_default();
        if !self.sink.spend(old.len() / 4) || !self.sink.take_step() {
            return;
        }
        let index =
            index.and_then(|index| index.parse::<usize>().ok()).filter(|index| *index < old.len());
        let value = if let Some(index) = index.filter(|_| !assignment.appends) {
            let mut list = old.to_vec();
            list.splice(index..=index, words);
            Value::List(Rc::new(list))
        } else if assignment.is_array || is_element {
            Value::List(Rc::new(old.iter().cloned().chain(words).collect()))
        } else if self.sink.frame.from_disk && is_secret(name) {
            Value::Text(unknown())
        } else {
            Value::Text(old.first().into_iter().chain(&words).map(Text::as_str).collect())
        };
        self.sink.scope.set_from(name, value, sources.from);
        if let [origin] = sources.unknown.as_slice() {
            self.sink.scope.derive(name, origin);
        }
        if self.sink.scope.is_on(ALLEXPORT) {
            self.sink.export(name);
        }
    }
}
