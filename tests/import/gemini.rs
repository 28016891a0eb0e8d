//! Gemini CLI's policy TOML.

use super::*;

const RULES: &str = r#"
[[rule]]
commandPrefix = "git push"
decision = "ask_user"
priority = 300

[[rule]]
toolName = "run_shell_command"
commandPrefix = ["git", "cat"]
decision = "allow"
priority = 200

[[rule]]
toolName = "run_shell_command"
decision = "deny"
priority = 100
denyMessage = "Only git and cat."

[[rule]]
commandPrefix = "curl"
decision = "ask_user"
priority = 200

[[rule]]
commandRegex = "git (reset|clean) -"
decision = "deny"
priority = 900

[[rule]]
mcpName = "jira"
decision = "deny"
priority = 10

[[rule]]
mcpName = "jira"
toolName = "search"
decision = "allow"
priority = 20

[[rule]]
toolName = "write_file"
argsPattern = '"file_path":".*\.md"'
decision = "allow"
priority = 500

[[rule]]
toolName = "replace"
decision = "allow"
priority = 500
modes = ["autoEdit"]
"#;

#[test]
fn the_highest_priority_decides() {
    let mcp = |name| classed(name, ToolClass::Mcp, Value::Null);
    import(RULES).answers([
        ("grant", shell("git status")),
        ("grant", shell("cat a")),
        ("block", shell("gitk")),
        ("block", shell("git status; ls")),
        ("ask", shell("git push")),
        ("ask", shell("curl https://a.test")),
        ("block", shell("git status && git reset --hard")),
        ("grant", mcp("mcp_jira_search")),
        ("block", mcp("mcp_jira_delete")),
        ("pass", mcp("mcp_docs_search")),
        ("pass", tool("write_file", Value::Null)),
        ("pass", tool("replace", Value::Null)),
    ]);
}

#[test]
fn what_has_no_translation_is_reported() {
    let imported = import(RULES);
    imported.says("rule 8", "argsPattern");
    imported.says("rule 9", "mode");
    insta::assert_snapshot!(imported.text);
}

#[test]
fn redirection_is_allowed_only_where_the_rule_says() {
    let rule = "[[rule]]\ncommandPrefix = 'echo'\ndecision = 'allow'\npriority = 1\n";
    import(rule).commands(&[("grant", "echo a"), ("pass", "echo a > b")]);
    import(&format!("{rule}allowRedirection = true")).commands(&[("grant", "echo a > b")]);
}

#[test]
fn a_prefix_has_no_wildcards() {
    import("[[rule]]\ncommandPrefix = ['ls *', 'cat a*']\ndecision = 'allow'").commands(&[
        ("pass", "ls src"),
        ("pass", "cat abc"),
        ("grant", "cat 'a*'"),
    ]);
}

#[test]
fn a_regex_is_anchored_at_the_start() {
    import("[[rule]]\ncommandRegex = 'git (status|log)'\ndecision = 'allow'").commands(&[
        ("grant", "git log -3"),
        ("pass", "git push"),
        ("pass", "echo git log"),
        ("pass", "git log; rm a"),
    ]);
    import("[[rule]]\ncommandRegex = 'git (?=x)'\ndecision = 'deny'")
        .says("rule 1", "not imported");
}

#[test]
fn a_rule_on_a_renamed_tool_holds_for_both_names() {
    let named = |name| tool(name, Value::Null);
    for name in ["search_file_content", "grep_search"] {
        import(&format!("[[rule]]\ntoolName = \"{name}\"\ndecision = \"deny\"\npriority = 1\n"))
            .answers([
                ("block", named("grep_search")),
                ("block", named("search_file_content")),
                ("pass", named("glob")),
            ]);
    }
}
