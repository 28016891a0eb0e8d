//! What an author reads when a policy does not compile.

use toolpf::Diagnostics;

fn errors(text: &str) -> Option<Diagnostics> {
    toolpf::format("policy.pf", text).err()
}

/// Runs a file of cases. Each has a `== title`, a faulty policy, and after `-- ` a near miss that
/// must compile. Returns the errors, for a snapshot.
fn run(cases: &str) -> String {
    let cases = format!("\n{cases}").replace("{NBSP}", "\u{a0}").replace("{ZWSP}", "\u{200b}");
    let mut shown = String::new();
    for case in cases.split("\n== ").skip(1) {
        let (title, policies) = case.split_once('\n').unwrap();
        let (faulty, near_miss) = policies.split_once("\n-- ").unwrap();
        assert!(errors(near_miss).is_none(), "{title}: {:?}", errors(near_miss));
        let found = errors(faulty).unwrap_or_else(|| panic!("{title}: compiles"));
        shown += &format!("== {title}\n{found}\n\n");
    }
    shown
}

#[test]
fn slips_in_syntax_are_put_in_the_authors_terms() {
    insta::assert_snapshot!(run(include_str!("syntax/slips.txt")));
}
