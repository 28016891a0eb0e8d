//! The sink itself: what it holds, and how it records actions within its budget.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{
    arguments::Arg,
    audience::Outlet,
    budget::{Budget, Limit},
    choices::Choices,
    disk::Disk,
    frame::Frame,
    input::{Dialect, Run, Source},
    scope::{Function, Scope},
    status::Outcome,
    stream::Stream,
    vetting::Vetting,
};
use crate::{
    action::{Action, Code, Effects, Kind, Origin, Spelling, SyntaxError},
    call::Call,
    catalog::{Handler, Notation},
    host::Host,
    limits,
    text::{Quoted, Text},
};

/// The paths that a policy's refusing rules name.
pub(crate) trait Guarded: Sync {
    /// Those for actions of `kind` that lie strictly below `folder`, where `.` means `root`. Each
    /// may hold wildcard marks, and comes with whether the rule guards the whole tree under it.
    fn below(&self, kind: Kind, folder: &str, root: &str) -> Vec<(Text, bool)>;

    /// The exact file names, guarded in any folder, that `glob` matches.
    fn names(&self, kind: Kind, glob: &str) -> Vec<Text>;

    /// Whether `path` itself is guarded, where `.` means `root`.
    fn is_guarded(&self, kind: Kind, path: &str, root: &str) -> bool;

    /// Whether a file called `name` is guarded in any folder.
    fn is_named(&self, kind: Kind, name: &str) -> bool;

    /// The conditions that `path` meets. No rule tells apart two paths that meet the same.
    fn conditions_met(&self, kind: Kind, path: &str, root: &str, folds_case: bool) -> Vec<usize>;

    /// Whether any rule looks at the `branch` fact.
    fn asks_for_branch(&self) -> bool;

    /// Whether any rule says `harmless`.
    fn asks_for_harm(&self) -> bool;
}

/// How the sink hands text to the reader of its language, none of which it knows.
pub trait Readers {
    /// A program in `notation`, in a new process of the command of `run`.
    fn code(
        &self,
        sink: &mut Sink<'_>,
        notation: Notation,
        source: &Source<'_>,
        run: &Run<'_>,
    ) -> Outcome;

    /// A command line for the system's shell.
    fn line(
        &self,
        sink: &mut Sink<'_>,
        text: &str,
        range: &Range<usize>,
        input: &Stream,
    ) -> Outcome;

    /// Statements for a database, which may be the script `file`.
    fn sql(
        &self,
        sink: &mut Sink<'_>,
        text: &Arg,
        file: Option<&str>,
        dialect: Dialect,
        by: Option<usize>,
    );

    /// A patch, whose paths lose `strip` folders from the front.
    fn patch(&self, sink: &mut Sink<'_>, text: &Arg, strip: Option<usize>, by: Option<usize>);

    /// A command whose effects the roles of its arguments do not tell in full.
    fn program(&self, sink: &mut Sink<'_>, handler: Handler, run: &Run<'_>) -> Option<Outcome>;

    /// What the policy's `describe` statements say of a command.
    fn described(&self, sink: &mut Sink<'_>, run: &Run<'_>);
}

/// Takes what readers find in one call, and keeps the machine as the call has left it so far.
pub struct Sink<'a> {
    pub call: &'a Call,
    pub disk: Disk<'a>,
    pub frame: Frame,
    pub scope: Scope,
    pub(super) readers: &'a dyn Readers,
    pub(super) guarded: &'a dyn Guarded,
    pub(super) effects: Effects,
    pub(super) choices: Choices,
    /// The script files that are running, outermost first.
    pub(super) scripts: Vec<RunningScript>,
    /// The functions that are running, outermost first.
    pub(super) functions: Vec<RunningFunction>,
    /// What the call has put in each file so far, which overlays the disk.
    pub(super) written: FxHashMap<Text, Stream>,
    /// The symbolic links that the call has made, with their targets.
    pub(super) links: Vec<(Text, Text)>,
    /// Each path that the call has moved something to, and where from.
    pub moves: Vec<(Text, Text)>,
    /// The folder and words of each task runner that a recipe has started.
    pub started: FxHashSet<Vec<Text>>,
    /// The files that a test has shown not to be there, for the code that is being followed.
    pub absent: Vec<Text>,
    /// Where each command's output goes.
    pub(super) outlets: SmallVec<[Outlet; 8]>,
    /// The commands that have put variables of unknown names in the environment.
    pub(super) loaders: SmallVec<[usize; 2]>,
    /// Whether a rule asks for the branch, once that has been looked up.
    pub(super) follows_branch: Option<bool>,
    /// Kept only if a rule asks which actions are harmless.
    pub(super) vetting: Option<Vetting>,
    pub(super) budget: Budget,
    /// `describe` has a budget of its own, so that it can never crowd another action out.
    pub(super) described_budget: Budget,
}

#[derive(PartialEq)]
pub(super) struct RunningScript {
    pub file: Text,
    pub arguments: Vec<Text>,
}

pub(super) struct RunningFunction {
    pub function: Function,
    /// How many branches were open when it was called.
    pub branches: usize,
    pub arguments: usize,
}

impl<'a> Sink<'a> {
    pub fn new(
        call: &'a Call,
        host: Option<&'a dyn Host>,
        guarded: &'a dyn Guarded,
        readers: &'a dyn Readers,
    ) -> Self {
        Self {
            call,
            disk: Disk::new(host, &call.workspace),
            frame: Frame::default(),
            scope: Scope::default(),
            readers,
            guarded,
            // Most calls have one or two commands, and the allocator is quickest with small blocks.
            effects: Effects {
                commands: Vec::with_capacity(2),
                actions: Vec::with_capacity(4),
                ..Effects::default()
            },
            choices: Choices::default(),
            scripts: Vec::new(),
            functions: Vec::new(),
            written: FxHashMap::default(),
            links: Vec::new(),
            moves: Vec::new(),
            started: FxHashSet::default(),
            absent: Vec::new(),
            outlets: SmallVec::new(),
            loaders: SmallVec::new(),
            follows_branch: None,
            vetting: guarded.asks_for_harm().then(Vetting::default),
            budget: Budget::full(),
            described_budget: Budget::full(),
        }
    }

    /// Has the sink keep where each word is spelt.
    pub fn keep_spelling(&mut self) {
        self.effects.spelt = Some(Spelling::default());
    }

    /// Notes a heredoc or here-string.
    pub fn spell_text(&mut self, text: &Text, range: &Range<usize>) {
        if let (Some(origin), Some(spelt)) = (self.origin(range), &mut self.effects.spelt) {
            spelt.texts.push((text.clone(), origin));
        }
    }

    /// Notes that the word at `range` holds the variable `name`, whose value is not known.
    pub fn note_unknown(&mut self, range: &Range<usize>, name: &str) {
        if let Some(origin) = self.origin(range)
            && self.effects.unknowns.len() < limits::SAMPLES
        {
            self.effects.unknowns.push((origin, name.into()));
        }
    }

    /// Notes that the code at `range` has a mistake at the byte `at`. Only the first is kept.
    pub fn note_syntax_error(&mut self, range: &Range<usize>, at: usize, message: &str) {
        if let (None, Some(origin)) = (&self.effects.syntax_error, self.origin(range)) {
            self.effects.syntax_error = Some(SyntaxError { origin, at, message: message.into() });
        }
    }

    /// What has been found so far.
    pub fn effects(&self) -> &Effects {
        &self.effects
    }

    /// Takes the first `# why:` comment for the call's reason, unless it is in a script.
    pub fn attribute(&mut self, reason: Option<String>) {
        if self.effects.attribution.is_none() && self.scripts.is_empty() {
            self.effects.attribution = reason;
        }
    }

    pub fn is_spent(&self) -> bool {
        self.budget.steps == 0
    }

    /// Notes that the actions are not all known. The first cause is the one reported.
    pub fn fail(&mut self, cause: impl ToString) {
        self.effects.failure.get_or_insert_with(|| cause.to_string());
    }

    /// Takes `steps` from the budget; `false` once it is gone.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.budget.steps = self.budget.steps.saturating_sub(steps);
        if self.budget.steps == 0 {
            self.run_out(Limit::Steps);
        }
        self.budget.steps > 0
    }

    /// Takes a step, and those that changes to the scope have cost; `false` once none are left.
    pub fn take_step(&mut self) -> bool {
        let debt = std::mem::take(&mut self.scope.debt);
        self.spend(1 + debt)
    }

    fn run_out(&mut self, limit: Limit) {
        self.fail(limit);
        self.budget.steps = 0;
    }

    /// Keeps `text` for actions to point into. It is the script `file`, or is spelt at `range`.
    pub fn add_code(
        &mut self,
        text: &str,
        file: Option<&str>,
        range: &Range<usize>,
    ) -> Option<usize> {
        if text.len() > limits::CODE_BYTES {
            self.fail(match file {
                Some(file) => format!("{}: {}", Quoted(file), Limit::Size),
                None => Limit::Size.to_string(),
            });
        }
        if !self.spend(1 + text.len() / limits::STEP_BYTES) {
            return None;
        }
        let code = Code { file: file.map(Text::from), text: text.into(), from: self.origin(range) };
        self.effects.codes.push(code);
        Some(self.effects.codes.len() - 1)
    }

    fn origin(&self, range: &Range<usize>) -> Option<Origin> {
        self.frame.code.map(|code| Origin { code, range: range.clone() })
    }

    /// An action of the command `by`, spelt at `range`, in the present frame.
    pub fn action(
        &self,
        kind: Kind,
        subject: impl Into<Text>,
        by: Option<usize>,
        range: &Range<usize>,
    ) -> Action {
        Action {
            by,
            origin: self.origin(range),
            remote: self.frame.remote,
            scripted: self.frame.from_disk,
            // Naming `pwsh` or `cmd` vouches for the code that is read, and not for what cannot be.
            inner: self.frame.is_inner && !(kind == Kind::Opaque && self.frame.has_windows_paths),
            reading: self.frame.reading,
            untrusted: self.frame.untrusted,
            ..Action::new(kind, subject)
        }
    }

    pub fn push(&mut self, action: Action) {
        if self.budget.actions == 0 {
            return self.run_out(Limit::Actions);
        }
        self.budget.actions -= 1;
        self.effects.actions.push(action);
    }

    pub fn opaque(&mut self, cause: &'static str, by: Option<usize>, range: Option<&Range<usize>>) {
        let mut action = self.action(Kind::Opaque, cause, by, range.unwrap_or(&(0..0)));
        action.origin = action.origin.filter(|_| range.is_some());
        self.push(action);
    }
}
