//! How much of a call may still be followed, and the bounds that it can pass.

use crate::limits;

/// The work and the actions that are left.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub steps: usize,
    pub actions: usize,
    pub neighbours: usize,
    /// How many actions to keep if the budget runs out.
    pub kept: Option<usize>,
}

impl Budget {
    pub const FULL: Self = Self {
        steps: limits::STEPS,
        actions: limits::ACTIONS,
        neighbours: limits::NEIGHBOURS,
        kept: None,
    };
}

/// A bound that a call can pass.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Limit {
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
