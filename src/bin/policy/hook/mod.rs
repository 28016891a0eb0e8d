//! `policy hook`: one payload in, the harness's reply out.
//!
//! This runs before every tool call. A call that simply passes reads no state and hashes nothing.

mod after;
mod before;
mod failsafe;

use std::{
    env,
    io::{self, Read},
    path::PathBuf,
    process::ExitCode,
};

use toolpf::harness::{Answer, Event, Harness, Reply, Stage};

use crate::{
    setup::Options,
    state::{delivery::Delivery, digest},
};
pub use failsafe::refuse;

/// Answer one tool call from an agent's harness (`policy install` sets this up)
///
/// Reads the harness's payload on standard input and replies as that harness expects. Whatever
/// goes wrong, the call is refused with the cause.
///
/// With TOOLPF_MODE=shadow in the hook's own environment, refusals become warnings.
#[derive(clap::Args, Default)]
#[command(after_help = "Examples:
  policy hook < payload.json
  TOOLPF_MODE=shadow policy hook --policy std:default < payload.json")]
pub struct Args {
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    failsafe::answer(|| serve(&args.options))
}

fn serve(options: &Options) -> anyhow::Result<Reply> {
    let mut payload = Vec::with_capacity(16 * 1024);
    // One byte over the limit is enough for the parser to refuse it.
    (io::stdin().lock().take(Event::MAX_BYTES as u64 + 1).read_to_end(&mut payload))
        .map_err(|error| anyhow::anyhow!("cannot read the payload: {error}"))?;
    let event = failsafe::answering(Event::parse(&payload)?);
    let hook = Hook { options, event };
    Ok(match event.stage() {
        Stage::Before => before::reply(&hook),
        Stage::After(outcome) => after::reply(&hook, outcome),
        _ => event.reply(Answer::Pass),
    })
}

/// One run of the hook.
struct Hook<'a> {
    options: &'a Options,
    event: &'a Event,
}

impl Hook<'_> {
    /// The project. The call's own `cwd` has no say, since the agent moves that.
    fn project(&self) -> PathBuf {
        // A harness started from another inherits the other's variable, so each has only its own.
        let variable = match self.event.harness() {
            Harness::Claude => Some("CLAUDE_PROJECT_DIR"),
            Harness::Gemini => Some("GEMINI_PROJECT_DIR"),
            Harness::Copilot => Some("COPILOT_PROJECT_DIR"),
            Harness::Cursor => Some("CURSOR_PROJECT_DIR"),
            _ => None,
        };
        let given = variable.and_then(env::var_os);
        let given = given.filter(|folder| !folder.is_empty()).map(PathBuf::from);
        self.options.project(given.as_deref().or(self.event.root()))
    }

    /// Names the session. Hooks with different policies keep their counters apart.
    fn session(&self) -> String {
        let policy = self.options.policy.as_deref().map(|path| path.to_string_lossy());
        let unnamed = || self.project().to_string_lossy().into_owned().into();
        let id = self.event.session().map_or_else(unnamed, std::borrow::Cow::from);
        digest([&*id, &*policy.unwrap_or_default()])
    }

    fn delivery(&self, session: &str) -> Delivery {
        let event = self.event;
        let folder = event.cwd().map(|folder| folder.to_string_lossy()).unwrap_or_default();
        Delivery {
            key: digest([session, &folder, &event.identity()]),
            channel: event.channel().to_owned(),
            id: event.call_id().map(str::to_owned),
            stamp: event.timestamp().map(str::to_owned),
            parent: event.parent_call_id().map(str::to_owned),
        }
    }
}

/// Whether refusals are to be warnings. Any other value enforces: a typo must not disarm the hook.
fn is_shadow() -> bool {
    env::var_os("TOOLPF_MODE").is_some_and(|mode| mode == "shadow")
}

fn shadowed(refusal: &str) -> String {
    format!(
        "toolpf is in shadow mode, so this call was let through. It would have been refused:\n{refusal}"
    )
}
