//! Finds the rule that does not do what its author thinks.
//!
//! Each file in `lints` is one lint, and its header is that lint's entry in the book.

mod allow;
mod linter;
mod lints;
mod names;
mod run;
mod sample;

use self::linter::{Lint, Linter, Site};
pub use self::sample::SampleReport;
