//! Git's subcommands that touch the working tree or print what a file holds.

use compact_str::format_compact;

use super::discards::discarded;
use crate::{
    action::{Head, Kind},
    catalog::{Git, Role},
    lower::{
        names,
        sink::{Arg, Outcome, Reach, Run, Scoped, Sink, Stream},
    },
    path,
    stakes::{Change, Work},
    text::{Text, WILD},
};

pub fn git(sink: &mut Sink<'_>, command: Git, run: &Run<'_>) -> Option<Outcome> {
    if command != Git::Alias && (sink.has_flag(run, "--help") || sink.has_flag(run, "-h")) {
        return None;
    }
    if let Some(work) = discarded(sink, command, run) {
        sink.discard(run, work);
    }
    match command {
        Git::Alias => return git_alias(sink, run),
        Git::RevParse if sink.has_flag(run, "--show-toplevel") => {
            return top_level(sink).map(|top| Outcome::printing(Stream::lines([top])));
        }
        Git::RevParse => {}
        Git::Checkout => {
            let revisions = match (run.dashes, run.operands.as_slice()) {
                (Some(before), _) => before,
                _ if run.has(Role::Target) => run.operands.len(),
                (None, [first, ..]) => usize::from(!is_pathspec(sink, first)),
                (None, []) => 0,
            };
            if revisions < run.operands.len() || run.has(Role::Input) {
                let revision = run.first().filter(|_| revisions > 0).map(Text::from);
                restore(sink, run, revisions, revision);
            } else if !sink.has_flag(run, "--patch") {
                switch(sink, run, ["-b", "-B"]);
            }
        }
        Git::Switch => switch(sink, run, ["-c", "-C"]),
        Git::Branch if sink.has_flag(run, "-m") || sink.has_flag(run, "-M") => {
            // Given two names, it may be another branch that is renamed.
            if let Some(name) = run.operands.last() {
                sink.check_out(run, head_named(&name.text), run.operands.len() == 1);
            }
        }
        Git::Branch | Git::Clean | Git::Reset | Git::Stash | Git::Worktree => {}
        Git::Restore if sink.has_flag(run, "--staged") && !sink.has_flag(run, "--worktree") => {}
        Git::Restore => {
            let head = sink.has_flag(run, "--staged").then(|| "HEAD".into());
            restore(sink, run, 0, sink.flag_value(run, "--source").or(head));
        }
        Git::Remove => pathspecs(sink, run, 0, Kind::Delete),
        Git::Log if !shows_patch(sink, run) => {}
        Git::Diff | Git::Log | Git::Show => git_print(sink, command, run),
    }
    None
}

/// Puts back the paths after the first `skipped` operands, from `revision` or else the index.
fn restore(sink: &mut Sink<'_>, run: &Run<'_>, skipped: usize, revision: Option<Text>) {
    pathspecs(sink, run, skipped, Kind::Write);
    let is_magic =
        |spec: &str| spec.starts_with(':') && !spec.starts_with(":/") || spec.contains('\\');
    let is_plain = !run.texts().skip(skipped).any(is_magic);
    sink.discard(run, if is_plain { Work::Paths { revision } } else { Work::NotKnown });
}

/// Notes the branch that is checked out. `creating` are the options that name a new one.
fn switch(sink: &mut Sink<'_>, run: &Run<'_>, creating: [&str; 2]) {
    let created = creating.iter().chain(&["--orphan"]).find_map(|flag| sink.flag_value(run, flag));
    let head = match (created, run.operands.first().map(|name| name.text.as_str())) {
        (Some(name), _) => head_named(&name),
        _ if sink.has_flag(run, "--detach") => Head::Detached,
        (None, None | Some("HEAD" | "@")) => return,
        (None, Some(name)) if sink.has_flag(run, "--track") => {
            let name = name.trim_start_matches("refs/").trim_start_matches("remotes/");
            head_named(name.split_once('/').map_or(name, |(_, branch)| branch))
        }
        (None, Some(name)) => head_named(name),
    };
    sink.check_out(run, head, true);
}

fn head_named(name: &str) -> Head {
    match name {
        // A name that is partly known is matched as it stands, like any other word.
        "\0" | "-" => Head::Unknown,
        _ if name.starts_with("@{-") => Head::Unknown,
        _ if name.contains(['~', '^']) => Head::Detached,
        _ => Head::Branch(name.into()),
    }
}

/// An alias that the command line itself defines.
fn git_alias(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Outcome> {
    let name = *run.operands.first()?;
    let key = format_compact!("alias.{}=", name.text);
    let variables = sink.scope.environment();
    let in_variables = variables.iter().filter_map(|(variable, setting)| {
        let number = variable
            .strip_prefix("GIT_CONFIG_KEY_")
            .filter(|_| key.strip_suffix('=') == Some(setting))?;
        let value = variables
            .iter()
            .find(|(name, _)| name.strip_prefix("GIT_CONFIG_VALUE_") == Some(number));
        value.map(|(_, value)| value.as_str())
    });
    let given =
        run.values(Role::Data).filter_map(|setting| setting.text.strip_prefix(key.as_str()));
    let value = given.chain(in_variables).next()?;
    let line = value.strip_prefix('!').map_or_else(|| format_compact!("git {value}"), Into::into);
    let after = run.invocation.words.iter().position(|word| std::ptr::eq(word, name))? + 1;
    let arguments = run.invocation.words.get(after..)?;
    Some(sink.via(run, |sink| {
        sink.child_process(|sink| {
            sink.set_positional(arguments, run.invocation.from);
            sink.shell_line(&format_compact!("{line} \"$@\""), &name.range, run.invocation.input)
        })
    }))
}

fn top_level(sink: &mut Sink<'_>) -> Option<String> {
    let cwd = sink.cwd();
    let root = sink.disk.worktree(&cwd).unwrap_or_else(|| sink.call.workspace.root.clone());
    path::below(&root, &cwd).filter(|_| !sink.frame.remote).map(|_| root.to_string())
}

/// Whether the lone operand of `git checkout` names files and not a branch.
fn is_pathspec(sink: &mut Sink<'_>, word: &Arg) -> bool {
    const FOLDERS: &str =
        "src lib app apps tests spec packages public scripts crates cmd pkg internal";
    const BRANCHES: [&str; 9] = [
        "dependabot/",
        "renovate/",
        "origin/",
        "upstream/",
        "feat",
        "fix",
        "bugfix/",
        "chore/",
        "release",
    ];
    let text = word.text.as_str();
    // No branch may be named so.
    if text.starts_with(['.', '/', ':']) || text.ends_with('/') || text.contains(['*', WILD]) {
        return true;
    }
    let has_extension = path::file_name(text).rsplit_once('.').is_some_and(|(_, extension)| {
        extension.len() > 2 && extension.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    let path = sink.resolve(text);
    match (sink.disk.kind(&path), top_level(sink)) {
        (Ok(_), Some(top)) => !is_branch(sink, &top, text),
        _ if names::is_file_name(text) || has_extension && text.contains('/') => {
            !BRANCHES.iter().any(|start| text.starts_with(start) && text.contains('/'))
        }
        _ => {
            !sink.disk.is_absent(&path)
                && FOLDERS.split(' ').any(|folder| text.split('/').next() == Some(folder))
        }
    }
}

fn is_branch(sink: &Sink<'_>, top: &str, name: &str) -> bool {
    let packed =
        sink.disk.text(&format_compact!("{top}/.git/packed-refs"), crate::limits::CODE_BYTES);
    sink.disk.is_folder(&format_compact!("{top}/.git/refs/heads/{name}")) == Some(false)
        || packed.is_some_and(|packed| packed.contains(&*format_compact!(" refs/heads/{name}\n")))
}

/// The action on each operand after the first `skipped`.
fn pathspecs(sink: &mut Sink<'_>, run: &Run<'_>, skipped: usize, kind: Kind) {
    let listed = run.value(Role::Input).map(|list| list.with("\0"));
    for spec in run.operands.iter().copied().skip(skipped).chain(&listed) {
        let text = match spec.text.strip_prefix(':') {
            Some(magic) if magic.starts_with(['!', '^']) || magic.starts_with("(exclude") => {
                continue;
            }
            Some(magic) => format_compact!(
                "{}/{}",
                top_level(sink).unwrap_or("\0".into()),
                magic.trim_start_matches('/')
            ),
            None => spec.text.clone(),
        };
        let is_deep = kind == Kind::Write || run.has(Role::Recursive);
        let change = if kind == Kind::Write { Change::Replaces } else { Change::Plain };
        let reach = if is_deep { Reach::Tree } else { Reach::Itself };
        sink.file(
            &spec.with(text.replace('*', "\u{1}")),
            run.access(kind).reaching(reach).changing(change),
        );
    }
}

fn shows_patch(sink: &Sink<'_>, run: &Run<'_>) -> bool {
    ["--patch", "--unified", "-L"].iter().any(|flag| sink.has_flag(run, flag))
}

/// `git show REV:PATH` and `git diff PATH` print what the file holds.
fn git_print(sink: &mut Sink<'_>, command: Git, run: &Run<'_>) {
    const SUMMARIES: [&str; 8] = [
        "--stat",
        "--summary",
        "--name-only",
        "--name-status",
        "--numstat",
        "--shortstat",
        "--quiet",
        "--no-patch",
    ];
    if let Some((_, file)) =
        sink.flag_value(run, "-L").as_ref().and_then(|range| range.rsplit_once(':'))
    {
        sink.file(&Arg::new(file, run.invocation.range.clone()), run.access(Kind::Read));
    }
    for (index, word) in run.operands.iter().enumerate() {
        let path = match word.text.split_once(':') {
            Some((_, path)) if path.starts_with("./") => path.into(),
            Some((_, path)) if command == Git::Show => {
                format_compact!("{}/{path}", top_level(sink).unwrap_or("\0".into()))
            }
            None if run.dashes.is_some_and(|before| index >= before)
                || names::is_file_name(&word.text) =>
            {
                word.text.clone()
            }
            None if sink.has_flag(run, "--no-index") => word.text.clone(),
            _ => continue,
        };
        if shows_patch(sink, run) || !SUMMARIES.iter().any(|summary| sink.has_flag(run, summary)) {
            sink.file(&word.with(path), run.access(Kind::Read));
        }
    }
}
