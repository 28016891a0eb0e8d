//! What `policy log -n` and `policy replay` list, of long ledgers, long calls and subagents.

use serde_json::{Value, json};

use crate::rig::{Rig, lines};

/// A ledger of 3 MB in which each call was delivered twice, 40 lines apart.
fn long_ledger(rig: &Rig) -> String {
    rig.hook(&rig.bash("deploy"));
    let mut record = rig.ledger().remove(0);
    let mut text = String::new();
    for line in 0..4800 {
        let call = line / 80 * 40 + line % 40;
        record["id"] = format!("{line:08}").into();
        record["delivery"]["id"] = format!("call-{call}").into();
        record["call"]["session"] = if call % 1000 == 7 { "rare" } else { "usual" }.into();
        record["message"] = "-".repeat(200).into();
        text += &format!("{record}\n");
    }
    assert!(text.len() > 3_000_000);
    text
}

#[test]
fn the_last_records_are_the_end_of_the_whole_listing() {
    let rig = Rig::new(r#"block exec "deploy""#);
    rig.sandbox.write(rig.state("ledger.jsonl"), long_ledger(&rig));
    for (session, total, counts) in [("", 2400, &[0, 5, 700, 9999][..]), ("rare", 3, &[1, 2])] {
        let all = rig.run(&["log", "--session", session]).out;
        let all: Vec<_> = all.lines().collect();
        assert_eq!(all.len(), total);
        for count in counts {
            let said = rig.run(&["log", "--session", session, "-n", &count.to_string()]);
            let last: Vec<_> = said.out.lines().collect();
            assert!(last == all[total.saturating_sub(*count)..], "{session} -n {count}");
            assert_eq!(said.err, "");
        }
    }
}

#[test]
fn only_damage_near_the_last_records_is_met() {
    let rig = Rig::new(r#"block exec "deploy""#);
    let text = long_ledger(&rig);
    rig.sandbox.write(rig.state("ledger.jsonl"), format!("torn\n{text}"));
    assert_eq!(rig.run(&["log", "-n", "1"]).err, "");
    rig.sandbox.write(rig.state("ledger.jsonl"), format!("{text}torn"));
    let said = rig.run(&["log", "-n", "1"]);
    assert!(said.out.contains("00004759") && said.err.contains(":4801: skipped"), "{said:?}");
}

fn message(id: &str, command: &str) -> Value {
    let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
    json!({"type": "assistant", "sessionId": "s", "message": {"content": [call]}})
}

fn progress(message: Value) -> Value {
    let data = json!({"type": "agent_progress", "agentId": "a", "message": message});
    json!({"type": "progress", "sessionId": "s", "cwd": "/home/dev/app", "data": data})
}

#[test]
fn a_subagents_call_is_found_in_a_progress_line() {
    let rig = Rig::new(
        r#"match exec "make" remember built on success
        block exec "deploy" not agent "main" seen built"#,
    );
    let result = json!({"type": "tool_result", "tool_use_id": "1"});
    let transcript = [
        progress(message("1", "make")),
        progress(json!({"type": "user", "message": {"content": [result]}})),
        progress(message("2", "deploy")),
        progress(message("2", "deploy")),
        json!({"type": "progress", "data": {"type": "bash_progress", "output": "deploy"}}),
        message("3", "deploy"),
    ];
    rig.write("s.jsonl", &transcript.map(|line| line.to_string()).join("\n"));
    let [call, summary] = &lines(&rig.run(&["replay", "--format", "json", "s.jsonl"]).out)[..]
    else {
        panic!("one call should be listed");
    };
    assert_eq!((&call["line"], &call["cwd"]), (&json!(3), &json!("/home/dev/app")));
    assert_eq!((&summary["calls"], &summary["skipped"]), (&json!(3), &json!(0)));
}

#[test]
fn a_row_has_the_whole_command_and_the_action_but_no_credential() {
    let rig = Rig::new(r#"block exec "deploy" label no-deploy"#);
    let long = format!("cd {} && make", "folder/".repeat(20));
    let command = format!("{long}\ndeploy --password hunter2hunter2 \u{1b}[2J");
    rig.write("s.jsonl", &message("1", &command).to_string());
    let listing = rig.run(&["replay", "s.jsonl"]).out;
    for part in [&format!("  block  {long}\n      │  deploy "), "blocks exec \"deploy --password"]
    {
        assert!(listing.contains(part), "{listing}");
    }
    let both = listing + &rig.run(&["replay", "--format", "json", "s.jsonl"]).out;
    assert!(!both.contains("hunter2") && !both.contains('\u{1b}'), "{both}");
}
