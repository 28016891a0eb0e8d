//! The files from which harnesses add to their own environment, and so to a hook's.

use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::{
    harness::Harness,
    host::{Host, Machine},
};

const MAX_BYTES: usize = 64 << 20;
const BOM: char = '\u{feff}';

/// Where one harness looks.
struct Source {
    /// The harnesses that read these files.
    readers: &'static [Harness],
    /// From the home folder, the session's folder, or any above that.
    files: &'static [&'static str],
    /// The variable that moves the harness's own folder, and the files in that.
    moved: (&'static str, &'static [&'static str]),
}

const SOURCES: [Source; 3] = [
    Source {
        readers: &[Harness::Claude, Harness::Copilot, Harness::Cursor],
        files: &[
            ".claude/settings.local.json",
            ".claude/settings.json",
            ".claude/.config.json",
            ".claude.json",
        ],
        moved: ("CLAUDE_CONFIG_DIR", &["settings.json", ".config.json", ".claude.json"]),
    },
    Source {
        readers: &[Harness::Codex],
        files: &[".codex/.env"],
        moved: ("CODEX_HOME", &[".env"]),
    },
    Source {
        readers: &[Harness::Gemini],
        files: &[".gemini/.env", ".env"],
        moved: ("GEMINI_CLI_HOME", &[".gemini/.env", ".env"]),
    },
];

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
    harness: Option<Harness>,
    start: PathBuf,
    homes: Vec<PathBuf>,
    /// Each source's own folder, if it was moved.
    moved: [Option<PathBuf>; SOURCES.len()],
}

impl EnvFiles {
    pub fn new(
        harness: Option<Harness>,
        start: &Path,
        homes: Vec<PathBuf>,
        variable: &dyn Fn(&str) -> Option<PathBuf>,
    ) -> Self {
        let moved = SOURCES.map(|source| variable(source.moved.0).map(|path| start.join(path)));
        Self { harness, start: start.to_owned(), homes, moved }
    }

    pub fn settings<'a>(&self, variable: &'a str) -> impl Iterator<Item = Setting> + use<'a> {
        self.paths().into_iter().flat_map(move |file| {
            let values = values(&file, variable);
            values.into_iter().map(move |value| Setting { file: file.clone(), value })
        })
    }

    fn paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for (source, moved) in SOURCES.iter().zip(&self.moved) {
            if self.harness.is_some_and(|harness| !source.readers.contains(&harness)) {
                continue;
            }
            let homes = self.homes.iter().filter(|home| !self.start.starts_with(home));
            for folder in self.start.ancestors().chain(homes.map(PathBuf::as_path)) {
                paths.extend(source.files.iter().map(|name| folder.join(name)));
            }
            for path in moved.iter().flat_map(|to| source.moved.1.iter().map(|name| to.join(name)))
            {
                if !paths.contains(&path) {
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
