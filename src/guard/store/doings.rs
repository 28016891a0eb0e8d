//! When each of a session's calls ran, and which files it could have made.

use std::{
    collections::HashMap,
    io,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::{delivery::Names, format, handle::Store};

/// A session that has been idle for this long is removed.
const LIFE: Duration = Duration::from_secs(30 * 24 * 3600);
/// How many of the last lines are read. What earlier calls made is taken for someone else's.
const LINES: usize = 20_000;

/// Microseconds since 1970. A file can be made within a millisecond of a call's start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment(u64);

impl Moment {
    /// Whether it is after `start`, or before it by no more than a tick of the disk's clock.
    pub fn is_about_or_after(self, start: Self) -> bool {
        self.0.saturating_add(20_000) >= start.0
    }
}

impl From<SystemTime> for Moment {
    fn from(time: SystemTime) -> Self {
        let since = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self(since.as_micros().try_into().unwrap_or(u64::MAX))
    }
}

/// What a call is about to do to files.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    /// It runs a program that may make any file.
    pub anything: bool,
    /// The paths that it writes, at which there is nothing yet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub makes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub carries: Vec<Carried>,
}

/// A file that a call moves or rewrites. Either may make it look new.
#[derive(Clone, Serialize, Deserialize)]
pub struct Carried {
    pub from: String,
    pub to: String,
    pub born: Moment,
}

pub struct Doing {
    pub began: Moment,
    /// `None` if the call was not seen to end, and so may never have run.
    pub ended: Option<Moment>,
    pub plan: Plan,
}

#[derive(Serialize, Deserialize)]
struct Line {
    at: Moment,
    key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    /// `None` at the call's end.
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<Plan>,
}

impl Line {
    fn now(Names { delivery, .. }: &Names, plan: Option<Plan>) -> Self {
        Self {
            at: SystemTime::now().into(),
            key: delivery.key.clone(),
            id: delivery.id.clone(),
            plan,
        }
    }
}

pub fn begin(store: &Store, names: &Names, plan: Plan) -> io::Result<()> {
    let path = path(&names.session);
    let journal = match store.open(&path)? {
        Some(journal) => journal,
        None => {
            store.prune("doings", LIFE);
            store.create(&path)?
        }
    };
    journal.append(&Line::now(names, Some(plan)))
}

pub fn end(store: &Store, names: &Names) -> io::Result<()> {
    store
        .open(&path(&names.session))?
        .map_or(Ok(()), |journal| journal.append(&Line::now(names, None)))
}

/// The session's calls, last first.
pub fn read(store: &Store, session: &str) -> io::Result<Vec<Doing>> {
    let (mut doings, mut ends) = (Vec::new(), HashMap::<String, Vec<Moment>>::new());
    for line in store.backwards(&path(session))?.take(LINES) {
        let Ok(Line { at, key, id, plan }) = format::decode(&line?) else { continue };
        let Some(plan) = plan else {
            ends.entry(id.unwrap_or(key)).or_default().push(at);
            continue;
        };
        let mut names = id.iter().chain([&key]);
        let ended = names.find_map(|name| ends.get_mut(name)?.pop());
        doings.push(Doing { began: at, ended, plan });
    }
    Ok(doings)
}

fn path(session: &str) -> PathBuf {
    format!("doings/{session}.jsonl").into()
}
