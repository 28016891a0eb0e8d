//! Puts a question to the person behind an MCP client, as an elicitation.

use std::collections::BTreeMap;

use rmcp::{
    RoleServer,
    model::{
        CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitationAction,
        ElicitationSchema, InputRequest, InputRequiredResult, ProtocolVersion,
    },
    service::RequestContext,
};

const KEY: &str = "toolpf-approval";

pub(crate) enum Answer {
    Yes,
    No,
    /// The client cannot ask, or failed to.
    Nobody,
    /// Reply with this. The client will ask, then repeat the call with the answer.
    Later(InputRequiredResult),
}

/// The client is trusted to relay the answer: the model writes only a call's name and arguments.
pub(crate) async fn ask(
    question: String,
    request: &CallToolRequestParams,
    client: &RequestContext<RoleServer>,
) -> Answer {
    let elicitation = client.client_capabilities().and_then(|can| can.elicitation);
    if !elicitation.is_some_and(|modes| modes.supports_form()) {
        return Answer::Nobody;
    }
    let form = ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: question.clone(),
        requested_schema: ElicitationSchema::new(BTreeMap::new()),
    };

    // Until this version a server made a request of its own; since then it replies with one.
    if client.protocol_version() < Some(ProtocolVersion::V_2026_07_28) {
        return match client.peer.create_elicitation(form).await {
            Ok(reply) if reply.action == ElicitationAction::Accept => Answer::Yes,
            Ok(_) => Answer::No,
            Err(_) => Answer::Nobody,
        };
    }

    // The question travels with its answer, so that a yes to one is not taken for another.
    let replies = request.input_responses.as_ref();
    let replies = replies.filter(|_| request.request_state.as_ref() == Some(&question));
    match replies.and_then(|replies| replies.get(KEY)) {
        Some(reply) if reply["action"] == "accept" => Answer::Yes,
        Some(_) => Answer::No,
        None => {
            let form = (KEY.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form)));
            Answer::Later(InputRequiredResult::new(Some([form].into()), Some(question)))
        }
    }
}
