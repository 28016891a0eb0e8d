//! The value of each [`Operation`] that has no effect: paths, strings and lists.

use compact_str::format_compact;

use super::{
    evaluator::Evaluator,
    library::Operation,
    value::{Items, Value},
};
use crate::{
    catalog::Language,
    limits::{EXPANSION, NESTING},
    path::{file_name, resolve},
    text::{DEEP, Text, UNKNOWN, WILD},
};

impl<'a> Evaluator<'a> {
    pub(super) fn compute(
        &mut self,
        operation: Operation,
        first: Value<'a>,
        second: Value<'a>,
        arguments: &Items<'a>,
    ) -> Value<'a> {
        let around = self.around;
        let cwd = Value::text(self.cwd.clone());
        let folder = if arguments.listed.is_empty() { Value::text(".") } else { first.clone() };
        let append = |left: &str, right: &str| format_compact!("{left}/{right}");
        let temporary = || (around.variable)("TMPDIR").unwrap_or("/tmp".into());
        match operation {
            Operation::Same => first,
            Operation::Enumerate => Value::list([Value::list([Value::Unknown, first.each()])]),
            Operation::Entries | Operation::Values => {
                let Some(map) = first.items() else { return Value::Unknown };
                Value::list(map.named.iter().map(|(key, value)| match operation {
                    Operation::Entries => Value::list([Value::text(*key), value.clone()]),
                    _ => value.clone(),
                }))
            }
            Operation::Join => self.fold(folder, arguments.listed.iter().skip(1), join),
            Operation::Append => self.fold(folder, arguments.listed.iter().skip(1), append),
            Operation::Absolute => self.fold(cwd, arguments.listed.iter(), resolve),
            Operation::Expand => {
                let path = first.map(|path| expand_home(path, around.home));
                match self.language {
                    _ if !second.is_text() => path,
                    Language::JavaScript => self.combine(&second.map(parent), &path, join),
                    _ => self.combine(&second, &path, join),
                }
            }
            Operation::Parent => first.map(parent),
            Operation::Parents => {
                let parents = std::iter::successors(Some(first), |path| Some(path.map(parent)));
                Value::list(parents.skip(1).take(8))
            }
            Operation::FileName => first.map(|path| file_name(path).into()),
            Operation::WithName => self.combine(&first.map(parent), &second, join),
            Operation::Glob if second.is_text() => {
                Value::list([self.combine(&first, &second.map(wildcards), join)])
            }
            Operation::Glob if self.language == Language::Perl => {
                Value::list([first.map(|pattern| wildcards(&expand_home(pattern, around.home)))])
            }
            Operation::Glob => Value::list([first.map(wildcards)]),
            Operation::GlobBelow => {
                Value::list([self.combine(&first, &second, |folder, pattern| {
                    format_compact!("{folder}/{DEEP}/{}", wildcards(pattern))
                })])
            }
            Operation::Names => Value::list([Value::text(wildcards("*"))]),
            Operation::Children => {
                Value::list([folder.map(|folder| format_compact!("{folder}/{WILD}"))])
            }
            Operation::Walk => {
                let names = Value::list([Value::text(wildcards("*"))]);
                let below = folder.map(|folder| format_compact!("{folder}/{DEEP}"));
                Value::list([Value::list([below, names.clone(), names])])
            }
            Operation::Visit => {
                let top = if first.is_text() { first } else { second };
                // Two marks keep the files that it picks from being taken for all of them.
                let path = top.map(|top| format_compact!("{top}/{DEEP}/{WILD}{WILD}"));
                if self.language == Language::Perl {
                    self.declare("$_", path.clone());
                    self.declare("$File.Find.name", path.clone());
                }
                Value::list([path])
            }
            Operation::Member => self.member(&first, &second.first()),
            Operation::Format if first.is_text() => {
                let mut values = arguments.clone();
                values.listed.drain(..values.listed.len().min(1));
                fill(self, &first, &values)
            }
            Operation::Replace => self.replace(&first, &second, &arguments.at(2)),
            Operation::Split if first.is_text() && !second.is_text() => {
                let text = first.first();
                let words = text.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
                Value::list(words.take(EXPANSION).map(Value::text))
            }
            Operation::Slice => match (first.items(), second) {
                (Some(items), Value::Number(start)) => {
                    Value::list(items.listed.iter().skip(start).cloned())
                }
                _ => Value::Unknown,
            },
            Operation::JoinWith => match (first.items(), second.items()) {
                (Some(items), _) => self.join_with(&second.first(), &items.listed),
                (_, Some(items)) => self.join_with(&first.first(), &items.listed),
                _ if self.language == Language::Ruby => {
                    self.fold(first, arguments.listed.iter().skip(1), join)
                }
                _ => Value::Unknown,
            },
            Operation::NextArgument => {
                let all = self.variable("@_").unwrap_or_else(|| {
                    Value::list(around.arguments.iter().cloned().map(Value::text))
                });
                self.declare("@_", Value::list(all.members().iter().skip(1).cloned()));
                all.members().first().cloned().unwrap_or_default()
            }
            Operation::Variable => match first.first().as_str() {
                name if let Some(value) = (around.variable)(name) => Value::text(value),
                "HOME" => Value::text(around.home),
                "PWD" => Value::text(around.cwd),
                _ => second,
            },
            Operation::Home => Value::text(around.home),
            Operation::WorkingFolder => cwd,
            Operation::TemporaryFolder => Value::text(temporary()),
            Operation::Temporary if self.language == Language::JavaScript && first.is_text() => {
                first.map(|prefix| format_compact!("{prefix}XXXXXX"))
            }
            Operation::Temporary => {
                let folder = arguments.option("dir").unwrap_or_else(|| Value::text(temporary()));
                Value::File(folder.map(|folder| append(folder, "tmp.XXXXXX")).choices())
            }
            Operation::Script => self.own_path().map_or(Value::Unknown, Value::text),
            Operation::ScriptFolder => {
                self.own_path().map_or(cwd, |file| Value::text(parent(file)))
            }
            Operation::Arguments(before) => {
                // Inline code has no script's name before its arguments.
                let before = if around.file.is_none() { before.min(1) } else { before };
                let given = around.arguments.iter().take(EXPANSION).cloned().map(Value::text);
                Value::list(std::iter::repeat_n(Value::Unknown, before).chain(given))
            }
            _ => Value::Unknown,
        }
    }

    fn fold<'v>(
        &mut self,
        start: Value<'a>,
        parts: impl Iterator<Item = &'v Value<'a>>,
        join: impl Fn(&str, &str) -> Text,
    ) -> Value<'a>
    where
        'a: 'v,
    {
        parts.fold(start, |path, part| self.combine(&path, part, &join))
    }

    fn join_with(&mut self, separator: &str, parts: &[Value<'a>]) -> Value<'a> {
        match parts {
            [first, rest @ ..] if parts.len() <= EXPANSION => {
                self.fold(first.clone(), rest.iter(), |left, right| {
                    format_compact!("{left}{separator}{right}")
                })
            }
            _ => Value::Unknown,
        }
    }

    /// In text that is not known, such as a file's, the lines that the replacement adds.
    fn replace(&mut self, text: &Value<'a>, old: &Value<'a>, new: &Value<'a>) -> Value<'a> {
        let (whole, old, new) = (text.first(), old.first(), new.first());
        if !whole.starts_with(UNKNOWN) && !old.contains(UNKNOWN) {
            let growth = text.size().saturating_mul(new.len()) / old.len().max(1);
            return if growth < 1 << 16 {
                text.map(|it| it.replace(&*old, &new).into())
            } else {
                Value::Unknown
            };
        }
        let kept: rustc_hash::FxHashSet<_> = old.lines().map(str::trim).collect();
        let added = new.lines().filter(|line| !kept.contains(line.trim()));
        let earlier = if whole.starts_with(UNKNOWN) { &whole } else { "\0" };
        let earlier = format_compact!("{earlier}\n");
        Value::text(added.fold(earlier, |text, line| text + line + "\n") + "\0")
    }
}

/// `template` with `values` in place of each `%s`, `{}`, `{0}` or `{name}`.
pub(super) fn fill<'a>(
    evaluator: &mut Evaluator<'a>,
    template: &Value<'a>,
    values: &Items<'a>,
) -> Value<'a> {
    let template = template.first();
    let (mut filled, mut rest) = (Value::text(""), template.as_str());
    for index in 0..NESTING {
        let Some((before, slot)) = rest.find(['%', '{']).map(|at| rest.split_at(at)) else { break };
        let closers: &[char] = if slot.starts_with('%') { &['s', 'd', 'r', 'f'] } else { &['}'] };
        let Some((key, after)) = slot.split_once(closers) else { break };
        let key = key.trim_matches(['%', '{']);
        let value = values.get(key).unwrap_or_else(|| values.at(key.parse().unwrap_or(index)));
        filled = evaluator
            .combine(&filled, &value, |left, right| format_compact!("{left}{before}{right}"));
        rest = after;
    }
    evaluator.add(&filled, &Value::text(rest))
}

pub(super) fn join(folder: &str, path: &str) -> Text {
    if path.starts_with('/') || folder.is_empty() {
        path.into()
    } else {
        format_compact!("{folder}/{path}")
    }
}

fn parent(path: &str) -> Text {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/".into(),
        Some((folder, _)) => folder.into(),
        None if path.contains(UNKNOWN) => "\0".into(),
        None => ".".into(),
    }
}

fn expand_home(path: &str, home: &str) -> Text {
    let rest = ["~", "$HOME", "${HOME}"].iter().find_map(|spelling| path.strip_prefix(spelling));
    match rest.filter(|rest| rest.is_empty() || rest.starts_with('/')) {
        Some(rest) => format_compact!("{home}{rest}"),
        None => path.into(),
    }
}

fn wildcards(pattern: &str) -> Text {
    let marked = |segment: &str| match segment {
        "**" => DEEP.to_string(),
        _ => segment.chars().map(|c| if matches!(c, '*' | '?') { WILD } else { c }).collect(),
    };
    pattern.split('/').map(marked).collect::<Vec<_>>().join("/").into()
}
