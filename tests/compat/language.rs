//! Policies: the whole grammar, names that later become keywords, and the standard library's names.

use toolpf::Policy;

use crate::{
    common::{Sandbox, compile},
    release,
};

#[test]
fn a_policy_with_the_whole_grammar_means_what_it_did_even_once_formatted() {
    let rig = release::restored();
    for step in ["test --policy grammar.pf", "fmt grammar.pf", "test --policy grammar.pf"] {
        let said = rig.run(&step.split(' ').collect::<Vec<_>>());
        assert_eq!(said.status, 0, "{step}: {said:?}");
    }
}

/// The lexer is read, so that a keyword is tried here from the day that it is added.
#[test]
fn every_keyword_is_a_name_unless_the_release_reserved_it() {
    let reserved = "pass warn ask block match table anchor include describe require trust";
    let token = regex::Regex::new(r#"#\[token\("([a-z-]+)""#).unwrap();
    let keywords = token.captures_iter(include_str!("../../src/syntax/lexer.rs"));
    let keywords: Vec<_> = keywords.map(|found| found.extract::<1>().1[0]).collect();
    assert!(keywords.len() >= 74, "only {} keywords were found", keywords.len());

    for name in keywords.into_iter().filter(|word| !reserved.split(' ').any(|it| it == *word)) {
        let text = r#"
            table <NAME> { "x" }
            anchor NAME agent "main" {
                match exec "mark" tag NAME remember NAME on run
                match exec "clear" forget NAME
                block tagged NAME arg <NAME> label NAME
            }
            ask exec "probe" seen NAME
            test block "mark x" label NAME
            test ask "probe" given { seen NAME = 1 }
            test pass "clear; probe" given { seen NAME }"#
            .replace("NAME", name);
        for text in [toolpf::format("names.pf", &text).unwrap(), text] {
            let report = compile(&text).run_samples();
            assert!(report.count() == 3 && report.failures().is_empty(), "{text}");
        }
    }
}

#[test]
fn the_standard_library_keeps_its_files_labels_tags_and_tables() {
    for line in release::read("std.txt").lines() {
        let [file, kind, names @ ..] = &line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}");
        };
        let with = |rules: String| compile(&format!("include {file:?}\n{rules}"));
        let each = |rule: &str| names.iter().map(|name| rule.replace("NAME", name)).collect();
        match *kind {
            "labels" => {
                let policy = with(String::new());
                for name in names {
                    assert!(policy.rules().any(|rule| rule.label() == Some(name)), "{file} {name}");
                }
            }
            "tags" => {
                let rules: String = each("match log tagged NAME\n");
                assert_eq!(unset_tags(&with(rules + "match log tagged std.absent")), 1, "{line}");
            }
            // Naming a table that does not exist is an error.
            _ => drop(with(each("match log exec arg <NAME>\n"))),
        }
    }
}

fn unset_tags(policy: &Policy) -> usize {
    policy.lint().iter().filter(|finding| finding.name() == "unset-tag").count()
}

#[test]
fn a_trusted_project_can_still_lift_the_users_refusal() {
    let sandbox = Sandbox::new();
    sandbox.write("policy.pf", r#"pass exec "deploy""#);
    for (trust, status) in [("", 1), (r#"trust { "~/app" }"#, 0)] {
        sandbox.write_user_policy(&format!("block exec \"deploy\"\n{trust}"));
        let call = r#"{"tool_name": "Bash", "tool_input": {"command": "deploy"}}"#;
        assert_eq!(sandbox.run(&["check"], call).code, status);
    }
}
