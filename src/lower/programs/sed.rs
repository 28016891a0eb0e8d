//! sed: the files that it edits, and the text that its script would add and take away.

use std::str::Chars;

use crate::{
    action::{Kind, cause},
    catalog::Role,
    lower::sink::{Access, Arg, Commands, Run, Sink, Stream},
};

/// What a script of substitutions does.
#[derive(Default)]
pub struct Edits {
    added: String,
    removed: String,
    files: Vec<(Kind, String)>,
    runs_commands: bool,
}

#[inline(never)]
pub fn sed(sink: &mut Sink<'_>, run: &Run<'_>) {
    // BSD's `-i ''` and `-i .bak` leave an operand before the script.
    let mut operands = run.operands.iter().copied().peekable();
    if run.has(Role::InPlace) && run.operands.len() > usize::from(!run.has(Role::Pattern)) + 1 {
        operands.next_if(|word| matches!(word.text.as_str(), "" | ".bak" | ".orig" | ".tmp"));
    }
    let first = (run.role_at(0) == Role::Pattern).then(|| operands.next()).flatten();
    let mut edits = Edits::default();
    run.values(Role::Pattern).chain(first).for_each(|script| edits.read(&script.text));
    for file in operands.filter(|file| file.text != "-") {
        edit_lines(sink, file, &edits, run);
    }
    for (kind, path) in &edits.files {
        sink.file(&Arg::new(path, run.invocation.range.clone()), run.access(*kind));
    }
    if edits.runs_commands {
        sink.opaque(cause::DYNAMIC, Some(run.index), Some(run.invocation.range));
    }
}

/// Reads `file` a line at a time and, if the command edits in place, writes it back.
pub fn edit_lines(sink: &mut Sink<'_>, file: &Arg, edits: &Edits, run: &Run<'_>) {
    sink.file(file, run.access(Kind::Read));
    if run.has(Role::InPlace)
        && sink.spend((edits.added.len() + edits.removed.len()) / crate::limits::STEP_BYTES)
    {
        let (content, replaced) =
            (Some(edits.added.as_str().into()), Some(edits.removed.as_str().into()));
        sink.file(file, Access { content, replaced, ..run.access(Kind::Write) });
        let path = sink.resolve(&file.text);
        // What was there is still the best guide to what the file would do if it were run.
        sink.store(path, Stream::text(["\n", &edits.added].concat(), Commands::new()), true);
    }
}

impl Edits {
    /// Takes in a sed script, or Perl code that is as plain as one.
    pub fn read(&mut self, script: &str) {
        let mut chars = script.chars();
        while let Some(command) = chars.next() {
            match command {
                '/' => drop(delimited(&mut chars, '/')),
                's' | 'y' => {
                    let Some(delimiter) =
                        chars.next().filter(|c| !c.is_alphanumeric() && !c.is_whitespace())
                    else {
                        continue;
                    };
                    let (pattern, replacement) =
                        (delimited(&mut chars, delimiter), delimited(&mut chars, delimiter));
                    let pattern = plain(pattern.trim_start_matches('^'), "");
                    self.added.extend([&plain(replacement, &pattern), "\n"]);
                    self.removed.extend([&pattern, "\n"]);
                    chars = chars
                        .as_str()
                        .trim_start_matches(|c: char| c.is_ascii_digit() || "gpiImM".contains(c))
                        .chars();
                }
                'a' | 'i' | 'c' => {
                    let text = delimited(&mut chars, '\n').trim_start_matches('\\').trim_start();
                    self.added.extend([&plain(text, "&"), "\n"]);
                }
                'r' | 'w' if chars.as_str().starts_with([' ', '/', '.']) => {
                    let kind = if command == 'r' { Kind::Read } else { Kind::Write };
                    self.files.push((kind, delimited(&mut chars, '\n').trim().into()));
                }
                ':' | 'b' | 't' => drop(chars.find(|c| matches!(c, ';' | '\n'))),
                'e' => self.runs_commands = true,
                _ => {}
            }
        }
    }
}

/// The text up to the next `delimiter` that is not escaped.
fn delimited<'a>(chars: &mut Chars<'a>, delimiter: char) -> &'a str {
    let start = chars.as_str();
    loop {
        let taken = start.len() - chars.as_str().len();
        match chars.next() {
            Some('\\') => drop(chars.next()),
            Some(c) if c != delimiter => {}
            _ => return start.get(..taken).unwrap_or(start),
        }
    }
}

/// A pattern or replacement without its escapes and groups, and with `matched` for its first `&`.
fn plain(text: &str, matched: &str) -> String {
    let (mut out, mut chars, mut matched) =
        (String::new(), text.chars(), Some(matched).filter(|text| !text.is_empty()));
    while let Some(c) = chars.next() {
        match c {
            '\\' => out.extend(chars.next().and_then(|c| match c {
                'n' => Some('\n'),
                't' => Some('\t'),
                'b' | '<' | '>' | '1'..='9' => None,
                c => Some(c),
            })),
            '$' if chars.as_str().starts_with(|c: char| c.is_ascii_digit()) => drop(chars.next()),
            '&' => out.push_str(matched.take().unwrap_or("&")),
            c => out.push(c),
        }
    }
    out
}
