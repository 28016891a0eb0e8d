//! OpenCode's `permission`.

use super::*;

fn permission(permission: &str) -> Imported {
    import(&format!(r#"{{ /* a comment */ "permission": {permission}, }}"#))
}

#[test]
fn the_last_match_decides() {
    let imported = permission(
        r#"{ "*": "ask", "bash": { "*": "deny", "git *": "allow", "git push *": "deny", "git push origin dev": "allow",
             "curl *": "ask", "l? *": "allow" }, "edit": "deny", "task": { "explore": "allow" }, "doom_loop": "deny" }"#,
    );
    let task = |name| classed("task", ToolClass::Agent, json!({ "subagent_type": name }));
    imported.answers([
        ("block", shell("rm a")),
        ("grant", shell("git")),
        ("grant", shell("git status")),
        ("block", shell("git push origin main")),
        ("grant", shell("git push origin dev")),
        ("ask", shell("curl https://a.test")),
        ("grant", shell("ls -l")),
        ("block", shell("lsof")),
        ("block", write("a")),
        ("ask", read("a")),
        ("grant", task("explore")),
        ("ask", task("general")),
    ]);
    insta::assert_snapshot!(imported.text);
}

#[test]
fn a_refusal_that_is_always_overridden_is_reported() {
    let imported = permission(r#"{ "bash": { "rm -r *": "deny", "rm *": "allow" } }"#);
    imported.commands(&[("grant", "rm -r a")]);
    imported.says("rm", "left out");
}

#[test]
fn a_repeated_key_keeps_its_first_place() {
    permission(r#"{ "bash": { "git *": "ask", "git push *": "deny", "git *": "allow" } }"#)
        .commands(&[("grant", "git status"), ("block", "git push")]);
}

#[test]
fn one_action_stands_for_every_tool() {
    permission(r#""deny""#).answers([("block", shell("ls")), ("block", read("a"))]);
}

#[test]
fn a_wildcard_crosses_folders() {
    let cases = [
        ("*.env", "a/b/.env", "a/.env.example"),
        ("*.env.*", "a/.env.local", "a/.env"),
        ("docs/*.md", "docs/a/b.md", "a/docs/b.md"),
        ("docs/*", "docs/a/b", "docs2/a"),
        ("src/a*z", "src/a/b/z", "src/a/b"),
        ("**/keys/*", "a/keys/b", "a/keys2/b"),
        ("README.md", "README.md", "a/README.md"),
        ("$HOME/.ssh/*", "/home/dev/.ssh/id", ".ssh/id"),
    ];
    for (pattern, hit, miss) in cases {
        permission(&format!(r#"{{ "edit": {{ "{pattern}": "deny" }} }}"#)).answers([
            ("block", write(hit)),
            ("pass", write(miss)),
            ("pass", read(hit)),
        ]);
    }
}

#[test]
fn external_directory_is_a_second_gate() {
    permission(
        r#"{ "external_directory": { "*": "ask", "~/lib/*": "allow", "~/lib/keys/*": "deny" },
             "read": "allow", "edit": "deny" }"#,
    )
    .answers([
        ("grant", read("a")),
        ("ask", read("/etc/a")),
        ("grant", read("/home/dev/lib/a")),
        ("block", read("/home/dev/lib/keys/a")),
        ("block", write("/home/dev/lib/a")),
        ("block", write("/etc/a")),
    ]);
}
