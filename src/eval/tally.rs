//! Counters as they run through one call, and the updates that the call leaves for the session.

use rustc_hash::FxHashSet;

use super::{Passage, Scene};
use crate::{
    action::{Command, Implied, Status},
    session::{Change, Session, Trigger, Update, Updates},
    table::Table,
};

/// What a file tool's action knows of its outcome: it is the call's.
const WHOLE_CALL: Status = Status { shares_success: true, shares_failure: true, assured_until: 0 };

#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    counters: Vec<Counter>,
    updates: Vec<Update>,
    /// The row, clause and event of each `remember` so far.
    counted: FxHashSet<(usize, usize, usize)>,
    /// The latest action that the call spells out.
    spelt: usize,
}

#[derive(Clone, Debug)]
struct Counter {
    at_start: u64,
    /// Each change in this call, and the actions that see it.
    changes: Vec<(Change, std::ops::Range<usize>)>,
}

impl Tally {
    pub(super) fn new(table: &Table, session: &Session) -> Self {
        let counter = |name: &crate::text::Text| Counter {
            at_start: session.count(name),
            changes: Vec::new(),
        };
        Self { counters: table.counters.iter().map(counter).collect(), ..Self::default() }
    }

    /// Whether `counter` is at least `least` when action number `at` runs.
    pub(super) fn reaches(&self, counter: usize, least: u64, at: usize) -> bool {
        let Counter { at_start, changes } = &self.counters[counter];
        let mut count = 0;
        for (change, _) in changes.iter().rev().filter(|(_, seen_by)| seen_by.contains(&at)) {
            if count >= least || *change == Change::Forget {
                return count >= least;
            }
            count += 1;
        }
        at_start.saturating_add(count) >= least
    }

    /// Takes the updates of the `match` rules and the deciding rule of action number `at`.
    pub(super) fn record(
        &mut self,
        scene: &Scene<'_>,
        session: &Session,
        at: usize,
        passage: &Passage,
    ) {
        if self.counters.is_empty() {
            return;
        }
        let action = &scene.effects.actions[at];
        if action.implied.is_none() {
            self.spelt = at;
        }
        let status = scene.effects.command_of(action).map_or(WHOLE_CALL, |command| command.status);
        for &number in &passage.matched {
            let row = &scene.table.rows[number];
            if row.verdict.is_some() && !passage.rulings.stands(number)
                || action.untrusted && !row.untrusted
            {
                continue;
            }
            for (clause, update) in row.updates.iter().enumerate() {
                let (counts, seen_until) = match update.on {
                    Trigger::Run => (true, usize::MAX),
                    Trigger::Success => (status.shares_success, status.assured_until),
                    Trigger::Failure => (status.shares_failure, 0),
                    Trigger::Refusal => (true, 0),
                };
                if !counts && seen_until <= at + 1 {
                    continue;
                }
                // `npm test` running `jest` is one failure, and a file under two names is one read.
                let event = match (update.on, action.by) {
                    (Trigger::Success | Trigger::Failure, Some(by)) => {
                        outermost(&scene.effects.commands, by)
                    }
                    _ => self.spelt,
                };
                let is_repeat = update.change == Change::Remember
                    && !self.counted.insert((number, clause, event));
                if is_repeat
                    || action.implied == Some(Implied::Below) && update.change == Change::Remember
                {
                    continue;
                }
                if seen_until > at + 1 {
                    self.counters[update.counter].changes.push((update.change, at + 1..seen_until));
                }
                if counts {
                    let counter = scene.table.counters[update.counter].to_string();
                    self.updates.push(Update {
                        forgets: session.forgets(&counter),
                        counter,
                        change: update.change,
                        on: update.on,
                    });
                }
            }
        }
    }

    pub(super) fn take_updates(&mut self) -> Updates {
        Updates(std::mem::take(&mut self.updates))
    }
}

fn outermost(commands: &[Command], command: usize) -> usize {
    let wrapper = |&inner: &usize| commands.get(inner)?.via.filter(|&outer| outer < inner);
    std::iter::successors(Some(command), wrapper).last().unwrap_or(command)
}
