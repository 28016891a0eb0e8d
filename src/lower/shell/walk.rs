//! Follows the control flow of shell code: lists, pipes, branches and loops.

use super::{
    existence::Probe,
    expand::Sources,
    state::{ERREXIT, Jump, PIPEFAIL, Shell, function_key},
    tree::{Branch, Link, Node, Word},
};
use crate::{
    action::cause,
    limits,
    lower::sink::{
        Blame, Commands, Frame, Function, Outcome, Outlet, POSITIONAL, Scoped, Shapes, Stream,
        Value, unknown,
    },
    text::{Text, UNKNOWN},
};

impl Shell<'_, '_> {
    pub(super) fn walk(&mut self, node: &Node, input: &Stream) -> Outcome {
        // The members of a list may yet be owed some of the reserve.
        if !self.sink.take_step() && !matches!(node, Node::List(_) | Node::Chain(_)) {
            return Outcome::default();
        }
        match node {
            Node::Simple(simple) => self.each_reading(|this| this.simple(simple, input)),
            Node::List(nodes) => self.sequence(nodes, input),
            Node::Chain(links) => self.chain(links, input),
            Node::Pipeline(stages) => self.pipeline(stages, input),
            Node::OverLimit(limit) => {
                self.sink.fail(limit);
                Outcome::unclear(Stream::unknown(Commands::new()))
            }
            Node::Guess(node) => self
                .within(Frame { is_guess: true, ..self.sink.frame }, |this| this.walk(node, input)),
            Node::Branches(branches) => self.nested(|this| this.branches(branches, input)),
            _ => self.nested(|this| this.compound(node, input)),
        }
    }

    /// Walks one member of a list or chain with `walk`, whatever those before it have cost.
    fn member(&mut self, node: &Node, walk: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let code = self.sink.frame.code.filter(|_| self.sink.is_spent());
        let code = code.and_then(|code| self.sink.effects().codes.get(code));
        let code = code.map(|code| code.text.clone());
        let text = match (node, &code) {
            (Node::Simple(simple), Some(code)) if simple.redirects.is_empty() => {
                code.get(simple.range.clone())
            }
            _ => None,
        };
        self.even_if_spent(text, walk)
    }

    #[inline(never)]
    fn compound(&mut self, node: &Node, input: &Stream) -> Outcome {
        match node {
            Node::Not(node) => Outcome::unclear(self.tested(node, input).output),
            Node::Background(node) => {
                Outcome::printing(self.subshell(|this| this.walk(node, input)).output)
            }
            Node::Subshell(node) => self.subshell(|this| this.walk(node, input)),
            Node::Redirected(node, redirects) => self.each_reading(|this| {
                this.redirected(redirects, input, false, |this, input, _| this.walk(node, input))
            }),
            Node::For { name, words, body } => {
                self.each_reading(|this| this.for_loop(name, words.as_deref(), body, input))
            }
            Node::While { test, body } => {
                self.landing(Jump::Break, |this| this.while_loop(test, body, input))
            }
            Node::Function { name, body } => {
                self.sink.note_hazard(name, "is a function, which may take a program's place");
                let function = Function { body: body.clone(), code: self.sink.frame.code };
                self.sink.scope.set(&function_key(name), Value::Function(function));
                // Bash calls this one itself.
                if name == "command_not_found_handle" {
                    self.subshell(|this| this.perhaps(body, input, false));
                }
                Outcome::default()
            }
            Node::Test(word) => self.each_reading(|this| {
                this.state.condition = this.expand_text(word, &mut Sources::new(input));
                this.note_condition();
                Outcome::unclear(Stream::default())
            }),
            Node::Unreadable(..) if self.sink.frame.is_guess => Outcome::unclear(Stream::default()),
            Node::Unreadable(range, error) => {
                // With the unknown parts filled in, it may well parse.
                let code =
                    self.sink.frame.code.and_then(|code| self.sink.effects().codes.get(code));
                let is_partial =
                    code.is_some_and(|code| code.from.is_some() && code.text.contains(UNKNOWN));
                let cause = if is_partial { cause::DYNAMIC } else { cause::SYNTAX };
                if let Some(error) = error.as_ref().filter(|_| !is_partial) {
                    self.sink.note_syntax_error(range, error.at, &error.message);
                }
                self.sink.opaque(cause, self.sink.frame.via, Some(range));
                Outcome::unclear(Stream::unknown(Commands::new()))
            }
            _ => self.walk(node, input),
        }
    }

    /// Notes what may be harmful in the last `[[ ]]` or `(( ))`, whose words are run together.
    fn note_condition(&mut self) {
        let text = &self.state.condition;
        let compares =
            ["-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v"].iter().any(|it| text.contains(it));
        if compares || text.starts_with('(') {
            self.sink.note_arithmetic(text);
        }
        let outside = text.replace(&*self.sink.call.workspace.root, ".");
        let tests_a_path =
            |it: &[u8]| it[0] == b'-' && it[1].is_ascii_alphabetic() && b"/~".contains(&it[2]);
        if outside.contains("..") || outside.as_bytes().windows(3).any(tests_a_path) {
            self.sink.note_hazard(text, "may test a path outside the project");
        }
    }

    /// Runs `run` in a copy of the shell, whose changes are then forgotten.
    #[inline(never)]
    pub(super) fn subshell<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let (traps, landings) = (self.state.traps.len(), std::mem::take(&mut self.state.landings));
        let ran = self.isolated(|this| {
            let ran = run(this);
            this.run_traps(traps);
            ran
        });
        self.state.landings = landings;
        ran
    }

    /// What `node` prints when it is substituted.
    pub(super) fn substitute(&mut self, node: &Node, input: &Stream) -> Stream {
        let frame = Frame { captured: true, outlet: Outlet::Commands, ..self.sink.frame };
        let run = |this: &mut Self| this.subshell(|this| this.walk(node, input));
        self.nested(|this| this.within(frame, run)).output
    }

    /// Runs code whose failure is looked at, and so does not end the shell under `set -e`.
    fn tested(&mut self, node: &Node, input: &Stream) -> Outcome {
        self.within(Frame { tested: true, ..self.sink.frame }, |this| this.walk(node, input))
    }

    /// Runs code that may not be reached.
    fn perhaps(&mut self, node: &Node, input: &Stream, tested: bool) -> Outcome {
        let tested = tested || self.sink.frame.tested;
        let frame = Frame { tested, branches: self.sink.frame.branches + 1, ..self.sink.frame };
        self.within(frame, |this| this.walk(node, input))
    }

    fn sequence(&mut self, nodes: &[Node], input: &Stream) -> Outcome {
        let mut all = Outcome::default();
        let outer = self.sink.frame.branches;
        for (index, node) in nodes.iter().enumerate() {
            let errexit = !self.sink.frame.tested && self.sink.scope.is_on(ERREXIT);
            let exits = self.state.exits;
            let ran = self.member(node, |this| this.walk(node, input));
            // What follows an `exit` that may have been taken may not be reached.
            self.sink.frame.branches += usize::from(self.state.exits > exits);
            let ends_on_failure = match node {
                Node::Chain(links) => links.last().is_some_and(gives_up),
                Node::Not(_) => false,
                _ => errexit,
            };
            self.collect(&mut all.output, ran.output);
            if ends_on_failure || index + 1 == nodes.len() {
                all.sure.extend(ran.sure);
                all.blame = all.blame.or(ran.blame);
            }
        }
        self.sink.frame.branches = outer;
        self.sink.assure(&all.sure);
        all
    }

    fn chain(&mut self, links: &[(Link, Node)], input: &Stream) -> Outcome {
        let mut all = Outcome::default();
        let start = self.sink.scope.mark();
        // From here on, changes depend on a command that may fail.
        let mut doubtful = None;
        let (absent, mut probe) = (self.sink.absent.len(), None::<Probe>);
        for (index, link @ (kind, node)) in links.iter().enumerate() {
            let is_last = index + 1 == links.len();
            if *kind == Link::Or && node.exit().is_some() {
                let mark = self.sink.scope.mark();
                let ran = self.perhaps(node, input, false);
                self.sink.scope.undo(mark);
                self.collect(&mut all.output, ran.output);
                doubtful = None;
                if !gives_up(link) {
                    (all.sure, all.blame) = (Commands::new(), Blame::Unclear);
                }
                continue;
            }
            if *kind == Link::Or {
                self.sink.assure(&std::mem::take(&mut all.sure));
                // The command before may be a `cd` that failed.
                if links
                    .get(index.wrapping_sub(1))
                    .is_some_and(|(_, last)| last.name() == Some("cd"))
                {
                    self.sink.scope.doubt(start);
                }
                all.blame = Blame::Unclear;
                doubtful.get_or_insert(self.sink.scope.mark());
            }
            if *kind == Link::Or {
                self.sink.absent.truncate(absent);
            }
            let shown = probe.clone().filter(|probe| probe.is_negated == (*kind == Link::And));
            self.sink.absent.extend(shown.map(|probe| probe.path));
            let ran = self.member(node, |this| match index {
                0 => this.tested(node, input),
                _ => this.perhaps(node, input, !is_last),
            });
            // In `[ -f x ] && echo there || ...`, only the test can have failed.
            let earlier =
                probe.take().filter(|_| *kind == Link::And && matches!(ran.blame, Blame::Nothing));
            probe =
                (!is_last && *kind == Link::And).then(|| self.probe(node)).flatten().or(earlier);
            if *kind == Link::And {
                all.sure.extend(ran.sure);
            }
            self.collect(&mut all.output, ran.output);
            all.blame = all.blame.or(ran.blame);
            if !matches!(all.blame, Blame::Nothing) {
                doubtful.get_or_insert(self.sink.scope.mark());
            }
        }
        self.sink.absent.truncate(absent);
        self.sink.assure(&all.sure);
        if let Some(mark) = doubtful {
            self.sink.scope.doubt(mark);
        }
        all
    }

    fn pipeline(&mut self, stages: &[Node], input: &Stream) -> Outcome {
        let pipefail = self.sink.scope.is_on(PIPEFAIL);
        let mut all = Outcome::default();
        for (index, stage) in stages.iter().enumerate() {
            let is_last = index + 1 == stages.len();
            let piped = Frame { captured: true, outlet: Outlet::Commands, ..self.sink.frame };
            let frame = if is_last { self.sink.frame } else { piped };
            let input = if index == 0 { input } else { &all.output };
            let ran = self.within(frame, |this| this.subshell(|this| this.walk(stage, input)));
            all.output = ran.output;
            if pipefail || is_last {
                // `tee` and `tail` do not fail on a pipe.
                let is_filter = matches!(stage.name(), Some("tee" | "tail" | "head" | "cat"));
                all.sure.extend(ran.sure);
                if !(pipefail && index > 0 && is_filter) {
                    all.blame = all.blame.or(ran.blame);
                }
            }
        }
        all
    }

    #[inline(never)]
    fn branches(&mut self, branches: &[Branch], input: &Stream) -> Outcome {
        let mut output: Option<Stream> = None;
        let (mut ways, absent) = (Vec::new(), self.sink.absent.len());
        for Branch { test, body, goes_on } in branches {
            let sure = test.as_ref().map(|test| self.tested(test, input).sure).unwrap_or_default();
            let mark = self.sink.scope.mark();
            let (probe, so_far) =
                (test.as_ref().and_then(|test| self.probe(test)), self.sink.absent.len());
            self.sink.absent.extend(probe.clone().filter(|it| it.is_negated).map(|it| it.path));
            let ran = self.perhaps(body, input, false);
            self.sink.absent.truncate(so_far);
            self.sink.absent.extend(probe.filter(|it| !it.is_negated).map(|it| it.path));
            self.sink.assure(&sure);
            if *goes_on {
                self.sink.scope.doubt(mark);
            } else {
                let changes = self.sink.scope.undo(mark);
                ways.extend(body.exit().is_none().then_some(changes));
            }
            match &mut output {
                Some(output) => output.or(ran.output),
                None => output = Some(ran.output),
            }
        }
        self.sink.absent.truncate(absent);
        if branches.iter().all(|branch| branch.test.is_some() || branch.goes_on) {
            ways.push(Default::default());
        }
        self.sink.scope.join(ways);
        Outcome::unclear(output.unwrap_or_default())
    }

    fn for_loop(
        &mut self,
        name: &str,
        words: Option<&[Word]>,
        body: &Node,
        input: &Stream,
    ) -> Outcome {
        self.sink.note_assignment(name);
        let mut sources = Sources::new(input);
        let values: Vec<Text> = match words {
            Some(words) => {
                self.expand_words(words, &mut sources).into_iter().map(|arg| arg.text).collect()
            }
            None => {
                self.sink.note_expansion(POSITIONAL);
                self.sink.list(POSITIONAL).map_or_else(|| vec![unknown()], |words| words.to_vec())
            }
        };
        let mut output = Stream::default();
        self.landing(Jump::Break, |this| {
            for value in values {
                if !this.sink.take_step() {
                    break;
                }
                let may_be_none = value == "\0";
                this.sink.scope.set_from(name, Value::Text(value), sources.from.clone());
                let mark = this.sink.scope.mark();
                let ran = this.landing(Jump::Continue, |this| this.perhaps(body, input, false));
                this.collect(&mut output, ran.output);
                if may_be_none {
                    this.sink.scope.doubt(mark);
                }
            }
        });
        Outcome::unclear(output)
    }

    fn while_loop(&mut self, test: &Node, body: &Node, input: &Stream) -> Outcome {
        let mut output = Stream::default();
        let mut round = |this: &mut Self, input: &Stream| {
            let sure = this.tested(test, input).sure;
            let mark = this.sink.scope.mark();
            let ran = this.landing(Jump::Continue, |this| this.perhaps(body, input, false));
            this.sink.assure(&sure);
            this.collect(&mut output, ran.output);
            this.sink.scope.doubt(mark)
        };
        let first = match test {
            Node::Chain(links) => links.first().map_or(test, |(_, first)| first),
            _ => test,
        };
        let text = (first.name() == Some("read")).then(|| self.sink.written_text(input));
        match text.filter(|text| !text.is_empty()) {
            Some(text) if text.lines().nth(limits::EXPANSION).is_some() => {
                round(self, &Stream::unknown(input.from.clone()));
                let mut shapes = Shapes::default();
                let lines = text.lines().filter(|line| !shapes.is_repeat(line));
                for line in lines.take(limits::SAMPLES) {
                    round(self, &Stream::text(line, input.from.clone()));
                }
            }
            Some(text) => {
                for line in text.lines() {
                    round(self, &Stream::text(line, input.from.clone()));
                }
            }
            // A second round sees what the first one changed.
            None => drop(round(self, input) && round(self, input)),
        }
        Outcome::unclear(output)
    }

    /// Adds to the output of the code so far, if anything reads it.
    fn collect(&mut self, output: &mut Stream, more: Stream) {
        if self.sink.frame.captured {
            self.sink.append(output, more);
        }
    }
}

/// Whether a link is `|| exit 1` or its like, which passes a failure on.
fn gives_up((link, node): &(Link, Node)) -> bool {
    let fails = |exit: &super::tree::Simple| match exit.words.get(1) {
        Some(status) => status.bare() != Some("0"),
        None => matches!(node, Node::Simple(_)),
    };
    *link == Link::Or && node.exit().is_some_and(fails)
}
