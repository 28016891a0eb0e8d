//! What the `policy` command needs of the library beyond its API. Any release may change it.

pub use crate::{
    environment::{Environment, Ignored, Setting},
    guard::{
        approval,
        deadline::{USUAL as DEADLINE, within},
        past, project,
        store::{Store, Time, approvals, ledger, lines, record},
    },
    redact::Redactor,
    text::escaped,
};
