//! What the exit status of some code says about the commands in it.

use crate::lower::{
    Lowering,
    stream::{Commands, Stream},
};

/// What came of running some code.
#[derive(Debug, Default)]
pub struct Ran {
    pub output: Stream,
    /// The commands that succeeded if the code did.
    pub sure: Commands,
    pub blame: Blame,
}

/// What failed, if some code did.
#[derive(Debug, Default)]
pub enum Blame {
    /// It is taken never to fail, like `cd` or `echo`.
    #[default]
    Nothing,
    On(Commands),
    Unclear,
}

impl Blame {
    /// The blame for code that fails when either part does.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            _ => Self::Unclear,
        }
    }
}

impl Ran {
    /// Code that prints `output`, and whose status says nothing of its commands.
    pub fn unclear(output: Stream) -> Self {
        Self { output, sure: Commands::new(), blame: Blame::Unclear }
    }

    pub fn printing(output: Stream) -> Self {
        Self { output, ..Self::default() }
    }

    /// This code or `other`, whichever ran.
    pub fn or_else(mut self, other: Self) -> Self {
        self.output.or(other.output);
        self.sure.extend(other.sure);
        self.blame = match (self.blame, other.blame) {
            (Blame::On(mut commands), Blame::On(others)) => {
                commands.extend(others);
                Blame::On(commands)
            }
            (first, second) => first.or(second),
        };
        self
    }
}

impl Lowering<'_> {
    /// Notes that the actions so far that follow `commands` run only if those succeeded.
    pub(super) fn assure(&mut self, commands: &[usize]) {
        let until = self.effects.actions.len();
        for index in commands {
            if let Some(command) = self.effects.commands.get_mut(*index) {
                command.status.assured_until = until;
            }
        }
    }

    /// Notes that the status of `ran` is the call's.
    pub fn share_status(&mut self, ran: &Ran) {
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
