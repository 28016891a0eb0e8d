//! Bounds the wait for work that may hang, such as on a disk, a lock or a host.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

/// Well within the time that `policy install` asks a harness to wait.
pub const USUAL: Duration = Duration::from_secs(7);

/// What `work` gives, or why it gave nothing in time. Late work is left to end by itself.
pub fn within<T: Send + 'static>(
    limit: Duration,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, String> {
    let (sender, receiver) = mpsc::sync_channel(1);
    (thread::Builder::new().name("toolpf".into()).spawn(move || drop(sender.send(work()))))
        .map_err(|error| format!("cannot start a thread: {error}"))?;
    receiver.recv_timeout(limit).map_err(|error| match error {
        RecvTimeoutError::Timeout => format!("the deadline of {limit:?} passed"),
        RecvTimeoutError::Disconnected => "toolpf panicked, which is a bug".into(),
    })
}
