//! Which files make up the policy, and whether lint accepts them.

use std::path::Path;

use toolpf::{Policy, Severity};

use super::report::Section;
use crate::{
    install::{self, Places},
    setup::Options,
};

pub fn examine(places: &Places) -> anyhow::Result<Section> {
    let mut section = Section::new("policy");
    let loaded = Options::default().load(&places.root);
    if let Ok(policy) = loaded.policy() {
        section.ok(summary(policy, places));
    }
    let findings = install::findings(&loaded)?;
    for finding in &findings {
        match finding.severity() {
            Severity::Error => section.problem(finding.summary()),
            _ => section.note(finding.summary()),
        }
    }
    if findings.is_empty() {
        section.ok("lint finds nothing");
    } else {
        section.note("`policy lint` shows these in full");
    }
    Ok(section)
}

fn summary(policy: &Policy, places: &Places) -> String {
    let (standard, own): (Vec<_>, Vec<_>) =
        policy.sources().map(|(name, _)| name).partition(|name| name.starts_with("std:"));
    let mut lines: Vec<_> = own.into_iter().map(|name| places.short(Path::new(name))).collect();
    if !standard.is_empty() {
        lines.push(standard.join(", "));
    }
    let count = policy.rules().count();
    format!("{count} {}, from\n{}", if count == 1 { "rule" } else { "rules" }, lines.join("\n"))
}
