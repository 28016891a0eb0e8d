//! Cursor: its events for any tool, and those for one kind of tool, which alone can ask.

use serde_json::json;

use super::{
    Answer, Event, Harness, PayloadError, Reply, Stage, claude,
    payload::{Payload, outcome_of, unwrapped},
    reply::reason,
    tool::{Described, Input, Tool},
};
use crate::{
    call::{Operation, ToolClass},
    session::Outcome,
};

pub(super) fn sent(payload: &Payload) -> bool {
    payload.has("cursor_version")
}

pub(super) fn can_ask(event: &str) -> bool {
    matches!(event, "beforeShellExecution" | "beforeMCPExecution")
}

pub(super) fn event(payload: &mut Payload) -> Result<Event, PayloadError> {
    let name = payload.required("hook_event_name")?;
    let mut event = Event::new(Harness::Cursor, Stage::Before);
    (event.tool, event.input) = match name.as_str() {
        "beforeShellExecution" => ("Shell".into(), json!({ "command": payload.take("command") })),
        "beforeReadFile" => ("Read".into(), json!({ "file_path": payload.take("file_path") })),
        "beforeMCPExecution" => {
            let tool = format!("MCP:{}", payload.required("tool_name")?);
            (tool, unwrapped(payload.take("tool_input"))?)
        }
        name => {
            event.stage = stage(name, payload);
            match event.stage {
                Stage::Other => Default::default(),
                _ => (payload.required("tool_name")?, unwrapped(payload.take("tool_input"))?),
            }
        }
    };
    event.name = name;
    event.session = payload.text("conversation_id")?;
    event.call_id = payload.text("tool_use_id")?;
    event.root = payload.get("workspace_roots")[0].as_str().map(str::to_owned);
    event.cwd = payload.text("cwd")?.or_else(|| event.root.clone());
    Ok(event)
}

fn stage(name: &str, payload: &mut Payload) -> Stage {
    Stage::After(match name {
        "preToolUse" | "PreToolUse" => return Stage::Before,
        "postToolUse" | "PostToolUse" if payload.get("tool_name") == "Shell" => outcome_of(
            unwrapped(payload.take("tool_output")).unwrap_or_default()["exitCode"].as_i64(),
        ),
        "postToolUse" | "PostToolUse" => Outcome::Succeeded,
        "postToolUseFailure" | "PostToolUseFailure" => {
            if payload.get("failure_type") == "permission_denied" {
                Outcome::Refused
            } else if payload.get("is_interrupt") == true {
                Outcome::Ran
            } else {
                Outcome::Failed
            }
        }
        _ => return Stage::Other,
    })
}

pub(super) fn tool(input: Input<'_>) -> Described {
    let path = if input.has("path") && !input.has("file_path") { "path" } else { "file_path" };
    match input.tool {
        "Shell" => {
            let folder = input.folder("working_directory")?.or(input.folder("cwd")?);
            Ok(input.shell("command")?.within(folder))
        }
        "Read" => input.read(path),
        "Write" | "StrReplace" if input.has("new_string") => {
            Ok(input.edit(input.path(path)?, ["old_string", "new_string", "replace_all"])?.into())
        }
        "Write" => input.write(path, if input.has("contents") { "contents" } else { "content" }),
        "Delete" => Ok(Operation::Delete { path: input.path(path)? }.into()),
        // Unlike Claude Code's, this one prints lines unless it is told not to.
        "Grep" if input.has("output_mode") => input.grep(path, input.texts("glob")?),
        "Grep" => input.search(path, input.texts("glob")?),
        name if name.starts_with("MCP:") => Ok(Tool::of_class(ToolClass::Mcp)),
        _ => claude::tool(input),
    }
}

/// With `failClosed` silence blocks, so even a pass is spelt out.
pub(super) fn reply(event: &Event, answer: Answer<'_>) -> Reply {
    // Which of the two messages the model gets depends on the version.
    let decide = |permission: &str, message: &str| {
        Reply::json(&json!({
            "permission": permission,
            "user_message": message,
            "agent_message": message,
        }))
    };
    match (event.stage, answer) {
        (Stage::After(_), Answer::Warn(message)) => {
            Reply::json(&json!({ "additional_context": message }))
        }
        (Stage::After(_), _) => Reply::json(&json!({})),
        (_, Answer::Pass | Answer::Grant) => Reply::json(&json!({ "permission": "allow" })),
        (_, Answer::Warn(message)) => decide("allow", message),
        (_, Answer::Ask(message)) => decide("ask", reason(message)),
        // Cursor can lose the output of a hook that exits quickly, but not its status.
        (_, Answer::Block(message)) => decide("deny", reason(message)).failing(reason(message)),
    }
}
