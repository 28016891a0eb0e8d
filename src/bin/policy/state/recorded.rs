//! A call from the ledger, ready to be judged again.

use std::path::PathBuf;

use anyhow::{Context, Result};
use toolpf::{Call, Policy, Session, Workspace};

use super::{
    ledger::Ledger,
    record::{Record, policy_digest},
};

/// A recorded call, with all that its decision depended on besides the policy and the files.
pub struct Recorded {
    /// The ledger's line: `id`, `time`, `verdict`, `rules`, `facts` and `policy.option`.
    pub record: Record,
    pub root: PathBuf,
    /// Whether it was judged without this machine's files.
    pub no_host: bool,
    pub session: Session,
}

/// The call recorded under `id`, or else the last one. It is an error if it is not replayable.
pub fn recorded(id: Option<&str>) -> Result<Recorded> {
    let ledger = Ledger::locate()?;
    let record = match id {
        Some(id) => ledger.get(id)?,
        None => (ledger.find_last(|record| record.event.is_call())?)
            .with_context(|| format!("no call is recorded in {}", ledger.path().display()))?,
    };
    let call = record.whole_call()?;
    let (root, no_host) = (call.root.clone(), call.no_host);
    Ok(Recorded { root, no_host, session: record.session(), record })
}

impl Recorded {
    pub fn call(&self, workspace: &Workspace) -> Result<Call> {
        let call = self.record.whole_call()?.call(workspace)?;
        Ok(call.attribution(self.record.attribution.clone().unwrap_or_default()))
    }

    /// Whether `policy` is not the one that the call was judged by.
    pub fn policy_differs(&self, policy: &Policy) -> bool {
        self.record.policy.digest != Some(policy_digest(policy))
    }
}
