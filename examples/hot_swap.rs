//! One policy shared between threads, and replaced while they run.

use std::{
    sync::{Barrier, PoisonError, RwLock},
    thread,
};

use toolpf::{Call, Diagnostics, Policy, Workspace};

// ANCHOR: shared
struct Shared(RwLock<Policy>);

impl Shared {
    /// A clone is one reference count, so the lock is not held while a call is judged.
    fn current(&self) -> Policy {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Compiles first, so a policy with a fault never replaces one that works.
    fn reload(&self, text: &str) -> Result<(), Diagnostics> {
        let policy = Policy::compile(text)?;
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = policy;
        Ok(())
    }
}
// ANCHOR_END: shared

const WORKERS: [&str; 2] = ["builder", "releaser"];

const EDITS: [&str; 3] = [
    r#"block exec "git push""#,
    r#"pas exec "git push""#,
    r#"block exec "git push" not agent "releaser""#,
];

fn main() -> Result<(), Diagnostics> {
    let shared = &Shared(RwLock::new(Policy::compile("pass all")?));
    let workspace = &Workspace::new("/home/dev/app");
    // Only so that each edit is printed above the verdicts that follow from it.
    let step = &Barrier::new(WORKERS.len() + 1);

    thread::scope(|scope| {
        for worker in WORKERS {
            scope.spawn(move || {
                let call = Call::shell("git push", workspace).agent(worker);
                for _ in EDITS {
                    step.wait();
                    println!("    {worker}: {}", shared.current().decide(&call).verdict());
                    step.wait();
                }
            });
        }
        for text in EDITS {
            match shared.reload(text) {
                Ok(()) => println!("loaded: {text}"),
                Err(faults) => println!("kept the last policy: {faults}"),
            }
            step.wait();
            step.wait();
        }
    });
    Ok(())
}
