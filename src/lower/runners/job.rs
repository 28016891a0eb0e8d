//! What all task runners do alike: open their files, and run lines that are spelt in them.

use std::{ops::Range, sync::Arc};

use compact_str::format_compact;
use rustc_hash::FxHashMap;

use crate::{
    catalog::Notation,
    limits,
    lower::sink::{Arg, Frame, Limit, Outcome, Outlet, Run, Scoped, Sink, Source, Stream, unknown},
    path,
    text::{Text, UNKNOWN},
};

/// A file of recipes.
#[derive(Clone)]
pub struct File {
    pub path: Text,
    pub text: Arc<str>,
    code: usize,
    from_disk: bool,
}

impl File {
    pub fn folder(&self) -> Text {
        path::resolve(&self.path, "..")
    }

    pub fn place(&self, range: Range<usize>) -> Place {
        Place { code: self.code, from_disk: self.from_disk, range }
    }
}

/// Where something is spelt in a [`File`].
#[derive(Clone, Default)]
pub struct Place {
    code: usize,
    from_disk: bool,
    range: Range<usize>,
}

impl Place {
    pub fn through(&self, last: &Self) -> Self {
        Self { range: self.range.start..last.range.end.max(self.range.end), ..*self }
    }
}

/// One run of a task runner.
pub struct Job<'j, 'a, 'r> {
    pub sink: &'j mut Sink<'a>,
    pub run: &'j Run<'r>,
    files: FxHashMap<Text, Option<File>>,
    /// What each line that has been followed in some folder printed.
    done: FxHashMap<(Text, String), Text>,
    /// The values that the call itself has given, for variables or parameters.
    given: Vec<Text>,
    /// How conditions that cannot be told are taken this time, and whether there was one.
    guess: bool,
    has_guessed: bool,
}

impl<'a> Job<'_, 'a, '_> {
    /// Has `read` follow the command of `run`, a second time if it had to guess.
    pub fn follow(
        sink: &mut Sink<'a>,
        run: &Run<'_>,
        read: fn(&mut Job<'_, 'a, '_>) -> Option<()>,
    ) {
        let cwd = sink.cwd();
        let (range, input) = (run.invocation.range, run.invocation.input);
        let arguments = run.invocation.words;
        // Recipes that start each other would be read again at every turn.
        let key = arguments.iter().map(|word| word.text.clone()).chain([cwd.clone()]).collect();
        if sink.frame.is_inner && !sink.frame.is_described && !sink.started.insert(key) {
            return;
        }
        let source = Source { text: "", file: Some(&cwd), range, name: None, arguments, input };
        sink.as_script(&source, |sink| {
            let mut job = Job {
                sink,
                run,
                files: FxHashMap::default(),
                done: FxHashMap::default(),
                given: Vec::new(),
                guess: true,
                has_guessed: false,
            };
            job.isolated(read);
            if job.has_guessed {
                job.guess = false;
                job.isolated(read);
            }
            Outcome::default()
        });
    }

    pub fn open(&mut self, path: &str) -> Option<File> {
        let path = self.sink.resolve(path);
        if path.contains(UNKNOWN) {
            return None;
        }
        if let Some(known) = self.files.get(&path) {
            return known.clone();
        }
        let frame = Frame { is_inner: true, ..self.sink.frame };
        let run = self.run;
        let file = self.sink.within(frame, |sink| {
            let (text, from_disk) = sink.script_text(&path, run)?;
            let code = sink.add_code(&text, Some(&path), run.invocation.range)?;
            Some(File { path: path.clone(), text, code, from_disk })
        });
        self.files.insert(path, file.clone());
        file
    }

    /// The first of `names` in the nearest folder that has one, at or above the working one.
    pub fn nearest(&mut self, names: &[&str]) -> Option<File> {
        let cwd = self.sink.cwd();
        folders_from(&cwd).find_map(|folder| self.first_in(folder, names))
    }

    pub fn first_in(&mut self, folder: &str, names: &[&str]) -> Option<File> {
        names.iter().find_map(|name| self.open(&format_compact!("{folder}/{name}")))
    }

    /// Notes a value from the command line. A line that holds it is as good as spelt in the call.
    pub fn give(&mut self, value: &str) {
        if !self.sink.frame.from_disk && !value.is_empty() && self.given.len() < limits::EXPANSION {
            self.given.push(value.into());
        }
    }

    /// Whether to take a condition as true.
    pub fn holds(&mut self, condition: Option<bool>) -> bool {
        self.has_guessed |= condition.is_none();
        condition.unwrap_or(self.guess)
    }

    /// Whether two values are the same.
    pub fn is_same(&mut self, left: &str, right: &str) -> bool {
        self.holds((!left.contains(UNKNOWN) && !right.contains(UNKNOWN)).then_some(left == right))
    }

    /// Whether a value is not empty.
    pub fn is_filled(&mut self, value: &str) -> bool {
        let is_known = value.is_empty() || value.contains(|c: char| c != UNKNOWN && c != ' ');
        self.holds(is_known.then_some(!value.is_empty()))
    }

    /// Goes one level deeper, unless a limit has been passed. [`Self::leave`] comes back.
    pub fn enter(&mut self) -> bool {
        if self.sink.frame.depth >= limits::NESTING {
            self.sink.fail(Limit::Nesting);
            return false;
        }
        let is_paid = self.sink.take_step();
        self.sink.frame.depth += usize::from(is_paid);
        is_paid
    }

    pub fn leave(&mut self) {
        self.sink.frame.depth = self.sink.frame.depth.saturating_sub(1);
    }

    /// Pays for making or going through `text`.
    pub fn pay(&mut self, text: &str) -> bool {
        self.pay_bytes(text.len())
    }

    /// Pays for text before it is made, since it may be far longer than what it is made of.
    pub fn pay_bytes(&mut self, bytes: usize) -> bool {
        self.sink.spend(1 + bytes / limits::STEP_BYTES)
    }

    /// A copy of `text`, if that can be paid for.
    pub fn copy(&mut self, text: &str) -> Text {
        if self.pay(text) { text.into() } else { unknown() }
    }

    pub fn export(&mut self, name: &str, value: &str) {
        self.sink.export_pair(&format!("{name}={value}"));
    }

    /// Has a shell run `line`.
    pub fn perform(&mut self, place: &Place, line: &str) {
        self.perform_as(place, line, Notation::Shell, &[]);
    }

    pub fn perform_as(&mut self, place: &Place, code: &str, notation: Notation, words: &[Text]) {
        let frame = self.sink.frame;
        self.interpret(frame, place, code, notation, words);
    }

    /// What `line` prints, as one line.
    pub fn capture(&mut self, place: &Place, line: &str) -> Text {
        let frame = Frame { captured: true, outlet: Outlet::Commands, ..self.sink.frame };
        self.interpret(frame, place, line, Notation::Shell, &[])
    }

    fn interpret(
        &mut self,
        frame: Frame,
        place: &Place,
        text: &str,
        notation: Notation,
        words: &[Text],
    ) -> Text {
        // Each line gets its own copy of the words.
        let is_paid = self.pay(text) && words.iter().all(|word| self.pay(word));
        let words = if is_paid { words } else { &[] };
        let key = (self.sink.cwd(), format!("{text}\n{}", words.join("\n")));
        if let Some(printed) = self.done.get(&key) {
            return printed.clone();
        }
        let spelt = self.sink.effects().codes.get(place.code);
        let spelt = spelt.and_then(|code| code.text.get(place.range.clone())).unwrap_or_default();
        let is_given = self.given.iter().any(|it| text.contains(&**it) && !spelt.contains(&**it));
        let frame = Frame {
            code: Some(place.code),
            from_disk: place.from_disk && !is_given,
            is_inner: true,
            is_guess: true,
            ..frame
        };
        let range = &place.range;
        let arguments: Vec<_> = words.iter().map(|it| Arg::new(&**it, range.clone())).collect();
        let (run, input) = (self.run, &Stream::default());
        let source = Source { text, file: None, range, name: None, arguments: &arguments, input };
        let ran = self.sink.within(frame, |sink| sink.interpret(notation, &source, run));
        let printed = match frame.captured {
            true => self.sink.written_text(&ran.output).trim_end().replace('\n', " ").into(),
            false => unknown(),
        };
        self.done.insert(key, Text::clone(&printed));
        printed
    }
}

impl<'a> Scoped<'a> for Job<'_, 'a, '_> {
    fn sink(&mut self) -> &mut Sink<'a> {
        self.sink
    }
}

/// `folder` and those above it.
pub fn folders_from(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| Some(folder.rsplit_once('/')?.0))
        .take(limits::NESTING)
        .filter(|folder| folder.starts_with('/') && !folder.contains(UNKNOWN))
}

/// Each line of `text` without its ending, and where it starts.
pub fn lines_of(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |start, line| {
        let at = std::mem::replace(start, *start + line.len());
        Some((at, line.trim_end_matches(['\n', '\r'])))
    })
}
