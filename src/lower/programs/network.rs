//! Web clients, and commands that run on another machine.

use smallvec::smallvec;

use crate::{
    action::Kind,
    catalog::{Notation, Role},
    lower::sink::{Arg, Outcome, Run, Scoped, Sink, Stream},
    path,
};

/// The options that imply a method, strongest first.
const CURL_METHODS: [(&str, &str); 5] = [
    ("--head", "HEAD"),
    ("--upload-file", "PUT"),
    ("--get", "GET"),
    ("--data-raw", "POST"),
    ("--form-string", "POST"),
];

#[inline(never)]
pub fn curl(sink: &mut Sink<'_>, run: &Run<'_>) {
    for data in run.values(Role::Data) {
        // `@FILE`, or `name=@FILE;type=...` in a form.
        let (name, file) = data.text.split_once(['@', '<']).unwrap_or_default();
        let file = file.split(';').next().unwrap_or_default();
        // `--data-urlencode name@FILE`
        let is_named = sink.has_flag(run, "--data-urlencode") && !name.contains(['=', ':']);
        if file != "-"
            && (name.is_empty()
                || (is_named || name.ends_with('=')) && !name.contains(['&', '{', ' ']))
        {
            sink.file(&data.with(file), run.access(Kind::Read));
        }
    }
    // Either of these may give each URL a method of its own.
    if !sink.has_flag(run, "--next") && !sink.has_flag(run, "--config") {
        let implied = CURL_METHODS.iter().find(|(flag, _)| sink.has_flag(run, flag));
        let sends = ["--data", "--data-binary", "--data-urlencode", "--json", "--form"];
        let usual = if sends.iter().any(|flag| sink.has_flag(run, flag)) { "POST" } else { "GET" };
        let implied = implied.map_or(usual, |(_, method)| method);
        let method = sink.flag_value(run, "--request").unwrap_or(implied.into());
        sink.set_method(run, &method);
    }
    let is_named = sink.has_flag(run, "-O");
    save_downloads(sink, run, is_named);
}

#[inline(never)]
pub fn wget(sink: &mut Sink<'_>, run: &Run<'_>) {
    let implied = if sink.has_flag(run, "--post-data") || sink.has_flag(run, "--post-file") {
        "POST"
    } else if sink.has_flag(run, "--spider") {
        "HEAD"
    } else {
        "GET"
    };
    let method = sink.flag_value(run, "--method").unwrap_or(implied.into());
    sink.set_method(run, &method);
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
#[inline(never)]
pub fn httpie(sink: &mut Sink<'_>, run: &Run<'_>) {
    let is_method = |word: &Arg| {
        const USUAL: [&str; 7] = ["get", "head", "post", "put", "patch", "delete", "options"];
        word.text.bytes().all(|byte| byte.is_ascii_uppercase())
            || USUAL.iter().any(|method| word.text.eq_ignore_ascii_case(method))
    };
    let (method, url, items) = match run.operands.as_slice() {
        [method, url, items @ ..] if is_method(method) => (Some(method.text.as_str()), url, items),
        [url, items @ ..] => (None, url, items),
        [] => return,
    };
    let host = if url.text.starts_with(':') { "localhost" } else { "" };
    sink.fetch(&[host, &url.text].concat(), Some(run.index), &url.range);
    let has_body = items.iter().any(|item| is_body_item(&item.text))
        || !run.invocation.input.is_empty()
        || sink.has_flag(run, "--raw");
    sink.set_method(run, method.unwrap_or(if has_body { "POST" } else { "GET" }));
}

/// Whether an item is a field or a file, and not a `Header:value` or a `query==value`.
fn is_body_item(item: &str) -> bool {
    let separator = item.find([':', '=', '@']).and_then(|at| item.as_bytes().get(at..));
    matches!(separator, Some([b':', b'=', ..] | [b'@', ..]))
        || separator.is_some_and(|rest| rest.starts_with(b"=") && !rest.starts_with(b"=="))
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

#[inline(never)]
pub fn remote(sink: &mut Sink<'_>, run: &Run<'_>) -> Outcome {
    away(sink, run, |sink| {
        let flags = sink.effects().commands.get(run.index).map(|command| &command.flags);
        let settings = flags
            .into_iter()
            .flatten()
            .filter_map(|flag| flag.value.as_ref()?.split_once(['=', ' ']));
        let mut commands = settings.filter(|(name, _)| name.eq_ignore_ascii_case("RemoteCommand"));
        if let Some(line) =
            commands.next().map(|(_, line)| Arg::new(line, run.invocation.range.clone()))
        {
            return sink.run_line(&line, run);
        }
        // Given no command, ssh starts a shell that reads its input.
        sink.hand_on(run).unwrap_or_else(|| match run.program.operands.last() {
            Some(Role::Line) => sink.run_input(run.invocation.input, Notation::Shell, &[], run),
            _ => Outcome::default(),
        })
    })
}
