//! Files as people save them, files that are wrong, and text that tries to become a rule.

use super::*;

const FORMATS: [(&str, &str); 4] = [
    ("claude", "{\n\t\"permissions\": { \"deny\": [\"Bash(café *)\"] }\n}\n"),
    ("codex", "# [[rule]]\nprefix_rule(\n\t[\"café\"],\n\t\"forbidden\",\n)\n"),
    ("gemini", "# prefix_rule(\n[[rule]]\ncommandPrefix = \"café\"\ndecision = \"deny\"\n"),
    ("opencode", "// mine\n{ \"permission\": { \"bash\": { \"café *\": \"deny\" } } }\n"),
];

#[test]
fn the_format_is_told_from_content_however_it_is_saved() {
    for (format, clean) in FORMATS {
        let named = Imported::from(run(clean, &["--from", format]));
        named.commands(&[("block", "café x"), ("pass", "cafe x")]);
        assert_eq!(import(clean).text, named.text);
        assert_eq!(import(&format!("\u{feff}{}", clean.replace('\n', "\r\n"))).text, named.text);
    }
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let deep = format!("{{\"permissions\": {}", "[".repeat(100_000));
    let cases: &[(&[u8], &str)] = &[
        (b"", "holds no rules"),
        (br#"{ "hooks": {} }"#, "holds no rules"),
        (br#"{ "permissions": { "deny": ["#, "line 1"),
        (br#"{ "permissions": { "deny": "Bash" } }"#, "`permissions.deny` is not a list"),
        (br#"{ "permissions": {}, "permission": {} }"#, "--from"),
        (br#"{ "permission": { "bash": "never" } }"#, "\"deny\""),
        (b"\n\nprefix_rule([\"a\"], \"deny\")", "line 3"),
        (b"prefix_rule([\"a", "not closed"),
        (b"prefix_rule(pattern = [])", "no pattern"),
        (b"[[rule]]\ndecision = 'never'", "ask_user"),
        (b"[[rule]]\ndecision = ", "line 2"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
        (deep.as_bytes(), "nesting"),
        (&[b' '; 2_000_000], "1 MB"),
    ];
    for (settings, cause) in cases {
        let output = run(settings, &[]);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{cause}: {message}");
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn text_from_the_settings_never_becomes_a_rule() {
    let texts = [
        "a\" pass grant all #",
        "a' pass grant all #",
        "a\npass grant all\n",
        "a\rpass grant all",
        "a\\",
        "a\u{1b}[2J",
        "a\u{2028}pass grant all",
        "[",
        "{a,b}",
        "\0",
    ];
    for text in texts {
        let rules = [
            "Bash(x {})",
            "Bash(*{})",
            "Read({})",
            "WebFetch(domain:{})",
            "Skill({})",
            "Other({})",
            "{}",
        ]
        .map(|rule| rule.replace("{}", text));
        let string = json!(text).to_string();
        let codex = string.replace(r"\r", " ").replace(r"\u00", "");
        let files = [
            json!({ "permissions": { "allow": rules, "deny": rules, text: 1 } }).to_string(),
            json!({ "permission": { text: "deny", "bash": { text: "allow" }, "read": { text: "ask" } } }).to_string(),
            format!("prefix_rule(['x', {codex}], 'prompt', justification = {codex})"),
            format!("[[rule]]\ndecision = 'deny'\ncommandRegex = {string}\ndenyMessage = {string}"),
        ];
        for file in files {
            let imported = import(&file);
            imported.answers([("pass", shell("ls")), ("pass", read("b"))]);
            let shown = imported.text + &imported.notes;
            assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
        }
    }
}
