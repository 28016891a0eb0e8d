//! Guards the tools of an [rmcp](https://docs.rs/rmcp) server with a toolpf guard.
//!
//! The guard knows no tool: the policy says what each one does, with `describe tool`.

mod ask;

use rmcp::{
    RoleServer,
    model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock},
    service::RequestContext,
};
use toolpf::{Call, Guard, Outcome, ToolClass, Verdict};

use crate::ask::{Answer, ask};

// ANCHOR: call
/// Runs `tool` if the guard, or the person that it asks, allows `request`.
pub async fn guarded(
    guard: &Guard,
    session: &str,
    request: CallToolRequestParams,
    client: &RequestContext<RoleServer>,
    tool: impl AsyncFnOnce(CallToolRequestParams) -> CallToolResult,
) -> CallToolResponse {
    let input = request.arguments.clone().unwrap_or_default().into();
    let call = Call::new(&request.name, guard.workspace()).class(ToolClass::Mcp).input(input);
    let judgement = guard.before(&call, session);

    let refusal = match judgement.verdict() {
        Verdict::Pass | Verdict::Warn => None,
        Verdict::Block => Some(judgement.to_string()),
        Verdict::Ask => match ask(judgement.decision().objections(), &request, client).await {
            Answer::Yes => None,
            Answer::No => Some(judgement.decision().clone().declined().to_string()),
            Answer::Nobody => Some(judgement.to_string()),
            Answer::Later(question) => return question.into(),
        },
    };
    let (mut result, outcome) = match refusal {
        // A result, which the model reads; a protocol error may never reach it.
        Some(text) => (CallToolResult::error(vec![ContentBlock::text(text)]), Outcome::Refused),
        None => match tool(request).await {
            result if result.is_error == Some(true) => (result, Outcome::Failed),
            result => (result, Outcome::Succeeded),
        },
    };
    let warning = (judgement.verdict() == Verdict::Warn).then(|| judgement.to_string());
    let lost = guard.after(&judgement, outcome).err().map(|error| format!("toolpf: {error}"));
    result.content.extend(warning.into_iter().chain(lost).map(ContentBlock::text));
    result.into()
}
// ANCHOR_END: call
