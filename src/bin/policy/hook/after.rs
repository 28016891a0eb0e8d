//! After a call has run: finish counting it, and do what was left for now. No policy is loaded.

use anyhow::{Context, Result};
use toolpf::{
    Outcome,
    harness::{Answer, Reply, Stage},
};

use super::Hook;
use crate::{
    setup,
    state::{followups::Followup, ledger::Ledger, sessions::SessionFile},
};

pub fn reply(hook: &Hook<'_>, outcome: Outcome) -> Reply {
    let warning = finish(hook, outcome).unwrap_or_else(|cause| Some(lost(&format!("{cause:#}"))));
    hook.event.reply(warning.as_deref().map_or(Answer::Pass, Answer::Warn))
}

/// It is too late to refuse, but the failure must not go unseen.
pub fn lost(cause: &str) -> String {
    format!("toolpf did not record how this call ended: {cause}")
}

/// Gives the warning that was held back for the call, if any.
fn finish(hook: &Hook<'_>, mut outcome: Outcome) -> Result<Option<String>> {
    // With no state folder, nothing can have been left there.
    let state = setup::state_folder().ok().filter(|folder| folder.is_dir());
    let Some(state) = state.filter(|_| !hook.event.is_review_only()) else { return Ok(None) };
    let session = hook.session();
    let ending = hook.delivery(&session);
    let mut file = SessionFile::open(&state, &session)?;
    if outcome == Outcome::Ran && file.awaits(&ending) {
        // Codex tells how a command ended only in its transcript. Others need not wait for that.
        drop(file);
        let mut event = hook.event.clone();
        event.settle();
        if let Stage::After(settled) = event.stage() {
            outcome = settled;
        }
        file = SessionFile::open(&state, &session)?;
    }
    file.end(&ending, outcome)?;

    match Followup::take(&state, &session, &ending).context("cannot read its follow-up")? {
        Some(Followup::Warning { warning }) => return Ok(Some(warning)),
        // It ran, so the person said yes.
        Some(Followup::Asked { asked }) if outcome != Outcome::Refused => {
            let ledger = Ledger::locate()?;
            // The ledger may have been moved away since.
            if let Some(prompt) = ledger.find_last(|record| record.id == asked)? {
                ledger.append(&prompt.approval()?)?;
            }
        }
        _ => {}
    }
    Ok(None)
}
