//! `policy check`: JSON Lines in, one decision a line out. It changes no state.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use toolpf::Decision;

use crate::{
    records,
    setup::{self, Options},
};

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
    let guard = options.guard();
    let mut input = records::open(&file)?;
    let mut out = BufWriter::new(io::stdout().lock());
    let (mut line, mut any_refused) = (Vec::new(), false);
    while records::read_line(&mut input, &mut line)? {
        if !records::is_blank(&line) {
            let decision = match guard.read(&line) {
                Ok((call, guard)) => guard.decide(&call),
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
    setup::policy(&guard)?;
    Ok(ExitCode::from(u8::from(any_refused)))
}
