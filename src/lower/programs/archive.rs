//! Archives and patches, whose files are named inside their input.

use compact_str::format_compact;

use crate::{
    action::Kind,
    catalog::Role,
    lower::sink::{Arg, Reach, Run, Scoped, Sink, Stream},
    path,
    stakes::Change,
};

#[inline(never)]
pub fn tar(sink: &mut Sink<'_>, run: &Run<'_>) {
    let mut operands = run.operands.as_slice();
    // The first word may be options with no dash, as in `tar czf`.
    let is_bare = run.invocation.words.get(1).is_some_and(|word| !word.text.starts_with('-'));
    let letters =
        is_bare.then(|| operands.split_off_first()).flatten().map_or("", |word| word.text.as_str());
    let (mut archive, mut folder) = (run.value(Role::Input), run.value(Role::Target));
    for letter in letters.chars() {
        match letter {
            'f' => archive = operands.split_off_first().copied(),
            'C' => folder = operands.split_off_first().copied(),
            _ => {}
        }
    }
    let has = |letter: char| {
        letters.contains(letter) || sink.has_flag(run, &format_compact!("-{letter}"))
    };
    let (packs, unpacks, prints) = (has('c') || has('r') || has('u'), has('x'), has('O'));
    if let Some(archive) = archive.filter(|archive| archive.text != "-") {
        sink.file(archive, run.access(if packs { Kind::Write } else { Kind::Read }));
    }
    let removes = sink.has_flag(run, "--remove-files");
    let here = Arg::new(".", run.invocation.range.clone());
    sink.isolated(|sink| {
        folder.iter().for_each(|folder| sink.change_folder(&folder.text));
        if unpacks && !prints && operands.is_empty() {
            // What is unpacked into a place such as `~/.local` is not aimed at what it holds.
            let is_in_project = path::below(&sink.call.workspace.root, &sink.cwd()).is_some();
            sink.file(&here, run.access(Kind::Write).recursive(is_in_project));
        }
        for member in operands {
            let kinds = [
                (packs || prints, Kind::Read),
                (packs && removes, Kind::Delete),
                (unpacks && !prints, Kind::Write),
            ];
            for (_, kind) in kinds.into_iter().filter(|(applies, _)| *applies) {
                sink.file(member, run.access(kind).reaching(Reach::Tree));
            }
        }
    });
}

#[inline(never)]
pub fn zip(sink: &mut Sink<'_>, run: &Run<'_>) {
    if sink.has_flag(run, "--delete") {
        return;
    }
    // All that follows `-x` is what it leaves out.
    let words = run.invocation.words;
    let before = words.iter().take_while(|word| !matches!(word.text.as_str(), "-x" | "--exclude"));
    let packed = before.count();
    for member in
        run.all(Role::Input).filter(|it| words[..packed].iter().any(|word| std::ptr::eq(word, *it)))
    {
        sink.file(member, run.deep_access(Kind::Read));
        if sink.has_flag(run, "--move") {
            sink.file(member, run.deep_access(Kind::Delete));
        }
    }
}

#[inline(never)]
pub fn unzip(sink: &mut Sink<'_>, run: &Run<'_>) {
    let prints = sink.has_flag(run, "-p") || sink.has_flag(run, "-c");
    sink.isolated(|sink| {
        if let Some(folder) = run.value(Role::Target) {
            sink.file(folder, run.access(Kind::Write));
            sink.change_folder(&folder.text);
        }
        for member in run.all(Role::Input) {
            sink.file(member, run.access(if prints { Kind::Read } else { Kind::Write }));
        }
    });
}

/// gzip and its kin take each file away, and leave it under another name.
#[inline(never)]
pub fn compress(sink: &mut Sink<'_>, run: &Run<'_>) {
    let is_zstd = run.invocation.words.first().is_some_and(|name| name.text.ends_with("zstd"));
    let keeps = sink.has_flag(run, "--keep") || sink.has_flag(run, "--stdout");
    if sink.has_flag(run, "--rm") || !keeps && !is_zstd {
        for file in run.operands.iter().filter(|file| file.text != "-") {
            sink.file(file, run.access(Kind::Delete).changing(Change::Moves));
        }
    }
}

#[inline(never)]
pub fn apply_patch(sink: &mut Sink<'_>, run: &Run<'_>) {
    let strip = sink.flag_value(run, "-p").and_then(|count| count.parse().ok());
    let mut patches: Vec<Stream> =
        run.all(Role::Code).map(|text| Stream::lines([&text.text])).collect();
    for file in run.all(Role::Input).filter(|file| file.text != "-") {
        sink.file(file, run.access(Kind::Read));
        let path = sink.resolve(&file.text);
        patches.push(sink.contents(&path));
    }
    if patches.is_empty() && !run.invocation.input.is_empty() {
        patches.push(run.invocation.input.clone());
    }
    for patch in patches {
        let text = Arg::new(&*sink.code_text(&patch), run.invocation.range.clone());
        sink.patch(&text, strip, Some(run.index));
    }
}
