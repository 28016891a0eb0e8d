//! Takes credentials and file contents out of a call before it is stored or listed.
//!
//! What is left must still show a person the operation: programs, options, paths and code stay.

mod command;
mod credentials;
mod inline;
mod subject;

use std::{collections::BTreeSet, ops::Range};

use serde_json::Value;

pub(crate) use self::subject::subject;

/// What stands in for each part that was taken out.
const WITHHELD: &str = "[withheld]";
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
/// Fields that hold the operation itself, on however many lines.
const CODE_FIELDS: &[&str] = &["command", "cmd", "script", "code", "query", "sql", "statement"];
/// The most that is kept of one call, in bytes.
const BUDGET: usize = 32 * 1024;
/// The most withheld words that are looked for in other texts.
const REMEMBERED: usize = 256;

/// What to withhold of a text.
#[derive(Default)]
struct Found {
    /// Parts of words, which another text might quote.
    words: Vec<Range<usize>>,
    /// Heredocs, patches and the like.
    bodies: Vec<Range<usize>>,
    /// The variables that stand where a secret would.
    variables: BTreeSet<String>,
}

impl Found {
    /// `place`, where a secret stands, if it is spelt out there. A command must stay in sight.
    fn literal(&mut self, text: &str, place: Range<usize>) -> Option<Range<usize>> {
        let value = text.get(place.clone())?;
        self.note_variables(value);
        credentials::is_literal(value).then_some(place)
    }

    fn note_variables(&mut self, word: &str) {
        let uses = word.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
        let names = uses.filter_map(|rest| rest.split(credentials::ends_variable).next());
        self.variables.extend(names.filter(|name| !name.is_empty()).map(str::to_owned));
    }
}

/// Cleans one call, and then the texts that may quote it.
pub struct Redactor {
    /// The words taken out so far.
    words: Vec<String>,
    /// What is left of the input's texts, escaped as a message would quote it.
    kept: String,
    budget: usize,
    has_withheld: bool,
}

impl Redactor {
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
        self.clean(text, Vec::new())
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
        replace(text, found.words)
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
                    let field = alias.filter(|_| name == "value").unwrap_or(name);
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

    fn string(&mut self, field: &str, text: &str) -> String {
        let field = field.to_ascii_lowercase().replace(['_', '-'], "");
        let is_code = CODE_FIELDS.contains(&field.as_str()) && !is_patch(text);
        let mut found = Found::default();
        let kept = keep_start(text, self.budget, &mut found.bodies);
        if CONTENT_FIELDS.contains(&field.as_str()) || (!is_code && text.contains('\n')) {
            find_contents(kept, 0..kept.len(), &mut found);
        } else {
            if is_code {
                command::find(kept, &mut found);
                inline::find(kept, &mut found.bodies);
            } else {
                self.find_withheld(kept, &mut found.bodies);
            }
            credentials::find(kept, &mut found);
            credentials::find_assigned(kept, &mut found);
        }
        for word in found.words.iter().filter_map(|place| text.get(place.clone())) {
            self.remember(word);
        }
        let mut places = found.words;
        places.append(&mut found.bodies);
        self.has_withheld |= places.iter().any(|place| !place.is_empty());
        let clean = replace(text, places);
        self.budget = self.budget.saturating_sub(clean.len());
        self.kept.extend([&clean.replace('\\', "\\\\").replace('"', "\\\""), "\n"]);
        clean
    }

    fn remember(&mut self, word: &str) {
        let word = word.trim_matches(['"', '\'']);
        // Shorter ones turn up by chance.
        if word.len() >= 4 && self.words.len() < REMEMBERED {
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

fn is_patch(text: &str) -> bool {
    text.trim_start().starts_with("*** Begin Patch")
}

/// Withholds `body`, all but the lines by which a patch names its files.
fn find_contents(text: &str, body: Range<usize>, found: &mut Found) {
    let Some(patch) = text.get(body.clone()).filter(|body| is_patch(body)) else {
        return found.bodies.push(body);
    };
    let mut at = body.start;
    for line in patch.split_inclusive('\n') {
        if !line.starts_with("*** ") {
            found.bodies.push(at..at + line.trim_end_matches('\n').len());
        }
        at += line.len();
    }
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

/// `text` with a mark for each of `places`; neighbours with only blanks between share one.
fn replace(text: &str, mut places: Vec<Range<usize>>) -> String {
    places.retain(|place| !place.is_empty());
    places.sort_unstable_by_key(|place| place.start);
    let mut clean = String::new();
    let mut at = 0;
    for place in places {
        let between = text.get(at..place.start).unwrap_or_default();
        if clean.is_empty() || !between.trim().is_empty() {
            clean.push_str(between);
            clean.push_str(WITHHELD);
        }
        at = at.max(place.end);
    }
    clean + text.get(at..).unwrap_or_default()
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
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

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
