//! `policy init`, `install` and `doctor`, in a temporary home folder.
#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
mod doctor;
mod machine;
mod reach;
mod wrapped;

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    process::Command,
};

use common::{Sandbox, feed};
use machine::{BINARY, CLAUDE, FILES, Machine, claude_hook, unexplained};
use serde_json::json;

#[test]
fn init_writes_a_sound_policy_and_never_overwrites_one() {
    let sandbox = Sandbox::new();
    let file = sandbox.project.join("policy.pf");
    assert_eq!(sandbox.run(&["init"], "").code, 0);
    let starter = fs::read_to_string(&file).unwrap();
    assert_eq!(common::verdict(&starter, "git push --force"), toolpf::Verdict::Block);
    assert_eq!(sandbox.run(&["fmt", "--check"], "").code, 0);

    let (head, example) = starter.split_once("\n#\n# block").unwrap();
    let uncommented = format!("{head}\nblock{}", example.replace("\n# ", "\n"));
    assert_eq!(common::verdict(&uncommented, "npm publish"), toolpf::Verdict::Block);
    sandbox.write("policy.pf", &uncommented);
    assert_eq!(sandbox.run(&["lint", "--strict"], "").code, 0);

    let again = sandbox.run(&["init"], "");
    assert!(again.code == 2 && again.stderr.contains("already exists"), "{again:?}");
    assert_eq!(fs::read_to_string(&file).unwrap(), uncommented);

    assert_eq!(sandbox.run(&["init", "--user"], "").code, 0);
    let own = fs::read_to_string(sandbox.home.join(".config/toolpf/policy.pf")).unwrap();
    assert_eq!(common::verdict(&own, "git push --force"), toolpf::Verdict::Block);
    assert_eq!(sandbox.run(&["fmt", "--check", "../.config/toolpf/policy.pf"], "").code, 0);
}

#[test]
fn what_each_harness_is_given() {
    let machine = Machine::new();
    let mut shown = String::new();
    for (harness, file, _) in FILES {
        shown +=
            &format!("$ policy install {harness}\n{}", machine.ok(&format!("install {harness}")));
        if file.ends_with(".json") {
            shown += &machine.read(file);
        }
        shown.push('\n');
    }
    shown += &format!("$ policy doctor\n{}", machine.ok("doctor"));
    assert!(!machine.sandbox.state.exists(), "the probes left state behind");
    insta::assert_snapshot!(shown);
}

#[test]
fn installing_is_idempotent_and_can_be_previewed_and_undone() {
    for (harness, project_file, user_file) in FILES {
        for (scope, file) in [("", project_file.to_owned()), (" --user", format!("../{user_file}"))]
        {
            let machine = Machine::new();
            let install = format!("install {harness}{scope}");
            let preview = machine.ok(&format!("{install} --dry-run"));
            machine.ok(&format!("{install} --remove"));
            assert!(!machine.path(&file).parent().unwrap().exists(), "{install}");

            machine.ok(&install);
            let written = machine.read(&file);
            assert!(
                preview.contains(
                    &written.replace(machine.sandbox.home.to_str().unwrap(), "/home/dev")
                ),
                "{install}"
            );
            assert!(machine.ok(&install).contains("already"), "{install}");
            machine.ok(&format!("{install} --remove --dry-run"));
            assert_eq!(machine.read(&file), written, "{install}");
            machine.ok("doctor");

            machine.ok(&format!("{install} --remove"));
            let left = fs::read_to_string(machine.path(&file)).unwrap_or_default();
            assert!(!left.contains("policy"), "{install}: {left}");
        }
    }
}

#[test]
fn all_else_in_a_settings_file_is_kept() {
    let plain = r#"{
  "name": "Zoë",
  "big": 1.50e300,
  "hooks": {
    "PreToolUse": [
      {
        "matcher": "Bash",
        "hooks": [{ "type": "command", "command": "./check-policy hook" }]
      }
    ],
    "Stop": []
  }
}
"#;
    for (variant, text) in [
        ("plain", plain.to_owned()),
        ("CRLF", plain.replace('\n', "\r\n")),
        ("BOM", format!("\u{feff}{plain}")),
        ("tabs", plain.replace("  ", "\t")),
        ("no last newline", plain.trim_end().to_owned()),
        ("comments", format!("// ours\n{}", plain.replace("e300,", "e300, /* why */"))),
        ("no hooks", "{\n  \"model\": \"x\"\n}\n".to_owned()),
    ] {
        let machine = Machine::new();
        machine.sandbox.write(CLAUDE, &text);
        let code = machine.run("install claude").code;
        assert_eq!(code, i32::from(variant == "comments"), "{variant}");
        let installed = machine.read(CLAUDE);
        assert_eq!(
            installed.replace("check-policy", "").matches("policy hook").count(),
            3,
            "{variant}"
        );
        let crlf = if variant == "CRLF" { installed.matches('\n').count() } else { 0 };
        assert_eq!(installed.matches("\r\n").count(), crlf, "{variant}");
        machine.ok("install claude --remove");
        assert_eq!(machine.read(CLAUDE), text, "{variant}");
    }
}

#[test]
fn settings_that_the_harness_would_skip_are_a_failure() {
    let forms = [
        ("a byte order mark", "\u{feff}{}"),
        ("comments", "// mine\n{}"),
        ("trailing commas", r#"{"a": 1,}"#),
    ];
    // Whether the real harness runs the hooks in a file of each form.
    for (index, reads) in
        [[true, false, false], [false; 3], [false, true, false], [false; 3]].into_iter().enumerate()
    {
        let (harness, file, _) = FILES[index];
        for ((form, text), is_read) in forms.into_iter().zip(reads) {
            let machine = Machine::new();
            machine.sandbox.write(file, text);
            for command in [&format!("install {harness}"), "doctor"] {
                let ran = machine.run(command);
                let is_reported = ran.code == 1 && ran.stdout.contains(&format!("has {form}"));
                assert!(if is_read { ran.code == 0 } else { is_reported }, "{command}: {ran:?}");
            }
        }
    }
}

#[test]
fn a_link_and_its_targets_permissions_are_kept() {
    const SETTINGS: &str = "{\n  \"model\": \"x\"\n}\n";
    for mode in [0o640, 0o444] {
        let machine = Machine::new();
        let target = machine.sandbox.write("../dotfiles/claude.json", SETTINGS);
        fs::set_permissions(&target, fs::Permissions::from_mode(mode)).unwrap();
        fs::create_dir(machine.path(".claude")).unwrap();
        symlink("../../dotfiles/claude.json", machine.path(CLAUDE)).unwrap();
        for (command, is_installed) in
            [("install claude", true), ("install claude --remove", false)]
        {
            machine.ok(command);
            assert!(machine.path(CLAUDE).is_symlink());
            assert_eq!(machine.read(&target).contains("policy hook"), is_installed);
            assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, mode);
            assert_eq!(fs::read_dir(target.parent().unwrap()).unwrap().count(), 1);
        }
        assert_eq!(machine.read(&target), SETTINGS);
    }
}

#[test]
fn the_home_folder_is_not_taken_for_a_project() {
    let sandbox = Sandbox::new();
    for command in ["init", "install claude"] {
        let run = |scope: &[&str]| {
            let mut policy = sandbox.policy(command.split(' '));
            policy.args(scope).current_dir(&sandbox.home).output().unwrap()
        };
        let refused = run(&[]);
        assert_eq!(refused.status.code(), Some(2), "{command}");
        assert!(String::from_utf8_lossy(&refused.stderr).contains("add --user"), "{command}");
        assert!(run(&["--user"]).status.success(), "{command}");
    }
    assert!(!sandbox.home.join("policy.pf").exists());
}

#[test]
fn a_file_that_cannot_be_understood_is_untouched() {
    for (harness, file, bytes, cause) in [
        ("claude", CLAUDE, &b"{\"hooks\": {"[..], "not JSON"),
        ("claude", CLAUDE, b"{'a': 1}", "not JSON"),
        ("claude", CLAUDE, b"[]", "not a JSON object"),
        ("claude", CLAUDE, b"{\"hooks\": []}", "`hooks` is not an object"),
        ("claude", CLAUDE, b"{\"hooks\": {\"PostToolUse\": 1}}", "is not a list"),
        ("claude", CLAUDE, b"{\"hooks\": {}, \"hooks\": {}}", "twice"),
        ("claude", CLAUDE, b"\xff\xfe{\0}\0", "utf-8"),
        ("claude", CLAUDE, &[b'['; 100_000], "not JSON"),
        ("opencode", FILES[5].1, b"export const Mine = 1;", "not toolpf's"),
    ] {
        let machine = Machine::new();
        let path = machine.sandbox.write(file, bytes);
        let ran = machine.run(&format!("install {harness}"));
        assert!(
            ran.code == 2 && ran.stderr.contains(cause) && ran.stderr.contains(file),
            "{cause}: {ran:?}"
        );
        assert_eq!(fs::read(path).unwrap(), bytes);
    }
}

#[test]
fn an_earlier_hook_is_mended_and_keeps_the_users_options() {
    for (matcher, old, new) in [
        ("*", "policy hook", "policy hook"),
        ("Bash", "policy hook --fact phase=plan", "policy hook --fact phase=plan"),
        ("*", "TOOLPF_MODE=shadow '/gone away/policy' hook", "TOOLPF_MODE=shadow policy hook"),
        (
            "",
            r#"policy hook --policy "$CLAUDE_PROJECT_DIR/policy.pf""#,
            r#"policy hook --policy "$CLAUDE_PROJECT_DIR/policy.pf""#,
        ),
    ] {
        let machine = Machine::new();
        machine.sandbox.write(CLAUDE, claude_hook(matcher, old));
        assert_eq!(machine.run("doctor").code, 1, "{old}");
        machine.ok("install claude");
        let hooks = &machine.json(CLAUDE)["hooks"];
        let entry = json!({"type": "command", "command": format!("{new} || exit 2"), "timeout": 30, "onFailure": "block"});
        assert_eq!(hooks["PreToolUse"].as_array().unwrap().len(), 1, "{old}");
        let mut entries = hooks["PreToolUse"][0]["hooks"].clone();
        entries[0]["command"] = unexplained(&entries[0]["command"]).into();
        assert_eq!(entries, json!([entry]), "{old}");
        assert_eq!(hooks["PostToolUse"][0]["hooks"][0]["command"], new, "{old}");
        assert_eq!(machine.run("doctor").code, i32::from(old.contains("shadow")), "{old}");
    }
}

#[test]
fn the_command_survives_an_awkward_path_and_blocks_when_the_program_is_gone() {
    let machine = Machine::with_bin("Zoë's $tools; (new)");
    machine.ok("install claude --user");
    machine.ok("doctor");
    let settings = machine.json(format!("../{CLAUDE}"));
    let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let hook = || {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", command]).env_clear().env("HOME", &machine.sandbox.home);
        feed(
            shell.current_dir(&machine.sandbox.project),
            r#"{"tool_name": "Bash", "tool_input": {"command": "pwd"}}"#,
        )
    };
    assert_eq!(hook().status.code(), Some(0));
    fs::remove_file(machine.bin.join("policy")).unwrap();
    assert_eq!(hook().status.code(), Some(2));
    assert!(String::from_utf8_lossy(&hook().stderr).contains("install the toolpf package"));
}

#[test]
fn a_program_in_a_packages_folder_is_copied_out_and_guarded() {
    let folders = ["env/bin", "node_modules/toolpf-linux-x64/bin", ".venv/bin"];
    // Each copies the binary twice, and a debug build is large.
    common::side_by_side(&folders[..if common::is_thorough() { 3 } else { 1 }], |folder| {
        let sandbox = Sandbox::new();
        sandbox.write("env/pyvenv.cfg", "");
        let packaged = sandbox.write(format!("{folder}/policy"), "");
        assert!(
            Command::new("cp").arg("-p").arg(BINARY).arg(&packaged).status().unwrap().success()
        );
        let run = |arguments: &[&str]| {
            let mut policy = Command::new(&packaged);
            policy.env_clear().env("HOME", &sandbox.home).env("PATH", packaged.parent().unwrap());
            let output = policy.args(arguments).current_dir(&sandbox.project).output().unwrap();
            assert!(output.status.success(), "{output:?}");
            String::from_utf8(output.stdout).unwrap()
        };
        run(&["install", "claude"]);
        let copy = sandbox.home.join(".local/share/toolpf/bin/policy");
        let settings = fs::read_to_string(sandbox.project.join(CLAUDE)).unwrap();
        assert!(
            settings.contains(&format!("{} hook", copy.display())) && !settings.contains(folder)
        );
        assert!(run(&["doctor"]).contains("which refused"));
        assert!(run(&["explain", "--write", copy.to_str().unwrap()]).contains("std.edit-guard"));
        assert!(!run(&["explain", "rm -r .venv node_modules"]).contains("std.edit-guard"));
    });
}

#[test]
fn a_program_that_is_not_on_the_path_is_named_in_full() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&["install", "claude"], "");
    assert!(ran.code == 0 && ran.stdout.contains("put `policy` on your PATH"), "{ran:?}");
    assert!(fs::read_to_string(sandbox.project.join(CLAUDE)).unwrap().contains(BINARY));
    assert_eq!(sandbox.run(&["doctor"], "").code, 0);
}

#[test]
fn install_and_doctor_run_lint() {
    for (policy, fault) in
        [("block exec {", "policy.pf:1"), ("block exec \"rm\"\npass all", "policy.pf:1")]
    {
        let machine = Machine::new();
        machine.sandbox.write("policy.pf", policy);
        for command in ["install claude", "doctor"] {
            let ran = machine.run(command);
            assert!(ran.code == 1 && ran.stdout.contains(fault), "{command}, {policy}: {ran:?}");
        }
    }
}
