//! `explain`, `check`, `table` and the help, through the binary.
#![cfg(feature = "cli")]

mod common;

use common::Sandbox;
use serde_json::{Value, json};

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn bash(command: &str) -> String {
    json!({ "tool_name": "Bash", "tool_input": { "command": command }, "cwd": "/work/app", "extra": 1 }).to_string()
}

#[test]
fn a_refusal_gives_the_rule_the_line_and_the_replacement() {
    let sandbox = Sandbox::new();
    let refused = sandbox.run(&["explain", "git status && git -C x push -uf"], "").stdout;
    for part in
        ["Rule std.force-push (std:git:", "\"git -C x push -uf\"", "git push --force-with-lease"]
    {
        assert!(refused.contains(part), "{part} is not in\n{refused}");
    }
    let mentioned = sandbox.run(&["explain", "git commit -m \"no git push --force\""], "").stdout;
    assert!(mentioned.ends_with("verdict: pass\n"), "{mentioned}");
}

#[test]
fn a_trace_shows_each_rule_and_the_part_that_it_played() {
    let sandbox = Sandbox::new();
    sandbox.write("tidy.sh", "cd logs\nrm -r old\n");
    sandbox.write(
        "policy.pf",
        "match delete via \"sudo\" tag root\nblock delete label no-deletes\npass delete \"./logs/**\"\nask tagged root label as-root\nwarn delete label trial\n",
    );
    insta::assert_snapshot!(sandbox.run(&["explain", "sudo sh tidy.sh"], "").stdout);
}

#[test]
fn the_json_trace_keeps_its_fields() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "policy.pf",
        "match delete tag gone\nblock quick tagged gone recursive label no-trees\n",
    );
    let ran = sandbox.run(&["explain", "--format", "json", "sudo rm -r \"old/$X\""], "");
    insta::assert_snapshot!(format!("{:#}", serde_json::from_str::<Value>(&ran.stdout).unwrap()));
}

#[test]
fn explain_says_why_a_rule_does_not_decide() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "policy.pf",
        "pass quick exec \"git push\" arg \"wip\"\nblock exec \"git push\" flag \"-f\" label force\npass exec \"git push\" arg \"mine\"\n",
    );
    let why = |command| {
        format!("$ {command}\n{}", sandbox.run(&["explain", "--rule", "force", command], "").stdout)
    };
    insta::assert_snapshot!(
        ["git push", "git push -f o wip", "git push -f o mine", "git push -f", "ls"]
            .map(why)
            .join("\n")
    );

    let misspelt = sandbox.run(&["explain", "--rule", "forse", "ls"], "");
    assert_eq!(misspelt.code, 2);
    assert!(misspelt.stderr.contains("forse"), "{}", misspelt.stderr);
}

#[test]
fn text_from_a_call_cannot_drive_the_terminal() {
    let command = "rm -rf '/x\u{1b}[2J\u{202e}\nRule fake (x:1) passes'";
    let shown = Sandbox::new().run(&["explain", command], "").stdout;
    assert!(
        shown.contains("verdict: block") && !shown.contains(['\u{1b}', '\u{202e}']),
        "{shown:?}"
    );
    assert!(
        !shown.lines().any(|line| line.trim_start_matches([' ', '│']).starts_with("Rule fake")),
        "{shown}"
    );
}

#[test]
fn check_answers_every_line_in_order_and_goes_on_after_a_bad_one() {
    let sandbox = Sandbox::new();
    let input = [
        bash("ls"),
        "{\"tool_name\":".into(),
        bash("rm -rf /work"),
        "[]".into(),
        bash("rm -rf /work/app/dist"),
    ];
    for (start, end) in [("", "\n"), ("\u{feff}", "\r\n\r\n")] {
        let ran = sandbox.run(&["check", "--no-host"], format!("{start}{}", input.join(end)));
        let answers = lines(&ran.stdout);
        let verdicts: Vec<_> =
            answers.iter().map(|answer| answer["verdict"].as_str().unwrap()).collect();
        assert_eq!((ran.code, verdicts), (1, vec!["pass", "ask", "block", "ask", "pass"]));
        assert_eq!(answers[0], json!({ "verdict": "pass", "reasons": [], "message": "" }));
        assert!(answers[1]["error"].as_str().unwrap().contains("JSON"), "{}", answers[1]);
        assert_eq!(answers[2]["reasons"][0]["source"], "std:delete");
    }
    assert_eq!(sandbox.run(&["check"], bash("ls")).code, 0);
    assert!(!sandbox.state.exists());
}

#[test]
fn a_broken_policy_is_shown_and_passes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("policy.pf", "blok exec \"rm\"\n");
    for command in [&["check"][..], &["explain", "ls"], &["table"]] {
        let ran = sandbox.run(command, bash("ls"));
        assert_eq!(ran.code, 2, "{command:?}");
        assert!(
            ran.stderr.contains("policy.pf:1:1") && !ran.stdout.contains("\"pass\""),
            "{ran:?}"
        );
    }
}

#[test]
fn the_branch_is_a_fact_unless_it_is_given_or_there_is_no_host() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/HEAD", "ref: refs/heads/main\n");
    sandbox.write("policy.pf", "block exec \"git commit\" fact \"branch\" = \"main\"");
    for (options, verdict) in
        [(&[][..], "block"), (&["--fact", "branch=topic"], "pass"), (&["--no-host"], "pass")]
    {
        let ran =
            sandbox.run(&[&["explain", "--format", "json", "git commit"], options].concat(), "");
        assert_eq!(
            serde_json::from_str::<Value>(&ran.stdout).unwrap()["verdict"],
            verdict,
            "{options:?}"
        );
    }
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let sandbox = Sandbox::new();
    let (help, completions) =
        (sandbox.run(&["--help"], "").stdout, sandbox.run(&["completions", "bash"], "").stdout);
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    assert!(commands.len() >= 15, "{help}");
    for command in commands {
        let help = sandbox.run(&[command, "--help"], "").stdout;
        assert!(
            help.split_once("Example")
                .is_some_and(|(_, rest)| rest.contains(&format!("policy {command}"))),
            "{help}"
        );
        assert!(completions.contains(command), "{command}");
    }
}
