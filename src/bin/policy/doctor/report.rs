//! What `doctor` found, one section for the policy and one for each harness.

use std::fmt;

use crate::output;

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Mark {
    Ok,
    Note,
    Problem,
}

/// Displays as nothing if nothing was found.
pub struct Section {
    title: &'static str,
    findings: Vec<(Mark, String)>,
}

impl Section {
    pub fn new(title: &'static str) -> Self {
        Self { title, findings: Vec::new() }
    }

    pub fn ok(&mut self, text: impl Into<String>) {
        self.findings.push((Mark::Ok, text.into()));
    }

    /// Something to know, which may well be intended.
    pub fn note(&mut self, text: impl Into<String>) {
        self.findings.push((Mark::Note, text.into()));
    }

    /// Something that keeps the policy from being enforced.
    pub fn problem(&mut self, text: impl Into<String>) {
        self.findings.push((Mark::Problem, text.into()));
    }

    /// Each finding as `doctor --format json` lists it.
    pub fn as_json(&self) -> impl Iterator<Item = serde_json::Value> {
        let findings = self.findings.iter();
        findings.map(|(mark, text)| serde_json::json!({ "section": self.title, "status": mark, "message": text }))
    }

    pub fn problems(&self) -> usize {
        self.findings.iter().filter(|(mark, _)| *mark == Mark::Problem).count()
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.findings.is_empty() {
            return Ok(());
        }
        writeln!(f, "{}", self.title)?;
        for (mark, text) in &self.findings {
            let (word, colour) = match mark {
                Mark::Ok => ("ok", 32),
                Mark::Note => ("note", 33),
                Mark::Problem => ("problem", 31),
            };
            let text = text.trim_end().replace('\n', "\n           ");
            if output::colour() {
                writeln!(f, "  \x1b[{colour}m{word:8}\x1b[0m {text}")?;
            } else {
                writeln!(f, "  {word:8} {text}")?;
            }
        }
        writeln!(f)
    }
}
