//! What a policy answers. Variants go from mild to strict, so `max` combines a call's actions.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A policy's answer to one action, or to a whole call.
///
/// ```
/// use toolpf::Verdict;
///
/// assert_eq!(Verdict::Warn.max(Verdict::Ask), Verdict::Ask);
/// assert!(Verdict::Ask.refuses() && !Verdict::Warn.refuses());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// No objection; the harness may still prompt.
    Pass,
    /// The call runs, and the agent is shown the reason.
    Warn,
    /// A person decides.
    Ask,
    /// The call is refused.
    Block,
}

impl Verdict {
    /// Whether the call must not run without a person: [`Ask`](Self::Ask) or [`Block`](Self::Block).
    pub fn refuses(self) -> bool {
        self >= Self::Ask
    }
}

/// The keyword, as a policy spells it.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Warn => "warn",
            Self::Ask => "ask",
            Self::Block => "block",
        })
    }
}
