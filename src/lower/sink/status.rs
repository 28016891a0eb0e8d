//! What the exit status of some code says about the commands in it.

use super::stream::{Commands, Stream};

/// What came of running some code.
#[derive(Debug, Default)]
pub struct Outcome {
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

impl Outcome {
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
