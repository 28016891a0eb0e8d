//! Codex's prefix rules.

use super::*;

const RULES: &str = r#"
# The strictest match decides, wherever it stands.
prefix_rule(
    pattern = ["git", "push", ["--force", "--mirror"]],
    decision = "forbidden",
    justification = "It erases \"other\" people's commits.",
    match = ["git push --force origin"],
    not_match = [["git", "push", "origin"]],
)
prefix_rule(pattern = ["git", ["push", "fetch"]], decision = 'prompt')
prefix_rule(["git"])
prefix_rule(pattern = ["ls", "*"])
host_executable(name = "git", paths = ["/usr/bin/git"])
for name in ["rm"]:
    prefix_rule(pattern = [name], decision = "forbidden")
    prefix_rule(pattern = ["cat"])
prefix_rule(pattern = ["dd"], decision = STRICT)
"#;

#[test]
fn the_strictest_prefix_decides() {
    import(RULES).commands(&[
        ("grant", "git status"),
        ("pass", "gitk"),
        ("pass", "git status > out"),
        ("ask", "git fetch origin"),
        ("ask", "git push"),
        ("block", "git push --mirror"),
        ("grant", "ls '*'"),
        ("pass", "ls src"),
        ("pass", "cat a"),
    ]);
}

#[test]
fn what_is_not_a_literal_rule_is_reported() {
    let imported = import(RULES);
    for line in ["line 13,", "line 14,", "line 17,"] {
        imported.says(line, "not imported");
    }
    insta::assert_snapshot!(imported.text);
}

#[test]
fn an_example_that_is_now_judged_otherwise_is_reported() {
    let imported =
        import(r#"prefix_rule(["git", "push"], "forbidden", not_match = ["git -C x push"])"#);
    imported.says("git -C x push", "left out");
}

#[test]
fn a_script_in_a_pattern_is_matched_whole() {
    import(r#"prefix_rule(["bash", "-lc", "make && ls"])"#).commands(&[
        ("grant", "bash -lc 'make && ls'"),
        ("pass", "bash -lc 'make && rm a'"),
        ("pass", "make"),
    ]);
}
