//! Small pieces of Rust source.

use std::ops::Range;

pub fn array(name: &str, item: &str, items: &[String]) -> String {
    format!("pub static {name}: [{item}; {}] = [\n{}];\n", items.len(), items.join(",\n"))
}

pub fn patterns(part: &Range<usize>) -> String {
    format!("patterns({}, {})", part.start, part.end)
}

pub fn variant(of: &str, keyword: &str) -> String {
    format!("{of}::{}{}", keyword[..1].to_uppercase(), &keyword[1..])
}

pub fn maybe(value: Option<String>) -> String {
    value.map_or("None".into(), |value| format!("Some({value})"))
}

pub fn slice(items: &[String]) -> String {
    format!("&[{}]", items.join(", "))
}
