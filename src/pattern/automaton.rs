//! A standard regex as a table, which `build/automata.rs` writes, so that a hook need not build it.

/// A DFA for the matches that start at one place.
pub(crate) struct Automaton {
    /// The column of each byte.
    pub columns: &'static [u8; 256],
    /// The bytes at which a match can start.
    pub openers: &'static [bool; 256],
    /// The last column, which stands for the edge of the text.
    pub end: usize,
    /// Each is [`FAILED`], [`MATCHED`] or the start of a row. The first row gives the state to
    /// start in, by what comes before.
    pub cells: &'static [u16],
}

const FAILED: usize = 0;
const MATCHED: usize = 1;

impl Automaton {
    /// Whether some of `text` matches. Trying each start can be quadratic, so it gives up in time.
    pub(super) fn finds(&self, text: &[u8]) -> Option<bool> {
        let column = |byte: &u8| usize::from(self.columns[usize::from(*byte)]);
        let cell = |at: usize| self.cells.get(at).copied().map(usize::from);
        let (mut steps_left, mut start) = (8 * text.len() + 4096, 0);
        while let Some(rest) = text.get(start..) {
            let opens = |byte: &u8| self.openers[usize::from(*byte)];
            start += rest.iter().position(opens).unwrap_or(rest.len());
            let (before, ahead) = text.split_at(start);
            let (mut state, mut ahead) =
                (cell(before.last().map_or(self.end, column))?, ahead.iter());
            while state > MATCHED {
                steps_left = steps_left.checked_sub(1)?;
                state = match ahead.next() {
                    Some(byte) => cell(state + column(byte))?,
                    None if cell(state + self.end)? == MATCHED => MATCHED,
                    None => FAILED,
                };
            }
            if state == MATCHED {
                return Some(true);
            }
            start += 1;
        }
        Some(false)
    }
}
