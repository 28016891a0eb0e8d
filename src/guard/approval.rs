//! Which refusals a person can still approve, and giving the approval.

use std::{collections::HashSet, ops::ControlFlow};

use anyhow::{Result, bail, ensure};

use super::store::{
    Store, Time,
    approvals::{self, PENDING_LIFE},
    ledger::Ledger,
    record::{Happening, Record},
};
use crate::text::escaped;

/// The refusals that wait for an approval, newest first.
pub fn pending(ledger: &Ledger) -> Result<Vec<Record>> {
    let now = Time::now();
    let mut pending = Vec::new();
    let mut subjects = HashSet::new();
    // Only the newest record of each subject counts: an approval, or the last of several tries.
    ledger.newest_first(|record| {
        if record.time < now && record.time.distance(now) > PENDING_LIFE {
            return ControlFlow::Break(None::<()>);
        }
        let is_newest = record.subject.clone().is_some_and(|subject| subjects.insert(subject));
        if is_newest && record.event != Happening::Approved {
            pending.push(record);
        }
        ControlFlow::Continue(())
    })?;
    Ok(pending)
}

/// What an approval of `record` is for, if it can still be given.
pub fn pending_subject<'a>(ledger: &Ledger, record: &'a Record) -> Result<&'a str> {
    let id = escaped(&record.id);
    let (Happening::Refused | Happening::Asked) = record.event else {
        bail!("{id} is not a refusal: it is recorded as `{}`", record.event);
    };
    ensure!(
        !record.is_final,
        "{id} cannot be approved: the system's policy blocks it, and only an administrator can change that"
    );
    let subject = match (&record.subject, &record.call) {
        (Some(subject), _) => subject,
        (None, Some(_)) => bail!("{id} cannot be approved: the call runs a file that is too large"),
        (None, None) => {
            bail!("{id} cannot be approved: the hook failed before it could record the call")
        }
    };
    ensure!(
        record.time.distance(Time::now()) <= PENDING_LIFE,
        "{id} has expired; have the agent repeat the call, and approve the new refusal"
    );
    let is_approval =
        |later: &Record| later.event == Happening::Approved && later.subject == record.subject;
    let newest = ledger.find_last(|later| later.id == record.id || is_approval(later))?;
    ensure!(
        !newest.as_ref().is_some_and(is_approval),
        "{id} is already approved; an approval works once, and a new refusal has a new id"
    );
    Ok(subject)
}

/// Lets the call that `record` refused through, once.
pub fn give(store: &Store, record: &Record) -> Result<()> {
    let ledger = store.ledger();
    let subject = pending_subject(&ledger, record)?;
    // No approval exists without its record.
    let approval = record.approval()?;
    ledger.append(&approval)?;
    approvals::grant(store, subject, &record.id, approval.time)
}
