//! The words of which every match of a regex holds one. A text with none needs no regex built.

use regex_syntax::hir::{Hir, HirKind, literal::Extractor};

/// In lower case, and a line each. Empty if no such words are known.
pub fn of(regex: &Hir) -> String {
    required(regex).unwrap_or_default().join("\n")
}

fn required(hir: &Hir) -> Option<Vec<String>> {
    match hir.kind() {
        HirKind::Alternation(ways) => {
            fewest(ways.iter().map(required).collect::<Option<Vec<_>>>()?.concat())
        }
        HirKind::Capture(group) => required(&group.sub),
        HirKind::Repetition(repeat) if repeat.min > 0 => required(&repeat.sub),
        HirKind::Concat(parts) => {
            let tails = (0..parts.len()).map(|at| starts(&Hir::concat(parts[at..].to_vec())));
            let choices = tails.chain(parts.iter().map(required)).flatten();
            choices.min_by(|a, b| commonness(a).total_cmp(&commonness(b)))
        }
        _ => starts(hir),
    }
}

/// What every match starts with.
fn starts(hir: &Hir) -> Option<Vec<String>> {
    let found = Extractor::new().limit_class(4).limit_literal_len(8).extract(hir);
    let words = found.literals()?.iter().map(|word| {
        let word = str::from_utf8(word.as_bytes()).ok()?.to_ascii_lowercase();
        (!word.is_empty() && !word.contains('\n')).then_some(word)
    });
    fewest(words.collect::<Option<_>>()?)
}

/// `words` less those that hold another, unless too many are left to search for.
fn fewest(mut words: Vec<String>) -> Option<Vec<String>> {
    words.sort_by_key(String::len);
    let mut kept: Vec<String> = Vec::new();
    for word in words {
        if !kept.iter().any(|shorter| word.contains(shorter)) {
            kept.push(word);
        }
    }
    (kept.len() <= 24).then_some(kept)
}

/// Roughly how often one of `words` is met.
fn commonness(words: &[String]) -> f64 {
    words.iter().map(|word| 0.1_f64.powi(word.len() as i32)).sum()
}
