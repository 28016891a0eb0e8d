//! Brace expansion: `a{b,c}` and `{1..3}`.

use compact_str::{ToCompactString, format_compact};

use crate::{limits, text::Text};

/// The words that `text` stands for; `None` if they are too many.
pub fn expand(text: &str) -> Option<Vec<Text>> {
    let (words, are_all) = first_words(text, limits::EXPANSION, limits::EXPANSION + 1);
    are_all.then_some(words)
}

/// Some of the words of a `text` that has too many. Each sequence gives only its first member.
pub fn sample(text: &str) -> Vec<Text> {
    let most = limits::SAMPLES.min(limits::SEARCHED_BYTES / text.len().max(1));
    first_words(text, most, 1).0
}

/// The words, taking `members` of each sequence, and whether they were all found within `most`.
fn first_words(text: &str, most: usize, members: usize) -> (Vec<Text>, bool) {
    let (mut words, mut pending) = (Vec::new(), vec![Text::from(text)]);
    let mut groups = 0;
    while let Some(word) = pending.pop() {
        let Some((open, close, choices)) = first_group(&word, members) else {
            words.push(word);
            continue;
        };
        groups += 1;
        if groups.max(words.len() + pending.len() + choices.len()) > most {
            return (words, false);
        }
        let (before, after) =
            (word.get(..open).unwrap_or_default(), word.get(close + 1..).unwrap_or_default());
        pending
            .extend(choices.iter().rev().map(|choice| format_compact!("{before}{choice}{after}")));
    }
    (words, true)
}

/// Where the first group to close opens and closes, and its choices. Taking inner groups first
/// repeats some words, but gives no others than bash does.
fn first_group(text: &str, members: usize) -> Option<(usize, usize, Vec<Text>)> {
    let mut open = Vec::<(usize, Vec<usize>)>::new();
    for (at, byte) in text.bytes().enumerate() {
        let has_room = open.len() < limits::NESTING;
        match (byte, open.last_mut()) {
            (b'{', _) if has_room => open.push((at, Vec::new())),
            (b',', Some((_, commas))) => commas.push(at),
            (b'}', Some(_)) => {
                let (start, commas) = open.pop()?;
                let choices = if commas.is_empty() {
                    sequence(text.get(start + 1..at)?, members)
                } else {
                    let starts = std::iter::once(start).chain(commas.iter().copied());
                    let ends = commas.iter().copied().chain([at]);
                    starts
                        .zip(ends)
                        .map(|(from, to)| text.get(from + 1..to).map(Text::from))
                        .collect()
                };
                if let Some(choices) = choices {
                    return Some((start, at, choices));
                }
            }
            _ => {}
        }
    }
    None
}

/// The first `most` members of `1..9`, `01..20..2` or `a..z`.
fn sequence(text: &str, most: usize) -> Option<Vec<Text>> {
    let mut ends = text.splitn(3, "..");
    let (first, last) = (ends.next()?, ends.next()?);
    let step = ends.next().map_or(Some(1), |step| step.parse::<i32>().ok())?.unsigned_abs().max(1);
    let (from, to, are_letters) = match (first.as_bytes(), last.as_bytes()) {
        ([from], [to]) if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() => {
            (i128::from(*from), i128::from(*to), true)
        }
        _ => (first.parse::<i64>().ok()?.into(), last.parse::<i64>().ok()?.into(), false),
    };
    let width = if first.starts_with('0') { first.len().min(20) } else { 0 };
    let distances = (0..=(to - from).abs()).step_by(step as usize).take(most);
    let members = distances.map(|distance| from + distance * (to - from).signum());
    let spell = |member: i128| match u8::try_from(member) {
        Ok(letter) if are_letters => char::from(letter).to_compact_string(),
        _ => format_compact!("{member:0width$}"),
    };
    Some(members.map(spell).collect())
}
