//! The `{{ ... }}` of Taskfiles and mise: names, defaults, a few filters, and `if`.

use rustc_hash::FxHashMap;

use super::job::Job;
use crate::{
    lower::sink::unknown,
    text::{Text, UNKNOWN, shell_quoted},
};

/// By the name that a template spells, without its leading dot.
pub type Variables = FxHashMap<Text, Text>;

pub fn fill(job: &mut Job<'_, '_, '_>, mut text: &str, variables: &Variables) -> String {
    job.pay(text);
    let mut filled = String::new();
    // For each open `if`: whether this part counts, and whether one has.
    let mut open: Vec<(bool, bool)> = Vec::new();
    while let Some((before, after)) = text.split_once("{{")
        && let Some((action, after)) = after.split_once("}}")
    {
        text = after;
        let counts = open.last().is_none_or(|(counts, _)| *counts);
        filled.push_str(if counts { before } else { "" });
        let action = action.trim_matches(['-', ' ']);
        match action.split_once(' ').unwrap_or((action, "")) {
            ("if" | "with" | "range", condition) => {
                let holds = counts && test(job, condition, variables);
                open.push((holds, holds || !counts));
            }
            ("else", more) => {
                if let Some((counts, is_settled)) = open.last_mut() {
                    let condition = more.strip_prefix("if ");
                    *counts = !*is_settled && condition.is_none_or(|it| test(job, it, variables));
                    *is_settled |= *counts;
                }
            }
            ("end", _) => drop(open.pop()),
            _ if !counts || action.starts_with("/*") => {}
            _ => {
                // One that nothing sets is empty. In front of a slash, that is the danger.
                let unset = if after.starts_with('/') { unknown() } else { Text::default() };
                let value = pipeline(job, action, variables).unwrap_or(unset);
                if !job.pay(&value) {
                    return UNKNOWN.into();
                }
                filled.push_str(&value);
            }
        }
    }
    filled + text
}

fn test(job: &mut Job<'_, '_, '_>, condition: &str, variables: &Variables) -> bool {
    let value = pipeline(job, condition, variables).unwrap_or_default();
    value != "false" && job.is_filled(&value)
}

/// `None` for a variable that is not set.
fn pipeline(job: &mut Job<'_, '_, '_>, action: &str, variables: &Variables) -> Option<Text> {
    let mut piped: Option<Option<Text>> = None;
    for stage in split(action, '|') {
        let words = split(stage, ' ');
        let (name, arguments) = words.split_first()?;
        if arguments.is_empty() && piped.is_none() {
            piped = Some(operand(job, name, variables));
            continue;
        }
        let values = arguments.iter().map(|word| operand(job, word, variables));
        let values: Vec<_> = values.chain(piped).map(Option::unwrap_or_default).collect();
        if !values.iter().all(|value| job.pay(value)) {
            return Some(unknown());
        }
        piped = Some(Some(match (*name, values.as_slice()) {
            ("default", [default, value]) => if value.is_empty() { default } else { value }.clone(),
            ("shellQuote" | "q" | "quote" | "squote", [value]) => shell_quoted(value).into(),
            ("trim" | "toSlash" | "fromSlash", [value]) => value.trim().into(),
            ("joinPath", _) => values.join("/").into(),
            ("eq" | "ne", [left, right]) => {
                (job.is_same(left, right) == (*name == "eq")).to_string().into()
            }
            ("not", [value]) => (value == "false" || !job.is_filled(value)).to_string().into(),
            _ => unknown(),
        }));
    }
    piped?
}

fn operand(job: &mut Job<'_, '_, '_>, word: &str, variables: &Variables) -> Option<Text> {
    if let Some(literal) = word.strip_prefix(['"', '`', '\'']) {
        return Some(literal.trim_end_matches(['"', '`', '\'']).into());
    }
    let name = word.strip_prefix('.');
    let inherited = name.or(word.strip_prefix("env."));
    match (variables.get(name.unwrap_or(word)), inherited) {
        (Some(value), _) => Some(job.copy(value)),
        (None, Some(name)) => job.sink.variable(name),
        (None, None) if word == "exeExt" => Some(Text::default()),
        (None, None) => Some(unknown()),
    }
}

/// The parts of `text` between the `mark`s that are in no quotes or brackets.
fn split(text: &str, mark: char) -> Vec<&str> {
    let (mut is_quoted, mut depth) = (false, 0_usize);
    let parts = text.split(|c| {
        is_quoted ^= c == '"';
        depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
        c == mark && !is_quoted && depth == 0
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}
