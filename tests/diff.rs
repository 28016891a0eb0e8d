//! `policy diff` against brute force, and as its users run it. No call here is ever run.
#![cfg(feature = "cli")]

mod common;

use std::{cell::Cell, process::Command};

use common::{
    Sandbox, compile,
    generate::{
        AGENTS, FLAGS, HOSTS, PATHS, PHASES, Request, Step, WORDS, check, team_ruleset,
        team_statement,
    },
    workspace,
};
use proptest::{prelude::*, sample::Index};
use serde_json::Value;
use toolpf::internal::diff::compare;

const STD: &str = "include \"std:default\"\n";

fn every_request() -> Vec<Request> {
    let mut steps: Vec<_> = HOSTS.iter().copied().map(Step::Fetch).collect();
    let pairs = WORDS.iter().flat_map(|a| WORDS.iter().map(move |b| vec![*a, *b]));
    for operands in pairs.chain(WORDS.iter().map(|word| vec![*word])).chain([vec![]]) {
        for program in ["pa", "pb", "other"] {
            let flags = FLAGS.iter().map(|flag| vec![*flag]).chain([vec![], FLAGS.to_vec()]);
            steps.extend(flags.map(|flags| Step::Exec {
                program,
                operands: operands.clone(),
                flags,
            }));
        }
    }
    for path in PATHS {
        steps.extend([
            Step::Read(path),
            Step::Write(path, "a"),
            Step::Write(path, "TODO"),
            Step::Delete(path),
        ]);
        let forms = [
            "rm -r PATH",
            "rm PATH/$X",
            "pa up -x > PATH",
            "pb down < PATH",
            "grep -r up PATH",
            "pa 'PATH",
        ];
        steps.extend(forms.map(|form| Step::Shell(form.replace("PATH", path))));
    }
    let scenes = AGENTS.iter().flat_map(|agent| {
        PHASES.iter().flat_map(move |phase| [2, 3, 4].map(|day| (*agent, *phase, Some(day))))
    });
    scenes
        .flat_map(|(agent, phase, day)| {
            steps.iter().map(move |step| Request { steps: vec![step.clone()], agent, phase, day })
        })
        .collect()
}

#[test]
fn no_loosening_is_missed_and_few_changes_are_undecided() {
    let cases = std::env::var("DIFF_CASES").map_or(10, |cases| cases.parse().unwrap());
    let requests: Vec<_> =
        every_request().into_iter().map(|it| (it.call(), it.context(), it)).collect();
    let [loosened, proved, undecided] = [(); 3].map(|()| Cell::new(0));
    check(
        cases,
        (team_ruleset(), team_statement(), any::<[Index; 2]>(), 0..4),
        |(old, statement, [at, other], edit)| {
            let (mut new, length) = (old.clone(), old.0.len());
            match edit {
                0 => drop(new.0.remove(at.index(length))),
                1 => new.0.insert(at.index(length + 1), statement),
                2 => new.0[at.index(length)] = statement,
                _ => new.0.swap(at.index(length), other.index(length)),
            }
            let (before, after) = (compile(&old.to_string()), compile(&new.to_string()));
            let found = compare(&before, &after, &workspace());
            let count = match (found.loosened.is_empty(), found.undecided.is_empty()) {
                (false, _) => &loosened,
                (_, false) => {
                    println!("{old:?}{new:?}{:?}", found.undecided);
                    &undecided
                }
                _ => {
                    // What neither policy asks about need not be varied.
                    let text = format!("{old}{new}");
                    let is_needed = |it: &Request| {
                        [
                            ("agent", it.agent == "main"),
                            ("phase", it.phase == "plan"),
                            ("until", it.day == Some(2)),
                        ]
                        .iter()
                        .all(|(word, is_first)| *is_first || text.contains(word))
                    };
                    for (call, context, request) in requests.iter().filter(|it| is_needed(&it.2)) {
                        let [was, is] =
                            [&before, &after].map(|it| it.decide_with(call, context).verdict());
                        prop_assert!(is >= was, "{:?} is loosened by{:?}", request, new);
                    }
                    &proved
                }
            };
            count.set(count.get() + 1);
            Ok(())
        },
    );
    let [loosened, proved, undecided] = [loosened, proved, undecided].map(Cell::into_inner);
    println!("{loosened} loosened, {proved} proved, {undecided} undecided");
    assert!(loosened > cases / 10 && proved > cases / 5 && undecided <= cases / 50);
}

/// The exit status and the JSON lines.
fn diff(sandbox: &Sandbox, old: &str, new: &str) -> (i32, Vec<Value>) {
    let ran = sandbox.run(&["diff", "--format", "json", "--root", "/srv/app", old, new], "");
    (ran.code, ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

#[test]
fn each_witness_is_a_record_that_check_decides_the_same_way() {
    let sandbox = Sandbox::new();
    for (old, new) in [
        (STD.into(), format!("table <std.build-output> {{ \"./data/**\" }}\n{STD}")),
        (STD.into(), format!("except std.drop-database exec \"supabase db reset\"\n{STD}")),
        (STD.into(), format!("except std.delete-unknown\n{STD}")),
        (STD.into(), format!("{STD}pass grant exec \"make test\"")),
        (
            "block exec \"git push\" flag \"--force\"".to_owned(),
            "block exec \"git push\" flag \"--force\" not agent \"ci\"".into(),
        ),
        ("block write content re'\\bTODO:'".into(), "warn write content re'\\bTODO:'".into()),
        ("block sql \"drop\"".into(), "block sql \"drop table\"".into()),
        ("block fetch \"*.example.com\"".into(), "block fetch \"api.example.com\"".into()),
        ("block use \"mcp__db__*\" input \"a.b\" = \"c\"".into(), String::new()),
        (
            "block exec \"sh\" from \"curl\" via \"sudo\"".into(),
            "block exec \"sh\" from \"wget\"".into(),
        ),
        // The second rule never decided, but made `rm -r src` a delete of that file.
        (
            "block delete \"*.rs\"\nblock delete \"./src/a.rs\"".into(),
            "block delete \"*.rs\"".into(),
        ),
    ] {
        sandbox.write("old.pf", &old);
        sandbox.write("new.pf", &new);
        let (code, lines) = diff(&sandbox, "old.pf", "new.pf");
        let loosened: Vec<_> = lines.iter().filter(|line| line["type"] == "loosened").collect();
        assert!(code == 1 && !loosened.is_empty(), "{new}: {lines:?}");
        for (line, side) in loosened
            .into_iter()
            .flat_map(|line| [(line, "old"), (line, "new")])
            .filter(|(line, _)| line["given"].is_null())
        {
            let options =
                ["check", "--no-host", "--root", "/srv/app", "--policy", &format!("{side}.pf")];
            let answer: Value =
                serde_json::from_str(&sandbox.run(&options, line["call"].to_string()).stdout)
                    .unwrap();
            assert_eq!(answer["verdict"], line[side]["verdict"], "{line}");
        }
    }
}

#[test]
fn a_pass_for_a_folder_shows_each_standard_rule_that_it_lifts() {
    let sandbox = Sandbox::new();
    sandbox.write("new.pf", format!("{STD}pass delete \"./data/**\""));
    let (_, lines) = diff(&sandbox, "std:default", "new.pf");
    let mut lifted: Vec<_> =
        lines.iter().filter_map(|line| line["old"]["rule"]["label"].as_str()).collect();
    lifted.sort_unstable();
    assert_eq!(
        lifted,
        ["std.delete-database", "std.delete-source", "std.lose-file", "std.overwrite-secret"]
    );
    assert!(lines.iter().all(|line| line["type"] != "undecided"), "{lines:?}");
}

#[test]
fn what_a_witness_needs_stands_beside_it() {
    let sandbox = Sandbox::new();
    for (old, new, field, expected) in [
        ("block exec seen n >= 2", "block exec seen n >= 3", "counters", r#"{"n":2}"#),
        ("block exec fact \"a\" = \"b\"", "", "facts", r#"{"a":"b"}"#),
        ("block exec", "block exec until \"2999-12-31\"", "date", r#""3000-01-01""#),
        ("block delete", "block delete not recoverable", "given", r#""recoverable""#),
    ] {
        sandbox.write("old.pf", old);
        sandbox.write("new.pf", new);
        assert_eq!(diff(&sandbox, "old.pf", "new.pf").1[0][field].to_string(), expected);
    }
}

#[test]
fn it_proves_what_it_can_and_never_guesses() {
    let counted = "block exec \"push\" not seen green\nmatch exec \"test\" remember green";
    let changes = [
        (STD, &*format!("# A comment.\n{STD}"), ""),
        (STD, &format!("{STD}block exec \"deploy\""), "tightened"),
        (
            "block write \"./src/*.rs\"",
            "block write \"*.rs\"\nblock write \"./src/*.rs\"",
            "tightened",
        ),
        ("block exec { \"a\", \"b\" }", "block exec \"b\"\nblock exec \"a\"", ""),
        (STD, &format!("{STD}pass exec \"mytool\""), ""),
        (STD, &format!("{STD}pass exec \"./scripts/build.sh\""), ""),
        (STD, &format!("{STD}pass exec \"cat notes\" not variable \"*\""), ""),
        ("ask exec \"Remove-Item\"", "ask exec \"Remove-Item\"\npass exec \"rm\"", "undecided"),
        ("ask exec \"Stop-Job\"", "ask exec \"Stop-Job\"\npass exec \"stop-job\"", "undecided"),
        ("ask exec \"git\"", "ask exec \"git\"\npass exec \"./bin/git.exe\"", "loosened"),
        ("ask exec \"git push\"", "ask exec \"git push\"\npass exec \"./bin/git\"", "loosened"),
        ("describe program \"a\" { delete operands }", "", "undecided"),
        (counted, &format!("{counted}\nmatch exec \"true\" remember green"), "undecided"),
    ];
    common::side_by_side(changes, |(old, new, expected)| {
        let sandbox = Sandbox::new();
        sandbox.write("old.pf", old);
        sandbox.write("new.pf", new);
        let (code, lines) = diff(&sandbox, "old.pf", "new.pf");
        let (summary, others) = lines.split_last().unwrap();
        let mut kinds: Vec<_> = others.iter().map(|line| line["type"].as_str().unwrap()).collect();
        kinds.dedup();
        assert_eq!(
            (code, &*kinds.join(" "), &summary["type"]),
            (matches!(expected, "undecided" | "loosened").into(), expected, &"summary".into()),
            "{new}: {lines:?}"
        );
    });
}

#[test]
fn includes_are_read_at_the_revision() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "policy.pf",
        "include \"rules/é a.pf\"\ninclude optional \"local.pf\"\nblock write <std.self>\n",
    );
    sandbox.write("rules/é a.pf", "block exec \"deploy\"\n");
    for arguments in [
        &["init", "-q"][..],
        &["add", "."],
        &["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "a"],
    ] {
        let mut git = Command::new("git");
        assert!(
            git.args(arguments)
                .current_dir(&sandbox.project)
                .env("HOME", &sandbox.home)
                .status()
                .unwrap()
                .success()
        );
    }
    assert_eq!(diff(&sandbox, "HEAD:policy.pf", "policy.pf").0, 0);
    sandbox.write("rules/é a.pf", "ask exec \"deploy\"\n");
    let ran = sandbox.run(&["diff", "--format", "markdown", "HEAD:policy.pf", "policy.pf"], "");
    assert!(
        ran.code == 1 && ran.stdout.contains("**loosened** from block to ask: `exec \"deploy\"`"),
        "{ran:?}"
    );
    for absent in ["HEAD:absent.pf", "absent:policy.pf", "absent.pf"] {
        assert_eq!(diff(&sandbox, absent, "policy.pf").0, 2);
    }
}
