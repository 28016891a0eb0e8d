//! What the disk and the environment add to a judgement. The commands are data, and are never run.
#![cfg(unix)]

mod common;

use std::{fs, io, os::unix::fs::symlink, path::Path};

use common::{Sandbox, compile, shell};
use toolpf::{
    Call, Context, Decision, Files, Host, Machine, Op, Verdict,
    Verdict::{Ask, Block, Pass},
    Workspace,
};

const DEFAULT: &str = r#"include "std:default""#;

fn workspace(sandbox: &Sandbox) -> Workspace {
    Workspace::new(&sandbox.project).home(&sandbox.home)
}

fn decide(policy: &str, call: &Call) -> Decision {
    compile(policy).decide_with(call, &Context::new().host(&Machine))
}

#[track_caller]
fn check(sandbox: &Sandbox, policy: &str, rows: &[(Verdict, &str)]) {
    for (expected, command) in rows {
        let decision = decide(policy, &Call::shell(*command, &workspace(sandbox)));
        assert_eq!(
            (decision.verdict(), decision.error()),
            (*expected, None),
            "{command}\n{decision}"
        );
    }
}

fn link(sandbox: &Sandbox, name: &str, target: impl AsRef<Path>) {
    symlink(target, sandbox.project.join(name)).unwrap();
}

#[test]
fn a_link_is_judged_under_both_names_but_deleted_alone() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", "A=1");
    sandbox.write("../notes/a.txt", "");
    link(&sandbox, "plain.txt", ".env");
    link(&sandbox, "twice.txt", "plain.txt");
    link(&sandbox, "dist", "../notes");
    link(&sandbox, "later.json", ".claude/settings.json");
    check(
        &sandbox,
        DEFAULT,
        &[
            (Block, "cat plain.txt"),
            (Block, "cat twice.txt"),
            (Pass, "rm plain.txt"),
            (Pass, "rm -rf dist"),
            (Block, "rm -rf dist/"),
            (Block, "rm dist/a.txt"),
            (Block, "rm -rf dist/*"),
            (Block, "cd dist && rm a.txt"),
            (Block, "rm dist/../other.txt"),
            (Block, "echo {} > later.json"),
            (Block, "ln -s .env new.txt && cat new.txt"),
            (Block, "ln -s ~/notes build && rm -r build/"),
        ],
    );
}

#[test]
fn a_project_behind_a_link_is_the_same_project_under_either_name() {
    let sandbox = Sandbox::new();
    sandbox.write("dist/a.js", "");
    let alias = sandbox.home.join("alias");
    symlink(&sandbox.project, &alias).unwrap();
    let verdict = |command: &str| {
        decide(DEFAULT, &Call::shell(command, &Workspace::new(&alias).home(&sandbox.home)))
            .verdict()
    };
    assert_eq!(verdict("rm -rf dist"), Pass);
    assert_eq!(verdict("rm -rf ~/app/dist"), Pass);
    assert_eq!(verdict("rm -rf ~/app"), Block);
    assert_eq!(verdict("echo > ~/app/policy.pf"), Block);
}

#[test]
fn a_wildcard_stands_for_what_the_shell_would_list() {
    let sandbox = Sandbox::new();
    for file in [".env", "a.txt", "certs/site.pem", "logs/a.log", "web/Cargo.lock", "app/[id].pem"]
    {
        sandbox.write(file, "");
    }
    check(
        &sandbox,
        DEFAULT,
        &[
            (Pass, "cat *"),
            (Block, "cat .*"),
            (Block, "cat .e?v"),
            (Block, "cat certs/*"),
            (Block, "cat */site.*"),
            (Block, "cat app/[id].pem"),
            (Pass, "cat logs/*"),
            (Pass, "cat 'certs/*'"),
            (Pass, "rm -rf logs/*"),
            (Ask, "rm -rf l*"),
            (Block, "sed -i s/a/b/ web/*"),
            (Block, "for f in certs/*; do cat \"$f\"; done"),
        ],
    );
}

#[test]
fn a_wildcard_past_its_limit_is_unresolved_and_still_sees_a_guarded_name() {
    let sandbox = Sandbox::new();
    sandbox.write("few/a", "");
    (0..2_001).for_each(|number| drop(sandbox.write(format!("many/{number}"), "")));
    check(&sandbox, "ask read unresolved", &[(Pass, "cat few/*"), (Ask, "cat many/*")]);
    check(&sandbox, r#"block read "*.key""#, &[(Pass, "cat many/*")]);
    sandbox.write("many/site.key", "");
    check(&sandbox, r#"block read "*.key""#, &[(Block, "cat many/*"), (Pass, "cat many/1*")]);
}

#[test]
fn a_script_is_read_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let script = "import shutil\n# tidy\nshutil.rmtree('/srv/data')\n";
    let wide = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{script}").encode_utf16().flat_map(to_bytes).collect::<Vec<_>>()
    };
    let ended = |end| script.replace('\n', end).into_bytes();
    for bytes in [ended("\r"), ended("\r\n"), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
        sandbox.write("tidy.py", bytes);
        check(&sandbox, DEFAULT, &[(Block, "python3 tidy.py")]);
    }
}

#[test]
fn a_call_that_is_too_big_keeps_its_block() {
    let padding = "echo filler\n".repeat(100_000);
    let decision = decide(DEFAULT, &shell(&format!("{padding}git push -f\n{padding}")));
    assert_eq!((decision.verdict(), decision.error().is_some()), (Block, true));
}

#[test]
fn the_branch_follows_a_checkout_in_the_call() {
    let policy = compile(r#"block exec "git push" fact "branch" = "main""#);
    for (branch, command, expected) in [
        ("main", "git checkout -b topic && git push", Pass),
        ("main", "git checkout -b topic; git push", Block),
        ("topic", "git switch main && git push", Block),
        ("topic", "git switch \"$NAME\" && git push", Block),
        ("topic", "git push && git switch main", Pass),
    ] {
        let decision = policy.decide_with(&shell(command), &Context::new().fact("branch", branch));
        assert_eq!(decision.verdict(), expected, "on {branch}: {command}");
    }
}

#[test]
fn the_disk_tells_a_file_from_a_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("notes", "");
    sandbox.write("chart.js/index.js", "");
    sandbox.write("docs/a.md", "");
    check(
        &sandbox,
        DEFAULT,
        &[
            (Pass, "rm -rf notes"),
            (Ask, "rm -rf chart.js"),
            (Block, "git checkout notes"),
            (Block, "git checkout docs"),
            (Pass, "git checkout main"),
        ],
    );
    let delete = |path| Call::new("delete", &workspace(&sandbox)).op(Op::delete(path));
    assert_eq!(decide(DEFAULT, &delete("notes")).verdict(), Pass);
    assert_eq!(decide(DEFAULT, &delete("docs")).verdict(), Ask);
}

#[test]
fn a_search_reads_the_guarded_paths_that_exist_and_that_it_would_visit() {
    let sandbox = Sandbox::new();
    sandbox.write("config/keys.yml", "");
    sandbox.write("lib/.hidden/key", "");
    sandbox.write("src/a.rs", "");
    let policy = r#"block read { "./config/keys.yml", "./src/absent.yml", "./lib/.hidden/**" }"#;
    check(
        &sandbox,
        policy,
        &[
            (Block, "grep -r a config"),
            (Pass, "grep -r a src"),
            (Pass, "grep -r a config --exclude=keys.yml"),
            (Pass, "grep -r a config --include='*.rs'"),
            (Block, "grep -r a lib"),
            (Pass, "rg a lib"),
            (Block, "rg --hidden a lib"),
        ],
    );
}

#[test]
fn a_linked_worktree_is_a_project_of_its_own() {
    let sandbox = Sandbox::new();
    let (topic, record) =
        (sandbox.home.join("topic"), sandbox.project.join(".git/worktrees/topic"));
    sandbox.write(record.join("gitdir"), format!("{}/.git\n", topic.display()));
    sandbox.write(topic.join(".git"), format!("gitdir: {}\n", record.display()));
    // A record that nothing points back to.
    sandbox
        .write(".git/worktrees/notes/gitdir", format!("{}/notes/.git\n", sandbox.home.display()));
    check(
        &sandbox,
        &format!("{DEFAULT} block write \"./locked/**\""),
        &[
            (Pass, "rm -rf ../topic/dist ../topic/a.txt"),
            (Block, "rm -rf ../topic"),
            (Block, "cd ../topic && touch locked/a"),
            (Block, "rm ../notes/a.txt"),
        ],
    );
}

#[test]
fn a_script_is_read_as_it_will_be_when_it_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("safe.sh", "#!/bin/sh\necho hello\n");
    sandbox
        .write("bin/wipe", "#!/usr/bin/env python3\nimport shutil\nshutil.rmtree('/srv/data')\n");
    sandbox.write("saved.sh", "\u{feff}#!/bin/sh\r\ngit push --force\r\n");
    sandbox.write("outer.sh", "cd \"$(dirname \"$0\")/bin\" && ./wipe\n");
    sandbox.write("argument.sh", "rm -rf \"$1\"\n");
    sandbox.write("computed.py", "import shutil, config\nshutil.rmtree(config.output())\n");
    sandbox.write("reset.sql", "-- tidy\nDROP TABLE users;\n");
    link(&sandbox, "alias", "bin/wipe");
    check(
        &sandbox,
        DEFAULT,
        &[
            (Pass, "./safe.sh && sh absent.sh && cat bin/wipe"),
            (Block, "bin/wipe"),
            (Block, "./alias"),
            (Block, "./saved.sh"),
            (Block, "sh outer.sh"),
            (Block, "python3 < bin/wipe"),
            (Block, "cp bin/wipe copy.py && python3 copy.py"),
            (Block, "for s in s*.sh; do sh \"$s\"; done"),
            (Pass, "sh argument.sh dist"),
            (Block, "sh argument.sh ~/notes"),
            (Pass, "python3 computed.py"),
            (Block, "psql -f reset.sql"),
            (Block, "echo 'git push -f' >> safe.sh; ./safe.sh"),
            (Pass, "echo ls > saved.sh; sh saved.sh"),
        ],
    );
}

#[test]
fn a_script_that_the_call_patches_is_judged_as_patched() {
    let sandbox = Sandbox::new();
    sandbox.write("run.sh", "git push origin\n");
    let call = Call::new("edit_and_run", &workspace(&sandbox))
        .op(Op::edit("run.sh", "origin", "--force"))
        .op(Op::shell("sh run.sh"));
    assert_eq!(decide(DEFAULT, &call).verdict(), Block);
}

#[test]
fn a_refusal_gives_the_line_of_a_script_even_for_a_command_that_it_spawns() {
    let files = Files::new().file("/home/dev/app/a.py", "import os\n\nos.system('git push -f')\n");
    let decision =
        compile(DEFAULT).decide_with(&shell("python3 a.py"), &Context::new().host(&files));
    assert!(decision.to_string().contains(r#"at line 3 of "/home/dev/app/a.py""#), "{decision}");
}

#[test]
fn a_write_adds_only_what_the_file_lacked() {
    let sandbox = Sandbox::new();
    let skipped = "it.skip('a', () => {})\nit('b', () => {})\n";
    let file = sandbox.write("a.test.ts", skipped);
    let verdict = |op| decide(DEFAULT, &Call::new("write", &workspace(&sandbox)).op(op)).verdict();
    assert_eq!(verdict(Op::write(&file, format!("{skipped}// more\n"))), Pass);
    assert_eq!(verdict(Op::write(&file, skipped.replace("it('b", "it.skip('b"))), Ask);
    assert_eq!(verdict(Op::edit(&file, "('b'", ".skip('b'")), Ask);
    fs::remove_file(&file).unwrap();
    assert_eq!(verdict(Op::write(&file, skipped)), Ask);
}

struct Environment;

impl Host for Environment {
    fn variable(&self, name: &str) -> Option<String> {
        let known = [("BUILD_DIR", "dist"), ("DATA_DIR", "/srv/data"), ("API_TOKEN", "hunter2")];
        known.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).into())
    }

    fn folds_case(&self, _: &Path) -> bool {
        true
    }
}

#[test]
fn variables_are_known_unless_they_may_be_credentials() {
    let decide =
        |command| compile(DEFAULT).decide_with(&shell(command), &Context::new().host(&Environment));
    assert_eq!(decide("rm -rf \"$BUILD_DIR/\"").verdict(), Pass);
    assert_eq!(decide("rm -rf \"$DATA_DIR\"").verdict(), Block);
    assert_eq!(decide("unset BUILD_DIR; rm -rf \"$BUILD_DIR/\"").verdict(), Block);
    let refusal = decide("rm /srv/$API_TOKEN").to_string();
    assert!(refusal.contains("/srv/") && !refusal.contains("hunter2"), "{refusal}");
}

#[test]
fn case_is_ignored_only_where_the_disk_ignores_it() {
    let (policy, call) = (compile(DEFAULT), shell("cat .ENV"));
    assert_eq!(policy.decide_with(&call, &Context::new().host(&Environment)).verdict(), Block);
    assert_eq!(policy.decide_with(&call, &Context::new().host(&Files::new())).verdict(), Pass);
}

#[test]
fn a_host_that_fails_or_panics_is_never_a_pass() {
    struct Broken(fn() -> io::Error);

    impl Host for Broken {
        fn read(&self, _: &Path, _: usize) -> io::Result<Vec<u8>> {
            Err(self.0())
        }
    }

    for (host, cause) in [
        (Broken(|| io::Error::other("the disk is gone")), "the disk is gone"),
        (Broken(|| io::ErrorKind::PermissionDenied.into()), "permission denied"),
        (Broken(|| panic!("on purpose")), "panicked"),
    ] {
        let decision = compile("").decide_with(&shell("sh a.sh"), &Context::new().host(&host));
        assert_eq!(decision.verdict(), Ask);
        assert!(decision.to_string().contains(cause), "{decision}");
    }
}
