//! GitHub Copilot CLI. It has a format of its own, and also runs the hooks in Claude Code's
//! settings, with Claude Code's names for the tools but its own for their fields.

use serde_json::json;

use super::{
    claude,
    dialect::{Dialect, Sign},
    error::PayloadError,
    message::{Message, Stage},
    payload::{Payload, outcome_of, unwrapped},
    reply::{Answer, Reply},
    tool::{Described, Input, Tool},
    wiring::{Form, Layout, OnWindows, TIMEOUT_SECONDS, Wiring},
};
use crate::{
    call::{Operation, ToolClass},
    session::Outcome,
};

pub(super) const DIALECT: Dialect = Dialect {
    name: "copilot",
    sign,
    read,
    tool,
    own_name,
    reply,
    can_ask: |_| true,
    // A grant would override its own deny rules.
    can_grant: false,
    defers_warnings: false,
    wiring: WIRING,
};

const WIRING: Wiring = Wiring {
    project: ".github",
    user: ".copilot",
    moved_by: Some(("COPILOT_HOME", "")),
    managed: &["/etc/github-copilot", "/etc/github-copilot", "C:/ProgramData/GitHub/Copilot"],
    managed_files: &["policy.d/*.json"],
    system_file: Some("policy.d/toolpf.json"),
    form: Form::Settings(
        "hooks/toolpf.json",
        Layout {
            before: "preToolUse",
            after: &["postToolUse", "postToolUseFailure"],
            grouped: false,
            timeout: ("timeoutSec", TIMEOUT_SECONDS),
            hides_stderr: true,
            on_windows: OnWindows::Fields(&["powershell"]),
            ..Layout::GROUPED
        },
    ),
    project_variable: Some("COPILOT_PROJECT_DIR"),
    env_files: claude::ENV_FILES,
    switch_files: &["hooks/toolpf.json"],
    switches: &[("disableAllHooks", true)],
    needs_trust: true,
    probe: |root, command| json!({ "sessionId": "doctor", "cwd": root, "toolName": "bash", "toolArgs": { "command": command } }),
    ..Wiring::USUAL
};

fn sign(payload: &Payload) -> Option<Sign> {
    let claude_format = payload.has("hook_event_name")
        && payload.has("timestamp")
        && !payload.has("transcript_path");
    let has_shape = claude_format || is_about_no_tool(payload);
    payload.has("toolName").then_some(Sign::Mark).or(has_shape.then_some(Sign::Shape))
}

/// Its own format does not name the event. Any field that hints at a call rules this out, so that
/// a call in a shape that we do not know is never let through.
fn is_about_no_tool(payload: &Payload) -> bool {
    let hints_at_a_call = |name: &str| {
        let name = name.to_ascii_lowercase();
        ["tool", "command", "input", "hook_event_name"].iter().any(|hint| name.contains(hint))
    };
    (payload.has("sessionId") || payload.get("timestamp").is_number())
        && !payload.names().any(hints_at_a_call)
}

fn read(payload: &mut Payload) -> Result<Message, PayloadError> {
    if is_about_no_tool(payload) {
        let (session, cwd) = (payload.text("sessionId")?, payload.text("cwd")?);
        return Ok(Message { session, cwd, ..Message::new(Stage::Other) });
    }
    if !payload.has("toolName") {
        let stage = claude::stage(payload, |payload| {
            let result = payload.get("tool_result");
            let (kind, text) = (&result["result_type"], &result["text_result_for_llm"]);
            outcome(payload.get("tool_name").as_str(), kind.as_str(), text.as_str())
        });
        let mut message = claude::message_of(stage, payload)?;
        message.input = unwrapped(message.input)?;
        return Ok(message);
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
    Ok(Message {
        name: name.to_owned(),
        // A subagent's `sessionId` is its own.
        session: payload.text("parentAgentId")?.or(payload.text("sessionId")?),
        cwd: payload.text("cwd")?,
        tool: payload.required("toolName")?,
        input: unwrapped(payload.take("toolArgs"))?,
        agent: payload.text("agentType")?,
        ..Message::new(stage)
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
fn own_name(tool: &str) -> &str {
    match tool {
        "Bash" => "bash",
        "Read" => "view",
        "Write" => "create",
        "Edit" | "apply_patch" | "str_replace_editor" | "str_replace" => "edit",
        "Grep" | "rg" => "grep",
        "Glob" => "glob",
        "WebFetch" => "web_fetch",
        "WebSearch" => "web_search",
        "Agent" | "Task" => "task",
        "Skill" => "skill",
        _ => tool,
    }
}

fn tool(input: Input<'_>) -> Described {
    match own_name(input.tool) {
        "view" | "create" | "edit"
            if input.has("file_path")
                && input.tool.starts_with(char::is_uppercase)
                && !input.has("path") =>
        {
            claude::tool(input)
        }
        // In Claude Code's format, its PowerShell too is called `Bash`.
        "bash" if input.tool == "Bash" => input.system_shell("command"),
        "bash" => input.shell("command"),
        "powershell" => input.powershell("command"),
        "edit" if input.value.is_string() || input.tool == "apply_patch" => input.patch("input"),
        "edit" if input.has("command") => editor(input),
        "view" => input.read("path"),
        "create" => input.write("path", "file_text"),
        "edit" => replacement(input),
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

/// `str_replace_editor`, which is several tools in one.
fn editor(input: Input<'_>) -> Described {
    match input.text("command")? {
        "view" => input.read("path"),
        "create" => input.write("path", "file_text"),
        _ if input.has("old_str") => replacement(input),
        // An insertion, or an undo.
        _ => {
            let new = input.optional("new_str")?.or(input.optional("insert_text")?);
            let (path, new) = (input.path("path")?, new.unwrap_or_default().to_owned());
            Ok(Operation::Edit { path, old: String::new(), new, every: false }.into())
        }
    }
}

/// With no `new_str`, the old text is deleted.
fn replacement(input: Input<'_>) -> Described {
    let (path, old) = (input.path("path")?, input.text("old_str")?.to_owned());
    let new = input.optional("new_str")?.unwrap_or_default().to_owned();
    let every = input.value["replace_all"] == true;
    Ok(Operation::Edit { path, old, new, every }.into())
}

/// Each format ignores the other's replies, and Copilot's own starts its events in lower case.
fn reply(message: &Message, answer: Answer<'_>) -> Reply {
    if message.name.starts_with(char::is_lowercase) {
        claude::fields(answer).map_or_else(Reply::silence, |fields| Reply::json(&fields))
    } else {
        claude::reply(message, answer)
    }
}
