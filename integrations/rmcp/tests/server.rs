//! A guarded server, whose one tool only records its statements, and a client in the same process.

use std::sync::{Arc, Mutex};

use rmcp::{
    ClientHandler, ErrorData, RoleClient, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ClientCapabilities, ClientConfig,
        ContentBlock, ElicitRequestParams, ElicitResult, ElicitationAction, ProtocolVersion,
        ServerCapabilities, ServerConfig,
    },
    service::{ClientLifecycleMode, ClientServiceExt, RequestContext},
};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use toolpf::Guard;
use toolpf_rmcp::guarded;

const POLICY: &str = r#"
describe tool "query" { sql input "sql" }

block sql "DROP"    because "A dropped table cannot be brought back."
ask   sql "DELETE"  because "These rows are customers' data."
warn  sql "UPDATE"  because "A migration is the better way."

match sql "BEGIN" remember transaction on success
block sql "ALTER" not seen transaction  because "It could not be rolled back."
"#;

type Log = Arc<Mutex<Vec<String>>>;

struct Database {
    guard: Guard,
    ran: Log,
}

impl Database {
    fn query(&self, request: &CallToolRequestParams) -> CallToolResult {
        let sql = request.arguments.as_ref().and_then(|arguments| arguments.get("sql")?.as_str());
        self.ran.lock().unwrap().push(sql.unwrap_or_default().into());
        match sql {
            Some("BEGIN badly") => CallToolResult::error(vec![ContentBlock::text("failed")]),
            _ => CallToolResult::success(vec![ContentBlock::text("done")]),
        }
    }
}

impl ServerHandler for Database {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    // ANCHOR: server
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        client: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = async |request| self.query(&request);
        Ok(guarded(&self.guard, "session", request, &client, tool).await)
    }
    // ANCHOR_END: server
}

/// Starts a server. Returns the client's end of its pipe, and the statements that reach the tool.
fn serve() -> (DuplexStream, Log) {
    let (near, far) = tokio::io::duplex(1 << 16);
    let ran = Log::default();
    let guard = Guard::builder("/app").policy_text(POLICY).in_memory().build();
    let server = Database { guard, ran: ran.clone() };
    tokio::spawn(async { server.serve(far).await.unwrap().waiting().await });
    (near, ran)
}

struct Client {
    /// `None` is a client that cannot ask.
    answer: Option<ElicitationAction>,
    asked: Log,
}

impl ClientHandler for Client {
    fn get_info(&self) -> ClientConfig {
        let mut info = ClientConfig::default();
        info.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        if self.answer.is_some() {
            info.capabilities = ClientCapabilities::builder().enable_elicitation().build();
        }
        info
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        if let ElicitRequestParams::FormElicitationParams { message, .. } = request {
            self.asked.lock().unwrap().push(message);
        }
        Ok(ElicitResult::new(self.answer.clone().unwrap()))
    }
}

#[derive(Debug, PartialEq)]
struct Run {
    ran: Vec<String>,
    asked: Vec<String>,
    /// Each call's text, or its error's.
    told: Vec<Result<String, String>>,
}

/// Sends `statements` in the current protocol and in the one before, which must agree.
async fn run(statements: &[&str], answer: Option<ElicitationAction>) -> Run {
    let discover =
        ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    let current = run_in(discover, statements, answer.clone()).await;
    assert_eq!(current, run_in(ClientLifecycleMode::Initialize, statements, answer).await);
    current
}

async fn run_in(
    lifecycle: ClientLifecycleMode,
    statements: &[&str],
    answer: Option<ElicitationAction>,
) -> Run {
    let (pipe, ran) = serve();
    let asked = Log::default();
    let client = Client { answer, asked: asked.clone() };
    let client = client.serve_with_lifecycle(pipe, lifecycle).await.unwrap();
    let mut told = Vec::new();
    for sql in statements {
        let request = CallToolRequestParams::new("query").with_arguments(arguments(sql));
        let result = client.call_tool(request).await.unwrap();
        let blocks = result.content.iter().map(|block| block.as_text().unwrap().text.as_str());
        let text = blocks.collect::<Vec<_>>().join("\n");
        told.push(if result.is_error == Some(true) { Err(text) } else { Ok(text) });
    }
    Run { ran: ran.lock().unwrap().clone(), asked: asked.lock().unwrap().clone(), told }
}

fn arguments(sql: &str) -> serde_json::Map<String, Value> {
    [("sql".into(), sql.into())].into_iter().collect()
}

#[tokio::test]
async fn a_passed_call_runs() {
    let run = run(&["SELECT 'DROP TABLE users'"], None).await;
    assert_eq!(run.ran, ["SELECT 'DROP TABLE users'"]);
    assert_eq!(run.told, [Ok("done".into())]);
}

#[tokio::test]
async fn a_blocked_call_does_not_run_and_the_model_sees_why() {
    let run = run(&["SELECT 1; drop table users"], Some(ElicitationAction::Accept)).await;
    assert!(run.ran.is_empty() && run.asked.is_empty(), "{run:?}");
    assert!(run.told[0].as_ref().unwrap_err().contains("cannot be brought back"), "{run:?}");
}

#[tokio::test]
async fn a_warning_follows_the_output() {
    let run = run(&["UPDATE users SET age = 1"], None).await;
    let told = run.told[0].as_ref().unwrap();
    assert!(told.starts_with("done\n") && told.contains("A migration is"), "{told}");
}

#[tokio::test]
async fn each_ask_needs_its_own_yes() {
    let statements = ["DELETE FROM users"; 2];
    let approved = run(&statements, Some(ElicitationAction::Accept)).await;
    assert_eq!(approved.ran, statements);
    assert_eq!(approved.asked.len(), 2);
    assert!(approved.asked[0].contains("customers' data"), "{approved:?}");

    for answer in [Some(ElicitationAction::Decline), Some(ElicitationAction::Cancel), None] {
        let run = run(&statements, answer).await;
        assert!(run.ran.is_empty(), "{run:?}");
        assert!(run.told[0].as_ref().unwrap_err().contains("customers' data"), "{run:?}");
    }
}

#[tokio::test]
async fn the_session_counts_only_what_succeeded() {
    let run = run(&["ALTER a", "BEGIN badly", "ALTER b", "BEGIN", "ALTER c"], None).await;
    assert_eq!(run.ran, ["BEGIN badly", "BEGIN", "ALTER c"]);
}

/// rmcp's client cannot send these, so the test speaks JSON-RPC itself.
#[tokio::test]
async fn arguments_that_are_not_json_refuse() {
    let (pipe, ran) = serve();
    let mut pipe = BufReader::new(pipe);
    let mut send = async |method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        pipe.write_all(format!("{request}\n").as_bytes()).await.unwrap();
        let mut line = String::new();
        pipe.read_line(&mut line).await.unwrap();
        serde_json::from_str::<Value>(&line).unwrap()
    };
    send("initialize", json!(Client { answer: None, asked: Log::default() }.get_info())).await;

    let reply = send("tools/call", json!({"name": "query", "arguments": "{\"sql\": \"SEL"})).await;
    assert!(reply["error"].is_object(), "{reply}");
    send("tools/call", json!({"name": "query", "arguments": arguments("SELECT 1")})).await;
    assert_eq!(*ran.lock().unwrap(), ["SELECT 1"]);
}
