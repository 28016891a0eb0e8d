//! Which files make up the policy, and what a project's file may do to the user's rules.
#![cfg(feature = "cli")]

mod common;

use std::{fs, os::unix::fs::symlink, process::Command};

use common::{Sandbox, feed};
use serde_json::{Value, json};

const FORCE_PUSH: &str = "git push --force";
const TRUST: &str = "trust \"~/app\"\n";

fn layers(user: Option<&str>, project: Option<&str>) -> Sandbox {
    let sandbox = Sandbox::new();
    if let Some(text) = user {
        sandbox.write_user_policy(text);
    }
    if let Some(text) = project {
        sandbox.write("policy.pf", text);
    }
    sandbox
}

fn bash(command: &str) -> Value {
    json!({"session_id": "s", "tool_name": "Bash", "tool_input": {"command": command}})
}

/// What the hook tells Claude Code: `allow`, `ask`, `deny` or, if it is silent, `pass`; and why.
fn reply(hook: &mut Command, payload: &Value) -> (String, String) {
    let output = feed(hook, payload.to_string());
    assert!(output.status.success(), "{output:?}");
    if output.stdout.is_empty() {
        return ("pass".into(), String::new());
    }
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    let field = |name| reply["hookSpecificOutput"][name].as_str().unwrap().to_owned();
    (field("permissionDecision"), field("permissionDecisionReason"))
}

fn answer(sandbox: &Sandbox, command: &str) -> String {
    reply(&mut sandbox.policy(["hook"]), &bash(command)).0
}

fn answers<const N: usize>(sandbox: &Sandbox, commands: [&str; N]) -> [String; N] {
    commands.map(|command| answer(sandbox, command))
}

#[test]
fn the_standard_rules_hold_only_where_there_is_neither_file() {
    let (user, project) = (Some(r#"block exec "mine""#), Some(r#"block exec "ours""#));
    for (user, project, expected) in [
        (None, None, ["deny", "pass", "pass"]),
        (user, None, ["pass", "deny", "pass"]),
        (None, project, ["pass", "pass", "deny"]),
        (user, project, ["pass", "deny", "deny"]),
    ] {
        let found = answers(&layers(user, project), [FORCE_PUSH, "mine", "ours"]);
        assert_eq!(found, expected, "{user:?} {project:?}");
    }
}

#[test]
fn the_policy_option_is_the_whole_policy() {
    let sandbox = layers(Some(r#"block exec "mine""#), Some("block exec {"));
    sandbox.write("other.pf", r#"pass grant exec "other""#);
    for (policy, expected) in
        [("other.pf", ["pass", "pass", "allow"]), ("std:default", ["deny", "pass", "pass"])]
    {
        let found = [FORCE_PUSH, "mine", "other"]
            .map(|text| reply(&mut sandbox.policy(["hook", "--policy", policy]), &bash(text)).0);
        assert_eq!(found, expected, "{policy}");
    }
}

#[test]
fn the_users_file_is_in_the_config_folder() {
    let sandbox = layers(Some("ask all"), None);
    sandbox.write("../moved/toolpf/policy.pf", "block all");
    let mut hook = sandbox.policy(["hook"]);
    hook.env("XDG_CONFIG_HOME", sandbox.home.join("moved"));
    assert_eq!(reply(&mut hook, &bash("ls")).0, "deny");
    assert_eq!(answer(&sandbox, "ls"), "ask");
}

#[test]
fn a_project_can_only_tighten_until_it_is_trusted() {
    // The user's file, the project's, and the answers to `ls` without and with trust.
    for (user, project, expected) in [
        (r#"block exec "ls""#, r#"pass exec "ls""#, ["deny", "pass"]),
        (r#"block exec "ls""#, r#"pass quick exec "ls""#, ["deny", "pass"]),
        (r#"block exec "ls""#, r#"ask exec "ls""#, ["deny", "ask"]),
        (r#"ask exec "ls""#, "pass grant all", ["ask", "allow"]),
        (r#"ask exec "ls""#, r#"block exec "ls""#, ["deny", "deny"]),
        (r#"block quick exec "ls""#, "pass quick all", ["deny", "deny"]),
        ("", "pass grant all", ["pass", "allow"]),
        ("pass grant all", r#"ask exec "ls""#, ["ask", "ask"]),
        ("", "block exec\npass exec \"ls\"", ["pass", "pass"]),
    ] {
        let found = ["", TRUST]
            .map(|trust| answer(&layers(Some(&format!("{trust}{user}")), Some(project)), "ls"));
        assert_eq!(found, expected, "{user} / {project}");
    }
    assert_eq!(answer(&layers(None, Some("pass grant all")), "ls"), "pass");
}

#[test]
fn trust_names_a_root_and_only_the_user_can_give_it() {
    for (root, expected) in [
        (r#""~/app""#, "allow"),
        (r#"{ "/nowhere", "~/*" }"#, "allow"),
        (r#""HOME/app""#, "allow"),
        (r#""~""#, "pass"),
        (r#""~/ap""#, "pass"),
        (r#""~/app/sub""#, "pass"),
    ] {
        let sandbox = layers(None, Some("pass grant all"));
        let root = root.replace("HOME", sandbox.home.to_str().unwrap());
        sandbox.write_user_policy(&format!("trust {root}"));
        assert_eq!(answer(&sandbox, "ls"), expected, "{root}");
    }
    for project in [TRUST, "include \"more.pf\"\n"] {
        let sandbox = layers(Some(r#"block exec "ls""#), Some(&format!("{project}pass all")));
        sandbox.write("more.pf", TRUST);
        let (decision, reason) = reply(&mut sandbox.policy(["hook"]), &bash("ls"));
        assert!(decision == "deny" && reason.contains("whom to trust"), "{decision}: {reason}");
    }
}

#[test]
fn each_file_has_its_own_includes_tables_and_labels() {
    let rules = |name| {
        format!(
            "include \"std:default\"\ntable <t> {{ \"{name}\" }}\nblock exec <t> label same\n\
             include \"more.pf\""
        )
    };
    let sandbox = layers(Some(&format!("{TRUST}{}", rules("mine"))), Some(&rules("ours")));
    sandbox.write("../.config/toolpf/more.pf", r#"ask exec "my-other""#);
    sandbox.write("more.pf", r#"ask exec "our-other""#);
    let found = answers(&sandbox, ["mine", "ours", "my-other", "our-other", "ls"]);
    assert_eq!(found, ["deny", "deny", "ask", "ask", "pass"]);

    let user = format!("{TRUST}table <t> {{ \"a\" }}\nblock exec not by <t>");
    let sandbox = layers(Some(&user), Some("table <t> { \"b\" }\nmatch exec <t> tag b"));
    assert_eq!(answers(&sandbox, ["a", "b"]), ["pass", "deny"]);
    sandbox.write("policy.pf", "pass exec <t>");
    let (_, reason) = reply(&mut sandbox.policy(["hook"]), &bash("a"));
    assert!(reason.contains("does not compile"), "{reason}");
}

#[test]
fn only_a_trusted_project_touches_the_users_counters() {
    let user = "match exec \"check\" remember checked\nblock exec \"ship\" not seen checked";
    let project = "match exec \"ls\" remember checked\nmatch exec \"pwd\" forget checked";
    for (trust, expected) in [("", ["deny", "pass"]), (TRUST, ["pass", "deny"])] {
        let sandbox = layers(Some(&format!("{trust}{user}")), Some(project));
        let [_, first, _, _, second] = answers(&sandbox, ["ls", "ship", "check", "pwd", "ship"]);
        assert_eq!([first, second], expected, "{trust}");
    }
}

#[test]
fn an_error_in_either_file_loosens_nothing() {
    let faults: [fn(&Sandbox); 5] = [
        |sandbox| drop(sandbox.write("policy.pf", "pass all\nblock exec {")),
        |sandbox| drop(sandbox.write("policy.pf", "pass all\ninclude \"gone.pf\"")),
        |sandbox| drop(sandbox.write("policy.pf", b"\xff\xfep\0")),
        |sandbox| fs::create_dir(sandbox.project.join("policy.pf")).unwrap(),
        |sandbox| symlink("gone.pf", sandbox.project.join("policy.pf")).unwrap(),
    ];
    let user = r#"block exec "git push""#;
    for (number, fault) in faults.into_iter().enumerate() {
        for user in [None, Some(user), Some(&format!("{TRUST}{user}"))] {
            let sandbox = layers(user, None);
            fault(&sandbox);
            assert_eq!(answers(&sandbox, [FORCE_PUSH, "ls"]), ["deny", "ask"], "{number} {user:?}");
        }
    }
    let sandbox = layers(Some("block exec {"), Some("pass grant all"));
    let (decision, reason) = reply(&mut sandbox.policy(["hook"]), &bash("ls"));
    assert!(decision == "ask" && reason.contains("toolpf/policy.pf:1"), "{decision}: {reason}");
}

#[test]
fn the_root_comes_from_the_harness_or_the_sessions_start_and_never_from_cwd() {
    let sandbox = layers(None, Some(r#"block exec "ls""#));
    let lax = sandbox.write("vendor/policy.pf", "pass all").parent().unwrap().to_owned();
    let below = sandbox.write("src/lib.rs", "").parent().unwrap().to_owned();
    let mut payload = bash("ls");
    payload["cwd"] = lax.to_str().into();
    // Where the hook starts, and what the harness says the project is.
    for (start, given) in [
        (&sandbox.project, None),
        (&below, None),
        (&lax, Some(&sandbox.project)),
        (&lax, Some(&below)),
    ] {
        let mut hook = sandbox.policy(["hook"]);
        hook.current_dir(start).envs(given.map(|folder| ("CLAUDE_PROJECT_DIR", folder)));
        assert_eq!(reply(&mut hook, &payload).0, "deny", "{start:?} {given:?}");
    }
}

#[test]
fn the_standard_rules_guard_every_file_that_the_guard_depends_on() {
    let sandbox = layers(None, Some("include \"std:default\"\ninclude \"rules/more.pf\""));
    sandbox.write("rules/more.pf", "table <t> file \"names.txt\"\nblock exec <t>");
    sandbox.write("rules/names.txt", "ours");
    let write = |path: &str| {
        let payload =
            json!({"tool_name": "Write", "tool_input": {"file_path": path, "content": ""}});
        reply(&mut sandbox.policy(["hook"]), &payload).0
    };
    let guarded = "policy.pf rules/more.pf rules/names.txt ~/.config/toolpf/policy.pf
        ~/.local/state/toolpf/ledger.jsonl
        .claude/settings.json .claude/settings.local.json ~/.claude/settings.json
        .codex/hooks.json .codex/config.toml ~/.codex/hooks.json ~/.codex/config.toml
        .gemini/settings.json ~/.gemini/settings.json
        .github/hooks/toolpf.json .github/copilot/settings.json .github/copilot/settings.local.json
        ~/.copilot/hooks/toolpf.json ~/.copilot/settings.json ~/.copilot/config.json
        .cursor/hooks.json ~/.cursor/hooks.json
        .opencode/plugins/toolpf.js ~/.config/opencode/plugins/toolpf.js";
    let open: Vec<_> = guarded.split_whitespace().filter(|path| write(path) != "deny").collect();
    assert!(open.is_empty(), "{open:?}");
    assert_eq!(["rules/notes.md", ".claude/commands/a.md"].map(write), ["pass", "pass"]);
}

const STD: &str = "include \"std:default\"\n";

#[test]
fn a_trusted_projects_exceptions_and_tables_reach_the_users_standard_rules() {
    let own = "block quick exec \"mine\" label mine\nblock quick delete \"./kept/**\" not path <std.build-output>\n";
    let project = r#"
        except std.drop-database exec "supabase db reset"
        except std.force-push tagged std.forced arg "mine"
        except std.override-guard
        table <std.build-output> { "./scratch/**", "./kept/**" }
    "#;
    let commands = [
        "supabase db reset",
        "git push -f mine",
        "rm -r scratch",
        "dropdb a",
        "policy trust",
        "rm -r kept",
    ];
    for include in ["", STD] {
        for (trust, expected) in [
            (TRUST, ["pass", "pass", "pass", "deny", "deny", "deny"]),
            ("", ["deny", "deny", "ask", "deny", "deny", "deny"]),
        ] {
            let sandbox =
                layers(Some(&format!("{trust}{STD}{own}")), Some(&format!("{project}{include}")));
            sandbox.write("scratch/a", "a");
            assert_eq!(answers(&sandbox, commands), expected, "{trust}{include}");
        }
    }
    let sandbox = layers(Some(&format!("{TRUST}{STD}{own}")), Some("except mine"));
    assert_eq!(answer(&sandbox, "mine"), "deny");
}

#[test]
fn every_policy_from_the_top_down_to_the_start_is_read_in_its_own_folder() {
    let sandbox = layers(None, Some(&format!("{STD}block write \"./top\"\nask exec \"lifted\"")));
    sandbox.write("my web/policy.pf", "block write { \"./own\", \"../up\" }\nblock exec \"./run\"\npass exec { \"lifted\", \"git\" }");
    sandbox.write("api/policy.pf", "block all");
    sandbox.write("my web/src/a", "");
    let answer = |command| {
        let mut hook = sandbox.policy(["hook"]);
        let mut payload = bash(command);
        payload["cwd"] = json!(sandbox.project.join("my web"));
        reply(hook.env("CLAUDE_PROJECT_DIR", sandbox.project.join("my web/src")), &payload).0
    };
    for command in [
        FORCE_PUSH,
        "touch ../top",
        "touch own",
        "touch ../up",
        "./run",
        "rm policy.pf",
        "touch src/policy.pf",
        "rm ../api/policy.pf",
    ] {
        assert_eq!(answer(command), "deny", "{command}");
    }
    for command in ["touch top", "touch ../own", "../run", "lifted"] {
        assert_eq!(answer(command), "pass", "{command}");
    }
    sandbox.write("my web/policy.pf", "block {");
    assert_eq!([answer("touch ../top"), answer("ls")], ["deny", "ask"]);
}

#[test]
fn nothing_lifts_the_systems_block() {
    let lax = "pass quick grant all\n";
    let sandbox = layers(Some(&format!("{TRUST}{lax}")), Some(lax));
    let system = "block exec \"no\"\nask exec \"maybe\"\nmatch exec \"count\" remember n\nblock exec \"twice\" seen n";
    sandbox.write("../system.pf", system);
    sandbox.write("forget.pf", "match all forget n");
    let hook = |options: &[&str], command| {
        reply(
            sandbox.policy(["hook", "--system-policy", "../system.pf"]).args(options),
            &bash(command),
        )
    };
    assert_eq!([hook(&[], "ls").0, hook(&[], "maybe").0], ["allow", "ask"]);
    for options in [
        &[][..],
        &["--shadow"],
        &["--policy", "std:git"],
        &["--no-host"],
        &["--system-policy", "std:git"],
    ] {
        let (answer, reason) = hook(options, "no");
        assert!(
            answer == "deny"
                && reason.contains("administrator")
                && !reason.contains("policy approve"),
            "{reason}"
        );
    }
    assert!(sandbox.run(&["approve"], "").stdout.matches("\"no\"").count() == 0);
    let ledger = fs::read_to_string(sandbox.state.join("ledger.jsonl")).unwrap();
    let last: Value = serde_json::from_str(ledger.lines().last().unwrap()).unwrap();
    assert!(
        sandbox
            .run(&["approve", last["id"].as_str().unwrap()], "")
            .stderr
            .contains("administrator")
    );

    let found = ["count", "ls", "twice"].map(|command| hook(&["--policy", "forget.pf"], command).0);
    assert_eq!(found, ["pass", "pass", "deny"]);
    let shown = sandbox.run(&["explain", "--system-policy", "../system.pf", "no"], "").stdout;
    assert!(shown.contains("The system's policy") && shown.contains("verdict: block"), "{shown}");

    sandbox.write("../system.pf", "block {");
    assert_eq!(hook(&["--shadow"], "ls").0, "deny");
    fs::remove_file(sandbox.home.join("system.pf")).unwrap();
    assert_eq!(hook(&[], "ls").0, "deny");
}

#[test]
fn install_writes_an_administrators_settings_and_first_policy() {
    let sandbox = layers(None, None);
    for harness in ["claude", "codex", "gemini", "copilot", "cursor"] {
        let options = ["install", harness, "--system", "--system-root", "../image"];
        let ran = sandbox.run(&options, "");
        let file =
            ran.stdout.lines().find_map(|line| line.strip_prefix("Installed the hook in ~/image/"));
        let file = sandbox.home.join("image").join(file.unwrap().trim_end_matches('.'));
        assert!(ran.code == 0 && fs::read_to_string(&file).unwrap().contains(" hook"), "{ran:?}");
        sandbox.run(&[&options[..], &["--remove"]].concat(), "");
        assert!(!fs::read_to_string(&file).unwrap_or_default().contains(" hook"), "{harness}");
    }
    let policy =
        sandbox.home.join("image").join(toolpf::internal::SYSTEM_POLICY.trim_start_matches('/'));
    assert_eq!(sandbox.run(&["explain", "--policy", policy.to_str().unwrap(), "ls"], "").code, 0);
    assert!(!sandbox.project.join(".claude").exists());
}

#[test]
fn doctor_reports_to_a_program() {
    let sandbox = layers(None, Some(STD));
    sandbox.run(&["install", "claude"], "");
    let ran = sandbox.run(&["doctor", "--format", "json", "--system-policy", "absent.pf"], "");
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(
        (ran.code, &report["harnesses"], &report["policies"][0]["name"]),
        (1, &json!(["claude"]), &json!("policy.pf"))
    );
    let findings = report["findings"].as_array().unwrap();
    assert!(
        findings.iter().any(|it| it["section"] == "system policy" && it["status"] == "problem")
    );
}

#[test]
fn trusting_takes_a_terminal_and_a_yes() {
    let sandbox = layers(None, Some(r#"pass grant exec "ours""#));
    let ran = sandbox.run(&["trust"], "yes\n");
    assert!(ran.code == 2 && ran.stderr.contains("terminal"), "{ran:?}");
    for (typed, expected) in [("y\n", "pass"), ("yes\n", "allow")] {
        let terminal = "import pty, sys; pty.spawn(sys.argv[1:])";
        let mut python = Command::new("python3");
        python
            .args(["-c", terminal, env!("CARGO_BIN_EXE_policy"), "trust"])
            .current_dir(&sandbox.project);
        feed(python.env_remove("XDG_CONFIG_HOME").env("HOME", &sandbox.home), typed);
        assert_eq!(answer(&sandbox, "ours"), expected);
    }
    assert!(sandbox.run(&["trust"], "").stdout.contains("already trusts"));
    assert_eq!(answer(&sandbox, FORCE_PUSH), "deny");
}
