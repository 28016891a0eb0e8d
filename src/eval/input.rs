//! `input K = V`: looks for a dotted path in a tool's JSON arguments. An array stands for each element.

use serde_json::Value;

use crate::pattern::Patterns;

/// As deep as serde_json parses.
const DEPTH: usize = 128;

pub(super) fn holds(input: &Value, key: &Patterns, value: Option<&Patterns>) -> bool {
    Search { key, value, path: String::new() }.finds(input, DEPTH)
}

struct Search<'a> {
    key: &'a Patterns,
    value: Option<&'a Patterns>,
    path: String,
}

impl Search<'_> {
    fn finds(&mut self, json: &Value, depth: usize) -> bool {
        if self.takes(json) {
            return true;
        }
        match json {
            _ if depth == 0 => false,
            Value::Array(elements) => elements.iter().any(|element| self.finds(element, depth - 1)),
            Value::Object(members) => members.iter().any(|(name, member)| {
                let parent = self.path.len();
                self.path.push_str(if parent == 0 { "" } else { "." });
                self.path.push_str(name);
                let found = self.finds(member, depth - 1);
                self.path.truncate(parent);
                found
            }),
            _ => false,
        }
    }

    fn takes(&self, json: &Value) -> bool {
        // Harnesses send null for an argument that was left out.
        if self.path.is_empty() || json.is_null() || !self.key.matches(&self.path) {
            return false;
        }
        self.value.is_none_or(|value| match json {
            Value::String(text) => value.matches(text),
            Value::Bool(_) | Value::Number(_) => value.matches(&json.to_string()),
            _ => false,
        })
    }
}
