//! A YAML or TOML file as one kind of tree, which knows where each value is spelt.

use std::{ops::Range, rc::Rc};

use rustc_hash::FxHashMap;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};
use yaml_rust2::{Event, parser::Parser};

use super::job::lines_of;
use crate::{limits::NESTING, text::Text};

/// A clone shares its members, so that YAML's aliases cannot multiply them.
#[derive(Clone, Default)]
pub struct Node {
    pub range: Range<usize>,
    value: Value,
}

#[derive(Clone, Default)]
enum Value {
    #[default]
    Nothing,
    Text(Rc<str>),
    List(Rc<[Node]>),
    Map(Rc<[(Text, Node)]>),
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// The members of a list; anything else, alone.
    pub fn members(&self) -> &[Self] {
        match &self.value {
            Value::Nothing => &[],
            Value::List(members) => members,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn entries(&self) -> &[(Text, Self)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let find = |map: &'_ Self, key: &str| map.entries().iter().position(|(it, _)| it == key);
        let merged = find(self, "<<").and_then(|at| self.entries().get(at));
        let mut maps =
            std::iter::once(self).chain(merged.into_iter().flat_map(|(_, it)| it.members()));
        maps.find_map(|map| map.entries().get(find(map, key)?)).map(|(_, value)| value)
    }

    pub fn text_at(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    pub fn members_at(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::members)
    }

    pub fn entries_at(&self, key: &str) -> &[(Text, Self)] {
        self.get(key).map_or(&[], Self::entries)
    }

    /// Whether `name` is among the texts at `key`.
    pub fn lists(&self, key: &str, name: &str) -> bool {
        self.members_at(key).iter().any(|member| member.text() == Some(name))
    }
}

/// The first document of `text`; `None` if it is not YAML, or is nested past the limit.
pub fn yaml(text: &str) -> Option<Node> {
    let lines: Vec<_> = lines_of(text).map(|(start, line)| start..start + line.len()).collect();
    let mut parser = Parser::new_from_str(text);
    let mut anchors = FxHashMap::default();
    let mut open: Vec<(usize, Range<usize>, Vec<Node>)> = Vec::new();
    loop {
        let (event, marker) = parser.next_token().ok()?;
        let line = lines.get(marker.line().saturating_sub(1)).cloned().unwrap_or(0..0);
        let (anchor, node) = match event {
            Event::Scalar(text, _, anchor, _) => {
                (anchor, Node { range: line, value: Value::Text(text.into()) })
            }
            Event::Alias(anchor) => (0, anchors.get(&anchor).cloned().unwrap_or_default()),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, line, Vec::new()));
                // Each alias may add as many levels again.
                (open.len() <= NESTING && anchors.len() <= 4 * NESTING).then_some(())?;
                continue;
            }
            Event::SequenceEnd => {
                let (anchor, range, members) = open.pop()?;
                (anchor, Node { range, value: Value::List(members.into()) })
            }
            Event::MappingEnd => {
                let (anchor, range, members) = open.pop()?;
                let entry = |[key, value]: &[Node; 2]| {
                    (key.text().unwrap_or_default().into(), value.clone())
                };
                (
                    anchor,
                    Node {
                        range,
                        value: Value::Map(members.as_chunks().0.iter().map(entry).collect()),
                    },
                )
            }
            Event::StreamEnd => return None,
            _ => continue,
        };
        if anchor > 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some((.., members)) => members.push(node),
            None => return Some(node),
        }
    }
}

pub fn toml(text: &str) -> Option<Node> {
    let table = DeTable::parse(text).ok()?;
    Some(Node { range: table.span(), value: map_of(table.get_ref()) })
}

fn map_of(table: &DeTable<'_>) -> Value {
    Value::Map(
        table.iter().map(|(key, value)| (Text::from(&**key.get_ref()), node_of(value))).collect(),
    )
}

fn node_of(value: &Spanned<DeValue<'_>>) -> Node {
    let converted = match value.get_ref() {
        DeValue::String(text) => Value::Text(Rc::from(&**text)),
        DeValue::Array(members) => Value::List(members.iter().map(node_of).collect()),
        DeValue::Table(table) => map_of(table),
        _ => Value::Nothing,
    };
    Node { range: value.span(), value: converted }
}
