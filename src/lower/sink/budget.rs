//! How much of a call may still be followed, and the bounds that it can pass.

use std::hash::Hasher;

use rustc_hash::{FxHashMap, FxHasher};

use crate::limits;

/// The work and the actions that are left.
pub(super) struct Budget {
    pub steps: usize,
    pub actions: usize,
    /// Steps for what follows once the others are gone. The call then asks in any case, and these
    /// serve to find what should block it.
    reserve: usize,
    is_on_reserve: bool,
    shapes: Shapes,
}

impl Budget {
    pub fn full() -> Self {
        Self {
            steps: limits::STEPS,
            actions: limits::ACTIONS,
            reserve: limits::STEPS,
            is_on_reserve: false,
            shapes: Shapes::default(),
        }
    }

    /// Lends a share of the reserve to the work that `text` spells, if it is owed one. Half is kept
    /// for the outermost code, so that no recursion can use up all.
    pub fn borrow(&mut self, text: Option<&str>, is_outermost: bool) -> bool {
        let kept = if is_outermost { 0 } else { limits::STEPS / 2 };
        if self.is_on_reserve || self.reserve <= kept {
            return false;
        }
        self.reserve = self.reserve.saturating_sub(text.map_or(0, str::len) / limits::STEP_BYTES);
        if text.is_some_and(|text| self.shapes.is_repeat(text)) {
            return false;
        }
        self.steps = self.reserve.div_ceil(16);
        self.reserve -= self.steps;
        self.actions = self.steps;
        self.is_on_reserve = true;
        true
    }

    /// Gives back what is left of a loan.
    pub fn repay(&mut self) {
        self.reserve += std::mem::take(&mut self.steps);
        self.is_on_reserve = false;
    }
}

/// Counts texts that differ only in their numbers, of which most code past a limit is made.
#[derive(Default)]
pub struct Shapes(FxHashMap<u64, usize>);

impl Shapes {
    /// Counts `text`, and says whether enough of its like have been seen.
    pub fn is_repeat(&mut self, text: &str) -> bool {
        let mut shape = FxHasher::default();
        let parts = text.as_bytes().split(u8::is_ascii_digit);
        parts.filter(|part| !part.is_empty()).for_each(|part| shape.write(part));
        let count = self.0.entry(shape.finish()).or_default();
        *count += 1;
        *count > limits::REPEATS
    }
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
    #[error("a wildcard is over the limit of {} folder entries", limits::WALK)]
    Entries,
}
