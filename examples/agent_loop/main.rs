//! An agent loop with its own tools, a fact, a session and a person who answers `ask`.
//!
//! The model is a script and the tools only pretend: nothing here is run, read or written.

use std::{
    error::Error,
    io::{self, IsTerminal},
};

use serde::Deserialize;
use serde_json::Value;
use toolpf::{Call, Context, Decision, Op, Outcome, Policy, Session, Verdict, Workspace};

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

struct Agent {
    policy: Policy,
    workspace: Workspace,
    session: Session,
}

impl Agent {
    // ANCHOR: turn
    /// Answers one tool call with the text that the model reads next.
    fn turn(&mut self, phase: &str, name: &str, arguments: &str) -> serde_json::Result<String> {
        // Parsed once, so that what is judged is what runs.
        let input: Value = serde_json::from_str(arguments)?;
        let tool: Tool = serde_json::from_value(serde_json::json!({ name: input }))?;

        let call = Call::new(name, &self.workspace).op(tool.op()).input(input);
        let context = Context::new().session(&self.session).fact("phase", phase);
        let decision = self.policy.decide_with(&call, &context);

        let (outcome, reply) = match decision.verdict() {
            Verdict::Pass => run(&tool),
            Verdict::Warn => {
                let (outcome, output) = run(&tool);
                (outcome, format!("{output}\n\n{decision}"))
            }
            Verdict::Ask if approves(&decision) => run(&tool),
            Verdict::Ask => (Outcome::Refused, decision.clone().declined().to_string()),
            Verdict::Block => (Outcome::Refused, decision.to_string()),
        };
        self.session.apply(decision.updates(), outcome);
        Ok(reply)
    }
    // ANCHOR_END: turn
}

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
    let mut agent = Agent {
        policy: Policy::compile(include_str!("policy.pf"))?,
        workspace: Workspace::new("/home/dev/app").home("/home/dev"),
        session: Session::new(),
    };
    for (phase, name, arguments) in SCRIPT {
        println!("[{phase}] {name} {arguments}");
        let reply = agent.turn(phase, name, arguments);
        for line in reply.unwrap_or_else(|error| format!("Bad arguments: {error}")).lines() {
            println!("    {line}");
        }
        println!();
    }
    println!("The session, as it would be stored: {}", serde_json::to_string(&agent.session)?);
    Ok(())
}
