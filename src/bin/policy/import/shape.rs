//! The words of a native command pattern, as conditions on its program, operands and options.
//!
//! Only the library knows which options take a value, so each word is tried in each role against an
//! example of the command. Nothing is run.

use toolpf::{Call, Policy, Verdict, Workspace};

use super::{
    entry::{Entry, Head, Note, SCRIPTS, Selector, list},
    wildcard::{Piece, Wildcard, quoted, quoted_regex},
};

/// Words in one pattern.
pub const WORDS: usize = 64;
pub const NO_OPTIONS: &str = r#"not flag "-*""#;

/// Setting `git` options aside must not let `git -c core.pager=... log` pass for `git log`.
const NO_GIT_CONFIG: &str = r#"not flag { "-c", "--config-env", "--exec-path" }"#;
const NO_FIND_ACTIONS: &str = r#"not flag { "-delete", "-exec", "-execdir", "-ok", "-okdir" }"#;
const SAYS_HOME: &str = r#"input "command" = re'~'"#;

const WIDER: Note = Note::General(
    "wider: options are set aside, so an allowed `git log` also covers `git -C dir log`, and an \
     option that a rule names may come anywhere, in any spelling",
);
const STRICTER: Note = Note::General(
    "stricter: a refused command is now found behind any wrapper or path, in scripts, and with its \
     options in any order or spelling",
);

/// One command of plain words.
pub struct Pattern {
    variables: Vec<(Wildcard, Wildcard)>,
    words: Vec<Wildcard>,
    /// More words may follow.
    open: bool,
}

impl Pattern {
    pub fn new(mut words: Vec<Wildcard>, open: bool) -> Self {
        let variables: Vec<_> = words.iter().map_while(|word| word.split_once('=')).collect();
        Self { words: words.split_off(variables.len()), variables, open }
    }

    fn example(&self) -> Option<String> {
        let word = |word: &Wildcard| {
            let text = word.example();
            let (home, rest) = text.strip_prefix('~').map_or(("", &*text), |rest| ("~", rest));
            let rest = if rest.is_empty() && !home.is_empty() {
                rest.into()
            } else {
                shlex::try_quote(rest).ok()?
            };
            Some(format!("{home}{rest}"))
        };
        Some(self.words.iter().map(word).collect::<Option<Vec<_>>>()?.join(" "))
    }
}

/// A pattern's words, sorted into their roles.
pub struct Shape {
    pattern: Pattern,
    example: String,
    /// The program, and the operands whose places are known.
    fixed: Vec<Wildcard>,
    /// The operands that a wildcard may have moved.
    floating: Vec<Wildcard>,
    conditions: Vec<String>,
    /// A condition is on a path, which the command's `exec` action lacks.
    on_path: bool,
}

impl Shape {
    pub fn fit(pattern: Pattern) -> Option<Self> {
        let words = pattern.words.clone();
        let (program, rest) = words.split_first().filter(|_| words.len() <= WORDS)?;
        let mut shape = Self {
            example: pattern.example()?,
            pattern,
            fixed: vec![program.clone()],
            floating: Vec::new(),
            conditions: Vec::new(),
            on_path: false,
        };
        if program.0.first() == Some(&Piece::Any) || program.has(' ') || !shape.holds("") {
            return None;
        }
        let mut moved = program.has_any();
        for word in rest {
            let bare = Wildcard(word.0.strip_prefix(&[Piece::Any]).unwrap_or(&word.0).to_vec());
            moved |= bare != *word;
            let placed = if bare.starts_with('-') && shape.add_option(&bare) {
                true
            } else if shape.add_value(word) {
                // Where a program's options are not known, a value counts as an operand too.
                !shape.has_operand(word) || shape.add_operand(word, moved)
            } else {
                shape.add_operand(word, moved)
            };
            moved |= word.has_any();
            placed.then_some(())?;
        }
        // The parts fit one by one, but a rule that missed its own example would be lost unseen.
        let Selector { values, conditions, .. } = shape.selector(false);
        let whole = format!("block by {} {}", list(&values), conditions.join(" "));
        is_blocked(&whole, &shape.example).then_some(shape)
    }

    fn add_option(&mut self, word: &Wildcard) -> bool {
        let flag = |name: &Wildcard| format!("flag {}", name.quoted());
        let valued = |(name, value): (Wildcard, Wildcard)| {
            vec![format!("{} = {}", flag(&name), value.quoted())]
        };
        let letters = word.0.iter().skip(1).filter(|piece| **piece != Piece::Any);
        let cluster =
            letters.map(|letter| flag(&Wildcard(vec![Piece::Char('-'), *letter]))).collect();
        let attached = word
            .0
            .split_at_checked(2)
            .map(|(name, value)| (Wildcard(name.to_vec()), Wildcard(value.to_vec())));
        let readings = [
            word.split_once('=').map(valued),
            Some(vec![flag(word)]),
            Some(cluster),
            attached.map(valued),
        ];
        let reading = readings
            .into_iter()
            .flatten()
            .find(|flags: &Vec<_>| !flags.is_empty() && self.holds(&flags.join(" ")));
        reading.map(|flags| self.conditions.extend(flags)).is_some()
    }

    /// Takes `word` as the value of the option before it.
    fn add_value(&mut self, word: &Wildcard) -> bool {
        let option = self.conditions.last().filter(|last| last.starts_with("flag "));
        let valued = option.map(|option| format!("{option} = {}", word.quoted()));
        let Some(valued) = valued.filter(|valued| self.holds(valued)) else { return false };
        self.conditions.pop();
        self.conditions.push(valued);
        true
    }

    fn add_operand(&mut self, word: &Wildcard, moved: bool) -> bool {
        if !moved
            && self.floating.is_empty()
            && !self.on_path
            && !word.0.is_empty()
            && !word.glob().contains(char::is_whitespace)
        {
            self.fixed.push(word.clone());
            if self.holds("") {
                return true;
            }
            self.fixed.pop();
        }
        if self.has_operand(word) {
            self.floating.push(word.clone());
            return true;
        }
        // The shell expands `~`, so only a path pattern can name it.
        let path = word.glob().trim_end_matches('/').to_owned();
        let path =
            format!("path {}", quoted(&if path.ends_with('*') { path + "/**" } else { path }));
        let fits = word.starts_with('~') && !self.on_path && self.holds(&path);
        if fits {
            self.conditions.push(path);
            // The project is below `~` too, and `rm -rf ~/*` does not mean `rm -rf build`.
            self.conditions.extend(word.has_any().then(|| SAYS_HOME.to_owned()));
            self.on_path = true;
        }
        fits
    }

    fn has_operand(&self, word: &Wildcard) -> bool {
        self.holds(&format!("arg {}", word.quoted()))
    }

    /// Whether the example has an action by the command that meets `condition`.
    fn holds(&self, condition: &str) -> bool {
        is_blocked(&format!("block by {} {condition}", self.leading()), &self.example)
    }

    /// The command pattern for the program and its fixed operands.
    fn leading(&self) -> String {
        quoted(&self.fixed.iter().map(Wildcard::glob).collect::<Vec<_>>().join(" "))
    }

    /// This command, where `writer` is piped into it.
    pub fn fed_by(mut self, writer: &Self) -> Option<Self> {
        self.conditions.push(format!("from {}", writer.leading()));
        (writer.conditions.is_empty() && writer.floating.is_empty()).then_some(self)
    }

    pub fn add_to(self, entry: &mut Entry) {
        let mut selector = self.selector(entry.allows());
        let variables = self.pattern.variables.iter();
        selector.scope.extend(
            variables.map(|(name, value)| format!("env {} = {}", name.quoted(), value.quoted())),
        );
        selector.scope.sort();
        if entry.allows() { self.allow(entry, selector) } else { self.refuse(entry, selector) }
    }

    fn selector(&self, allows: bool) -> Selector {
        let wraps = self.conditions.is_empty()
            || is_blocked(r#"block via "*""#, &format!("{} x", self.example));
        let head =
            if self.on_path && !allows { Head::Words("by") } else { Head::Command { wraps } };
        let mut selector = Selector::with_head(head, [self.leading()]);
        selector.conditions.clone_from(&self.conditions);
        let by_path = self.fixed.first().is_some_and(|program| program.has('/'));
        // Only a regex can say that no operand follows, or keep floating operands in their order.
        let in_order = allows && !self.floating.is_empty();
        if !self.on_path && (in_order || (!self.pattern.open && self.floating.is_empty())) {
            let mut words = self.fixed.iter().chain(&self.floating).map(|word| word.regex("."));
            let program = words.next().unwrap_or_default();
            let name = program.rsplit('/').next().unwrap_or_default();
            let operands: String = words.map(|word| format!(" {word}")).collect();
            let regex = quoted_regex(&format!(
                "^{name}{operands}{}",
                if self.pattern.open { "( |$)" } else { "$" }
            ));
            if by_path {
                selector.conditions.push(format!("by {regex}"));
            } else {
                selector.values = vec![regex];
            }
        }
        selector
    }

    fn has_wildcard_within(&self) -> bool {
        let words = self
            .pattern
            .words
            .iter()
            .flat_map(|word| word.0.iter().copied().chain([Piece::Char(' ')]));
        words.rev().skip(2).any(|piece| piece == Piece::Any)
    }

    fn has_options(&self) -> bool {
        self.conditions.iter().any(|condition| condition.starts_with("flag "))
    }

    fn allow(self, entry: &mut Entry, mut selector: Selector) {
        if self.on_path {
            return entry
                .note("not imported: an operand that starts with `~` cannot be matched exactly");
        }
        if self.fixed.len() + self.floating.len() > 1 || self.has_options() {
            entry.notes.push(WIDER);
        }
        let program = self.fixed.first().map(Wildcard::glob).unwrap_or_default();
        let guard = match program.as_str() {
            "git" if self.pattern.words.len() > 1 => Some(NO_GIT_CONFIG),
            "find" => Some(NO_FIND_ACTIONS),
            _ => None,
        };
        if !self.pattern.open && !self.has_options() && !self.has_wildcard_within() {
            selector = selector.when(NO_OPTIONS);
        } else {
            if !self.pattern.open {
                entry.note("wider: other options may be given too");
            }
            let is_named = |guard: &&str| {
                is_blocked(
                    &format!("block exec {}", guard.trim_start_matches("not ")),
                    &self.example,
                )
            };
            if let Some(guard) = guard.filter(|guard| !is_named(guard)) {
                selector =
                    Selector { head: Head::Command { wraps: false }, ..selector.when(guard) };
            }
        }
        if self.has_wildcard_within() {
            entry.note("narrower: a `*` before the end no longer stands for options");
        }
        let longest = format!("{}{}", self.example, if self.pattern.open { " x" } else { "" });
        if is_blocked(&format!("block {SCRIPTS} {}", self.leading()), &longest) {
            entry.select(Selector {
                head: Head::Words(SCRIPTS),
                conditions: Vec::new(),
                ..selector.clone()
            });
        }
        entry.select(selector);
    }

    fn refuse(self, entry: &mut Entry, mut selector: Selector) {
        entry.notes.push(STRICTER);
        let named: Vec<_> = self.floating.iter().filter(|word| !word.is_any()).collect();
        if !self.pattern.open && !self.has_wildcard_within() {
            if self.conditions.is_empty() {
                selector = selector.when(NO_OPTIONS);
            } else {
                entry.note("stricter: it also holds when the command is given more than this");
            }
        }
        if self.has_wildcard_within() {
            entry.note("narrower: each part of the pattern must now lie within one word");
        }
        // What follows a wildcard may be an option's value just as well as an operand.
        if let ([word], true) = (named.as_slice(), self.has_wildcard_within()) {
            entry.select(selector.clone().when(format!("flag \"-*\" = {}", word.quoted())));
        }
        selector.conditions.extend(named.iter().map(|word| format!("arg {}", word.quoted())));
        entry.select(selector);
    }
}

fn is_blocked(rule: &str, command: &str) -> bool {
    let call = Call::shell(command, &Workspace::new("/project").home("/home"))
        .input(serde_json::json!({ "command": command }));
    Policy::compile(rule).is_ok_and(|policy| policy.decide(&call).verdict() == Verdict::Block)
}
