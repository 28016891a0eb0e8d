//! What is left to do when a call ends: pass on a warning that the harness could not take
//! earlier, or note that a person allowed the call at the harness's prompt.

use std::{io, path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};

use super::{delivery::Names, format::digest, handle::Store};

/// A call that has not ended after this long never ran.
const LIFE: Duration = Duration::from_secs(24 * 3600);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Followup {
    /// The warning to show the agent.
    Warning { warning: String },
    /// The id of the ledger's record of the prompt.
    Asked { asked: String },
}

impl Followup {
    /// Keeps it until [`take`](Self::take) is called for the same call.
    pub fn leave(&self, store: &Store, call: &Names) -> io::Result<()> {
        let name = names(call).next().unwrap_or_default();
        // Names are evenly spread, so one call in sixteen pays for tidying.
        if name.starts_with('0') {
            store.prune("followups", LIFE);
        }
        store.create(&path(&name))?.store(self)
    }

    /// What was left for the call that `ending` reports. Only one caller gets it.
    pub fn take(store: &Store, ending: &Names) -> io::Result<Option<Self>> {
        let mut found = None::<Self>;
        for name in names(ending) {
            if let Some(journal) = store.open(&path(&name))? {
                let followup = journal.load();
                journal.remove()?;
                found = found.or(followup?);
            }
        }
        Ok(found)
    }
}

/// A call goes by its id, or by its key where the event that began it had no id.
fn names(Names { session, delivery }: &Names) -> impl Iterator<Item = String> {
    let by_id = delivery.id.as_deref().map(|id| digest([session, id]));
    by_id.into_iter().chain([delivery.key.clone()])
}

fn path(name: &str) -> PathBuf {
    format!("followups/{name}.jsonl").into()
}
