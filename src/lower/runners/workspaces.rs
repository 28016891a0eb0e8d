//! `package.json` files: the nearest, and those of a repository's workspaces.

use compact_str::format_compact;
use serde_json::Value;

use super::{document, job::folders_from};
use crate::{
    limits,
    lower::sink::{Run, Sink, files_named},
    path,
    pattern::glob_matches,
    text::{Text, UNKNOWN, WILD},
};

pub struct Manifest {
    pub folder: Text,
    pub json: Value,
    pub from_disk: bool,
}

impl Manifest {
    pub fn script(&self, name: &str) -> Option<&str> {
        self.json["scripts"][name].as_str()
    }

    /// Whether a filter such as `api`, `@shop/*`, `./apps/*` or `api...` picks it.
    pub fn is_picked_by(&self, filter: &str, cwd: &str) -> bool {
        // What depends on what, and what has changed, is not worked out.
        if filter.contains(['[', UNKNOWN]) || filter.contains("...") || filter.starts_with('!') {
            return true;
        }
        let (name, filter) =
            (self.json["name"].as_str().unwrap_or_default(), filter.trim_matches(['{', '}']));
        let folder = path::resolve(cwd, filter);
        [name, path::file_name(name)].iter().any(|name| glob_matches(filter, name))
            || glob_matches(&folder, &self.folder)
            || path::below(&folder, &self.folder).is_some()
    }
}

/// The nearest `package.json` at or above the working directory.
pub fn nearest(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Manifest> {
    folders_from(&sink.cwd()).find_map(|folder| manifest_in(sink, folder, run))
}

/// That of the workspace with this path, or with this name in one of the usual folders.
pub fn by_folder(sink: &mut Sink<'_>, workspace: &str, run: &Run<'_>) -> Option<Manifest> {
    let name = path::file_name(workspace);
    let usual = ["packages", "apps"].map(|parent| format_compact!("{parent}/{name}"));
    let folders = std::iter::once(workspace.into()).chain(usual);
    folders.filter(|_| !name.is_empty() && !workspace.contains(UNKNOWN)).find_map(|folder| {
        let folder = sink.resolve(&folder);
        manifest_in(sink, &folder, run)
    })
}

/// The top folder of the repository of packages that the working directory is in, and its members.
pub fn members(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<(Text, Vec<Manifest>)> {
    let cwd = sink.cwd();
    let (top, patterns) =
        folders_from(&cwd).find_map(|top| Some((top, patterns_in(sink, top, run)?)))?;
    let mut members: Vec<Manifest> = Vec::new();
    for pattern in
        patterns.iter().filter(|pattern| !pattern.starts_with('!')).take(limits::EXPANSION)
    {
        // Packages lie no deeper than this, while `node_modules` goes on and on.
        let shallow = [pattern.replace("**", "*"), pattern.replace("**", "*/*")];
        for pattern in shallow.iter().take(1 + usize::from(pattern.contains("**"))) {
            let pattern = format!("{}/package.json", pattern.replace('*', &WILD.to_string()));
            for file in files_named(sink, &path::resolve(top, &pattern)) {
                let folder = path::resolve(&file, "..");
                if !folder.contains("/node_modules") && members.iter().all(|it| it.folder != folder)
                {
                    members.extend(manifest_in(sink, &folder, run));
                }
            }
        }
    }
    Some((top.into(), members))
}

fn patterns_in(sink: &mut Sink<'_>, folder: &str, run: &Run<'_>) -> Option<Vec<String>> {
    if let Some((text, _)) = sink.script_text(&format_compact!("{folder}/pnpm-workspace.yaml"), run)
        && sink.spend(text.len() / limits::SCRIPT_STEP_BYTES)
    {
        let document = document::yaml(&text)?;
        return Some(
            document
                .members_at("packages")
                .iter()
                .filter_map(|it| Some(it.text()?.into()))
                .collect(),
        );
    }
    let (own, _) = json_in(sink, folder, "package.json", run)?;
    let listed = own["workspaces"].as_array().or(own["workspaces"]["packages"].as_array())?;
    Some(listed.iter().filter_map(|it| Some(it.as_str()?.into())).collect())
}

pub fn manifest_in(sink: &mut Sink<'_>, folder: &str, run: &Run<'_>) -> Option<Manifest> {
    let (json, from_disk) = json_in(sink, folder, "package.json", run)?;
    Some(Manifest { folder: folder.into(), json, from_disk })
}

/// The file `name` in `folder`, and whether it was there before the call.
pub fn json_in(
    sink: &mut Sink<'_>,
    folder: &str,
    name: &str,
    run: &Run<'_>,
) -> Option<(Value, bool)> {
    let (text, from_disk) = sink.script_text(&format_compact!("{folder}/{name}"), run)?;
    sink.spend(text.len() / limits::SCRIPT_STEP_BYTES);
    Some((serde_json::from_str(&text).unwrap_or_default(), from_disk))
}
