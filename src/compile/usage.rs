//! How a pattern is used, and the patterns that could never match when used so.

use crate::{
    action::{Kind, cause},
    diagnostic::{Diagnostic, closest},
    pattern::Pattern,
    table::{Field, Keyed, Kinds},
};

/// The ways in which a value's patterns will be matched, besides as plain text.
#[derive(Clone, Copy)]
pub(super) struct Use([bool; Use::WAYS]);

#[derive(Clone, Copy)]
pub(super) enum Way {
    Path,
    Command,
    Flag,
    Host,
    Cause,
}

impl Use {
    pub const WAYS: usize = 5;
    pub const TEXT: Self = Self([false; Self::WAYS]);
    pub const PATH: Self = Self::only(Way::Path);
    pub const COMMAND: Self = Self::only(Way::Command);
    pub const FLAG: Self = Self::only(Way::Flag);

    const fn only(way: Way) -> Self {
        let mut ways = Self::TEXT;
        ways.0[way as usize] = true;
        ways
    }

    /// How a rule for `kinds` uses its subject. With mixed kinds, a pattern may be meant for any.
    pub fn subject(kinds: Kinds) -> Self {
        match kinds.iter().next() {
            _ if kinds.and(Kinds::PATHS) == kinds => Self::PATH,
            Some(kind) if kinds != Kinds::of(&[kind]) => Self::TEXT,
            Some(Kind::Exec) => Self::COMMAND,
            Some(Kind::Fetch) => Self::only(Way::Host),
            Some(Kind::Opaque) => Self::only(Way::Cause),
            _ => Self::TEXT,
        }
    }

    pub fn field(field: Field) -> Self {
        match field {
            Field::Path | Field::Cwd => Self::PATH,
            Field::By | Field::Via | Field::From => Self::COMMAND,
            _ => Self::TEXT,
        }
    }

    pub fn key(keyed: Keyed) -> Self {
        if keyed == Keyed::Flag { Self::FLAG } else { Self::TEXT }
    }

    pub fn ways(self) -> impl Iterator<Item = Way> {
        [Way::Path, Way::Command, Way::Flag, Way::Host, Way::Cause]
            .into_iter()
            .filter(move |&way| self.0[way as usize])
    }
}

impl Way {
    pub fn as_used_here(self) -> &'static str {
        match self {
            Self::Path => "used for paths here",
            Self::Command => "used for commands here",
            Self::Flag => "used for options here",
            Self::Host => "used for hosts here",
            Self::Cause => "used for causes here",
        }
    }

    /// The fault of a pattern that, used this way, could never match.
    pub fn check(self, pattern: &Pattern) -> Option<Diagnostic> {
        if pattern.is_regex() {
            return None;
        }
        let (name, message, advice) = match self {
            Self::Path => path_fault(pattern)?,
            Self::Command => command_fault(pattern)?,
            Self::Flag => flag_fault(pattern)?,
            Self::Host => host_fault(pattern)?,
            Self::Cause => cause_fault(pattern)?,
        };
        Some(
            Diagnostic::error(name, message)
                .label(pattern.span, "this never matches")
                .advice(advice),
        )
    }
}

/// A name, what is wrong, and what to type.
type Fault = (&'static str, &'static str, String);

fn path_fault(pattern: &Pattern) -> Option<Fault> {
    let text = pattern.text.as_str();
    if text.len() > 1 && text.ends_with('/') {
        let folder = text.trim_end_matches('/');
        let advice = format!("write \"{folder}/**\" for the folder and all below it");
        return Some(("trailing-slash", "a path pattern cannot end in `/`", advice));
    }
    if text.contains("..")
        && pattern.segments().skip_while(|&segment| segment == "..").any(|segment| segment == "..")
    {
        return Some((
            "bad-path",
            "`..` can only start a path pattern",
            "write the path that it leads to".into(),
        ));
    }
    let rest = text.strip_prefix("$HOME/").or_else(|| text.strip_prefix("${HOME}/"))?;
    Some(("bad-path", "variables are not expanded in patterns", format!("write \"~/{rest}\"")))
}

fn command_fault(pattern: &Pattern) -> Option<Fault> {
    if pattern.words().next().is_none() {
        return Some((
            "empty-command",
            "a command pattern needs a program",
            "write \"*\" for any program".into(),
        ));
    }
    let is_option = |word: &&str| word.len() > 1 && word.starts_with('-');
    pattern.words().skip(1).find(is_option)?;
    let (options, words): (Vec<_>, Vec<_>) = pattern.words().partition(is_option);
    let flags: String = options.into_iter().map(flag_conditions).collect();
    let advice =
        format!("write `\"{}\"{flags}`, which matches in any order and spelling", words.join(" "));
    Some(("option-in-command", "options are set aside before a command is matched", advice))
}

/// `-rf` is most likely two options, and `--to=x` an option with a value.
fn flag_conditions(option: &str) -> String {
    match (option.split_once('='), option.strip_prefix('-')) {
        (Some((name, value)), _) => format!(" flag \"{name}\" = \"{value}\""),
        (_, Some(letters)) if letters.len() <= 3 && !letters.starts_with('-') => {
            letters.chars().map(|letter| format!(" flag \"-{letter}\"")).collect()
        }
        _ => format!(" flag \"{option}\""),
    }
}

#[inline(never)]
fn flag_fault(pattern: &Pattern) -> Option<Fault> {
    let text = pattern.text.as_str();
    if text.starts_with(|c: char| c.is_alphanumeric()) {
        let dashes = if text.chars().count() == 1 { "-" } else { "--" };
        return Some((
            "bad-flag",
            "an option is named with its dashes",
            format!("write \"{dashes}{text}\", or `arg` for an operand"),
        ));
    }
    let (name, value) = text.split_once(['=', ' ']).filter(|_| !text.contains('['))?;
    Some((
        "bad-flag",
        "an option's value is matched apart from its name",
        format!("write `flag \"{name}\" = \"{value}\"`"),
    ))
}

fn host_fault(pattern: &Pattern) -> Option<Fault> {
    let advice = || format!("write `fetch url {pattern}` to match the whole URL");
    pattern
        .text
        .contains('/')
        .then(|| ("url-as-host", "`fetch` is followed by a host, not a URL", advice()))
}

#[inline(never)]
fn cause_fault(pattern: &Pattern) -> Option<Fault> {
    if cause::ALL.iter().any(|cause| pattern.matches(cause)) {
        return None;
    }
    let advice = match closest(&pattern.text, cause::ALL) {
        Some(cause) => format!("did you mean \"{cause}\"?"),
        None => format!("the causes are {}", cause::ALL.join(", ")),
    };
    Some(("unknown-cause", "no `opaque` action has this cause", advice))
}
