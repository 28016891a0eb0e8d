//! Takes credentials and file contents out of a call before it is stored or listed.

use std::ops::Range;

use serde_json::Value;

use super::{
    code::{self, Sought},
    credentials,
    found::{Found, WITHHELD, is_patch, replace},
    passwords,
    spelling::SHORTEST,
};

/// Fields that hold what a file has or will have, in lower case and without separators.
const CONTENT_FIELDS: &[&str] = &[
    "content",
    "contents",
    "filetext",
    "filecontent",
    "filecontents",
    "newsource",
    "newstring",
    "oldstring",
    "newstr",
    "oldstr",
    "newtext",
    "oldtext",
    "inserttext",
    "codeedit",
    "patch",
    "patchtext",
    "diff",
];
/// Those that do so in a serialised [`Op`](crate::Op).
const EDIT_FIELDS: &[&str] = &["old", "new", "text"];
/// Fields that hold the operation itself, on however many lines: as shell code,
const SHELL_FIELDS: &[&str] = &["command", "cmd"];
/// in any language,
const SCRIPT_FIELDS: &[&str] = &["script", "code"];
/// or for a database.
const QUERY_FIELDS: &[&str] = &["query", "sql", "statement", "statements"];
/// Fields whose list is the words of one command.
const ARGV_FIELDS: &[&str] = &["argv", "args", "arguments", "command", "cmd"];
/// The most that is kept of one call, in bytes.
const BUDGET: usize = 32 * 1024;
/// The most withheld words that are looked for in other texts.
const REMEMBERED: usize = 256;

/// Cleans one call, and then the texts that may quote it.
pub struct Redactor {
    /// The words taken out so far.
    words: Vec<String>,
    /// What is left of the input's texts, escaped as a message would quote it.
    kept: String,
    budget: usize,
    has_withheld: bool,
}

impl Default for Redactor {
    fn default() -> Self {
        Self::new()
    }
}

impl Redactor {
    /// One for each call, as it remembers what it has withheld.
    pub fn new() -> Self {
        Self { words: Vec::new(), kept: String::new(), budget: BUDGET, has_withheld: false }
    }

    /// Whether anything was taken out of the input.
    pub fn has_withheld(&self) -> bool {
        self.has_withheld
    }

    /// A tool's input, as it may be stored.
    pub fn input(&mut self, input: &Value) -> Value {
        self.value("", input)
    }

    /// A text that may quote the input, as it may be stored.
    pub fn text(&self, text: &str) -> String {
        let mut found = Found::default();
        passwords::in_prose(text, 0..text.floor_char_boundary(BUDGET), &mut found);
        self.clean(text, found.words)
    }

    /// A decision's message, as it may be stored. It quotes commands as they would run, with words
    /// from scripts and variables, so of their arguments it keeps only what the input has kept.
    pub fn message(&self, message: &str) -> String {
        let mut places = Vec::new();
        for (at, opening) in message.match_indices(" exec \"") {
            let mut at = at + opening.len();
            for (index, word) in
                quoted(message.get(at..).unwrap_or_default()).split(' ').enumerate()
            {
                // `-rf` may be quoted as `-r -f`.
                let is_plain =
                    index == 0 || word == "…" || (word.len() == 2 && word.starts_with('-'));
                if !is_plain && !self.kept.contains(word) {
                    places.push(at..at + word.len());
                }
                at += word.len() + 1;
            }
        }
        self.clean(message, places)
    }

    fn clean(&self, text: &str, words: Vec<Range<usize>>) -> String {
        let mut found = Found { words, ..Found::default() };
        let kept = keep_start(text, BUDGET, &mut found.words);
        credentials::find(kept, &mut found);
        self.find_withheld(kept, &mut found.words);
        replace(text, &found.places(text))
    }

    fn find_withheld(&self, text: &str, places: &mut Vec<Range<usize>>) {
        self.words.iter().for_each(|word| find_quotations(text, word, places));
    }

    /// Recursion is bounded by the JSON parser's limit on nesting.
    fn value(&mut self, field: &str, value: &Value) -> Value {
        self.budget = self.budget.saturating_sub(field.len() + 4);
        match value {
            Value::Null | Value::Bool(_) => value.clone(),
            _ if self.budget == 0 || credentials::is_credential_name(field) => {
                self.remember(value.as_str().unwrap_or_default());
                self.withhold()
            }
            Value::Number(_) => value.clone(),
            Value::String(text) => self.string(field, text).into(),
            Value::Array(items) if items.len() <= self.budget / 4 => {
                if let Some(words) = self.argv(field, items) {
                    return words;
                }
                // In a list of arguments, `"--token"` names the next one.
                let options = items.iter().map(|item| {
                    item.as_str().filter(|word| credentials::is_credential_option(word))
                });
                let named = [None].into_iter().chain(options).zip(items);
                named.map(|(option, item)| self.value(option.unwrap_or(field), item)).collect()
            }
            Value::Object(fields)
                if fields.keys().map(String::len).sum::<usize>() <= self.budget =>
            {
                // `{"name": "API_TOKEN", "value": ...}` names its value in another field.
                let mut names = ["name", "key"].iter().filter_map(|it| fields.get(*it)?.as_str());
                let alias = names.find(|name| credentials::is_credential_name(name));
                let clean = |(name, value): (&String, _)| {
                    let field = match name.as_str() {
                        "value" => alias.unwrap_or(name),
                        name if EDIT_FIELDS.contains(&name) && fields.contains_key("op") => {
                            "content"
                        }
                        name => name,
                    };
                    (name.clone(), self.value(field, value))
                };
                Value::Object(fields.iter().map(clean).collect())
            }
            Value::Array(_) | Value::Object(_) => self.withhold(),
        }
    }

    fn withhold(&mut self) -> Value {
        self.has_withheld = true;
        WITHHELD.into()
    }

    /// The words of one command, if that is what `items` are. They are read as a quoted line.
    fn argv(&mut self, field: &str, items: &[Value]) -> Option<Value> {
        let words: Vec<_> = items.iter().map(Value::as_str).collect::<Option<_>>()?;
        let size: usize = words.iter().map(|word| word.len()).sum();
        if !ARGV_FIELDS.contains(&field) || words.iter().any(|word| is_patch(word)) {
            return None;
        }
        if size > self.budget {
            return Some(self.withhold());
        }
        // For each word, where each of its bytes stands in the line.
        let (mut line, mut offsets) = (String::new(), Vec::new());
        for word in &words {
            let mut own = Vec::new();
            line.push('\'');
            for character in word.chars() {
                line.push_str(if character == '\'' { r"'\'" } else { "" });
                own.extend(line.len()..line.len() + character.len_utf8());
                line.push(character);
            }
            line.push_str("' ");
            offsets.push(own);
        }
        let mut in_line = Found::default();
        code::find(&line, Sought::Contents, &mut in_line);
        let clean = words.iter().zip(offsets).map(|(word, offsets)| {
            let index = |edge: usize| offsets.partition_point(|&at| at < edge);
            let own = |places: &[Range<usize>]| {
                places
                    .iter()
                    .map(|it| index(it.start)..index(it.end))
                    .filter(|it| !it.is_empty())
                    .collect()
            };
            let mut found = Found {
                words: own(&in_line.words),
                bodies: own(&in_line.bodies),
                variables: in_line.variables.clone(),
            };
            code::find_named(word, &mut found);
            self.keep(word, found)
        });
        Some(clean.collect())
    }

    fn string(&mut self, field: &str, text: &str) -> String {
        let field = field.to_ascii_lowercase().replace(['_', '-'], "");
        let is = |fields: &[&str]| fields.contains(&field.as_str());
        let is_code =
            (is(SHELL_FIELDS) || is(SCRIPT_FIELDS) || is(QUERY_FIELDS)) && !is_patch(text);
        let mut found = Found::default();
        let kept = keep_start(text, self.budget, &mut found.bodies);
        if is(CONTENT_FIELDS) || (!is_code && text.contains('\n')) {
            found.contents(kept, 0..kept.len());
            return self.keep(text, found);
        }
        if !is_code {
            self.find_withheld(kept, &mut found.bodies);
            passwords::in_prose(kept, 0..kept.len(), &mut found);
        } else if !is(QUERY_FIELDS) {
            code::find(kept, Sought::Contents, &mut found);
        }
        if is(SCRIPT_FIELDS) {
            code::find_in_script(kept, Sought::Contents, &mut found);
        }
        code::find_named(kept, &mut found);
        self.keep(text, found)
    }

    /// `text` without what was `found` in it.
    fn keep(&mut self, text: &str, found: Found) -> String {
        for word in found.words.iter().filter_map(|place| text.get(place.clone())) {
            self.remember(word);
        }
        let places = found.places(text);
        self.has_withheld |= !places.is_empty();
        let clean = replace(text, &places);
        self.budget = self.budget.saturating_sub(clean.len());
        self.kept.extend([&clean.replace('\\', "\\\\").replace('"', "\\\""), "\n"]);
        clean
    }

    fn remember(&mut self, word: &str) {
        let word = word.trim_matches(['"', '\'']);
        if word.len() >= SHORTEST && self.words.len() < REMEMBERED {
            self.words.push(word.to_owned());
        }
    }
}

/// The words of `text` that fit in `limit` bytes. The place of the rest is added to `cut`.
fn keep_start<'a>(text: &'a str, limit: usize, cut: &mut Vec<Range<usize>>) -> &'a str {
    if text.len() <= limit {
        return text;
    }
    // Half a token would not be recognised as one.
    let end = text.bytes().take(limit).rposition(|byte| byte.is_ascii_whitespace()).unwrap_or(0);
    cut.push(end..text.len());
    text.get(..end).unwrap_or_default()
}

/// `text` up to its first quote that is not escaped.
fn quoted(text: &str) -> &str {
    let mut is_escaped = false;
    let is_end = |character| {
        let is_end = character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        is_end
    };
    text.split(is_end).next().unwrap_or_default()
}

/// Where `text` quotes `word`: whole, or up to where it was escaped or cut short.
fn find_quotations(text: &str, word: &str, places: &mut Vec<Range<usize>>) {
    let opening = word.get(..word.ceil_char_boundary(4)).unwrap_or(word);
    for (start, _) in text.match_indices(opening) {
        let rest = text.get(start..).unwrap_or_default();
        let same = rest.chars().zip(word.chars()).take_while(|(a, b)| a == b);
        let length: usize = same.map(|(character, _)| character.len_utf8()).sum();
        let after = rest.get(length..).unwrap_or_default();
        if length == word.len() {
            places.push(start..start + length);
        } else if after.starts_with(['…', '\\']) || after.starts_with("\"...") {
            places.push(start..start + rest.find('\n').unwrap_or(rest.len()));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};
    use serde_json::json;

    use super::Redactor;

    const PIECES: &[&str] = &[
        " ",
        " ",
        "\n",
        "'",
        "\"",
        "\\",
        "<<",
        "<<<",
        ">",
        "|",
        "(",
        ")",
        "#",
        "$(",
        "=",
        ":",
        "@",
        "é",
        "EOF",
        "echo ",
        "bash -c ",
        "mysql ",
        "-p",
        "token",
        "a://",
        "-----BEGIN ",
        "Bearer",
        ".write(",
        "writeFileSync(",
        "'''",
        "$T",
        "T=",
        "T=a",
        "-u ",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: if std::env::var_os("TOOLPF_THOROUGH").is_some() { 3000 } else { 600 }, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_command_is_kept_whole_or_marked(pieces in prop::collection::vec(select(PIECES), 0..24)) {
            let input = json!({"command": pieces.concat()});
            let mut redactor = Redactor::new();
            let clean = redactor.input(&input);
            prop_assert_eq!(redactor.has_withheld(), clean != input);
            prop_assert_eq!(redactor.has_withheld(), clean.to_string().contains("[withheld]"));
        }
    }
}
