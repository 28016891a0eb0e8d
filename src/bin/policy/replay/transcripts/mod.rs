//! Reads the calls, and how they ended, out of a harness's transcript. One file a harness.

mod claude;
mod codex;
mod copilot;
mod gemini;

use std::{
    collections::HashSet,
    hash::BuildHasher,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::Value;
use toolpf::{Outcome, harness::Harness};

use super::judge::PastCall;
use crate::state::{Time, record::RecordedCall};

pub enum Step {
    Call(Box<PastCall>),
    /// The call with this id has ended.
    End(String, Outcome),
}

/// How to read one harness's transcripts.
struct Reader {
    harness: Harness,
    /// Whether only this harness writes such a line.
    wrote: fn(&Value) -> bool,
    read: fn(&Value, &mut Transcript<'_>) -> Result<()>,
}

const READERS: &[Reader] = &[claude::READER, codex::READER, copilot::READER, gemini::READER];

/// What the lines so far have said of the session.
pub struct Transcript<'a> {
    path: &'a Path,
    /// Stands in for a root that the transcript does not give.
    fallback_root: PathBuf,
    reader: Option<&'static Reader>,
    session: Option<String>,
    /// Where the session began.
    root: Option<PathBuf>,
    cwd: Option<PathBuf>,
    agent: Option<String>,
    mode: Option<String>,
    branch: Option<String>,
    time: Option<Time>,
    /// Hashes of the calls' ids: most harnesses write a call more than once.
    seen: HashSet<u64>,
    steps: Vec<Step>,
}

impl<'a> Transcript<'a> {
    pub fn new(path: &'a Path, fallback_root: &Path) -> Self {
        Self {
            path,
            fallback_root: fallback_root.to_owned(),
            reader: None,
            session: None,
            root: None,
            cwd: None,
            agent: None,
            mode: None,
            branch: None,
            time: None,
            seen: HashSet::new(),
            steps: Vec::new(),
        }
    }

    pub fn harness(&self) -> Option<Harness> {
        self.reader.map(|reader| reader.harness)
    }

    pub fn into_session(self) -> Option<String> {
        self.session
    }

    /// What the next line says happened.
    pub fn read(&mut self, line: &[u8]) -> Result<Vec<Step>> {
        let line: Value =
            serde_json::from_slice(line).ok().context("the line is not whole JSON")?;
        self.reader = self.reader.or_else(|| READERS.iter().find(|reader| (reader.wrote)(&line)));
        let time = text(&line, "/timestamp").and_then(|time| time.to_owned().try_into().ok());
        self.time = time.or(self.time);
        if let Some(reader) = self.reader {
            (reader.read)(&line, self)?;
        }
        Ok(std::mem::take(&mut self.steps))
    }

    fn enter(&mut self, folder: Option<&str>) {
        if let Some(folder) = folder {
            self.root.get_or_insert_with(|| folder.into());
            self.cwd = Some(folder.into());
        }
    }

    /// Notes a call, unless its id has been seen. It runs in `folder`, else the session's.
    fn call(&mut self, id: Option<&str>, tool: &str, input: Value, folder: Option<&str>) {
        if id.is_some_and(|id| !self.seen.insert(self.seen.hasher().hash_one(id))) {
            return;
        }
        let root = self.root.as_ref().unwrap_or(&self.fallback_root);
        let cwd = self.cwd.as_ref().unwrap_or(root);
        let call = RecordedCall {
            harness: self.harness().map(|harness| harness.to_string()).unwrap_or_default(),
            session: self.session.clone(),
            root: root.clone(),
            cwd: folder.map_or_else(|| cwd.clone(), |folder| cwd.join(folder)),
            tool: tool.to_owned(),
            input,
            agent: self.agent.clone(),
            mode: self.mode.clone(),
            withheld: false,
            no_host: false,
        };
        self.steps.push(Step::Call(Box::new(PastCall {
            id: id.map(str::to_owned),
            time: self.time,
            call,
            facts: self.branch.iter().map(|name| ("branch".to_owned(), name.clone())).collect(),
            attribution: None,
            counters: None,
        })));
    }

    fn end(&mut self, id: Option<&str>, has_succeeded: bool) {
        let outcome = if has_succeeded { Outcome::Succeeded } else { Outcome::Failed };
        self.steps.extend(id.map(|id| Step::End(id.to_owned(), outcome)));
    }
}

/// The string at a JSON pointer, unless it is empty.
fn text<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str().filter(|text| !text.is_empty())
}

/// Sets `field` to the string at a JSON pointer, if there is one.
fn note(field: &mut Option<String>, value: &Value, pointer: &str) {
    if let Some(text) = text(value, pointer) {
        *field = Some(text.to_owned());
    }
}

/// The items of the array at a JSON pointer.
fn items<'a>(value: &'a Value, pointer: &str) -> &'a [Value] {
    value.pointer(pointer).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn tool_name<'a>(value: &'a Value, pointer: &str) -> Result<&'a str> {
    text(value, pointer).context("the call names no tool")
}
