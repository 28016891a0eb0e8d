//! The machine as it is before the call.

mod links;
mod questions;
mod variables;

pub use questions::{Disk, Hunk};
