//! What rules mean: order, conditions, paths, grants and layers.

mod common;

use common::{compile, decide, shell, verdict, workspace};
use serde_json::json;
use toolpf::{
    Call, Context, Files, Op, Policy, ToolClass,
    Verdict::{self, Ask, Block, Pass, Warn},
    Workspace,
};

/// Each row is a rule's body, a command that it matches, and a near miss.
#[track_caller]
fn assert_matches(cases: &[(&str, &str, &str)]) {
    for (body, hit, miss) in cases {
        let policy = format!("block {body}");
        assert_eq!(verdict(&policy, hit), Block, "{body} must match {hit}");
        assert_eq!(verdict(&policy, miss), Pass, "{body} must not match {miss}");
    }
}

#[test]
fn order_decides() {
    for (policy, expected) in [
        ("", Pass),
        ("block all pass exec \"make\"", Pass),
        ("pass exec \"make\" block all", Block),
        ("block quick exec \"make\" pass all", Block),
        ("pass quick exec \"make\" block quick all", Pass),
        ("block exec \"make\" warn all", Block),
        ("ask exec \"make\" warn all", Ask),
        ("block all pass exec \"make\" warn all", Warn),
        ("block exec \"make\" match all", Block),
        ("match exec \"make\" tag build ask tagged build", Ask),
        ("ask tagged build match exec \"make\" tag build", Pass),
        ("block all tag any pass exec warn tagged any", Warn),
        ("anchor a agent \"main\" { anchor b arg \"all\" { block exec } }", Block),
        ("anchor a agent \"other\" { anchor b arg \"all\" { block exec } }", Pass),
        ("table <t> { \"cargo\" } block exec <t> table <t> { \"make\" }", Pass),
        ("table <t> { \"cargo\" } table <t> { \"make\" } table <u> { <t> } block exec <u>", Block),
    ] {
        assert_eq!(verdict(policy, "make all"), expected, "{policy}");
    }
}

#[test]
fn code_that_does_not_parse_asks_unless_a_rule_decides() {
    for (policy, expected) in
        [("", Ask), ("warn all", Ask), ("pass opaque \"syntax\"", Pass), ("block opaque", Block)]
    {
        assert_eq!(verdict(policy, "echo 'unclosed"), expected, "{policy}");
    }
}

#[test]
fn the_strictest_action_decides_and_every_objection_is_listed() {
    let policy = "warn exec \"ls\" label w\nask exec \"make\" label a\nblock delete label b";
    let decision = decide(policy, "ls; make; rm x y");
    let labels: Vec<_> =
        decision.reasons().iter().map(|reason| reason.rule().label().unwrap()).collect();
    assert_eq!((decision.verdict(), labels), (Block, vec!["b", "a", "w"]));
}

#[test]
fn conditions_on_commands() {
    assert_matches(&[
        (r#"exec "git push""#, "/usr/bin/git -C x push", "echo git push"),
        (r#"exec "git * origin""#, "git fetch origin", "git origin"),
        (r#"exec 'mk*'"#, "'mk*'", "mkdir x"),
        (
            r#"exec re'^aws \w+ delete-'"#,
            "aws --profile p ec2 delete-vpc",
            "aws ec2 list delete-me",
        ),
        (r#"exec "./scripts/*""#, "cd scripts && ./deploy", "deploy"),
        (r#"exec "git push" flag "--force""#, "git push -uf", "git push -o --force"),
        (r#"exec "rm" flag "-f""#, "rm --force x", "rm -- -f"),
        (r#"exec "git" flag "-C" = "vendor/*""#, "git -C vendor/a status", "git -C src status"),
        (r#"exec arg "prod*""#, "deploy to production", "deploy --note=production"),
        (r#"exec env "CI""#, "export CI=1; make", "CI=1; make"),
        (r#"exec env "MODE" = "prod""#, "MODE=prod make", "MODE=dev make"),
        (r#"delete by "rm""#, "rm x", "unlink x"),
        (r#"delete via "sudo""#, "sudo nice sh -c 'rm x'", "sudo true; rm x"),
        (r#"exec "tar" from "curl""#, "curl x | gunzip | tar t", "curl x; gunzip | tar t"),
        ("exec remote", "ssh host uptime", "uptime"),
        ("exec unresolved", "make $TARGET", "TARGET=all; make $TARGET"),
        ("exec not attributed", "echo '# why: quoted'", "make # why: the build is stale"),
        (
            r#"fetch "*.Example.com""#,
            "curl https://API.example.com/a",
            "curl https://example.com.evil.test/",
        ),
        (
            r#"fetch url "*/admin/*""#,
            "curl https://example.com/admin/a",
            "curl https://example.com/a",
        ),
        (r#"sql "drop table""#, "psql -c 'DROP  TABLE a'", "psql -c 'drop view a'"),
        (r#"sql re'^delete'"#, "psql -c 'DELETE FROM a'", "psql -c 'select 1'"),
        (r#"eval "python" content "*socket*""#, "python3 -c 'import socket'", "node -e 'socket'"),
        (r#"exec cwd "./**" tool "shell" not mode "plan""#, "ls", "# nothing"),
    ]);
}

#[test]
fn path_patterns() {
    assert_matches(&[
        (r#"read ".env""#, "cat /srv/a/.env", "cat .env/x"),
        (r#"read "src/*.rs""#, "cat src/.hidden.rs", "cat src/a/b.rs"),
        (r#"read "src/*.rs""#, "cat ./x/../src/é.rs", "cat lib/src/b.rs"),
        (r#"read "./src/**""#, "cat src", "cat src2"),
        (r#"read "./**/a/*""#, "cat x/y/a/b", "cat x/a/b/c"),
        (r#"read "../shared/**""#, "cat ~/shared/a", "cat shared/a"),
        (r#"read "~/.ssh/id_???""#, "cat $HOME/.ssh/id_rsa", "cat ~/.ssh/id_ecdsa"),
        (r#"read "[!a-c].txt""#, "cat d.txt", "cat b.txt"),
        (r#"read './[id].ts'"#, "cat '[id].ts'", "cat i.ts"),
        (r#"read re'/migrations/\d+'"#, "cat db/migrations/01.sql", "cat db/migrations/x.sql"),
        (r#"delete ".""#, "rm -r ../app", "rm -r src"),
        (r#"read "README.md""#, "cat README.md", "cat readme.md"),
    ]);
}

#[test]
fn an_unknown_part_of_a_path_matches_only_a_wildcard() {
    assert_matches(&[
        (r#"read "./src/*.rs""#, "cat src/$X.rs", "cat src/a.$X"),
        (r#"read "?.rs""#, "cat a.rs", "cat $X.rs"),
        (r#"read not path "./**""#, "cat $X/a", "cat ./$X/a"),
        (r#"read "/**/a""#, "cat $X/a", "cat $X/b"),
    ]);
    let policy = r#"block write pass write "./out/**""#;
    assert_eq!(verdict(policy, "touch out/a"), Pass);
    assert_eq!(verdict(policy, "touch out/$X"), Block);
}

#[test]
fn a_recursive_action_reaches_the_guarded_paths_below_it() {
    assert_matches(&[
        (r#"delete "./src/runtime/**""#, "rm -rf src", "rm -rf docs"),
        (r#"delete "./src/runtime/**""#, "rm -rf ./*", "rm -f src"),
        (r#"delete "./.git/**""#, "rm -rf ~", "rm -rf ./*"),
        (r#"delete "./pkg/*/keys/*.pem""#, "rm -rf pkg/a", "rm -rf pkg/a/src"),
        (r#"delete "./**/*.lock""#, "rm -rf .", "rm -rf node_modules"),
        (r#"delete "*.lock""#, "rm a.lock", "rm -rf ."),
    ]);
    let tagged = r#"match delete "./src/runtime/**" tag a match tagged a tag b block tagged b"#;
    assert_eq!(verdict(tagged, "rm -rf src"), Block);
}

#[test]
fn content_counts_only_what_an_edit_adds() {
    for pattern in ["re'TO+DO'", "\"*TODO*\""] {
        let policy = compile(&format!("block write content {pattern}"));
        for (old, new, expected) in [
            ("", "TODO", Block),
            ("TODO a", "TODO b", Pass),
            ("TODO", "TODO TODO", Block),
            ("TODO", "", Pass),
        ] {
            let call = Call::new("edit", &workspace()).op(Op::edit("a.rs", old, new));
            assert_eq!(policy.decide(&call).verdict(), expected, "{pattern}: {old:?} to {new:?}");
        }
    }
}

#[test]
fn conditions_on_the_call() {
    let input = json!({ "repo": { "name": "shop", "private": true }, "files": [{ "path": "a" }, { "path": "b" }], "note": null });
    let call = Call::new("mcp__git__push", &workspace())
        .class(ToolClass::Mcp)
        .input(input)
        .agent("worker")
        .harness("codex");
    let context = Context::new().fact("phase", "build").fact("phase", "plan");
    for (body, expected) in [
        (r#"use "mcp__git__*""#, Block),
        (r#"tool "mcp""#, Block),
        (r#"tool "shell""#, Pass),
        (r#"agent "worker" harness "codex""#, Block),
        (r#"agent "main""#, Pass),
        (r#"mode "*""#, Pass),
        (r#"not mode "plan""#, Block),
        (r#"input "repo.name" = "sh*""#, Block),
        (r#"input "repo.private" = "true""#, Block),
        (r#"input "files.path" = "b""#, Block),
        (r#"input "files.path" = "c""#, Pass),
        (r#"input "repo""#, Block),
        (r#"input "name""#, Pass),
        (r#"input "note""#, Pass),
        (r#"fact "phase" = "plan""#, Block),
        (r#"fact "phase" = "build""#, Pass),
        (r#"fact "tier""#, Pass),
    ] {
        assert_eq!(
            compile(&format!("block {body}")).decide_with(&call, &context).verdict(),
            expected,
            "{body}"
        );
    }
}

#[test]
fn the_home_is_guarded_even_if_the_workspace_names_none() {
    let call = Call::shell("cat ~/.ssh/id_rsa", &Workspace::new("/app"));
    assert_eq!(compile(r#"block read "~/.ssh/*""#).decide(&call).verdict(), Block);
}

#[test]
fn a_grant_covers_only_what_its_rule_names() {
    for (rule, command, expected) in [
        (r#"exec "git log""#, "git log -3", true),
        (r#"exec "git log""#, "git log && make", false),
        (r#"exec "git log""#, "git log > out", false),
        (r#"exec "git log""#, "./git log", false),
        (r#"exec "./git log""#, "./git log", true),
        (r#"exec "git log""#, "PAGER=x git log", false),
        (r#"exec "git log" env "PAGER" = "cat""#, "PAGER=cat git log", true),
        (r#"exec "git log" env "PAGER""#, "PAGER=cat LD_PRELOAD=x git log", false),
        (r#"exec "git log""#, "git log $X", false),
        (r#"exec "git log" unresolved"#, "git log $X", true),
    ] {
        assert_eq!(
            decide(&format!("pass grant {rule}"), command).is_granted(),
            expected,
            "{rule}: {command}"
        );
    }
    assert!(!decide(r#"pass grant exec "ls" pass all"#, "ls").is_granted());
}

#[test]
fn log_rules_are_listed_once_whether_or_not_they_decide() {
    let decision =
        decide("match log exec label seen-it\nblock log exec \"ls\" label old\npass all", "ls; ls");
    assert_eq!(
        decision.logged().iter().map(|rule| rule.label().unwrap()).collect::<Vec<_>>(),
        ["seen-it", "old"]
    );
}

fn layered(user: &str, project: &str) -> Policy {
    let files = Files::new().file("/home/dev/app/policy.pf", project);
    let builder = Policy::builder().loader(&files).workspace(&workspace());
    builder.source("user.pf", user).project("/home/dev/app/policy.pf").build().unwrap()
}

#[test]
fn a_project_loosens_only_if_the_user_trusts_it() {
    let make = shell("make");
    let cases: [(&str, &str, Verdict, bool); 8] = [
        ("ask all", "pass all", Ask, false),
        ("ask all", "pass quick all", Ask, false),
        ("ask all", "block all", Block, false),
        ("pass all", "block all pass exec \"make\"", Pass, false),
        ("pass all", "pass grant all", Pass, false),
        ("trust \"~/other\" ask all", "pass grant all", Ask, false),
        ("trust \"~/*\" ask all", "pass grant all", Pass, true),
        ("trust \"~/app\" ask quick all", "pass all", Ask, false),
    ];
    for (user, project, expected, granted) in cases {
        let decision = layered(user, project).decide(&make);
        assert_eq!(
            (decision.verdict(), decision.is_granted()),
            (expected, granted),
            "{user} / {project}"
        );
    }
}

#[test]
fn the_user_and_the_project_have_their_own_names() {
    let policy = layered(
        "table <t> { \"make\" } match exec <t> tag mine label same",
        "table <t> { \"cargo\" } block exec <t> label same\nblock tagged mine",
    );
    assert_eq!(policy.decide(&shell("make")).verdict(), Pass);
    assert_eq!(policy.decide(&shell("cargo")).verdict(), Block);
    let twice = layered("include \"std:git\"", "include \"std:git\"");
    assert_eq!(twice.decide(&shell("git push -f")).reasons().len(), 1);
}

#[test]
fn std_self_holds_every_file_of_the_policy() {
    let files =
        Files::new().file("/p/more.pf", "table <t> file \"names.txt\"").file("/p/names.txt", "a\n");
    let root = "block write <std.self>\ninclude \"more.pf\"\ninclude optional \"local.pf\"";
    let policy = Policy::builder()
        .loader(&files)
        .source("/p/main.pf", root)
        .protect("/state/[1]")
        .build()
        .unwrap();
    for (path, expected) in [
        ("/p/main.pf", Block),
        ("/p/more.pf", Block),
        ("/p/names.txt", Block),
        ("/p/local.pf", Block),
        ("/state/[1]/ledger.jsonl", Block),
        ("/p/other.pf", Pass),
    ] {
        assert_eq!(
            policy.decide(&Call::new("write", &workspace()).op(Op::write(path, ""))).verdict(),
            expected,
            "{path}"
        );
    }
}

#[test]
fn a_panicking_host_gives_a_refusal() {
    struct Panics;
    impl toolpf::Host for Panics {
        fn read(&self, _: &std::path::Path, _: usize) -> std::io::Result<Vec<u8>> {
            panic!("the host is broken")
        }
    }
    let decision = compile("").decide_with(&shell("bash run.sh"), &Context::new().host(&Panics));
    assert_eq!((decision.verdict(), decision.error().is_some()), (Ask, true));
}
