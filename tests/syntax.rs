//! What an author reads when a policy does not compile.

#[path = "syntax/cases.rs"]
mod cases;

use toolpf::{Diagnostics, Policy};

/// The errors in each case, for a snapshot. Its near misses must have none.
fn run(cases: &str, errors: fn(&str) -> Option<Diagnostics>) -> String {
    let cases = cases.replace("{NBSP}", "\u{a0}").replace("{ZWSP}", "\u{200b}");
    let mut shown = String::new();
    for cases::Case { title, faulty, near_misses } in cases::read(&cases) {
        for near_miss in near_misses {
            assert!(errors(near_miss).is_none(), "{title}: {:?}", errors(near_miss));
        }
        let found = errors(faulty).unwrap_or_else(|| panic!("{title}: compiles"));
        shown += &format!("== {title}\n{}\n", found.render(false));
    }
    shown
}

#[test]
fn slips_in_syntax_are_put_in_the_authors_terms() {
    let shown =
        run(include_str!("syntax/slips.txt"), |text| toolpf::format("policy.pf", text).err());
    insta::assert_snapshot!(shown);
}

#[test]
fn what_parses_but_cannot_work_is_an_error() {
    let shown = run(include_str!("syntax/faults.txt"), |text| cases::compile(text).err());
    insta::assert_snapshot!(shown);
}

#[test]
fn errors_display_as_one_line_each() {
    let errors = cases::compile("blok exec\n\n  block exec git").unwrap_err();
    assert_eq!(errors.len(), 2);
    assert_eq!(
        errors.to_string(),
        "policy.pf:1:1: error[unknown-word]: `blok` is not a keyword\n\
         policy.pf:3:14: error[unquoted-value]: this value needs quotes"
    );
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let errors = Policy::compile(&"block read <none>\n".repeat(300)).unwrap_err();
    assert_eq!(errors.len(), 300);
    assert!(errors.to_string().ends_with("yet\nand 50 more"));
    assert!(errors.render(false).ends_with("\n\nand 50 more\n"));
}
