//! One command with its words expanded: records it, and follows what the catalog says it does.

use smallvec::smallvec;

use super::{
    arguments::{self, Arg, span},
    budget::Limit,
    frame::Frame,
    input::{Invocation, Run},
    scoped::Scoped,
    state::Sink,
    status::{Blame, Outcome},
    stream::Stream,
};
use crate::{
    action::{Action, Command, Kind, Reading, cause},
    catalog::{self, Handler, Program, Role},
    limits,
    lower::names::is_plain_variable,
    path,
    stakes::Change,
    text::{Text, UNKNOWN},
};

impl Sink<'_> {
    pub fn invoke(&mut self, invocation: Invocation<'_>) -> Outcome {
        let Some((name, others)) = invocation.words.split_first() else {
            return Outcome::default();
        };
        let is_windows = self.has_windows_paths();
        let slash = name.text.bytes().rposition(|it| it == b'/' || it == b'\\' && is_windows);
        let path = slash.map(|_| self.resolve(&name.text));
        if !name.text[slash.unwrap_or(0)..].contains(UNKNOWN) {
            self.in_lower_case(invocation);
            return self
                .invoke_as(invocation, path.clone(), |this, run| this.executable(&path?, run));
        }
        self.invoke_as(invocation, path, |this, run| {
            this.opaque(cause::DYNAMIC, Some(run.index), Some(&name.range));
            // `"$SHELL" -c CODE` is most likely a shell.
            if let [option, code, ..] = others
                && matches!(option.text.as_str(), "-c" | "-lc" | "-ic" | "-ec")
            {
                let guess = Frame { is_guess: true, is_inner: true, ..this.frame };
                return Some(this.within(guess, |this| this.run_line(code, run)));
            }
            // `$SUDO rm x` runs `rm` whether the variable is empty or names a wrapper.
            let is_known = |next: &Arg| catalog::program(path::file_name(&next.text)).is_some();
            (name.text == "\0" && others.first().is_some_and(is_known))
                .then(|| this.run_words(others, run))
        })
    }

    /// Records the command, whose program is at `path`, and follows it. `open` follows its code.
    pub fn invoke_as(
        &mut self,
        invocation: Invocation<'_>,
        path: Option<Text>,
        open: impl FnOnce(&mut Self, &Run<'_>) -> Option<Outcome>,
    ) -> Outcome {
        let Some(run) = self.record(invocation, path.clone(), 0) else { return Outcome::default() };
        let inner = self.carry_out(&run);
        let inner = open(self, &run).or(inner);
        if run.doubts > 0 && self.frame.reading == Reading::Plain {
            self.with_other_options(&run, path);
        }
        let is_reliable = run.program.is_reliable;
        let is_silent = self.loaders.last() == Some(&run.index) && inner.is_none();
        let mut ran = inner.unwrap_or_else(|| {
            Outcome::printing(if is_reliable {
                Stream::default()
            } else {
                Stream::unknown(smallvec![])
            })
        });
        ran.output.from.extend((!is_silent).then_some(run.index));
        ran.sure.push(run.index);
        match &mut ran.blame {
            Blame::On(commands) => commands.push(run.index),
            Blame::Nothing if is_reliable => {}
            blame => *blame = Blame::On(smallvec![run.index]),
        }
        ran
    }

    pub(super) fn carry_out(&mut self, run: &Run<'_>) -> Option<Outcome> {
        self.readers.described(self, run);
        // On another machine, the folder and variables are set up there.
        let is_away = matches!(run.program.handler, Some(Handler::Remote | Handler::Container));
        let is_relocated = !is_away && (run.has(Role::Folder) || run.has(Role::Env));
        match run.has(Role::DryRun) {
            true => None,
            false if is_relocated => self.relocated(run),
            false => self.follow(run),
        }
    }

    pub(super) fn record<'a>(
        &mut self,
        invocation: Invocation<'a>,
        path: Option<Text>,
        flipped: u32,
    ) -> Option<Run<'a>> {
        let (name, words) = invocation.words.split_first()?;
        // WSL runs Windows programs under their full names.
        let is_windows = self.has_windows_paths() || name.text.ends_with(".exe");
        let folded = is_windows.then(|| windows_name(&name.text));
        let program = folded.as_deref().unwrap_or_else(|| path::file_name(&name.text));
        let entry =
            if is_windows { catalog::windows_program(program) } else { catalog::program(program) };
        let mut command = Command {
            program: program.into(),
            path,
            words: invocation.words.iter().map(|word| word.text.clone()).collect(),
            folder: self.scope.folder(),
            given: invocation.input.given(),
            env: self.scope.environment(),
            via: self.frame.via,
            reading: self.frame.reading,
            variables: invocation.variables.to_vec(),
            from: [invocation.from, &invocation.input.from].concat(),
            ..Command::default()
        };
        // In `sh -c "$(curl ...)"`, what was substituted into the shell is this command.
        if let Some(wrapper) = self.frame.via.filter(|_| program.contains(UNKNOWN)) {
            command.from.extend(
                self.effects.commands.get(wrapper).iter().flat_map(|wrapper| &wrapper.from),
            );
        }
        let copied = command.env.iter().map(|(_, value)| 1 + value.len() / limits::STEP_BYTES);
        if !self.spend(1 + words.len() + copied.sum::<usize>() + command.from.len()) {
            return None;
        }
        let parsed =
            arguments::parse(entry.unwrap_or(&Program::UNKNOWN), words, flipped, &mut command);
        let index = self.effects.commands.len();
        if !self.loaders.is_empty() && prints_variables(&command) {
            command.from.extend(&self.loaders);
        }
        self.vet(&command, invocation);
        self.effects.commands.push(command);
        self.outlets.push(self.frame.outlet);
        if let Some(spelt) = &mut self.effects.spelt {
            let words = invocation.words.iter().map(|word| (word.text.clone(), word.range.clone()));
            spelt.words.push(words.collect());
        }
        let unresolved = invocation.words.iter().any(|word| word.text.contains(UNKNOWN));
        self.push(Action {
            unresolved,
            ..self.action(Kind::Exec, program, Some(index), invocation.range)
        });
        Some(Run { invocation, index, parsed })
    }

    /// Follows a command that is told to work in another folder, or with more variables.
    fn relocated(&mut self, run: &Run<'_>) -> Option<Outcome> {
        self.isolated(|this| {
            this.move_in(run);
            this.follow(run)
        })
    }

    /// Takes on the folder and the variables that the options of `run` give.
    pub fn move_in(&mut self, run: &Run<'_>) {
        run.values(Role::Folder).for_each(|folder| self.change_folder(&folder.text));
        for pair in run.values(Role::Env) {
            self.export_pair(&pair.text);
        }
    }

    /// `None` if nothing is known of the command's output, nor of any command that it runs.
    fn follow(&mut self, run: &Run<'_>) -> Option<Outcome> {
        self.note_repository(run);
        if run.program.operands.is_empty() && run.roles.is_empty() && run.program.handler.is_none()
        {
            return None;
        }
        for (role, value) in &run.roles {
            self.touch(*role, value, run);
        }
        for (index, operand) in run.operands.iter().enumerate() {
            let role = run.role_at(index);
            self.even_if_spent(Some(&operand.text), |this| this.touch(role, operand, run));
        }
        match run.program.handler {
            Some(handler) => self.readers.program(self, handler, run),
            None => self.hand_on(run),
        }
    }

    /// Follows `run` as a command that has `handler` would be.
    pub fn follow_as(&mut self, handler: Handler, run: &Run<'_>) -> Option<Outcome> {
        self.readers.program(self, handler, run)
    }

    /// The effect that a word has by its role alone.
    fn touch(&mut self, role: Role, word: &Arg, run: &Run<'_>) {
        let is_edited = run.has(Role::InPlace);
        match role {
            _ if word.text == "-" => {}
            Role::Read | Role::PatternFile => self.file(word, run.deep_access(Kind::Read)),
            Role::Edit if !is_edited => self.file(word, run.deep_access(Kind::Read)),
            Role::Edit | Role::Write => self.file(word, run.deep_access(Kind::Write)),
            Role::Replace => self.file(word, run.access(Kind::Write).changing(Change::Replaces)),
            Role::Delete => self.file(word, run.deep_access(Kind::Delete)),
            Role::Url => self.fetch(&word.text, Some(run.index), &word.range),
            _ => {}
        }
    }

    /// Runs the command or line of shell code that a wrapper is given.
    pub fn hand_on(&mut self, run: &Run<'_>) -> Option<Outcome> {
        if let Some(program) = run.value(Role::Module) {
            return Some(self.run_words(&[std::slice::from_ref(program), run.rest].concat(), run));
        }
        let mut ran = None;
        for line in run.values(Role::Line).chain(run.all(Role::EachLine)) {
            ran = Some(self.run_line(line, run));
        }
        match run.role_at(run.operands.len()) {
            _ if run.rest.is_empty() => ran,
            Role::Line => Some(self.run_line(&Arg::joined(run.rest), run)),
            Role::Command | Role::AfterDashes => Some(self.run_words(run.rest, run)),
            // An option has taken the place of the operand before the command.
            Role::Plain if run.dashes.is_some() => Some(self.run_words(run.rest, run)),
            _ => ran,
        }
    }

    /// Runs `words`, which may start with variables to set, as a command inside that of `run`.
    pub fn run_words(&mut self, words: &[Arg], run: &Run<'_>) -> Outcome {
        self.run_words_on(words, run.invocation.input, run)
    }

    pub fn run_words_on(&mut self, mut words: &[Arg], input: &Stream, run: &Run<'_>) -> Outcome {
        if self.frame.depth == limits::NESTING - 8 {
            words = self.without_excess_wrappers(words);
        }
        let mut inner = |this: &mut Self| {
            while words.first().is_some_and(|word| word.text == "-" || this.export_pair(&word.text))
            {
                words.split_off_first();
            }
            let range = span(words);
            let shell = run.invocation.shell.filter(|_| run.program.is_in_shell);
            this.invoke(Invocation {
                words,
                range: &range,
                input,
                from: run.invocation.from,
                variables: run.invocation.variables,
                shell,
            })
        };
        self.via(
            run,
            |this| if run.program.is_in_shell { inner(this) } else { this.isolated(inner) },
        )
    }

    /// `words` from their last wrapper on, if they have too many for the levels that are left.
    fn without_excess_wrappers<'w>(&mut self, words: &'w [Arg]) -> &'w [Arg] {
        let wraps = |word: &Arg| {
            catalog::program(&word.text).is_some_and(|it| it.operands.contains(&Role::Command))
        };
        if self.frame.depth + words.iter().filter(|word| wraps(word)).count() <= limits::NESTING {
            return words;
        }
        self.fail(Limit::Nesting);
        words.iter().rposition(wraps).and_then(|last| words.get(last..)).unwrap_or(words)
    }

    /// Runs `line` in a new shell inside the command of `run`.
    pub fn run_line(&mut self, line: &Arg, run: &Run<'_>) -> Outcome {
        self.via(run, |this| {
            this.child_process(|this| {
                this.shell_line(&line.text, &line.range, run.invocation.input)
            })
        })
    }

    pub fn has_flag(&self, run: &Run<'_>, name: &str) -> bool {
        self.flag_value(run, name).is_some()
    }

    /// The last value of an option, which is empty for a switch.
    pub fn flag_value(&self, run: &Run<'_>, name: &str) -> Option<Text> {
        let flags = &self.effects.commands.get(run.index)?.flags;
        let flag = flags.iter().rfind(|flag| flag.is_spelt(name))?;
        Some(flag.value.clone().unwrap_or_default())
    }

    /// Notes that the command of `run` sets variables whose names are not known.
    pub fn load_variables(&mut self, run: &Run<'_>) {
        if self.loaders.len() < limits::READINGS {
            self.loaders.push(run.index);
        }
    }

    /// Gives the HTTP method to each `fetch` of the command of `run`.
    pub fn set_method(&mut self, run: &Run<'_>, method: &str) {
        let since = self.effects.actions.iter_mut().rev();
        let own = since.take_while(|it| it.kind != Kind::Exec);
        for action in own.filter(|it| it.kind == Kind::Fetch && it.by == Some(run.index)) {
            action.method = Some(method.to_uppercase().into());
        }
    }

    /// The record of the command of `run`, for a program that reads its own arguments.
    pub fn command_mut(&mut self, run: &Run<'_>) -> Option<&mut Command> {
        self.effects.commands.get_mut(run.index)
    }

    /// Notes that the actions so far that follow `commands` run only if those succeeded.
    pub fn assure(&mut self, commands: &[usize]) {
        let until = self.effects.actions.len();
        for index in commands {
            if let Some(command) = self.effects.commands.get_mut(*index) {
                command.status.assured_until = until;
            }
        }
    }

    /// Notes that the status of `ran` is the call's.
    pub fn share_status(&mut self, ran: &Outcome) {
        for index in &ran.sure {
            if let Some(command) = self.effects.commands.get_mut(*index) {
                command.status.shares_success = true;
            }
        }
        let Blame::On(blamed) = &ran.blame else { return };
        for index in blamed {
            if let Some(command) = self.effects.commands.get_mut(*index) {
                command.status.shares_failure = true;
            }
        }
    }
}

/// The name of a program on Windows, which ignores its case and its extension.
fn windows_name(spelt: &str) -> Text {
    let name = spelt.rsplit(['/', '\\']).next().unwrap_or(spelt);
    let lower = name.to_lowercase();
    let stem = [".exe", ".cmd", ".bat", ".com"]
        .iter()
        .find_map(|it| lower.strip_suffix(it))
        .unwrap_or(&lower);
    let is_known =
        catalog::windows_program(stem).is_some() || lower.ends_with(".exe") || stem == lower;
    if is_known { stem } else { name }.into()
}

/// Whether `command` prints a variable that may have been loaded from a file and hold a secret.
fn prints_variables(command: &Command) -> bool {
    let any_is_loaded = |names: &[Text]| !names.iter().all(|name| is_plain_variable(name));
    match command.program.as_str() {
        "echo" | "printf" | "cat" => any_is_loaded(&command.variables),
        "printenv" if !command.operands.is_empty() => any_is_loaded(&command.operands),
        _ => catalog::lists_environment(command),
    }
}
