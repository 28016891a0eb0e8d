//! `policy lint`, `policy fmt` and `policy test`, as processes.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::common::Sandbox;

const SHADOWED: &str = "ask exec \"git push\"\npass exec \"git\"\n";
const BARE_BLOCK: &str = "block exec \"dd\"\n";

fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, text)| drop(sandbox.write(name, text)));
    sandbox
}

/// The exit status, and all that was printed.
fn run(sandbox: &Sandbox, args: &str) -> (i32, String) {
    let ran = sandbox.run(&args.split(' ').collect::<Vec<_>>(), "");
    (ran.code, ran.stdout + &ran.stderr)
}

#[test]
fn lint_fails_on_errors_and_if_strict_on_warnings() {
    for (policy, plain, strict, tally) in [
        ("ask exec\n", 0, 0, "no findings"),
        (BARE_BLOCK, 0, 1, "1 warning"),
        (SHADOWED, 1, 1, "1 error"),
        (&format!("{SHADOWED}{BARE_BLOCK}table <a> {{}}"), 1, 1, "1 error, 2 warnings"),
        ("blok all\nask", 1, 1, "2 errors"),
    ] {
        let sandbox = project(&[("policy.pf", policy)]);
        let (code, text) = run(&sandbox, "lint");
        assert_eq!((code, run(&sandbox, "lint --strict").0), (plain, strict), "{policy}");
        assert_eq!(text.lines().last(), Some(&*format!("policy.pf: {tally}")));
    }
}

#[test]
fn a_file_that_is_absent_is_never_a_pass() {
    for args in ["lint none.pf", "fmt none.pf", "fmt", "test none.jsonl", "test --policy none.pf"] {
        let (code, text) = run(&project(&[]), args);
        assert!(
            code == 2 && (text.contains("none.") || text.contains("policy.pf")),
            "{args}: {text}"
        );
    }
}

#[test]
fn lint_prints_short_lines_or_json() {
    let sandbox = project(&[("policy.pf", SHADOWED), ("clean.pf", "ask exec")]);
    let short = "policy.pf:1:1: error[overridden-rule]: this rule never decides anything\n";
    assert_eq!(run(&sandbox, "lint --format short"), (1, short.into()));
    assert_eq!(run(&sandbox, "lint --format json clean.pf"), (0, "{\"findings\":[]}\n".into()));

    let label = |line, end_column, message| {
        json!({ "source": "policy.pf", "line": line, "column": 1, "end_line": line,
                "end_column": end_column, "message": message })
    };
    let expected = json!({ "findings": [{
        "name": "overridden-rule",
        "severity": "error",
        "message": "this rule never decides anything",
        "help": "the last matching rule wins: move this rule below line 2, or make it `quick`",
        "labels": [
            label(1, 20, "its verdict is always replaced"),
            label(2, 16, "this later rule matches every one of its actions"),
        ],
    }] });
    let (_, text) = run(&sandbox, "lint --format json");
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), expected);
}

#[test]
fn a_fragment_is_linted_through_its_root() {
    let root =
        "table <keys> { \"*.pem\" }\nask quick exec \"git push\"\ninclude \"rules/team.pf\"\n";
    let fragment = "ask read <keys>\npass exec \"git push\" flag \"-n\"\n";
    let finding = "rules/team.pf:2:1: error[unreachable-rule]: this rule is never reached\n";
    for (name, files) in [
        ("policy.pf", "rules/team.pf"),
        ("policy.pf", "./rules/../rules/team.pf policy.pf rules/team.pf"),
        ("main.pf", "rules/team.pf main.pf"),
    ] {
        let sandbox = project(&[(name, root), ("rules/team.pf", fragment)]);
        assert_eq!(run(&sandbox, &format!("lint --format short {files}")), (1, finding.into()));
    }
}

#[test]
fn a_file_that_nothing_includes_is_linted_alone() {
    let sandbox = project(&[("policy.pf", SHADOWED), ("other.pf", "ask exec\n")]);
    assert_eq!(run(&sandbox, "lint other.pf"), (0, "other.pf: no findings\n".into()));
}

#[test]
fn a_fault_in_a_file_that_two_policies_include_is_reported_once() {
    let root = "include \"shared.pf\"\n";
    let sandbox = project(&[("a.pf", root), ("b.pf", root), ("shared.pf", SHADOWED)]);
    let (_, text) = run(&sandbox, "lint a.pf b.pf");
    assert_eq!(text.matches("error[").count(), 1, "{text}");
    assert!(text.ends_with("a.pf, b.pf: 1 error\n"), "{text}");
}

#[test]
fn samples_see_neither_the_users_policy_nor_the_projects_files() {
    let policy = "ask exec \"git push\"\ntest pass \"ls\"\ntest pass \"sh go.sh\"\n";
    let sandbox = project(&[("policy.pf", policy), ("go.sh", "git push")]);
    sandbox.write_user_policy("ask quick all");
    let both = "~/.config/toolpf/policy.pf, policy.pf: no findings\n";
    assert_eq!(run(&sandbox, "lint --strict"), (0, both.into()));
}

#[test]
fn the_users_file_is_linted_unless_files_are_named() {
    let sandbox = project(&[]);
    sandbox.write_user_policy("blok all\n");
    for _with_and_without_a_project_file in 0..2 {
        let (code, text) = run(&sandbox, "lint --format short");
        assert!(code == 1 && text.starts_with("~/.config/toolpf/policy.pf:1:1: error"), "{text}");
        sandbox.write("policy.pf", "ask exec\n");
    }
    assert_eq!(run(&sandbox, "lint policy.pf"), (0, "policy.pf: no findings\n".into()));
}

#[test]
fn an_empty_file_is_found_where_it_replaces_the_default() {
    let sandbox = project(&[("policy.pf", ""), ("part.pf", "")]);
    let found = |args| run(&sandbox, &format!("lint --format short{args}")).1;
    assert!(found("").starts_with("policy.pf:1:1: warning[empty-policy]"));
    assert_eq!(found(" part.pf"), "");
    sandbox.write_user_policy("include \"std:default\"\n");
    assert_eq!(found(""), "");
    sandbox.write_user_policy("trust { \"~/app\" }\n");
    sandbox.write("policy.pf", "ask exec\n");
    assert!(found("").starts_with("~/.config/toolpf/policy.pf:1:1: warning[empty-policy]"));
}

#[test]
fn an_exception_that_the_users_file_makes_void_is_found() {
    let sandbox = project(&[]);
    for (trusted, first, expected) in [
        ("app", r#"pass quick read "./.env.test""#, Some("write `except std.read-secret`")),
        ("app", r#"pass quick exec "git stash drop""#, Some("write `except std.drop-stash`")),
        ("app", r#"except std.read-secret read "./.env.test""#, None),
        ("app", r#"table <std.build-output> { "./scratch/**" }"#, None),
        ("other", r#"table <std.build-output> { "./scratch/**" }"#, Some("run `policy trust`")),
        (
            "other",
            r#"table <std.build-output> { "./a/**" } # lint: allow late-addition: for others"#,
            None,
        ),
        ("other", r#"table <std.lockfiles> { "tool.lock" }"#, None),
        ("app", "", None),
    ] {
        sandbox.write_user_policy(&format!("include \"std:default\"\ntrust \"~/{trusted}\"\n"));
        sandbox.write("policy.pf", format!("{first}\ninclude \"std:default\"\n"));
        let (_, text) = run(&sandbox, "lint");
        let is_right = match expected {
            Some(advice) => text.contains(advice),
            None => text.ends_with("no findings\n"),
        };
        assert!(is_right, "{first}: {text}");
    }
}

#[test]
fn the_standard_librarys_samples_are_not_run_for_its_users() {
    let sandbox = project(&[(
        "policy.pf",
        "pass quick exec \"git\" agent \"main\"\ninclude \"std:default\"\n",
    )]);
    let (_, text) = run(&sandbox, "test");
    assert!(text.ends_with("0 samples, 0 cases: no failures\n"), "{text}");
}

#[test]
fn fmt_checks_and_then_rewrites() {
    let messy = "ask exec \"git\"\nask  read\n";
    let sandbox = project(&[("policy.pf", messy), ("tidy.pf", "ask exec\n")]);
    let text = || fs::read_to_string(sandbox.project.join("policy.pf")).unwrap();
    let complaint = "policy.pf:2: not in the standard layout; run `policy fmt policy.pf`\n";
    assert_eq!(run(&sandbox, "fmt --check policy.pf tidy.pf"), (1, complaint.into()));
    assert_eq!(text(), messy);
    assert_eq!(run(&sandbox, "fmt"), (0, "formatted policy.pf\n".into()));
    assert_eq!(text(), "ask exec \"git\"\nask read\n");
    assert_eq!(run(&sandbox, "fmt --check"), (0, String::new()));
}

#[test]
fn fmt_leaves_a_file_that_does_not_parse_and_goes_on() {
    let sandbox = project(&[("a.pf", "blok  all"), ("b.pf", "ask  read <elsewhere>")]);
    let (code, text) = run(&sandbox, "fmt a.pf b.pf");
    assert!(code == 1 && text.contains("did you mean `block`?"), "{text}");
    let texts =
        ["a.pf", "b.pf"].map(|name| fs::read_to_string(sandbox.project.join(name)).unwrap());
    assert_eq!(texts, ["blok  all", "ask read <elsewhere>\n"]);
}

#[cfg(unix)]
#[test]
fn fmt_keeps_a_link_and_the_files_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    let (file, link) = (sandbox.write("real.pf", "ask  all"), sandbox.project.join("policy.pf"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o664)).unwrap();
    symlink(&file, &link).unwrap();
    assert_eq!(run(&sandbox, "fmt").0, 0);
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&file).unwrap(), "ask all\n");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o664);
}

const TESTED: &str = r#"ask exec "git push" label push catches "git push"
warn exec "npm publish" label publish
block exec "dd" label dd
"#;

fn case(command: &str, expect: &str) -> String {
    format!(
        "{}\n",
        json!({ "tool_name": "Bash", "tool_input": { "command": command }, "expect": expect })
    )
}

#[test]
fn test_lists_the_rules_that_nothing_reached() {
    let cases =
        [case("git push", "stop"), case("npm publish", "pass"), case("npm publish", "warn")];
    let saved = format!("\u{feff}{}", cases.join("\n").replace('\n', "\r\n"));
    let sandbox = project(&[("policy.pf", TESTED), ("cases.jsonl", &saved)]);
    let (alone, with_cases) = (run(&sandbox, "test"), run(&sandbox, "test cases.jsonl"));
    assert_eq!((alone.0, with_cases.0), (0, 0));
    insta::assert_snapshot!(format!("== alone\n{}== with cases\n{}", alone.1, with_cases.1));
}

#[test]
fn test_shows_each_failure_and_goes_on() {
    let cases = [
        case("git push", "block").replacen('{', r#"{"id":"exact","#, 1),
        "not JSON\n".into(),
        case("ls", "deny"),
        case("npm publish", "stop"),
        case("dd", "block"),
    ];
    let policy = format!("{TESTED}test ask \"ls\"\n");
    let sandbox = project(&[("policy.pf", &policy), ("cases.jsonl", &cases.concat())]);
    let (code, text) = run(&sandbox, "test cases.jsonl");
    assert_eq!(code, 1);
    insta::assert_snapshot!(text);
}

#[test]
fn test_cannot_run_with_no_cases_or_a_broken_policy() {
    let sandbox = project(&[("policy.pf", TESTED), ("empty.jsonl", "\n"), ("broken.pf", "blok")]);
    assert_eq!(
        run(&sandbox, "test empty.jsonl"),
        (2, "error: empty.jsonl holds no cases\n".into())
    );
    let (code, text) = run(&sandbox, "test --policy broken.pf");
    assert!(code == 2 && text.contains("did you mean `block`?"), "{text}");
}

fn policies_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| if path.is_dir() { policies_in(&path) } else { vec![path] };
    entries.flat_map(below).filter(|file| file.extension().is_some_and(|end| end == "pf")).collect()
}

#[test]
fn every_shipped_policy_passes_strict_lint_and_is_formatted() {
    let (sandbox, root) = (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let files = ["policies", "examples"].map(|folder| policies_in(&root.join(folder))).concat();
    assert!(files.len() > 20, "{files:?}");
    let mut faults = String::new();
    for file in &files {
        // Only under its `std:` name may a file use the library's labels.
        let name = match file.parent().unwrap().ends_with("policies/std") {
            true => format!("std:{}", file.file_stem().unwrap().display()),
            false => file.display().to_string(),
        };
        for args in [["lint", "--strict", &name], ["fmt", "--check", file.to_str().unwrap()]] {
            let ran = sandbox.run(&args, "");
            if ran.code != 0 {
                faults += &(ran.stdout + &ran.stderr);
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
}
