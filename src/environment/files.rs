//! The files from which harnesses add to their own environment, and so to a hook's.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use serde_json::Value;

use crate::{
    harness::Harness,
    host::{Host, Machine},
};

const MAX_BYTES: usize = 64 << 20;
const BOM: char = '\u{feff}';

/// A place where an env file sets a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setting {
    /// The env file.
    pub file: PathBuf,
    /// `None` if it could be anything: harnesses differ on escapes and substitutions.
    pub value: Option<String>,
}

/// The env files that a session may have loaded. None is opened until it is asked about.
#[derive(Clone, Debug)]
pub struct EnvFiles {
    start: PathBuf,
    homes: Vec<PathBuf>,
    /// Each harness that may have begun the session, with its own folder if that was moved.
    harnesses: Vec<(Harness, Option<PathBuf>)>,
    present: OnceLock<Vec<PathBuf>>,
}

impl EnvFiles {
    pub fn new(
        harness: Option<Harness>,
        start: &Path,
        homes: Vec<PathBuf>,
        variable: &dyn Fn(&str) -> Option<PathBuf>,
    ) -> Self {
        let moved = |harness: Harness| Some(start.join(variable(harness.wiring().moved_by?.0)?));
        let harnesses = harness.as_ref().map_or(Harness::ALL, std::slice::from_ref).iter();
        Self {
            start: start.to_owned(),
            homes,
            harnesses: harnesses.map(|&it| (it, moved(it))).collect(),
            present: OnceLock::new(),
        }
    }

    pub fn settings(&self, variable: &str) -> impl Iterator<Item = Setting> {
        self.present.get_or_init(|| self.find()).iter().flat_map(move |file| {
            let values = values(file, variable);
            values.into_iter().map(move |value| Setting { file: file.clone(), value })
        })
    }

    fn find(&self) -> Vec<PathBuf> {
        // Links that loop count as a file that could say anything.
        let is_there = |path: &Path| {
            !Machine.kind(path).is_err_and(|error| error.kind() != ErrorKind::InvalidInput)
        };
        let mut paths = Vec::new();
        for (harness, moved) in &self.harnesses {
            let wiring = harness.wiring();
            let homes = self.homes.iter().filter(|home| !self.start.starts_with(home));
            let folders = self.start.ancestors().chain(homes.map(PathBuf::as_path));
            let usual =
                folders.flat_map(|folder| wiring.env_files.iter().map(|it| folder.join(it)));
            let moved =
                moved.iter().flat_map(|to| wiring.moved_env_files.iter().map(|it| to.join(it)));
            for path in usual.chain(moved) {
                if is_there(&path) && !paths.contains(&path) {
                    paths.push(path);
                }
            }
        }
        paths
    }
}

/// The values that `file` gives to `variable`.
fn values(file: &Path, variable: &str) -> Vec<Option<String>> {
    let bytes = match Machine.read(file, MAX_BYTES) {
        Ok(bytes) if bytes.len() < MAX_BYTES => bytes,
        Err(error) if error.kind() != ErrorKind::InvalidInput => return Vec::new(),
        // The harness may have read anything from a pipe, or past our limit.
        _ => return vec![None],
    };
    let text = String::from_utf8_lossy(&bytes);
    if file.extension().is_some_and(|extension| extension == "json") {
        in_json(text.trim_start_matches(BOM), variable).into_iter().collect()
    } else {
        in_dotenv(&text, variable)
    }
}

fn in_json(text: &str, variable: &str) -> Option<Option<String>> {
    // `~/.claude.json` grows to megabytes, and seldom has the name, plain or escaped.
    let has_name = text.contains(&format!("\"{variable}\""));
    let escapes_letters = || ["\\u004", "\\u005"].iter().any(|escape| text.contains(escape));
    if !has_name && !escapes_letters() {
        return None;
    }
    let Ok(settings) = serde_json::from_str::<Value>(text) else { return Some(None) };
    Some(match settings.get("env")?.get(variable)? {
        Value::String(value) => Some(value.clone()),
        scalar @ (Value::Bool(_) | Value::Number(_)) => Some(scalar.to_string()),
        _ => None,
    })
}

/// Takes in what any of the harnesses' readers would: `export`, `NAME: value`, a break before `=`.
fn in_dotenv(text: &str, variable: &str) -> Vec<Option<String>> {
    let is_blank = |c: char| c.is_whitespace() || c == BOM;
    let breaks = ['\n', '\r', '\u{2028}', '\u{2029}'];
    let value_at = |(at, _): (usize, &str)| {
        let before = text.get(..at)?.trim_end_matches(|c| is_blank(c) && !breaks.contains(&c));
        let before = before.strip_suffix("export").unwrap_or(before);
        before.chars().rev().take_while(|c| !breaks.contains(c)).all(is_blank).then_some(())?;
        let after = text.get(at + variable.len()..)?.trim_start_matches(is_blank);
        Some(plain(after.strip_prefix(['=', ':'])?.split(breaks).next()?.trim()))
    };
    text.match_indices(variable).filter_map(value_at).collect()
}

/// The value, if every reader would agree on it.
fn plain(written: &str) -> Option<String> {
    let (value, rest) = match written.chars().next()? {
        quote @ ('"' | '\'') => written.get(1..)?.split_once(quote)?,
        _ => written.split_once([' ', '\t']).unwrap_or((written, "")),
    };
    let ends =
        rest.is_empty() || rest.starts_with([' ', '\t']) && rest.trim_start().starts_with('#');
    let is_plain = |c: char| c.is_alphanumeric() || " /._-+@:,".contains(c);
    (ends && value.chars().all(is_plain)).then(|| value.to_owned())
}
