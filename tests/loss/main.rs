//! What a call would lose, judged in real git projects.
#![cfg(all(unix, feature = "cli"))]

#[path = "../common/mod.rs"]
mod common;
mod day;
mod project;
mod questions;
mod random;
mod scenes;
