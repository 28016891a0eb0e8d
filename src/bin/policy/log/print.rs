//! Prints records, so that no text from a call can act on the terminal or pose as ours.

use std::io::{self, Write};

use toolpf::Verdict;

use crate::output::escaped;
use toolpf::internal::record::Record;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Human,
    Json,
}

/// A record on one line.
pub fn write_summary(out: &mut impl Write, record: &Record) -> io::Result<()> {
    let Record { time, id, event, verdict, .. } = record;
    let decisive = record
        .rules
        .iter()
        .filter(|rule| rule.verdict != Verdict::Pass || *verdict == Verdict::Pass);
    let mut rules: Vec<_> = decisive.map(ToString::to_string).collect();
    rules.extend(record.error.as_ref().map(|_| "(error)".to_owned()));
    let mut what = match (&record.call, &record.error) {
        (Some(call), _) => call.summary(),
        (None, error) => error.clone().unwrap_or_default(),
    };
    if let Some(reason) = record.attribution.as_ref().filter(|reason| !what.contains(*reason)) {
        what = format!("{what}  # why: {reason}");
    }
    let (id, rules) = (escaped(id), rules.join(","));
    let (rules, what) = (escaped(&rules).to_string(), escaped(&what));
    writeln!(out, "{time}  {id}  {event:8}  {verdict:5}  {rules:20}  {what}")
}

/// Who made the call, and all of it.
pub fn write_call(out: &mut impl Write, record: &Record) -> io::Result<()> {
    if let Some(call) = &record.call {
        let agent = call.agent.as_deref().unwrap_or("main");
        let session = call.session.as_deref().unwrap_or("unknown");
        write_field(out, "Agent", &format!("{agent}, in {} session {session}", call.harness))?;
        write_field(out, "Folder", &call.cwd.to_string_lossy())?;
        write_field(out, "Tool", &call.tool)?;
        call.ops.iter().try_for_each(|op| write_field(out, "Operation", &op.to_string()))?;
        match call.input.as_object() {
            None if call.input.is_null() => {}
            Some(fields) => fields.iter().try_for_each(|(name, value)| {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                write_field(out, &format!("  {}", escaped(name)), &text)
            })?,
            None => write_field(
                out,
                "Input",
                &call.input.as_str().map_or_else(|| call.input.to_string(), str::to_owned),
            )?,
        }
    }
    write_field(out, "Its reason", record.attribution.as_deref().unwrap_or_default())?;
    let counters: Vec<_> =
        record.counters.iter().map(|(name, count)| format!("{name} = {count}")).collect();
    write_field(out, "Counters", &counters.join(", "))
}

/// A line of JSON. That may hold most control characters bare, which a terminal would act on.
pub fn write_json(out: &mut impl Write, json: &str) -> io::Result<()> {
    let is_unsafe = |it: char| it >= '\u{7f}' && it.escape_debug().len() > 1;
    let mut at = 0;
    for (start, character) in json.match_indices(is_unsafe) {
        out.write_all(json.get(at..start).unwrap_or_default().as_bytes())?;
        character.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
        at = start + character.len();
    }
    writeln!(out, "{}", json.get(at..).unwrap_or_default())
}

/// Later lines are set in behind a bar, so that a call's text cannot pose as a field.
pub fn write_field(out: &mut impl Write, name: &str, text: &str) -> io::Result<()> {
    for (index, line) in text.split_terminator('\n').enumerate() {
        match index {
            0 => writeln!(out, "{:14} {}", format!("{name}:"), escaped(line))?,
            _ if line.is_empty() => writeln!(out, "{:>13}", "│")?,
            _ => writeln!(out, "{:>13}  {}", "│", escaped(line))?,
        }
    }
    Ok(())
}
