//! `policy`: write, check and enforce a ruleset for AI agents' tool calls.

mod approve;
mod check;
mod doctor;
mod explain;
mod fmt;
mod hook;
mod import;
mod init;
mod install;
mod lint;
mod log;
mod output;
mod project;
mod records;
mod replay;
mod setup;
mod state;
mod table;
mod test;

use std::{
    io::{self, ErrorKind, Write},
    process::ExitCode,
};

use clap::Parser;

/// A firewall for AI agents' tool calls
#[derive(Parser)]
#[command(name = "policy", version)]
enum Command {
    Explain(explain::Args),
    Check(check::Args),
    Lint(lint::Args),
    Test(test::Args),
    Fmt(fmt::Args),
    Table(table::Args),
    Init(init::Args),
    Install(install::Args),
    Doctor(doctor::Args),
    Import(import::Args),
    Hook(hook::Args),
    Approve(approve::Args),
    Log(log::Args),
    Replay(replay::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Explain(args) => explain::run(args),
        Command::Check(args) => check::run(args),
        Command::Lint(args) => lint::run(args),
        Command::Test(args) => test::run(args),
        Command::Fmt(args) => fmt::run(args),
        Command::Table(args) => table::run(args),
        Command::Init(args) => init::run(args),
        Command::Install(args) => install::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Import(args) => import::run(args),
        Command::Hook(args) => hook::run(args),
        Command::Approve(args) => approve::run(args),
        Command::Log(args) => log::run(args),
        Command::Replay(args) => replay::run(args),
    };
    outcome.unwrap_or_else(|error| {
        report(&error);
        ExitCode::from(2)
    })
}

fn report(error: &anyhow::Error) {
    let text = match (error.downcast_ref::<toolpf::Diagnostics>(), error.downcast_ref::<io::Error>()) {
        (Some(faults), _) => faults.render(output::takes_colour(&io::stderr())),
        // The reader has seen enough, as in `policy table | head`.
        (_, Some(error)) if error.kind() == ErrorKind::BrokenPipe => return,
        _ => format!("error: {error:#}"),
    };
    let _ = writeln!(io::stderr(), "{}", text.trim_end());
}
