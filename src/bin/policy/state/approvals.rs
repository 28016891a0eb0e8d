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
    Time,
    delivery::{Arrivals, Delivery},
    format::digest,
    journal::{self, Journal},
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

/// What an approval is for: this call, with these actions, refused in these words. If a script that
/// the call runs comes to do something else, the approval no longer fits.
pub fn subject(delivery: &Delivery, message: &str, actions: &[String]) -> String {
    digest([&delivery.key, message].into_iter().chain(actions.iter().map(String::as_str)))
}

/// Lets the next call with this `subject` through.
pub fn grant(state: &Path, subject: &str, refusal: &str, now: Time) -> Result<()> {
    // The subject comes from the ledger, and becomes a file's name.
    anyhow::ensure!(subject.bytes().all(|byte| byte.is_ascii_hexdigit()), "the record is damaged");
    let path = path(state, subject);
    journal::prune(&path.with_file_name(""), PENDING_LIFE);
    let approval =
        Approval { refusal: refusal.to_owned(), expires: now.after(APPROVAL_LIFE), used: None };
    Journal::create(&path)
        .and_then(|journal| journal.store(&approval))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Spends the approval of a refused call, if it has one, and gives the id of the refusal that
/// was approved. Only another delivery of the same call gets it again.
pub fn spend(
    state: &Path,
    session: &str,
    subject: &str,
    delivery: &Delivery,
    now: Time,
) -> io::Result<Option<String>> {
    let by_id = |id: &str| path(state, &digest([session, id]));
    if let Some(parent) = &delivery.parent
        && let Some(approval) = take(&by_id(parent), delivery, now)?
    {
        return Ok(Some(approval.refusal));
    }
    let Some(approval) = take(&path(state, subject), delivery, now)? else { return Ok(None) };
    // A part of this call, such as the patch in a command, comes with only its id to show.
    if let Some(id) = &delivery.id {
        Journal::create(&by_id(id))?.store(&approval)?;
    }
    Ok(Some(approval.refusal))
}

fn take(path: &Path, delivery: &Delivery, now: Time) -> io::Result<Option<Approval>> {
    let Some(journal) = Journal::open(path)? else { return Ok(None) };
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

fn path(state: &Path, name: &str) -> PathBuf {
    state.join(format!("approvals/{name}.jsonl"))
}
