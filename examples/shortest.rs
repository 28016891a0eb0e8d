//! The shortest embedding: judge one command, and print what the agent would be told.

use toolpf::{Call, Guard};

fn main() {
    // Without `in_memory`, it shares the hook's sessions, approvals and ledger.
    let guard = Guard::builder(".").in_memory().build();
    let judgement = guard.before(&Call::shell("git push -f", guard.workspace()), "session-1");
    println!("{}: {judgement}", judgement.verdict());
}
