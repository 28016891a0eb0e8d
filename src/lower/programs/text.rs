//! grep, awk, tee, dd and editors.

use compact_str::format_compact;

use crate::{
    action::Kind,
    catalog::Role,
    lower::{
        escapes::unescaped,
        sink::{Arg, Reach, Run, Sink, Stream},
    },
    text::{DEEP, UNKNOWN, WILD},
};

pub fn grep(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Stream> {
    let reach = match run.program.is_recursive {
        true if !sink.has_flag(run, "--hidden") && !sink.has_flag(run, "-u") => Reach::Visible,
        true => Reach::Tree,
        false if run.has(Role::Recursive) => Reach::Tree,
        false => Reach::Itself,
    };
    let here = Arg::new(".", run.invocation.range.clone());
    let mut places: smallvec::SmallVec<[&Arg; 4]> =
        run.all(Role::Input).filter(|place| place.text != "-").collect();
    if places.is_empty()
        && (run.has(Role::Recursive) || run.program.is_recursive && run.invocation.input.is_empty())
    {
        places.push(&here);
    }
    let excluded: Vec<_> =
        run.values(Role::Exclude).map(|glob| format_compact!("!{}", glob.text)).collect();
    let globs: Vec<_> = (run.values(Role::Include).map(|glob| &glob.text).chain(&excluded))
        .map(|glob| glob.as_str())
        .filter(|_| reach != Reach::Itself)
        .collect();
    for place in &places {
        sink.search(place, &globs, run.access(Kind::Read).reaching(reach));
    }
    if !sink.frame.captured {
        return None;
    }
    if sink.has_flag(run, "-l") {
        let mut wanted = globs.iter().filter(|glob| !glob.starts_with('!'));
        let name = match (wanted.next(), wanted.next()) {
            (Some(glob), None) if !glob.contains(['!', '{', '/']) => glob.replace('*', "\u{1}"),
            _ => format!("{WILD}{WILD}"),
        };
        let names = places.iter().map(|place| match reach {
            Reach::Itself => place.text.clone(),
            _ => format_compact!("{}/{DEEP}/{name}", place.text),
        });
        return Some(Stream::lines(names));
    }
    let prints_lines =
        places.is_empty() && !["-o", "-c", "-n", "-q"].iter().any(|flag| sink.has_flag(run, flag));
    prints_lines.then(|| narrowed(sink, run))
}

/// The input of a `grep`. Where that lists a folder or tree, plain patterns narrow the names.
fn narrowed(sink: &mut Sink<'_>, run: &Run<'_>) -> Stream {
    let input = run.invocation.input;
    let listed = input.has_text().then(|| sink.written_text(input));
    let top = listed
        .as_deref()
        .and_then(|text| text.strip_suffix("\u{1}\n"))
        .filter(|top| !top.contains('\n') && (top.is_empty() || top.ends_with('/')));
    let (Some(top), Some(pattern), false) =
        (top, run.all(Role::Pattern).next(), sink.has_flag(run, "-v"))
    else {
        return input.clone();
    };
    let choices = pattern.text.split('|').map(|choice| {
        let name: String = choice.chars().filter(|c| !"()\\/^$".contains(*c)).collect();
        let start = if name.starts_with('.') && choice.contains('$') { "\u{1}" } else { "" };
        name.chars()
            .all(|c| c.is_alphanumeric() || "._-".contains(c))
            .then(|| format_compact!("{top}{start}{name}"))
    });
    choices.collect::<Option<Vec<_>>>().map_or_else(|| input.clone(), Stream::lines)
}

pub fn awk(sink: &mut Sink<'_>, run: &Run<'_>) {
    let kind = if run.value(Role::InPlace).is_some_and(|library| library.text == "inplace") {
        Kind::Write
    } else {
        Kind::Read
    };
    for file in run.all(Role::Input).filter(|file| file.text != "-" && !file.text.contains('=')) {
        sink.file(file, run.access(kind));
    }
    for program in run.all(Role::Pattern) {
        // Cut at the quotes, every other piece is a string and the rest is code.
        let text = program.text.replace("\\\\", "\\134").replace("\\\"", "\\042");
        let pieces: Vec<_> = text.split('"').collect();
        for around in pieces.windows(3).step_by(2) {
            let [before, literal, after] = around else { continue };
            let (before, after) = (before.trim_end(), after.trim_start());
            let is_whole = after.is_empty() || after.starts_with([')', ';', '}', '|', '\n']);
            let mut word = program.with(unescaped(literal));
            word.text.extend((!is_whole).then_some(UNKNOWN));
            let statement = before.rsplit([';', '{', '\n']).next().unwrap_or_default();
            if before.ends_with("system(")
                || before.ends_with('|') && !before.ends_with("||")
                || after.starts_with("| getline")
            {
                sink.run_line(&word, run);
            } else if before.ends_with('>')
                && (statement.contains("print") || statement.trim() == ">")
            {
                sink.file(&word, run.access(Kind::Write));
            } else if before.ends_with('<') && statement.contains("getline") {
                sink.file(&word, run.access(Kind::Read));
            }
        }
    }
}

/// An editor shows each file that it may write.
pub fn editor(sink: &mut Sink<'_>, run: &Run<'_>) {
    run.operands.iter().for_each(|file| sink.file(file, run.access(Kind::Read)));
}

pub fn tee(sink: &mut Sink<'_>, run: &Run<'_>) -> Stream {
    let appends = sink.has_flag(run, "-a");
    for file in &run.operands {
        sink.write(file, run.invocation.input.clone(), appends, Some(run.index));
    }
    run.invocation.input.clone()
}

pub fn dd(sink: &mut Sink<'_>, run: &Run<'_>) {
    let named = |key| {
        run.operands.iter().rev().find_map(|word| Some(word.with(word.text.strip_prefix(key)?)))
    };
    let mut data = run.invocation.input.clone();
    if let Some(source) = named("if=") {
        sink.file(&source, run.access(Kind::Read));
        let path = sink.resolve(&source.text);
        data = sink.contents(&path);
    }
    if let Some(target) = named("of=") {
        sink.write(&target, data, false, Some(run.index));
    }
}
