//! Reading and setting variables, and running a command once for each value that they may have.

use std::rc::Rc;

use compact_str::format_compact;
use smallvec::smallvec;

use super::{
    expand::Sources,
    scope::{ALLEXPORT, FOLDER, Value},
    status::Ran,
    tree::Assignment,
};
use crate::{
    action::cause,
    limits,
    lower::{
        Lowering,
        names::is_secret,
        stream::{Stream, unknown},
    },
    path,
    text::Text,
};

/// Which value was taken, and of how many, at each variable that a command found in doubt.
#[derive(Default)]
pub struct Choices {
    taken: Vec<(usize, usize)>,
    next: usize,
    /// Once there are too many combinations, the value to take of every variable.
    all: Option<usize>,
    /// The most values that one variable had.
    most: usize,
}

impl Choices {
    fn take(&mut self, count: usize) -> usize {
        self.most = self.most.max(count);
        if let Some(index) = self.all {
            return index.min(count - 1);
        }
        if self.next == self.taken.len() {
            self.taken.push((0, count));
        }
        self.next += 1;
        self.taken.get(self.next - 1).map_or(0, |(index, _)| *index)
    }

    /// Moves to the next combination, if one is left. Past the limit on `tried`, combinations are
    /// given up, but each value is still taken once.
    fn advance(&mut self, tried: usize) -> bool {
        self.next = 0;
        if let Some(index) = &mut self.all {
            *index += 1;
            return *index < self.most;
        }
        while let Some((index, count)) = self.taken.pop() {
            if index + 1 < count {
                self.taken.push((index + 1, count));
                self.all = (tried >= limits::READINGS).then_some(1);
                return true;
            }
        }
        false
    }
}

impl Lowering<'_> {
    /// Calls `run` once for each combination of the values that it finds in doubt.
    pub fn each_reading(&mut self, mut run: impl FnMut(&mut Self) -> Ran) -> Ran {
        let outer = std::mem::take(&mut self.shell.choices);
        let mark = self.shell.scope.mark();
        let mut ran = run(self);
        if !self.shell.choices.taken.is_empty() {
            let mut ways = vec![self.shell.scope.undo(mark)];
            while self.shell.choices.advance(ways.len()) && self.settle() {
                ran = ran.or_else(run(self));
                ways.push(self.shell.scope.undo(mark));
            }
            self.shell.scope.join(ways);
            if self.shell.choices.all.is_some() {
                self.opaque(cause::DYNAMIC, None, None);
            }
        }
        self.shell.choices = outer;
        ran
    }

    /// What the call has bound to `name`, in this reading of the command.
    pub fn bound(&mut self, name: &str) -> Option<Value> {
        let binding = self.shell.scope.get(name)?;
        if let [only] = binding.values.as_slice() {
            let only = only.clone();
            if let Value::Text(text) = &only {
                self.spend(text.len() / limits::STEP_BYTES);
            }
            return Some(only);
        }
        let mut binding = binding.clone();
        let value = binding.values.get(self.shell.choices.take(binding.values.len()))?.clone();
        binding.values = smallvec![value.clone()];
        self.shell.scope.put(name, Some(binding));
        Some(value)
    }

    /// The words of an array; any other value is a list of one.
    pub fn list(&mut self, name: &str) -> Option<Rc<Vec<Text>>> {
        match self.bound(name) {
            Some(Value::List(words)) => Some(words),
            Some(Value::Text(text)) => Some(Rc::new(vec![text])),
            // Where the call may have left it unset, it is most likely empty.
            Some(_) => Some(Rc::new(self.inherited(name).into_iter().collect())),
            None if name == "PWD" => Some(Rc::new(vec![self.cwd()])),
            None => self.inherited(name).map(|text| Rc::new(vec![text])),
        }
    }

    /// The value of a variable, if it is known.
    pub fn variable(&mut self, name: &str) -> Option<Text> {
        self.list(name).map(|words| words.first().cloned().unwrap_or_default())
    }

    /// The value that the call starts with.
    pub fn inherited(&self, name: &str) -> Option<Text> {
        match name {
            // These are never empty and never hold a slash, so they may stand for themselves.
            "$" | "RANDOM" => Some(format_compact!("${name}")),
            "IFS" => Some(" \t\n".into()),
            _ if self.frame.remote => None,
            "HOME" => Some(self.call.workspace.home_folder().into()),
            "CLAUDE_PROJECT_DIR" => Some(Text::from(&*self.call.workspace.root)),
            // The host's values of these describe its own process.
            "PWD" | "OLDPWD" | "_" => None,
            _ => self.disk.variable(name),
        }
    }

    pub fn home(&mut self) -> Text {
        self.variable("HOME").unwrap_or_else(unknown)
    }

    pub fn cwd(&mut self) -> Text {
        match self.bound(FOLDER) {
            Some(Value::Text(folder)) => folder,
            _ if self.frame.remote => unknown(),
            _ => self.call.directory().into(),
        }
    }

    /// `path` made absolute against the working directory.
    pub fn resolve(&mut self, path: &str) -> Text {
        if path.starts_with('/') {
            path::resolve("/", path)
        } else {
            path::resolve(&self.cwd(), path)
        }
    }

    pub fn change_folder(&mut self, folder: &str) {
        let folder = self.resolve(folder);
        self.shell.scope.set(FOLDER, Value::Text(folder));
    }

    /// Sets and exports the variable of a `NAME=value` word; `false` if it is not one.
    pub fn export_pair(&mut self, pair: &str) -> bool {
        let Some((name, value)) = pair.split_once('=').filter(|(name, _)| is_name(name)) else {
            return false;
        };
        self.shell.scope.set(name, Value::Text(value.into()));
        self.export(name);
        true
    }

    pub(super) fn assign(&mut self, assignment: &Assignment, input: &Stream) {
        let name = assignment.name.as_str();
        let mut sources = Sources::new(input);
        let index = assignment.subscript.as_ref().map(|word| self.expand_text(word, &mut sources));
        let mut words = Vec::new();
        for word in &assignment.words {
            if assignment.is_array {
                let fields = self.expand_words(std::slice::from_ref(word), &mut sources);
                words.extend(fields.into_iter().map(|field| field.text));
            } else {
                words.push(self.expand_text(word, &mut sources));
            }
        }
        let is_element = index.is_some();
        let keeps = (assignment.appends || is_element) && self.shell.scope.get(name).is_some();
        let old = keeps.then(|| self.list(name)).flatten().unwrap_or_default();
        if !self.spend(old.len() / 4) || !self.settle() {
            return;
        }
        let index =
            index.and_then(|index| index.parse::<usize>().ok()).filter(|index| *index < old.len());
        let value = if let Some(index) = index.filter(|_| !assignment.appends) {
            let mut list = old.to_vec();
            list.splice(index..=index, words);
            Value::List(Rc::new(list))
        } else if assignment.is_array || is_element {
            Value::List(Rc::new(old.iter().cloned().chain(words).collect()))
        } else if self.frame.from_disk && is_secret(name) {
            Value::Text(unknown())
        } else {
            Value::Text(old.first().into_iter().chain(&words).map(Text::as_str).collect())
        };
        self.shell.scope.set_from(name, value, sources.from);
        if self.shell.scope.is_on(ALLEXPORT) {
            self.export(name);
        }
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
