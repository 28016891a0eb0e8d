//! `return`, `break` and `continue`: the variables as they stand at one may be those that last.

use super::{
    state::{Jump, Landing, Shell},
    tree::Simple,
};

impl Shell<'_, '_> {
    /// Runs `run`, which `jump` may leave early.
    pub(super) fn landing<T>(&mut self, jump: Jump, run: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.sink.scope.mark();
        self.state.landings.push(Landing { jump, mark, ways: Vec::new() });
        let ran = run(self);
        let landing = self.state.landings.pop().filter(|landing| !landing.ways.is_empty());
        if let Some(Landing { mut ways, .. }) = landing {
            ways.push(self.sink.scope.undo(mark));
            self.sink.scope.join(ways);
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
        if let Some(landing) = self.state.landings.iter_mut().rfind(|landing| landing.jump == jump)
        {
            landing.ways.push(self.sink.scope.changes(landing.mark));
        }
    }
}
