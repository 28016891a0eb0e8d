//! Guards the tools of an [rmcp](https://docs.rs/rmcp) server with a toolpf policy.
//!
//! The guard knows no tool: the policy says what each one does, with `describe tool`.

mod ask;

use std::sync::{Mutex, MutexGuard, PoisonError};

use rmcp::{
    RoleServer,
    model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock},
    service::RequestContext,
};
use toolpf::{Call, Context, Machine, Outcome, Policy, Session, ToolClass, Verdict, Workspace};

use crate::ask::{Answer, ask};

/// A policy and one client's session. A server's `call_tool` hands each request to [`Guard::call`].
#[derive(Debug)]
pub struct Guard {
    policy: Policy,
    workspace: Workspace,
    session: Mutex<Session>,
}

impl Guard {
    /// A guard for tools whose relative paths start at the root of `workspace`.
    pub fn new(policy: Policy, workspace: Workspace) -> Self {
        Self { policy, workspace, session: Mutex::default() }
    }

    // ANCHOR: call
    /// Runs `tool` if the policy, or the person that it asks, allows `request`.
    pub async fn call(
        &self,
        request: CallToolRequestParams,
        client: &RequestContext<RoleServer>,
        tool: impl AsyncFnOnce(CallToolRequestParams) -> CallToolResult,
    ) -> CallToolResponse {
        let input = request.arguments.clone().unwrap_or_default().into();
        let call = Call::new(&request.name, &self.workspace).class(ToolClass::Mcp).input(input);
        let mut decision =
            self.policy.decide_with(&call, &Context::new().host(&Machine).session(&self.session()));

        let allowed = match decision.verdict() {
            Verdict::Pass | Verdict::Warn => true,
            Verdict::Block => false,
            Verdict::Ask => match ask(decision.objections(), &request, client).await {
                Answer::Yes => true,
                Answer::No => {
                    decision = decision.declined();
                    false
                }
                Answer::Nobody => false,
                Answer::Later(question) => return question.into(),
            },
        };
        let message = ContentBlock::text(decision.to_string());
        if !allowed {
            self.session().apply(decision.updates(), Outcome::Refused);
            // A result, which the model reads; a protocol error may never reach it.
            return CallToolResult::error(vec![message]).into();
        }

        let updates = self.session().start(decision.updates());
        let mut result = tool(request).await;
        let failed = result.is_error == Some(true);
        self.session().apply(&updates, if failed { Outcome::Failed } else { Outcome::Succeeded });
        if decision.verdict() == Verdict::Warn {
            result.content.push(message);
        }
        result.into()
    }
    // ANCHOR_END: call

    fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
