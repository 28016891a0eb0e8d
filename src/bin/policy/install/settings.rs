//! A harness's JSON settings, edited in place: all but our own hooks stays as it was written.

use std::{collections::BTreeSet, fmt};

use anyhow::{Context, bail, ensure};
use jsonc_parser::{
    CollectOptions, ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode},
    json, parse_to_ast,
};

use toolpf::harness::wiring::{Extra, Layout, OnWindows};

use super::{
    invocation::Invocation,
    line::{self, OR_BLOCK, Shell},
};
use crate::output::escaped;

const BOM: &str = "\u{feff}";

/// JSON, with the comments and trailing commas that editors allow in settings.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub struct Settings {
    has_bom: bool,
    root: CstRootNode,
    top: CstObject,
}

/// One of our hooks, as a file registers it.
pub struct Registered {
    pub invocation: Invocation,
    /// Whether it is part of a longer command, which is the user's and is never edited.
    pub is_embedded: bool,
    entry: CstObject,
    /// The matcher's group, where the harness has them.
    group: Option<CstObject>,
}

impl Settings {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let json = text.strip_prefix(BOM).unwrap_or(text);
        let root = CstRootNode::parse(json, &JSONC).context("it is not JSON")?;
        let top = root.object_value_or_create().context("it is not a JSON object")?;
        // We would edit the first of two equal keys, and the harness would read the last.
        for object in [Some(top.clone()), top.object_value("hooks")].into_iter().flatten() {
            let mut seen = BTreeSet::new();
            let mut names =
                object.properties().into_iter().filter_map(|field| field.decoded_name());
            if let Some(name) = names.find(|name| !seen.insert(name.clone())) {
                bail!("it has the key {name:?} twice");
            }
        }
        Ok(Self { has_bom: json.len() < text.len(), root, top })
    }

    /// What the file has that its harness cannot read, in words.
    pub fn unreadable(&self, layout: &Layout) -> Option<String> {
        let json = self.root.to_string();
        let needs = |stricter| parse_to_ast(&json, &CollectOptions::default(), &stricter).is_err();
        let extras = [
            (Extra::ByteOrderMark, "a byte order mark", self.has_bom),
            (Extra::Comments, "comments", needs(ParseOptions { allow_comments: false, ..JSONC })),
            (
                Extra::TrailingCommas,
                "trailing commas",
                needs(ParseOptions { allow_trailing_commas: false, ..JSONC }),
            ),
        ];
        let unread =
            extras.into_iter().filter(|(extra, _, found)| *found && !layout.reads.contains(extra));
        let keys = self.top.properties().into_iter().filter_map(|field| field.decoded_name());
        let unknown = keys
            .filter(|key| layout.only_keys.is_some_and(|known| !known.contains(&key.as_str())))
            .map(|key| format!("the key `{}`", escaped(&key)));
        let names: Vec<_> = unread.map(|(_, name, _)| name.into()).chain(unknown).collect();
        (!names.is_empty()).then(|| names.join(" and "))
    }

    /// The value below a chain of keys.
    pub fn get(&self, keys: &[&str]) -> Option<CstNode> {
        keys.iter().try_fold(CstNode::from(self.top.clone()), |node, key| {
            node.as_object()?.get(key)?.value()
        })
    }

    fn events(&self, layout: &Layout) -> Option<CstObject> {
        if layout.wrapped { self.top.object_value("hooks") } else { Some(self.top.clone()) }
    }

    /// Our hooks for `event`.
    pub fn registered(&self, layout: &Layout, event: &str) -> Vec<Registered> {
        let listed = objects(self.events(layout).and_then(|events| events.array_value(event)));
        let entries = listed.flat_map(|item| match item.array_value("hooks") {
            Some(hooks) => objects(Some(hooks)).map(|entry| (entry, Some(item.clone()))).collect(),
            None => vec![(item, None)],
        });
        let ours = |(entry, group)| {
            let command = command_of(&entry)?;
            let whole = Invocation::parse(&command);
            let is_embedded = whole.is_none();
            let invocation = whole.or_else(|| Invocation::within(&command))?;
            Some(Registered { invocation, is_embedded, entry, group })
        };
        entries.filter_map(ours).collect()
    }

    /// Leaves exactly one hook of ours on each of the layout's events, for every tool. `longer` is
    /// a command of the user's that embeds the hook, to run before a call if this file has none.
    pub fn register(
        &self,
        layout: &Layout,
        invocation: &Invocation,
        longer: Option<&str>,
        is_windows: bool,
    ) -> anyhow::Result<()> {
        if !layout.grouped && self.top.get("version").is_none() {
            self.top.insert(0, "version", json!(1));
        }
        let hooks = if layout.wrapped {
            self.top.object_value_or_create("hooks")
        } else {
            self.events(layout)
        };
        let hooks = hooks.context("`hooks` is not an object")?;
        for event in layout.events() {
            let list = hooks
                .array_value_or_create(event)
                .with_context(|| format!("`hooks.{event}` is not a list"))?;
            let stops = event == layout.before;
            let mut found = self.registered(layout, event);
            let embedded = found.iter().filter(|hook| hook.is_embedded).map(Registered::command);
            let embedded: BTreeSet<_> = embedded.collect();
            ensure!(
                embedded.len() < 2,
                "several commands of `hooks.{event}` run the hook; keep one"
            );
            let command = match embedded.first().map(String::as_str).or(longer.filter(|_| stops)) {
                Some(command) => {
                    let is_shadow = Invocation::within(command).is_some_and(|own| own.is_shadow());
                    ensure!(
                        is_shadow == invocation.is_shadow(),
                        "the hook is part of `{}`; {} --shadow there by hand",
                        escaped(command),
                        if is_shadow { "take out" } else { "add" }
                    );
                    Some(command.to_owned())
                }
                None => None,
            };
            let kept = found.iter().position(|hook| {
                hook.sees_every_call()
                    && hook.entry.get("command").is_some()
                    && hook.entry.get("args").is_none()
            });
            let entry = match kept {
                Some(index) => found.remove(index).entry,
                None => append_entry(&list, layout).context("cannot add a hook")?,
            };
            found.into_iter().for_each(Registered::remove);
            match command {
                Some(command) => set(&entry, "command", command.into()),
                None => set_lines(&entry, layout, is_windows, invocation, stops),
            }
            let (field, timeout) = layout.timeout;
            if entry.get(field).is_none() {
                entry.append(field, timeout.into());
            }
            if let Some((switch, on)) = fail_closed(layout).filter(|_| stops) {
                set(&entry, switch, on);
            }
        }
        Ok(())
    }

    /// Takes out all our hooks, and whatever held nothing else. False if there were none.
    pub fn unregister(&self, layout: &Layout) -> anyhow::Result<bool> {
        let mut changed = false;
        for event in self.events(layout).map(|events| events.properties()).unwrap_or_default() {
            let found = self.registered(layout, &event.decoded_name().unwrap_or_default());
            if found.is_empty() {
                continue;
            }
            if let Some(hook) = found.iter().find(|hook| hook.is_embedded) {
                bail!("the hook is part of `{}`; take it out by hand", escaped(&hook.command()));
            }
            changed = true;
            found.into_iter().for_each(Registered::remove);
            if event.value().is_some_and(|list| is_bare(&list)) {
                event.remove();
            }
        }
        if changed
            && layout.grouped
            && let Some(hooks) = self.top.get("hooks")
            && hooks.value().is_some_and(|events| is_bare(&events))
        {
            hooks.remove();
        }
        Ok(changed)
    }

    /// Whether it says no more than its format's version.
    pub fn is_empty(&self) -> bool {
        let text: String = self.root.to_string().split_whitespace().collect();
        ["{}", r#"{"version":1,"hooks":{}}"#].contains(&text.as_str())
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.has_bom { BOM } else { "" }, self.root)
    }
}

impl Registered {
    /// Whether the harness waits for it on every tool.
    pub fn sees_every_call(&self) -> bool {
        let matcher = text_of(self.group.as_ref().unwrap_or(&self.entry), "matcher");
        matches!(matcher.as_deref(), None | Some("" | "*" | ".*"))
            && self.entry.get("if").is_none()
            && !is_set(&self.entry, "async", &true.into())
    }

    /// Whether the harness's switch for blocking on a hook's failure, if it has one, is on.
    pub fn fails_closed(&self, layout: &Layout) -> bool {
        fail_closed(layout).is_none_or(|(switch, on)| is_set(&self.entry, switch, &on))
    }

    /// Whether the shell that starts it on this system takes its line, and blocks if that fails.
    pub fn suits(&self, layout: &Layout, is_windows: bool) -> bool {
        let own = match layout.on_windows {
            OnWindows::Fields([field, ..]) if is_windows => text_of(&self.entry, field),
            _ => None,
        };
        let written_for = line::unguarded(own.unwrap_or_else(|| self.command()).trim()).1;
        let is_chosen = is_set(&self.entry, "shell", &"powershell".into());
        match layout.on_windows {
            _ if self.is_embedded || self.entry.get("args").is_some() => true,
            _ if !is_windows => written_for != Some(Shell::PowerShell),
            OnWindows::Cmd => written_for == Some(Shell::Posix),
            _ if written_for.is_none() => layout.fail_closed.is_some(),
            OnWindows::ByChoice => is_chosen && written_for == Some(Shell::PowerShell),
            _ => written_for == Some(Shell::PowerShell),
        }
    }

    /// The command, exactly as the file has it.
    pub fn command(&self) -> String {
        command_of(&self.entry).unwrap_or_default()
    }

    /// Its command, and its name if it has one.
    pub fn names(&self) -> Vec<String> {
        [self.command()].into_iter().chain(text_of(&self.entry, "name")).collect()
    }

    /// Whether the rest of a longer command may hide the hook's failure from the harness.
    pub fn may_hide_failure(&self) -> bool {
        self.is_embedded && !self.command().trim_end_matches(['\'', '"', ' ']).ends_with(OR_BLOCK)
    }

    fn remove(self) {
        self.entry.remove();
        let emptied = |group: &CstObject| {
            group.array_value("hooks").is_some_and(|hooks| hooks.elements().is_empty())
        };
        if let Some(group) = self.group.filter(emptied) {
            group.remove();
        }
    }
}

fn fail_closed(layout: &Layout) -> Option<(&'static str, CstInputValue)> {
    layout.fail_closed.map(|(field, text)| (field, text.map_or(true.into(), Into::into)))
}

/// Gives `entry` this system's line and, where it has room for both, that of the others.
fn set_lines(entry: &CstObject, layout: &Layout, is_windows: bool, hook: &Invocation, stops: bool) {
    let shell = match layout.on_windows {
        OnWindows::PowerShell | OnWindows::ByChoice if is_windows => Shell::PowerShell,
        OnWindows::Cmd if is_windows => Shell::Cmd,
        _ => Shell::Posix,
    };
    let line = hook.line(shell, stops);
    let line = if layout.hides_stderr { line::explained_in_a_reply(&line) } else { line };
    set(entry, "command", line.into());
    match layout.on_windows {
        OnWindows::Fields(fields) if is_windows || hook.is_portable() => {
            fields.iter().for_each(|it| set(entry, it, hook.line(Shell::PowerShell, stops).into()));
        }
        OnWindows::ByChoice if is_windows => set(entry, "shell", "powershell".into()),
        OnWindows::ByChoice if is_set(entry, "shell", &"powershell".into()) => {
            entry.get("shell").into_iter().for_each(|field| field.remove());
        }
        _ => {}
    }
}

fn append_entry(list: &CstArray, layout: &Layout) -> Option<CstObject> {
    if layout.grouped {
        let group = list.append(json!({ "matcher": "*", "hooks": [{ "type": "command" }] }));
        objects(group.as_object()?.array_value("hooks")).next()
    } else {
        list.append(json!({ "type": "command" })).as_object()
    }
}

/// Copilot also spells `command` as `bash`, and Claude Code may list the arguments apart.
fn command_of(entry: &CstObject) -> Option<String> {
    let command = text_of(entry, "command").or_else(|| text_of(entry, "bash"))?;
    let Some(arguments) = entry.array_value("args") else { return Some(command) };
    let arguments: Vec<_> = arguments.elements().iter().map(text).collect::<Option<_>>()?;
    shlex::try_join(std::iter::once(&command).chain(&arguments).map(String::as_str)).ok()
}

fn objects(list: Option<CstArray>) -> impl Iterator<Item = CstObject> {
    list.into_iter().flat_map(|list| list.elements()).filter_map(|item| item.as_object())
}

/// The string that `node` is, if it is one.
pub fn text(node: &CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

fn text_of(object: &CstObject, field: &str) -> Option<String> {
    text(&object.get(field)?.value()?)
}

fn is_set(object: &CstObject, field: &str, wanted: &CstInputValue) -> bool {
    object.get(field).and_then(|field| field.value()).is_some_and(|value| match wanted {
        CstInputValue::String(wanted) => text(&value).as_ref() == Some(wanted),
        CstInputValue::Bool(wanted) => {
            value.as_boolean_lit().is_some_and(|flag| flag.value() == *wanted)
        }
        _ => false,
    })
}

fn set(object: &CstObject, field: &str, value: CstInputValue) {
    match object.get(field) {
        Some(_) if is_set(object, field, &value) => {}
        Some(existing) => existing.set_value(value),
        None => drop(object.append(field, value)),
    }
}

/// Whether a list or object holds nothing, not even a comment.
fn is_bare(node: &CstNode) -> bool {
    node.children()
        .iter()
        .all(|child| child.is_token() || child.is_whitespace() || child.is_newline())
}

#[cfg(test)]
mod tests {
    use toolpf::harness::{Harness, wiring::Form};

    use super::*;

    #[test]
    fn a_line_for_windows_is_read_back_and_told_from_one_for_sh() {
        let mut shown = String::new();
        for harness in Harness::ALL {
            let Form::Settings(_, layout) = &harness.wiring().form else { continue };
            let hook = Invocation::of("C:/Users/Zoë O'Hara/policy.exe").unwrap().with_shadow(true);
            let settings = Settings::parse("").unwrap();
            for is_windows in [false, true, true] {
                settings.register(layout, &hook, None, is_windows).unwrap();
                let [found] = &settings.registered(layout, layout.before)[..] else {
                    panic!("{settings}")
                };
                assert!(found.suits(layout, is_windows) && !found.is_embedded, "{settings}");
                assert!(
                    is_windows || layout.on_windows == OnWindows::Cmd || !found.suits(layout, true),
                    "{settings}"
                );
                assert_eq!(found.invocation.line(Shell::Cmd, true), hook.line(Shell::Cmd, true));
            }
            let entry = &settings.registered(layout, layout.before)[0].entry;
            shown += &format!("{harness} {}\n", entry.to_string().replace(line::MISSING, "..."));
        }
        insta::assert_snapshot!(shown);
    }
}
