//! Claude Code, whose payloads and replies the other harnesses vary.

use serde_json::{Value, json};

use super::{
    Answer, Event, Harness, PayloadError, Reply, Stage,
    payload::Payload,
    reply::reason,
    tool::{Described, Input, Tool},
};
use crate::{
    call::{Operation, ToolClass},
    session::Outcome,
};

const EDIT: [&str; 3] = ["old_string", "new_string", "replace_all"];

pub(super) fn event(payload: &mut Payload) -> Result<Event, PayloadError> {
    let stage = stage(payload, outcome);
    event_of(Harness::Claude, stage, payload)
}

/// The stage that Claude Code's event names stand for. A record with no name is a call to judge.
pub(super) fn stage(payload: &Payload, outcome: fn(&Payload) -> Outcome) -> Stage {
    match payload.get("hook_event_name").as_str() {
        None | Some("PreToolUse") => Stage::Before,
        Some("PostToolUse") => Stage::After(outcome(payload)),
        Some("PostToolUseFailure") if payload.get("is_interrupt") == true => {
            Stage::After(Outcome::Ran)
        }
        Some("PostToolUseFailure") => Stage::After(Outcome::Failed),
        Some(_) => Stage::Other,
    }
}

/// Reads the fields that Claude Code named, for any harness that kept those names.
pub(super) fn event_of(
    harness: Harness,
    stage: Stage,
    payload: &mut Payload,
) -> Result<Event, PayloadError> {
    let mut event = Event::new(harness, stage);
    event.name = payload.text("hook_event_name")?.unwrap_or_default();
    event.session = payload.text("session_id")?;
    event.cwd = payload.text("cwd")?;
    event.mode = payload.text("permission_mode")?;
    event.agent = payload.text("agent_type")?;
    if stage != Stage::Other {
        event.tool = payload.required("tool_name")?;
        event.input = payload.take("tool_input");
        event.call_id = payload.text("tool_use_id")?;
        event.attribution = payload.text("attribution")?;
    }
    Ok(event)
}

/// `PostToolUse` also follows a command that is still running, and one whose failure Claude Code
/// thinks ordinary, such as a `grep` that finds nothing.
fn outcome(payload: &Payload) -> Outcome {
    let response = payload.get("tool_response");
    let unfinished = response["interrupted"] == true
        || !response["backgroundTaskId"].is_null()
        || response["status"] == "async_launched"
        || payload.get("tool_input")["run_in_background"] == true
        || payload.get("tool_name") == "Monitor";
    if unfinished {
        Outcome::Ran
    } else if response["returnCodeInterpretation"].is_string() {
        Outcome::Failed
    } else {
        Outcome::Succeeded
    }
}

pub(super) fn tool(input: Input<'_>) -> Described {
    match input.tool {
        "Bash" => input.shell("command"),
        "PowerShell" => input.powershell("command"),
        "Monitor" if input.has("ws") && !input.has("command") => {
            Input { value: &input.value["ws"], ..input }.fetch("url")
        }
        "Monitor" => input.shell("command"),
        "Read" => input.read("file_path"),
        "NotebookRead" => input.read("notebook_path"),
        "Write" => input.write("file_path", "content"),
        "Edit" => Ok(input.edit(input.path("file_path")?, EDIT)?.into()),
        "MultiEdit" => {
            let path = input.path("file_path")?;
            let edits = input.each("edits")?.map(|edit| edit.edit(path.clone(), EDIT));
            Ok(Tool::new(ToolClass::Write, edits.collect::<Result<_, _>>()?))
        }
        "NotebookEdit" => {
            // The cell's old text is not given, and deleting a cell needs no new text.
            let content = input.optional("new_source")?.unwrap_or_default().to_owned();
            Ok(Operation::Write { path: input.path("notebook_path")?, content }.into())
        }
        "Grep" => input.grep("path", globs(input.optional("glob")?.unwrap_or_default())),
        "Glob" | "LS" => Ok(Tool::of_class(ToolClass::Search)),
        "WebFetch" => input.fetch("url"),
        "WebSearch" => Ok(Tool::of_class(ToolClass::Fetch)),
        "Agent" | "Task" | "Workflow" => Ok(Tool::of_class(ToolClass::Agent)),
        "Skill" => Ok(Tool::of_class(ToolClass::Skill)),
        "ReadMcpResourceTool" | "ListMcpResourcesTool" => Ok(Tool::of_class(ToolClass::Mcp)),
        name if name.starts_with("mcp__") => Ok(Tool::of_class(ToolClass::Mcp)),
        _ => Ok(Tool::default()),
    }
}

/// Spaces, and commas outside braces, separate the patterns of Grep's `glob`.
fn globs(list: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let separates = |c: char| {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c.is_whitespace() || c == ',' && depth == 0
    };
    list.split(separates).collect()
}

pub(super) fn reply(event: &Event, answer: Answer<'_>) -> Reply {
    let Some(mut fields) = fields(answer) else { return Reply::silence() };
    let name = if event.name.is_empty() { "PreToolUse" } else { &event.name };
    fields["hookEventName"] = name.into();
    Reply::json(&json!({ "hookSpecificOutput": fields }))
}

/// The object that carries `answer`, unless silence does. Codex refuses any further key.
pub(super) fn fields(answer: Answer<'_>) -> Option<Value> {
    let decide = |decision: &str, message: &str| json!({ "permissionDecision": decision, "permissionDecisionReason": reason(message) });
    match answer {
        Answer::Pass => None,
        Answer::Grant => Some(decide("allow", "Granted by policy.")),
        Answer::Warn(message) => Some(json!({ "additionalContext": message })),
        Answer::Ask(message) => Some(decide("ask", message)),
        Answer::Block(message) => Some(decide("deny", message)),
    }
}
