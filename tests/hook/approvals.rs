//! An approval needs a person, and lets exactly one call through.

use std::fs;

use serde_json::json;

use crate::rig::{Rig, ended, feed, lines, with};

const POLICY: &str = r#"
block quick delete "./data/**" label keep-data owner "the data team" because "There is no backup."
block write "./locked/**" label locked
ask exec "migrate" label migration
"#;
const DELETE: &str = "rm -r data/old";

fn approved(payload: impl Fn(&Rig) -> serde_json::Value) -> Rig {
    let rig = Rig::new(POLICY);
    let said = rig.approve(&rig.hook(&payload(&rig)).id(), "yes");
    assert_eq!(said.status, 0, "{said:?}");
    rig
}

#[test]
fn a_person_sees_the_call_what_it_touches_and_the_rule() {
    let rig = Rig::new(POLICY);
    let id = rig.hook(&rig.bash("cd data &&\nAPI_TOKEN=hunter2 rm -r old \u{1b}[2J")).id();
    insta::assert_snapshot!("pending", rig.steady(&rig.run(&["approve"]).out));
    let shown = rig.approve(&id, "yes").out;
    // The terminal echoes the answer as soon as it is typed.
    insta::assert_snapshot!("review", rig.steady(&shown.replacen("yes\n", "", 1)));
    assert_eq!(rig.run(&["approve"]).out, "No refusal is waiting for approval.\n");
}

#[test]
fn each_pending_call_is_listed_once_with_the_newest_last() {
    let rig = Rig::new(POLICY);
    let ids = [DELETE, "migrate", DELETE].map(|command| rig.hook(&rig.bash(command)).id());
    let listed = rig.run(&["approve"]).out;
    assert_eq!(ids.each_ref().map(|id| listed.matches(id).count()), [0, 1, 2], "{listed}");
    assert!(listed.ends_with(&format!("policy approve {}\n", ids[2])));
}

#[test]
fn only_a_yes_at_a_terminal_approves() {
    let rig = Rig::new(POLICY);
    let id = rig.hook(&rig.bash(DELETE)).id();
    let piped = feed(rig.command(&["approve", &id]), b"yes\n");
    assert!(piped.status == 2 && piped.err.contains("terminal"), "{piped:?}");
    for answer in ["y", "", "yes please"] {
        assert_eq!(rig.approve(&id, answer).status, 1, "{answer}");
    }
    assert_eq!(rig.hook(&rig.bash(DELETE)).verdict(), "block");
    let unknown = rig.run(&["approve", "../x"]);
    assert!(unknown.status == 2 && unknown.err.contains("no record"), "{unknown:?}");
}

#[test]
fn it_fits_only_that_call_in_that_session_and_folder_once() {
    let absolute = |rig: &Rig| rig.bash(&format!("rm -r {}/data/old", rig.project().display()));
    let rig = approved(absolute);
    for other in [
        rig.bash("rm -r data/new"),
        with(&absolute(&rig), json!({"session_id": "s2"})),
        with(&absolute(&rig), json!({"cwd": rig.project().join("src")})),
    ] {
        assert_eq!(rig.hook(&other).verdict(), "block", "{other}");
    }
    let mut reworded = absolute(&rig);
    reworded["tool_input"]["description"] = "Trying again".into();
    assert_eq!(rig.hook(&reworded).verdict(), "pass");
    assert_eq!(rig.hook(&absolute(&rig)).verdict(), "block");

    let id = rig.ledger()[0]["id"].as_str().unwrap().to_owned();
    let story = lines(&rig.run(&["log", "--id", &id, "--format", "json"]).out);
    assert_eq!(
        story.iter().map(|it| &it["event"]).collect::<Vec<_>>(),
        ["refused", "approved", "released"]
    );
    assert!(rig.approve(&id, "yes").out.contains("already approved"));
}

#[test]
fn withheld_text_is_still_part_of_the_call() {
    let write =
        |rig: &Rig, text| rig.call("Write", json!({"file_path": "locked/a", "content": text}));
    let rig = approved(|rig| write(rig, "one"));
    assert_eq!(rig.hook(&write(&rig, "two")).verdict(), "block");
    assert_eq!(rig.hook(&write(&rig, "one")).verdict(), "pass");
}

#[test]
fn it_does_not_cover_a_script_that_has_changed() {
    let rig = Rig::new(POLICY);
    // The refusal reads alike for both: it names the first deletion, and counts the rest.
    let script = |second| rig.write("clean.sh", &format!("{DELETE}; rm -r {second}"));
    script("data/tmp");
    assert_eq!(rig.approve(&rig.hook(&rig.bash("bash clean.sh")).id(), "yes").status, 0);
    script("data/new");
    assert_eq!(rig.hook(&rig.bash("bash clean.sh")).verdict(), "block");
    script("data/tmp");
    assert_eq!(rig.hook(&rig.bash("bash clean.sh")).verdict(), "pass");
}

#[test]
fn it_lifts_a_broken_policy_too() {
    let rig = Rig::new("blok all");
    assert_eq!(rig.approve(&rig.hook(&rig.gemini("ls")).id(), "yes").status, 0);
    assert_eq!(rig.hook(&rig.gemini("ls")).verdict(), "pass");
}

#[test]
fn a_second_delivery_passes_and_a_repeat_does_not() {
    type Deliveries = fn(&Rig) -> [serde_json::Value; 2];
    let cases: [(&str, Deliveries); 4] = [
        ("the same id", |rig| [rig.bash(DELETE)].map(|it| [it.clone(), it])[0].clone()),
        ("the same time", |rig| [rig.gemini(DELETE)].map(|it| [it.clone(), it])[0].clone()),
        ("two formats", |rig| rig.copilot(DELETE)),
        ("a patch in a command", |rig| rig.codex_patch("locked/a")),
    ];
    for (case, deliveries) in cases {
        let rig = approved(|rig| deliveries(rig)[0].clone());
        assert_eq!(deliveries(&rig).map(|it| rig.hook(&it).verdict()), ["pass"; 2], "{case}");
        assert_eq!(deliveries(&rig).map(|it| rig.hook(&it).verdict()), ["block"; 2], "{case}");
    }
}

#[test]
fn with_neither_id_nor_time_every_delivery_is_a_repeat() {
    let bare = |_: &Rig| json!({"tool_name": "Bash", "tool_input": {"command": DELETE}});
    let rig = approved(bare);
    assert_eq!([(); 2].map(|()| rig.hook(&bare(&rig)).verdict()), ["pass", "block"]);
}

#[test]
fn of_fifty_racing_calls_one_gets_it() {
    let rig = approved(|rig| rig.bash(DELETE));
    let replies = rig.hook_at_once((0..50).map(|_| rig.bash(DELETE)));
    let count = |verdict| replies.iter().filter(|said| said.verdict() == verdict).count();
    assert_eq!((count("pass"), count("block")), (1, 49));
}

#[test]
fn approvals_and_refusals_expire() {
    let rig = approved(|rig| rig.bash(DELETE));
    rig.hook(&rig.bash("rm data/x"));
    let time = regex::Regex::new(r#""(expires|time)":"\d{4}"#).unwrap();
    for file in rig.state_files() {
        let text = fs::read_to_string(&file).unwrap();
        fs::write(&file, &*time.replace_all(&text, r#""$1":"2004"#)).unwrap();
    }
    assert_eq!(rig.run(&["approve"]).out, "No refusal is waiting for approval.\n");
    assert!(rig.approve(rig.ledger()[2]["id"].as_str().unwrap(), "yes").out.contains("expired"));
    assert_eq!(rig.hook(&rig.bash(DELETE)).verdict(), "block");
}

#[test]
fn one_that_cannot_be_marked_as_spent_is_not_used() {
    let rig = approved(|rig| rig.bash(DELETE));
    let full = rig.hook_on_a_full_disk();
    assert_eq!(feed(full, rig.bash(DELETE).to_string().as_bytes()).verdict(), "block");
    assert_eq!(rig.hook(&rig.bash(DELETE)).verdict(), "pass");
}

#[test]
fn a_yes_at_the_harnesss_prompt_is_recorded() {
    let rig = Rig::new(POLICY);
    let (denied, allowed) = (rig.bash("migrate down"), rig.bash("migrate up"));
    assert_eq!([&denied, &allowed].map(|call| rig.hook(call).verdict()), ["ask"; 2]);
    rig.hook(&ended(&allowed, true));
    rig.hook(&ended(&allowed, true));
    let ledger = rig.ledger();
    assert_eq!(
        ledger.iter().map(|it| &it["event"]).collect::<Vec<_>>(),
        ["asked", "asked", "approved"]
    );
    assert_eq!(ledger[2]["refusal"], ledger[1]["id"]);
    assert_eq!(rig.hook(&rig.bash("migrate up")).verdict(), "ask");
}

#[test]
fn the_default_policy_keeps_an_agent_from_approving() {
    let rig = Rig::new(r#"include "std:default""#);
    let ledger = format!("echo x >> {}", rig.state("ledger.jsonl").display());
    for command in ["policy approve 7kq2m9xd", "echo yes | policy approve 7kq2m9xd", &ledger] {
        assert_eq!(rig.hook(&rig.bash(command)).verdict(), "block", "{command}");
    }
}
