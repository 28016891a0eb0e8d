//! `policy replay` over the ledger and over transcripts captured from the real harnesses.

use std::{fs, io::Write, path::Path};

use serde_json::{Value, json};

use crate::rig::{Rig, feed, lines, with};

fn transcript(name: &str) -> String {
    format!("{}/tests/hook/transcripts/{name}.jsonl", env!("CARGO_MANIFEST_DIR"))
}

/// The calls listed, and the summary.
fn replay(rig: &Rig, args: &[&str]) -> (Vec<Value>, Value) {
    let said = rig.run(&[&["replay", "--format", "json"], args].concat());
    assert_eq!(said.status, 0, "{said:?}");
    let mut listed = lines(&said.out);
    let summary = listed.pop().unwrap();
    (listed, summary)
}

#[test]
fn each_call_in_a_transcript_is_judged_once() {
    let rig = Rig::new(
        r#"warn all  block exec "touch" arg "marker"  ask write { "./b.txt" "./new.txt" }"#,
    );
    for (name, calls) in [
        ("claude", "block Bash, warn Read, ask Write, warn Edit, warn mcp__demo__echo"),
        ("codex", "block Bash, warn Bash, ask apply_patch, warn mcp__demo__echo"),
        ("codex-code-mode", "block Bash, ask apply_patch"),
        ("gemini", "block run_shell_command, warn read_file, ask write_file, warn mcp_demo_echo"),
        ("copilot", "block bash, ask create, warn demo-echo"),
    ] {
        let (listed, summary) = replay(&rig, &[&transcript(name)]);
        let word = |call: &Value, field: &str| call[field].as_str().unwrap().to_owned();
        let found: Vec<_> =
            listed.iter().map(|it| word(it, "verdict") + " " + &word(it, "tool")).collect();
        assert_eq!((found.join(", ").as_str(), &summary["skipped"]), (calls, &json!(0)), "{name}");
        assert!(!json!(listed).to_string().contains("hello"), "{name} lists a file's contents");
    }
}

#[test]
fn transcripts_are_found_and_the_ledger_adds_only_other_sessions() {
    let rig = Rig::new(r#"block exec "touch" arg "marker""#);
    assert_eq!(rig.run(&["replay"]).status, 2);
    let home = &rig.sandbox.home;
    for (name, place) in [
        ("claude", ".claude/projects/-home-dev-app/a.jsonl"),
        ("codex", ".codex/sessions/2026/12/25/rollout-a.jsonl"),
        ("gemini", ".gemini/tmp/app/chats/session-a.jsonl"),
        ("copilot", ".copilot/session-state/a/events.jsonl"),
    ] {
        fs::create_dir_all(home.join(place).parent().unwrap()).unwrap();
        let text = fs::read_to_string(transcript(name)).unwrap();
        fs::write(home.join(place), format!("\u{feff}{}", text.replace('\n', "\r\n\r\n"))).unwrap();
    }
    fs::write(home.join(".gemini/projects.json"), r#"{"projects": {"/home/dev/app": "app"}}"#)
        .unwrap();
    let call = rig.bash("touch marker");
    rig.hook(&with(&call, json!({"session_id": "6b90d987-ee00-4244-a42e-692f36efb65b"})));
    rig.hook(&call);

    let (listed, summary) = replay(&rig, &[]);
    assert_eq!(
        summary["files"],
        json!({"claude": 1, "codex": 1, "gemini": 1, "copilot": 1, "ledger": 1})
    );
    assert_eq!(listed.len(), 5);
    assert!(listed[..4].iter().all(|call| call["cwd"] == "/home/dev/app"));
    assert_eq!(replay(&rig, &["--here"]).0.len(), 1);
    assert_eq!(replay(&rig, &["--ledger"]).0.len(), 2);
}

#[test]
fn against_lists_loosened_calls_first_and_fails_on_them() {
    let old =
        r#"warn exec "curl" label network  block exec "deploy" label no-deploy  block write "./a""#;
    let rig = Rig::new(old);
    for command in ["curl example.com", "deploy prod", "echo text > a"] {
        rig.hook(&rig.bash(command));
    }
    rig.write("old.pf", old);
    rig.write("policy.pf", r#"block exec "curl" label network"#);
    let said = rig.run(&["replay", "--against", "old.pf"]);
    assert_eq!(said.status, 1);
    insta::assert_snapshot!("against", rig.steady(&said.out));
    insta::assert_snapshot!("alone", rig.steady(&rig.run(&["replay"]).out));

    rig.write("policy.pf", r#"block exec { "curl" "deploy" }"#);
    let (listed, summary) = replay(&rig, &["--against", "old.pf"]);
    assert_eq!(
        listed.iter().map(|it| &it["type"]).collect::<Vec<_>>(),
        ["tightened", "not-replayable"]
    );
    assert_eq!((&summary["loosened"], &summary["calls"]), (&json!(0), &json!(2)));
}

#[test]
fn a_record_brings_its_counters_facts_and_agent() {
    let rig = Rig::new(
        r#"match exec "make" remember built
        block exec "deploy" seen built fact "phase" = "plan" agent "worker" mode "plan" attributed"#,
    );
    rig.hook(&rig.bash("make"));
    let fields = json!({"agent_id": "a", "agent_type": "worker", "permission_mode": "plan", "attribution": "asked to"});
    let call = with(&rig.bash("deploy"), fields).to_string();
    assert_eq!(
        feed(rig.command(&["hook", "--fact", "phase=plan"]), call.as_bytes()).verdict(),
        "block"
    );
    assert_eq!(replay(&rig, &[]).1["verdicts"]["block"], 1);
}

#[test]
fn a_transcript_keeps_counters_by_its_results() {
    let rig = Rig::new(
        r#"match exec "pytest" remember tested on success  block exec "deploy" not seen tested"#,
    );
    let mut text = String::new();
    for (id, (command, fails)) in
        [("pytest", true), ("deploy", false), ("pytest", false), ("deploy", false)]
            .iter()
            .enumerate()
    {
        let id = id.to_string();
        let call =
            json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
        let result = json!({"type": "tool_result", "tool_use_id": id, "is_error": fails});
        for (kind, item) in [("assistant", call), ("user", result)] {
            text += &format!("{}\n", json!({"type": kind, "message": {"content": [item]}}));
        }
    }
    rig.write("session.jsonl", &(text + "{\"type\":\"assi"));
    let (listed, summary) = replay(&rig, &["session.jsonl"]);
    assert_eq!(listed.iter().map(|call| &call["line"]).collect::<Vec<_>>(), [3]);
    assert_eq!((&summary["calls"], &summary["skipped"]), (&json!(4), &json!(1)));
}

#[test]
fn bad_input_is_an_error_and_not_an_empty_result() {
    let rig = Rig::new("pass all");
    rig.write("notes.jsonl", "{\"a\":1}\n");
    rig.write("broken.pf", "blok all");
    for (args, cause) in [
        (&["replay", "absent.jsonl"][..], "absent.jsonl"),
        (&["replay", "notes.jsonl"], "neither a ledger nor a transcript"),
        (&["replay", &transcript("claude"), "--against", "broken.pf"], "broken.pf"),
        (&["replay", &transcript("claude"), "--against", "absent.pf"], "absent.pf"),
    ] {
        let said = rig.run(args);
        assert!(said.status == 2 && said.err.contains(cause), "{said:?}");
    }
}

#[test]
#[ignore = "writes 1 GB; run it with --release"]
fn a_million_records_replay_in_100_mb() {
    let rig = Rig::new(r#"include "std:default""#);
    rig.hook(&rig.bash("git status && git push --force"));
    let record = rig.ledger()[0].to_string();
    let mut ledger = std::io::BufWriter::new(fs::File::create(rig.state("ledger.jsonl")).unwrap());
    for number in 0..1_000_000 {
        writeln!(ledger, "{}", record.replace("call-", &format!("{number}-"))).unwrap();
    }
    drop(ledger);
    rig.write("open.pf", "pass all");
    assert!(Path::new("/usr/bin/time").exists(), "this needs GNU time");
    let args = ["replay", "--policy", "open.pf", "--against", "policy.pf"];
    let said = feed(rig.wrapped(&["/usr/bin/time", "-f", "%M"], &args), b"");
    assert!(said.out.contains("1000000 loosened"));
    let kilobytes: u64 = said.err.lines().last().unwrap().parse().unwrap();
    println!("peak memory: {kilobytes} KB");
    assert!(kilobytes < 100_000);
}
