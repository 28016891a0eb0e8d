//! The effects that an [`Operation`] has on files, processes, the network and databases.

use std::ops::Range;

use super::{
    evaluator::Evaluator,
    finding::Effect,
    library::Operation,
    value::{Items, Value},
};
use crate::{
    action::Kind,
    catalog::Language,
    limits::{EXPANSION, REPEATS},
    path::resolve,
    stakes::Change,
    text::{Text, UNKNOWN},
};

enum Touch {
    Read,
    Write(Change),
    Delete { is_tree: bool },
}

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
                    self.touch(Touch::Read, &second, None, at);
                }
            }
            Operation::ReadEnvironment => {
                let path = if arguments.listed.is_empty() { Value::text(".env") } else { first };
                self.touch(Touch::Read, &path, None, at);
            }
            Operation::Read if self.module > 0 && first.is_text() => {
                return Value::Contents(first.choices());
            }
            // Reading an open file adds nothing to opening it.
            Operation::Read if !matches!(first, Value::Text(_)) => {}
            Operation::Read => self.touch(Touch::Read, &first, None, at),
            Operation::WriteOpened if !first.is_text() => {}
            Operation::Write | Operation::WriteOpened | Operation::Extend => {
                let flag = ["flag", "flags", "mode"].iter().find_map(|name| arguments.option(name));
                let change = match operation {
                    Operation::Extend => Change::Appends,
                    // Opening it has settled that.
                    _ if matches!(first, Value::File(_)) => Change::Plain,
                    _ => flag.map_or(Change::Replaces, |flag| opening(&flag.first())),
                };
                self.touch(Touch::Write(change), &first, Some(&second), at);
                return Value::File(first.choices());
            }
            Operation::Dump if second.is_text() => {
                self.touch(Touch::Write(Change::Plain), &second, Some(&first), at)
            }
            Operation::Dump => {}
            Operation::Open => return self.open(first, arguments, at),
            Operation::Delete => self.touch(
                Touch::Delete { is_tree: arguments.is_set("recursive") },
                &first,
                None,
                at,
            ),
            Operation::DeleteEach | Operation::DeleteTree => {
                let is_tree = operation == Operation::DeleteTree;
                let others = arguments.listed.iter().skip(1).filter(|it| it.is_text());
                for paths in std::iter::once(&first).chain(others) {
                    self.touch(Touch::Delete { is_tree }, paths, None, at);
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
            Operation::Prepare => {
                if let Some(method) = arguments.option("method") {
                    self.fetch(&first, &method, at);
                }
                return first;
            }
            Operation::Fetch(usual) => {
                let method = arguments.option("method").unwrap_or_else(|| Value::text(usual));
                let url = first.items().and_then(|request| request.get("url")).unwrap_or(first);
                self.fetch(&url, &method, at);
            }
            Operation::Request => self.fetch(&arguments.get("url").unwrap_or(second), &first, at),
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
            Operation::Print => {
                for printed in &arguments.listed {
                    if let Value::Contents(paths) = printed {
                        self.note(Touch::Read, &Value::Text(paths.clone()), None, at);
                    }
                }
            }
            Operation::Import => return self.import(&first.first()),
            Operation::SearchPath => {
                let folder = arguments.listed.last().map(|it| resolve(&self.cwd, &it.first()));
                self.search_path.extend(folder.filter(|_| self.search_path.len() < REPEATS));
            }
            Operation::Later => return self.call_later(arguments.clone(), at),
            Operation::Partial => {
                let mut arguments = arguments.clone();
                return self.take_function(&mut arguments).unwrap_or_default().bound(arguments);
            }
            Operation::Parser => return Value::Object(self.new_object(None)),
            Operation::Parse(step) => return self.parse_options(step, arguments),
            Operation::Map | Operation::Filter => {
                let (list, function) = if self.language == Language::Python {
                    let mut rest = arguments.clone();
                    let function = self.take_function(&mut rest).unwrap_or_default();
                    (rest.at(0), function)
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

    fn fetch(&mut self, urls: &Value<'a>, method: &Value<'a>, at: &Range<usize>) {
        let method = Some(method.first()).filter(|method| !method.contains(UNKNOWN));
        for url in urls.choices().iter() {
            self.report(at, Effect::Fetch { url: url.to_string(), method: method.clone() });
        }
    }

    fn touch(
        &mut self,
        touch: Touch,
        paths: &Value<'a>,
        content: Option<&Value<'a>>,
        at: &Range<usize>,
    ) {
        // A module loads its settings, secrets among them. That shows nothing until it is printed.
        if self.module == 0 || !matches!(touch, Touch::Read) {
            self.note(touch, paths, content, at);
        }
    }

    fn note(
        &mut self,
        touch: Touch,
        paths: &Value<'a>,
        content: Option<&Value<'a>>,
        at: &Range<usize>,
    ) {
        let (kind, recursive, change) = match touch {
            Touch::Read => (Kind::Read, false, Change::Plain),
            Touch::Write(change) => (Kind::Write, false, change),
            Touch::Delete { is_tree } => (Kind::Delete, is_tree, Change::Plain),
        };
        let content = content.filter(|content| content.is_text()).map(|it| it.choices().join("\n"));
        for path in paths.choices().iter().filter(|path| !path.is_empty()) {
            if self.spend(self.cwd.len() + content.as_ref().map_or(0, String::len)) {
                let path = resolve(&self.cwd, path);
                let (content, change) = (content.clone(), change.clone());
                self.report(at, Effect::File { kind, path, recursive, content, change });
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
            self.touch(Touch::Read, &path, None, at);
        }
        if writes {
            self.touch(Touch::Write(opening(&mode)), &path, None, at);
        }
        Value::File(path.choices())
    }

    fn run(&mut self, first: &Value<'a>, arguments: &Items<'a>, at: &Range<usize>) {
        let cwd = arguments.option("cwd").or_else(|| arguments.option("chdir"));
        let cwd = cwd.map_or_else(|| self.cwd.clone(), |cwd| resolve(&self.cwd, &cwd.first()));
        let is_word = |value: &&Value<'a>| match value {
            Value::List(items) => items.named.is_empty(),
            Value::Text(_) => true,
            Value::Function(_) | Value::Bound(_) => false,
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

/// What opening a file to write in `mode` does to it.
fn opening(mode: &str) -> Change {
    match mode.as_bytes() {
        [b'a', ..] | [b'>', b'>', ..] => Change::Appends,
        [b'x', ..] | [b'w', b'x', ..] => Change::Creates { moved: None },
        [b'r' | b'+', ..] => Change::Plain,
        _ => Change::Replaces,
    }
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
