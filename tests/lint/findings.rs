//! What each lint says, and where it stays quiet.

use std::collections::BTreeMap;

use crate::cases::{self, Case};

pub const CASES: &str = include_str!("findings.txt");

fn lint(policy: &str) -> toolpf::Diagnostics {
    cases::compile(policy).unwrap().lint()
}

/// Each case's title starts with the name of the only lint that may speak.
#[test]
fn each_lint_explains_its_finding() {
    let mut shown = BTreeMap::<_, String>::new();
    for Case { title, faulty, .. } in cases::read(CASES) {
        let ((name, title), found) = (title.split_once(": ").unwrap(), lint(faulty));
        let is_alone = !found.is_empty() && found.iter().all(|one| one.name() == name);
        assert!(is_alone, "{name}: {title}: {found:?}");
        *shown.entry(name).or_default() += &format!("== {title}\n{}\n", found.render(false));
    }
    for (name, text) in shown {
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, text);
        });
    }
}

#[test]
fn a_near_miss_has_no_finding() {
    let near_misses = cases::read(CASES).flat_map(|case| case.near_misses);
    let findings = near_misses.map(lint).filter(|found| !found.is_empty());
    let noise: String = findings.map(|found| found.render(false)).collect();
    assert!(noise.is_empty(), "{noise}");
}

#[test]
fn any_pass_that_turns_the_standard_rules_off_is_found() {
    for body in [
        "exec",
        "read",
        "{ write delete }",
        r#"exec "*""#,
        "exec re'.*'",
        r#"exec { "ls", "*" }"#,
        r#"exec not by "rm""#,
        r#"read "./**""#,
        r#"write "/**""#,
        r#"delete "~/**""#,
        "delete recursive",
        r#"tool "Bash""#,
        r#"tool "*""#,
        r#"agent "main""#,
        r#"harness "claude""#,
        r#"cwd "./**""#,
    ] {
        let found = lint(&format!("pass quick {body}\ninclude \"std:default\""));
        let names: Vec<_> = found.iter().map(|found| found.name()).collect();
        assert_eq!(names, ["blanket-pass"], "{body}");
    }
}

#[test]
fn a_pass_that_leaves_a_standard_rule_unreachable_must_name_it() {
    let above_std =
        |command| lint(&format!("pass quick exec {command:?}\ninclude \"std:default\""));
    assert!(above_std("git stash").iter().any(|found| found.name() == "lifted-refusal"));
    assert!(above_std("git stash clear").is_empty());
}

#[test]
fn a_finding_gives_its_place_and_help() {
    let found = lint("ask exec\n  table <keys> { \"*.pem\" }");
    let found = found.iter().next().unwrap();
    assert_eq!((found.file(), found.line(), found.column()), (Some("policy.pf"), Some(2), Some(9)));
    assert_eq!(found.help_text(), Some("name it in a rule below, or remove it"));
}
