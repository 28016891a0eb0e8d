//! What a call would do: its actions in the order that they run, and the commands that cause them.
//!
//! Subjects, operands and values may hold the marks of [`crate::text`] for their unknown parts.

use std::{ops::Range, sync::Arc};

use smallvec::SmallVec;

use crate::{
    stakes::{Audience, Change, Discard, Harm},
    text::Text,
};

/// Everything that lowering found in one call.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effects {
    pub actions: Vec<Action>,
    pub commands: Vec<Command>,
    /// The texts that [`Origin`]s point into.
    pub codes: Vec<Code>,
    /// The reason given in a `# why: ...` comment.
    pub attribution: Option<String>,
    /// The project's disk does not tell `A` from `a`.
    pub folds_case: bool,
    /// Why the list may be incomplete: a limit passed or a host error. The call then at least asks.
    pub failure: Option<String>,
    /// The words that hold a variable whose value is not known, each with its name.
    pub unknowns: Vec<(Origin, Text)>,
    pub syntax_error: Option<SyntaxError>,
    /// The commands that change a repository's branch, in order.
    pub checkouts: Vec<Checkout>,
    /// For each action, why it is not known to be harmless. Empty unless a rule asks.
    pub harms: Vec<Option<Harm>>,
    /// Kept only by [`crate::lower::spell`].
    pub spelt: Option<Spelling>,
}

/// A mistake in shell code.
#[derive(Clone, Debug)]
pub(crate) struct SyntaxError {
    /// The code that it makes unreadable.
    pub origin: Origin,
    pub at: usize,
    pub message: String,
}

/// The fact that names the git branch, which a call can change as it runs.
pub(crate) const BRANCH_FACT: &str = "branch";

/// What a repository has checked out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Head {
    Branch(Text),
    Detached,
    /// A branch whose name is not known.
    Unknown,
}

/// A repository or worktree other than the one that the call starts in.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Repository {
    pub folder: Text,
    /// As it was before the call.
    pub head: Head,
}

#[derive(Clone, Debug)]
pub(crate) struct Checkout {
    pub command: usize,
    pub folder: Text,
    /// The index of the first action after it.
    pub from: usize,
    pub head: Head,
    /// If the command succeeds, this is what is checked out.
    pub is_certain: bool,
}

/// Where each word of a call is spelt, for redaction.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spelling {
    /// For each of [`Effects::commands`], its expanded words, program first, with their ranges in
    /// the code of its `exec` action.
    pub words: Vec<Vec<(Text, Range<usize>)>>,
    /// Each heredoc's body and here-string, expanded.
    pub texts: Vec<(Text, Origin)>,
}

impl Effects {
    pub fn command_of(&self, action: &Action) -> Option<&Command> {
        self.commands.get(action.by?)
    }

    /// The code and bytes that spell `action`.
    pub fn spelling(&self, action: &Action) -> Option<(&Code, Range<usize>)> {
        let origin = action.origin.as_ref()?;
        Some((self.codes.get(origin.code)?, origin.range.clone()))
    }

    /// The nearest script that spells `action`, or the code that holds it, and the line there.
    pub fn script_line(&self, action: &Action) -> Option<(Text, usize)> {
        let mut origin = action.origin.as_ref()?;
        loop {
            let code = self.codes.get(origin.code)?;
            match &code.file {
                Some(file) => return Some((file.clone(), code.line_at(origin.range.start))),
                None => origin = code.from.as_ref()?,
            }
        }
    }

    /// What a person must be told to make sense of the subject: the variables that leave a path
    /// unknown, or the mistake that leaves code unreadable.
    pub fn remark(&self, action: &Action) -> Option<String> {
        let origin = action.origin.as_ref()?;
        if action.kind == Kind::Opaque && action.subject == cause::SYNTAX {
            let error = self.syntax_error.as_ref().filter(|error| error.origin == *origin)?;
            let code = self.codes.get(origin.code)?;
            let before = code.text.get(..error.at)?.rsplit('\n').next()?;
            let (line, column) = (code.line_at(error.at), 1 + before.chars().count());
            let message = error.message.trim_start_matches("syntax error: ");
            return Some(format!("syntax error at line {line}, column {column}: {message}"));
        }
        let is_emptied = action.implied == Some(Implied::EmptyVariable);
        if !is_emptied && !action.unresolved && action.subject != cause::DYNAMIC {
            return None;
        }
        let mut names = Vec::new();
        for (word, name) in &self.unknowns {
            let is_inside = word.code == origin.code && origin.range.contains(&word.range.start);
            if is_inside && names.len() < 4 && !names.contains(name) {
                names.push(name.clone());
            }
        }
        let verb = if names.len() > 1 { "are" } else { "is" };
        let names = Some(names.join(" and $")).filter(|names| !names.is_empty())?;
        Some(match is_emptied {
            true => format!("that is the path if ${names} {verb} empty"),
            false => format!("${names} {verb} not known before the call runs"),
        })
    }

    /// The subject as a person would name it: for an `exec`, the whole command.
    pub fn shown_subject(&self, action: &Action) -> Text {
        // Messages cut long subjects short, so the rest need not be copied.
        const MOST: usize = 512;
        let Some(command) = self.command_of(action).filter(|_| action.kind == Kind::Exec) else {
            return action.subject.clone();
        };
        // As it was typed, unless that hides a value or would quote a file to the agent.
        let spelt = self.spelling(action).and_then(|(code, range)| code.text.get(range));
        let is_plain = |text: &&str| {
            text.len() <= MOST
                && (text.starts_with(command.program.as_str()) || command.windows_name.is_some())
                && !text.contains(['$', '`', '\n'])
        };
        if let Some(spelt) = spelt.filter(|_| !action.scripted).filter(is_plain) {
            return spelt.into();
        }
        if command.windows_name.is_some() {
            let words = command.words.iter().take(64).map(|it| &it[..it.floor_char_boundary(MOST)]);
            return words.collect::<Vec<_>>().join(" ").into();
        }
        let mut shown = command.program.clone();
        for word in
            command.operands.iter().chain(command.flags.iter().map(|flag| &flag.name)).take(64)
        {
            shown.push(' ');
            shown.push_str(word.get(..word.floor_char_boundary(MOST)).unwrap_or(word));
        }
        shown
    }
}

/// The sort of thing that an action does, as a rule names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Runs a program.
    Exec,
    /// Reads a file or folder.
    Read,
    /// Creates or changes a file.
    Write,
    /// Removes a file or folder.
    Delete,
    /// Reaches a host on the network.
    Fetch,
    /// Runs a statement on a database.
    Sql,
    /// Runs code that is written in the call.
    Eval,
    /// Runs code that cannot be read.
    Opaque,
    /// Uses a tool whose effects are not known.
    Use,
}

impl Kind {
    pub(crate) const ALL: [Self; 9] = [
        Self::Exec,
        Self::Read,
        Self::Write,
        Self::Delete,
        Self::Fetch,
        Self::Sql,
        Self::Eval,
        Self::Opaque,
        Self::Use,
    ];

    /// Its keyword in the policy language.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exec => "exec",
            Self::Read => "read",
            Self::Write => "write",
            Self::Delete => "delete",
            Self::Fetch => "fetch",
            Self::Sql => "sql",
            Self::Eval => "eval",
            Self::Opaque => "opaque",
            Self::Use => "use",
        }
    }

    pub(crate) fn has_path(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Delete)
    }
}

/// The subjects of `opaque` actions.
pub(crate) mod cause {
    /// The code does not parse, or the parser cannot be trusted with it.
    pub const SYNTAX: &str = "syntax";
    /// The code is computed as the call runs.
    pub const DYNAMIC: &str = "dynamic";
    /// The code arrives on standard input.
    pub const STDIN: &str = "stdin";
    /// The code is in a language that we do not read.
    pub const LANGUAGE: &str = "language";
    pub const ALL: [&str; 4] = [SYNTAX, DYNAMIC, STDIN, LANGUAGE];
}

#[derive(Clone, Debug)]
pub(crate) struct Action {
    pub kind: Kind,
    /// `exec`: the program's base name (patterns match its [`Command`]). `read`, `write`,
    /// `delete`: a path from [`crate::path::resolve`]. `fetch`: the host, in lower case. `sql`: the
    /// statement's first words, in upper case, one space apart. `eval`: the language. `opaque`: a
    /// [`cause`]. `use`: the tool's name.
    pub subject: Text,
    /// The index of the command that causes it; for an `exec`, its own.
    pub by: Option<usize>,
    pub origin: Option<Origin>,
    pub url: Option<Box<str>>,
    /// For a `fetch`, its HTTP method in upper case, if that is known.
    pub method: Option<Box<str>>,
    /// The code, the statement, or the text written.
    pub content: Option<Arc<str>>,
    /// For a write, the text that `content` replaces.
    pub replaced: Option<Arc<str>>,
    /// What `.` means for this action, where it is not the workspace's root: a linked worktree.
    pub root: Option<Arc<str>>,
    pub change: Change,
    pub discard: Option<Arc<Discard>>,
    pub recursive: bool,
    /// The `?` and `[` in its path are wildcards.
    pub is_pattern: bool,
    /// It is the shell that opens the file, for the command.
    pub redirected: bool,
    /// It is a statement that changes every row of a table.
    pub unfiltered: bool,
    /// The subject (for an `exec`, any word) holds [`crate::text::UNKNOWN`].
    pub unresolved: bool,
    /// It happens on another machine or in a container, where `.` and `~` name nothing.
    pub remote: bool,
    /// It is spelt in a script that was on the disk before the call.
    pub scripted: bool,
    /// Set when this is another reading of the nearest earlier action that has none.
    pub implied: Option<Implied>,
    /// It is inside a recipe, an imported module or an MCP tool. A rule that names nothing in
    /// particular has had its say on the runner or the tool.
    pub inner: bool,
    pub reading: Reading,
    /// It stems from a `describe` in a project's file that the user has not trusted.
    pub untrusted: bool,
}

impl Action {
    pub fn new(kind: Kind, subject: impl Into<Text>) -> Self {
        let subject = subject.into();
        Self {
            kind,
            unresolved: subject.contains(crate::text::UNKNOWN),
            subject,
            by: None,
            origin: None,
            url: None,
            method: None,
            content: None,
            replaced: None,
            root: None,
            change: Change::Plain,
            discard: None,
            recursive: false,
            is_pattern: false,
            redirected: false,
            unfiltered: false,
            remote: false,
            scripted: false,
            implied: None,
            inner: false,
            reading: Reading::Plain,
            untrusted: false,
        }
    }
}

/// Which way of reading an unclear command an action stems from. One from any but the first is
/// only shown, and only counts, if a rule objects to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Reading {
    #[default]
    Plain,
    /// An unknown option does take the next word, or does not.
    OtherOptions,
    /// The disk ignores case. Only the standard library allows for that.
    OtherCase,
}

/// Why an action is judged although the call does not spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Implied {
    /// A path that a rule guards lies below the folder of a recursive action.
    Below,
    /// The path is, or leads through, a symbolic link to this one.
    LinkTarget,
    /// This is the path if its unknown variables are empty.
    EmptyVariable,
    /// This is one of the names that a wildcard could match.
    Wildcard,
    /// The call has moved the file from here.
    Moved,
}

/// Where an action is spelt: a byte range of one of [`Effects::codes`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub code: usize,
    pub range: Range<usize>,
}

/// A command line, inline code, script or patch that lowering read.
#[derive(Clone, Debug)]
pub(crate) struct Code {
    /// The script's path; `None` for text that is part of the call.
    pub file: Option<Text>,
    pub text: Arc<str>,
    /// Where it is run from; `None` for the call's own text.
    pub from: Option<Origin>,
}

impl Code {
    pub fn line_at(&self, offset: usize) -> usize {
        let before = self.text.as_bytes().get(..offset).unwrap_or_default();
        1 + memchr::memchr_iter(b'\n', before).count()
    }
}

/// One simple command, with its options set apart. `via` and `from` name earlier commands only.
#[derive(Clone, Debug, Default)]
pub(crate) struct Command {
    /// The program's base name.
    pub program: Text,
    /// The name of a cmdlet or a Windows command, whose words are matched in any case. `program` is
    /// then the POSIX program that does the same, if there is one.
    pub windows_name: Option<Text>,
    /// The absolute path, when the program is run by a path such as `./git`.
    pub path: Option<Text>,
    /// All of them as it receives them, program first.
    pub words: Vec<Text>,
    /// Where it runs, if the call has changed folder.
    pub folder: Option<Text>,
    /// What a redirection gives it as input.
    pub given: Vec<Given>,
    /// Subcommands included: `git -C x push origin` has `push` and `origin`.
    pub operands: SmallVec<[Text; 4]>,
    /// For each subcommand, every name that it has, joined by `|`.
    pub aliases: SmallVec<[&'static str; 2]>,
    pub flags: SmallVec<[Flag; 2]>,
    /// Variables set by the command, a wrapper around it, or an earlier `export` in the call.
    pub env: Vec<(Text, Text)>,
    /// The nearest wrapper or script around it.
    pub via: Option<usize>,
    /// The commands piped or substituted directly into it.
    pub from: Vec<usize>,
    /// The variables from outside the call whose values are in its words.
    pub variables: Vec<Text>,
    /// Who sees what it prints.
    pub output: Audience,
    /// Who, by way of it, sees what it reads or is given.
    pub input: Audience,
    pub reading: Reading,
    pub status: Status,
    /// Looked up only if a rule asks for the branch.
    pub repository: Option<Arc<Repository>>,
}

impl Command {
    /// The program as the call names it.
    pub fn name(&self) -> &Text {
        self.windows_name.as_ref().unwrap_or(&self.program)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Given {
    Text(Arc<str>),
    File(Text),
}

/// An option that a command is given.
#[derive(Clone, Debug)]
pub(crate) struct Flag {
    /// With its dashes, and alone: `-uf` gives `-u` and `-f`.
    pub name: Text,
    /// Every spelling that the program takes for it, joined by `|`; empty if none is known.
    pub synonyms: &'static str,
    pub value: Option<Text>,
}

impl Flag {
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        // On so short a text, a set is several times as quick as a `char`'s search.
        let synonyms = self.synonyms.split(['|']).filter(|it| !it.is_empty());
        std::iter::once(self.name.as_str()).chain(synonyms)
    }

    pub fn is_spelt(&self, name: &str) -> bool {
        let mut synonyms = self.synonyms.as_bytes().split(|byte| *byte == b'|');
        self.name == name || !name.is_empty() && synonyms.any(|it| it == name.as_bytes())
    }
}

/// What is known of a command's exit status, for session counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Status {
    /// If the call succeeds, this command did: not so in `pytest | tail` or `pytest || true`.
    pub shares_success: bool,
    /// If the call fails, this command did.
    pub shares_failure: bool,
    /// Later actions with an index below this one run only if the command succeeded, as after `&&`.
    pub assured_until: usize,
}
