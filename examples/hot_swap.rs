//! One guard shared between threads, whose policy is replaced while they run.

use std::{
    sync::{Barrier, PoisonError, RwLock},
    thread,
};

use toolpf::{Call, Diagnostics, Guard};

// ANCHOR: shared
struct Shared(RwLock<Guard>);

impl Shared {
    /// A clone is cheap, so the lock is not held while a call is judged.
    fn current(&self) -> Guard {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Sessions and approvals carry over. A policy with a fault never replaces one that works.
    fn reload(&self, text: &str) -> Result<(), Diagnostics> {
        let guard = self.current().to_builder().policy_text(text).build();
        guard.policy().map_err(Diagnostics::clone)?;
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = guard;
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

fn main() {
    let guard = Guard::builder("/home/dev/app").policy_text("pass all").in_memory().build();
    let workspace = &guard.workspace().clone();
    let shared = &Shared(RwLock::new(guard));
    // Only so that each edit is printed above the verdicts that follow from it.
    let step = &Barrier::new(WORKERS.len() + 1);

    thread::scope(|scope| {
        for worker in WORKERS {
            scope.spawn(move || {
                let call = Call::shell("git push", workspace).agent(worker);
                for _ in EDITS {
                    step.wait();
                    println!("    {worker}: {}", shared.current().before(&call, worker).verdict());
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
}
