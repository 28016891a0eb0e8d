//! Makes sure that the hook answers: most harnesses run the call when a hook crashes or hangs.

use std::{
    io::{self, Write},
    panic::{self, AssertUnwindSafe},
    process::{self, ExitCode},
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread,
    time::Duration,
};

use anyhow::{Result, anyhow};
use toolpf::{
    Decision, Verdict,
    harness::{Answer, Event, Reply, Stage},
};

use super::{is_shadow, shadowed};
use crate::state::{
    ledger::Ledger,
    record::{Happening, Record},
    redact::Redactor,
};

/// Well within the time that `policy install` asks a harness to wait.
const DEADLINE: Duration = Duration::from_secs(7);
/// How long a failure's record may take. The ledger may be the very thing that is stuck.
const RECORDING: Duration = Duration::from_secs(1);

static EVENT: OnceLock<Event> = OnceLock::new();
static IS_ANSWERED: AtomicBool = AtomicBool::new(false);

/// Sends the reply of `serve`, or a refusal if it fails, panics or runs out of time, and exits.
pub fn answer(serve: impl FnOnce() -> Result<Reply>) -> ! {
    let watchdog = thread::Builder::new().stack_size(256 * 1024).spawn(|| {
        thread::sleep(DEADLINE);
        let seconds = DEADLINE.as_secs();
        fail(&match EVENT.get() {
            Some(_) => format!("the hook's deadline of {seconds} seconds passed"),
            None => format!("the payload had not ended by the deadline of {seconds} seconds"),
        })
    });
    // A panic's own report would land in the reply.
    panic::set_hook(Box::new(|_| {}));
    let started = watchdog.map_err(|error| anyhow!("cannot start the deadline's timer: {error}"));
    match started.and_then(|_running| caught(serve)) {
        Ok(reply) => {
            claim_the_answer();
            send(&reply)
        }
        Err(cause) => fail(&format!("{cause:#}")),
    }
}

/// Notes which harness to address, should the hook fail from here on.
pub fn answering(event: Event) -> &'static Event {
    EVENT.get_or_init(|| event)
}

/// Refuses the call, in a way that every harness honours, and exits.
pub fn refuse(cause: &str) -> ExitCode {
    fail(cause)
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

fn fail(cause: &str) -> ! {
    claim_the_answer();
    let event = EVENT.get();
    if let Some(event) = event.filter(|event| event.stage() != Stage::Before) {
        send(&event.reply(Answer::Warn(&super::after::lost(cause))));
    }
    let message =
        format!("This call is blocked, as toolpf could not judge it: {cause}\nTell the user.");
    record(cause);
    match (event, is_shadow()) {
        (Some(event), false) => send(&event.reply(Answer::Block(&message))),
        (Some(event), true) => send(&event.reply(Answer::Warn(&shadowed(&message)))),
        (None, false) => send(&Reply::refusal(&message)),
        // No form of warning suits every harness.
        (None, true) => {
            let _ = writeln!(io::stderr(), "{}", shadowed(&message));
            process::exit(0)
        }
    }
}

/// Best effort: the reply names the cause in any case.
fn record(cause: &str) {
    let happening = if is_shadow() { Happening::Shadowed } else { Happening::Refused };
    let decision = Decision::failure(cause);
    let (done, finished) = mpsc::channel::<()>();
    let _ = thread::Builder::new().spawn(move || {
        let _held = done;
        let record = Record::new(happening, &decision, &Redactor::new())?;
        Ledger::locate()?.append(&Record { verdict: Verdict::Block, ..record })
    });
    let _ = finished.recv_timeout(RECORDING);
}

/// Returns to the first caller only, so that a reply and the deadline's cannot mix.
fn claim_the_answer() {
    while IS_ANSWERED.swap(true, Ordering::SeqCst) {
        thread::park();
    }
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
