//! OpenCode's `permission`: of the patterns that match, the last decides, as in a policy.

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::ast::Value;
use toolpf::Verdict;

use super::{
    command,
    entry::{Entry, Import, Note, Selector, list},
    json,
    wildcard::{Piece, Wildcard, quoted},
};

const EXTERNAL: &str = "external_directory";
/// Patterns under `external_directory`, each of which is an exception to those before it.
const EXTERNAL_PATTERNS: usize = 100;
/// Path patterns that one native pattern may become.
const PATH_FORMS: usize = 16;

pub fn read(text: &str) -> Result<Option<Import>> {
    let settings = json::parse(text)?;
    let Some(permission) = json::member(&settings, "permission") else { return Ok(None) };
    let mut import = Import::new("OpenCode");
    let mut external = Vec::new();
    for (tool, patterns) in members(permission) {
        for (pattern, action) in members(patterns) {
            let spelling = format!("{tool} \"{pattern}\"");
            let verdict =
                verdict(action).with_context(|| format!("the permission for {tool:?}"))?;
            let mut entry = Entry::new(verdict, spelling);
            if tool == EXTERNAL {
                external.push((entry, pattern));
            } else {
                translate(&mut entry, tool, pattern);
                import.entries.push(entry);
            }
        }
    }
    add_external(&mut import.entries, external)?;

    if let Some(first) = import.entries.iter_mut().find(|entry| entry.allows()) {
        first.notes.push(Note::General(
            "wider: OpenCode's built-in guards, on `.env` and outside the project, are not in this file",
        ));
    }
    if json::member(&settings, "tools").is_some() {
        import
            .notes
            .push("tools: not imported: move these switches into `permission` first".to_owned());
    }
    for (agent, agent_settings) in json::member(&settings, "agent").map(members).unwrap_or_default()
    {
        if agent_settings.as_object().is_some_and(|own| own.get("permission").is_some()) {
            import.notes.push(format!(
                "agent.{agent}.permission: not imported: for a subagent, write rules with an `agent` condition"
            ));
        }
    }
    Ok(Some(import))
}

/// An object's members; an action that stands alone is short for `{ "*": action }`.
fn members<'a>(value: &'a Value<'a>) -> Vec<(&'a str, &'a Value<'a>)> {
    value.as_object().map_or_else(|| vec![("*", value)], json::members)
}

fn verdict(action: &Value<'_>) -> Result<Verdict> {
    Ok(match json::string(action) {
        Some("allow") => Verdict::Pass,
        Some("ask") => Verdict::Ask,
        Some("deny") => Verdict::Block,
        _ => bail!("expected \"allow\", \"ask\" or \"deny\""),
    })
}

fn translate(entry: &mut Entry, tool: &str, pattern: &str) {
    let wildcard = Wildcard::stars_and_marks(pattern);
    let (name, input) = match tool {
        "doom_loop" => {
            return entry.leave_out("it is about repeated calls, so keep it in the settings");
        }
        "bash" => ("shell", None),
        "edit" => ("write", None),
        "task" => ("agent", Some("subagent_type")),
        "skill" => (tool, Some("name")),
        "glob" | "grep" => (tool, Some("pattern")),
        "webfetch" => (tool, Some("url")),
        "websearch" => (tool, Some("query")),
        _ => (tool, None),
    };
    let tools = Selector::new("tool", [Wildcard::stars_and_marks(name).quoted()]);
    match (tool, input) {
        ("*", _) if wildcard.is_any() => entry.select(Selector::new("all", [])),
        _ if wildcard.is_any() => entry.select(tools),
        ("bash", _) => command::from_text(entry, pattern, Wildcard::stars_and_marks),
        ("read" | "edit", _) => {
            let kinds = if tool == "read" { "read" } else { "{ write delete }" };
            match paths(pattern) {
                Some(paths) => {
                    entry.select(Selector::new(kinds, paths).when(format!("tool {}", quoted(name))))
                }
                None => entry.leave_out("it has too many wildcards"),
            }
        }
        (_, Some(input)) => {
            entry.select(tools.when(format!("input {} = {}", quoted(input), wildcard.quoted())))
        }
        _ => entry.leave_out("it is not known what this tool's patterns are matched against"),
    }
}

/// `external_directory` is a second gate: it can refuse what a tool's rule allows, never the reverse.
fn add_external(entries: &mut Vec<Entry>, external: Vec<(Entry, &str)>) -> Result<()> {
    ensure!(
        external.len() <= EXTERNAL_PATTERNS,
        "`{EXTERNAL}` has more than {EXTERNAL_PATTERNS} patterns"
    );
    let mut exceptions = vec![quoted("./**")];
    let first_deny = entries.iter().position(|entry| entry.verdict == Verdict::Block);
    let undone = first_deny.is_some()
        && entries.iter().skip_while(|entry| entry.verdict != Verdict::Block).any(Entry::allows);
    let (mut asks, mut denies) = (Vec::new(), Vec::new());
    for (mut entry, pattern) in external.into_iter().rev() {
        match paths(pattern) {
            None => entry.leave_out("it has too many wildcards"),
            Some(paths) if entry.allows() => {
                entry.note("grants nothing: it only makes an exception to the patterns before it");
                exceptions.extend(paths);
            }
            Some(paths) => {
                let outside = format!("not path {}", list(&exceptions));
                entry.select(Selector::new("{ read write delete }", paths.clone()).when(outside));
                exceptions.extend(paths);
                if undone && entry.verdict == Verdict::Ask {
                    entry.note("narrower: it stands above the denies, so as not to lift them, and later allows lift it");
                }
            }
        }
        if entry.verdict == Verdict::Block { &mut denies } else { &mut asks }.push(entry);
    }
    let at = first_deny.unwrap_or(entries.len());
    entries.splice(at..at, asks);
    entries.extend(denies);
    Ok(())
}

/// The path patterns that together match what `pattern` does, in which `*` crosses folders.
fn paths(pattern: &str) -> Option<Vec<String>> {
    let pattern =
        pattern.strip_prefix("$HOME").map_or_else(|| pattern.to_owned(), |rest| format!("~{rest}"));
    let Wildcard(pieces) = Wildcard::stars_and_marks(pattern.trim_end_matches('/'));
    let start = if pattern.starts_with(['/', '~']) || pattern.starts_with("./") {
        ""
    } else if pattern.starts_with('*') {
        "/"
    } else {
        "./"
    };
    let is_edge = |piece: Option<&Piece>| matches!(piece, None | Some(Piece::Char('/')));
    let mut forms = vec![start.to_owned()];
    for (at, piece) in pieces.iter().enumerate() {
        let own = piece.glob();
        let spellings: &[&str] = match (
            piece,
            is_edge(at.checked_sub(1).and_then(|at| pieces.get(at))),
            is_edge(pieces.get(at + 1)),
        ) {
            (Piece::Any, true, true) if at == 0 || at + 1 == pieces.len() => &["**"],
            (Piece::Any, _, true) => &["*/**"],
            (Piece::Any, true, false) => &["**/*"],
            (Piece::Any, false, false) => &["*", "*/**/*"],
            _ => &[&own],
        };
        match spellings {
            [only] => forms.iter_mut().for_each(|form| form.push_str(only)),
            _ if forms.len() >= PATH_FORMS => return None,
            _ => {
                forms = forms
                    .iter()
                    .flat_map(|form| spellings.iter().map(move |end| format!("{form}{end}")))
                    .collect()
            }
        }
    }
    // A pattern with no slash already matches a name anywhere.
    let shortest = |form: &String| {
        quoted(form.strip_prefix("/**/").filter(|name| !name.contains('/')).unwrap_or(form))
    };
    Some(forms.iter().map(shortest).collect())
}
