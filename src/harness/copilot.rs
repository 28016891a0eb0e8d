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
        event.input = unwrapped(event.input)?;
        return Ok(event);
    }
    let (name, stage) = if payload.has("toolResult") {
        let result = payload.get("toolResult");
        let (kind, text) = (&result["resultType"], &result["textResultForLlm"]);
        let outcome = outcome(payload.get("toolName").as_str(), kind.as_str(), text.as_str());
        ("postToolUse", Stage::After(outcome))
    } else if payload.has("error") {
        ("postToolUseFailure", Stage::After(Outcome::Failed))
    } else {
        ("preToolUse", Stage::Before)
    };
    Ok(Event {
        name: name.to_owned(),
        // A subagent's `sessionId` is its own.
        session: payload.text("parentAgentId")?.or(payload.text("sessionId")?),
        cwd: payload.text("cwd")?,
        tool: payload.required("toolName")?,
        input: unwrapped(payload.take("toolArgs"))?,
        agent: payload.text("agentType")?,
        ..Event::new(Harness::Copilot, stage)
    })
}

/// A command is a "success" whatever its status, which Copilot writes below the output.
fn outcome(tool: Option<&str>, kind: Option<&str>, text: Option<&str>) -> Outcome {
    match (tool.map(own_name), kind) {
        (Some("bash" | "powershell"), Some("success")) => outcome_of(text.and_then(exit_code)),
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

/// One name for a tool that has several, by format or by model.
pub(super) fn own_name(tool: &str) -> &str {
    match tool {
        "Bash" => "bash",
        "Read" => "view",
        "Write" => "create",
        "Edit" | "apply_patch" => "edit",
        "Grep" | "rg" => "grep",
        "Glob" => "glob",
        "WebFetch" => "web_fetch",
        "WebSearch" => "web_search",
        "Agent" | "Task" => "task",
        "Skill" => "skill",
        _ => tool,
    }
}

pub(super) fn tool(input: Input<'_>) -> Described {
    match own_name(input.tool) {
        "view" | "create" | "edit"
            if input.has("file_path")
                && input.tool.starts_with(char::is_uppercase)
                && !input.has("path") =>
        {
            claude::tool(input)
        }
        "bash" => input.shell("command"),
        "powershell" => input.powershell("command"),
        "edit" if input.value.is_string() || input.tool == "apply_patch" => input.patch("input"),
        "view" => input.read("path"),
        "create" => input.write("path", "file_text"),
        "edit" => {
            Ok(input.edit(input.path("path")?, ["old_str", "new_str", "replace_all"])?.into())
        }
        "grep" => {
            input.grep(if input.has("paths") { "paths" } else { "path" }, input.texts("glob")?)
        }
        "glob" => Ok(Tool::of_class(ToolClass::Search)),
        "web_fetch" => input.fetch("url"),
        "web_search" => Ok(Tool::of_class(ToolClass::Fetch)),
        "task" => Ok(Tool::of_class(ToolClass::Agent)),
        "skill" => Ok(Tool::of_class(ToolClass::Skill)),
        // An MCP tool is `server-tool`, and no built-in tool has a dash.
        name if name.contains('-') => Ok(Tool::of_class(ToolClass::Mcp)),
        _ => Ok(Tool::default()),
    }
}

/// Each format ignores the other's replies, and Copilot's own starts its events in lower case.
pub(super) fn reply(event: &Event, answer: Answer<'_>) -> Reply {
    if event.name.starts_with(char::is_lowercase) {
        claude::fields(answer).map_or_else(Reply::silence, |fields| Reply::json(&fields))
    } else {
        claude::reply(event, answer)
    }
}
