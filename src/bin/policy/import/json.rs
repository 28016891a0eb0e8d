//! JSON settings, with comments allowed and the order of keys kept.

use std::collections::HashMap;

use anyhow::{Result, bail};
use jsonc_parser::{
    CollectOptions, ParseOptions,
    ast::{Object, Value},
};

pub fn parse(text: &str) -> Result<Object<'_>> {
    let parsed =
        jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default())?;
    match parsed.value {
        Some(Value::Object(object)) => Ok(object),
        _ => bail!("it is not a JSON object"),
    }
}

/// An object's members as JavaScript sees them: a repeated key has its first place and last value.
pub fn members<'a>(object: &'a Object<'a>) -> Vec<(&'a str, &'a Value<'a>)> {
    let all = || object.properties.iter().map(|member| (member.name.as_str(), &member.value));
    let mut last: HashMap<_, _> = all().collect();
    all().filter_map(|(key, _)| last.remove_entry(key)).collect()
}

pub fn member<'a>(object: &'a Object<'a>, key: &str) -> Option<&'a Value<'a>> {
    let found = object.properties.iter().rfind(|member| member.name.as_str() == key);
    found.map(|member| &member.value)
}

pub fn string<'a>(value: &'a Value<'_>) -> Option<&'a str> {
    value.as_string_lit().map(|string| &*string.value)
}
