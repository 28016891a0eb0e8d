//! Claude Code's `permissions`: any deny beats any ask, which beats any allow.

use std::{
    env,
    path::{Path, absolute},
};

use anyhow::{Context, Result};
use toolpf::Verdict;

use super::{
    command,
    entry::{Entry, Head, Import, NOT_REDIRECTED, Note, Selector, list},
    json,
    shape::NO_OPTIONS,
    wildcard::{Piece, Wildcard, quoted, quoted_regex},
};

const LISTS: [(&str, Verdict); 3] =
    [("allow", Verdict::Pass), ("ask", Verdict::Ask), ("deny", Verdict::Block)];

/// The wrappers that Claude Code looks through before it matches a command.
const IGNORED_WRAPPERS: [&str; 8] =
    ["timeout", "time", "nice", "nohup", "stdbuf", "command", "builtin", "noglob"];

/// The shell tools' inputs beside the command, which `Bash(name:value)` can name.
const SHELL_INPUTS: [&str; 4] =
    ["description", "timeout", "run_in_background", "dangerouslyDisableSandbox"];

/// The inputs that Claude Code does not let `Tool(name:value)` name.
const MAIN_INPUTS: [&str; 5] = ["command", "file_path", "path", "notebook_path", "url"];

pub fn read(text: &str, file: &Path) -> Result<Option<Import>> {
    let settings = json::parse(text)?;
    let Some(permissions) = json::member(&settings, "permissions") else { return Ok(None) };
    let permissions = permissions.as_object().context("`permissions` is not an object")?;
    let source = source_of(file);

    let mut import = Import::new("Claude Code");
    for (key, verdict) in LISTS {
        let Some(rules) = json::member(permissions, key) else { continue };
        let malformed = || format!("`permissions.{key}` is not a list of strings");
        for rule in &rules.as_array().with_context(malformed)?.elements {
            let mut entry = Entry::new(verdict, json::string(rule).with_context(malformed)?);
            translate(&mut entry, &source);
            import.entries.push(entry);
        }
        if verdict == Verdict::Pass && import.entries.iter().any(names_a_command) {
            import.entries.push(ignored_wrappers());
        }
    }
    for (key, _) in json::members(permissions) {
        if LISTS.iter().all(|(list, _)| *list != key) {
            import
                .notes
                .push(format!("{key}: not imported: it is not a rule, so keep it in the settings"));
        }
    }
    Ok(Some(import))
}

/// Where the `/path` patterns of `file` start, as a pattern: the user's settings start them at
/// their own folder, which `CLAUDE_CONFIG_DIR` moves, and a project's at its root.
fn source_of(file: &Path) -> String {
    let folder = absolute(file).ok().and_then(|file| file.parent()?.canonicalize().ok());
    let moved = env::var_os("CLAUDE_CONFIG_DIR").and_then(|folder| absolute(folder).ok());
    let home = env::home_dir();
    let mut candidates = moved.into_iter().chain(home.as_ref().map(|home| home.join(".claude")));
    let Some(users) =
        candidates.find(|users| folder.is_some() && users.canonicalize().ok() == folder)
    else {
        return ".".to_owned();
    };
    let spelt = match home.and_then(|home| users.strip_prefix(home).ok()) {
        Some(rest) => Path::new("~").join(rest),
        None => users,
    };
    spelt.to_string_lossy().trim_end_matches('/').chars().map(|c| Piece::Char(c).glob()).collect()
}

fn names_a_command(entry: &Entry) -> bool {
    entry.selectors.iter().any(|selector| matches!(selector.head, Head::Command { .. }))
}

fn ignored_wrappers() -> Entry {
    let mut entry = Entry::new(Verdict::Pass, "the wrappers that Claude Code looks through");
    entry.select(Selector::new("exec", IGNORED_WRAPPERS.map(quoted)));
    entry.select(Selector::new("exec", [quoted("xargs")]).when(NO_OPTIONS));
    entry
}

/// The ignored wrapper that `spec` names, with any arguments.
fn wrapper(spec: &str) -> Option<&str> {
    let program = spec.strip_suffix('*')?.trim_end_matches([' ', ':']);
    (program == "xargs" || IGNORED_WRAPPERS.contains(&program)).then_some(program)
}

fn translate(entry: &mut Entry, source: &str) {
    let rule = entry.spelling.trim().to_owned();
    let (tool, spec) = match rule.strip_suffix(')').and_then(|rule| rule.split_once('(')) {
        Some((tool, spec)) => (tool, spec.trim()),
        None => (rule.as_str(), ""),
    };
    if tool.is_empty() || tool.contains(['(', ')', ' ']) {
        return entry.leave_out("it is neither `Tool` nor `Tool(pattern)`");
    }
    if matches!(spec, "" | "*") {
        return whole_tool(entry, tool);
    }
    match (tool, named_input(tool, spec).filter(|_| !entry.allows())) {
        (_, Some((name, _))) if MAIN_INPUTS.contains(&name) => {
            entry.leave_out("Claude Code ignores a rule that names a tool's main input");
        }
        (_, Some((name, value))) => {
            let input = format!("input {} = {}", quoted(name), Wildcard::stars(value).quoted());
            entry.select(Selector::new("tool", [Wildcard::stars(tool).quoted()]).when(input));
        }
        ("Bash", _) if entry.allows() && wrapper(spec).is_some() => {
            entry.select(Selector::new("exec", wrapper(spec).map(quoted)));
            entry.note(
                "Claude Code looks through this wrapper, so what it runs needs its own allow",
            );
        }
        ("Bash", _) => {
            command::from_text(entry, &spaced(spec), Wildcard::stars);
            if entry.allows() {
                entry.limit(NOT_REDIRECTED);
            }
        }
        ("PowerShell", _) => powershell(entry, spec),
        ("Read" | "Edit" | "Write" | "MultiEdit" | "NotebookEdit" | "Glob" | "Grep", _) => {
            files(entry, tool, spec, source);
        }
        ("WebFetch", _) => domain(entry, spec),
        ("Agent" | "Task", _) => {
            let name = Wildcard::stars(spec).quoted();
            entry.select(Selector::new(r#"tool "agent" input "subagent_type" ="#, [name]));
        }
        ("Skill", _) => skill(entry, spec),
        ("Cd", _) => entry.leave_out("it governs the user's /cd command, not a tool"),
        _ => entry.leave_out("this tool takes no such pattern"),
    }
}

fn whole_tool(entry: &mut Entry, tool: &str) {
    let server = tool.strip_prefix("mcp__");
    let names_server = server
        .and_then(|rest| rest.split_once("__"))
        .is_some_and(|(server, _)| !server.contains('*'));
    if entry.allows() && tool.contains('*') && !names_server {
        return entry
            .leave_out("Claude Code ignores a wildcard in an allow, except after `mcp__SERVER__`");
    }
    entry.select(match tool {
        "*" => Selector::new("all", []),
        "Bash" => Selector::tools(&["shell"]).when(r#"not tool "PowerShell""#),
        "Read" => Selector::tools(&["read", "search"]),
        "Edit" => Selector::tools(&["write"]),
        "Agent" | "Task" => Selector::tools(&["agent"]),
        "Skill" => Selector::tools(&["skill"]),
        _ if server.is_some_and(|rest| !rest.contains("__") && !rest.ends_with('*')) => {
            Selector::new("tool", [Wildcard::stars(&format!("{tool}__*")).quoted()])
        }
        _ => Selector::new("tool", [Wildcard::stars(tool).quoted()]),
    });
}

/// The two halves of `name:value`, unless the tool reads that text in a way of its own.
fn named_input<'a>(tool: &str, spec: &'a str) -> Option<(&'a str, &'a str)> {
    let (name, value) = spec.split_once(':')?;
    let is_input = match tool {
        "Bash" | "PowerShell" => SHELL_INPUTS.contains(&name) && value != "*",
        "Skill" => name == "args",
        "WebFetch" if name == "domain" => false,
        // One letter is a Windows drive.
        _ => name.len() > 1 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
    };
    is_input.then_some((name, value.trim()))
}

/// A final `:*` is an older spelling of a final ` *`.
fn spaced(spec: &str) -> String {
    spec.strip_suffix(":*").map_or_else(|| spec.to_owned(), |prefix| format!("{prefix} *"))
}

fn powershell(entry: &mut Entry, spec: &str) {
    if entry.allows() {
        return entry
            .leave_out("PowerShell is not parsed, so the rest of a command could not be checked");
    }
    let regex = format!("(?i){}", command::text_regex(&spaced(spec), Wildcard::stars));
    entry.select(Selector::tools(&["PowerShell"]).when(command::text_matches(&regex)));
    entry.note("matched as text, without aliases: PowerShell is not parsed");
}

fn files(entry: &mut Entry, tool: &str, spec: &str, source: &str) {
    let consulted = matches!(tool, "Read" | "Edit");
    if spec.starts_with('!') {
        return entry.leave_out("write an exception as a later rule, or with `not path`");
    }
    if !consulted && entry.allows() {
        return entry.leave_out("Claude Code never consults a path rule on this tool");
    }
    if !consulted {
        entry.note(
            "stricter: Claude Code never consults a path rule on this tool, but now it holds",
        );
    }
    let kinds = match (tool, entry.verdict) {
        ("Read", Verdict::Block) => "{ read write }",
        ("Read" | "Glob" | "Grep", _) => "read",
        (_, Verdict::Pass) => "write",
        _ => "{ write delete }",
    };
    if !entry.allows() {
        entry.notes.push(Note::General(
            "stricter: a rule on a path now holds for every tool, command and script known to touch it",
        ));
    }
    let path = path(spec, source, entry.allows());
    entry.select(Selector::new(kinds, [quoted(&path)]));
}

/// A gitignore pattern, with Claude Code's anchors, as a path pattern.
fn path(spec: &str, source: &str, allows: bool) -> String {
    let anchors = [("//", ""), ("~/", "~"), ("./", "."), ("/", source)];
    let anchored =
        anchors.iter().find_map(|(prefix, start)| Some((*start, spec.strip_prefix(prefix)?)));
    let (start, rest) = anchored.unwrap_or_else(|| {
        let name = spec.trim_end_matches('/');
        let name = if allows { name } else { name.strip_suffix("/**").unwrap_or(name) };
        match spec {
            "~" | "." => (spec, ""),
            _ if name.contains('/') => (".", spec),
            _ => ("./**", spec),
        }
    });
    let mut segments: Vec<String> = start.split('/').map(str::to_owned).collect();
    segments.extend(rest.split('/').filter(|name| !name.is_empty()).map(segment));
    // A name that matches a folder takes in all below it. An allow does not stretch a wildcard so.
    if !allows || spec.ends_with('/') || segments.last().is_some_and(|name| !name.contains('*')) {
        segments.push("**".to_owned());
    }
    segments.dedup_by(|a, b| a == "**" && b == "**");
    segments.join("/")
}

/// One name of a gitignore pattern as a glob, which has no backslash and no `**` within a name.
fn segment(name: &str) -> String {
    if name == "**" {
        return name.to_owned();
    }
    let mut glob = String::new();
    let last_close = name.rfind(']');
    let mut chars = name.char_indices();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => glob.extend(chars.next().map(|(_, c)| Piece::Char(c).glob())),
            '[' if last_close < Some(at) => glob.push_str(&Piece::Char(c).glob()),
            '*' if glob.ends_with('*') => {}
            _ => glob.push(c),
        }
    }
    glob
}

fn domain(entry: &mut Entry, spec: &str) {
    let Some(host) = spec.strip_prefix("domain:") else {
        return entry.leave_out("Claude Code expects `domain:HOST` here");
    };
    let host = host.trim().trim_end_matches('.').to_lowercase();
    let (subdomains, rest) = host.strip_prefix("*.").map_or(("", &*host), |rest| (r".+\.", rest));
    // Any other `*` stays within one label, which a glob cannot say.
    let value = if rest.contains('*') && host != "*" {
        quoted_regex(&format!("^{subdomains}{}$", Wildcard::stars(rest).regex("[^.]")))
    } else {
        Wildcard::stars(&host).quoted()
    };
    if !entry.allows() {
        entry
            .notes
            .push(Note::General("stricter: a rule on a host now holds for curl and wget too"));
    }
    entry.select(Selector::new("fetch", [value]));
}

fn skill(entry: &mut Entry, spec: &str) {
    let spaced = spaced(spec);
    let (name, arguments) = spaced.split_once(' ').unwrap_or((&spaced, "*"));
    let name = name.trim_start_matches('/');
    let mut names = vec![Wildcard::stars(name).quoted()];
    if spec.ends_with(":*") && arguments == "*" {
        // `plugin:*` is also every skill of that plugin.
        names.push(Wildcard::stars(&format!("{name}:*")).quoted());
    }
    let mut selector = Selector::new(r#"tool "skill" input "skill" ="#, names);
    if arguments != "*" {
        let bare = arguments.strip_suffix(" *");
        let forms: Vec<_> = bare
            .into_iter()
            .chain([arguments])
            .map(|text| Wildcard::stars(text).quoted())
            .collect();
        selector = selector.when(format!("input \"args\" = {}", list(&forms)));
    } else if !spec.ends_with('*') {
        entry.notes.push(Note::General("a skill is matched by its name, whatever its arguments"));
    }
    entry.select(selector);
}
