//! What a replay found: the calls worth listing, in sections, and the totals.

use std::{
    cmp::{Ordering, Reverse},
    collections::BTreeMap,
    io::{self, BufWriter, Seek, Write},
    path::Path,
};

use serde_json::json;
use tempfile::SpooledTempFile;
use toolpf::{
    Decision, Policy, Verdict,
    internal::{
        Redactor,
        past::PastCall,
        record::{RecordedCall, RecordedPolicy, RecordedRule},
    },
};

use crate::{
    log::{Format, write_json},
    output::escaped,
};

/// How many records that cannot be replayed are named to a person.
const NAMED: u64 = 5;

/// One list of calls. A long one waits on disk, since the sections are found in any order.
struct Section {
    count: u64,
    text: BufWriter<SpooledTempFile>,
}

impl Section {
    fn new() -> Self {
        Self { count: 0, text: BufWriter::new(SpooledTempFile::new(1024 * 1024)) }
    }

    fn write(self, out: &mut impl Write, title: Option<&str>) -> io::Result<()> {
        let title = title.filter(|_| self.count > 0);
        title.map_or(Ok(()), |title| writeln!(out, "{title} ({}):", self.count))?;
        let mut text = self.text.into_inner()?;
        text.rewind()?;
        io::copy(&mut text, out)?;
        title.map_or(Ok(()), |_| writeln!(out))
    }
}

pub struct Report {
    format: Format,
    new: RecordedPolicy,
    old: Option<RecordedPolicy>,
    uses_files: bool,
    loosened: Section,
    /// With no old policy: every call that does not pass.
    tightened: Section,
    unreplayable: Section,
    sources: BTreeMap<&'static str, u64>,
    verdicts: BTreeMap<Verdict, u64>,
    /// Calls by the rule that objected to them, and its verdict.
    rules: BTreeMap<(String, Verdict), u64>,
}

impl Report {
    pub fn new(new: &Policy, old: Option<&Policy>, format: Format, uses_files: bool) -> Self {
        let verdicts = [Verdict::Pass, Verdict::Warn, Verdict::Ask, Verdict::Block];
        Self {
            format,
            new: RecordedPolicy::new(Some(new), None),
            old: old.map(|old| RecordedPolicy::new(Some(old), None)),
            uses_files,
            loosened: Section::new(),
            tightened: Section::new(),
            unreplayable: Section::new(),
            sources: BTreeMap::new(),
            verdicts: verdicts.map(|verdict| (verdict, 0)).into(),
            rules: BTreeMap::new(),
        }
    }

    pub fn is_loosened(&self) -> bool {
        self.loosened.count > 0
    }

    pub fn add_source(&mut self, kind: &'static str) {
        *self.sources.entry(kind).or_default() += 1;
    }

    pub fn add_unreplayable(&mut self, file: &Path, id: &str) -> io::Result<()> {
        let Section { count, text } = &mut self.unreplayable;
        *count += 1;
        match self.format {
            Format::Json => {
                let file = file.to_string_lossy();
                let entry = json!({"type": "not-replayable", "file": file, "id": id});
                write_json(text, &entry.to_string())
            }
            Format::Human if *count <= NAMED => writeln!(text, "  {}", escaped(id)),
            Format::Human if *count == NAMED + 1 => writeln!(text, "  … (--format json lists all)"),
            Format::Human => Ok(()),
        }
    }

    pub fn add(
        &mut self,
        file: &Path,
        line: Option<u64>,
        past: &PastCall,
        new: &Decision,
        old: Option<&Decision>,
    ) -> io::Result<()> {
        let (verdict, was) = (new.verdict(), old.map(Decision::verdict));
        *self.verdicts.entry(verdict).or_default() += 1;
        for reason in new.reasons() {
            *self.rules.entry((reason.rule().to_string(), reason.verdict())).or_default() += 1;
        }
        let (kind, section, stricter) = match verdict.cmp(&was.unwrap_or(Verdict::Pass)) {
            Ordering::Equal => return Ok(()),
            Ordering::Less => ("loosened", &mut self.loosened, old.unwrap_or(new)),
            Ordering::Greater if old.is_some() => ("tightened", &mut self.tightened, new),
            Ordering::Greater => ("call", &mut self.tightened, new),
        };
        section.count += 1;

        // A transcript holds everything, and a listing ends up in CI logs.
        let mut redactor = Redactor::new();
        let call = RecordedCall { input: redactor.input(&past.call.input), ..past.call.clone() };
        let error = stricter.error().map(|error| redactor.text(error));
        let file = file.to_string_lossy();
        if self.format == Format::Json {
            let entry = json!({
                "type": kind, "verdict": verdict, "rules": RecordedRule::all(new), "error": error,
                "message": redactor.message(&stricter.objections()), "old_verdict": was, "old_rules": old.map(RecordedRule::all),
                "harness": call.harness, "tool": call.tool, "input": call.input,
                "cwd": call.cwd.to_string_lossy(), "time": past.time,
                "file": file, "line": line, "id": past.id,
            });
            return write_json(&mut section.text, &entry.to_string());
        }
        let was = was.map(|was| format!("{was:5} → ")).unwrap_or_default();
        let verdicts = format!("{was}{verdict:5}");
        // Later lines are set in behind a bar, so that a call's text cannot pose as a row.
        let bar = format!("{:>1$}", "│", verdicts.chars().count());
        for (index, line) in whole(&call).trim_end().split('\n').enumerate() {
            let margin = if index == 0 { &verdicts } else { &bar };
            writeln!(section.text, "  {margin}  {}", escaped(line))?;
        }
        let objections = stricter.reasons().iter().map(|it| redactor.message(&it.to_string()));
        for cause in objections.chain(error) {
            writeln!(section.text, "      {}", escaped(cause.lines().next().unwrap_or_default()))?;
        }
        let place = match line {
            Some(line) => format!("{file}:{line}"),
            None => format!("ledger id {}", past.id.as_deref().unwrap_or_default()),
        };
        writeln!(section.text, "      {}", escaped(&place))
    }

    pub fn write(self, out: &mut impl Write, skipped: u64) -> io::Result<()> {
        let summary = match self.format {
            Format::Human => self.summary(skipped),
            Format::Json => self.json_summary(skipped),
        };
        let title = |title| (self.format == Format::Human).then_some(title);
        self.loosened.write(out, title("Loosened"))?;
        self.tightened.write(
            out,
            title(if self.old.is_some() { "Tightened" } else { "Warned or refused" }),
        )?;
        self.unreplayable
            .write(out, title("Not replayable, as the ledger does not hold the whole call"))?;
        match self.format {
            Format::Human => writeln!(out, "{summary}"),
            Format::Json => write_json(out, &summary),
        }
    }

    fn json_summary(&self, skipped: u64) -> String {
        let rule = |((rule, verdict), calls): (&(_, _), _)| json!({"rule": rule, "verdict": verdict, "calls": calls});
        let changes = |section: &Section| self.old.as_ref().map(|_| section.count);
        let summary = json!({
            "type": "summary", "policy": self.new, "against": self.old, "files": self.sources,
            "calls": self.verdicts.values().sum::<u64>(), "verdicts": self.verdicts,
            "loosened": changes(&self.loosened), "tightened": changes(&self.tightened),
            "not_replayable": self.unreplayable.count, "skipped": skipped,
            "rules": self.rules.iter().map(rule).collect::<Vec<_>>(),
        });
        summary.to_string()
    }

    fn summary(&self, skipped: u64) -> String {
        let mut lines = Vec::new();
        if self.old.is_none() && !self.rules.is_empty() {
            let mut rules: Vec<_> = self.rules.iter().collect();
            rules.sort_by_key(|&(_, calls)| Reverse(calls));
            lines.push("By rule:".to_owned());
            for ((rule, verdict), calls) in rules {
                lines.push(format!("  {calls:7}  {verdict:5}  {}", escaped(rule)));
            }
            lines.push(String::new());
        }
        let name = |policy: &RecordedPolicy| {
            escaped(policy.name.as_deref().unwrap_or_default()).to_string()
        };
        let calls: u64 = self.verdicts.values().sum();
        lines.push(format!("Files:   {}", counts(&self.sources)));
        lines.push(format!("Policy:  {}", name(&self.new)));
        lines.push(format!("Calls:   {calls} ({})", counts(&self.verdicts)));
        if let Some(old) = &self.old {
            let (loosened, tightened) = (self.loosened.count, self.tightened.count);
            lines.push(format!(
                "Against: {}: {loosened} loosened, {tightened} tightened",
                name(old)
            ));
        }
        if self.unreplayable.count + skipped > 0 {
            let unreplayable = self.unreplayable.count;
            lines.push(format!("Omitted: {unreplayable} not replayable, {skipped} unreadable"));
        }
        if self.uses_files {
            lines.push(
                "Files and scripts are judged as they are now, not as they were at the time."
                    .into(),
            );
        }
        lines.join("\n")
    }
}

/// The call's summary, or all of it where that is cut short.
fn whole(call: &RecordedCall) -> String {
    match (call.command(), call.summary()) {
        (Some(command), _) => command.to_owned(),
        (None, summary) if summary.ends_with('…') => format!("{} {}", call.tool, call.input),
        (None, summary) => summary,
    }
}

fn counts(counts: &BTreeMap<impl std::fmt::Display, u64>) -> String {
    let parts: Vec<_> = counts.iter().map(|(name, count)| format!("{count} {name}")).collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}
