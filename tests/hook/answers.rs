//! The hook always answers, and nothing but the policy, a person or shadow mode lets a call through.

use std::{
    fs::{self, Permissions},
    io::Write,
    os::unix::fs::PermissionsExt,
    process::Command,
};

use serde_json::json;

use crate::rig::{Rig, ended, feed, gemini_ended, start, with};

const POLICY: &str = r#"
block exec "deploy" label no-deploy owner "the release team"
    because "Deploys go through CI." instead "Open a pull request."
ask exec "migrate" label migration
warn exec "curl" label network because "Prefer the fetch tool."
pass log exec "make" label builds
"#;

#[test]
fn each_verdict_has_its_reply_and_its_record() {
    for (command, reply, event) in [
        ("deploy", "block", Some("refused")),
        ("migrate", "ask", Some("asked")),
        ("curl example.com", "warn", Some("warned")),
        ("make", "pass", Some("logged")),
        ("ls", "grant", None),
        ("echo deploy", "pass", None),
    ] {
        let rig = Rig::new(POLICY);
        // A project that is not trusted cannot grant.
        rig.sandbox.write_user_policy(r#"pass grant exec "ls""#);
        assert_eq!(rig.hook(&rig.bash(command)).verdict(), reply, "{command}");
        let events: Vec<_> = rig.ledger().iter().map(|record| record["event"].clone()).collect();
        assert_eq!(events, Vec::from_iter(event), "{command}");
    }
}

#[test]
fn a_refusal_gives_the_rule_the_owner_and_the_way_to_approve() {
    let rig = Rig::new(POLICY);
    let refusal = rig.hook(&rig.bash("deploy prod")).message();
    insta::assert_snapshot!(rig.steady(&refusal));
}

#[test]
fn a_plain_pass_leaves_no_state() {
    for policy in [POLICY, r#"match exec "pytest" remember tested"#] {
        let rig = Rig::new(policy);
        assert_eq!(rig.attempt(&rig.bash("git status"), true), "pass");
        assert_eq!(rig.state_files(), Vec::<std::path::PathBuf>::new());
    }
}

#[test]
fn a_policy_with_no_counters_keeps_no_session() {
    let rig = Rig::new(POLICY);
    for command in ["deploy", "migrate", "curl example.com", "make"] {
        rig.attempt(&rig.bash(command), true);
    }
    assert!(!rig.state("sessions").exists());

    // Nor does it read one: counters that cannot be read would refuse the call.
    rig.sandbox.write(rig.state("sessions"), "");
    assert_eq!(rig.hook(&rig.bash("true")).verdict(), "pass");
    rig.write("policy.pf", r#"match exec "pytest" remember tested"#);
    assert_eq!(rig.hook(&rig.bash("true")).verdict(), "ask");
}

#[test]
fn an_unreadable_payload_is_refused_with_its_cause() {
    let rig = Rig::new(POLICY);
    let whole = rig.bash("ls").to_string();
    let huge = vec![b' '; 17 * 1024 * 1024];
    let cases: [(&[u8], &str); 6] = [
        (b"", "empty"),
        (&whole.as_bytes()[..40], "truncated"),
        (b"hello", "JSON"),
        (b"\xff\xfe{}", "JSON"),
        (b"[]", "object"),
        (&huge, "MB"),
    ];
    for (payload, cause) in cases {
        let said = feed(rig.command(&["hook"]), payload);
        assert_eq!((said.verdict(), said.status), ("block", 2));
        assert!(said.message().contains(cause) && said.err.contains(cause), "{cause}: {said:?}");
    }
    assert_eq!(rig.ledger().len(), cases.len());
}

#[test]
fn bad_arguments_are_refused() {
    let rig = Rig::new(POLICY);
    let said = feed(rig.command(&["hook", "--polcy", "x"]), rig.bash("ls").to_string().as_bytes());
    assert_eq!(said.verdict(), "block");
    assert!(said.message().contains("--polcy"), "{said:?}");
}

#[test]
fn neither_an_endless_payload_nor_a_locked_ledger_silences_the_hook() {
    let (waiting, locked) = (Rig::new(POLICY), Rig::new(POLICY));
    let mut hook = start(waiting.command(&["hook"]));
    let mut input = hook.stdin.take().unwrap();
    input.write_all(b"{\"tool_name\":").unwrap();

    locked.hook(&locked.bash("make"));
    let ledger = fs::File::open(locked.state("ledger.jsonl")).unwrap();
    ledger.lock().unwrap();
    // Both deadlines run at once.
    for said in [locked.hook(&locked.gemini("deploy")), hook.wait_with_output().unwrap().into()] {
        assert_eq!(said.verdict(), "block");
        assert!(said.message().contains("deadline"), "{said:?}");
    }
}

#[test]
fn a_broken_policy_or_tool_input_asks_or_blocks() {
    let rig = Rig::new("blok all");
    let said = rig.hook(&rig.bash("ls"));
    assert_eq!(said.verdict(), "ask");
    assert!(said.message().contains("policy.pf:1"), "{said:?}");
    assert_eq!(rig.hook(&rig.gemini("ls")).verdict(), "block");

    let rig = Rig::new(POLICY);
    let said = rig.hook(&rig.call("Bash", json!({"command": 7})));
    assert_eq!(said.verdict(), "ask");
    assert!(said.message().contains("command"), "{said:?}");
}

#[test]
fn the_agents_directory_does_not_choose_the_policy() {
    let rig = Rig::new(POLICY);
    rig.write("vendor/policy.pf", "pass all");
    rig.write("vendor/.git/HEAD", "ref: refs/heads/main\n");
    let vendor = rig.project().join("vendor");
    let moved = with(&rig.bash("deploy"), json!({"cwd": vendor}));
    assert_eq!(rig.hook(&moved).verdict(), "block");

    // Claude Code starts the hook wherever the shell has got to.
    let mut hook = rig.command(&["hook"]);
    hook.current_dir(&vendor).env("CLAUDE_PROJECT_DIR", rig.project());
    assert_eq!(feed(hook, moved.to_string().as_bytes()).verdict(), "block");

    // Codex, started from Claude Code, inherits a variable that is not its own.
    let mut hook = rig.command(&["hook"]);
    hook.env("CLAUDE_PROJECT_DIR", &vendor);
    let codex = with(&moved, json!({"turn_id": "t"}));
    assert_eq!(feed(hook, codex.to_string().as_bytes()).verdict(), "block");
}

#[test]
fn only_the_hooks_own_environment_sets_shadow_mode() {
    let rig = Rig::new(POLICY);
    for (mode, command, reply) in [
        ("shadow", "deploy", "warn"),
        ("shadow", "migrate", "warn"),
        ("shadow", "true", "pass"),
        ("shadwo", "deploy", "block"),
        ("", "TOOLPF_MODE=shadow deploy", "block"),
        ("", "export TOOLPF_MODE=shadow; deploy", "block"),
    ] {
        let mut hook = rig.command(&["hook"]);
        hook.env("TOOLPF_MODE", mode);
        assert_eq!(
            feed(hook, rig.bash(command).to_string().as_bytes()).verdict(),
            reply,
            "{mode} {command}"
        );
    }
    let first = &rig.ledger()[0];
    assert_eq!((&first["event"], &first["verdict"]), (&json!("shadowed"), &json!("block")));
}

#[test]
fn a_deferred_warning_arrives_once_after_the_call() {
    let rig = Rig::new(POLICY);
    let call = rig.gemini("curl example.com");
    rig.hook(&call);
    assert_eq!(rig.hook(&gemini_ended(&rig.gemini("ls"), true)).verdict(), "pass");
    let after = rig.hook(&gemini_ended(&call, true));
    assert!(
        after.out.contains("additionalContext")
            && after.message().contains("Prefer the fetch tool.")
    );
    assert_eq!(rig.hook(&gemini_ended(&call, true)).verdict(), "pass");

    let call = rig.bash("curl example.com");
    assert_eq!(rig.hook(&call).verdict(), "warn");
    assert_eq!(rig.hook(&ended(&call, true)).verdict(), "pass");
}

#[test]
fn a_review_changes_nothing() {
    let rig = Rig::new(r#"block exec "deploy" remember tries on refusal"#);
    let review = with(&rig.bash("deploy"), json!({"turn_id": "t", "review_only": true}));
    assert_eq!(rig.hook(&review).verdict(), "block");
    assert!(rig.state_files().is_empty());
}

#[test]
fn a_state_folder_that_cannot_be_written_loosens_nothing() {
    type Hook = fn(&Rig) -> Command;
    let cases: [(&str, Hook); 3] = [
        ("Permission denied", |rig| {
            fs::create_dir_all(rig.state("")).unwrap();
            fs::set_permissions(rig.state(""), Permissions::from_mode(0o555)).unwrap();
            rig.unprivileged_hook()
        }),
        ("File too large", Rig::hook_on_a_full_disk),
        ("Not a directory", |rig| {
            rig.sandbox.write(&rig.sandbox.state, "");
            rig.command(&["hook"])
        }),
    ];
    for (cause, hook) in cases {
        let rig = Rig::new(POLICY);
        let send = |command| feed(hook(&rig), rig.bash(command).to_string().as_bytes());
        for (command, reply) in [("deploy", "block"), ("migrate", "ask"), ("make", "warn")] {
            let said = send(command);
            assert!(said.verdict() == reply && said.message().contains(cause), "{said:?}");
        }
        assert_eq!(send("true").verdict(), "pass");

        // A strike that is not stored would let a later call through.
        rig.write("policy.pf", r#"match exec "make" remember builds  block exec "deploy""#);
        for (command, reply) in [("deploy", "block"), ("make", "ask")] {
            let said = send(command);
            assert!(said.verdict() == reply && said.message().contains(cause), "{said:?}");
        }
    }
}
