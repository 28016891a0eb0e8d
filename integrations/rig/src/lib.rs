//! A [rig](https://docs.rs/rig-agent) hook that puts each tool call to a toolpf guard.
//!
//! The hook knows no tool: the policy says what each one does, with `describe tool`.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use rig_agent::{
    agent::hook::{
        AgentHook, DispatchAction, DispatchEvent, HookContext, OutcomeAction, OutcomeEvent,
    },
    core::{effect::EffectId, message::ToolResultContent},
    tool::ToolOutput,
};
use toolpf::{Call, Guard, Judgement, Outcome, Verdict};

/// The hook, for one session. Add it last: a later hook could change a call after it is judged.
pub struct GuardHook<Ask> {
    guard: Guard,
    session: String,
    ask: Ask,
    running: Mutex<HashMap<EffectId, Judgement>>,
}

impl<Ask> GuardHook<Ask> {
    /// rig has no prompt of its own, so `ask` puts a question to a person; `true` approves.
    pub fn new<Answer>(guard: Guard, session: impl Into<String>, ask: Ask) -> Self
    where
        Ask: Fn(String) -> Answer,
    {
        Self { guard, session: session.into(), ask, running: Mutex::default() }
    }

    fn running(&self) -> MutexGuard<'_, HashMap<EffectId, Judgement>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the model must be told if the call's end could not be recorded.
    fn end(&self, judgement: &Judgement, outcome: Outcome) -> Option<String> {
        let error = self.guard.after(judgement, outcome).err()?;
        Some(format!("toolpf did not record how this call ended: {error}"))
    }
}

impl<Ask, Answer> AgentHook for GuardHook<Ask>
where
    Ask: Fn(String) -> Answer + Send + Sync,
    Answer: Future<Output = bool> + Send,
{
    // ANCHOR: dispatch
    async fn on_dispatch(&self, _: &HookContext, event: DispatchEvent<'_>) -> DispatchAction {
        let (Some(tool), Some(arguments)) = (event.tool_name(), event.tool_args()) else {
            return DispatchAction::proceed();
        };
        let Ok(input) = serde_json::from_str(arguments) else {
            return DispatchAction::skip("The call was not run: its arguments are not JSON.");
        };
        let call = Call::new(tool, self.guard.workspace()).harness("rig").input(input);
        let judgement = self.guard.before(&call, &self.session);
        match judgement.verdict() {
            Verdict::Block => return DispatchAction::skip(judgement.to_string()),
            Verdict::Ask if !(self.ask)(judgement.decision().objections()).await => {
                let lost = self.end(&judgement, Outcome::Refused);
                let declined = judgement.decision().clone().declined().to_string();
                return DispatchAction::skip(lost.into_iter().fold(declined, |a, b| a + "\n" + &b));
            }
            _ => self.running().insert(event.id, judgement),
        };
        DispatchAction::proceed()
    }
    // ANCHOR_END: dispatch

    async fn on_outcome(&self, _: &HookContext, event: OutcomeEvent<'_>) -> OutcomeAction {
        let Some(judgement) = self.running().remove(&event.id) else {
            return OutcomeAction::proceed();
        };
        let result = event.tool_result();
        let succeeded = result.is_some_and(|result| result.is_success());
        let lost =
            self.end(&judgement, if succeeded { Outcome::Succeeded } else { Outcome::Failed });
        let warning = (judgement.verdict() == Verdict::Warn).then(|| judgement.to_string());
        let notes: Vec<_> = warning.into_iter().chain(lost).map(ToolResultContent::text).collect();

        let Some(result) = result.filter(|_| !notes.is_empty()) else {
            return OutcomeAction::proceed();
        };
        let mut content = result.output().as_content().to_vec();
        content.extend(notes);
        ToolOutput::content(content).map_or(OutcomeAction::proceed(), |output| {
            OutcomeAction::rewrite_tool_output(&event, output)
        })
    }
}
