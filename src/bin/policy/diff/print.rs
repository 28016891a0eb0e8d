//! A comparison for a terminal, a program and a pull request.

use std::io::{self, Write};

use serde_json::json;
use toolpf::internal::diff::{Change, Comparison, Side, Witness};

use crate::output::escaped;

pub fn is_safe(found: &Comparison) -> bool {
    found.loosened.is_empty() && found.undecided.is_empty()
}

fn changes(found: &Comparison) -> impl Iterator<Item = (&'static str, &Change)> {
    let loosened = found.loosened.iter().map(|change| ("loosened", change));
    loosened.chain(found.tightened.iter().map(|change| ("tightened", change)))
}

fn summary(found: &Comparison) -> String {
    let [loosened, tightened] = [&found.loosened, &found.tightened].map(Vec::len);
    match is_safe(found) {
        true => format!("Nothing is loosened. {tightened} tightened."),
        false => format!(
            "{loosened} loosened, {} undecided, {tightened} tightened.",
            found.undecided.len()
        ),
    }
}

pub fn json(out: &mut impl Write, found: &Comparison) -> io::Result<()> {
    for (kind, change) in changes(found) {
        let mut line = serde_json::to_value(change)?;
        line["type"] = kind.into();
        writeln!(out, "{line}")?;
    }
    for message in &found.undecided {
        writeln!(out, "{}", json!({ "type": "undecided", "message": message }))?;
    }
    let [loosened, tightened] = [&found.loosened, &found.tightened].map(Vec::len);
    let undecided = found.undecided.len();
    writeln!(
        out,
        "{}",
        json!({ "type": "summary", "loosened": loosened, "tightened": tightened, "undecided": undecided })
    )
}

pub fn human(out: &mut impl Write, found: &Comparison) -> io::Result<()> {
    for (kind, change) in changes(found) {
        writeln!(
            out,
            "{kind}: {} -> {}, {}",
            verdict(&change.old),
            verdict(&change.new),
            change.action
        )?;
        for (name, text) in details(change) {
            writeln!(out, "  {:8} {}", format!("{name}:"), escaped(&text))?;
        }
        writeln!(out)?;
    }
    for message in &found.undecided {
        writeln!(out, "undecided: {}\n", escaped(message))?;
    }
    writeln!(out, "{}", summary(found))
}

pub fn markdown(out: &mut impl Write, found: &Comparison) -> io::Result<()> {
    writeln!(out, "### Policy change: {}", summary(found))?;
    for (kind, change) in changes(found) {
        let (old, new) = (verdict(&change.old), verdict(&change.new));
        writeln!(out, "\n**{kind}** from {old} to {new}: {}\n", code(&change.action))?;
        for (name, text) in details(change) {
            writeln!(out, "- {name}: {}", code(&text))?;
        }
    }
    found
        .undecided
        .iter()
        .try_for_each(|message| writeln!(out, "\n**undecided**: {}", code(message)))
}

/// `text` as a span of code, which nothing in it can end.
fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", escaped(text))
}

fn verdict(side: &Side) -> String {
    if side.granted { "grant".into() } else { side.verdict.to_string() }
}

fn details(change: &Change) -> Vec<(&'static str, String)> {
    let Witness { call, facts, counters, date, given, folder } = &change.witness;
    let mut lines = vec![match call["tool_input"]
        .as_object()
        .filter(|input| input.len() == 1)
        .and_then(|it| it.get("command")?.as_str())
    {
        Some(command) => ("call", command.to_owned()),
        None => (
            "call",
            format!("{} {}", call["tool_name"].as_str().unwrap_or_default(), call["tool_input"]),
        ),
    }];
    let names = [("agent_type", "agent"), ("permission_mode", "mode")];
    let mut scene: Vec<_> =
        names.iter().filter_map(|(key, name)| Some(format!("{name} {}", call.get(key)?))).collect();
    scene.extend(call.get("turn_id").map(|_| "harness \"codex\"".to_owned()));
    scene.extend(folder.iter().map(|folder| format!("cwd {folder:?}")));
    scene.extend(facts.iter().map(|(name, value)| format!("fact {name:?} = {value:?}")));
    scene.extend(counters.iter().map(|(name, count)| format!("seen {name} = {count}")));
    scene.extend(
        given.map(String::from).into_iter().chain(date.iter().map(|date| format!("on {date}"))),
    );
    lines.extend((!scene.is_empty()).then(|| ("given", scene.join(", "))));
    for (name, side) in [("before", &change.old), ("after", &change.new)] {
        let rule = side.rule.as_ref().map_or("no rule decides".into(), ToString::to_string);
        lines.push((
            name,
            side.exceptions
                .iter()
                .fold(rule, |text, it| format!("{text}, with the exception at {it}")),
        ));
    }
    let patterns = change.patterns.iter();
    lines.extend(patterns.map(|it| {
        (
            if it.is_new { "added" } else { "removed" },
            format!("{} at {}:{}", it.pattern, it.source, it.line),
        )
    }));
    lines
}
