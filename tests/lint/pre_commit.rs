//! The hooks of `.pre-commit-hooks.yaml`, under the real pre-commit.

use std::{env, fs, process::Command};

use crate::common::Sandbox;

/// pre-commit clones this repository and builds its last commit.
#[test]
#[ignore = "needs git and pre-commit on the PATH, and makes a release build"]
fn pre_commit_stops_a_shadowed_rule_and_lets_the_mended_one_through() {
    let sandbox = Sandbox::new();
    let run = |program: &str, args: &[&str]| {
        let output = Command::new(program)
            .args(args)
            .current_dir(&sandbox.project)
            .env("PRE_COMMIT_HOME", sandbox.home.join("pre-commit"))
            .env("GIT_CONFIG_GLOBAL", sandbox.home.join("gitconfig"))
            .output()
            .unwrap_or_else(|error| panic!("{program}: {error}"));
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        println!("$ {program} {}\n{text}", args.join(" "));
        (output.status.success(), text)
    };
    let commit = |fragment: &str| {
        sandbox.write("rules/git.pf", fragment);
        assert!(run("git", &["add", "."]).0);
        run("git", &["commit", "-m", "Change the policy"])
    };

    let repo = env!("CARGO_MANIFEST_DIR");
    let (_, rev) = run("git", &["-C", repo, "rev-parse", "HEAD"]);
    let hooks = serde_json::json!({ "repos": [{
        "repo": repo,
        "rev": rev.trim(),
        "hooks": [{ "id": "policy-lint" }, { "id": "policy-fmt" }],
    }] });
    sandbox.write(".pre-commit-config.yaml", hooks.to_string());
    sandbox
        .write(sandbox.home.join("gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
    sandbox.write("policy.pf", "table <pushes> { \"git push\" }\ninclude \"rules/git.pf\"\n");
    assert!(run("git", &["init"]).0 && run("pre-commit", &["install", "--install-hooks"]).0);

    let (is_made, text) = commit("ask exec <pushes>\npass exec \"git\"\n");
    assert!(!is_made && text.contains("error[overridden-rule]"));
    assert!(commit("pass exec \"git\"\nask exec <pushes>\n").0);

    // From here only the fragment changes, and it does not compile without its root.
    let (is_made, text) = commit("ask  exec <pushes>\n");
    assert!(!is_made && text.contains("formatted rules/git.pf") && !text.contains("error["));
    assert!(commit(&fs::read_to_string(sandbox.project.join("rules/git.pf")).unwrap()).0);
}
