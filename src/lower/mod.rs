//! A call to the actions that it would take.
//!
//! One [`Lowering`] follows the call from start to end. Each module adds the methods for its part:
//! [`operations`] starts from a tool, [`shell`] finds the commands in code, [`invoke`] looks each
//! up in the catalog, [`programs`] follows the irregular ones, and [`files`] names what they touch.

mod arguments;
mod code;
mod described;
mod disk;
mod escapes;
mod files;
mod implied;
mod invoke;
mod names;
mod operations;
mod patch;
mod programs;
mod scripts;
mod shell;
mod sql;
mod stream;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::{code::Script, disk::Disk, shell::Shell, stream::Stream};
use crate::{
    action::{Action, Code, Effects, Kind, Origin},
    call::Call,
    catalog::Description,
    host::Host,
    limits,
    text::Text,
};

/// The paths that a policy's refusing rules name.
pub(crate) trait Guarded {
    /// Those for actions of `kind` that lie strictly below `folder`, where `.` means `root`. Each
    /// may hold wildcard marks, and comes with whether the rule guards the whole tree under it.
    fn below(&self, kind: Kind, folder: &str, root: &str) -> Vec<(Text, bool)>;

    /// The exact file names, guarded in any folder, that `glob` matches.
    fn names(&self, kind: Kind, glob: &str) -> Vec<Text>;
}

pub(crate) fn lower(
    call: &Call,
    host: Option<&dyn Host>,
    described: &[Description],
    guarded: &dyn Guarded,
) -> Effects {
    let mut lowering = Lowering {
        call,
        described,
        guarded,
        disk: Disk::new(host, &call.workspace),
        // Most calls have one or two commands, and the allocator is quickest with small blocks.
        effects: Effects { commands: Vec::with_capacity(2), ..Effects::default() },
        frame: Frame::default(),
        shell: Shell::default(),
        scripts: Vec::new(),
        written: FxHashMap::default(),
        links: Vec::new(),
        budget: Budget::FULL,
        described_budget: Budget::FULL,
    };
    lowering.call_tool();
    let Lowering { mut effects, disk, .. } = lowering;
    effects.folds_case =
        effects.actions.iter().any(|action| action.kind.has_path()) && disk.folds_case();
    effects.failure = effects.failure.or(disk.into_failure());
    effects
}

struct Lowering<'a> {
    call: &'a Call,
    described: &'a [Description],
    guarded: &'a dyn Guarded,
    disk: Disk<'a>,
    effects: Effects,
    frame: Frame,
    shell: Shell,
    /// The script files that are running, outermost first.
    scripts: Vec<Script>,
    /// What the call has put in each file so far, which overlays the disk.
    written: FxHashMap<Text, Stream>,
    /// The symbolic links that the call has made, with their targets.
    links: Vec<(Text, Text)>,
    budget: Budget,
    /// `describe` has a budget of its own, so that it can never crowd another action out.
    described_budget: Budget,
}

/// Where the code that is being followed stands.
#[derive(Clone, Copy, Debug, Default)]
struct Frame {
    /// The text that ranges point into.
    code: Option<usize>,
    /// The nearest wrapper or script.
    via: Option<usize>,
    depth: usize,
    /// How many open branches may keep this code from being reached.
    branches: usize,
    /// Its failure is looked at, as in an `if`.
    tested: bool,
    /// Something reads its output.
    captured: bool,
    remote: bool,
    /// It is in a script that was on the disk before the call.
    from_disk: bool,
    /// It stems from a `describe`.
    is_described: bool,
    /// The user has not trusted that `describe`.
    untrusted: bool,
}

/// The work and the actions that are left.
#[derive(Clone, Copy)]
struct Budget {
    steps: usize,
    actions: usize,
    neighbours: usize,
    /// How many actions to keep if the budget runs out.
    kept: Option<usize>,
}

impl Budget {
    const FULL: Self = Self {
        steps: limits::STEPS,
        actions: limits::ACTIONS,
        neighbours: limits::NEIGHBOURS,
        kept: None,
    };
}

/// A bound that a call can pass.
#[derive(Clone, Copy, Debug, thiserror::Error)]
enum Limit {
    #[error("a command or script is over the limit of {} MB", limits::CODE_BYTES >> 20)]
    Size,
    #[error("the code is nested past the limit of {} levels", limits::NESTING)]
    Nesting,
    #[error("one chain is over the limit of {} `&&`, `||` or `|` operators", limits::CHAIN)]
    Chain,
    #[error("scripts run scripts past the limit of {} levels", limits::SCRIPT_DEPTH)]
    Scripts,
    #[error("the call is over the limit of {} actions", limits::ACTIONS)]
    Actions,
    #[error("a command or script is over the limit of {} words", limits::WORDS)]
    Words,
    #[error("following the call is over the limit of {} steps", limits::STEPS)]
    Steps,
}

impl Lowering<'_> {
    /// Notes that the actions are not all known. The first cause is the one reported.
    fn fail(&mut self, cause: impl ToString) {
        self.effects.failure.get_or_insert_with(|| cause.to_string());
    }

    /// Takes `steps` from the budget; `false` once it is gone.
    fn spend(&mut self, steps: usize) -> bool {
        self.budget.steps = self.budget.steps.saturating_sub(steps);
        if self.budget.steps == 0 {
            self.run_out(Limit::Steps);
        }
        self.budget.steps > 0
    }

    fn run_out(&mut self, limit: Limit) {
        self.fail(limit);
        self.budget.steps = 0;
        // The call is refused in any case, and judging every action would keep it waiting.
        if let Some(kept) = self.budget.kept.take() {
            self.effects.actions.truncate(kept);
        }
    }

    /// Gives the call's next command a small budget if an earlier one used up all, so that passing
    /// a limit does not turn a block into an ask.
    fn revive(&mut self, is_last: bool) {
        let is_owed = is_last || self.budget.neighbours > 0;
        if self.budget.steps == 0 && self.frame.depth == 0 && is_owed {
            self.budget = Budget {
                steps: limits::STEPS / 256,
                actions: self.budget.actions.max(limits::ACTIONS / 256),
                neighbours: self.budget.neighbours.saturating_sub(1),
                kept: None,
            };
        }
    }

    fn within<T>(&mut self, frame: Frame, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = run(self);
        self.frame = outer;
        result
    }

    /// Keeps `text` for actions to point into. It is the script `file`, or is spelt at `range`.
    fn add_code(&mut self, text: &str, file: Option<&str>, range: &Range<usize>) -> Option<usize> {
        if text.len() > limits::CODE_BYTES {
            self.fail(Limit::Size);
            return None;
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
    fn action(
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
            untrusted: self.frame.untrusted,
            ..Action::new(kind, subject)
        }
    }

    fn push(&mut self, action: Action) {
        if self.budget.actions == 0 {
            return self.run_out(Limit::Actions);
        }
        // A `describe` must never cost the call an action.
        if self.budget.actions == limits::ACTIONS - limits::JUDGED_PAST_A_LIMIT
            && !self.frame.is_described
        {
            self.budget.kept = Some(self.effects.actions.len());
        }
        self.budget.actions -= 1;
        self.effects.actions.push(action);
    }

    fn opaque(&mut self, cause: &'static str, by: Option<usize>, range: Option<&Range<usize>>) {
        let mut action = self.action(Kind::Opaque, cause, by, range.unwrap_or(&(0..0)));
        action.origin = action.origin.filter(|_| range.is_some());
        self.push(action);
    }
}
