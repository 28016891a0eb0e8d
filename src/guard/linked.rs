//! The cycle as a harness that links the crate goes through it.

use std::io;

use super::{
    after, approval,
    handle::Guard,
    judgement::Judgement,
    request::{Request, Source},
    store::Store,
};
use crate::{call::Call, session::Outcome};

impl Guard {
    /// Judges a call that is about to run, spends any approval of it, counts it in `session` and
    /// records it. Whatever goes wrong on the way, the call is refused with the cause.
    ///
    /// | verdict | then |
    /// |---|---|
    /// | `Pass`, `Warn` | run it, and say how it ended with [`after`](Self::after) |
    /// | `Ask` | ask a person. On a yes, do the same; on a no, its outcome is [`Outcome::Refused`] |
    /// | `Block` | do not run it |
    pub fn before(&self, call: &Call, session: &str) -> Judgement {
        let source = Source::Linked { session: session.to_owned() };
        self.judge(Request { call: call.clone(), fault: None, source })
    }

    /// Records how a call ended: the session's counters move, and an `ask` that ran is recorded as
    /// approved.
    ///
    /// # Errors
    ///
    /// The state cannot be read or written.
    pub fn after(&self, judgement: &Judgement, outcome: Outcome) -> io::Result<()> {
        let Some(names) = &judgement.names else { return Ok(()) };
        let finish = |store| after::finish(store, names, outcome, || outcome);
        self.store().and_then(finish).map(drop).map_err(with_causes)
    }

    /// Lets the call that was refused under this [id](Judgement::id) through once, if it is
    /// repeated unchanged within 15 minutes. Call it only on a person's explicit yes.
    ///
    /// # Errors
    ///
    /// No refusal has the id, it is over a day old or already approved, or the state cannot be
    /// read or written.
    pub fn approve(&self, id: &str) -> io::Result<()> {
        let approve = |store: &Store| approval::give(store, &store.ledger().get(id)?);
        self.store().and_then(approve).map_err(with_causes)
    }
}

fn with_causes(error: anyhow::Error) -> io::Error {
    io::Error::other(format!("{error:#}"))
}
