//! The programs whose output can be worked out, for when it is substituted, piped or saved.

use base64::Engine;
use compact_str::format_compact;

use crate::{
    catalog::{Printer, Role},
    limits,
    lower::{
        escapes::unescaped,
        sink::{Commands, Outcome, Run, Sink, Stream, Value},
    },
    path,
    text::{Text, UNKNOWN, WILD},
};

pub fn print(sink: &mut Sink<'_>, printer: Printer, run: &Run<'_>) -> Option<Outcome> {
    match (printer, run.value(Role::Target)) {
        (Printer::Which, _) if run.program.is_in_shell && !sink.has_flag(run, "-v") => {
            return sink.hand_on(run);
        }
        (Printer::Printf, Some(variable)) => {
            let text = printf(sink, run);
            sink.scope.set_from(
                &variable.text,
                Value::Text(text.into()),
                run.invocation.from.into(),
            );
            return None;
        }
        _ if !sink.frame.captured => return None,
        _ => {}
    }
    let mut output = match printer {
        Printer::Echo => Stream::text(echo(run), Commands::new()),
        Printer::Printf => Stream::text(printf(sink, run), Commands::new()),
        Printer::Filter => filtered(sink, run, Role::Read),
        Printer::Pwd => Stream::lines([sink.cwd()]),
        Printer::Mktemp => Stream::lines([temporary_name(sink, run)]),
        Printer::Which => {
            Stream::lines(run.texts().chain(run.rest.iter().map(|word| word.text.as_str())))
        }
        Printer::Dirname => Stream::lines(run.texts().map(dirname)),
        Printer::Basename => {
            let name = path::file_name(run.first()?.trim_end_matches('/'));
            Stream::lines([run
                .texts()
                .nth(1)
                .and_then(|suffix| name.strip_suffix(suffix))
                .unwrap_or(name)])
        }
        Printer::Realpath if sink.has_flag(run, "--relative-to") => return None,
        Printer::Realpath => Stream::lines(run.texts().map(|text| sink.resolve(text))),
        Printer::List => listing(sink, run)?,
        // Changing the separator of a list leaves its items.
        Printer::Translate
            if run.texts().all(|set| matches!(set, "\\n" | "\\0" | "\\r" | " " | "\n")) =>
        {
            run.invocation.input.clone()
        }
        Printer::Base64 if sink.has_flag(run, "-d") => {
            let encoded = filtered(sink, run, Role::Read);
            let encoded: String = sink.written_text(&encoded).split_whitespace().collect();
            let bytes = base64::engine::general_purpose::STANDARD.decode(encoded).ok()?;
            Stream::text(String::from_utf8(bytes).ok()?, Commands::new())
        }
        Printer::Translate | Printer::Base64 => return None,
    };
    output.from.extend(run.invocation.from.iter().copied());
    Some(Outcome::printing(output))
}

/// The files of `role`, or else the input: all that a filter could print.
pub fn filtered(sink: &mut Sink<'_>, run: &Run<'_>, role: Role) -> Stream {
    let mut output = Stream::default();
    let mut files = run.all(role).peekable();
    if files.peek().is_none() {
        sink.append(&mut output, run.invocation.input.clone());
    }
    for file in files {
        let path = sink.resolve(&file.text);
        let more =
            if file.text == "-" { run.invocation.input.clone() } else { sink.contents(&path) };
        sink.append(&mut output, more);
    }
    output
}

/// `ls` prints the names in a folder, but a file's path as it is given.
fn listing(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Stream> {
    if sink.has_flag(run, "-l") {
        return None;
    }
    let is_plain = sink.has_flag(run, "-d");
    let mut lines = Vec::new();
    for text in run.texts().chain(run.operands.is_empty().then_some(".")) {
        let path = sink.resolve(text);
        let is_named = is_plain || text.contains(WILD) || !sink.may_be_folder(&path, text);
        lines.push(if is_named { text } else { "\u{1}" });
    }
    Some(Stream::lines(lines))
}

/// A name like the one that `mktemp` would give. The call's number keeps two of them apart.
fn temporary_name(sink: &mut Sink<'_>, run: &Run<'_>) -> Text {
    let folder = run.value(Role::Target).map(|folder| folder.text.as_str());
    let name = run.first().unwrap_or("tmp.XXXXXX");
    match folder.filter(|folder| !folder.is_empty()) {
        Some(folder) => format_compact!("{folder}/{name}{}", run.index),
        None if run.first().is_none() || folder.is_some() || sink.has_flag(run, "-t") => {
            format_compact!("/tmp/{name}{}", run.index)
        }
        None => format_compact!("{name}{}", run.index),
    }
}

fn printf(sink: &mut Sink<'_>, run: &Run<'_>) -> String {
    let Some((format, values)) = run.rest.split_first() else { return String::new() };
    let (format, mut values) = (unescaped(&format.text), values.iter().peekable());
    let mut text = String::new();
    // The format is used again until the values run out.
    loop {
        let (mut rest, left) = (format.as_str(), values.len());
        while let Some((before, directive)) = rest.split_once('%') {
            let letter =
                directive.trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.*".contains(c));
            let mut after = letter.chars();
            text.push_str(before);
            match after.next() {
                Some('%') => text.push('%'),
                Some('b') => text.extend(values.next().map(|value| unescaped(&value.text))),
                _ => text.extend(values.next().map(|value| value.text.as_str())),
            }
            rest = after.as_str();
        }
        text.push_str(rest);
        if values.peek().is_none()
            || values.len() == left
            || !sink.spend(1 + format.len() / limits::STEP_BYTES)
        {
            return text;
        }
    }
}

fn echo(run: &Run<'_>) -> String {
    let is_option = |text: &str| {
        text.len() > 1
            && text
                .strip_prefix('-')
                .is_some_and(|letters| letters.chars().all(|c| "neE".contains(c)))
    };
    let (options, words) =
        run.rest.split_at(run.rest.iter().take_while(|word| is_option(&word.text)).count());
    let has = |letter| options.iter().any(|option| option.text.contains(letter));
    let text = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    let text = if has('e') { unescaped(&text).into() } else { text };
    if has('n') { text } else { text + "\n" }
}

fn dirname(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        _ if path::file_name(path).contains(UNKNOWN) => "\0",
        Some(("", _)) => "/",
        Some((parent, _)) => parent,
        None => {
            if path.starts_with('/') {
                "/"
            } else {
                "."
            }
        }
    }
}
