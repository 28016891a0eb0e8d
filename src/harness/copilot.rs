//! GitHub Copilot CLI. It has a format of its own, and also runs the hooks in Claude Code's
//! settings, with Claude Code's names for the tools but its own for their fields.

use super::{
    Answer, Event, Harness, PayloadError, Reply, Stage, claude,
    payload::{Payload, outcome_of, unwrapped},
    tool::{Described, Input, Tool},
};
use crate::{call::ToolClass, session::Outcome};

pub(super) fn sent(payload: &Payload) -> bool {
    let claude_format = payload.has("hook_event_name")
        && payload.has("timestamp")
        && !payload.has("transcript_path");
    payload.has("toolName") || claude_format
}

pub(super) fn event(payload: &mut Payload) -> Result<Event, PayloadError> {
    if !payload.has("toolName") {
        let stage = claude::stage(payload, |payload| {
            let result = payload.get("tool_result");
            let (kind, text) = (&result["result_type"], &result["text_result_for_llm"]);
            outcome(payload.get("tool_name").as_str(), kind.as_str(), text.as_str())
        });
        let mut event = claude::event_of(Harness::Copilot, stage, payload)?;
        event.input = unwrapped(event.input);
        return Ok(event);
    }
    let stage = if payload.has("toolResult") {
        let result = payload.get("toolResult");
        let (kind, text) = (&result["resultType"], &result["textResultForLlm"]);
        Stage::After(outcome(payload.get("toolName").as_str(), kind.as_str(), text.as_str()))
    } else if payload.has("error") {
        Stage::After(Outcome::Failed)
    } else {
        Stage::Before
    };
    Ok(Event {
        // A subagent's `sessionId` is its own.
        session: payload.text("parentAgentId")?.or(payload.text("sessionId")?),
        cwd: payload.text("cwd")?,
        tool: payload.required("toolName")?,
        input: unwrapped(payload.take("toolArgs")),
        agent: payload.text("agentType")?,
        ..Event::new(Harness::Copilot, stage)
    })
}

/// A command is a "success" whatever its status, which Copilot writes below the output.
fn outcome(tool: Option<&str>, kind: Option<&str>, text: Option<&str>) -> Outcome {
    match (tool, kind) {
        (Some("bash" | "Bash" | "powershell"), Some("success")) => {
            outcome_of(text.and_then(exit_code))
        }
        (_, Some("success")) => Outcome::Succeeded,
        (_, Some("failure")) => Outcome::Failed,
        (_, Some("denied" | "rejected")) => Outcome::Refused,
        _ => Outcome::Ran,
    }
}

fn exit_code(text: &str) -> Option<i64> {
    let last = text.lines().next_back()?.strip_prefix("<shellId: ")?.strip_suffix('>')?;
    last.rsplit_once(" completed with exit code ")?.1.parse().ok()
}

pub(super) fn tool(input: Input<'_>) -> Described {
    match input.tool {
        "bash" | "Bash" => input.shell("command"),
        "powershell" => input.powershell("command"),
        "apply_patch" => input.patch("input"),
        "Edit" if input.value.is_string() => input.patch("input"),
        "Read" | "Write" | "Edit" if input.has("file_path") && !input.has("path") => {
            claude::tool(input)
        }
        "view" | "Read" => input.read("path"),
        "create" | "Write" => input.write("path", "file_text"),
        "edit" | "Edit" => {
            Ok(input.edit(input.path("path")?, ["old_str", "new_str", "replace_all"])?.into())
        }
        "grep" | "rg" | "Grep" => {
            input.grep(if input.has("paths") { "paths" } else { "path" }, input.texts("glob")?)
        }
        "glob" | "Glob" => Ok(Tool::of_class(ToolClass::Search)),
        "web_fetch" | "WebFetch" => input.fetch("url"),
        "web_search" | "WebSearch" => Ok(Tool::of_class(ToolClass::Fetch)),
        "task" | "Task" | "Agent" => Ok(Tool::of_class(ToolClass::Agent)),
        "skill" | "Skill" => Ok(Tool::of_class(ToolClass::Skill)),
        // An MCP tool is `server-tool`, and no built-in tool has a dash.
        name if name.contains('-') => Ok(Tool::of_class(ToolClass::Mcp)),
        _ => Ok(Tool::default()),
    }
}

/// Each format ignores the other's replies, and only Claude Code's names its events.
pub(super) fn reply(event: &Event, answer: Answer<'_>) -> Reply {
    if event.name.is_empty() {
        claude::fields(answer).map_or_else(Reply::silence, |fields| Reply::json(&fields))
    } else {
        claude::reply(event, answer)
    }
}
