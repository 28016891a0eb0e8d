//! The formatter, and `policy fmt`.

const MESSY: &str = include_str!("fmt/messy.pf");

fn format(text: &str) -> String {
    toolpf::format("policy.pf", text).unwrap()
}

#[test]
fn a_messy_policy_gets_the_standard_layout() {
    let tidy = format(MESSY);
    assert_eq!(format(&tidy), tidy);
    insta::assert_snapshot!(tidy);
}
