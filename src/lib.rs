//! A firewall for AI agents' tool calls, modelled on OpenBSD's pf.

mod action;
mod call;
mod catalog;
mod compile;
mod condition;
mod context;
mod decision;
mod diagnostic;
mod eval;
pub mod harness;
mod host;
mod limits;
mod lint;
mod lower;
mod path;
mod pattern;
mod policy;
mod report;
mod session;
mod syntax;
mod table;
mod text;
mod verdict;

pub use call::{Call, Op, ToolClass, Workspace};
pub use context::Context;
pub use decision::{Decision, Reason, Rule};
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use host::{FileKind, Files, Host, Machine};
pub use lint::SampleReport;
pub use policy::{Policy, PolicyBuilder};
pub use report::Trace;
pub use session::{Outcome, Session, Updates};
pub use syntax::format;
pub use verdict::Verdict;
