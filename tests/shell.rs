//! What is found in shell code. The commands in `tests/shell/` are data, and are never run.

mod common;

use std::sync::LazyLock;

use common::{compile, shell};
use serde_json::Value;
use toolpf::{Context, Policy, Verdict};

static NO_RULES: LazyLock<Policy> = LazyLock::new(|| compile(""));

/// Every action but `exec`, sorted, and any failure.
fn effects(command: &str) -> Vec<String> {
    let trace = NO_RULES.explain(&shell(command), &Context::new());
    let json = serde_json::to_value(&trace).unwrap();
    let actions = json["actions"].as_array().unwrap().iter();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mut effects: Vec<_> = actions
        .filter(|action| action["kind"] != "exec" && action["kind"] != "use")
        .map(|action| format!("{} {}", text(&action["kind"]), text(&action["subject"])))
        .map(|effect| effect.replace("/home/dev/app", ".").replace("/home/dev", "~"))
        .chain(trace.decision().error().map(|cause| format!("failure {cause}")))
        .collect();
    effects.sort();
    effects.dedup();
    effects
}

/// Holds each case of `table` to `is_right`, which is given its command, effects and expectation.
#[track_caller]
fn check(table: &str, is_right: impl Fn(&str, &[String], &str) -> bool) {
    let is_case = |line: &&str| !line.is_empty() && !line.starts_with("# ");
    let wrong = table.lines().filter(is_case).filter_map(|line| {
        let (command, expected) = line.split_once(" =>").unwrap_or((line, ""));
        let command = command.replace('⏎', "\n").replace('␍', "\r").replace('⇥', "\t");
        let effects = effects(&command);
        (!is_right(&command, &effects, expected.trim())).then(|| format!("{line}    {effects:?}"))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
}

fn has(effects: &[String], start: &str) -> bool {
    effects.iter().any(|effect| effect.starts_with(start))
}

#[test]
fn a_command_is_found_wherever_bash_would_run_it() {
    check(include_str!("shell/runs.txt"), |command, effects, _| {
        effects.contains(&"delete ./x".to_owned())
            && !has(effects, "failure")
            && has(effects, "opaque syntax") == command.contains("rm x\nfi")
    });
}

#[test]
fn text_is_not_taken_for_a_command() {
    check(include_str!("shell/text.txt"), |_, effects, _| effects.is_empty());
}

#[test]
fn what_cannot_be_read_asks() {
    check(include_str!("shell/unreadable.txt"), |command, effects, _| {
        has(effects, "opaque syntax") && NO_RULES.decide(&shell(command)).verdict() == Verdict::Ask
    });
}

#[test]
fn paths_follow_redirections_folders_and_variables() {
    check(include_str!("shell/effects.txt"), |_, effects, expected| effects.join(", ") == expected);
}

#[test]
fn what_is_sent_to_standard_error_is_shown_however_that_is_spelt() {
    let policy = compile(r#"block exec "echo" shown"#);
    for (sent, is_shown) in [(">&2", true), ("1>&2", true), ("2>&1", false), ("1>&1", false)] {
        for command in [format!("x=$(echo a {sent})"), format!("x=$(y=1 echo a {sent})")] {
            assert_eq!(policy.decide(&shell(&command)).verdict().refuses(), is_shown, "{command}");
        }
    }
}
