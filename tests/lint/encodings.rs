//! Policies as editors save them.

use crate::common::Sandbox;

const POLICY: &str = r#"# Règles de l'équipe
table <keys> { "clé-*.pem" }
ask read <keys> because "It is a key."
    catches read "clé-1.pem"
# lint: allow missing-instead: nothing will do
block exec "dd"
ask exec "git push"
pass exec "git"
"#;

const SAVES: [fn(&str) -> String; 3] = [
    |text| text.replace('\n', "\r\n"),
    |text| format!("\u{feff}{text}"),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
];

fn lint(policy: impl AsRef<[u8]>, format: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("policy.pf", policy);
    let ran = sandbox.run(&["lint", "--format", format], "");
    assert_eq!(ran.code, 1, "{ran:?}");
    ran.stdout
}

#[test]
fn crlf_and_a_byte_order_mark_change_no_finding_and_no_caret() {
    for (policy, expected) in [
        (POLICY, "policy.pf:7:1: error[overridden-rule]: this rule never decides anything\n"),
        ("blok all\n", "policy.pf:1:1: error[unknown-word]: `blok` is not a keyword\n"),
        (
            "ask exec \"dd\n",
            "policy.pf:1:10: error[unclosed-string]: this string is never closed\n",
        ),
    ] {
        assert_eq!(lint(policy, "short"), expected);
        for save in SAVES {
            for format in ["human", "json"] {
                assert_eq!(lint(save(policy), format), lint(policy, format));
            }
        }
    }
}

#[test]
fn a_table_file_may_have_crlf_and_a_byte_order_mark() {
    for save in SAVES {
        let sandbox = Sandbox::new();
        sandbox.write("keys.txt", save("*.pem\n# and\n\n*.key\n"));
        let policy = r#"table <keys> file "keys.txt" ask read <keys> catches read "a.pem" catches read "a.key""#;
        sandbox.write("policy.pf", policy);
        assert_eq!(sandbox.run(&["lint"], "").stdout, "policy.pf: no findings\n");
    }
}

#[test]
fn carets_stand_under_their_word_after_tabs_and_wide_characters() {
    let policy = "\task\tread \"é\"\ttagged a\nask read \"秘密/🔑\" tagged b\n";
    insta::assert_snapshot!(lint(policy, "human"));
}

#[test]
fn a_file_that_cannot_be_read_as_meant_gets_its_cause() {
    let utf16: Vec<_> = "\u{feff}ask exec\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (policy, cause) in [
        (&b"ask exec\n# r\xe8gle\n"[..], "`policy.pf` is not UTF-8: line 2"),
        (&utf16, "`policy.pf` is not UTF-8: line 1"),
        ("ask exec “git push”\n".as_bytes(), "`“` is a curly quote"),
    ] {
        let sandbox = Sandbox::new();
        let file = sandbox.write("policy.pf", policy);
        for command in ["lint", "fmt", "test"] {
            let ran = sandbox.run(&[command], "");
            assert!(
                ran.code != 0 && format!("{}{}", ran.stdout, ran.stderr).contains(cause),
                "{ran:?}"
            );
        }
        assert_eq!(std::fs::read(file).unwrap(), policy);
    }
}

#[test]
fn fmt_keeps_line_endings_and_a_byte_order_mark() {
    for save in SAVES {
        let messy = save("ask\texec  \"é\"\n\tbecause \"\t\" # c \n");
        let ran = Sandbox::new().run(&["fmt", "-"], messy);
        assert_eq!(ran.stdout, save("ask exec \"é\"\n    because \"\t\" # c\n"));
    }
}
