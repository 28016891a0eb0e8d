//! The actions that a policy's `describe` statements add.

use std::ops::Range;

use compact_str::format_compact;
use serde_json::Value;

use super::sink::{Access, Arg, Dialect, Frame, Invocation, Run, Scoped, Sink, Stream, span};
use crate::{
    action::{Command, Flag, Kind},
    call::{Call, ToolClass, Workspace},
    catalog::{Described, Description, Place},
    limits, path,
    pattern::Folders,
    stakes::Change,
    text::Quoted,
};

/// The words that one line of a description applies to.
struct Found {
    /// `None` if they are the text of the writes.
    kind: Option<Kind>,
    words: Vec<Arg>,
    /// The words as one command, with any options that stand among them.
    argv: Vec<Arg>,
}

pub fn describe_tool(sink: &mut Sink<'_>, described: &[Description]) {
    let call = sink.call;
    let (mut named, mut is_any_given) = (Vec::new(), false);
    let descriptions = described.iter();
    let descriptions =
        descriptions.filter(|it| !it.is_std || call.tool_class() == Some(ToolClass::Mcp));
    for description in descriptions.filter(|it| it.is_tool && it.target.matches(&call.tool)) {
        let found = description.effects.iter().filter_map(|effect| {
            let Place::Input(path) = &effect.place else {
                return fixed(effect, &call.workspace, 0..0);
            };
            let mut words = Vec::new();
            let is_given = gather(&call.input, path, &mut words);
            if effect.kind.is_some() && !description.is_std {
                named.push(Quoted(path).to_string());
                is_any_given |= is_given;
            }
            let argv = if effect.kind == Some(Kind::Exec) { words.clone() } else { Vec::new() };
            Some(Found { kind: effect.kind, words, argv })
        });
        apply(sink, description, &found.collect::<Vec<_>>(), None);
    }
    if !named.is_empty() && !is_any_given && has_text(&call.input) {
        named.dedup();
        sink.fail(format_args!(
            "the policy describes the tool {} by its input {}, which this call does not give",
            Quoted(&call.tool),
            named.join(" or ")
        ));
    }
}

pub fn describe_command(sink: &mut Sink<'_>, described: &[Description], run: &Run<'_>) {
    for description in described.iter().filter(|description| !description.is_tool) {
        let Some(command) = sink.effects().commands.get(run.index) else { return };
        let worktree = command.path.as_ref().and_then(|path| sink.disk.worktree(path));
        let folders = Folders {
            root: Some(worktree.as_deref().unwrap_or(&sink.call.workspace.root)),
            home: Some(sink.call.workspace.home_folder()),
            folds_case: command.path.is_some() && sink.disk.folds_case(),
        };
        if let Some(named) = description.target.match_command(command, folders) {
            let found =
                find_in_command(description, command, named, &run.invocation, &sink.call.workspace);
            apply(sink, description, &found, Some(run));
        }
    }
}

fn apply(sink: &mut Sink<'_>, description: &Description, found: &[Found], run: Option<&Run<'_>>) {
    let by = run.map(|run| run.index);
    let texts = found.iter().filter(|found| found.kind.is_none()).flat_map(|it| &it.words);
    let content = texts.map(|text| text.text.as_str()).collect::<Vec<_>>().join("\n");
    let content = (!content.is_empty()).then(|| content.into());
    let untrusted = sink.frame.untrusted || description.untrusted;
    let frame = Frame {
        untrusted,
        is_described: true,
        is_inner: sink.frame.is_inner || description.is_std,
        via: by,
        ..sink.frame
    };
    sink.keeping_only_actions(frame, |sink| {
        for found in found {
            match found.kind {
                None => {}
                Some(Kind::Exec) => run_described(sink, found, run),
                Some(kind) => {
                    let content = content.clone().filter(|_| kind == Kind::Write);
                    let change = if content.is_some() && description.is_std {
                        file_tool_change(sink.call)
                    } else {
                        Change::Plain
                    };
                    let access = Access { content, change, ..Access::new(kind, by) };
                    found.words.iter().for_each(|word| act_on(sink, word, &access));
                }
            }
        }
    });
}

/// A fixed path is written as in a rule, so it starts at the project's root or the home folder.
fn fixed(effect: &Described, workspace: &Workspace, range: Range<usize>) -> Option<Found> {
    let Place::Fixed(text) = &effect.place else { return None };
    let mut word = Arg::new(text.clone(), range);
    if effect.kind.is_some_and(Kind::has_path) {
        let marked = text.replace("**", "\u{2}").replace('*', "\u{1}");
        word.text = match marked.strip_prefix('~') {
            Some(rest) => format_compact!("{}{rest}", workspace.home_folder()),
            None => path::resolve(&workspace.root, &marked),
        };
    }
    Some(Found { kind: effect.kind, words: vec![word], argv: Vec::new() })
}

/// What the file tools of MCP servers do with the text that they are given.
fn file_tool_change(call: &Call) -> Change {
    match call.input["mode"] == "append" {
        true => Change::Appends,
        false if call.input["content"].is_string() => Change::Replaces,
        false => Change::Plain,
    }
}

fn act_on(sink: &mut Sink<'_>, word: &Arg, access: &Access<'_>) {
    match access.kind {
        Kind::Fetch => sink.fetch(&word.text, access.by, &word.range),
        Kind::Sql => sink.sql(word, None, Dialect::Standard, access.by),
        kind => {
            let path = if access.by.is_some() { word } else { &sink.tool_path(&word.text) };
            match path.text.strip_suffix("/\u{2}") {
                Some(folder) => sink
                    .file(&path.with(format_compact!("{folder}/")), access.clone().recursive(true)),
                None => sink.file(path, access.clone().recursive(kind == Kind::Delete)),
            }
        }
    }
}

/// Several words may be one command or a list of them, so they are judged as both. An option
/// among them rules out the list, and a space in the first rules out the command.
fn run_described(sink: &mut Sink<'_>, Found { words, argv, .. }: &Found, run: Option<&Run<'_>>) {
    let nothing = Stream::default();
    let input = run.map_or(&nothing, |run| run.invocation.input);
    let is_command =
        matches!(argv.as_slice(), [first, _, ..] if !first.text.contains(char::is_whitespace));
    let is_list = !is_command || !argv.iter().any(|word| word.text.starts_with('-'));
    if is_command {
        let range = span(argv);
        let invocation = Invocation::new(argv, &range, input);
        let ran = sink.nested(|sink| sink.child_process(|sink| sink.invoke(invocation)));
        if run.is_none() {
            sink.share_status(&ran);
        }
    }
    for line in words.iter().filter(|_| is_list) {
        let code = |sink: &mut Sink<'_>| sink.shell_line(&line.text, &line.range, input);
        let ran = sink.nested(|sink| sink.child_process(code));
        if run.is_none() && words.len() == 1 {
            sink.share_status(&ran);
        }
    }
}

/// The words for each line of `description`, whose target spells the first `named` operands.
#[inline(never)]
fn find_in_command(
    description: &Description,
    command: &Command,
    named: usize,
    invocation: &Invocation<'_>,
    workspace: &Workspace,
) -> Vec<Found> {
    let is_at = |place: &Place, flag: &Flag| matches!(place, Place::Flag(names) | Place::Skipped(names) if flag.spellings().any(|name| names.matches(name)));
    let words = invocation.words;
    // The word after an unfamiliar option is an operand too, unless it is described as a value.
    let is_value = |at: usize| {
        let before = at.checked_sub(1).and_then(|before| words.get(before));
        let Some(option) = before.filter(|word| word.text.starts_with('-')) else { return false };
        let last = option.text.chars().next_back().filter(|_| !option.text.starts_with("--"));
        let names = [Some(option.text.to_string()), last.map(|letter| format!("-{letter}"))];
        names.into_iter().flatten().filter(|name| !name.contains('=')).any(|name| {
            let flag = Flag { name: name.into(), synonyms: "", value: None };
            description.effects.iter().any(|effect| is_at(&effect.place, &flag))
        })
    };
    let mut unread = words.iter().enumerate().skip(1);
    let places =
        command.operands.iter().filter_map(|text| unread.find(|(_, word)| word.text == text));
    let operands: Vec<_> = places.skip(named).filter(|(at, _)| !is_value(*at)).collect();

    let found = description.effects.iter().map(|effect| {
        let (kind, place) = (effect.kind, &effect.place);
        if let Some(found) = fixed(effect, workspace, invocation.range.clone()) {
            return found;
        }
        if let Place::Operands = place {
            let start = operands.first().filter(|_| kind == Some(Kind::Exec));
            let argv = start.and_then(|(at, _)| words.get(*at..)).unwrap_or_default().to_vec();
            return Found {
                kind,
                words: operands.iter().map(|(_, word)| (*word).clone()).collect(),
                argv,
            };
        }
        let flags = command
            .flags
            .iter()
            .filter(|flag| matches!(place, Place::Flag(_)) && is_at(place, flag));
        let values = flags.filter_map(|flag| flag.value.clone());
        let words = values.map(|value| Arg::new(value, invocation.range.clone())).collect();
        Found { kind, words, argv: Vec::new() }
    });
    found.collect()
}

/// Adds the strings at the dotted `path` of `json` to `found`, and says whether the path is there.
/// An array stands for each of its elements, and a string of JSON for what it spells.
fn gather(json: &Value, path: &str, found: &mut Vec<Arg>) -> bool {
    let (mut is_given, mut pending) = (false, vec![(json, path)]);
    while let Some((json, path)) = pending.pop() {
        match json {
            Value::Array(elements) => {
                is_given |= elements.is_empty();
                pending.extend(elements.iter().rev().map(|element| (element, path)));
            }
            Value::String(text) => match spelt_json(text, path) {
                Some(inner) => is_given |= gather(&inner, path, found),
                None if path.is_empty() => {
                    is_given = true;
                    found.push(Arg::new(text, 0..0));
                }
                None => {}
            },
            // A member's own name may hold dots.
            Value::Object(members) => {
                pending.extend(members.iter().filter_map(|(name, member)| {
                    let rest = path.strip_prefix(name.as_str())?;
                    Some((member, rest.strip_prefix('.').or(rest.is_empty().then_some(""))?))
                }))
            }
            Value::Bool(_) | Value::Number(_) => is_given |= path.is_empty(),
            Value::Null => {}
        }
    }
    is_given
}

/// The JSON in `text`. At the end of `path` only a list of strings counts: the rest is itself text.
fn spelt_json(text: &str, path: &str) -> Option<Value> {
    let text = Some(text).filter(|text| text.len() <= limits::CODE_BYTES)?;
    if !path.is_empty() {
        return serde_json::from_str(text).ok();
    }
    let list = serde_json::from_str::<Vec<String>>(text).ok();
    list.filter(|list| !list.is_empty()).map(Value::from)
}

/// Whether `json` holds anything that could be a path, URL, statement or command.
fn has_text(json: &Value) -> bool {
    let mut pending = vec![json];
    while let Some(json) = pending.pop() {
        match json {
            Value::String(text) if !matches!(text.trim(), "" | "{}") => return true,
            Value::Array(elements) => pending.extend(elements),
            Value::Object(members) => pending.extend(members.values()),
            _ => {}
        }
    }
    false
}
