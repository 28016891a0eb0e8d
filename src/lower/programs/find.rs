//! find, fd and xargs. `find ROOT -name N` stands for `ROOT/**/N`, and is not walked.

use compact_str::format_compact;

use crate::{
    action::{Flag, Kind},
    catalog::Role,
    limits,
    lower::sink::{Arg, Commands, Outcome, Run, Sink, Stream},
    text::{DEEP, Text, WILD, is_in, shell_quoted},
};

/// The files that pass some of a search's tests.
#[derive(Clone, Default, PartialEq)]
struct Selection {
    /// A glob for the file's name.
    name: Option<Text>,
    /// A glob for the whole path.
    path: Option<Text>,
    /// They are files or empty folders, so that nothing goes with them.
    is_leaf: bool,
    is_empty: bool,
}

/// An expression of find's, as it is read from left to right.
struct Search<'a> {
    roots: Vec<&'a Arg>,
    words: &'a [Arg],
    is_shallow: bool,
    depth: usize,
    /// Each action, with the files that reach it.
    actions: Vec<(&'a [Arg], Vec<Selection>)>,
}

impl<'a> Search<'a> {
    fn take(&mut self, wanted: &[&str]) -> bool {
        self.words.first().is_some_and(|word| wanted.contains(&word.text.as_str()))
            && self.words.split_off_first().is_some()
    }

    /// Those of `files` for which `a -o b -o ...` holds.
    fn either(&mut self, files: &[Selection]) -> Vec<Selection> {
        let mut passed = Vec::new();
        loop {
            let mut these = files.to_vec();
            while self
                .words
                .first()
                .is_some_and(|word| !matches!(word.text.as_str(), "-o" | "-or" | "," | ")"))
            {
                these = self.test(these);
            }
            passed.extend(these);
            if passed.len() > limits::EXPANSION {
                passed = vec![Selection::default()];
            }
            if !self.take(&["-o", "-or", ","]) {
                return passed;
            }
        }
    }

    fn test(&mut self, mut files: Vec<Selection>) -> Vec<Selection> {
        let mut is_negated = false;
        while self.take(&["!", "-not"]) {
            is_negated = !is_negated;
        }
        let (start, before) = (self.words, is_negated.then(|| files.clone()));
        let Some(word) = self.words.split_off_first() else { return files };
        let value = self.words.first().map(|value| value.text.clone());
        let mut narrow = |change: &dyn Fn(&mut Selection)| files.iter_mut().for_each(change);
        match word.text.as_str() {
            "(" if self.depth < limits::NESTING => {
                self.depth += 1;
                files = self.either(&files);
                self.depth -= 1;
                self.take(&[")"]);
            }
            "-name" | "-iname" => narrow(&|file| file.name = file.name.take().or(value.clone())),
            "-path" | "-ipath" | "-wholename" | "-iwholename" => {
                narrow(&|file| file.path = value.clone())
            }
            "-regex" | "-iregex" => {
                let glob = value.as_deref().and_then(glob_of_regex);
                narrow(&|file| file.name = file.name.take().or(glob.clone()));
            }
            "-type" => narrow(&|file| file.is_leaf |= value.as_deref() != Some("d")),
            "-empty" => narrow(&|file| (file.is_leaf, file.is_empty) = (true, true)),
            "-maxdepth" => self.is_shallow = value.as_deref() == Some("1"),
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let length = self
                    .words
                    .iter()
                    .take_while(|word| !matches!(word.text.as_str(), ";" | "+"))
                    .count();
                self.words = self.words.get(length + 1..).unwrap_or_default();
                self.actions.push((start.get(..=length).unwrap_or(start), files.clone()));
            }
            "-delete" | "-print" | "-print0" | "-printf" | "-ls" | "-fprint" | "-fprintf" => {
                self.actions.push((start.get(..2).unwrap_or(start), files.clone()));
            }
            _ => {}
        }
        if takes_value(&word.text) {
            self.words.split_off_first();
        }
        before.unwrap_or(files)
    }

    /// A path for each of `files` under each root.
    fn paths(&self, files: &[Selection]) -> Vec<Arg> {
        let path = |root: &Arg, file: &Selection| {
            let middle = if self.is_shallow { "" } else { "\u{2}/" };
            let name = match (&file.name, file.is_empty) {
                (Some(name), _) => name.replace('*', "\u{1}"),
                // Two marks keep empty files from being taken for all of them.
                (None, true) => "\u{1}\u{1}".into(),
                (None, false) => WILD.into(),
            };
            let text = match file.path.as_deref().filter(|glob| glob.contains('/')) {
                Some(glob) => {
                    let glob = glob
                        .strip_prefix("*/")
                        .map_or(glob.into(), |rest| format_compact!("{}/{DEEP}/{rest}", root.text));
                    let glob = glob.replace('*', "\u{1}");
                    glob.strip_suffix("/\u{1}").map_or(glob.as_str().into(), |folder| {
                        format_compact!("{folder}/{DEEP}/{name}")
                    })
                }
                None => format_compact!("{}/{middle}{name}", root.text.trim_end_matches('/')),
            };
            Arg { is_pattern: true, ..root.with(text) }
        };
        let mut paths: Vec<_> = self
            .roots
            .iter()
            .flat_map(|root| files.iter().map(move |file| path(root, file)))
            .collect();
        paths.dedup_by(|a, b| a.text == b.text);
        paths
    }
}

/// The names that a regex for whole paths matches, if it is as plain as `.*/build` or `.*\.pyc`.
fn glob_of_regex(regex: &str) -> Option<Text> {
    let glob = regex.trim_matches(['^', '$']).replace(".*", "*").replace("\\.", ".");
    let name = glob.strip_prefix("*/").unwrap_or(&glob);
    name.chars().all(|c| c.is_alphanumeric() || "*._-".contains(c)).then(|| name.into())
}

fn takes_value(test: &str) -> bool {
    const TESTS: &str = "name iname path ipath wholename iwholename regex iregex lname type xtype maxdepth mindepth mtime mmin \
        atime amin ctime cmin size user group perm links inum samefile printf fprint fprintf regextype fstype";
    test.starts_with("-newer") || test.strip_prefix('-').is_some_and(|test| is_in(TESTS, test))
}

#[inline(never)]
pub fn find(sink: &mut Sink<'_>, run: &Run<'_>) -> Stream {
    let here = Arg::new(".", run.invocation.range.clone());
    let mut search = Search {
        roots: Vec::new(),
        words: run.rest,
        is_shallow: false,
        depth: 0,
        actions: Vec::new(),
    };
    while search.take(&["-L", "-H", "-P", "-E", "-x", "--"]) {}
    while search.words.first().is_some_and(|word| !word.text.starts_with(['-', '(', '!'])) {
        search.roots.extend(search.words.split_off_first());
    }
    set_arguments(sink, run, search.roots.len(), search.words);
    if search.roots.is_empty() {
        search.roots.push(&here);
    }
    let mut passed = vec![Selection::default()];
    while !search.words.is_empty() && sink.spend(search.words.len() * 4) {
        passed = search.either(&[Selection::default()]);
        search.take(&[")"]);
    }
    if search.actions.is_empty() {
        search.actions.push((&[], passed));
    }
    let mut output = Stream::default();
    for (action, files) in &search.actions {
        if !sink.spend(search.roots.len() * files.len()) {
            break;
        }
        let (paths, words) = (search.paths(files), action.get(1..).unwrap_or_default());
        let more = match action.first().map_or("-print", |word| word.text.as_str()) {
            "-print" | "-print0" => Stream::lines(paths.iter().map(|path| &path.text)),
            "-delete" => {
                // A folder that is not empty stays, so names alone delete no tree.
                paths.iter().for_each(|path| sink.file(path, run.access(Kind::Delete)));
                continue;
            }
            "-fprint" | "-fprintf" => {
                words.iter().for_each(|file| sink.file(file, run.access(Kind::Write)));
                continue;
            }
            "-printf" | "-ls" => Stream::unknown(Commands::new()),
            _ => run_for_each(sink, words, Some("{}"), &paths, run),
        };
        sink.append(&mut output, more);
    }
    output
}

/// Records that the command's first `operands` words are operands, and that `tests` are options.
fn set_arguments(sink: &mut Sink<'_>, run: &Run<'_>, operands: usize, tests: &[Arg]) {
    let Some(command) = sink.command_mut(run) else { return };
    command.operands.truncate(run.rest.len() - tests.len());
    command.operands.drain(..command.operands.len().saturating_sub(operands));
    let mut words = tests.iter();
    while let Some(test) = words.find(|word| word.text.starts_with(['-', '!'])) {
        let value = match test.text.as_str() {
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let program = words.clone().next();
                words.find(|word| matches!(word.text.as_str(), ";" | "+"));
                program
            }
            test => takes_value(test).then(|| words.next()).flatten(),
        };
        command.flags.push(Flag {
            name: test.text.clone(),
            synonyms: "",
            value: value.map(|word| word.text.clone()),
        });
    }
}

#[inline(never)]
pub fn fd(sink: &mut Sink<'_>, run: &Run<'_>) -> Stream {
    let is_exec =
        |word: &Arg| matches!(word.text.as_str(), "-x" | "-X" | "--exec" | "--exec-batch");
    let (own, command) =
        run.rest.split_at(run.rest.iter().position(is_exec).unwrap_or(run.rest.len()));
    let (mut words, mut operands, mut extension) = (own.iter(), Vec::new(), None);
    while let Some(word) = words.next() {
        match word.text.as_str() {
            "-e" | "--extension" => extension = words.next(),
            "-t" | "--type" | "-d" | "--max-depth" | "-E" | "--exclude" | "-S" | "--size"
            | "--changed-before" | "--changed-within" => drop(words.next()),
            text if text.starts_with('-') => {}
            _ => operands.push(word),
        }
    }
    let pattern = operands.first().map_or("", |pattern| pattern.text.trim_matches(['^', '$']));
    let name = match (extension, pattern.replace("\\.", ".").replace('*', "\u{1}")) {
        (Some(extension), _) => format_compact!("{WILD}.{}", extension.text),
        (None, name) if name.len() < 2 || name.contains(['(', '[', '|', '\\', '+']) => {
            Text::const_new("\u{1}")
        }
        (None, name) => name.into(),
    };
    let here = Arg::new(".", run.invocation.range.clone());
    let roots = operands.iter().copied().skip(1).chain((operands.len() < 2).then_some(&here));
    let paths: Vec<_> =
        roots.map(|root| root.with(format_compact!("{}/{DEEP}/{name}", root.text))).collect();
    match command.get(1..) {
        Some(command) => {
            let marker = command.iter().any(|word| word.text.contains("{}")).then_some("{}");
            run_for_each(sink, command, marker, &paths, run)
        }
        None => Stream::lines(paths.iter().map(|path| &path.text)),
    }
}

pub fn xargs(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Outcome> {
    let (command, listed) = run
        .rest
        .split_at(run.rest.iter().position(|word| word.text == ":::").unwrap_or(run.rest.len()));
    let mut input = run.invocation.input.clone();
    if let Some(file) = run.value(Role::Input) {
        sink.file(file, run.access(Kind::Read));
        let path = sink.resolve(&file.text);
        input = sink.contents(&path);
    }
    if command.is_empty() {
        return Some(Outcome::printing(input));
    }
    let marker = match run.value(Role::Target).map(|marker| marker.text.as_str()) {
        Some("") => Some("{}"),
        None => command.iter().any(|word| word.text.contains("{}")).then_some("{}"),
        marker => marker,
    };
    let text = sink.written_text(&input);
    let is_line = marker.is_some() || sink.has_flag(run, "-0") || sink.has_flag(run, "-d");
    let items = text
        .split(|c: char| c == '\n' || !is_line && c.is_ascii_whitespace())
        .filter(|item| !item.is_empty());
    let item = |item: &str| Arg::new(item.trim_matches(['"', '\'']), run.invocation.range.clone());
    let items: Vec<_> = items.map(item).chain(listed.iter().skip(1).cloned()).collect();
    let output = run_for_each(sink, command, marker, &items, run);
    Some(Outcome::unclear(output))
}

/// GNU parallel gives its command to a shell, so that may be one quoted word, or each item.
#[inline(never)]
pub fn parallel(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Outcome> {
    let (command, listed) = run
        .rest
        .split_at(run.rest.iter().position(|word| word.text == ":::").unwrap_or(run.rest.len()));
    if !command.is_empty() && !command.iter().any(|word| word.text.contains(' ')) {
        return xargs(sink, run);
    }
    let piped = sink.written_text(run.invocation.input);
    let listed = listed.iter().map(|word| word.text.as_str()).filter(|word| *word != ":::");
    let template = Arg::joined(command);
    for item in listed.chain(piped.lines()).take(limits::EXPANSION) {
        let quoted = shell_quoted(item).replace(WILD, "'*'");
        let line = match template.text.contains("{}") {
            _ if command.is_empty() => item.into(),
            true => template.text.replace("{}", &quoted),
            false => format!("{} {quoted}", template.text),
        };
        sink.run_line(&Arg::new(line, run.invocation.range.clone()), run);
    }
    None
}

/// Runs `command` with each item in place of `marker`, or else once with all of them added.
fn run_for_each(
    sink: &mut Sink<'_>,
    command: &[Arg],
    marker: Option<&str>,
    items: &[Arg],
    run: &Run<'_>,
) -> Stream {
    let mut output = Stream::default();
    // What is piped in reaches the command as words, not as its input.
    let input = Stream::none_from(&run.invocation.input.from);
    let Some(marker) = marker else {
        return sink.run_words_on(&[command, items].concat(), &input, run).output;
    };
    for item in items {
        let size = command
            .iter()
            .map(|word| word.text.len() + word.text.matches(marker).count() * item.text.len());
        if !sink.spend(size.sum::<usize>() / limits::STEP_BYTES + command.len()) {
            break;
        }
        let fill = |word: &Arg| Arg {
            is_pattern: word.is_pattern || item.is_pattern && word.text == marker,
            ..word.with(word.text.replace(marker, &item.text))
        };
        let ran = sink.run_words_on(&command.iter().map(fill).collect::<Vec<_>>(), &input, run);
        sink.append(&mut output, ran.output);
    }
    output
}
