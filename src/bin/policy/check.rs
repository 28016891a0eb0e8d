//! `policy check`: JSON Lines in, one decision a line out. It changes no state.

use std::{
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use toolpf::{
    Call, Context, Decision,
    harness::{Event, PayloadError},
};

use crate::{records, setup::Options};

/// Judge calls in bulk: one JSON payload a line in, one JSON decision a line out
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  policy check calls.jsonl
  echo '{"tool_name":"Bash","tool_input":{"command":"git push -f"}}' | policy check

Exits with 1 if any call is refused."#)]
pub struct Args {
    /// Payloads of any harness, or records with `tool_name` and `tool_input`
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    options: Options,
}

pub fn run(Args { file, options }: Args) -> anyhow::Result<ExitCode> {
    let project = options.project(None);
    let loaded = options.load(&project);
    let mut input = records::open(&file)?;
    let mut out = BufWriter::new(io::stdout().lock());
    let (mut line, mut any_refused) = (Vec::new(), false);
    while records::read_line(&mut input, &mut line)? {
        if !records::is_blank(&line) {
            let decision = match call_in(&line, &options, &project) {
                Ok((call, context)) => loaded.decide(&call, &context),
                Err(error) => Decision::failure(error.to_string()),
            };
            any_refused |= decision.verdict().refuses();
            writeln!(out, "{}", serde_json::to_string(&decision)?)?;
        }
        // A caller may wait for this answer before it sends the next call.
        if !input.buffer().contains(&b'\n') {
            out.flush()?;
        }
    }
    out.flush()?;
    loaded.policy()?;
    Ok(ExitCode::from(u8::from(any_refused)))
}

/// The call in a payload or record, and what to judge it with. `project` is the root unless the
/// options or the payload say otherwise.
pub fn call_in(
    payload: &[u8],
    options: &Options,
    project: &Path,
) -> Result<(Call, Context<'static>), PayloadError> {
    let event = Event::parse(payload)?;
    let root = options.root(event.root().or(Some(project)), event.cwd());
    let call = event.call(&options.workspace_at(&root))?;
    let options = Options { no_host: options.no_host || event.is_remote(), ..options.clone() };
    Ok((call, options.context(&root.join(event.cwd().unwrap_or(&root)))))
}
