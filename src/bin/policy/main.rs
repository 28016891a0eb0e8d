//! `policy`: write, check and enforce a ruleset for AI agents' tool calls.

mod approve;
mod check;
mod completions;
mod diff;
mod doctor;
mod draft;
mod explain;
mod fmt;
mod history;
mod hook;
mod import;
mod init;
mod install;
mod lint;
mod log;
mod lsp;
mod mcp;
mod output;
mod records;
mod replay;
mod setup;
mod table;
mod test;
mod trust;

use std::{
    env,
    ffi::OsString,
    io::{self, ErrorKind, Write},
    process::ExitCode,
};

use clap::{CommandFactory, Parser};

/// A firewall for AI agents' tool calls
#[derive(Parser)]
#[command(
    name = "policy",
    version,
    after_help = "Examples:
  policy explain 'git push --force'   see which rule decides a command
  policy init                         write a policy.pf for this project
  policy install claude               have Claude Code ask it before every tool call

Exit status: 0 fine, 1 findings or a refusal, 2 could not run."
)]
enum Command {
    Explain(explain::Args),
    Check(check::Args),
    Lint(lint::Args),
    Test(test::Args),
    Diff(diff::Args),
    Fmt(fmt::Args),
    Table(table::Args),
    Init(init::Args),
    Install(install::Args),
    Doctor(doctor::Args),
    Import(import::Args),
    Hook(hook::Args),
    Mcp(mcp::Args),
    Approve(approve::Args),
    Trust(trust::Args),
    Log(log::Args),
    Replay(replay::Args),
    Draft(draft::Args),
    Lsp(lsp::Args),
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().collect();
    let is_hook = arguments.get(1).is_some_and(|command| command == "hook");
    // Before every tool call, building the parser would cost a good part of the whole run.
    if is_hook && let Some(args) = hook::Args::usual(&arguments[2..]) {
        hook::run(args)
    }
    parse(arguments, is_hook).map_or_else(|status| status, run)
}

/// Out of line, so that the hook touches none of its code or stack.
#[inline(never)]
fn run(command: Command) -> ExitCode {
    let outcome = match command {
        Command::Explain(args) => explain::run(args),
        Command::Check(args) => check::run(args),
        Command::Lint(args) => lint::run(args),
        Command::Test(args) => test::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Fmt(args) => fmt::run(args),
        Command::Table(args) => table::run(args),
        Command::Init(args) => init::run(args),
        Command::Install(args) => install::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Import(args) => import::run(args),
        Command::Hook(args) => hook::run(args),
        Command::Mcp(args) => mcp::run(args),
        Command::Lsp(args) => lsp::run(args),
        Command::Approve(args) => approve::run(args),
        Command::Trust(args) => trust::run(args),
        Command::Log(args) => log::run(args),
        Command::Replay(args) => replay::run(args),
        Command::Draft(args) => draft::run(args),
        Command::Completions(args) => completions::run(args, Command::command()),
    };
    outcome.unwrap_or_else(|error| {
        report(&error);
        ExitCode::from(2)
    })
}

#[inline(never)]
fn parse(arguments: Vec<OsString>, is_hook: bool) -> Result<Command, ExitCode> {
    Command::try_parse_from(arguments).map_err(|error| {
        if !(is_hook && error.use_stderr()) {
            error.exit()
        }
        // A usage error alone would let the call through in some harnesses.
        let complaint = error.to_string();
        let complaint = complaint.lines().next().unwrap_or_default().trim_start_matches("error: ");
        hook::refuse(&format!("`policy hook` is registered wrongly: {complaint}"))
    })
}

fn report(error: &anyhow::Error) {
    let text =
        match (error.downcast_ref::<toolpf::Diagnostics>(), error.downcast_ref::<io::Error>()) {
            (Some(faults), _) => faults.render(output::takes_colour(&io::stderr())),
            // The reader has seen enough, as in `policy table | head`.
            (_, Some(error)) if error.kind() == ErrorKind::BrokenPipe => return,
            _ => format!("error: {error:#}"),
        };
    let _ = writeln!(io::stderr(), "{}", text.trim_end());
}
