//! Quoted values to patterns, each checked for the way that it is used.

use super::{Compiler, File};
use crate::{
    action::{Kind, cause},
    diagnostic::{Diagnostic, Span, closest},
    pattern::{Pattern, Patterns},
    syntax::ast::{Item, Literal, Quoting, Value},
    table::Kinds,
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

impl Compiler<'_> {
    pub(super) fn patterns(&mut self, file: &File, value: &Value, used: Use) -> Patterns {
        let literals = value.items.iter().filter(|item| matches!(item, Item::Literal(_))).count();
        let mut patterns = Patterns { own: Vec::with_capacity(literals), tables: Vec::new() };
        for item in &value.items {
            match *item {
                Item::Table(name) => self.view_table(file, name, used, &mut patterns),
                Item::Literal(literal) => patterns.own.push(self.pattern(file, literal, used)),
            }
        }
        patterns
    }

    fn pattern(&mut self, file: &File, literal: Literal, used: Use) -> Pattern {
        let text = literal.value(file.source.text());
        let (pattern, opening) = match literal.quoting {
            Quoting::Double => (Pattern::glob(&text, literal.span), 1),
            Quoting::Single => (Pattern::literal(&text, literal.span), 1),
            Quoting::Regex => (Pattern::regex(&text, literal.span), 3),
        };
        // The library's patterns are checked by its tests, and not again before every call.
        if !file.source.is_std() {
            let is_verbatim = matches!(text, std::borrow::Cow::Borrowed(_));
            self.check_pattern(
                &pattern,
                is_verbatim.then_some(literal.span.range().start + opening),
            );
            self.errors.extend(used.ways().filter_map(|way| way.check(&pattern)));
        }
        pattern
    }

    /// `text_start` is where the pattern's text stands in its source, if it stands there verbatim.
    pub(super) fn check_pattern(&mut self, pattern: &Pattern, text_start: Option<usize>) {
        let Err(fault) = pattern.check() else { return };
        let within = |start| {
            Span::new(pattern.span.file(), start + fault.range.start..start + fault.range.end)
        };
        let span = text_start.map_or(pattern.span, within);
        self.errors.push(if pattern.is_regex() {
            Diagnostic::error("bad-regex", "this regex is not valid")
                .label(span, fault.message)
                .advice("put `\\` before a character to match it as it is; there is no look-around, so use a `not` condition for that")
        } else {
            Diagnostic::error("bad-glob", "this glob is not valid")
                .label(span, fault.message)
                .advice("to match a bracket as it is, write `[[]`, or put the text in single quotes")
        });
    }
}
