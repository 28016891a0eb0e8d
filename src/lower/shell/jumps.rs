//! `return`, `break` and `continue`: the variables as they stand at one may be those that last.

use super::{scope::Changes, tree::Simple};
use crate::lower::Lowering;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Return,
    Break,
    Continue,
}

/// The end of a function, loop or round of a loop.
pub struct Landing {
    jump: Jump,
    mark: usize,
    ways: Vec<Changes>,
}

impl Lowering<'_> {
    /// Runs `run`, which `jump` may leave early.
    pub(super) fn landing<T>(&mut self, jump: Jump, run: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.shell.scope.mark();
        self.shell.landings.push(Landing { jump, mark, ways: Vec::new() });
        let ran = run(self);
        let landing = self.shell.landings.pop().filter(|landing| !landing.ways.is_empty());
        if let Some(Landing { mut ways, .. }) = landing {
            ways.push(self.shell.scope.undo(mark));
            self.shell.scope.join(ways);
        }
        ran
    }

    /// Takes the jump that `simple` makes, if it makes one.
    pub(super) fn jump(&mut self, simple: &Simple) {
        let mut words = simple.words.iter().map(|word| word.bare());
        let jump = match (words.next().flatten(), words.next().flatten()) {
            // A function's caller does not go on to use what it left when it failed.
            (Some("return"), None | Some("0")) => Jump::Return,
            (Some("break"), _) => Jump::Break,
            (Some("continue"), _) => Jump::Continue,
            _ => return,
        };
        if let Some(landing) = self.shell.landings.iter_mut().rfind(|landing| landing.jump == jump)
        {
            landing.ways.push(self.shell.scope.changes(landing.mark));
        }
    }
}
