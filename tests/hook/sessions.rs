//! Counters across hook processes.

use std::{
    collections::HashSet,
    fs,
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};

use crate::rig::{Rig, ended, feed, gemini_ended, with};

const ORDER_OF_WORK: &str = r#"
match exec "pytest" remember tested on success remember strikes on failure forget strikes on success
match exec "trivy" remember scanned on success
match write "./src/**" forget tested forget scanned
block exec "git merge" not seen tested
block exec "deploy" not seen scanned
ask exec "pytest" seen strikes >= 3
pass log exec "peek"
"#;

/// The session's counters, as the ledger records them.
fn counters(rig: &Rig) -> Value {
    rig.hook(&rig.bash("peek"));
    rig.ledger().pop().unwrap()["counters"].clone()
}

fn edit(rig: &Rig) -> Value {
    rig.call("Write", json!({"file_path": "src/app.py", "content": "pass"}))
}

#[test]
fn a_merge_or_deploy_needs_a_green_run_since_the_last_edit() {
    for (check, step) in [("pytest", "git merge topic"), ("trivy fs .", "deploy")] {
        let rig = Rig::new(ORDER_OF_WORK);
        let next = || rig.hook(&rig.bash(step)).verdict();
        assert_eq!(next(), "block");
        rig.attempt(&rig.bash(check), false);
        assert_eq!(next(), "block");
        for masked in [format!("{check} | tail"), format!("{check} || true")] {
            rig.attempt(&rig.bash(&masked), true);
            assert_eq!(next(), "block", "{masked}");
        }
        let run = rig.bash(check);
        rig.hook(&run);
        assert_eq!(next(), "block", "it has not ended");
        rig.hook(&ended(&run, true));
        assert_eq!(next(), "pass");
        assert_eq!(
            rig.hook(&with(&rig.bash(step), json!({"session_id": "../s2"}))).verdict(),
            "block"
        );
        rig.attempt(&edit(&rig), true);
        assert_eq!(next(), "block");
    }
}

#[test]
fn the_example_policies_work_through_the_hook() {
    let rig = Rig::new(include_str!("../../policies/examples/order-of-work.pf"));
    for (check, step) in [("cargo test", "gh pr merge 7"), ("semgrep scan", "fly deploy")] {
        assert_eq!(rig.attempt(&rig.bash(&format!("{check} | tail")), true), "pass");
        assert_eq!(rig.attempt(&rig.bash(step), true), "block");
        assert_eq!(rig.attempt(&rig.bash(check), true), "pass");
        assert_eq!(rig.attempt(&rig.bash(step), true), "pass");
        assert_eq!(rig.attempt(&rig.bash("sed -i s/a/b/ src/app.py"), true), "pass");
        assert_eq!(rig.attempt(&rig.bash(step), true), "block");
    }
    let rig = Rig::new(include_str!("../../policies/examples/three-strikes.pf"));
    let runs = [(); 4].map(|()| rig.attempt(&rig.bash("npm test"), false));
    assert_eq!(runs, ["pass", "pass", "pass", "ask"]);
}

#[test]
fn an_edit_during_a_run_cancels_it() {
    let rig = Rig::new(ORDER_OF_WORK);
    let run = rig.bash("pytest");
    rig.hook(&run);
    rig.attempt(&edit(&rig), true);
    rig.hook(&ended(&run, true));
    assert_eq!(rig.hook(&rig.bash("git merge topic")).verdict(), "block");
}

#[test]
fn three_failures_in_a_row_ask_and_the_allowed_run_counts() {
    let rig = Rig::new(ORDER_OF_WORK);
    for succeeds in [false, false, true, false, false, false] {
        assert_eq!(rig.attempt(&rig.bash("pytest"), succeeds), "pass");
    }
    assert_eq!(rig.hook(&rig.bash("pytest")).verdict(), "ask");
    let allowed = rig.bash("pytest");
    assert_eq!(rig.hook(&allowed).verdict(), "ask");
    rig.hook(&ended(&allowed, true));
    assert_eq!(counters(&rig), json!({"tested": 2}));
}

#[test]
fn calls_with_no_id_are_matched_to_their_ends() {
    let rig = Rig::new(ORDER_OF_WORK);
    for _ in 0..3 {
        let run = rig.gemini("pytest");
        for payload in [&run, &run, &gemini_ended(&run, false), &gemini_ended(&run, false)] {
            assert_eq!(rig.hook(payload).verdict(), "pass");
        }
    }
    assert_eq!(counters(&rig), json!({"strikes": 3}));
    assert_eq!(rig.hook(&rig.gemini("pytest")).verdict(), "block");
}

#[test]
fn a_second_delivery_counts_once_and_is_judged_alike() {
    let policy = r#"
        match exec "deploy" remember uses
        match write "./a" remember uses
        block exec "deploy" seen uses >= 2
        block write "./a" seen uses >= 2
        pass log exec "peek""#;
    type Deliveries = fn(&Rig) -> Vec<Value>;
    let cases: [(&str, Deliveries); 4] = [
        ("the same id", |rig| vec![rig.bash("deploy"); 2]),
        ("the same time", |rig| vec![rig.gemini("deploy"); 2]),
        ("two formats", |rig| rig.copilot("deploy").into()),
        ("a patch in a command", |rig| rig.codex_patch("a").into()),
    ];
    for (case, deliveries) in cases {
        let rig = Rig::new(policy);
        let send = || deliveries(&rig).iter().map(|it| rig.hook(it).verdict()).collect::<Vec<_>>();
        assert_eq!([send(), send()], [["pass"; 2]; 2], "{case}");
        assert_eq!(counters(&rig), json!({"uses": 2}), "{case}");
        assert_eq!(send(), ["block"; 2], "{case}");
        assert_eq!(rig.run(&["log", "--event", "refused"]).out.lines().count(), 1, "{case}");
    }
}

#[test]
fn an_ask_counts_as_a_refusal_unless_it_is_allowed() {
    let rig = Rig::new(
        r#"ask exec "migrate" remember denied on refusal remember ran  pass log exec "peek""#,
    );
    rig.hook(&rig.bash("migrate"));
    assert_eq!(counters(&rig), json!({"denied": 1}));
    let allowed = rig.bash("migrate");
    rig.hook(&allowed);
    rig.hook(&ended(&allowed, true));
    assert_eq!(counters(&rig), json!({"denied": 1, "ran": 1}));
}

#[test]
fn an_approved_call_counts_as_run() {
    let rig = Rig::new(
        r#"block exec "deploy" remember denied on refusal remember ran  pass log exec "peek""#,
    );
    rig.approve(&rig.hook(&rig.bash("deploy")).id(), "yes");
    assert_eq!(rig.attempt(&rig.bash("deploy"), true), "pass");
    assert_eq!(counters(&rig), json!({"denied": 1, "ran": 1}));
}

#[test]
fn two_hundred_hooks_at_once_lose_nothing() {
    let rig = Rig::new(r#"pass log exec "make" remember builds  pass log exec "peek""#);
    let replies = rig.hook_at_once((0..200).map(|_| rig.bash("make")));
    // On a starved machine a hook rightly refuses at its deadline, whether or not it has counted.
    let (late, answered): (Vec<_>, Vec<_>) = replies.iter().partition(|said| said.is_late());
    assert!(!answered.is_empty() && answered.iter().all(|said| said.verdict() == "pass"));
    let all_done = answered.len()..=200;
    println!("{} hooks were late", late.len());

    let logged: Vec<_> = rig.ledger().into_iter().filter(|it| it["event"] == "logged").collect();
    assert!(all_done.contains(&logged.len()), "{} lines", logged.len());
    // Each saw a different count, so none overlapped.
    let seen: HashSet<_> = logged.iter().map(|it| it["counters"]["builds"].as_u64()).collect();
    assert_eq!(seen.len(), logged.len());
    let builds = counters(&rig)["builds"].as_u64().unwrap() as usize;
    assert!((logged.len()..=200).contains(&builds), "{builds} counted");
}

fn session_file(rig: &Rig) -> std::path::PathBuf {
    fs::read_dir(rig.state("sessions")).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn a_torn_write_loses_no_counter_and_damage_refuses() {
    let rig = Rig::new(ORDER_OF_WORK);
    rig.attempt(&rig.bash("pytest"), false);
    let file = session_file(&rig);
    fs::write(&file, fs::read_to_string(&file).unwrap() + r#"{"v":1,"sess"#).unwrap();
    rig.attempt(&rig.bash("pytest"), false);
    assert_eq!(counters(&rig), json!({"strikes": 2}));

    // A session's first write, cut short.
    fs::write(&file, r#"{"v":1,"sess"#).unwrap();
    rig.attempt(&rig.bash("pytest"), false);
    assert_eq!(counters(&rig), json!({"strikes": 1}));

    for (text, cause) in [("oops\n", "damaged"), ("{\"v\":2}\n", "newer")] {
        fs::write(&file, text).unwrap();
        let said = rig.hook(&rig.bash("pytest"));
        assert!(said.verdict() == "ask" && said.message().contains(cause), "{said:?}");
    }
}

#[test]
fn an_edit_that_cannot_be_counted_is_refused() {
    let rig = Rig::new(ORDER_OF_WORK);
    rig.attempt(&rig.bash("pytest"), true);
    let full = rig.hook_on_a_full_disk();
    let said = feed(full, edit(&rig).to_string().as_bytes());
    assert!(said.verdict() == "ask" && said.message().contains("session file"), "{said:?}");
    assert_eq!(counters(&rig), json!({"tested": 1}));
}

#[test]
fn a_new_session_prunes_those_idle_for_a_month() {
    for (days, left) in [(29, 2), (31, 1)] {
        let rig = Rig::new(ORDER_OF_WORK);
        rig.hook(&rig.bash("pytest"));
        let then = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
        fs::File::open(session_file(&rig)).unwrap().set_modified(then).unwrap();
        rig.hook(&with(&rig.bash("pytest"), json!({"session_id": "s2"})));
        assert_eq!(fs::read_dir(rig.state("sessions")).unwrap().count(), left);
    }
}
