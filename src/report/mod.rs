//! What people and agents read: the refusal, and the trace behind it.

mod actions;
mod explain;
mod json;
mod refusal;
mod trace;
mod why_not;

pub use trace::Trace;
