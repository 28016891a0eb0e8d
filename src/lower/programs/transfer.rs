//! cp, mv, ln, rsync and their kin, which put sources at a target; and chmod.

use compact_str::format_compact;

use crate::{
    action::Kind,
    catalog::{Role, Transfer},
    lower::sink::{Arg, Frame, Reach, Run, Scoped, Sink},
    path,
    stakes::Change,
    text::Text,
};

#[inline(never)]
pub fn transfer(sink: &mut Sink<'_>, transfer: Transfer, run: &Run<'_>) {
    let here = Arg::new(".", run.invocation.range.clone());
    let (target, sources) = match (run.value(Role::Target), run.operands.split_last()) {
        (Some(target), _) => (target, run.operands.as_slice()),
        (None, Some((_, []))) if transfer == Transfer::Link => (&here, run.operands.as_slice()),
        (None, Some((target, sources))) => (*target, sources),
        (None, None) => return,
    };
    let is_into = run.has(Role::Target) || sources.len() > 1;
    for source in sources {
        let mut origin = None;
        at_end(sink, transfer, source, |sink, source| {
            take_source(sink, transfer, source, run);
            origin = (!sink.frame.remote).then(|| sink.resolve(&source.text));
        });
        at_end(sink, transfer, target, |sink, target| {
            for place in places(sink, transfer, source, target, is_into, run) {
                put(sink, transfer, source, origin.as_deref(), &place, run);
            }
        });
    }
}

/// Runs `work` on the path that `end` names, on the machine that it names.
fn at_end(
    sink: &mut Sink<'_>,
    transfer: Transfer,
    end: &Arg,
    work: impl FnOnce(&mut Sink<'_>, &Arg),
) {
    let remote = end
        .text
        .split_once(':')
        .filter(|(host, _)| transfer == Transfer::Sync && !host.contains('/'));
    match remote {
        // An object in a bucket is not a file.
        Some(("s3" | "gs", _)) => {}
        Some((_, path)) => {
            let path =
                if path.starts_with('/') { path.into() } else { format_compact!("\0/{path}") };
            sink.within(Frame { remote: true, ..sink.frame }, |sink| work(sink, &end.with(path)));
        }
        None => work(sink, end),
    }
}

fn take_source(sink: &mut Sink<'_>, transfer: Transfer, source: &Arg, run: &Run<'_>) {
    match transfer {
        Transfer::Link => {}
        Transfer::Move => {
            sink.file(
                source,
                run.access(Kind::Delete).reaching(Reach::Moved).changing(Change::Moves),
            );
        }
        Transfer::Copy | Transfer::Sync => sink.file(source, run.deep_access(Kind::Read)),
    }
    if sink.has_flag(run, "--remove-source-files") {
        sink.file(source, run.deep_access(Kind::Delete).changing(Change::Moves));
    }
}

/// Where `source` lands: at `target`, or in it. Without a disk to ask, that may be either.
fn places(
    sink: &mut Sink<'_>,
    transfer: Transfer,
    source: &Arg,
    target: &Arg,
    is_into: bool,
    run: &Run<'_>,
) -> Vec<Arg> {
    let name =
        path::file_name(source.text.trim_end_matches('/')).rsplit(':').next().unwrap_or_default();
    let is_contents = matches!(name, "." | "..")
        || transfer == Transfer::Sync && (source.text.ends_with('/') || run.program.is_recursive);
    if is_contents || sink.has_flag(run, "--no-target-directory") {
        return vec![target.clone()];
    }
    let name = if sink.has_flag(run, "--parents") { source.text.as_str() } else { name };
    let inside = Arg {
        is_pattern: source.is_pattern,
        ..target.with(format_compact!("{}/{name}", target.text))
    };
    let path = sink.resolve(&target.text);
    let is_spelt_so =
        target.text.ends_with('/') || matches!(path::file_name(&target.text), "." | "..");
    let is_folder = (!sink.frame.remote).then(|| sink.disk.is_folder(&path)).flatten();
    match is_folder {
        _ if is_into || is_spelt_so || source.is_pattern => vec![inside],
        Some(true) => vec![inside],
        None if sink.may_be_folder(&path, &target.text) && !path.starts_with("/dev/") => {
            vec![target.clone(), inside]
        }
        _ => vec![target.clone()],
    }
}

/// Writes `place` from `source`, whose absolute path on this machine is `origin`.
fn put(
    sink: &mut Sink<'_>,
    transfer: Transfer,
    source: &Arg,
    origin: Option<&str>,
    place: &Arg,
    run: &Run<'_>,
) {
    let path = sink.resolve(&place.text);
    if sink.has_flag(run, "--delete") {
        sink.file(place, run.access(Kind::Delete).reaching(Reach::Tree));
    }
    let is_deep =
        run.has(Role::Recursive) || run.program.is_recursive || transfer == Transfer::Move;
    if let Some(origin) = origin.filter(|_| transfer == Transfer::Move) {
        sink.moves.push((path.clone(), origin.into()));
    }
    let access = run.access(Kind::Write).changing(change(sink, transfer, origin, run));
    match origin {
        _ if transfer == Transfer::Link => {
            sink.file(place, access);
            let is_symbolic = sink.has_flag(run, "-s");
            let target = if is_symbolic {
                path::resolve(&format_compact!("{path}/.."), &source.text)
            } else {
                sink.resolve(&source.text)
            };
            sink.link(path, target);
        }
        Some(origin) if is_deep && sink.may_be_folder(origin, &source.text) => {
            sink.file(place, access.reaching(Reach::CopyOf(origin)));
        }
        Some(origin) => {
            let contents = sink.contents(origin);
            sink.put(place, contents, access);
        }
        None => sink.file(place, access.recursive(is_deep)),
    }
}

/// What becomes of a file that is already at the target.
fn change(sink: &Sink<'_>, transfer: Transfer, origin: Option<&str>, run: &Run<'_>) -> Change {
    let is_move = transfer == Transfer::Move || sink.has_flag(run, "--remove-source-files");
    let is_git = sink.effects().commands.get(run.index).is_some_and(|it| it.program == "git");
    let needs_force = transfer == Transfer::Link || is_git;
    let keeps =
        ["--no-clobber", "--backup", "--ignore-existing"].iter().any(|it| sink.has_flag(run, it))
            || sink.flag_value(run, "--update").is_some_and(|when| when.starts_with("none"))
            || needs_force && !sink.has_flag(run, "--force");
    match origin.map(Text::from) {
        source if keeps => Change::Creates { moved: source.filter(|_| is_move) },
        Some(source) if transfer != Transfer::Link => Change::Receives { source, is_move },
        _ => Change::Replaces,
    }
}

/// A mode such as `-w` looks like an option, and then every operand is a file.
#[inline(never)]
pub fn chmod(sink: &mut Sink<'_>, run: &Run<'_>) {
    let has_mode = ["-r", "-w", "-x", "--reference"].iter().any(|mode| sink.has_flag(run, mode));
    for file in run.operands.iter().skip(usize::from(!has_mode)) {
        sink.file(file, run.deep_access(Kind::Write));
    }
}
