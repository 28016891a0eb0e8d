//! After a call has run: finish counting it, and do what was left for now. No policy is loaded.

use anyhow::{Context, Result};

use super::store::{Store, delivery::Names, doings, followups::Followup, sessions::SessionFile};
use crate::session::Outcome;

/// Gives the warning that was held back for the call, if any. `settle` may find out how a call
/// ended that only `Ran`; it is slow, so it is asked only if a counter waits for that.
pub(super) fn finish(
    store: &Store,
    names: &Names,
    mut outcome: Outcome,
    settle: impl FnOnce() -> Outcome,
) -> Result<Option<String>> {
    if outcome != Outcome::Refused {
        doings::end(store, names).context("cannot note its end")?;
    }
    let mut file = SessionFile::open(store, &names.session)?;
    if outcome == Outcome::Ran && file.awaits(&names.delivery) {
        drop(file);
        outcome = settle();
        file = SessionFile::open(store, &names.session)?;
    }
    file.end(&names.delivery, outcome)?;

    match Followup::take(store, names).context("cannot read its follow-up")? {
        Some(Followup::Warning { warning }) => return Ok(Some(warning)),
        // It ran, so the person said yes.
        Some(Followup::Asked { asked }) if outcome != Outcome::Refused => {
            let ledger = store.ledger();
            // The ledger may have been moved away since.
            if let Some(prompt) = ledger.find_last(|record| record.id == asked)? {
                ledger.append(&prompt.approval()?)?;
            }
        }
        _ => {}
    }
    Ok(None)
}
