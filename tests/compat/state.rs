//! A state folder that the release wrote goes on from where it was. Its files' names are digests,
//! so this also holds how they are made. `tests/hook/formats.rs` tries each format by itself.

use serde_json::{Value, json};

use crate::{
    release,
    rig::{Rig, Said, ended, feed, gemini_ended, lines},
};

fn hook(rig: &Rig, payload: &Value) -> Said {
    let command = rig.command(&["hook", "--policy", "policy.pf", "--no-host"]);
    feed(command, payload.to_string().as_bytes())
}

fn bash(id: &str, command: &str) -> Value {
    json!({
        "hook_event_name": "PreToolUse", "session_id": "old", "cwd": "/home/dev/app",
        "tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id,
    })
}

fn stored(rig: &Rig, event: &str) -> Value {
    rig.ledger().into_iter().find(|record| record["event"] == event).unwrap()
}

#[test]
fn counters_go_on_and_an_open_call_can_end() {
    let rig = release::restored();
    assert_eq!(hook(&rig, &bash("a", "publish")).verdict(), "block");
    hook(&rig, &ended(&bash("open", "pytest"), true));
    assert_eq!(hook(&rig, &bash("b", "publish")).verdict(), "pass");
    assert_eq!(hook(&rig, &bash("c", "retry")).verdict(), "pass");
    assert_eq!(hook(&rig, &bash("d", "retry")).verdict(), "block");
}

#[test]
fn a_prompt_that_was_open_is_recorded_as_approved() {
    let rig = release::restored();
    hook(&rig, &ended(&bash("prompt", "migrate up"), true));
    assert_eq!(stored(&rig, "approved")["refusal"], stored(&rig, "asked")["id"]);
}

#[test]
fn a_warning_that_was_held_back_is_delivered() {
    let call = json!({
        "session_id": "old", "cwd": "/home/dev/app", "tool_name": "run_shell_command",
        "tool_input": {"command": "curl https://example.com"},
    });
    let said = hook(&release::restored(), &gemini_ended(&call, true));
    assert!(said.message().contains("Use the mirror."), "{said:?}");
}

#[test]
fn an_old_refusal_can_be_approved() {
    let rig = release::restored();
    let refusal = stored(&rig, "refused")["id"].clone();
    assert_eq!(rig.approve(refusal.as_str().unwrap(), "yes").status, 0);
    assert_eq!(stored(&rig, "approved")["refusal"], refusal);
}

#[test]
fn new_records_follow_the_old() {
    let rig = release::restored();
    let old = rig.ledger();
    hook(&rig, &bash("new", "deploy again"));
    let listed = lines(&rig.run(&["log", "--format", "json"]).out);
    assert_eq!((&listed[..old.len()], listed.len()), (&old[..], old.len() + 1));
}
