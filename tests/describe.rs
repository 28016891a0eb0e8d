//! The actions that `describe` adds. The commands are data, and are never run.

mod common;

use common::{compile, shell, workspace};
use serde_json::{Value, json};
use toolpf::{Call, Context, Verdict};

/// The call's actions, with the project as `.`.
fn actions(policy: &str, call: &Call) -> String {
    let trace = compile(policy).explain(call, &Context::new());
    assert_eq!(trace.decision().error(), None);
    trace.actions().collect::<Vec<_>>().join("; ").replace('"', "").replace("/home/dev/app", ".")
}

fn tool(input: Value) -> Call {
    Call::new("mcp__x__y", &workspace()).input(input)
}

#[test]
fn a_programs_operands_follow_its_pattern_and_leave_out_described_values() {
    let policy =
        r#"describe program "assets prune" { delete operands, write flag { "-o", "--out" } }"#;
    for (command, effects) in [
        ("assets prune a.svg b.svg", "; delete ./a.svg; delete ./b.svg"),
        ("assets prune -o log.txt a.svg", "; delete ./a.svg; write ./log.txt"),
        ("assets prune --out=log.txt", "; write ./log.txt"),
        ("assets prune old", "; delete ./old (recursive)"),
        ("assets list a.svg", ""),
    ] {
        assert_eq!(actions(policy, &shell(command)), format!("exec {command}{effects}"));
    }
}

#[test]
fn a_described_wrapper_runs_a_command_or_a_line() {
    let policy =
        r#"describe program "retry" { exec operands } block exec "git push" flag "-f" via "retry""#;
    for command in ["retry git push -f", "retry 'cd a && git push -f'", "retry retry git push -f"] {
        assert_eq!(common::verdict(policy, command), Verdict::Block, "{command}");
    }
    assert_eq!(common::verdict(policy, "retry git push"), Verdict::Pass);
}

#[test]
fn a_tools_input_is_found_through_objects_and_arrays() {
    let policy = r#"describe tool "mcp__x__*" {
        read input "files.path", sql input "query", fetch input "url", exec input "argv"
    }"#;
    for (input, effects) in [
        (json!({"files": [{"path": "a.txt"}, {"path": "b.txt"}]}), "; read ./a.txt; read ./b.txt"),
        (json!({"query": "select 1; drop table t"}), "; sql SELECT; sql DROP TABLE T"),
        (json!({"url": "https://Example.com/a"}), "; fetch example.com"),
        (json!({"argv": "rm a.txt"}), "; exec rm a.txt; delete ./a.txt"),
        (json!({"argv": ["rm", "-f", "a b.txt"]}), "; exec rm a b.txt -f; delete ./a b.txt"),
        (json!({"query": 7, "files": null, "other": "a.txt"}), ""),
    ] {
        assert_eq!(actions(policy, &tool(input)), format!("use mcp__x__y{effects}"));
    }
}

#[test]
fn content_is_the_text_of_the_writes() {
    let policy = compile(
        r#"describe tool "mcp__x__y" { write input "path", content input "text" }
           block write "*.py" content "*exec(*""#,
    );
    let verdict = |text| policy.decide(&tool(json!({"path": "a.py", "text": text}))).verdict();
    assert_eq!((verdict("exec(a)"), verdict("print(a)")), (Verdict::Block, Verdict::Pass));
}

#[test]
fn a_description_changes_nothing_for_the_rest_of_the_call() {
    let policy = r#"block quick delete "./src/**" describe program "wrap" { exec operands }"#;
    for command in [
        "wrap 'cd /tmp'; rm src/a.rs",
        "d=src; wrap 'd=/tmp'; rm $d/a.rs",
        "echo 'rm src/a.rs' > s.sh; wrap 'echo ls > s.sh'; sh s.sh",
    ] {
        assert_eq!(common::verdict(policy, command), Verdict::Block, "{command}");
    }
}

#[test]
fn a_description_that_passes_a_limit_drops_none_of_the_calls_own_actions() {
    let policy = r#"block quick delete "./src/**" describe program "wrap" { exec operands }"#;
    let many = "for a in {1..250}; do touch {1..150} {1..150}; done";
    let decision =
        common::decide(policy, &format!("{} rm src/a.rs; wrap '{many}'", "a;".repeat(5_000)));
    assert_eq!((decision.verdict(), decision.error().is_some()), (Verdict::Block, true));
}
