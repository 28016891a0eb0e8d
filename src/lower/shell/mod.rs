//! Bash: parses code, and follows it as far as can be done without running anything.

mod braces;
mod builtins;
mod expand;
mod heredoc;
mod jumps;
mod lists;
mod outline;
mod parse;
mod scan;
mod scope;
mod simple;
mod status;
mod tree;
mod variables;
mod walk;
mod words;

use std::{ops::Range, rc::Rc};

pub(super) use braces::expand as expand_braces;
pub(super) use scope::Value;
pub(super) use status::{Blame, Ran};

use self::{jumps::Jump, tree::Node};
use super::{Frame, Limit, Lowering, arguments::Arg, code::Source, stream::Stream};
use crate::{limits, text::Text};

/// The state of the shell that is being followed.
#[derive(Default)]
pub struct Shell {
    pub scope: scope::Scope,
    choices: variables::Choices,
    traps: Vec<Trap>,
    /// The functions that are running.
    calls: Vec<Calling>,
    landings: Vec<jumps::Landing>,
    /// Inside a function, what to restore when it ends.
    locals: Option<Vec<(Text, Option<scope::Binding>)>>,
    /// The `$0` of the next shell to start.
    pub zero: Option<Text>,
    /// How many of the last operands of an `export` or its kin are already assigned.
    declared: usize,
    /// How many `exit` and `return` commands have been met.
    exits: usize,
    /// The code is a [`Node::Doubtful`].
    is_doubtful: bool,
}

struct Calling {
    body: Rc<Node>,
    /// How many branches were open when it was called.
    branches: usize,
    arguments: usize,
}

struct Trap {
    code: Arg,
    frame: Frame,
}

impl Lowering<'_> {
    /// Runs `text` in the current shell. It is the script `file`, or else is spelt at `range`.
    pub fn shell_code(
        &mut self,
        text: &str,
        file: Option<&str>,
        range: &Range<usize>,
        input: &Stream,
    ) -> Ran {
        if !text.contains("\\\r\n") {
            return self.read_and_walk(text, file, range, input, |tree| tree);
        }
        // Its author means a backslash before CRLF to continue the line, but bash ends it there.
        let (ended, continued) = (text.replace("\\\r\n", "  \n"), text.replace("\\\r\n", " \\\n"));
        self.subshell(|this| {
            this.read_and_walk(&ended, file, range, input, |tree| Node::Doubtful(Box::new(tree)))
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
    ) -> Ran {
        let code = self.add_code(text, file, range);
        if self.budget.steps == 0 {
            return Ran::default();
        }
        let (notes, depth) = (words::Notes::default(), self.frame.depth);
        let source = words::Source { text, offset: 0, pinned: None, depth, notes: &notes };
        let mut tree = match code {
            Some(_) => parse::parse(&source),
            None => Node::Past(Limit::Size),
        };
        let words = notes.words.take();
        if words > limits::WORDS {
            tree = Node::Past(Limit::Words);
        }
        if let Node::Past(limit) = tree {
            tree = parse::neighbours(&source, limit);
        }
        self.spend(limits::ENTRY_STEPS + words * limits::WORD_STEPS);
        let tree = wrap(tree);
        // A comment in a script is not the call's reason.
        if self.effects.attribution.is_none() && self.scripts.is_empty() {
            self.effects.attribution = notes.reason.into_inner();
        }
        self.within(Frame { code, ..self.frame }, |this| this.walk(&tree, input))
    }

    /// Runs a file in the current shell, with its own name and any arguments of its own.
    pub fn sourced(&mut self, source: &Source<'_>, from: &[usize]) -> Ran {
        let mut saved = vec![self.shell.scope.save("BASH_SOURCE")];
        self.shell.scope.set("BASH_SOURCE", Value::Text(source.file.unwrap_or_default().into()));
        if !source.arguments.is_empty() {
            saved.push(self.shell.scope.save(scope::POSITIONAL));
            self.set_positional(source.arguments, from);
        }
        let ran = self.landing(Jump::Return, |this| {
            this.shell_code(source.text, source.file, source.range, source.input)
        });
        saved.into_iter().for_each(|(name, binding)| self.shell.scope.put(&name, binding));
        ran
    }

    /// Runs `run` in a new shell, which sees only the exported variables.
    pub fn child_shell(&mut self, run: impl FnOnce(&mut Self) -> Ran) -> Ran {
        let locals = self.shell.locals.take();
        self.shell.scope.process += 1;
        let ran = self.within(Frame { tested: false, ..self.frame }, |this| this.subshell(run));
        self.shell.scope.process -= 1;
        self.shell.locals = locals;
        ran
    }

    /// Runs `run` on another machine, or in a container.
    pub fn elsewhere(&mut self, run: impl FnOnce(&mut Self) -> Ran) -> Ran {
        self.shell.scope.machine += 1;
        let ran = self.within(Frame { remote: true, ..self.frame }, |this| this.child_shell(run));
        self.shell.scope.machine -= 1;
        ran
    }

    /// Runs `run` one level deeper, unless that passes the limit.
    pub fn nested(&mut self, run: impl FnOnce(&mut Self) -> Ran) -> Ran {
        if self.frame.depth > limits::NESTING {
            self.fail(Limit::Nesting);
            return Ran::default();
        }
        self.frame.depth += 1;
        let ran = run(self);
        self.frame.depth -= 1;
        ran
    }
}
