//! Web clients, and commands that run on another machine.

use smallvec::smallvec;

use crate::{
    action::Kind,
    catalog::{Role, Tongue},
    lower::sink::{Arg, Outcome, Run, Scoped, Sink, Stream},
    path,
};

pub fn curl(sink: &mut Sink<'_>, run: &Run<'_>) {
    for data in run.values(Role::Data) {
        // `@FILE`, or `name=@FILE;type=...` in a form.
        let (name, file) = data.text.split_once(['@', '<']).unwrap_or_default();
        let file = file.split(';').next().unwrap_or_default();
        if file != "-"
            && (name.is_empty() || name.ends_with('=') && !name.contains(['&', '{', ' ']))
        {
            sink.file(&data.with(file), run.access(Kind::Read));
        }
    }
    let is_named = sink.has_flag(run, "-O");
    save_downloads(sink, run, is_named);
}

pub fn wget(sink: &mut Sink<'_>, run: &Run<'_>) {
    let is_named = !run.has(Role::Target) && !sink.has_flag(run, "--spider");
    save_downloads(sink, run, is_named);
}

/// `is_named` if each URL is saved under its last segment.
fn save_downloads(sink: &mut Sink<'_>, run: &Run<'_>, is_named: bool) {
    let name = |url: &Arg| {
        url.with(path::file_name(url.text.split(['?', '#']).next().unwrap_or_default()))
    };
    let named = run.all(Role::Url).filter(|_| is_named).map(name);
    for file in run.values(Role::Target).filter(|file| file.text != "-").cloned().chain(named) {
        sink.write(&file, Stream::unknown(smallvec![run.index]), false, Some(run.index));
    }
}

/// The URL may follow a method.
pub fn httpie(sink: &mut Sink<'_>, run: &Run<'_>) {
    let url =
        run.operands.iter().find(|word| !word.text.bytes().all(|byte| byte.is_ascii_uppercase()));
    if let Some(url) = url {
        let host = if url.text.starts_with(':') { "localhost" } else { "" };
        sink.fetch(&[host, &url.text].concat(), Some(run.index), &url.range);
    }
}

/// Runs `work` on another machine, in the folder and with the variables that `run` gives.
pub fn away(
    sink: &mut Sink<'_>,
    run: &Run<'_>,
    work: impl FnOnce(&mut Sink<'_>) -> Outcome,
) -> Outcome {
    sink.elsewhere(|sink| {
        sink.move_in(run);
        work(sink)
    })
}

pub fn remote(sink: &mut Sink<'_>, run: &Run<'_>) -> Outcome {
    away(sink, run, |sink| {
        // Given no command, ssh starts a shell that reads its input.
        sink.hand_on(run).unwrap_or_else(|| match run.program.operands.last() {
            Some(Role::Line) => sink.run_input(run.invocation.input, Tongue::Shell, &[], run),
            _ => Outcome::default(),
        })
    })
}
