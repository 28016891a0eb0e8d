//! What becomes of a call, once approvals and shadow mode have had their say.

use std::fmt;

use super::store::delivery::Names;
use crate::{decision::Decision, verdict::Verdict};

/// A guard's answer to one call. It displays as the message for the agent, which is empty on a pass.
#[derive(Clone, Debug)]
#[must_use]
pub struct Judgement {
    pub(super) verdict: Verdict,
    pub(super) decision: Decision,
    pub(super) message: String,
    pub(super) id: Option<String>,
    /// Set if anything may wait for the call to end.
    pub(super) names: Option<Names>,
}

impl Judgement {
    /// What to do with the call. It is milder than the [decision](Self::decision)'s after an
    /// approval or in shadow mode, and `Block` in place of `Ask` where nobody can be asked.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether the call may skip the harness's own prompts.
    pub fn is_granted(&self) -> bool {
        self.verdict == Verdict::Pass && self.decision.is_granted()
    }

    /// What the policy said.
    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    /// The id of its record in the ledger, which `policy approve` and
    /// [`Guard::approve`](crate::Guard::approve) take. A plain pass has none.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }
}

impl fmt::Display for Judgement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// What the agent reads in shadow mode, which must not change what it does: no refusal, no advice.
pub(super) fn shadowed(decision: &Decision) -> String {
    let refusing = decision.reasons().iter().filter(|reason| reason.verdict().refuses());
    let mut causes: Vec<_> =
        refusing.take(10).map(|reason| format!("rule {}", reason.rule())).collect();
    causes.extend(decision.error().map(|cause| format!("a failure to judge it: {cause}")));
    format!(
        "toolpf is in shadow mode, so this call runs as usual and you need do nothing. \
         For the user's information, it is recorded under {}",
        crate::text::escaped(&causes.join(", "))
    )
}
