//! What a comparison finds. These serialise as the lines of `policy diff --format json`.

use serde::Serialize;

use super::witness::Witness;
use crate::{decision::Rule, verdict::Verdict};

/// How two policies differ.
#[derive(Debug, Default)]
pub struct Comparison {
    /// A milder verdict, or a new grant.
    pub loosened: Vec<Change>,
    /// Those for which a call was found.
    pub tightened: Vec<Change>,
    /// What may be loosened, though no call was found that shows it.
    pub undecided: Vec<String>,
}

/// A call that the two policies have decided differently.
#[derive(Debug, Serialize)]
pub struct Change {
    /// The action whose verdict differs.
    pub action: String,
    /// Under the old policy.
    pub old: Side,
    /// Under the new one.
    pub new: Side,
    /// The patterns that match the call, and that only one of the two has.
    pub patterns: Vec<Member>,
    /// The call.
    #[serde(flatten)]
    pub witness: Witness,
}

/// What one policy says of a call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Side {
    /// The call's.
    pub verdict: Verdict,
    /// It skips the harness's prompt.
    pub granted: bool,
    /// The rule that decides the action, if any does.
    pub rule: Option<Rule>,
    /// The exceptions that apply to the call.
    pub exceptions: Vec<Rule>,
}

/// A pattern, and where it is spelt.
#[derive(Debug, Serialize)]
pub struct Member {
    /// As the policy spells it.
    pub pattern: String,
    /// Its file.
    pub source: String,
    /// Counted from 1.
    pub line: usize,
    /// It is the new policy's.
    pub is_new: bool,
}
