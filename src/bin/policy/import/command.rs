//! A native pattern for commands, as a rule on their shape or, where it has none, on their text.

use super::{
    entry::{Entry, Head, Selector},
    shape::{NO_OPTIONS, Pattern, Shape},
    wildcard::{Piece, Wildcard, quoted_regex},
};

/// Characters that make a text more than one command of plain words.
const SHELL_SYNTAX: [char; 11] = ['|', '&', ';', '<', '>', '(', ')', '$', '`', '#', '\n'];

// Regexes for what lies around a command, or a word, in the text of a call.
const COMMAND_START: &str = r"(?:^|[\s;&|(`])";
const COMMAND_END: &str = r"\s*(?:$|[;&|)`\n])";
const WORD_END: &str = r"(?:$|[\s;&|)`])";

/// How a format marks wildcards.
type Dialect = fn(&str) -> Wildcard;

/// Adds a pattern over a whole command, in which a final ` *` also matches nothing.
pub fn from_text(entry: &mut Entry, text: &str, dialect: Dialect) {
    let shape = match text.split_once(" | ") {
        Some((writer, reader)) if !entry.allows() => {
            shape(reader, dialect).and_then(|reader| reader.fed_by(&shape(writer, dialect)?))
        }
        _ => shape(text, dialect),
    };
    if let Some(shape) = shape {
        return shape.add_to(entry);
    }
    let whole = dialect(text);
    if entry.allows() && !whole.has_any() && text.contains(SHELL_SYNTAX) {
        entry.select(
            Selector::tools(&["shell"]).when(format!("input \"command\" = {}", whole.quoted())),
        );
        entry.note("granted only as the whole text of a call");
    } else {
        as_text(entry, &text_regex(text, dialect));
    }
}

fn shape(text: &str, dialect: Dialect) -> Option<Shape> {
    let mut words: Vec<_> = words(text)?.iter().map(|word| dialect(word)).collect();
    let open = words.last()?.0.last() == Some(&Piece::Any);
    words.pop_if(|word| word.is_any());
    Shape::fit(Pattern::new(words, open))
}

fn words(text: &str) -> Option<Vec<String>> {
    shlex::split(text).filter(|_| !text.contains(SHELL_SYNTAX))
}

/// Adds the commands that begin with the whole words of `text`, which has no wildcards.
pub fn from_prefix(entry: &mut Entry, text: &str) {
    match words(text) {
        Some(words) => from_words(entry, &words),
        None => as_text(entry, &text_regex(&format!("{text} *"), Wildcard::literal)),
    }
}

/// Adds the commands that begin with `words`.
pub fn from_words(entry: &mut Entry, words: &[String]) {
    let words: Vec<_> = words.iter().map(|word| Wildcard::literal(word)).collect();
    let regexes: Vec<_> = words.iter().map(|word| word.regex(".")).collect();
    match Shape::fit(Pattern::new(words, true)) {
        Some(shape) => shape.add_to(entry),
        None => as_text(entry, &format!("{COMMAND_START}{}", regexes.join(r#"[\s'"]+"#))),
    }
}

/// Adds a regex that is anchored at the start of a command and ends, if at all, with JSON's `"`.
pub fn from_regex(entry: &mut Entry, regex: &str) {
    let closed = regex.strip_suffix('"').filter(|rest| !rest.ends_with('\\'));
    let body = closed.unwrap_or(regex);
    if body.contains('"') || body.contains(r"\\") {
        return entry.leave_out("its regex depends on how JSON spells the command");
    }
    if entry.allows() {
        let anchored =
            quoted_regex(&format!("^(?:{body}){}", if closed.is_some() { "$" } else { "" }));
        let selector = Selector::with_head(Head::Command { wraps: true }, [anchored]);
        entry.select(if closed.is_some() { selector.when(NO_OPTIONS) } else { selector });
        entry.note("the regex now sees the program and its operands, without options");
    } else {
        as_text(
            entry,
            &format!("{COMMAND_START}{body}{}", if closed.is_some() { COMMAND_END } else { "" }),
        );
    }
}

/// A regex that finds the pattern `text` wherever a command may start.
pub fn text_regex(text: &str, dialect: Dialect) -> String {
    let (text, end) = match text.strip_suffix(" *") {
        Some(prefix) => (prefix, WORD_END),
        None => (text, COMMAND_END),
    };
    let Wildcard(pieces) = dialect(text);
    let (start, pieces) =
        pieces.strip_prefix(&[Piece::Any]).map_or((COMMAND_START, &*pieces), |rest| ("", rest));
    let (end, pieces) = pieces.strip_suffix(&[Piece::Any]).map_or((end, pieces), |rest| ("", rest));
    let body = Wildcard(pieces.to_vec());
    format!("{}{start}{}{end}", if body.has_any() { "(?s)" } else { "" }, body.regex("."))
}

pub fn text_matches(regex: &str) -> String {
    format!("input \"command\" = {}", quoted_regex(regex))
}

/// The last resort. It can only refuse: text that matches says nothing of what else a call does.
fn as_text(entry: &mut Entry, regex: &str) {
    if entry.allows() {
        entry.note("not imported: it does not begin one command of plain words");
    } else {
        entry.select(Selector::tools(&["shell"]).when(text_matches(regex)));
        entry.note("matched in the call's text, so also where it is only mentioned");
    }
}
