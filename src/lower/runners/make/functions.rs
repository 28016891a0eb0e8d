//! The functions of make that only work on text.

use super::syntax::stem;
use crate::{path::file_name, text::UNKNOWN};

/// The most arguments that the function `name` takes.
pub fn arity(name: &str) -> Option<usize> {
    Some(match name {
        "abspath" | "basename" | "dir" | "error" | "eval" | "firstword" | "flavor" | "info"
        | "lastword" | "notdir" | "origin" | "realpath" | "shell" | "sort" | "strip" | "suffix"
        | "value" | "warning" | "wildcard" | "words" => 1,
        "addprefix" | "addsuffix" | "file" | "filter" | "filter-out" | "findstring" | "join"
        | "word" => 2,
        "foreach" | "if" | "patsubst" | "subst" | "wordlist" => 3,
        "and" | "call" | "intcmp" | "let" | "or" => usize::MAX,
        _ => return None,
    })
}

/// How many bytes `name` makes or compares by going through one argument for each part of another.
pub fn repeated_bytes(name: &str, values: &[String]) -> usize {
    let [first, .., last] = values else { return 0 };
    let second = values.get(1).map_or(0, String::len);
    let words = |text: &str| text.split_whitespace().count();
    let (times, bytes) = match name {
        "subst" if !first.is_empty() => (last.matches(first).count(), second),
        "patsubst" => (words(last), second),
        "addprefix" | "addsuffix" => (words(last), first.len()),
        "filter" | "filter-out" => (words(last), words(first)),
        _ => return 0,
    };
    times.saturating_mul(bytes)
}

/// `None` if the result is not known.
pub fn apply(name: &str, values: &[String]) -> Option<String> {
    let at = |index: usize| values.get(index).map_or("", String::as_str);
    let last = values.last()?;
    let words = || last.split_whitespace();
    let each = |change: &dyn Fn(&str) -> String| words().map(change).collect::<Vec<_>>().join(" ");
    let number = |index: usize| at(index).trim().parse::<usize>().ok();
    let is_known = !values.iter().any(|value| value.contains(UNKNOWN));
    Some(match name {
        "error" | "info" | "warning" => String::new(),
        "subst" if at(0).is_empty() => [last, at(1)].concat(),
        "subst" => last.replace(at(0), at(1)),
        "patsubst" => substitute(at(0).trim(), at(1).trim(), last),
        "strip" => each(&str::to_owned),
        "findstring" if last.contains(at(0)) => at(0).into(),
        "findstring" if is_known => String::new(),
        "filter" | "filter-out" if !at(0).contains(UNKNOWN) => {
            let matches = |word: &str| at(0).split_whitespace().any(|it| stem(it, word).is_some());
            let kept = words()
                .filter(|word| word.contains(UNKNOWN) || matches(word) == (name == "filter"));
            kept.collect::<Vec<_>>().join(" ")
        }
        "sort" => {
            let sorted: std::collections::BTreeSet<_> = words().collect();
            sorted.into_iter().collect::<Vec<_>>().join(" ")
        }
        "firstword" => words().next().unwrap_or_default().into(),
        "lastword" => words().next_back().unwrap_or_default().into(),
        "word" if is_known => words().nth(number(0)?.checked_sub(1)?).unwrap_or_default().into(),
        "words" if is_known => words().count().to_string(),
        "wordlist" if is_known => {
            words().take(number(1)?).skip(number(0)?.checked_sub(1)?).collect::<Vec<_>>().join(" ")
        }
        "dir" => each(&|word| match word.rfind('/').and_then(|slash| word.get(..=slash)) {
            Some(folder) => folder.into(),
            None if word.contains(UNKNOWN) => "\0/".into(),
            None => "./".into(),
        }),
        "notdir" => each(&|word| word.rsplit('/').next().unwrap_or_default().into()),
        "suffix" => each(&|word| suffix(word).into()),
        "basename" => each(&|word| word.strip_suffix(suffix(word)).unwrap_or(word).into()),
        "addprefix" => each(&|word| [at(0).trim(), word].concat()),
        "addsuffix" => each(&|word| [word, at(0).trim()].concat()),
        _ => return None,
    })
}

/// `patsubst`.
pub fn substitute(from: &str, to: &str, text: &str) -> String {
    let change = |word: &str| match stem(from, word) {
        Some(stem) if from.contains('%') => to.replacen('%', stem, 1),
        Some(_) => to.into(),
        // It most likely matches, so what it turns into says more than what it was.
        None if word.ends_with(UNKNOWN) => to.replacen('%', "\0", 1),
        None => word.into(),
    };
    text.split_whitespace().map(change).collect::<Vec<_>>().join(" ")
}

fn suffix(word: &str) -> &str {
    let name = file_name(word);
    name.rfind('.').and_then(|dot| name.get(dot..)).unwrap_or_default()
}
