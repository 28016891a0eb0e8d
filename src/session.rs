//! A session's counters, and the changes that a decision asks for. Pure: storing them is the caller's job.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The named counters that `seen` reads, and `remember` and `forget` change.
///
/// ```
/// use toolpf::{Call, Context, Outcome, Policy, Session, Workspace};
///
/// let policy = Policy::compile(r#"match exec "pytest" remember tested on success"#)?;
/// let mut session = Session::new();
/// let call = Call::shell("pytest", &Workspace::new("/app"));
/// let decision = policy.decide_with(&call, &Context::new().session(&session));
/// session.apply(decision.updates(), Outcome::Succeeded);
/// assert_eq!(session.count("tested"), 1);
/// # Ok::<(), toolpf::Diagnostics>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    counters: BTreeMap<String, Counter>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
struct Counter {
    count: u64,
    /// How often it was forgotten: tells a waiting `remember` that it came too late.
    forgets: u64,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// It ran, and nothing tells whether it succeeded.
    Ran,
    /// It ran and succeeded.
    Succeeded,
    /// It ran and failed.
    Failed,
    /// It was not allowed to run.
    Refused,
}

/// The changes that a call makes to a [`Session`], each waiting for its [`Outcome`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Updates(pub(crate) Vec<Update>);

impl Updates {
    /// Whether no outcome would change the session.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Update {
    pub counter: String,
    pub change: Change,
    pub on: Trigger,
    /// The counter's `forgets` when the update was made.
    pub forgets: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Change {
    Remember,
    Forget,
}

/// The word after `on`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Trigger {
    Run,
    Success,
    Failure,
    Refusal,
}

impl Change {
    pub fn name(self) -> &'static str {
        match self {
            Self::Remember => "remember",
            Self::Forget => "forget",
        }
    }
}

impl Trigger {
    pub fn name(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Refusal => "refusal",
        }
    }

    fn fires(self, outcome: Outcome) -> bool {
        match self {
            Self::Run => outcome != Outcome::Refused,
            Self::Success => outcome == Outcome::Succeeded,
            Self::Failure => outcome == Outcome::Failed,
            Self::Refusal => outcome == Outcome::Refused,
        }
    }
}

/// A session with these counts, as [`Session::counters`] lists them.
impl<Name: AsRef<str>> FromIterator<(Name, u64)> for Session {
    fn from_iter<I: IntoIterator<Item = (Name, u64)>>(counts: I) -> Self {
        let counter =
            |(name, count): (Name, u64)| (name.as_ref().into(), Counter { count, forgets: 0 });
        Self { counters: counts.into_iter().map(counter).collect() }
    }
}

impl Session {
    /// A session in which nothing has been seen.
    pub const fn new() -> Self {
        Self { counters: BTreeMap::new() }
    }

    /// The value of a counter; 0 if it was never set.
    pub fn count(&self, counter: &str) -> u64 {
        self.counters.get(counter).map_or(0, |counter| counter.count)
    }

    /// The counters that are above 0, by name.
    pub fn counters(&self) -> impl Iterator<Item = (&str, u64)> {
        let all = self.counters.iter().map(|(name, counter)| (name.as_str(), counter.count));
        all.filter(|&(_, count)| count > 0)
    }

    /// Records a call that has ended.
    ///
    /// A `remember` that waited for success or failure is dropped if another call has forgotten
    /// its counter since: tests that began before an edit do not vouch for it.
    pub fn apply(&mut self, updates: &Updates, outcome: Outcome) {
        let due = |update: &&Update| update.on.fires(outcome) && !self.cancels(update);
        for update in updates.0.iter().filter(due).collect::<Vec<_>>() {
            self.change(update);
        }
    }

    /// Records a call that is about to run, so that calls made meanwhile see it. Returns what is
    /// left to [`apply`](Self::apply) when it ends.
    #[must_use]
    pub fn start(&mut self, updates: &Updates) -> Updates {
        let mut waiting = Vec::new();
        for update in updates.0.iter().filter(|update| !self.cancels(update)).collect::<Vec<_>>() {
            match update.on {
                Trigger::Run => self.change(update),
                Trigger::Success | Trigger::Failure => {
                    waiting
                        .push(Update { forgets: self.forgets(&update.counter), ..update.clone() });
                }
                Trigger::Refusal => {}
            }
        }
        Updates(waiting)
    }

    pub(crate) fn set(&mut self, counter: &str, count: u64) {
        self.counters.entry(counter.to_owned()).or_default().count = count;
    }

    pub(crate) fn forgets(&self, counter: &str) -> u64 {
        self.counters.get(counter).map_or(0, |counter| counter.forgets)
    }

    fn cancels(&self, update: &Update) -> bool {
        update.change == Change::Remember
            && matches!(update.on, Trigger::Success | Trigger::Failure)
            && self.forgets(&update.counter) != update.forgets
    }

    fn change(&mut self, update: &Update) {
        let counter = self.counters.entry(update.counter.clone()).or_default();
        match update.change {
            Change::Remember => counter.count = counter.count.saturating_add(1),
            Change::Forget => {
                *counter = Counter { count: 0, forgets: counter.forgets.wrapping_add(1) }
            }
        }
    }
}
