//! `policy hook`: one payload in, the harness's reply out.

mod failsafe;

use std::{
    ffi::OsString,
    io::{self, Read},
    mem::ManuallyDrop,
    process::ExitCode,
};

use toolpf::{
    Guard,
    harness::{Event, Reply},
};

use self::failsafe::Failsafe;
use crate::setup::Options;

/// Answer one tool call from an agent's harness (`policy install` sets this up)
///
/// Reads the harness's payload on standard input and replies as that harness expects. Whatever
/// goes wrong, the call is refused with the cause.
#[derive(clap::Args, Clone, Default)]
#[command(after_help = "Examples:
  policy hook < payload.json
  policy hook --shadow --policy std:default < payload.json")]
pub struct Args {
    /// Only record refusals, and let the calls run; so does TOOLPF_MODE=shadow in your own shell
    #[arg(long)]
    pub shadow: bool,
    #[command(flatten)]
    pub options: Options,
}

pub fn run(args: Args) -> ! {
    let for_failure = args.clone();
    let failsafe = Failsafe::new(move |event| for_failure.guard(event));
    failsafe.answer(|| args.serve(failsafe))
}

/// Refuses the call, in a way that every harness honours, and exits.
pub fn refuse(cause: &str) -> ExitCode {
    Failsafe::new(|event| Args::default().guard(event)).fail(cause)
}

impl Args {
    /// The options that hooks are usually registered with. `None` leaves any others to the parser.
    pub fn usual(words: &[OsString]) -> Option<Self> {
        let (mut args, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            let slot = match word.to_str()? {
                "--shadow" if !args.shadow => {
                    args.shadow = true;
                    continue;
                }
                "--root" => &mut args.options.root,
                "--policy" => &mut args.options.policy,
                _ => return None,
            };
            let value =
                words.next()?.to_str().filter(|it| !it.is_empty() && !it.starts_with('-'))?;
            if slot.replace(value.into()).is_some() {
                return None;
            }
        }
        Some(args)
    }

    fn serve(&self, failsafe: &Failsafe) -> anyhow::Result<Reply> {
        let mut payload = Vec::with_capacity(1024);
        // One byte over the limit is enough for the parser to refuse it.
        (io::stdin().lock().take(Event::MAX_BYTES as u64 + 1).read_to_end(&mut payload))
            .map_err(|error| anyhow::anyhow!("cannot read the payload: {error}"))?;
        let event = Event::parse(&payload).inspect_err(|_| {
            // A call that has already run must not be answered, or recorded, as refused.
            Event::salvage(&payload).map(|event| failsafe.answering(event));
        })?;
        let event = failsafe.answering(event);
        // Exit frees the policy faster than dropping it would.
        Ok(ManuallyDrop::new(self.guard(Some(event))).reply(event))
    }

    /// With no deadline of its own, since the failsafe's also covers reading the payload.
    fn guard(&self, event: Option<&Event>) -> Guard {
        let builder = self.options.apply(Guard::for_hook(event)).deadline(None);
        if self.shadow { builder.shadow(true) } else { builder }.build()
    }
}
