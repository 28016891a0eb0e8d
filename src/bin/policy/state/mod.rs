//! What the hook keeps in the state folder: the ledger, approvals, sessions and follow-ups.
//!
//! The book's "Stored formats" describes every file. They are read by later versions, so a field
//! may be added but never changed.

pub mod approvals;
pub mod delivery;
pub mod followups;
mod format;
mod journal;
pub mod ledger;
pub mod lines;
pub mod record;
mod recorded;
pub mod sessions;
pub use toolpf::redact;

pub use format::{Time, digest};
pub use recorded::recorded;
