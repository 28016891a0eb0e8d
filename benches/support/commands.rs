//! The shell commands to measure on. They are judged, never run.

use std::{env, fs, path::PathBuf};

use serde_json::Value;
use toolpf::{Call, Workspace};

/// Each command with its call, from the JSON Lines file that `TOOLPF_COMMANDS` names, or else from
/// the project's own cases. A record has `command` or `tool_input.command`, and perhaps `cwd`.
pub fn load() -> Vec<(String, Call)> {
    let own = || PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/reported.jsonl"));
    let path = env::var_os("TOOLPF_COMMANDS").map_or_else(own, PathBuf::from);
    let text =
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let records = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
    let with_call = |record: Value| {
        let command = record["command"].as_str().or(record["tool_input"]["command"].as_str())?;
        let workspace =
            Workspace::new(record["cwd"].as_str().unwrap_or("/home/dev/app")).home("/home/dev");
        Some((command.to_owned(), Call::shell(command, &workspace)))
    };
    records.map(|record| record.expect("each line is JSON")).filter_map(with_call).collect()
}
