//! `except`, `until` and `require version`. The commands are data, and are never run.

mod common;

use std::time::{Duration, SystemTime};

use common::{compile, shell, verdict};
use toolpf::{Context, Policy, Verdict::*};

#[track_caller]
fn fault(policy: &str) -> String {
    Policy::compile(policy).unwrap_err().iter().next().unwrap().name().to_owned()
}

#[test]
fn an_exception_takes_one_rule_out_and_hides_no_other() {
    let policy = r#"
        except std.drop-database exec "supabase db reset" not flag { "--linked", "--db-url" }
            because "The local database is rebuilt from seeds."
            catches "supabase db reset"
            spares  "supabase db reset --linked"
        include "std:default"
        except std.skip-hooks to warn
        ask exec "supabase" flag "--debug" instead "Leave it out."
    "#;
    for (command, expected) in [
        ("supabase db reset", Pass),
        ("supabase db reset --linked", Block),
        ("supabase db reset $MORE", Block),
        ("supabase db reset --debug", Ask),
        ("dropdb shop", Block),
        ("git commit --no-verify -m $TEXT", Warn),
    ] {
        assert_eq!(verdict(policy, command), expected, "{command}");
    }
    assert!(compile(policy).lint().is_empty(), "{}", compile(policy).lint());
    let wrong = compile(&policy.replace("catches", "spares"));
    assert_eq!(wrong.lint().iter().next().unwrap().name(), "failed-sample");
}

#[test]
fn an_excepted_rule_still_tags_and_lifts_no_refusal() {
    assert_eq!(verdict("except a\nblock quick all label a tag t\nask tagged t", "ls"), Ask);
    assert_eq!(verdict("block all\nblock all label a\nexcept a to warn", "ls"), Block);
    assert_eq!(verdict("except a to ask\nblock quick all label a\npass quick all", "ls"), Ask);
    assert_eq!(verdict("except a to warn\nask quick all label a\nblock all", "ls"), Block);
    assert_eq!(verdict("block all label a\nexcept a to ask\npass all", "ls"), Pass);
    assert_eq!(
        verdict("block delete label a\nexcept a delete \"./x/**\" unresolved", "rm x/$Y"),
        Pass
    );
}

#[test]
fn what_cannot_work_does_not_compile() {
    for (policy, name) in [
        ("block quick all label a\nexcept a", "late-exception"),
        ("include \"std:git\"\nexcept std.force-push", "late-exception"),
        ("except std.force-push", "unknown-label"),
        ("ask all label a\nexcept a to block", "idle-exception"),
        ("pass all label a\nexcept a", "idle-exception"),
        ("ask all label a\nexcept a tag t", "misplaced-clause"),
        ("ask all until \"2027-02-30\"", "bad-date"),
        ("require version \"999.1\"", "old-version"),
        ("require version \"new\"", "bad-version"),
    ] {
        assert_eq!(fault(policy), name, "{policy}");
    }
    compile("require version \"0.1\"");
}

#[test]
fn the_new_keywords_still_work_as_names() {
    let policy = "match all tag until\nblock tagged until label except remember to\nanchor version seen to {}\nexcept except to ask";
    assert_eq!(verdict(policy, "ls"), Ask);
    assert_eq!(
        toolpf::format("a.pf", "except  a to warn {write,delete} until \"2027-06-01\"").unwrap(),
        "except a to warn { write delete } until \"2027-06-01\"\n"
    );
}

#[test]
fn a_date_ends_at_midnight_in_utc_and_without_one_only_refusals_stay() {
    let midnight = SystemTime::UNIX_EPOCH + Duration::from_hours(48);
    for (policy, expected) in [
        ("block all UNTIL", [Block, Pass, Block]),
        ("block all\npass all UNTIL", [Pass, Block, Block]),
        ("block all label a\nexcept a UNTIL", [Pass, Block, Block]),
        ("match all tag t UNTIL\nblock not tagged t", [Pass, Block, Block]),
        ("match all tag t UNTIL\nblock tagged t", [Block, Pass, Block]),
    ] {
        let compiled = compile(&policy.replace("UNTIL", "until \"1970-01-02\""));
        let contexts = [
            Context::new().time(midnight - Duration::from_secs(1)),
            Context::new().time(midnight),
            Context::new(),
        ];
        assert_eq!(
            contexts.map(|it| compiled.decide_with(&shell("ls"), &it).verdict()),
            expected,
            "{policy}"
        );
        assert!(compiled.lint().iter().any(|found| found.name() == "expired"));
    }
}
