//! The shortest embedding: judge one command, and print what the agent would be told.

use toolpf::{Call, Diagnostics, Policy, Workspace};

fn main() -> Result<(), Diagnostics> {
    let policy = Policy::compile(r#"include "std:default""#)?;
    let decision = policy.decide(&Call::shell("git push -f", &Workspace::new("/home/dev/app")));
    println!("{}: {decision}", decision.verdict());
    Ok(())
}
