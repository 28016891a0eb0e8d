//! What the hook has to say, and the output and exit status that say it.

use serde_json::{Value, json};

/// What a hook answers to an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer<'a> {
    /// No objection; the harness's own prompts still apply.
    Pass,
    /// Skip the harness's prompts, where that leaves its deny rules in force.
    Grant,
    /// Let the call run, and show this to the model. Gemini and Cursor show it only in answer to
    /// the event after the call.
    Warn(&'a str),
    /// Put this to a person or, where the harness cannot, block.
    Ask(&'a str),
    /// Refuse the call, and show this to the model.
    Block(&'a str),
}

/// What a hook process writes, and how it exits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Reply {
    stdout: String,
    stderr: String,
    exit_code: u8,
}

impl Reply {
    /// A block that every harness honours, for when it is not known which one is asking.
    pub fn refusal(message: &str) -> Self {
        let message = reason(message);
        Self::json(&json!({
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": "deny",
                "permissionDecisionReason": message,
            },
            "decision": "block",
            "reason": message,
            "permissionDecision": "deny",
            "permissionDecisionReason": message,
            "permission": "deny",
            "user_message": message,
            "agent_message": message,
        }))
        .failing(message)
    }

    /// Lets the call run, and leaves `message` where a person may see it.
    #[cfg(feature = "guard")]
    pub(crate) fn remark(message: &str) -> Self {
        Self { stderr: format!("{message}\n"), ..Self::silence() }
    }

    pub(super) fn silence() -> Self {
        Self { stdout: String::new(), stderr: String::new(), exit_code: 0 }
    }

    pub(super) fn json(value: &Value) -> Self {
        Self { stdout: format!("{value}\n"), ..Self::silence() }
    }

    /// Blocks by exit status too, for a harness that does not read the JSON.
    pub(super) fn failing(self, message: &str) -> Self {
        Self { stderr: format!("{message}\n"), exit_code: 2, ..self }
    }

    /// The text for standard output.
    pub fn stdout(&self) -> &str {
        &self.stdout
    }

    /// The text for standard error.
    pub fn stderr(&self) -> &str {
        &self.stderr
    }

    /// The exit status.
    pub fn exit_code(&self) -> u8 {
        self.exit_code
    }
}

/// `message`, or a stand-in if it is blank: Codex runs a call that is refused without a reason.
pub(super) fn reason(message: &str) -> &str {
    if message.trim().is_empty() { "Refused by policy." } else { message }
}
