//! grep and ripgrep: where they look, what for, and what they print.

use compact_str::format_compact;

use crate::{
    action::Kind,
    catalog::{self, Relay, Role},
    lower::sink::{Arg, Reach, Run, Search, Sink, Stream},
    text::{DEEP, UNKNOWN, WILD},
};

#[inline(never)]
pub fn grep(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Stream> {
    let is_recursive = run.has(Role::Recursive) || run.invocation.words.first()?.text == "rgrep";
    let reach = match run.program.is_recursive {
        true if !sink.has_flag(run, "--hidden") && !sink.has_flag(run, "-u") => Reach::Visible,
        true => Reach::Tree,
        false if is_recursive => Reach::Tree,
        false => Reach::Itself,
    };
    let here = Arg::new(".", run.invocation.range.clone());
    let mut places: smallvec::SmallVec<[&Arg; 4]> =
        run.all(Role::Input).filter(|place| place.text != "-").collect();
    if places.is_empty()
        && (is_recursive || run.program.is_recursive && run.invocation.input.is_empty())
    {
        places.push(&here);
    }
    let excluded: Vec<_> =
        run.values(Role::Exclude).map(|glob| format_compact!("!{}", glob.text)).collect();
    let globs: Vec<_> = (run.values(Role::Include).map(|glob| &glob.text).chain(&excluded))
        .map(|glob| glob.as_str())
        .filter(|_| reach != Reach::Itself)
        .collect();
    let command = sink.effects().commands.get(run.index)?;
    let unrestricted = command.flags.iter().any(|flag| flag.synonyms.contains("--unrestricted"));
    let search = Search {
        globs: &globs,
        prints_lines: catalog::relay(command) != Relay::Hides,
        pattern: (reach != Reach::Itself).then(|| pattern(sink, run)).flatten(),
        file_type: sink.flag_value(run, "--type"),
        obeys_ignores: run.program.is_recursive
            && !unrestricted
            && !sink.has_flag(run, "--no-ignore"),
    };
    for place in &places {
        sink.search(place, &search, run.access(Kind::Read).reaching(reach));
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

/// A regex that matches each line that the command would print. `None` if that may be any.
fn pattern(sink: &Sink<'_>, run: &Run<'_>) -> Option<String> {
    let has = |flag| sink.has_flag(run, flag);
    if has("-v") || has("--passthru") || run.has(Role::PatternFile) {
        return None;
    }
    let program = sink.effects().commands.get(run.index)?.program.as_str();
    let translate = |text: &str| match program {
        _ if has("-F") || program == "fgrep" => regex::escape(text),
        _ if has("-E") || has("-P") || run.program.is_recursive || program == "egrep" => {
            text.into()
        }
        _ => from_basic(text),
    };
    let lines = run.all(Role::Pattern).flat_map(|pattern| pattern.text.split('\n'));
    let choices = lines.map(|text| (!text.contains([UNKNOWN, WILD])).then(|| translate(text)));
    let choices = choices.collect::<Option<Vec<_>>>()?.join("|");
    let case = if has("-i") || has("--smart-case") || program == "ag" { "i" } else { "" };
    Some(match has("-w") {
        true => format!(r"(?{case}:\b{{start-half}}(?:{choices})\b{{end-half}})"),
        false => format!("(?{case}:{choices})"),
    })
}

/// In a basic regex, these characters are operators only with a backslash.
fn from_basic(basic: &str) -> String {
    const OPERATORS: &str = "|+?(){}";
    let (mut regex, mut chars) = (String::new(), basic.chars());
    while let Some(c) = chars.next() {
        match (c, (c == '\\').then(|| chars.next()).flatten()) {
            (_, Some(next)) if OPERATORS.contains(next) => regex.push(next),
            (_, Some(next)) => regex.extend([c, next]),
            _ if OPERATORS.contains(c) => regex.extend(['\\', c]),
            _ => regex.push(c),
        }
    }
    regex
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
