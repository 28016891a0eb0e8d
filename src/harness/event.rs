//! One message from a harness to its hook, in terms that are the same for all of them.

use std::path::Path;

use serde_json::Value;

use super::{
    Answer, Harness, PayloadError, Reply, claude, codex, copilot, cursor, gemini, opencode,
    payload::Payload,
};
use crate::{
    call::{Call, Workspace},
    limits,
    session::Outcome,
};

/// What a harness tells its hook: a tool is about to run, or has run.
#[derive(Clone, Debug)]
pub struct Event {
    pub(super) harness: Harness,
    /// The harness's name for this kind of event; empty if it gives none.
    pub(super) name: String,
    pub(super) stage: Stage,
    pub(super) timestamp: Option<String>,
    pub(super) session: Option<String>,
    pub(super) call_id: Option<String>,
    pub(super) parent_call_id: Option<String>,
    pub(super) cwd: Option<String>,
    pub(super) root: Option<String>,
    pub(super) tool: String,
    pub(super) input: Value,
    pub(super) agent: Option<String>,
    pub(super) mode: Option<String>,
    pub(super) attribution: Option<String>,
    /// The file that holds a status which the payload leaves out.
    pub(super) transcript: Option<String>,
    pub(super) review_only: bool,
    pub(super) remote: bool,
}

/// When an [`Event`] is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The tool is about to run, and the reply can stop it.
    Before,
    /// The tool has run. The outcome is [`Outcome::Ran`] unless the payload proves another, which
    /// Codex's never does for a command.
    After(Outcome),
    /// The event is not about a tool call.
    Other,
}

impl Event {
    /// Reads any harness's payload, or a bare record in Claude Code's shapes: `tool_name`,
    /// `tool_input` and, if wanted, `cwd`, `agent_type` and `attribution`.
    ///
    /// # Errors
    ///
    /// The payload is empty, too big, truncated or not a JSON object, or it names no tool.
    pub fn parse(bytes: &[u8]) -> Result<Self, PayloadError> {
        let mut payload = Payload::parse(bytes)?;
        // Copilot and Cursor also run the hooks in Claude Code's settings, so only the payload
        // tells who is asking. The others' payloads extend Claude Code's, which must come last.
        let read = if cursor::sent(&payload) {
            cursor::event
        } else if gemini::sent(&payload) {
            gemini::event
        } else if codex::sent(&payload) {
            codex::event
        } else if copilot::sent(&payload) {
            copilot::event
        } else if opencode::sent(&payload) {
            opencode::event
        } else {
            claude::event
        };
        let timestamp = match payload.get("timestamp") {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        };
        Ok(Self { timestamp, ..read(&mut payload)? })
    }

    pub(super) fn new(harness: Harness, stage: Stage) -> Self {
        Self {
            harness,
            name: String::new(),
            stage,
            timestamp: None,
            session: None,
            call_id: None,
            parent_call_id: None,
            cwd: None,
            root: None,
            tool: String::new(),
            input: Value::Null,
            agent: None,
            mode: None,
            attribution: None,
            transcript: None,
            review_only: false,
            remote: false,
        }
    }

    /// The harness that sent it; [`Harness::Claude`] for a bare record.
    pub fn harness(&self) -> Harness {
        self.harness
    }

    /// Whether the tool is about to run or has run.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// The session's id. A subagent shares its parent's.
    pub fn session(&self) -> Option<&str> {
        self.session.as_deref()
    }

    /// The id that a call's events share. Gemini and Copilot give none.
    pub fn call_id(&self) -> Option<&str> {
        self.call_id.as_deref()
    }

    /// The working directory. The agent can move it, so it is not the project's root.
    pub fn cwd(&self) -> Option<&Path> {
        self.cwd.as_deref().map(Path::new)
    }

    /// The project's root, if the payload gives it. Only Cursor's and OpenCode's do.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref().map(Path::new)
    }

    /// The call to judge. An unknown tool is only a `use`, and unknown fields are ignored.
    ///
    /// # Errors
    ///
    /// A built-in tool's input lacks a field that says what it does, or has one of the wrong type.
    pub fn call(&self, workspace: &Workspace) -> Result<Call, PayloadError> {
        let cwd = self.cwd().unwrap_or(Path::new("."));
        let mut call = self.harness.call(&self.tool, &self.input, workspace, cwd)?;
        if let Some(agent) = &self.agent {
            call = call.agent(agent);
        }
        if let Some(mode) = &self.mode {
            call = call.mode(mode);
        }
        if let Some(reason) = &self.attribution {
            call = call.attribution(reason);
        }
        Ok(call)
    }

    /// `answer` in the form that this harness honours.
    ///
    /// Once the tool has run nothing can stop it, so any message is passed on as a warning.
    pub fn reply(&self, answer: Answer<'_>) -> Reply {
        let answer = match (self.stage, answer) {
            (Stage::Other, _) => Answer::Pass,
            (Stage::After(_), Answer::Ask(text) | Answer::Block(text)) => Answer::Warn(text),
            (_, Answer::Ask(text)) if !self.can_ask() => Answer::Block(text),
            // Codex takes a grant for a failed hook, and Copilot lets it override a native deny.
            (Stage::Before, Answer::Grant) if self.harness == Harness::Claude => Answer::Grant,
            (_, Answer::Grant) => Answer::Pass,
            _ => answer,
        };
        let reply = match self.harness {
            Harness::Claude | Harness::Codex | Harness::OpenCode => claude::reply,
            Harness::Gemini => gemini::reply,
            Harness::Copilot => copilot::reply,
            Harness::Cursor => cursor::reply,
        };
        reply(self, answer)
    }
}

// What `policy` needs to keep its state. This is not part of the stable API.
#[doc(hidden)]
impl Event {
    /// The size of the largest payload that [`parse`](Self::parse) reads.
    pub const MAX_BYTES: usize = limits::PAYLOAD_BYTES;

    /// Looks up an outcome that the payload leaves out, so that [`stage`](Self::stage) gives it.
    ///
    /// Codex records a command's exit status only in its transcript, so this reads the end of that
    /// file, and waits up to 0.1 s for the record. If none is found the outcome stays as it was.
    pub fn settle(&mut self) {
        if let (Some(transcript), Some(id)) = (self.transcript.take(), &self.call_id)
            && let Some(outcome) = codex::recorded_outcome(Path::new(&transcript), id)
        {
            self.stage = Stage::After(outcome);
        }
    }

    /// The harness's name for this kind of event, which tells apart the forms in which one call
    /// can arrive. Empty for a bare record.
    pub fn channel(&self) -> &str {
        &self.name
    }

    /// When the harness made the event, as the payload spells it.
    pub fn timestamp(&self) -> Option<&str> {
        self.timestamp.as_deref()
    }

    /// The tool and its input as text that is the same in every event about one call, less what
    /// does not change a command's effect. Compare it; do not parse it.
    pub fn identity(&self) -> String {
        let tool = if self.harness == Harness::Copilot {
            copilot::own_name(&self.tool)
        } else {
            &self.tool
        };
        let mut input = self.input.clone();
        if let ("Bash" | "bash" | "Shell" | "run_shell_command", Value::Object(fields)) =
            (tool, &mut input)
        {
            fields.retain(|name, value| match name.as_str() {
                "description" | "timeout" => false,
                // Cursor repeats the event's folder here in one form only.
                "cwd" | "working_directory" => value != "" && value.as_str() != self.cwd.as_deref(),
                _ => true,
            });
        }
        input.sort_all_objects();
        format!("{tool} {input}")
    }

    /// The call that this one is a part of, such as the shell command that holds a patch.
    pub fn parent_call_id(&self) -> Option<&str> {
        self.parent_call_id.as_deref()
    }

    /// The harness's name for the tool; empty at [`Stage::Other`].
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// The tool's arguments.
    pub fn input(&self) -> &Value {
        &self.input
    }

    /// The kind of subagent that makes the call; `None` for the main agent.
    pub fn agent(&self) -> Option<&str> {
        self.agent.as_deref()
    }

    /// The harness's permission mode.
    pub fn mode(&self) -> Option<&str> {
        self.mode.as_deref()
    }

    /// Whether the harness only wants an opinion: nothing will run, so record nothing.
    pub fn is_review_only(&self) -> bool {
        self.review_only
    }

    /// Whether the tool acts on another machine, of which this one's files say nothing.
    pub fn is_remote(&self) -> bool {
        self.remote
    }

    /// Whether [`Answer::Ask`] reaches a person. If not, [`reply`](Self::reply) blocks instead.
    pub fn can_ask(&self) -> bool {
        self.stage == Stage::Before
            && match self.harness {
                Harness::Claude | Harness::Copilot => true,
                Harness::Cursor => cursor::can_ask(&self.name),
                // Codex would run the call, and Gemini hangs when no person is there.
                Harness::Codex | Harness::Gemini | Harness::OpenCode => false,
            }
    }

    /// Whether a warning reaches the model only in the reply to the [`Stage::After`] event.
    pub fn defers_warnings(&self) -> bool {
        matches!(self.harness, Harness::Gemini | Harness::Cursor)
    }
}
