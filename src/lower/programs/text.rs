//! awk, tee, dd, ssh-keygen and editors.

use crate::{
    action::Kind,
    catalog::Role,
    lower::{
        escapes::unescaped,
        sink::{Arg, Run, Sink, Stream},
    },
    path,
    stakes::Change,
    text::UNKNOWN,
};

/// Gives what it prints, if that starts with a string: `awk '{ print "rm " $1 }' | sh`.
#[inline(never)]
pub fn awk(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Stream> {
    let mut printed = Vec::new();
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
            if before.ends_with("print") || before.ends_with("printf") {
                printed.push(word.text.replace("%s", "\0"));
            } else if before.ends_with('|') && matches!(path::file_name(&word.text), "sh" | "bash")
            {
                let line = Arg::new(std::mem::take(&mut printed).join("\n"), word.range);
                sink.run_line(&line, run);
            } else if before.ends_with("system(")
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
    (!printed.is_empty()).then(|| Stream::lines(printed))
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

#[inline(never)]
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
        let has = |option| run.texts().any(|word| word.contains(option));
        let change = match (has("conv=notrunc"), has("oflag=append")) {
            (true, true) => Change::Appends,
            (true, false) => Change::Plain,
            (false, _) => Change::Replaces,
        };
        sink.put(&target, data, run.access(Kind::Write).changing(change));
    }
}

/// With any of these options, ssh-keygen makes no new key.
const KEY_MODES: &str = "-l -y -e -i -p -c -B -F -R -H -r -L -s -Y -Q -k -A";

#[inline(never)]
pub fn key_generator(sink: &mut Sink<'_>, run: &Run<'_>) {
    let makes_key = !KEY_MODES.split(' ').any(|mode| sink.has_flag(run, mode));
    if let Some(file) = run.value(Role::Target).filter(|_| makes_key) {
        // It asks before it overwrites, so something must be there to say yes.
        let is_answered = !run.invocation.input.is_empty();
        let change = if is_answered { Change::Replaces } else { Change::Creates { moved: None } };
        sink.file(file, run.access(Kind::Write).changing(change));
    }
}
