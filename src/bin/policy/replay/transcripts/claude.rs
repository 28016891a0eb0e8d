//! Claude Code: `tool_use` items in the assistant's messages, `tool_result` items in the user's.

use anyhow::Result;
use serde_json::Value;
use toolpf::harness::Harness;

use super::{Reader, Transcript, items, note, text, tool_name};

pub const READER: Reader = Reader { harness: Harness::Claude, wrote: is_message, read };

fn is_message(line: &Value) -> bool {
    matches!(text(line, "/type"), Some("user" | "assistant")) && line["message"].is_object()
}

fn read(line: &Value, transcript: &mut Transcript<'_>) -> Result<()> {
    if !is_message(line) {
        return Ok(());
    }
    transcript.enter(text(line, "/cwd"));
    note(&mut transcript.session, line, "/sessionId");
    note(&mut transcript.mode, line, "/permissionMode");
    note(&mut transcript.branch, line, "/gitBranch");
    transcript.agent = (line["isSidechain"] == true).then(|| "subagent".to_owned());
    for item in items(line, "/message/content") {
        match text(item, "/type") {
            Some("tool_use") => {
                transcript.call(
                    text(item, "/id"),
                    tool_name(item, "/name")?,
                    item["input"].clone(),
                    None,
                );
            }
            // A command sent to the background has only begun.
            Some("tool_result") if line.pointer("/toolUseResult/backgroundTaskId").is_none() => {
                transcript.end(text(item, "/tool_use_id"), item["is_error"] != true);
            }
            _ => {}
        }
    }
    Ok(())
}
