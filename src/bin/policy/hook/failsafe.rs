//! Makes sure that the hook answers: most harnesses run the call when a hook crashes or hangs.

use std::{
    io::{self, Write},
    panic::{self, AssertUnwindSafe},
    process,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use anyhow::{Result, anyhow};
use toolpf::{
    Guard,
    harness::{Event, Reply},
    internal::{DEADLINE, Redactor, within},
};

type MakeGuard = dyn Fn(Option<&Event>) -> Guard + Send + Sync;

pub struct Failsafe {
    /// Gives the guard that words and records a failure.
    guard: Box<MakeGuard>,
    event: OnceLock<Event>,
    is_answered: AtomicBool,
}

impl Failsafe {
    /// It lasts as long as the process, which it ends.
    pub fn new(guard: impl Fn(Option<&Event>) -> Guard + Send + Sync + 'static) -> &'static Self {
        let (event, is_answered) = Default::default();
        Box::leak(Box::new(Self { guard: Box::new(guard), event, is_answered }))
    }

    /// Sends the reply of `serve`, or a refusal if it fails, panics or runs out of time, and exits.
    pub fn answer(&'static self, serve: impl FnOnce() -> Result<Reply>) -> ! {
        let watchdog = thread::Builder::new().stack_size(256 * 1024).spawn(|| {
            thread::sleep(DEADLINE);
            let seconds = DEADLINE.as_secs();
            self.fail(&match self.event.get() {
                Some(_) => format!("the hook's deadline of {seconds} seconds passed"),
                None => format!("the payload had not ended by the deadline of {seconds} seconds"),
            })
        });
        // A panic's own report would land in the reply.
        panic::set_hook(Box::new(|_| {}));
        let started =
            watchdog.map_err(|error| anyhow!("cannot start the deadline's timer: {error}"));
        match started.and_then(|_running| caught(serve)) {
            Ok(reply) => {
                self.claim_the_answer();
                send(&reply)
            }
            Err(cause) => self.fail(&format!("{cause:#}")),
        }
    }

    /// Notes which harness to address, should the hook fail from here on.
    pub fn answering(&self, event: Event) -> &Event {
        self.event.get_or_init(|| event)
    }

    pub fn fail(&'static self, cause: &str) -> ! {
        self.claim_the_answer();
        let (event, reason) = (self.event.get(), cause.to_owned());
        // Finding the project may be the very thing that hung or panicked.
        let reply =
            within(DEADLINE / 4, move || (self.guard)(event).reply_to_failure(event, &reason));
        send(&reply.unwrap_or_else(|_| Reply::refusal(&format!("toolpf failed: {cause}"))))
    }

    /// Returns to the first caller only, so that a reply and the deadline's cannot mix.
    fn claim_the_answer(&self) {
        while self.is_answered.swap(true, Ordering::SeqCst) {
            thread::park();
        }
    }
}

fn caught(serve: impl FnOnce() -> Result<Reply>) -> Result<Reply> {
    panic::catch_unwind(AssertUnwindSafe(serve)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref().copied()).unwrap_or_default();
        // It may quote the call.
        let text: String = Redactor::new().text(text).chars().take(200).collect();
        Err(anyhow!("toolpf panicked, which is a bug: {text:?}"))
    })
}

/// Exiting at once leaves all memory for the system to free.
fn send(reply: &Reply) -> ! {
    let mut out = io::stdout().lock();
    let sent = out.write_all(reply.stdout().as_bytes()).and_then(|()| out.flush());
    let _ = io::stderr().write_all(reply.stderr().as_bytes());
    // To every harness, status 2 is a refusal.
    process::exit(if sent.is_ok() { reply.exit_code().into() } else { 2 })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_a_cause_without_the_calls_secrets() {
        let cause = super::caught(|| panic!("bad index in {}", "TOKEN=hunter2")).unwrap_err();
        assert_eq!(
            cause.to_string(),
            r#"toolpf panicked, which is a bug: "bad index in TOKEN=[withheld]""#
        );
    }
}
