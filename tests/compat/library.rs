//! A program that links the crate gets the answers that it did.

use std::{io, path::Path};

use serde_json::json;
use toolpf::{
    Call, Context, Decision, FileKind, Files, Host, Op, Outcome, Policy, Session, Severity,
    ToolClass, Updates, Verdict,
    harness::{Answer, Event, Harness, Reply, Stage},
};

use crate::common::{compile, decide, shell, workspace};

#[test]
fn each_operation_gives_its_action() {
    let patch = "*** Begin Patch\n*** Delete File: a\n*** End Patch";
    for (op, rule) in [
        (Op::shell("cd src && rm a"), r#"delete "./src/a""#),
        (Op::exec(["git", "push"]), r#"exec "git push""#),
        (Op::opaque("?"), "opaque"),
        (Op::read("~/a"), "read"),
        (Op::search("src"), r#"read "./src" recursive"#),
        (Op::write("a", "new"), r#"write "./a" content "*new*""#),
        (Op::edit("a", "old", "new"), r#"write "./a" content "*new*""#),
        (Op::patch(patch), r#"delete "./a""#),
        (Op::delete("a"), r#"delete "./a""#),
        (Op::fetch("https://example.com/a"), r#"fetch "example.com""#),
        (Op::sql("DROP TABLE a"), r#"sql "drop table""#),
    ] {
        let call = Call::new("own", &workspace()).op(op);
        assert_eq!(
            compile(&format!("block {rule}")).decide(&call).verdict(),
            Verdict::Block,
            "{rule}"
        );
    }
}

#[test]
fn all_that_a_call_is_given_reaches_the_rules() {
    let policy = compile(
        r#"warn tool "own" tool "mcp" input "a.b" = "c" cwd "./src" agent "worker"
           harness "codex" mode "plan" attributed fact "phase" = "late""#,
    );
    let call = Call::new("own", &workspace()).class(ToolClass::Mcp).input(json!({"a": {"b": "c"}}));
    let call = call.cwd("/home/dev/app/src").agent("worker").harness("codex").mode("plan");
    let call = call.attribution("asked to");
    let decision = policy.decide_with(&call, &Context::new().fact("phase", "late"));
    assert_eq!((decision.verdict(), decision.attribution()), (Verdict::Warn, Some("asked to")));
    assert_eq!(policy.decide(&call).verdict(), Verdict::Pass);
}

#[test]
fn a_decision_gives_its_rules_and_their_advice() {
    let policy = r#"match log exec "ship" label logged
        ask exec "ship" label asks because "b" instead "i" try "t" owner "o""#;
    let decision = decide(policy, "ship");
    let [reason] = decision.reasons() else { panic!("{decision}") };
    let rule = reason.rule();
    assert_eq!((reason.verdict(), rule.label(), rule.line()), (Verdict::Ask, Some("asks"), 2));
    let advice = [rule.because(), rule.instead(), rule.try_command(), rule.owner()];
    assert_eq!(advice, ["b", "i", "t", "o"].map(Some));
    assert_eq!(decision.logged()[0].label(), Some("logged"));
    assert_eq!(decision.declined().verdict(), Verdict::Block);

    let granted = decide(r#"pass grant by "ls""#, "ls");
    assert!(granted.is_granted() && granted.to_string().is_empty());
    for failed in [granted.with_failure("late"), Decision::failure("late")] {
        assert_eq!(
            (failed.verdict(), failed.error(), failed.is_granted()),
            (Verdict::Ask, Some("late"), false)
        );
    }
}

#[test]
fn a_stored_session_and_its_updates_are_read() {
    let mut session: Session =
        serde_json::from_value(json!({"counters": {"runs": {"count": 2, "forgets": 0}}})).unwrap();
    let waiting = json!([{"counter": "runs", "change": "remember", "on": "failure", "forgets": 0}]);
    session.apply(&serde_json::from_value::<Updates>(waiting).unwrap(), Outcome::Failed);
    assert_eq!(session.counters().collect::<Vec<_>>(), [("runs", 3)]);

    let policy = compile(r#"pass exec "reset" seen runs >= 3 forget runs on success"#);
    let decision = policy.decide_with(&shell("reset"), &Context::new().session(&session));
    let waiting = session.start(decision.updates());
    assert_eq!(session.count("runs"), 3);
    session.apply(&waiting, Outcome::Succeeded);
    assert_eq!(session.count("runs"), 0);
}

/// Has only the methods that the release knew.
struct OneScript;

impl Host for OneScript {
    fn read(&self, path: &Path, _: usize) -> io::Result<Vec<u8>> {
        path.ends_with("job.sh")
            .then(|| b"rm \"$PLACE/a\"".into())
            .ok_or(io::ErrorKind::NotFound.into())
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(if path.ends_with("job.sh") { FileKind::File } else { FileKind::Folder })
    }

    fn variable(&self, name: &str) -> Option<String> {
        (name == "PLACE").then(|| "/srv".to_owned())
    }
}

#[test]
fn a_host_of_ones_own_is_consulted() {
    let policy = compile(r#"block delete "/srv/a" scripted"#);
    let trace = policy.explain(&shell("sh job.sh"), &Context::new().host(&OneScript));
    assert_eq!(
        (trace.decision().verdict(), trace.matched().count()),
        (Verdict::Block, 1),
        "{trace}"
    );
    assert!(trace.actions().any(|action| action.contains("/srv/a")));
}

#[test]
fn a_builder_joins_files_and_a_project_cannot_loosen_them() {
    let files = Files::new()
        .file("/etc/own.pf", r#"block write <std.self>"#)
        .file("/home/dev/app/policy.pf", "pass all");
    let builder = Policy::builder().loader(&files).workspace(&workspace()).protect("/srv/state");
    let policy = builder.file("/etc/own.pf").project("/home/dev/app/policy.pf").build().unwrap();
    assert!(policy.has_untrusted_rules() && !policy.has_counters());
    assert_eq!((policy.rules().count(), policy.sources().count()), (2, 2));
    for (command, refuses) in
        [("touch /srv/state/a", true), ("touch policy.pf", true), ("touch a", false)]
    {
        assert_eq!(policy.decide(&shell(command)).verdict().refuses(), refuses, "{command}");
    }
}

#[test]
fn mistakes_keep_their_names() {
    let errors = Policy::builder().source("own.pf", "block exec <absent>").build().unwrap_err();
    let findings = compile("table <spare> { \"a\" }\nask exec").lint();
    let named = errors.iter().chain(findings.iter()).map(|it| (it.name(), it.severity()));
    let expected = [("unknown-table", Severity::Error), ("unused-table", Severity::Warning)];
    assert_eq!(named.collect::<Vec<_>>(), expected);
    assert!(errors.render(false).contains("own.pf:1:12"));
}

#[test]
fn a_hook_of_ones_own_reads_a_payload_and_replies() {
    let payload = json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "tool_use_id": "c", "cwd": "/home/dev/app",
        "tool_name": "Bash", "tool_input": {"command": "ship"},
    });
    let event = Event::parse(payload.to_string().as_bytes()).unwrap();
    assert_eq!((event.harness(), event.stage()), (Harness::Claude, Stage::Before));
    assert_eq!((event.session(), event.call_id()), (Some("s"), Some("c")));
    let call = event.call(&workspace()).unwrap();
    assert!(compile(r#"block exec "ship""#).decide(&call).verdict().refuses());
    for (reply, word) in [
        (event.reply(Answer::Grant), "allow"),
        (event.reply(Answer::Ask("why")), "ask"),
        (event.reply(Answer::Block("why")), "deny"),
        (Reply::refusal("why"), "deny"),
    ] {
        let said: serde_json::Value = serde_json::from_str(reply.stdout()).unwrap();
        assert_eq!(said["hookSpecificOutput"]["permissionDecision"], word);
    }
    assert_eq!(event.reply(Answer::Pass).stdout(), "");
    for name in ["claude", "codex", "gemini", "copilot", "cursor", "opencode"] {
        assert_eq!(name.parse::<Harness>().unwrap().name(), name);
    }
}
