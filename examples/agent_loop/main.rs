//! An agent loop with its own tools, a fact, a session and a person who answers `ask`.
//!
//! The model is a script and the tools only pretend: nothing here is run, read or written.

use std::{
    error::Error,
    io::{self, IsTerminal},
};

use serde::Deserialize;
use serde_json::Value;
use toolpf::{Call, Decision, Guard, Op, Outcome, Verdict};

/// The phase of the work, then the tool and arguments that the model asks for.
const SCRIPT: &[(&str, &str, &str)] = &[
    ("plan", "view", r#"{"path": "src/tax.rs"}"#),
    ("plan", "view", r#"{"path": ".env"}"#),
    ("plan", "replace", r#"{"path": "src/tax.rs", "old": "0.19", "new": "0.21"}"#),
    ("build", "replace", r#"{"path": "src/tax.rs", "old": "0.19", "new": "0.21"}"#),
    ("build", "query", r#"{"sql": "UPDATE rates SET vat = 0.21 WHERE id = 1"}"#),
    ("build", "terminal", r#"{"command": "git push"}"#),
    ("build", "terminal", r#"{"cmd": "cargo test"}"#),
    ("build", "terminal", r#"{"command": "cargo test"}"#),
    ("build", "terminal", r#"{"command": "git push"}"#),
];

// ANCHOR: tools
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Tool {
    Terminal { command: String },
    View { path: String },
    Replace { path: String, old: String, new: String },
    Query { sql: String },
}

impl Tool {
    /// What the tool would do. This is all that a policy needs to know of it.
    fn op(&self) -> Op {
        match self {
            Self::Terminal { command } => Op::shell(command),
            Self::View { path } => Op::read(path),
            Self::Replace { path, old, new } => Op::edit(path, old, new),
            Self::Query { sql } => Op::sql(sql),
        }
    }
}
// ANCHOR_END: tools

// ANCHOR: turn
/// Answers one tool call with the text that the model reads next.
fn turn(guard: &Guard, name: &str, arguments: &str) -> Result<String, Box<dyn Error>> {
    // Parsed once, so that what is judged is what runs.
    let input: Value = serde_json::from_str(arguments)?;
    let tool: Tool = serde_json::from_value(serde_json::json!({ name: input }))?;

    let call = Call::new(name, guard.workspace()).op(tool.op()).input(input);
    let judgement = guard.before(&call, "session-1");
    let (outcome, reply) = match judgement.verdict() {
        Verdict::Pass => run(&tool),
        Verdict::Warn => {
            let (outcome, output) = run(&tool);
            (outcome, format!("{output}\n\n{judgement}"))
        }
        Verdict::Ask if approves(judgement.decision()) => run(&tool),
        Verdict::Ask => (Outcome::Refused, judgement.decision().clone().declined().to_string()),
        Verdict::Block => (Outcome::Refused, judgement.to_string()),
    };
    guard.after(&judgement, outcome)?;
    Ok(reply)
}
// ANCHOR_END: turn

// ANCHOR: ask
/// Only an explicit yes approves. With no terminal there is nobody to give one.
fn approves(decision: &Decision) -> bool {
    if !io::stdin().is_terminal() {
        return false;
    }
    eprint!("{}\nAllow it? [y/N] ", decision.objections());
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).is_ok() && answer.trim().eq_ignore_ascii_case("y")
}
// ANCHOR_END: ask

/// Stands in for the real tools.
fn run(tool: &Tool) -> (Outcome, String) {
    let output = match tool {
        Tool::Terminal { .. } => "exit status 0",
        Tool::View { .. } => "pub const VAT: f64 = 0.19;",
        Tool::Replace { .. } => "1 replacement",
        Tool::Query { .. } => "1 row",
    };
    (Outcome::Succeeded, output.to_owned())
}

fn main() -> Result<(), Box<dyn Error>> {
    let guard = Guard::builder("/home/dev/app")
        .policy_text(include_str!("policy.pf"))
        .no_host()
        .in_memory()
        .build();
    guard.policy().map_err(Clone::clone)?;
    for &(phase, name, arguments) in SCRIPT {
        println!("[{phase}] {name} {arguments}");
        let reply = turn(&guard.with_fact("phase", phase), name, arguments);
        for line in reply.unwrap_or_else(|error| format!("Error: {error}")).lines() {
            println!("    {line}");
        }
        println!();
    }
    Ok(())
}
