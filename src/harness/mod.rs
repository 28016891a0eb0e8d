//! The agent harnesses that `policy hook` serves: their payloads in, their replies out.
//!
//! A hook of your own, registered for the event before each tool call, is this short:
//!
//! ```
//! use toolpf::{
//!     Policy, Verdict, Workspace,
//!     harness::{Answer, Event, PayloadError, Reply},
//! };
//!
//! fn hook(policy: &Policy, workspace: &Workspace, payload: &[u8]) -> Result<Reply, PayloadError> {
//!     let event = Event::parse(payload)?;
//!     let decision = policy.decide(&event.call(workspace)?);
//!     let message = decision.to_string();
//!     Ok(event.reply(match decision.verdict() {
//!         Verdict::Pass if decision.is_granted() => Answer::Grant,
//!         Verdict::Pass => Answer::Pass,
//!         Verdict::Warn => Answer::Warn(&message),
//!         Verdict::Ask => Answer::Ask(&message),
//!         Verdict::Block => Answer::Block(&message),
//!     }))
//! }
//!
//! let policy = Policy::compile(r#"include "std:default""#)?;
//! let from_gemini = br#"{
//!     "hook_event_name": "BeforeTool",
//!     "tool_name": "run_shell_command",
//!     "tool_input": {"command": "git push --force"}
//! }"#;
//! // Most harnesses run the call if their hook fails, so an error must refuse it.
//! let reply = hook(&policy, &Workspace::new("/home/dev/app"), from_gemini)
//!     .unwrap_or_else(|error| Reply::refusal(&error.to_string()));
//! assert!(reply.stdout().starts_with(r#"{"decision":"deny""#));
//! # Ok::<(), toolpf::Diagnostics>(())
//! ```

mod claude;
mod codex;
mod copilot;
mod cursor;
mod error;
mod event;
mod gemini;
mod opencode;
mod payload;
mod reply;
mod tool;

use std::{fmt, path::Path, str::FromStr};

pub use error::{PayloadError, UnknownHarness};
pub use event::{Event, Stage};
pub use reply::{Answer, Reply};
use serde_json::Value;

use crate::call::{Call, Workspace};

/// A program that runs an agent and asks a hook about each tool call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Harness {
    /// Claude Code.
    Claude,
    /// Codex CLI.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// GitHub Copilot CLI.
    Copilot,
    /// Cursor.
    Cursor,
    /// OpenCode, through the plugin that `policy install` writes.
    OpenCode,
}

impl Harness {
    /// Every harness. A release may add to the list.
    pub const ALL: &[Self] =
        &[Self::Claude, Self::Codex, Self::Gemini, Self::Copilot, Self::Cursor, Self::OpenCode];

    /// The name that `harness` conditions and the command line use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
            Self::Cursor => "cursor",
            Self::OpenCode => "opencode",
        }
    }

    /// The call that this harness makes when `tool` is given `input` in the folder `cwd`.
    ///
    /// The tool may be named as in a hook's payload or as in a transcript.
    #[doc(hidden)]
    pub fn call(
        self,
        tool: &str,
        input: &Value,
        workspace: &Workspace,
        cwd: &Path,
    ) -> Result<Call, PayloadError> {
        let describe = match self {
            Self::Claude => claude::tool,
            Self::Codex => codex::tool,
            Self::Gemini => gemini::tool,
            Self::Copilot => copilot::tool,
            Self::Cursor => cursor::tool,
            Self::OpenCode => opencode::tool,
        };
        let described = describe(tool::Input { tool, value: input, workspace })?;
        let call = Call::new(tool, workspace).harness(self.name()).cwd(cwd).input(input.clone());
        Ok(described.add_to(call))
    }
}

impl fmt::Display for Harness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Harness {
    type Err = UnknownHarness;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.iter().find(|harness| harness.name() == name);
        found.copied().ok_or_else(|| UnknownHarness(name.to_owned()))
    }
}
