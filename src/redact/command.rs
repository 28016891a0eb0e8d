//! Finds the file contents and passwords that a shell command spells out.
//!
//! It only splits words and pipelines. That is enough to see where text is going, and it works on
//! commands that no parser accepts, which get recorded too.

use std::ops::Range;

use super::{
    Found,
    credentials::{is_credential_name, is_literal, runs_a_command},
};

/// Programs whose input is the operation itself, which a person must be able to read.
const INTERPRETERS: &[&str] = &[
    "sh",
    "bash",
    "zsh",
    "dash",
    "ssh",
    "eval",
    "python",
    "node",
    "ruby",
    "perl",
    "php",
    "psql",
    "mysql",
    "mariadb",
    "sqlite",
    "duckdb",
    "mongosh",
    "redis-cli",
    "xargs",
];
/// Words that show a pipeline's input to be going into a file or a login.
const SINKS: &[&str] = &[
    "tee",
    "sponge",
    "dd",
    "patch",
    "apply",
    "apply_patch",
    "login",
    "secret",
    "chpasswd",
    "passwd",
    "-S",
    "--password-stdin",
];
/// A word of the command, and the option that then takes a password.
const PASSWORD_OPTIONS: &[(&str, &str)] = &[
    ("curl", "-u"),
    ("curl", "--user"),
    ("curl", "--proxy-user"),
    ("curl", "-b"),
    ("sshpass", "-p"),
    ("login", "-p"),
    ("mongosh", "-p"),
    ("redis-cli", "-a"),
    ("sqlcmd", "-P"),
    ("zip", "-P"),
    ("unzip", "-P"),
    ("secret", "--body"),
    ("secret", "-b"),
    ("secret", "--value"),
    ("secret", "--from-literal"),
    ("secretsmanager", "--secret-string"),
    ("put-parameter", "--value"),
];
/// Programs that take `-pPASSWORD`, as one word only.
const MYSQL: &[&str] = &["mysql", "mysqldump", "mysqladmin", "mariadb"];
/// How many levels of `bash -c` or a heredoc script are looked into. Deeper ones are withheld.
const DEPTH: usize = 4;

#[derive(Clone)]
struct Word<'a> {
    place: Range<usize>,
    /// Without the quotes around it.
    text: &'a str,
    is_single_quoted: bool,
}

impl Word<'_> {
    /// Whether it spells text out, rather than naming a variable or running a command.
    fn is_text(&self) -> bool {
        self.is_single_quoted
            || (is_literal(self.text) || self.text.contains(' ')) && !runs_a_command(self.text)
    }
}

/// What is known of the pipeline being read.
#[derive(Default)]
struct Pipeline<'a> {
    /// The words of its last command.
    words: Vec<Word<'a>>,
    /// What `echo`, `printf` and `<<<` feed into it.
    literals: Vec<Word<'a>>,
    delimiters: Vec<&'a str>,
    /// Whether its last command's output goes to a file.
    is_redirected: bool,
    /// Whether it starts with the end of a `{ }`, a `( )` or a loop.
    ends_group: bool,
    has_sink: bool,
    has_interpreter: bool,
}

struct Scanner<'a> {
    /// The command up to the end of the part being read, so that places are the whole command's.
    text: &'a str,
    at: usize,
    depth: usize,
    pipeline: Pipeline<'a>,
    /// The heredocs that start after this line: the delimiter, and whether the body is code.
    heredocs: Vec<(&'a str, bool)>,
    /// What was echoed inside `{ }`, `( )` or a loop, whose end may be redirected.
    echoed: Vec<Word<'a>>,
    has_sink: bool,
    found: &'a mut Found,
}

pub fn find(command: &str, found: &mut Found) {
    scan(command, 0..command.len(), 0, found);
}

/// Reads `part` of the command as a script, and says whether that writes text somewhere.
fn scan(command: &str, part: Range<usize>, depth: usize, found: &mut Found) -> bool {
    match command.get(..part.end) {
        Some(text) if depth <= DEPTH => {
            let (pipeline, heredocs, echoed, has_sink) = Default::default();
            Scanner { text, at: part.start, depth, pipeline, heredocs, echoed, has_sink, found }
                .run()
        }
        _ => {
            found.bodies.push(part);
            true
        }
    }
}

impl<'a> Scanner<'a> {
    fn run(mut self) -> bool {
        while let Some(byte) = self.peek() {
            if self.eat("<<<") {
                let word = self.word();
                self.pipeline.literals.push(word);
            } else if self.eat("<<-") || self.eat("<<") {
                let delimiter = self.word().text.trim_start_matches('\\');
                self.pipeline.delimiters.push(delimiter);
            } else if self.eat(">&") || self.eat("2>>") || self.eat("2>") || self.eat("<") {
                self.eat("&");
                self.word();
            } else if self.eat("&>") || self.eat(">") {
                let _ = self.eat(">") || self.eat("|");
                self.pipeline.is_redirected |= !self.word().text.starts_with("/dev/");
            } else if self.eat("\n") {
                self.end_pipeline();
                self.read_heredocs();
            } else if self.eat("||") || self.eat("&") || self.eat(";") || self.eat("(") {
                self.end_pipeline();
            } else if self.eat(")") {
                self.end_pipeline();
                self.pipeline.ends_group = true;
            } else if self.eat("|") {
                self.end_command();
            } else if byte == b'#' {
                self.at += self.rest().find('\n').unwrap_or(self.rest().len());
            } else if byte.is_ascii_whitespace() {
                self.at += 1;
            } else if !self.eat("\\\n") {
                let word = self.word();
                self.pipeline.words.push(word);
            }
        }
        self.end_pipeline();
        self.has_sink
    }

    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, operator: &str) -> bool {
        let is_next = self.rest().starts_with(operator);
        self.at += if is_next { operator.len() } else { 0 };
        is_next
    }

    fn word(&mut self) -> Word<'a> {
        while self.eat(" ") || self.eat("\t") {}
        let start = self.at;
        let mut quote = None;
        while let Some(byte) = self.peek() {
            match (quote, byte) {
                (None, b'\'' | b'"') => quote = Some(byte),
                (None, _) if byte.is_ascii_whitespace() || b";&|<>()".contains(&byte) => break,
                (None | Some(b'"'), b'\\') => self.at += 1,
                (Some(open), _) if open == byte => quote = None,
                _ => {}
            }
            self.at += 1;
        }
        self.at = self.at.min(self.text.len());
        let raw = self.text.get(start..self.at).unwrap_or_default();
        let inner = ['"', '\''].iter().find_map(|&it| raw.strip_prefix(it)?.strip_suffix(it));
        match inner {
            Some(text) => Word {
                place: start + 1..self.at - 1,
                text,
                is_single_quoted: raw.starts_with('\''),
            },
            None => Word { place: start..self.at, text: raw, is_single_quoted: false },
        }
    }

    fn end_command(&mut self) {
        let words = std::mem::take(&mut self.pipeline.words);
        let has = |names: &[&str]| words.iter().position(|word| names.contains(&program(word)));
        let is_redirected = std::mem::take(&mut self.pipeline.is_redirected);
        if let Some(echo) = has(&["echo", "printf"]) {
            self.pipeline.has_sink |= is_redirected;
            let is_option = |word: &&Word<'_>| ["-n", "-e", "--"].contains(&word.text);
            self.pipeline
                .literals
                .extend(words.iter().skip(echo + 1).skip_while(is_option).cloned());
            return;
        }
        let is_interpreter = has(INTERPRETERS).is_some();
        self.pipeline.ends_group |= has(&["}", "done", "fi"]) == Some(0);
        self.pipeline.has_sink |= has(SINKS).is_some() || (is_redirected && !is_interpreter);
        self.pipeline.has_interpreter |= is_interpreter;
        if let Some(shell) = has(&["sh", "bash", "zsh", "dash", "ssh", "eval"]) {
            for script in words.iter().skip(shell + 1).filter(|word| word.text.contains(' ')) {
                self.pipeline.has_sink |=
                    scan(self.text, script.place.clone(), self.depth + 1, self.found);
            }
        }

        self.find_passwords(&words);
    }

    /// The values that only the program shows to be passwords, as in `mysql -pVALUE`.
    fn find_passwords(&mut self, words: &[Word<'_>]) {
        let has = |names: &[&str]| words.iter().any(|word| names.contains(&program(word)));
        let options: Vec<_> = PASSWORD_OPTIONS.iter().filter(|it| has(&[it.0])).collect();
        let (is_mysql, sets) = (has(MYSQL), has(&["set", "config"]));
        let mut is_value = false;
        for word in words {
            let glued = options.iter().map(|it| it.1).chain(is_mysql.then_some("-p"));
            let mut glued = glued.filter_map(|option| match word.text.strip_prefix(option)? {
                value if option.starts_with("--") => value.strip_prefix('='),
                value => Some(value),
            });
            let value = if is_value && !word.text.starts_with('-') {
                Some(word.text)
            } else {
                glued.next_back()
            };
            if let Some(value) = value {
                let place = word.place.end - value.len()..word.place.end;
                let password = self.found.literal(self.text, place);
                self.found.words.extend(password);
            }
            is_value = options.iter().any(|option| option.1 == word.text)
                || (sets && word.text != "secret" && is_credential_name(word.text));
        }
    }

    fn end_pipeline(&mut self) {
        self.end_command();
        let Pipeline { mut literals, delimiters, ends_group, has_sink, has_interpreter, .. } =
            std::mem::take(&mut self.pipeline);
        let is_code = has_interpreter && !has_sink;
        self.heredocs.extend(delimiters.into_iter().map(|delimiter| (delimiter, is_code)));
        if has_sink {
            self.has_sink = true;
            if ends_group {
                literals.append(&mut self.echoed);
            }
            for word in literals {
                if word.is_text() {
                    self.found.words.push(word.place);
                } else {
                    self.found.note_variables(word.text);
                }
            }
        } else {
            self.echoed.extend(literals);
        }
    }

    fn read_heredocs(&mut self) {
        for (delimiter, is_code) in std::mem::take(&mut self.heredocs) {
            let start = self.at;
            let mut lines = self.rest().split_inclusive('\n');
            let body = lines.clone().take_while(|line| line.trim() != delimiter);
            let (count, length) = body.fold((0, 0), |(n, sum), line| (n + 1, sum + line.len()));
            self.at += length + lines.nth(count).map_or(0, str::len);
            // The newline before the delimiter stays, so that the command still reads as one.
            let ends_line = self.text.get(..start + length).is_some_and(|it| it.ends_with('\n'));
            let body = start..start + length.saturating_sub(usize::from(ends_line));
            if is_code {
                scan(self.text, body, self.depth + 1, self.found);
            } else {
                super::find_contents(self.text, body, self.found);
            }
        }
    }
}

/// The word as a program's name: `python` for `/usr/bin/python3.12`.
fn program<'a>(word: &Word<'a>) -> &'a str {
    let name = word.text.rsplit('/').next().unwrap_or_default();
    name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.')
}
