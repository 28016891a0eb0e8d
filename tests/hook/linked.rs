//! A harness that links the crate gets the guard that the hook is.

use std::{io, path::Path, sync::Mutex, sync::mpsc, thread, time::Duration};

use serde_json::{Value, json};
use toolpf::{
    ActionKind, Call, Guard, GuardBuilder, Host, Judgement, Op, Outcome, Verdict, harness::Event,
};

use crate::rig::{Rig, ended, lines};

const POLICY: &str = r#"include "std:default"
block exec "git push" fact "branch" = "main" label no-push
match exec "pytest" remember tested on success
match write "./src/**" forget tested
block exec "git merge" not seen tested label test-first
ask exec "deploy" label confirm
warn exec "yarn" label prefer-npm
pass log exec "make"
"#;

/// What the rig's hook has from its environment.
fn linked(rig: &Rig) -> GuardBuilder {
    let home = &rig.sandbox.home;
    (Guard::builder(rig.project()).home(home).state(&rig.sandbox.state))
        .user_policy(home.join(".config/toolpf/policy.pf"))
}

fn shell(guard: &Guard, command: &str) -> Judgement {
    guard.before(&Call::shell(command, guard.workspace()), "s1")
}

/// Less what differs between any two runs, and how the call arrived.
fn comparable(mut records: Vec<Value>) -> Vec<Value> {
    for record in &mut records {
        for field in ["id", "time", "refusal", "delivery", "subject"] {
            record.get_mut(field).map(Value::take);
        }
    }
    records
}

#[test]
fn the_hook_and_a_linked_guard_give_the_same_verdicts_and_records() {
    let rig = Rig::new(POLICY);
    rig.sandbox.write_user_policy("block exec \"terraform\" label mine\n");
    rig.write(".git/HEAD", "ref: refs/heads/main\n");
    rig.write("tidy.sh", "rm -rf /srv/data\n");
    let ledger = rig.state("ledger.jsonl");
    let calls = [
        ("pass", rig.bash("ls")),
        ("block", rig.bash("git push")),
        ("block", rig.bash("terraform plan")),
        ("block", rig.bash("sh tidy.sh")),
        ("block", rig.bash("git merge topic")),
        ("pass", rig.bash("pytest")),
        ("pass", rig.bash("git merge topic")),
        ("pass", rig.call("Write", json!({"file_path": "src/a.py", "content": "x"}))),
        ("block", rig.bash("git merge topic")),
        ("ask", rig.bash("deploy --password hunter2FAKE")),
        ("warn", rig.bash("yarn")),
        ("pass", rig.bash("make # why: rebuild")),
        ("block", rig.call("Read", json!({"file_path": ".env"}))),
        ("block", rig.call("Write", json!({"file_path": ledger, "content": ""}))),
    ];

    for (expected, payload) in &calls {
        assert_eq!(rig.hook(payload).verdict(), *expected, "{payload}");
        if *expected != "block" {
            rig.hook(&ended(payload, true));
        }
    }
    let by_hook = comparable(rig.ledger());
    std::fs::remove_dir_all(rig.state("")).unwrap();

    let guard = linked(&rig).build();
    for (expected, payload) in &calls {
        let event = Event::parse(payload.to_string().as_bytes()).unwrap();
        let judgement = guard.before(&event.call(guard.workspace()).unwrap(), "s1");
        assert_eq!(judgement.verdict().to_string(), *expected, "{payload}");
        if *expected != "block" {
            guard.after(&judgement, Outcome::Succeeded).unwrap();
        }
    }
    assert_eq!(by_hook.len(), 11);
    assert_eq!(comparable(rig.ledger()), by_hook);
}

#[test]
fn policy_approve_releases_a_call_that_a_linked_guard_refused() {
    let rig = Rig::new("block delete \"./data/**\"\n");
    let guard = linked(&rig).build();
    let call = Call::new("remove", guard.workspace()).op(Op::delete("data/old.csv"));
    let refusal = guard.before(&call, "s1");
    let id = refusal.id().unwrap();
    assert!(refusal.to_string().contains(&format!("policy approve {id}")));

    let explained = rig.run(&["explain", "--id", id]);
    assert!(explained.out.contains("data/old.csv"), "{explained:?}");
    let approved = rig.approve(id, "yes");
    assert!(approved.status == 0 && approved.out.contains("data/old.csv"), "{approved:?}");

    assert_eq!(guard.before(&call, "another").verdict(), Verdict::Block);
    assert_eq!(guard.before(&call, "s1").verdict(), Verdict::Pass);
    assert_eq!(guard.before(&call, "s1").verdict(), Verdict::Block);
    let log = lines(&rig.run(&["log", "--format", "json"]).out);
    let events: Vec<_> = log.iter().map(|record| record["event"].as_str().unwrap()).collect();
    assert_eq!(events, ["refused", "approved", "refused", "released", "refused"]);
}

#[test]
fn the_ledger_withholds_what_a_linked_tool_writes_or_authenticates_with() {
    let rig = Rig::new("warn all\n");
    let guard = linked(&rig).build();
    for op in [
        Op::write("notes.txt", "FAKEplum42"),
        Op::edit("notes.txt", "FAKEplum42", "FAKEplum42!"),
        Op::exec(["mysql", "-pFAKEplum42"]),
        Op::fetch("https://dev:FAKEplum42@api.example"),
    ] {
        let judgement = guard.before(&Call::new("tool", guard.workspace()).op(op), "s1");
        assert!(!format!("{judgement} {judgement:?}").contains("FAKEplum42"), "{judgement:?}");
    }
    let stored = Value::from(rig.ledger());
    assert!(stored[3].is_object() && !stored.to_string().contains("FAKEplum42"), "{stored}");
}

#[test]
fn in_memory_it_counts_and_approves_and_writes_no_file() {
    let rig = Rig::new(POLICY);
    let guard = linked(&rig).in_memory().unattended().build();
    assert_eq!(shell(&guard, "git merge a").verdict(), Verdict::Block);
    guard.after(&shell(&guard, "pytest"), Outcome::Succeeded).unwrap();
    assert_eq!(shell(&guard.to_builder().build(), "git merge a").verdict(), Verdict::Pass);

    let refusal = shell(&guard, "deploy");
    assert_eq!((refusal.verdict(), refusal.decision().verdict()), (Verdict::Block, Verdict::Ask));
    assert!(!refusal.to_string().contains("policy approve"));
    guard.approve(refusal.id().unwrap()).unwrap();
    assert!(guard.approve(refusal.id().unwrap()).unwrap_err().to_string().contains("already"));
    let released = thread::scope(|scope| {
        let racers = [(); 8].map(|()| scope.spawn(|| shell(&guard, "deploy").verdict()));
        racers.map(|racer| racer.join().unwrap()).iter().filter(|it| !it.refuses()).count()
    });
    assert_eq!(released, 1);
    assert!(!rig.state("").exists());
}

#[test]
fn threads_lose_no_count_in_memory() {
    let policy = "match exec \"tick\" remember ticks\nblock exec \"go\" not seen ticks >= 80\n";
    let guard = Guard::builder("/app").policy_text(policy).no_host().in_memory().build();
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| (0..10).for_each(|_| drop(shell(&guard, "tick"))));
        }
    });
    assert_eq!(shell(&guard, "go").verdict(), Verdict::Pass);
}

#[test]
fn a_host_that_hangs_gets_the_call_refused_at_the_deadline() {
    struct Stuck(Mutex<mpsc::Receiver<()>>);
    impl Host for Stuck {
        fn read(&self, _: &Path, _: usize) -> io::Result<Vec<u8>> {
            let _ = self.0.lock().unwrap().recv();
            Err(io::ErrorKind::NotFound.into())
        }
    }
    let (_never, waiting) = mpsc::channel();
    let builder = Guard::builder("/app").policy_text("pass all").in_memory();
    let guard =
        builder.host(Stuck(waiting.into())).deadline(Some(Duration::from_millis(50))).build();
    let judgement = shell(&guard, "sh run.sh");
    assert_eq!(judgement.verdict(), Verdict::Block);
    assert!(judgement.to_string().contains("deadline of 50ms"), "{judgement}");
}

#[test]
fn a_broken_project_policy_asks_and_loosens_nothing() {
    let rig = Rig::new("blok all\n");
    let guard = linked(&rig).build();
    assert!(guard.policy().is_err());
    assert_eq!(shell(&guard, "ls").verdict(), Verdict::Ask);
    assert_eq!(shell(&guard, "git push --force").verdict(), Verdict::Block);
}

#[test]
fn shadow_mode_tells_the_agent_of_no_refusal_and_gives_it_no_advice() {
    let rig = Rig::new("include \"std:default\"\n");
    let by_option = crate::rig::feed(
        rig.command(&["hook", "--shadow"]),
        rig.bash("git push --force").to_string().as_bytes(),
    );
    let judgement = shell(&linked(&rig).shadow(true).build(), "git push --force");
    assert_eq!((by_option.verdict(), judgement.verdict()), ("warn", Verdict::Warn));
    let message = judgement.to_string();
    assert_eq!(by_option.message(), message);
    assert!(message.contains("std.force-push"), "{message}");
    assert!(!["block", "refus", "instead", "Do not"].iter().any(|word| message.contains(word)));
    assert_eq!(rig.ledger()[1]["event"], "shadowed");
}

#[test]
fn an_approval_is_void_once_any_byte_of_a_script_changes() {
    let rig = Rig::new("include \"std:default\"\n");
    let guard = linked(&rig).unattended().build();
    let padding = "# padding\n".repeat(300_000);
    let survives = |command: &str, approved: &str, edited: &str| {
        let file = command.rsplit(' ').next().unwrap();
        rig.write(file, approved);
        guard.approve(shell(&guard, command).id().unwrap()).unwrap();
        rig.write(file, edited);
        !shell(&guard, command).verdict().refuses()
    };
    assert!(survives("sh a.sh", "dropdb -h staging shop", "dropdb -h staging shop"));
    assert!(!survives("sh b.sh", "dropdb -h staging shop", "dropdb -h prod shop"));
    assert!(!survives("psql -f a.sql", "DROP TABLE \"scratch\";", "DROP TABLE \"users\";"));
    let (hello, bye) = (format!("{padding}echo hello"), format!("{padding}echo bye"));
    assert!(survives("sh c.sh", &hello, &hello));
    assert!(!survives("sh d.sh", &hello, &bye));
}

#[test]
fn an_approval_outlives_a_change_of_wording() {
    let rig = Rig::new("block exec \"deploy\" label no-deploy because \"Not today.\"\n");
    let guard = linked(&rig).build();
    guard.approve(shell(&guard, "deploy").id().unwrap()).unwrap();
    rig.write("policy.pf", "\nblock exec \"deploy\" label no-deploy because \"Not on Fridays.\"\n");
    assert_eq!(shell(&guard.to_builder().build(), "deploy").verdict(), Verdict::Pass);
}

#[test]
fn a_decision_gives_its_actions_as_data() {
    let rig = Rig::new("pass exec \"sudo\" label fine\nblock delete \"/srv/**\" label keep\n");
    rig.write("tidy.sh", "\nrm -r /srv/data\n");
    let guard = linked(&rig).build();
    let decision = guard.decide(&Call::shell("sudo sh tidy.sh", guard.workspace()));
    let deciders = decision.actions().iter().map(|action| action.rule()?.label());
    assert_eq!(deciders.take(2).collect::<Vec<_>>(), [Some("fine"), None]);
    let delete = decision.reasons()[0].action();
    assert_eq!(delete.kind(), ActionKind::Delete);
    assert_eq!(
        serde_json::to_value(delete).unwrap(),
        json!({
            "kind": "delete", "subject": "/srv/data", "by": "rm", "via": "tidy.sh",
            "origin": {"file": rig.project().join("tidy.sh"), "line": 2},
            "recursive": true, "unresolved": false, "remote": false, "implied": false,
            "verdict": "block", "rule": {"label": "keep", "source": "policy.pf", "line": 2},
        })
    );
}

#[test]
fn a_damaged_payload_after_a_call_is_not_recorded_as_a_refusal() {
    let rig = Rig::new("pass all\n");
    let whole = ended(&rig.bash("ls"), true).to_string();
    let said = crate::rig::feed(rig.command(&["hook"]), &whole.as_bytes()[..whole.len() - 2]);
    assert_eq!(said.verdict(), "warn", "{said:?}");
    assert_eq!(rig.ledger(), [] as [Value; 0]);
}
