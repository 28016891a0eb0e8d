//! Past a limit a call is refused with the cause, and on a small stack. `benches/limits.rs` times it.

#[path = "../common/mod.rs"]
mod common;
mod inputs;

use std::sync::LazyLock;

use common::{Sandbox, compile, shell};
use toolpf::{Call, Context, Decision, Files, Machine, Policy, Verdict, Workspace, harness::Event};

static DEFAULT: LazyLock<Policy> = LazyLock::new(|| compile(r#"include "std:default""#));

fn on_a_small_stack<T: Send>(run: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap())
}

/// Unoptimised, all of the inputs take minutes.
fn thinning() -> usize {
    if common::is_thorough() { 1 } else { 10 }
}

fn decide(command: &str) -> Decision {
    on_a_small_stack(|| DEFAULT.decide(&shell(command)))
}

#[track_caller]
fn assert_refused(name: &str, decision: &Decision, cause: &str) {
    assert!(decision.verdict().refuses(), "{name}");
    assert!(decision.error().is_some_and(|error| error.contains(cause)), "{name}: {decision}");
    assert!(decision.to_string().contains(cause), "{name}: {decision}");
}

#[test]
fn a_command_past_a_limit_is_refused_and_its_neighbours_stay_blocked() {
    for (name, command, cause) in inputs::past_a_limit().into_iter().step_by(thinning()) {
        let decision = decide(&format!("git push --force\n{command}\ngit reset --hard"));
        assert_refused(&name, &decision, cause);
        let labels: Vec<_> = decision.reasons().iter().filter_map(|it| it.rule().label()).collect();
        assert!(labels.contains(&"std.force-push"), "{name}: {labels:?}");
        // There, the last line is inside the innermost heredoc.
        let is_last_run = name != "nested heredocs";
        assert_eq!(labels.contains(&"std.discard-changes"), is_last_run, "{name}: {labels:?}");
    }
}

#[test]
fn nesting_is_followed_up_to_its_limit() {
    for nest in inputs::NESTS {
        assert_eq!(decide(&inputs::nested(*nest, 8)).error(), None, "{nest:?}");
        for depth in [21, 31, 32, 62, 63, 64, 65] {
            let decision = decide(&inputs::nested(*nest, depth));
            assert!(decision.error().is_none_or(|error| error.contains("limit")), "{nest:?}");
        }
    }
}

#[test]
fn big_commands_within_the_limits_pass() {
    for (name, command) in inputs::GROWING {
        let decision = decide(&command(10_000 / thinning()));
        assert_eq!(decision.verdict(), Verdict::Pass, "{name}: {decision}");
    }
    assert_eq!(decide(&("a && ".repeat(1_000) + "a")).verdict(), Verdict::Pass);
}

#[test]
fn an_expansion_past_its_limit_is_unresolved() {
    let policy = compile("block delete unresolved");
    assert_eq!(policy.decide(&shell("rm a{1..256}")).verdict(), Verdict::Pass);
    for word in ["a{1..257}".into(), "a{1..99999999999}".into(), "{a,b}".repeat(99)] {
        let decision = policy.decide(&shell(&format!("rm {word}")));
        assert_eq!((decision.verdict(), decision.error()), (Verdict::Block, None), "{word}");
    }
}

#[test]
fn scripts_are_followed_eight_deep() {
    let script = |n| (format!("/home/dev/app/{n}.sh"), format!("sh {}.sh", n + 1));
    let files = (1..9).map(script).fold(Files::new(), |files, (name, text)| files.file(name, text));
    let files = files.file("/home/dev/app/9.sh", "sh 9.sh; git push --force");
    let decide = |command| DEFAULT.decide_with(&shell(command), &Context::new().host(&files));
    assert_eq!((decide("sh 2.sh").verdict(), decide("sh 2.sh").error()), (Verdict::Block, None));
    assert_refused("nine deep", &decide("sh 1.sh"), "8 levels");
}

#[cfg(unix)]
#[test]
fn a_script_that_is_a_pipe_a_loop_or_huge_is_refused_unread() {
    let sandbox = Sandbox::new();
    let at = |name| sandbox.project.join(name);
    assert!(std::process::Command::new("mkfifo").arg(at("pipe")).status().unwrap().success());
    std::os::unix::fs::symlink("loop", at("loop")).unwrap();
    std::fs::File::create(at("huge")).unwrap().set_len(1 << 33).unwrap();
    let workspace = Workspace::new(&sandbox.project).home(&sandbox.home);
    let decide = |command: &str| {
        DEFAULT.decide_with(&Call::shell(command, &workspace), &Context::new().host(&Machine))
    };
    for (file, cause) in
        [("pipe", "not a regular file"), ("loop", "cannot be read"), ("huge", "2 MB")]
    {
        for runner in ["bash", "python3", "source", "sh <", "psql -f"] {
            assert_refused(runner, &decide(&format!("{runner} {file}")), cause);
        }
        assert_eq!(decide(&format!("cat {file}; echo a >{file}")).verdict(), Verdict::Pass);
    }
}

#[test]
fn a_payload_that_is_too_deep_or_too_big_is_an_error() {
    let record = |input: String| format!(r#"{{"tool_name":"a","tool_input":{{"b":{input}}}}}"#);
    let error = |input| on_a_small_stack(|| Event::parse(record(input).as_bytes()).unwrap_err());
    let deep = error("[".repeat(9_999) + &"]".repeat(9_999)).to_string();
    assert!(deep.contains("limit"), "{deep}");
    let many = error(format!("[{}0]", "0,".repeat(100_000))).to_string();
    assert!(many.contains("100000 JSON values"), "{many}");
    assert!(Event::parse(record(format!("{:?}", "\",".repeat(200_000))).as_bytes()).is_ok());
    let big = error(format!("{:?}", "a".repeat(Event::MAX_BYTES))).to_string();
    assert!(big.contains("16 MB"), "{big}");
}

#[test]
fn a_policy_past_a_limit_is_an_error() {
    let members: String = (0..2_000).map(|n| format!("'m{n}' ")).collect();
    let copies: String = (0..1_000).map(|n| format!("table <t{n}> {{ <all> }}\n")).collect();
    for (text, cause) in [
        (" ".repeat((16 << 20) + 1), "16 MB"),
        ("anchor a { ".repeat(99_999) + &"}".repeat(99_999), "64"),
        (format!("table <all> {{ {members} }} {copies}"), "members"),
        ("block write content re'((a{999}){999}){999}'".into(), "regex"),
        (r#"include "policy.pf""#.into(), "include-cycle"),
    ] {
        let files = Files::new().file("policy.pf", text);
        let errors =
            on_a_small_stack(|| Policy::builder().loader(&files).file("policy.pf").build());
        let errors = errors.unwrap_err().to_string();
        assert!(errors.contains(cause), "{cause}: {errors}");
    }
}
