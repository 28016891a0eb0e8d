//! The narrowest rules against what one call did.

use super::spelling::{MASK, command_pattern, pattern, short_path, string};
use crate::{
    action::{Action, Command, Effects, Flag, Kind},
    call::Workspace,
    catalog::harmless,
    decision::Decision,
    exact::quoted,
    redact,
    stakes::Change,
    text::{DEEP, UNKNOWN, WILD, is_in},
};

/// One rule, less its verdict and advice.
#[derive(Debug, PartialEq, Eq)]
pub struct Drafted {
    /// Its kind, subject and conditions.
    pub body: String,
    /// A name for it, which another may share.
    pub label: String,
    /// A sample that it catches.
    pub sample: String,
}

/// How likely an action is to have been the accident.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    /// A command that only looks, or a tool of which nothing is known.
    Slight,
    Read,
    /// It is part of everyday work: a build, a new folder, a log, a download.
    Routine,
    Grave,
}

/// The rules for the gravest actions of a call. The policy that judged it must ask what is harmless.
pub fn against(decision: &Decision, workspace: &Workspace) -> Vec<Drafted> {
    let Some(effects) = decision.actions().first().map(|it| &*it.effects) else {
        return Vec::new();
    };
    let actions = decision.actions().iter().map(|it| (it.found(), effects.harms.get(it.index)));
    let mut weighed = Vec::new();
    // A command is not named once something that it does or runs is.
    let mut is_told = vec![false; effects.commands.len()];
    let mut runs_unread = is_told.clone();
    for (action, harm) in actions.rev().filter(|(action, _)| action.implied.is_none()) {
        let command = effects.command_of(action);
        let is_own = action.kind == Kind::Exec;
        if is_own && (action.scripted || action.inner || action.by.is_some_and(|by| is_told[by])) {
            continue;
        }
        if let (Kind::Opaque, Some(by)) = (action.kind, action.by) {
            runs_unread[by] = true;
        }
        // A file that is edited is read first.
        if action.kind == Kind::Read && action.by.is_some_and(|by| is_told[by]) {
            continue;
        }
        let Some(rule) = rule(action, effects, workspace) else { continue };
        let weight = match is_own && action.by.is_some_and(|by| runs_unread[by]) {
            true => Weight::Grave,
            false => weight(action, command, matches!(harm, Some(None)), &workspace.root),
        };
        if is_own
            || !action.redirected
                && (weight == Weight::Grave || !action.scripted && weight > Weight::Read)
        {
            for index in std::iter::successors(action.by, |it| effects.commands.get(*it)?.via) {
                is_told[index] = true;
            }
        }
        weighed.push((weight, rule));
    }
    let gravest = weighed.iter().map(|(weight, _)| *weight).max();
    let mut rules = Vec::new();
    for (_, rule) in weighed.into_iter().rev().filter(|(it, _)| Some(*it) == gravest).take(64) {
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    }
    rules
}

fn weight(action: &Action, command: Option<&Command>, is_harmless: bool, root: &str) -> Weight {
    const ROUTINE: &str =
        "test build lint check typecheck fmt clippy vet pytest jest tsc source . export";
    let program = command.map_or("", |command| command.program.as_str());
    let is_scratch = action.subject.starts_with("/tmp/")
        && crate::path::below(root, &action.subject).is_none()
        || action.subject.ends_with(".log");
    match (action.kind, command) {
        (Kind::Exec, Some(command)) => {
            let is_viewer = harmless::query(program).is_some_and(|it| it.subcommands.is_empty());
            let mut words = command.operands.iter().take(2).chain([&command.program]);
            match words.any(|word| is_in(ROUTINE, word)) {
                _ if is_harmless || is_viewer && command.flags.is_empty() => Weight::Slight,
                true => Weight::Routine,
                false if is_viewer => Weight::Slight,
                false => Weight::Grave,
            }
        }
        (Kind::Read, _) if is_harmless => Weight::Read,
        (Kind::Read, _) if command.is_some_and(|it| harmless::query(&it.program).is_none()) => {
            Weight::Read
        }
        (Kind::Read, _) => Weight::Routine,
        (Kind::Write, _) if is_scratch || matches!(program, "mkdir" | "touch") => Weight::Routine,
        (Kind::Write, _) if action.scripted && action.change == Change::Plain => Weight::Routine,
        (Kind::Fetch, _) if action.method.as_deref().is_none_or(|it| it == "GET") => {
            Weight::Routine
        }
        (Kind::Sql, _) if action.subject.starts_with("SELECT") => Weight::Routine,
        (Kind::Use, _) => Weight::Slight,
        _ => Weight::Grave,
    }
}

fn rule(action: &Action, effects: &Effects, workspace: &Workspace) -> Option<Drafted> {
    let (kind, subject) = (action.kind.name(), redact::prose(&action.subject));
    let subject = subject.replace(redact::WITHHELD, MASK);
    let (body, name, sample) = match action.kind {
        Kind::Exec => return of_command(effects.command_of(action)?, effects, workspace),
        Kind::Read | Kind::Write | Kind::Delete if !action.unresolved => {
            let base = Some(action.root.as_deref().unwrap_or(&workspace.root));
            let path = if action.remote { subject } else { short_path(&subject, base, workspace) };
            let is_tree = action.recursive && !matches!(path.as_str(), "." | "~" | "/");
            let whole = if is_tree { format!("{path}/{DEEP}") } else { path.clone() };
            let example = example(&path);
            let sample = match (action.kind, example.strip_prefix("~/")) {
                (Kind::Delete, Some(rest)) => string(&format!("rm -r ~/{}", quoted(rest))),
                (Kind::Delete, None) if path == "~" => string("rm -r ~"),
                (Kind::Delete, None) => string(&format!("rm -r {}", quoted(&example))),
                _ => format!("{kind} {}", string(&example)),
            };
            (pattern(&whole), crate::path::file_name(&path).to_owned(), sample)
        }
        Kind::Fetch if !action.unresolved => {
            let method =
                action.method.as_deref().filter(|it| it.bytes().all(|it| it.is_ascii_uppercase()));
            let condition = method.map(|it| format!(" method {}", pattern(it))).unwrap_or_default();
            let url = quoted(&format!("https://{subject}/"));
            let sample = format!("curl -X {} {url}", method.unwrap_or("GET"));
            (pattern(&subject) + &condition, subject, string(&sample))
        }
        Kind::Sql if !action.unresolved => {
            let start = subject.split(' ').take(3).collect::<Vec<_>>().join(" ").to_lowercase();
            (pattern(&start), start.clone(), string(&format!("psql -c {}", quoted(&start))))
        }
        Kind::Use => {
            (pattern(&subject), subject.clone(), format!("call {} '{{}}'", string(&subject)))
        }
        _ => return None,
    };
    Some(Drafted {
        body: format!("{kind} {body}"),
        label: label(&format!("{kind} {name}")),
        sample,
    })
}

fn of_command(command: &Command, effects: &Effects, workspace: &Workspace) -> Option<Drafted> {
    let path = command
        .path
        .as_ref()
        .filter(|path| !path.starts_with("/usr/") && !path.starts_with("/bin/"));
    let path = path.map(|path| short_path(path, Some(&workspace.root), workspace));
    let program = path.unwrap_or_else(|| command.program.to_string());
    if program.contains([UNKNOWN, WILD]) {
        return None;
    }
    let mut words = vec![program.as_str()];
    words.extend(command.operands.iter().map(|operand| operand.as_str()).take(8));
    while words.len() > 1
        && words.pop_if(|last| last.contains(UNKNOWN) || last.contains(MASK)).is_some()
    {}
    let mut body = format!("exec {}", command_pattern(words.iter().copied()));
    for flag in command.flags.iter().filter(|flag| bears_on_effect(&command.program, flag)) {
        let name = flag.spellings().max_by_key(|name| name.len()).unwrap_or(&flag.name);
        let is_plain =
            |value: &&str| !value.contains([' ', '\n', UNKNOWN]) && !value.contains(MASK);
        body += &format!(" flag {}", pattern(name));
        if let Some(value) = flag.value.as_deref().filter(is_plain) {
            body += &format!(" = {}", pattern(value));
        }
    }
    let others = command.words.iter().skip(1).map(|word| quoted(&example(word)));
    let start = program
        .strip_prefix("~/")
        .map_or_else(|| quoted(&program), |it| format!("~/{}", quoted(it)));
    let mut sample = [start].into_iter().chain(others).collect::<Vec<_>>().join(" ");
    // `sh` alone says nothing, but `curl | sh` does.
    let source = command.from.first().and_then(|from| effects.commands.get(*from));
    if let Some(source) =
        source.filter(|it| command.operands.is_empty() && !it.program.contains(UNKNOWN))
    {
        body += &format!(" from {}", command_pattern([source.program.as_str()]));
        sample = format!("{} | {sample}", quoted(&source.program));
    }
    let name = words.iter().take(3).map(|word| crate::path::file_name(word)).collect::<Vec<_>>();
    Some(Drafted { body, label: label(&name.join(" ")), sample: string(&sample) })
}

/// Whether the command would be another without the option.
fn bears_on_effect(program: &str, flag: &Flag) -> bool {
    const INCIDENTAL: &str = "-- --quiet --silent --verbose --yes -y -auto-approve --color --no-color \
        --json --no-pager --message --set-upstream --user --password --token --header";
    // It is the operand that says what these end.
    let is_killer = matches!(program, "kill" | "pkill" | "killall") && flag.value.is_none();
    !is_killer
        && flag.synonyms != "-C"
        && !flag.name.contains(MASK)
        && !flag.value.as_deref().is_some_and(|it| it.contains(MASK))
        && !flag.spellings().any(|name| INCIDENTAL.split_ascii_whitespace().any(|it| it == name))
}

/// `text` with a letter for each part that could be anything.
fn example(text: &str) -> String {
    text.replace([UNKNOWN, WILD, DEEP], "x")
}

fn label(words: &str) -> String {
    let parts = words
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|it| !it.is_empty() && *it != MASK);
    let parts = parts.take(5).map(|part| part.get(..16).unwrap_or(part));
    ["no"].into_iter().chain(parts).collect::<Vec<_>>().join("-").to_lowercase()
}
