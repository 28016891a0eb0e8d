//! Writing the ledger, and `policy log`.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use crate::rig::{Rig, ended, feed, lines, with};

const POLICY: &str = r#"block exec "deploy" label no-deploy
ask exec "migrate" label migration
warn exec "curl"
pass log eval "python" attributed label inline-python
"#;

fn busy() -> Rig {
    let rig = Rig::new(POLICY);
    rig.hook(&rig.bash("deploy prod"));
    rig.hook(&with(&rig.gemini("deploy\u{1b}[2J\ndeploy"), json!({"session_id": "other"})));
    let allowed = rig.bash("migrate up");
    rig.hook(&allowed);
    rig.hook(&ended(&allowed, true));
    rig.hook(&rig.bash("curl example.com"));
    rig.hook(&rig.bash("python -c 'print(1)' # why: a quick sum"));
    rig
}

#[test]
fn it_lists_and_counts() {
    let rig = busy();
    insta::assert_snapshot!("log", rig.steady(&rig.run(&["log"]).out));
    insta::assert_snapshot!("stats", rig.steady(&rig.run(&["log", "--stats"]).out));
    let stats = lines(&rig.run(&["log", "--stats", "--format", "json"]).out).remove(0);
    assert_eq!((&stats["records"], &stats["rules"][0]["decided"]), (&json!(6), &json!(2)));
    assert_eq!(lines(&rig.run(&["log", "--format", "json"]).out), rig.ledger());
}

#[test]
fn filters_narrow_it() {
    let rig = busy();
    for (filter, count) in [
        ("--rule no-deploy", 2),
        ("--rule deploy", 0),
        ("--verdict block,warn", 3),
        ("--event approved", 1),
        ("--session oth", 1),
        ("--harness claude --rule no-deploy", 1),
        ("--project .", 6),
        ("--project src", 0),
        ("--since 1h", 6),
        ("--until 1h", 0),
        ("--since 2001-01-01", 6),
        ("-n 2", 2),
    ] {
        let args: Vec<_> =
            ["log", "--format", "json"].into_iter().chain(filter.split(' ')).collect();
        let said = rig.run(&args);
        assert_eq!((said.status, lines(&said.out).len()), (0, count), "{filter}: {said:?}");
    }
    assert_eq!(rig.run(&["log", "--since", "teatime"]).status, 2);
    assert_eq!(rig.run(&["log", "--ledger", "absent.jsonl"]).status, 2);
}

#[test]
fn text_from_a_call_cannot_drive_a_terminal() {
    const HOSTILE: &str = "\u{1b}[2J\u{9b}2J\r\u{8}\u{7f}\u{202e}\u{e0041}";
    let rig = Rig::new("block all");
    let hostile = |text: &str| format!("{text}{HOSTILE}");
    let fields = json!({
        "session_id": hostile("s"), "agent_id": "a", "agent_type": hostile("a"),
        "attribution": hostile("why"), "cwd": rig.project().join(hostile("d")),
    });
    let tool = rig.call(&hostile("mcp__a__b"), json!({hostile("k"): hostile("v")}));
    let ids = [rig.bash(&format!("rm '{HOSTILE}'")), tool]
        .map(|call| rig.hook(&with(&call, fields.clone())).id());
    let mut shown = vec![rig.run(&["approve"])];
    for format in ["human", "json"] {
        shown.extend(["log", "replay"].map(|command| rig.run(&[command, "--format", format])));
    }
    for id in &ids {
        shown.extend(["log", "explain"].map(|command| rig.run(&[command, "--id", id])));
        shown.push(rig.approve(id, "no"));
    }
    for said in shown {
        let is_bare = |it: char| HOSTILE.contains(it) && !it.is_ascii_graphic();
        assert!(said.out.contains("2J") && !said.out.contains(is_bare), "{said:?}");
    }
    assert_eq!(lines(&rig.run(&["log", "--format", "json"]).out), rig.ledger());
}

#[test]
fn state_is_private() {
    let rig = Rig::new(r#"ask exec "migrate" remember ran"#);
    rig.approve(&rig.hook(&rig.bash("migrate")).id(), "yes");
    let files = rig.state_files();
    assert_eq!(files.len(), 4);
    for file in files {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{file:?}");
        assert!(lines(&fs::read_to_string(&file).unwrap()).iter().all(|record| record["v"] == 1));
    }
}

#[test]
fn a_writer_killed_mid_line_spoils_only_its_own_record() {
    let rig = Rig::new(POLICY);
    // The system kills the hook as its record passes the limit on a file's size.
    let mut killed = crate::rig::start(
        rig.wrapped(&["sh", "-c", r#"ulimit -c 0; ulimit -f 1; exec "$@""#, "sh"], &["hook"]),
    );
    let long = rig.bash(&format!("deploy {}", "é ".repeat(2000))).to_string();
    std::io::Write::write_all(&mut killed.stdin.take().unwrap(), long.as_bytes()).unwrap();
    assert_eq!(killed.wait().unwrap().code(), None);
    let torn = fs::read(rig.state("ledger.jsonl")).unwrap();
    assert!(!torn.is_empty() && !torn.ends_with(b"\n"));

    let id = rig.hook(&rig.bash("deploy prod")).id();
    assert!(fs::read(rig.state("ledger.jsonl")).unwrap().starts_with(&torn));
    for args in [&["log"][..], &["replay"], &["approve"]] {
        let said = feed(rig.command(args), b"");
        assert!(said.status == 0 && said.out.contains(&id), "{said:?}");
        assert!(said.err.contains("skipped: the record is damaged"), "{said:?}");
    }
}

#[test]
fn a_record_tells_policies_apart_and_can_be_explained() {
    let rig = Rig::new(POLICY);
    let id = rig.hook(&rig.bash("deploy one")).id();
    rig.hook(&rig.bash("deploy two"));
    rig.write("policy.pf", &format!("{POLICY} block exec \"halt\""));
    rig.hook(&rig.bash("deploy three"));
    let digests: Vec<_> = rig.ledger().iter().map(|it| it["policy"]["digest"].clone()).collect();
    assert!(digests[0] == digests[1] && digests[1] != digests[2]);
    for (args, call, has_changed) in [
        (&["explain", "--last"][..], "deploy three", false),
        (&["explain", "--id", &id], "deploy one", true),
    ] {
        let trace = rig.run(args).out;
        assert!(trace.contains(call) && trace.contains("verdict: block"), "{trace}");
        assert_eq!(trace.contains("policy has changed"), has_changed, "{trace}");
    }
}

#[test]
fn a_recorded_call_is_explained_with_the_counters_that_it_had() {
    let rig = Rig::new(
        r#"match exec "make" remember built  match exec "clean" forget built
        block exec "deploy" seen built"#,
    );
    assert_eq!(rig.run(&["explain", "--last"]).status, 2);
    for command in ["make", "deploy", "clean"] {
        rig.attempt(&rig.bash(command), true);
    }
    assert!(rig.run(&["explain", "--last"]).out.contains("verdict: block"));
}
