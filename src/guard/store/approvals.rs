//! The approvals that people have given: a file each, named by what was approved.
//!
//! A file holds digests only. The refusal that it answers, with the call, is in the ledger.

use std::{
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{
    delivery::{Arrivals, Delivery, Names},
    format::{Time, digest},
    handle::Store,
};

/// How long a refusal can be approved for.
pub const PENDING_LIFE: Duration = Duration::from_secs(24 * 3600);
/// How long an approval waits for its call.
pub const APPROVAL_LIFE: Duration = Duration::from_secs(15 * 60);

#[derive(Serialize, Deserialize)]
struct Approval {
    /// The id of the refusal.
    refusal: String,
    expires: Time,
    /// The call that spent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    used: Option<Arrivals>,
}

/// Lets the next call with this `subject` through.
pub(crate) fn grant(store: &Store, subject: &str, refusal: &str, now: Time) -> Result<()> {
    // The subject comes from the ledger, and becomes a file's name.
    anyhow::ensure!(subject.bytes().all(|byte| byte.is_ascii_hexdigit()), "the record is damaged");
    let path = path(subject);
    store.prune("approvals", PENDING_LIFE);
    let approval =
        Approval { refusal: refusal.to_owned(), expires: now.after(APPROVAL_LIFE), used: None };
    store
        .create(&path)
        .and_then(|journal| journal.store(&approval))
        .with_context(|| format!("cannot write {}", store.place(&path)))
}

/// Spends the approval of a refused call, if it has one, and gives the id of the refusal that
/// was approved. Only another delivery of the same call gets it again.
pub(crate) fn spend(
    store: &Store,
    Names { session, delivery }: &Names,
    subject: &str,
    now: Time,
) -> io::Result<Option<String>> {
    let by_id = |id: &str| path(&digest([session, id]));
    if let Some(parent) = &delivery.parent
        && let Some(approval) = take(store, &by_id(parent), delivery, now)?
    {
        return Ok(Some(approval.refusal));
    }
    let Some(approval) = take(store, &path(subject), delivery, now)? else { return Ok(None) };
    // A part of this call, such as the patch in a command, comes with only its id to show.
    if let Some(id) = &delivery.id {
        store.create(&by_id(id))?.store(&approval)?;
    }
    Ok(Some(approval.refusal))
}

fn take(
    store: &Store,
    path: &Path,
    delivery: &Delivery,
    now: Time,
) -> io::Result<Option<Approval>> {
    let Some(journal) = store.open(path)? else { return Ok(None) };
    let Some(mut approval) = journal.load::<Approval>()? else { return Ok(None) };
    match &mut approval.used {
        Some(call) if call.is_repeated_by(delivery, now) => call.add(delivery),
        None if now <= approval.expires => {
            approval.used = Some(Arrivals::new(delivery.clone(), now));
        }
        _ => return Ok(None),
    }
    journal.store(&approval)?;
    Ok(Some(approval))
}

fn path(name: &str) -> PathBuf {
    format!("approvals/{name}.jsonl").into()
}
