//! What was written against 0.1.0, or stored by it, still works.
//!
//! Every test here passes on that release too. The files in `0.1.0/` are its input and its output:
//! they are never to be changed. `.ci/api.py` checks the API's signatures.
#![cfg(feature = "cli")]

mod commands;
#[path = "../common/mod.rs"]
mod common;
mod language;
mod library;
mod release;
#[allow(dead_code, reason = "the hook's own tests use the rest")]
#[path = "../hook/rig.rs"]
mod rig;
mod state;
