//! A real rig agent with the hook, a scripted model, and a tool that only records its commands.

use std::{
    io,
    sync::{Arc, Mutex},
};

use rig_agent::{
    AgentBuilder, AgentHook, HookContext,
    agent::hook::{DispatchAction, DispatchEvent},
    core::{
        effect::EffectKind,
        message::{AssistantContent, Message, ToolCall, ToolFunction, UserContent},
    },
    test_utils::{MockCompletionModel, MockTurn},
    tool::{Tool, ToolContext, ToolOutput},
};
use serde_json::{Value, json};
use toolpf::Guard;
use toolpf_rig::GuardHook;

const POLICY: &str = r#"
describe tool "terminal" { exec input "command" }

ask   exec "git push"                 because "Other people build on it."
block exec "git push" flag "--force"  because "It erases commits."
warn  exec "cargo update"             because "It moves every dependency."

match exec "make" remember built on success
block exec "deploy" not seen built    because "Nothing was built."
"#;

type Log = Arc<Mutex<Vec<String>>>;

struct Terminal(Log);

impl Tool for Terminal {
    const NAME: &str = "terminal";
    type Args = Value;
    type Output = String;
    type Error = io::Error;

    fn description(&self) -> String {
        "Runs a command.".into()
    }

    fn parameters(&self) -> Value {
        json!({"type": "object", "properties": {"command": {"type": "string"}}})
    }

    async fn call(&self, _: &mut ToolContext, arguments: Value) -> io::Result<String> {
        let command = arguments["command"].as_str().unwrap_or_default();
        self.0.lock().unwrap().push(command.into());
        if command == "make broken" { Err(io::Error::other("failed")) } else { Ok("done".into()) }
    }
}

struct Run {
    /// The commands that reached the tool.
    ran: Vec<String>,
    /// The questions put to the person.
    asked: Vec<String>,
    /// What the model was told of each call.
    told: Vec<String>,
}

async fn run_after(hook: impl AgentHook + 'static, arguments: &[String], approve: bool) -> Run {
    let calls = arguments.iter().enumerate().map(|(id, arguments)| {
        let function = ToolFunction::parse(Terminal::NAME.try_into().unwrap(), arguments);
        let call = ToolCall::from_wire(format!("call-{id}"), function);
        MockTurn::from_content(AssistantContent::ToolCall(call))
    });
    let model = MockCompletionModel::from_turns(calls.chain([MockTurn::text("Finished.")]));
    let (ran, asked) = (Log::default(), Log::default());
    let questions = asked.clone();
    let person = move |question| {
        questions.lock().unwrap().push(question);
        async move { approve }
    };
    let guard = Guard::builder("/app").policy_text(POLICY).in_memory().build();
    let guard = GuardHook::new(guard, "session", person);
    let agent = AgentBuilder::new(model.clone()).tool(Terminal(ran.clone()));
    let agent = agent.add_hook(hook).add_hook(guard).build();
    agent.prompt("Ship it.").max_turns(10).run().await.unwrap();

    let history = model.requests().pop().unwrap().chat_history;
    let told = history.into_iter().filter_map(tool_result).collect();
    Run { ran: ran.lock().unwrap().clone(), asked: asked.lock().unwrap().clone(), told }
}

fn tool_result(message: Message) -> Option<String> {
    let Message::User { content } = message else { return None };
    let UserContent::ToolResult(result) = content.into_iter().next()? else { return None };
    Some(ToolOutput::content(result.content).unwrap().render())
}

async fn run(commands: &[&str], approve: bool) -> Run {
    let arguments: Vec<_> = commands.iter().map(|it| json!({"command": it}).to_string()).collect();
    run_after((), &arguments, approve).await
}

#[tokio::test]
async fn a_passed_call_runs() {
    let run = run(&["git status"], false).await;
    assert_eq!(run.ran, ["git status"]);
    assert_eq!(run.told, ["done"]);
    assert!(run.asked.is_empty());
}

#[tokio::test]
async fn a_blocked_call_does_not_run_and_the_model_sees_why() {
    let run = run(&["cd app && git push -f"], true).await;
    assert!(run.ran.is_empty() && run.asked.is_empty());
    assert!(run.told[0].contains("It erases commits."), "{:?}", run.told);
}

#[tokio::test]
async fn a_warning_follows_the_output() {
    let run = run(&["cargo update"], false).await;
    assert_eq!(run.ran, ["cargo update"]);
    let (output, warning) = run.told[0].split_once("Policy warning").unwrap();
    assert!(output.contains("done") && warning.contains("It moves every dependency."));
}

#[tokio::test]
async fn each_ask_needs_its_own_yes() {
    let approved = run(&["git push", "git push"], true).await;
    assert_eq!(approved.ran, ["git push", "git push"]);
    assert_eq!(approved.asked.len(), 2);
    assert!(approved.asked[0].contains("Other people build on it."), "{:?}", approved.asked);

    let declined = run(&["git push"], false).await;
    assert!(declined.ran.is_empty());
    assert!(declined.told[0].contains("Other people build on it."), "{:?}", declined.told);
}

#[tokio::test]
async fn the_session_counts_only_what_succeeded() {
    let run = run(&["deploy 1", "make broken", "deploy 2", "make", "deploy 3"], false).await;
    assert_eq!(run.ran, ["make broken", "make", "deploy 3"]);
}

/// rig answers a model's malformed arguments itself, but lets a hook hand on any text.
struct Truncate;

impl AgentHook for Truncate {
    async fn on_dispatch(&self, _: &HookContext, event: DispatchEvent<'_>) -> DispatchAction {
        event.tool_name().map_or(DispatchAction::proceed(), |name| {
            DispatchAction::patch(EffectKind::ToolCall { name: name.into(), args: "{".into() })
        })
    }
}

#[tokio::test]
async fn arguments_that_are_not_json_refuse() {
    let from_model = run_after((), &[r#"{"command": "git st"#.into()], true).await;
    assert!(from_model.ran.is_empty());
    assert!(from_model.told[0].contains("JSON"), "{:?}", from_model.told);

    let from_hook = run_after(Truncate, &[r#"{"command": "git status"}"#.into()], true).await;
    assert!(from_hook.ran.is_empty());
    assert_eq!(from_hook.told, ["The call was not run: its arguments are not JSON."]);
}
