//! `policy import`: a harness's native permission rules, printed as a policy.
//!
//! One file reads each format into [`entry::Entry`] values, weakest first, and `render` prints them.

mod claude;
mod codex;
mod command;
mod entry;
mod gemini;
mod json;
mod opencode;
mod render;
mod shape;
mod starlark;
mod wildcard;

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};
use toolpf::Verdict;

use self::entry::Import;
use crate::output::escaped;

/// Bytes in one settings file.
const FILE_BYTES: u64 = 1024 * 1024;

/// Print a harness's native permission rules as a policy
///
/// Whatever cannot be carried over exactly is reported on standard error, and as a comment at its
/// place in the policy.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  policy import .claude/settings.json > imported.pf
  policy import ~/.codex/rules/default.rules
  policy import --from opencode opencode.jsonc")]
pub struct Args {
    /// Claude Code settings, Codex rules, a Gemini CLI policy or OpenCode's configuration
    file: PathBuf,
    /// The file's format [default: told from its content]
    #[arg(long, value_name = "HARNESS")]
    from: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    Gemini,
    Opencode,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let name = escaped(&args.file.to_string_lossy()).to_string();
    let import = read(&args.file, args.from)?.with_context(|| {
        format!(
            "{name} holds no rules to import: expected `permissions` (Claude Code), \
             `prefix_rule(...)` (Codex), `[[rule]]` (Gemini CLI) or `permission` (OpenCode)"
        )
    })?;
    let rendered = render::policy(&name, &import)?;
    io::stdout().lock().write_all(rendered.text.as_bytes())?;
    let mut stderr = io::stderr().lock();
    for note in rendered.notes {
        writeln!(stderr, "note: {note}")?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The native deny and ask rules of a settings file, as it spells them.
pub fn refusals(path: &Path) -> Result<Vec<(Verdict, String)>> {
    let entries = read(path, None)?.into_iter().flat_map(|import| import.entries);
    let refusing = entries.filter(|entry| entry.verdict.refuses());
    Ok(refusing.map(|entry| (entry.verdict, entry.spelling)).collect())
}

/// `None` if the file has no place for rules.
fn read(path: &Path, format: Option<Format>) -> Result<Option<Import>> {
    let attempt = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(FILE_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= FILE_BYTES, "it is larger than 1 MB");
        let text = String::from_utf8(bytes).context("it is not UTF-8")?;
        let text = text.trim_start_matches('\u{feff}');
        match format.map_or_else(|| detect(text), |format| Ok(Some(format)))? {
            Some(Format::Claude) => claude::read(text, path),
            Some(Format::Codex) => codex::read(text),
            Some(Format::Gemini) => gemini::read(text),
            Some(Format::Opencode) => opencode::read(text),
            None => Ok(None),
        }
    };
    attempt().with_context(|| format!("cannot import {}", escaped(&path.to_string_lossy())))
}

fn detect(text: &str) -> Result<Option<Format>> {
    if text.trim_start().starts_with(['{', '/']) {
        let settings = json::parse(text)?;
        return match (settings.get("permissions"), settings.get("permission")) {
            (Some(_), Some(_)) => bail!("it has both `permissions` and `permission`; use --from"),
            (Some(_), None) => Ok(Some(Format::Claude)),
            (None, Some(_)) => Ok(Some(Format::Opencode)),
            (None, None) => Ok(None),
        };
    }
    let has =
        |word| text.lines().any(|line| !line.trim_start().starts_with('#') && line.contains(word));
    let is_gemini = match text.parse::<toml::Table>() {
        Ok(table) => table.contains_key("rule"),
        Err(_) => has("[[rule]]"),
    };
    Ok(if is_gemini { Some(Format::Gemini) } else { has("prefix_rule").then_some(Format::Codex) })
}
