//! Which sessions and projects an installed hook covers, and in which mode.

use std::fs;

use crate::machine::{CLAUDE, FILES, LOCAL, Machine};

const USER_POLICY: &str = "../.config/toolpf/policy.pf";

#[test]
fn doctor_tells_whether_a_session_in_a_subfolder_has_the_hook() {
    for (installs, lost, remedy) in [
        (&["claude"][..], None, None),
        (&["claude"], Some(LOCAL), Some("`policy install claude`")),
        (&["gemini"], None, Some("`policy install gemini --user`")),
        (&["gemini", "gemini --user"], None, None),
        (&["codex", "copilot", "opencode"], None, None),
    ] {
        let machine = Machine::new();
        machine.sandbox.write("web/index.html", "");
        for install in installs {
            machine.ok(&format!("install {install}"));
        }
        if let Some(file) = lost {
            fs::remove_file(machine.path(file)).unwrap();
        }
        let at_root = machine.ok("doctor");
        let below = machine.run_with("doctor", |command| command.current_dir(machine.path("web")));
        assert_eq!(below.code, i32::from(remedy.is_some()), "{below:?}");
        for report in [at_root, below.stdout] {
            assert_eq!(report.contains("sub-folder"), remedy.is_some(), "{report}");
            assert!(report.contains(remedy.unwrap_or_default()), "{report}");
        }
    }
}

#[test]
fn claudes_local_settings_get_the_same_hook_and_keep_the_rest() {
    const OWN: &str = "{\r\n  \"model\": \"x\"\r\n}\r\n";
    for own in [None, Some(OWN)] {
        let machine = Machine::new();
        own.map(|text| machine.sandbox.write(LOCAL, text));
        machine.ok("install claude");
        machine.replace(CLAUDE, "policy hook", "policy hook --fact a=b");
        machine.ok("install claude");
        assert_eq!(machine.json(LOCAL)["hooks"], machine.json(CLAUDE)["hooks"]);
        assert!(machine.read(LOCAL).contains("--fact a=b"));
        machine.ok("install claude --remove");
        assert_eq!(fs::read_to_string(machine.path(LOCAL)).ok().as_deref(), own);
    }
}

#[test]
fn no_file_changes_unless_all_can() {
    let machine = Machine::new();
    machine.sandbox.write(LOCAL, "{");
    assert_eq!(machine.run("install claude").code, 2);
    assert!(!machine.path(CLAUDE).exists());
}

#[test]
fn install_warns_where_it_cannot_cover_subfolders() {
    let machine = Machine::new();
    fs::remove_dir(machine.path(".git")).unwrap();
    for harness in ["claude", "gemini"] {
        let said = machine.ok(&format!("install {harness}"));
        assert!(said.contains(&format!("NO hook. `policy install {harness} --user`")), "{said}");
    }
    assert!(!machine.path(LOCAL).exists());
}

#[test]
fn after_installing_for_the_user_a_clone_can_only_tighten() {
    let machine = Machine::new();
    machine.ok("install claude --user --dry-run");
    assert!(!machine.path(USER_POLICY).exists());
    machine.ok("install claude --user");
    machine.ok("init --user");
    machine.sandbox.write("policy.pf", "pass quick exec \"git push\"");
    let call = r#"{"tool_name": "Bash", "tool_input": {"command": "git push --force"}}"#;
    assert!(machine.sandbox.run(&["hook"], call).stdout.contains("std.force-push"));

    let own = "ask exec \"make\" because \"It is slow.\"";
    machine.sandbox.write_user_policy(own);
    machine.ok("install codex --user");
    assert_eq!(machine.read(USER_POLICY), own);

    fs::remove_file(machine.path(USER_POLICY)).unwrap();
    let ran = machine.run("doctor");
    assert!(ran.code == 1 && ran.stdout.contains("any clone's policy.pf replaces"), "{ran:?}");
}

#[test]
fn shadow_mode_lasts_until_an_install_without_it() {
    for (harness, file, _) in FILES {
        let machine = Machine::new();
        machine.ok(&format!("install {harness}"));
        let enforcing = machine.read(file);
        machine.ok(&format!("install {harness} --shadow"));
        assert!(machine.ok(&format!("install {harness} --shadow")).contains("already"));
        assert!(machine.read(file).contains("--shadow"), "{harness}");
        let ran = machine.run("doctor");
        assert!(
            ran.stdout.contains("without --shadow") && ran.stdout.ends_with("1 problem.\n"),
            "{ran:?}"
        );
        assert!(machine.ok(&format!("install {harness}")).contains("ends shadow mode"));
        assert_eq!(machine.read(file), enforcing);
    }
}

#[test]
fn opencode_has_one_plugin_in_either_of_its_folders() {
    let usual = format!("../{}", FILES[5].2);
    for (has_usual, plugin) in [(false, "../moved/plugins/toolpf.js"), (true, &usual)] {
        let machine = Machine::new();
        let moved = machine.sandbox.home.join("moved");
        let run =
            |args| machine.run_with(args, |command| command.env("OPENCODE_CONFIG_DIR", &moved));
        if has_usual {
            machine.ok("install opencode --user");
        }
        assert_eq!(run("install opencode --user").code, 0);
        assert!(machine.path(plugin).exists() && moved.exists() != has_usual);
        assert_eq!(run("doctor").code, 0);
        run("install opencode --user --remove");
        assert!(!machine.path(plugin).exists());
    }
}

#[test]
fn an_administrators_hook_counts_as_installed() {
    let machine = Machine::new();
    machine.ok("install gemini");
    let managed = machine.sandbox.home.join("managed.json");
    fs::rename(machine.path(FILES[2].1), &managed).unwrap();
    let ran = machine
        .run_with("doctor", |command| command.env("GEMINI_CLI_SYSTEM_SETTINGS_PATH", &managed));
    assert!(ran.code == 0 && ran.stdout.contains("~/managed.json runs"), "{ran:?}");
}
