//! The cycle as a hook goes through it: a harness's event in, its reply out.

use std::borrow::Cow;

use super::{
    after,
    handle::Guard,
    judgement::Judgement,
    request::{Request, names_of},
};
use crate::{
    call::{Call, Workspace},
    harness::{Answer, Event, PayloadError, Reply, Stage},
    session::Outcome,
    verdict::Verdict,
};

impl Guard {
    /// Does all that `policy hook` does with an event, before a call or after it.
    ///
    /// ```no_run
    /// use toolpf::{Guard, harness::{Event, Reply}};
    ///
    /// fn hook(payload: &[u8]) -> Reply {
    ///     match Event::parse(payload) {
    ///         Ok(event) => Guard::for_event(&event).fact("team", "web").build().reply(&event),
    ///         // Most harnesses run the call if their hook fails, so an error must refuse it.
    ///         Err(cause) => Reply::refusal(&cause.to_string()),
    ///     }
    /// }
    /// ```
    pub fn reply(&self, event: &Event) -> Reply {
        match event.stage() {
            Stage::Before => {
                let request = Request::of(event, &self.workspace_of(event));
                event.reply(answer(&self.where_it_runs(event).judge(request)))
            }
            Stage::After(outcome) => match self.finish(event, outcome) {
                Ok(warning) => event.reply(warning.as_deref().map_or(Answer::Pass, Answer::Warn)),
                Err(cause) => self.reply_to_failure(Some(event), &format!("{cause:#}")),
            },
            Stage::Other => event.reply(Answer::Pass),
        }
    }

    fn finish(&self, event: &Event, outcome: Outcome) -> anyhow::Result<Option<String>> {
        let store = self.store().ok().filter(|store| !store.is_unused());
        let Some(store) = store.filter(|_| !event.is_review_only()) else { return Ok(None) };
        let names = names_of(event, self.workspace().root(), self.settings.rules.file());
        // Codex tells how a command ended only in its transcript.
        after::finish(store, &names, outcome, || {
            let mut event = event.clone();
            event.settle();
            if let Stage::After(settled) = event.stage() { settled } else { outcome }
        })
    }

    fn workspace_of(&self, event: &Event) -> Workspace {
        self.workspace_for(event.root(), event.cwd())
    }

    /// This machine's files say nothing of a tool that acts on another.
    fn where_it_runs(&self, event: &Event) -> Cow<'_, Self> {
        match event.is_remote() {
            true => Cow::Owned(Self { host: None, ..self.clone() }),
            false => Cow::Borrowed(self),
        }
    }
}

// What `policy` needs beside the above. This is not part of the stable API.
#[doc(hidden)]
impl Guard {
    /// The call in a payload or record, and the guard to judge it with.
    pub fn read(&self, payload: &[u8]) -> Result<(Call, Cow<'_, Self>), PayloadError> {
        let event = Event::parse(payload)?;
        Ok((event.call(&self.workspace_of(&event))?, self.where_it_runs(&event)))
    }

    /// The reply of a hook that failed, perhaps before it knew which harness is asking.
    pub fn reply_to_failure(&self, event: Option<&Event>, cause: &str) -> Reply {
        if let Some(event) = event.filter(|event| event.stage() != Stage::Before) {
            // It is too late to refuse, but the failure must not go unseen.
            let lost = format!("toolpf did not record how this call ended: {cause}");
            return event.reply(Answer::Warn(&lost));
        }
        let judgement = self.fail(cause);
        match event {
            Some(event) => event.reply(answer(&judgement)),
            None if judgement.verdict.refuses() => Reply::refusal(&judgement.message),
            // No form of warning suits every harness.
            None => Reply::remark(&judgement.message),
        }
    }
}

fn answer(judgement: &Judgement) -> Answer<'_> {
    match judgement.verdict {
        Verdict::Pass if judgement.is_granted() => Answer::Grant,
        Verdict::Pass => Answer::Pass,
        Verdict::Warn => Answer::Warn(&judgement.message),
        Verdict::Ask => Answer::Ask(&judgement.message),
        Verdict::Block => Answer::Block(&judgement.message),
    }
}
