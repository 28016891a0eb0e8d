//! A session's counters on disk, with the calls that have begun and not yet ended.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{
    delivery::{self, Arrivals, Delivery},
    format::Time,
    handle::Store,
    journal::Journal,
};
use crate::session::{Outcome, Session, Updates};

/// A session that has been idle for this long is removed.
const SESSION_LIFE: Duration = Duration::from_secs(30 * 24 * 3600);
/// A call that has not ended after this long never will: the harness refused it, or was stopped.
const CALL_LIFE: Duration = Duration::from_secs(24 * 3600);
/// The most calls that are kept open; the oldest make room.
const OPEN_CALLS: usize = 512;

/// What the guard did with a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Admission {
    Started,
    /// Left to the harness's prompt. It counts as refused unless it is seen to end.
    Asked,
    Refused,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    session: Session,
    #[serde(default)]
    calls: Vec<OpenCall>,
}

#[derive(Serialize, Deserialize)]
struct OpenCall {
    arrivals: Arrivals,
    #[serde(rename = "fate")]
    admission: Admission,
    /// The counters that it was judged with.
    before: Session,
    /// What is still to be applied when it ends.
    waiting: Updates,
}

/// One session. If it has a file, that is locked until this is dropped.
pub struct SessionFile<'a> {
    store: &'a Store,
    path: PathBuf,
    journal: Option<Journal<'a>>,
    stored: Stored,
}

impl<'a> SessionFile<'a> {
    /// Reads the session with the digest `name`. A new one leaves no trace.
    pub fn open(store: &'a Store, name: &str) -> Result<Self> {
        let path = PathBuf::from(format!("sessions/{name}.jsonl"));
        let journal = store.open(&path).with_context(|| cannot("open", store, &path))?;
        Self::read(store, path, journal)
    }

    /// Whether it has a file, and so can be changed.
    pub fn exists(&self) -> bool {
        self.journal.is_some()
    }

    /// Gives a new session its file. Another process may have got there first and changed it.
    pub fn create(self) -> Result<Self> {
        // Before taking a lock, since pruning waits for others.
        self.store.prune("sessions", SESSION_LIFE);
        let journal = self
            .store
            .create(&self.path)
            .with_context(|| cannot("write", self.store, &self.path))?;
        Self::read(self.store, self.path, Some(journal))
    }

    fn read(store: &'a Store, path: PathBuf, journal: Option<Journal<'a>>) -> Result<Self> {
        let stored = journal.as_ref().map_or(Ok(None), Journal::load).with_context(|| {
            format!("{} (removing it resets the session's counters)", cannot("read", store, &path))
        })?;
        Ok(Self { store, path, journal, stored: stored.unwrap_or_default() })
    }

    /// The counters to judge `delivery` with. A second delivery sees what the first one saw.
    pub fn counters(&self, delivery: &Delivery, now: Time) -> &Session {
        let mut calls = self.stored.calls.iter();
        let first = calls.rfind(|call| call.arrivals.is_repeated_by(delivery, now));
        first.map_or(&self.stored.session, |call| &call.before)
    }

    /// Records what became of a call, unless an earlier delivery of it has.
    pub fn begin(
        mut self,
        delivery: &Delivery,
        now: Time,
        updates: &Updates,
        admission: Admission,
    ) -> Result<()> {
        let Stored { session, calls } = &mut self.stored;
        calls.retain(|call| {
            let life = if call.waiting.is_empty() { delivery::WINDOW } else { CALL_LIFE };
            call.arrivals.time.distance(now) <= life
        });
        calls.drain(..calls.len().saturating_sub(OPEN_CALLS - 1));

        let first = calls.iter_mut().rfind(|call| call.arrivals.is_repeated_by(delivery, now));
        // A refused call that a person has since approved is a new attempt.
        if let Some(call) =
            first.filter(|call| call.admission == admission || call.admission == Admission::Started)
        {
            call.arrivals.add(delivery);
            return self.save();
        }
        let before = session.clone();
        let waiting = match admission {
            Admission::Started => session.start(updates),
            Admission::Asked => updates.clone(),
            Admission::Refused => Updates::default(),
        };
        if admission != Admission::Started {
            session.apply(updates, Outcome::Refused);
        }
        let arrivals = Arrivals::new(delivery.clone(), now);
        calls.push(OpenCall { arrivals, admission, before, waiting });
        self.save()
    }

    /// Whether it matters how the call that `ending` reports ended.
    pub fn awaits(&self, ending: &Delivery) -> bool {
        self.stored
            .calls
            .iter()
            .any(|call| !call.waiting.is_empty() && call.arrivals.is_ended_by(ending))
    }

    /// Applies what was waiting for the call that `ending` reports.
    pub fn end(mut self, ending: &Delivery, outcome: Outcome) -> Result<()> {
        let Stored { session, calls } = &mut self.stored;
        // The newest, since an older twin that is still open was probably denied by the harness.
        let ended = |call: &OpenCall| {
            call.admission != Admission::Refused && call.arrivals.is_ended_by(ending)
        };
        let Some(index) = calls.iter().rposition(ended) else { return Ok(()) };
        let call = calls.remove(index);
        if call.admission == Admission::Asked {
            if outcome == Outcome::Refused {
                return self.save();
            }
            // The person allowed it. Take back the refusal, unless others have built on it.
            let mut refused = call.before.clone();
            refused.apply(&call.waiting, Outcome::Refused);
            if *session == refused {
                *session = call.before;
            }
        }
        session.apply(&call.waiting, outcome);
        self.save()
    }

    fn save(self) -> Result<()> {
        let saved = self.journal.map_or(Ok(()), |journal| journal.store(&self.stored));
        saved.with_context(|| cannot("write", self.store, &self.path))
    }
}

fn cannot(verb: &str, store: &Store, path: &Path) -> String {
    format!("cannot {verb} the session file {}", store.place(path))
}
