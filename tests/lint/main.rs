//! Lint, and the commands that check a policy: `policy lint`, `policy test` and `policy fmt`.

mod book;
#[path = "../syntax/cases.rs"]
mod cases;
#[cfg(feature = "cli")]
mod commands;
#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "cli")]
mod encodings;
mod findings;
#[cfg(feature = "cli")]
mod pre_commit;
mod soundness;
