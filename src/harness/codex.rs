//! Codex CLI. It reads and searches through the shell, and edits with patches.

use super::{
    Event, Harness, PayloadError, claude,
    payload::Payload,
    tool::{Described, Input, Tool},
};
use crate::{
    call::{Operation, ToolClass},
    session::Outcome,
};

pub(super) fn sent(payload: &Payload) -> bool {
    payload.has("turn_id") || payload.get("tool_name") == "apply_patch" && !payload.has("timestamp")
}

pub(super) fn event(payload: &mut Payload) -> Result<Event, PayloadError> {
    let stage = claude::stage(payload, outcome);
    let mut event = claude::event_of(Harness::Codex, stage, payload)?;
    event.parent_call_id = payload.text("parent_tool_use_id")?;
    event.review_only = payload.get("review_only") == true;
    event.remote = payload.get("tool_target_is_remote") == true;
    Ok(event)
}

/// A command's event holds its output but not its status. Other tools have one only on success.
fn outcome(payload: &Payload) -> Outcome {
    if payload.get("tool_name") == "Bash" {
        Outcome::Ran
    } else if payload.get("tool_response")["isError"] == true {
        Outcome::Failed
    } else {
        Outcome::Succeeded
    }
}

pub(super) fn tool(input: Input<'_>) -> Described {
    match input.tool {
        "Bash" | "shell" | "shell_command" | "local_shell" => command(input, "command"),
        "exec_command" => command(input, "cmd"),
        "apply_patch" if input.has("input") && !input.has("command") => input.patch("input"),
        "apply_patch" => input.patch("command"),
        "view_image" => input.read("path"),
        "web_search" => Ok(Tool::of_class(ToolClass::Fetch)),
        "spawn_agent" => Ok(Tool::of_class(ToolClass::Agent)),
        "read_mcp_resource" | "list_mcp_resources" | "list_mcp_resource_templates" => {
            Ok(Tool::of_class(ToolClass::Mcp))
        }
        name if name.starts_with("mcp__") => Ok(Tool::of_class(ToolClass::Mcp)),
        _ => Ok(Tool::default()),
    }
}

/// A command line or, in transcripts, a list of arguments.
fn command(input: Input<'_>, field: &'static str) -> Described {
    let tool = if input.value[field].is_array() {
        Operation::Exec { argv: input.texts(field)?.into_iter().map(Into::into).collect() }.into()
    } else {
        input.shell(field)?
    };
    Ok(tool.within(input.folder("workdir")?))
}
