//! One entry of the catalog: a program or subcommand, its options, and the roles of its words.

use memchr::arch::all::memchr::One;

use super::{Handler, Notation};

/// Only what bears on a verdict is listed: options that take a value, have a role, or have
/// several spellings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Program {
    /// Those that share the entry, a space apart. `|` joins the aliases of one subcommand.
    pub names: &'static str,
    /// Options, a space apart. Each is its spellings joined by `|`, then `=` if it takes a value
    /// (`==` two, `?` one that can only be attached) or else `:`, then its [`Role`] if it has one.
    pub options: &'static str,
    /// The role of each operand. The last one repeats.
    pub operands: &'static [Role],
    pub subcommands: &'static [Self],
    /// What follows the program where roles cannot say it all.
    pub handler: Option<Handler>,
    /// Any unambiguous start of a long option will do.
    pub abbreviates: bool,
    /// `-name` is one option, not four.
    pub has_single_dash_words: bool,
    /// A first word such as `+nightly` is an option.
    pub has_plus_options: bool,
    /// A long option that is not listed takes a value.
    pub is_greedy: bool,
    /// Its options mean nothing after a subcommand.
    pub keeps_options: bool,
    /// It has no options: every word is handed on.
    pub is_verbatim: bool,
    /// It reaches into folders without being told to.
    pub is_recursive: bool,
    /// It is taken never to fail, and to print nothing unless its handler says so.
    pub is_reliable: bool,
    /// The command that it runs can change the shell.
    pub is_in_shell: bool,
    /// It is mostly run through a package manager, as in `yarn prisma`.
    pub is_packaged: bool,
}

/// What a program does with an operand or an option's value, or what a switch changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    Read,
    Write,
    /// Written anew, in place of whatever it held.
    Replace,
    /// Read or, with an [`InPlace`](Self::InPlace) option, written.
    Edit,
    Delete,
    Url,
    Sql,
    SqlFile,
    /// A first operand that an option can replace, such as `grep`'s.
    Pattern,
    PatternFile,
    /// Inline code in the program's own language.
    Code,
    /// A module or program to run, which takes the remaining words.
    Module,
    /// A script to run, which takes the remaining words.
    Script,
    /// The remaining words are a command.
    Command,
    /// The words after `--` are a command.
    AfterDashes,
    /// Shell code; as an operand, the remaining words joined.
    Line,
    /// Shell code, one line to each operand.
    EachLine,
    /// The folder to work in.
    Folder,
    /// `NAME=value` for the command that it runs.
    Env,
    /// Where the handler puts its result.
    Target,
    /// A file that the handler deals with.
    Input,
    /// A glob that narrows a search.
    Include,
    /// A glob for what a search leaves out.
    Exclude,
    /// Text to send, or `@FILE`.
    Data,
    /// A folder or volume that a container is given.
    Mount,
    Recursive,
    InPlace,
    /// The program only says what it would do.
    DryRun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Opt {
    /// Its spellings, joined by `|`.
    pub names: &'static str,
    pub takes: Takes,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Takes {
    Nothing,
    /// A value only if it is in the same word.
    Attached,
    One,
    Two,
}

pub(super) const fn entry(
    names: &'static str,
    options: &'static str,
    operands: &'static [Role],
) -> Program {
    Program { names, options, operands, ..Program::UNKNOWN }
}

impl Program {
    pub const UNKNOWN: Self = Self {
        names: "",
        options: "",
        operands: &[],
        subcommands: &[],
        handler: None,
        abbreviates: false,
        has_single_dash_words: false,
        has_plus_options: false,
        is_greedy: false,
        keeps_options: false,
        is_verbatim: false,
        is_recursive: false,
        is_reliable: false,
        is_in_shell: false,
        is_packaged: false,
    };

    pub(super) const fn with(self, subcommands: &'static [Self]) -> Self {
        Self { subcommands, ..self }
    }

    pub(super) const fn by(self, handler: Handler) -> Self {
        Self { handler: Some(handler), ..self }
    }

    pub(super) const fn abbreviating(self) -> Self {
        Self { abbreviates: true, ..self }
    }

    pub(super) const fn single_dash(self) -> Self {
        Self { has_single_dash_words: true, ..self }
    }

    pub(super) const fn plus_options(self) -> Self {
        Self { has_plus_options: true, ..self }
    }

    pub(super) const fn greedy(self) -> Self {
        Self { is_greedy: true, ..self }
    }

    pub(super) const fn keeping_options(self) -> Self {
        Self { keeps_options: true, ..self }
    }

    pub(super) const fn verbatim(self) -> Self {
        Self { is_verbatim: true, ..self }
    }

    pub(super) const fn recursive(self) -> Self {
        Self { is_recursive: true, ..self }
    }

    pub(super) const fn reliable(self) -> Self {
        Self { is_reliable: true, ..self }
    }

    pub(super) const fn in_shell(self) -> Self {
        Self { is_in_shell: true, ..self }
    }

    pub(super) const fn packaged(self) -> Self {
        Self { is_packaged: true, ..self }
    }

    /// The language of the scripts that it runs.
    pub fn notation(&self) -> Option<Notation> {
        match self.handler? {
            Handler::Interpreter(notation) | Handler::Runner(notation) => Some(notation),
            _ => self.subcommand("run")?.0.notation(),
        }
    }

    /// The entry for the subcommand `word`, and its aliases.
    pub fn subcommand(&self, word: &str) -> Option<(&'static Self, &'static str)> {
        self.subcommands
            .iter()
            .find_map(|subcommand| Some((subcommand, item_with(subcommand.names, word)?)))
    }

    /// The option that is spelt `name`.
    pub fn option(&self, name: &str) -> Option<Opt> {
        item_with(self.options, name).map(Opt::parse)
    }

    /// The only option whose long name starts with `start`.
    pub fn abbreviated(&self, start: &str) -> Option<Opt> {
        let specs = self
            .options
            .split(' ')
            .filter(|spec| spec.split('|').any(|name| name.starts_with(start)));
        let mut options = specs.map(Opt::parse);
        options.next().filter(|_| options.next().is_none())
    }
}

/// The item of a list, a space apart, that has `name` among its spellings. The text is searched
/// where it lies, as a hook runs too briefly to pay for building a table.
fn item_with(list: &'static str, name: &str) -> Option<&'static str> {
    let (text, name) = (list.as_bytes(), name.as_bytes());
    if name.len() > text.len() {
        return None;
    }
    let start = One::new(*name.last()?).iter(text).find_map(|last| {
        let start = (last + 1).checked_sub(name.len())?;
        let ends = match text.get(last + 1) {
            Some(b'=' | b'?' | b':') => name.starts_with(b"-"),
            next => matches!(next, None | Some(b' ' | b'|')),
        };
        let starts = matches!(text.get(start.wrapping_sub(1)), None | Some(b' ' | b'|'));
        (starts && ends && text.get(start..=last) == Some(name)).then_some(start)
    })?;
    let (before, after) = text.split_at(start);
    let first = before.iter().rposition(|byte| *byte == b' ').map_or(0, |space| space + 1);
    let length = after.iter().position(|byte| *byte == b' ').unwrap_or(after.len());
    list.get(first..start + length).filter(|_| !name.contains(&b' ') && !name.contains(&b'|'))
}

impl Opt {
    pub(super) fn parse(spec: &'static str) -> Self {
        let end = spec.bytes().position(|byte| matches!(byte, b'=' | b'?' | b':'));
        let (names, suffix) = spec.split_at(end.unwrap_or(spec.len()));
        let (takes, marks) = match suffix.as_bytes() {
            [] => (Takes::Nothing, 0),
            [b'=', b'=', ..] => (Takes::Two, 2),
            [b'=', ..] => (Takes::One, 1),
            [b'?', ..] => (Takes::Attached, 1),
            _ => (Takes::Nothing, 1),
        };
        let role = match suffix.get(marks..).unwrap_or_default() {
            "read" => Role::Read,
            "write" => Role::Write,
            "replace" => Role::Replace,
            "edit" => Role::Edit,
            "url" => Role::Url,
            "sql" => Role::Sql,
            "sqlfile" => Role::SqlFile,
            "pattern" => Role::Pattern,
            "patternfile" => Role::PatternFile,
            "code" => Role::Code,
            "module" => Role::Module,
            "line" => Role::Line,
            "folder" => Role::Folder,
            "env" => Role::Env,
            "target" => Role::Target,
            "input" => Role::Input,
            "include" => Role::Include,
            "exclude" => Role::Exclude,
            "data" => Role::Data,
            "mount" => Role::Mount,
            "recursive" => Role::Recursive,
            "inplace" => Role::InPlace,
            "dry" => Role::DryRun,
            _ => Role::Plain,
        };
        Self { names, takes, role }
    }
}
