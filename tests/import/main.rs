//! `policy import` keeps the documented meaning of each format, and says where it cannot.
#![cfg(feature = "cli")]

mod claude;
mod codex;
#[path = "../common/mod.rs"]
mod common;
mod files;
mod gemini;
mod opencode;

use std::process::Output;

use common::Sandbox;
use serde_json::{Value, json};
use toolpf::{Call, Op, Policy, Severity, ToolClass};

struct Imported {
    text: String,
    notes: String,
    policy: Policy,
}

fn run(settings: impl AsRef<[u8]>, flags: &[&str]) -> Output {
    let sandbox = Sandbox::new();
    sandbox.write("settings", settings);
    sandbox.policy(["import", "settings"]).args(flags).output().unwrap()
}

fn import(settings: &str) -> Imported {
    Imported::from(run(settings, &[]))
}

impl From<Output> for Imported {
    /// Checks what holds of every import: it is formatted, compiles, and has no lint errors.
    fn from(output: Output) -> Self {
        let [text, notes] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{notes}");
        assert_eq!(toolpf::format("imported.pf", &text).unwrap(), text);
        let policy =
            Policy::compile(&text).unwrap_or_else(|errors| panic!("{}", errors.render(false)));
        let findings = policy.lint();
        let is_clean = findings.iter().all(|finding| finding.severity() != Severity::Error);
        assert!(is_clean, "{}", findings.render(false));
        assert_eq!(text.matches("\n# note: ").count(), notes.lines().count(), "{text}\n{notes}");
        Self { text, notes, policy }
    }
}

impl Imported {
    /// Each call gets its answer: a verdict, or `grant`.
    #[track_caller]
    fn answers(&self, cases: impl IntoIterator<Item = (&'static str, Call)>) {
        let wrong = |(expected, call): (&str, Call)| {
            let decision = self.policy.decide(&call);
            let answer = if decision.is_granted() {
                "grant".to_owned()
            } else {
                decision.verdict().to_string()
            };
            let trace = self.policy.explain(&call, &toolpf::Context::new());
            (answer != expected).then(|| format!("{answer}, not {expected}:\n{trace}\n"))
        };
        let wrong: String = cases.into_iter().filter_map(wrong).collect();
        assert!(wrong.is_empty(), "{}\n{wrong}", self.text);
    }

    #[track_caller]
    fn commands(&self, cases: &[(&'static str, &str)]) {
        self.answers(cases.iter().map(|&(expected, command)| (expected, shell(command))));
    }

    #[track_caller]
    fn says(&self, rule: &str, words: &str) {
        let is_said = self.notes.lines().any(|note| note.contains(rule) && note.contains(words));
        assert!(is_said, "no note has {rule:?} and {words:?}:\n{}", self.notes);
    }
}

fn tool(name: &str, input: Value) -> Call {
    Call::new(name, &common::workspace()).input(input)
}

fn classed(name: &str, class: ToolClass, input: Value) -> Call {
    tool(name, input).class(class)
}

fn shell(command: &str) -> Call {
    tool("Bash", json!({ "command": command })).op(Op::shell(command))
}

fn read(path: &str) -> Call {
    tool("Read", Value::Null).op(Op::read(path))
}

fn write(path: &str) -> Call {
    tool("Write", Value::Null).op(Op::write(path, "text"))
}

fn fetch(url: &str) -> Call {
    tool("WebFetch", Value::Null).op(Op::fetch(url))
}
