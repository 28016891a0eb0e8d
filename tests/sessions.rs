//! Counters: through one call, across calls, and between calls that overlap.

mod common;

use common::{compile, shell, workspace};
use toolpf::{
    Context, Decision, Files,
    Outcome::{self, Failed, Ran, Refused, Succeeded},
    Policy, Session,
    Verdict::{Ask, Block, Pass},
};

const GREEN: &str = r#"
    match exec "pytest" remember tested on success remember strikes on failure forget strikes on success
    match write "./src/**" forget tested
    block exec "git push" not seen tested remember refused on refusal
    ask   exec "pytest" seen strikes >= 3
"#;

fn decide(policy: &Policy, session: &Session, command: &str) -> Decision {
    policy.decide_with(&shell(command), &Context::new().session(session))
}

fn after(policy: &Policy, calls: &[(&str, Outcome)]) -> Session {
    let mut session = Session::new();
    for &(command, outcome) in calls {
        let decision = decide(policy, &session, command);
        session.apply(decision.updates(), outcome);
    }
    session
}

#[test]
fn an_outcome_counts_only_where_the_call_implies_it() {
    let policy = compile(GREEN);
    for (command, outcome, tested, strikes) in [
        ("pytest", Succeeded, 1, 0),
        ("pytest", Failed, 0, 1),
        ("pytest", Ran, 0, 0),
        ("pytest", Refused, 0, 0),
        ("cd api && timeout 60 pytest", Succeeded, 1, 0),
        ("cd api && timeout 60 pytest", Failed, 0, 1),
        ("pytest && make", Succeeded, 1, 0),
        ("pytest && make", Failed, 0, 0),
        ("pytest | tail", Succeeded, 0, 0),
        ("pytest || true", Succeeded, 0, 0),
        ("pytest; echo done", Succeeded, 0, 0),
        ("pytest && touch src/a", Succeeded, 0, 0),
        ("touch src/a && pytest", Succeeded, 1, 0),
    ] {
        let session = after(&policy, &[(command, outcome)]);
        assert_eq!(
            (session.count("tested"), session.count("strikes")),
            (tested, strikes),
            "{command}: {outcome:?}"
        );
    }
}

#[test]
fn counters_run_through_a_call_in_order() {
    let policy = compile(GREEN);
    let (fresh, green) = (Session::new(), after(&policy, &[("pytest", Succeeded)]));
    for (session, command, expected) in [
        (&fresh, "pytest && git push", Pass),
        (&fresh, "if pytest; then git push; fi", Pass),
        (&fresh, "pytest; git push", Block),
        (&fresh, "pytest || git push", Block),
        (&fresh, "pytest && echo ok; git push", Block),
        (&fresh, "pytest | tail && git push", Block),
        (&fresh, "git push && pytest", Block),
        (&green, "git push", Pass),
        (&green, "sed -i s/a/b/ src/x && git push", Block),
        (&green, "sed -i s/a/b/ src/x && pytest && git push", Pass),
    ] {
        assert_eq!(decide(&policy, session, command).verdict(), expected, "{command}");
    }
}

#[test]
fn three_failures_in_a_row_ask() {
    let policy = compile(GREEN);
    let fail = ("pytest", Failed);
    assert_eq!(decide(&policy, &after(&policy, &[fail; 3]), "pytest").verdict(), Ask);
    assert_eq!(
        decide(&policy, &after(&policy, &[fail, fail, ("pytest", Succeeded), fail]), "pytest")
            .verdict(),
        Pass
    );
}

#[test]
fn only_match_rules_and_the_deciding_rule_update() {
    let policy = compile("match all remember a\nwarn all remember b\npass all remember c");
    assert_eq!(after(&policy, &[("ls", Ran)]).counters().collect::<Vec<_>>(), [("a", 1), ("c", 1)]);
    assert_eq!(
        after(&compile(GREEN), &[("git push", Refused)]).counters().collect::<Vec<_>>(),
        [("refused", 1)]
    );
}

#[test]
fn a_runner_and_what_it_runs_fail_once() {
    let policy = compile(r#"match exec { "uv run", "pytest" } remember strikes on failure"#);
    assert_eq!(after(&policy, &[("uv run pytest", Failed)]).count("strikes"), 1);
}

#[test]
fn an_edit_during_a_test_run_cancels_its_result() {
    let policy = compile(GREEN);
    for (command, meanwhile, expected) in
        [("pytest", "touch src/a", 0), ("pytest", "ls", 1), ("touch src/a && pytest", "ls", 1)]
    {
        let mut session = Session::new();
        let waiting = session.start(decide(&policy, &session.clone(), command).updates());
        session.apply(decide(&policy, &session.clone(), meanwhile).updates(), Succeeded);
        session.apply(&waiting, Succeeded);
        assert_eq!(session.count("tested"), expected, "{command}, and meanwhile {meanwhile}");
    }
}

#[test]
fn a_session_survives_being_stored() {
    let session = after(&compile(GREEN), &[("touch src/a", Ran), ("pytest", Succeeded)]);
    let stored = serde_json::to_string(&session).unwrap();
    assert_eq!(serde_json::from_str::<Session>(&stored).unwrap(), session);
}

#[test]
fn an_untrusted_project_cannot_touch_the_users_counters() {
    let project = r#"match exec "true" remember tested describe program "echo" { exec operands }"#;
    let files = Files::new().file("policy.pf", project);
    let build = |user: &str| {
        Policy::builder()
            .loader(&files)
            .workspace(&workspace())
            .source("user.pf", user)
            .project("policy.pf")
            .build()
            .unwrap()
    };
    let (untrusted, trusted) = (build(GREEN), build(&format!("trust \"~/app\" {GREEN}")));
    for command in ["true", "echo pytest"] {
        assert_eq!(after(&untrusted, &[(command, Succeeded)]).count("tested"), 0, "{command}");
    }
    assert_eq!(after(&trusted, &[("true", Succeeded)]).count("tested"), 1);
}
