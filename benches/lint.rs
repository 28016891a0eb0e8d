//! The time to compile and lint 1,000 rules, in several shapes: `cargo bench --bench lint`.
//!
//! Lint compares rules in pairs, so the hard shapes are those in which every pair looks related.

mod support;

use std::hint::black_box;

use support::{race, time, varied_rules};
use toolpf::Policy;

const RULES: usize = 1_000;

fn main() {
    let rules = |rule: fn(usize, &str) -> String| -> String {
        (0..RULES).map(|k| rule(k, ["ask", "pass", "ask quick"][k % 3]) + "\n").collect()
    };
    let shapes = [
        ("varied, with samples", varied_rules(RULES)),
        (
            "one program",
            rules(|k, verdict| {
                format!(
                    r#"{verdict} exec {{ "git push", "git p{k}" }} flag "--f{k}" not arg "a{k}""#
                )
            }),
        ),
        (
            "one folder, four globs a rule",
            rules(|k, verdict| {
                let globs =
                    format!(r#""./src/**/d{k}/*.rs", "./src/m{k}/**", "*.e{k}", "./src/*/f{k}-*""#);
                format!("{verdict} {{ write delete }} {{ {globs} }}")
            }),
        ),
        (
            "tags with ten sources each",
            rules(|k, verdict| match k < RULES / 2 {
                true => format!(r#"match write "./src/**/d{k}/*.rs" tag t{}"#, k % 50),
                false => format!(
                    r#"{verdict} tagged t{} not tagged t{} path "./src/m{k}/**""#,
                    k % 50,
                    (k + 1) % 50
                ),
            }),
        ),
        (
            "every rule redundant",
            r#"ask write "./src/**" "#.to_owned()
                + &rules(|k, _| format!(r#"ask write "./src/m{k}/*.rs""#)),
        ),
        (
            "every rule overridden",
            rules(|k, verdict| {
                format!(r#"{} exec "git" not flag "--f{k}""#, verdict.trim_end_matches(" quick"))
            }) + "pass all",
        ),
    ];
    for (shape, text) in shapes {
        let lint = || Policy::compile(&text).unwrap().lint();
        let [seconds] = race(5, 1, [&mut || _ = black_box(lint())]);
        println!("{shape}: {}, {} findings", time(seconds), lint().len());
    }
}
