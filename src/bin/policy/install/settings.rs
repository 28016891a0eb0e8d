//! A harness's JSON settings, edited in place: all but our own hooks stays as it was written.

use std::{collections::BTreeSet, fmt};

use anyhow::{Context, bail, ensure};
use jsonc_parser::{
    CollectOptions, ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode},
    json, parse_to_ast,
};

use super::{Invocation, Layout, invocation::OR_BLOCK, layout::Extra};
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
            (Extra::ByteOrderMark, self.has_bom),
            (Extra::Comments, needs(ParseOptions { allow_comments: false, ..JSONC })),
            (Extra::TrailingCommas, needs(ParseOptions { allow_trailing_commas: false, ..JSONC })),
        ];
        let unread =
            extras.into_iter().filter(|(extra, found)| *found && !layout.reads.contains(extra));
        let keys = self.top.properties().into_iter().filter_map(|field| field.decoded_name());
        let unknown = keys
            .filter(|key| layout.only_keys.is_some_and(|known| !known.contains(&key.as_str())))
            .map(|key| format!("the key `{}`", escaped(&key)));
        let names: Vec<_> = unread.map(|(extra, _)| extra.name().into()).chain(unknown).collect();
        (!names.is_empty()).then(|| names.join(" and "))
    }

    /// The value below a chain of keys.
    pub fn get(&self, keys: &[&str]) -> Option<CstNode> {
        keys.iter().try_fold(CstNode::from(self.top.clone()), |node, key| {
            node.as_object()?.get(key)?.value()
        })
    }

    /// Our hooks for `event`.
    pub fn registered(&self, event: &str) -> Vec<Registered> {
        let listed = objects(self.get(&["hooks", event]).and_then(|list| list.as_array()));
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
    ) -> anyhow::Result<()> {
        if !layout.grouped && self.top.get("version").is_none() {
            self.top.insert(0, "version", json!(1));
        }
        let hooks = self.top.object_value_or_create("hooks").context("`hooks` is not an object")?;
        for event in layout.events() {
            let list = hooks
                .array_value_or_create(event)
                .with_context(|| format!("`hooks.{event}` is not a list"))?;
            let stops = event == layout.before;
            let mut found = self.registered(event);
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
                    command.to_owned()
                }
                None => format!("{invocation}{}", if stops { OR_BLOCK } else { "" }),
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
            set(&entry, "command", command.into());
            let (field, timeout) = layout.timeout;
            if entry.get(field).is_none() {
                entry.append(field, timeout.into());
            }
            if let Some((switch, on)) = layout.fail_closed.clone().filter(|_| stops) {
                set(&entry, switch, on);
            }
        }
        Ok(())
    }

    /// Takes out all our hooks, and whatever held nothing else. False if there were none.
    pub fn unregister(&self, layout: &Layout) -> anyhow::Result<bool> {
        let Some(hooks) = self.top.get("hooks") else { return Ok(false) };
        let mut changed = false;
        for event in hooks.object_value().map(|events| events.properties()).unwrap_or_default() {
            let found = self.registered(&event.decoded_name().unwrap_or_default());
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
        if changed && layout.grouped && hooks.value().is_some_and(|events| is_bare(&events)) {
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
        layout.fail_closed.as_ref().is_none_or(|(switch, on)| is_set(&self.entry, switch, on))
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
