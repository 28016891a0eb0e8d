//! The formatter.

mod common;

use common::{
    compile,
    generate::{check, request, ruleset},
};
use proptest::{collection::vec, prelude::*, sample::select};

const MESSY: &str = include_str!("fmt/messy.pf");

/// What may stand between two tokens.
const GAPS: &[&str] = &[
    " ",
    " ",
    " ",
    " ",
    " ",
    " ",
    " ",
    " ",
    "   ",
    "\t",
    "\n",
    "\n\n\n",
    "\n      ",
    "\r\n",
    " # é, \"beside\"\n",
    "\n# above\n",
    "\n        # indented\n  ",
    "\n\n# apart\n\n",
];

#[track_caller]
fn format(text: &str) -> String {
    toolpf::format("policy.pf", text).unwrap()
}

/// `text`, which has no comments, with `gaps` in turn for its white space outside strings.
fn scatter(text: &str, gaps: &[&str]) -> String {
    let (mut gaps, mut quote) = (gaps.iter().cycle(), None);
    let mut scattered = String::new();
    for c in text.chars() {
        match (c, quote) {
            ('"' | '\'', None) => quote = Some(c),
            (_, Some(open)) if c == open => quote = None,
            (' ' | '\n', None) => {
                scattered += gaps.next().unwrap();
                continue;
            }
            _ => {}
        }
        scattered.push(c);
    }
    scattered
}

/// All but the white space and commas.
fn substance(text: &str) -> String {
    text.replace([' ', '\t', '\r', '\n', ','], "")
}

#[test]
fn a_messy_policy_gets_the_standard_layout() {
    let tidy = format(MESSY);
    assert_eq!(format(&tidy), tidy);
    insta::assert_snapshot!(tidy);
}

#[test]
fn every_statement_in_any_layout_settles_at_once_and_keeps_its_comments() {
    let lines = MESSY.lines().map(|line| line.split('#').next().unwrap());
    let bare = lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    check(300, vec(select(GAPS), 1..60), |gaps| {
        let messy = scatter(&bare, &gaps);
        let tidy = format(&messy);
        prop_assert_eq!(substance(&tidy), substance(&messy));
        prop_assert_eq!(format(&tidy), tidy);
        Ok(())
    });
}

#[test]
fn formatting_is_idempotent_and_changes_no_verdict() {
    check(
        200,
        (ruleset(), vec(select(GAPS), 1..40), vec(request(), 8)),
        |(ruleset, gaps, requests)| {
            let tidy = format(&scatter(&ruleset.to_string(), &gaps));
            prop_assert_eq!(&format(&tidy), &tidy);
            let (before, after) = (compile(&ruleset.to_string()), compile(&tidy));
            for request in requests {
                let [before, after] = [&before, &after].map(|policy| {
                    policy.decide_with(&request.call(), &request.context()).verdict()
                });
                prop_assert_eq!(before, after, "{:?}", request);
            }
            Ok(())
        },
    );
}

#[test]
fn a_comment_that_silences_a_finding_stays_with_its_rule() {
    let messy = "block exec \"dd\"   # lint: allow missing-instead: there is none\n\
        \t# lint: allow unused-table: for others\n table <a> {} ask exec \"git\"";
    for text in [messy, &format(messy)] {
        assert_eq!(compile(text).lint().to_string(), "", "{text}");
    }
}
