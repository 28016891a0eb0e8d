//! A [rig](https://docs.rs/rig-agent) hook that puts each tool call to a toolpf policy.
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
use toolpf::{Call, Context, Machine, Outcome, Policy, Session, Updates, Verdict, Workspace};

/// The hook, for one session. Add it last: a later hook could change a call after it is judged.
pub struct Guard<Ask> {
    policy: Policy,
    workspace: Workspace,
    ask: Ask,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    session: Session,
    running: HashMap<EffectId, Running>,
}

/// What is left to do when a call ends.
struct Running {
    updates: Updates,
    warning: Option<String>,
}

impl<Ask> Guard<Ask> {
    /// rig has no prompt of its own, so `ask` puts a question to a person; `true` approves.
    pub fn new<Answer>(policy: Policy, workspace: Workspace, ask: Ask) -> Self
    where
        Ask: Fn(String) -> Answer,
    {
        Self { policy, workspace, ask, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<Ask, Answer> AgentHook for Guard<Ask>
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
        let call = Call::new(tool, &self.workspace).harness("rig").input(input);
        let mut decision = self
            .policy
            .decide_with(&call, &Context::new().host(&Machine).session(&self.state().session));

        if decision.verdict() == Verdict::Ask {
            let question = decision.objections();
            if !(self.ask)(question).await {
                decision = decision.declined();
            }
        }
        let mut state = self.state();
        if decision.verdict() == Verdict::Block {
            state.session.apply(decision.updates(), Outcome::Refused);
            return DispatchAction::skip(decision.to_string());
        }
        let updates = state.session.start(decision.updates());
        let warning = (decision.verdict() == Verdict::Warn).then(|| decision.to_string());
        state.running.insert(event.id, Running { updates, warning });
        DispatchAction::proceed()
    }
    // ANCHOR_END: dispatch

    async fn on_outcome(&self, _: &HookContext, event: OutcomeEvent<'_>) -> OutcomeAction {
        let mut state = self.state();
        let Some(Running { updates, warning }) = state.running.remove(&event.id) else {
            return OutcomeAction::proceed();
        };
        let result = event.tool_result();
        let succeeded = result.is_some_and(|result| result.is_success());
        state.session.apply(&updates, if succeeded { Outcome::Succeeded } else { Outcome::Failed });

        let (Some(result), Some(warning)) = (result, warning) else {
            return OutcomeAction::proceed();
        };
        let mut content = result.output().as_content().to_vec();
        content.push(ToolResultContent::text(warning));
        ToolOutput::content(content).map_or(OutcomeAction::proceed(), |output| {
            OutcomeAction::rewrite_tool_output(&event, output)
        })
    }
}
