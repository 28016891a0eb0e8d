//! What each [`Operation`] does with its arguments: the effects that it has, the value that it gives.

use std::ops::Range;

use compact_str::format_compact;

use super::{
    Effect, Language,
    evaluator::Evaluator,
    library::{self, Operation},
    value::{Items, Value},
};
use crate::{
    action::Kind,
    limits::{EXPANSION, NESTING},
    path::{file_name, resolve},
    text::{DEEP, Text, UNKNOWN, WILD},
};

impl<'a> Evaluator<'a> {
    pub fn apply(
        &mut self,
        operation: Operation,
        arguments: &Items<'a>,
        at: &Range<usize>,
    ) -> Value<'a> {
        let by_name =
            || ["path", "file", "src", "args", "url"].iter().find_map(|name| arguments.get(name));
        let first = arguments.listed.first().cloned().or_else(by_name).unwrap_or_default();
        let second = arguments.get("dst").unwrap_or_else(|| arguments.at(1));
        if !self.spend(first.size() + second.size() + self.cwd.len()) {
            return Value::Unknown;
        }
        match operation {
            // A parser's `read` is given the path.
            Operation::Read if !first.is_text() && self.language == Language::Python => {
                if second.is_text() {
                    self.touch(Kind::Read, &second, false, None, at);
                }
            }
            Operation::ReadEnvironment => {
                let path = if arguments.listed.is_empty() { Value::text(".env") } else { first };
                self.touch(Kind::Read, &path, false, None, at);
            }
            // Reading an open file adds nothing to opening it.
            Operation::Read if !matches!(first, Value::Text(_)) => {}
            Operation::Read => self.touch(Kind::Read, &first, false, None, at),
            Operation::WriteOpened if !first.is_text() => {}
            Operation::Write | Operation::WriteOpened => {
                self.touch(Kind::Write, &first, false, Some(&second), at);
                return Value::File(first.choices());
            }
            Operation::Dump if second.is_text() => {
                self.touch(Kind::Write, &second, false, Some(&first), at)
            }
            Operation::Dump => {}
            Operation::Open => return self.open(first, arguments, at),
            Operation::Delete => {
                self.touch(Kind::Delete, &first, arguments.is_set("recursive"), None, at)
            }
            Operation::DeleteEach | Operation::DeleteTree => {
                let is_tree = operation == Operation::DeleteTree;
                let others = arguments.listed.iter().skip(1).filter(|it| it.is_text());
                for paths in std::iter::once(&first).chain(others) {
                    self.touch(Kind::Delete, paths, is_tree, None, at);
                }
            }
            Operation::Copy => self.transfer(&first, &second, at, |from, to, cwd| Effect::Exec {
                argv: vec!["cp".into(), "-R".into(), from, to],
                cwd,
            }),
            // Tables have a `rename` too, and strings a `replace` with two arguments.
            Operation::Move | Operation::Replace
                if operation == Operation::Move || arguments.listed.len() == 2 =>
            {
                if first.is_text() || second.is_text() {
                    self.transfer(&first, &second, at, |from, to, _| Effect::Move { from, to });
                }
            }
            Operation::Run => self.run(&first, arguments, at),
            Operation::RunAs => {
                let words = arguments.listed.iter().skip(1).flat_map(Value::members);
                self.run(&Value::list(words.cloned()), &Items::default(), at);
            }
            Operation::Program(name) => {
                let words = arguments.listed.iter().flat_map(Value::members).cloned();
                let words = std::iter::once(Value::text(name)).chain(words);
                self.run(&Value::list(words), &Items::default(), at);
            }
            Operation::Fetch => {
                for url in first.choices().iter() {
                    self.report(at, Effect::Fetch { url: url.to_string() });
                }
            }
            Operation::Sql => {
                let text = if second.is_text() { second } else { first };
                for sql in text.choices().iter().filter(|text| is_sql(text)) {
                    self.report(at, Effect::Sql { statements: sql.to_string() });
                }
            }
            Operation::Evaluate => {
                return self.nested(|this| {
                    this.evaluate(&first, at);
                    Value::Unknown
                });
            }
            Operation::ChangeFolder => self.cwd = resolve(&self.cwd, &first.first()),
            Operation::Map | Operation::Filter => {
                let (list, function) = if self.language == Language::Python {
                    (second, first)
                } else {
                    (first, second)
                };
                let result = self.nested(|this| this.call(&function, Items::of([list.each()]), at));
                return if operation == Operation::Map { Value::list([result]) } else { list };
            }
            _ => return self.compute(operation, first, second, arguments),
        }
        Value::Unknown
    }

    /// The operations that have no effect.
    fn compute(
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
            Operation::Import => Value::Name(library::module(&first.first())),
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
            Operation::Script => around.file.map_or(Value::Unknown, Value::text),
            Operation::ScriptFolder => around.file.map_or(cwd, |file| Value::text(parent(file))),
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

    fn touch(
        &mut self,
        kind: Kind,
        paths: &Value<'a>,
        recursive: bool,
        content: Option<&Value<'a>>,
        at: &Range<usize>,
    ) {
        let content = content.filter(|content| content.is_text()).map(|it| it.choices().join("\n"));
        for path in paths.choices().iter().filter(|path| !path.is_empty()) {
            if self.spend(self.cwd.len() + content.as_ref().map_or(0, String::len)) {
                let path = resolve(&self.cwd, path);
                self.report(at, Effect::File { kind, path, recursive, content: content.clone() });
            }
        }
    }

    fn transfer(
        &mut self,
        from: &Value<'a>,
        to: &Value<'a>,
        at: &Range<usize>,
        effect: fn(Text, Text, Text) -> Effect,
    ) {
        let (from, to) = (from.choices(), to.choices());
        for (from, to) in
            from.iter().flat_map(|from| to.iter().map(move |to| (from, to))).take(EXPANSION)
        {
            if self.spend(from.len() + to.len() + self.cwd.len()) {
                self.report(
                    at,
                    effect(resolve(&self.cwd, from), resolve(&self.cwd, to), self.cwd.clone()),
                );
            }
        }
    }

    fn open(&mut self, mut path: Value<'a>, arguments: &Items<'a>, at: &Range<usize>) -> Value<'a> {
        let mut mode = arguments.option("mode").unwrap_or_else(|| arguments.at(1)).first();
        let writes = if self.language == Language::Perl {
            if mode.contains('|') {
                let command = arguments.listed.get(2).cloned();
                let command = command.unwrap_or_else(|| Value::text(mode.trim_matches('|')));
                return self.apply(Operation::Run, &Items::of([command]), at);
            }
            let named = || Value::text(mode.trim_start_matches(['<', '>', '+', ' ']));
            path = arguments.listed.get(2).cloned().unwrap_or_else(named);
            mode.starts_with(['>', '+'])
        } else {
            mode.truncate(mode.find(':').unwrap_or(mode.len()));
            mode.len() <= 3 && mode.contains(['w', 'a', 'x', '+'])
        };
        // Browsers, archives and images have an `open` too.
        if !path.is_text() && !writes {
            return Value::Unknown;
        }
        if !writes || mode.starts_with(['r', '+']) {
            self.touch(Kind::Read, &path, false, None, at);
        }
        if writes {
            self.touch(Kind::Write, &path, false, None, at);
        }
        Value::File(path.choices())
    }

    fn run(&mut self, first: &Value<'a>, arguments: &Items<'a>, at: &Range<usize>) {
        let cwd = arguments.option("cwd").or_else(|| arguments.option("chdir"));
        let cwd = cwd.map_or_else(|| self.cwd.clone(), |cwd| resolve(&self.cwd, &cwd.first()));
        let is_word = |value: &&Value<'a>| match value {
            Value::List(items) => items.named.is_empty(),
            Value::Text(_) => true,
            Value::Function(_) => false,
            // After the command, Python and JavaScript take options.
            _ => matches!(self.language, Language::Perl | Language::Ruby),
        };
        let others = arguments.listed.iter().skip(1).filter(is_word);
        let words: Vec<_> = std::iter::once(first).chain(others).flat_map(Value::members).collect();
        let is_line = words.len() == 1 && first.items().is_none() || arguments.is_set("shell");
        let words: Vec<_> = words
            .into_iter()
            .map(|word| match word {
                Value::Name(name) if name == "sys.executable" => Value::text("python3").choices(),
                Value::Name(name) if name == "process.execPath" => Value::text("node").choices(),
                _ => word.choices(),
            })
            .collect();
        // Every choice for a word is tried, though not in every combination.
        for index in 0..words.iter().map(|word| word.len()).max().unwrap_or(0) {
            let argv: Vec<Text> =
                words.iter().filter_map(|word| word.get(index).or(word.last())).cloned().collect();
            if !self.spend(cwd.len() + argv.iter().map(|word| word.len() + 1).sum::<usize>()) {
                return;
            }
            let cwd = cwd.clone();
            self.report(
                at,
                if is_line {
                    Effect::Shell { command: argv.join(" "), cwd }
                } else {
                    Effect::Exec { argv, cwd }
                },
            );
        }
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

/// Tells `db.exec("DROP TABLE t")` from `pattern.exec("some text")`.
fn is_sql(text: &str) -> bool {
    const STARTS: [&str; 17] = [
        "select", "insert", "update", "delete", "drop", "truncate", "create", "alter", "with",
        "begin", "grant", "revoke", "pragma", "set", "do", "--", "/*",
    ];
    let word = text.split([' ', '\t', '\r', '\n', ';']).find(|word| !word.is_empty());
    word.is_some_and(|word| STARTS.iter().any(|start| word.eq_ignore_ascii_case(start)))
}
