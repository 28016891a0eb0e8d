//! What each lint says, and where it stays quiet.

use std::collections::BTreeMap;

use crate::cases::{self, Case};

pub const CASES: &str = include_str!("findings.txt");

fn lint(policy: &str) -> toolpf::Diagnostics {
    cases::compile(policy).unwrap().lint()
}

/// Each case's title starts with the name of the only lint that may speak.
#[test]
fn each_lint_explains_its_finding() {
    let mut shown = BTreeMap::<_, String>::new();
    for Case { title, faulty, .. } in cases::read(CASES) {
        let ((name, title), found) = (title.split_once(": ").unwrap(), lint(faulty));
        let is_alone = !found.is_empty() && found.iter().all(|one| one.name() == name);
        assert!(is_alone, "{name}: {title}: {found:?}");
        *shown.entry(name).or_default() += &format!("== {title}\n{}\n", found.render(false));
    }
    for (name, text) in shown {
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, text);
        });
    }
}

#[test]
fn a_near_miss_has_no_finding() {
    let near_misses = cases::read(CASES).flat_map(|case| case.near_misses);
    let findings = near_misses.map(lint).filter(|found| !found.is_empty());
    let noise: String = findings.map(|found| found.render(false)).collect();
    assert!(noise.is_empty(), "{noise}");
}
