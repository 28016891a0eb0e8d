//! The combinations of values that a command is judged with, when branches leave them in doubt.

use crate::limits;

/// Which value was taken, and of how many, at each variable that a command found in doubt.
#[derive(Default)]
pub struct Choices {
    pub taken: Vec<(usize, usize)>,
    next: usize,
    /// Once there are too many combinations, the value to take of every variable.
    pub all: Option<usize>,
    /// The most values that one variable had.
    most: usize,
}

impl Choices {
    pub fn take(&mut self, count: usize) -> usize {
        self.most = self.most.max(count);
        if let Some(index) = self.all {
            return index.min(count - 1);
        }
        if self.next == self.taken.len() {
            self.taken.push((0, count));
        }
        self.next += 1;
        self.taken.get(self.next - 1).map_or(0, |(index, _)| *index)
    }

    /// Moves to the next combination, if one is left. Past the limit on `tried`, combinations are
    /// given up, but each value is still taken once.
    pub fn advance(&mut self, tried: usize) -> bool {
        self.next = 0;
        if let Some(index) = &mut self.all {
            *index += 1;
            return *index < self.most;
        }
        while let Some((index, count)) = self.taken.pop() {
            if index + 1 < count {
                self.taken.push((index + 1, count));
                self.all = (tried >= limits::READINGS).then_some(1);
                return true;
            }
        }
        false
    }
}
