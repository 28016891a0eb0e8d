//! The other readings of an action on a path: through links, wildcards, empty variables and trees.

use compact_str::format_compact;
use rustc_hash::FxHashSet;

use super::{
    access::{Access, Reach},
    arguments::Arg,
    budget::Limit,
    state::Sink,
    wildcards::{Matches, Name, may_match_guard, wildcard_matches},
};
use crate::{
    action::{Action, Implied, Kind},
    host::FileKind,
    limits,
    lower::names::names_folder,
    path,
    pattern::glob_matches,
    text::{DEEP, Text, UNKNOWN, WILD},
};

/// Adds `action`, which `arg` spells, and then each other reading of it.
pub fn push_with_implied(sink: &mut Sink<'_>, mut action: Action, arg: &Arg, access: &Access<'_>) {
    // `rm link` removes the link, and `rm -r link/` what it leads to.
    let follows_last = action.kind != Kind::Delete || names_folder(&arg.text);
    let is_pattern = arg.is_pattern || action.subject.contains([WILD, DEEP]);
    let recursive = action.recursive;
    match is_pattern.then(|| wildcard_matches(sink, &action.subject, arg.is_pattern)) {
        None => {
            sink.push(action.clone());
            imply_around(sink, &action, &arg.text, follows_last, access);
        }
        Some(Matches::Listed(found)) if found.len() <= limits::EXPANSION => {
            action.recursive &= found.is_empty()
                || found.iter().any(|found| is_folder(sink, found, follows_last, access));
            sink.push(action.clone());
            imply_matches(
                sink,
                &Action { recursive, ..action.clone() },
                found,
                follows_last,
                access,
            );
        }
        Some(matches) => {
            action.unresolved |= !matches!(matches, Matches::NotKnown);
            sink.push(action.clone());
            if !matches!(matches, Matches::Listed(_)) {
                imply_guarded_matches(sink, &action, arg.is_pattern);
            }
            imply_around(sink, &action, &arg.text, false, access);
            if matches!(matches, Matches::Cut(_)) {
                sink.fail(Limit::Entries);
            }
            if let Matches::Listed(found) | Matches::Cut(found) = matches {
                let found = one_of_each_sort(sink, action.kind, found);
                imply_matches(sink, &action, found, follows_last, access);
            }
        }
    }
    imply_empty_variables(sink, &action, &arg.text, access);
}

fn is_folder(
    sink: &Sink<'_>,
    (path, kind): &(Text, FileKind),
    follows_last: bool,
    access: &Access<'_>,
) -> bool {
    match kind {
        FileKind::Link if follows_last && access.reach != Reach::Itself => {
            sink.disk.is_folder(path) == Some(true)
        }
        kind => *kind == FileKind::Folder,
    }
}

/// The action on each path that its wildcard has been `found` to match.
fn imply_matches(
    sink: &mut Sink<'_>,
    action: &Action,
    found: Vec<(Text, FileKind)>,
    follows_last: bool,
    access: &Access<'_>,
) {
    let alone = access.clone().reaching(Reach::Itself);
    for found in found {
        let is_folder = is_folder(sink, &found, follows_last, access);
        let mut each = reading(sink, action, found.0, Implied::Wildcard);
        each.recursive &= is_folder;
        sink.push(each.clone());
        imply_around(sink, &each, "", follows_last, if is_folder { access } else { &alone });
    }
}

/// Of the paths that no rule can tell apart, keeps the first. A link may lead anywhere.
fn one_of_each_sort(
    sink: &mut Sink<'_>,
    kind: Kind,
    mut found: Vec<(Text, FileKind)>,
) -> Vec<(Text, FileKind)> {
    let (mut sorts, folds_case) = (FxHashSet::default(), sink.disk.folds_case());
    found.retain(|(path, file)| {
        let worktree = sink.disk.worktree(path);
        let root = worktree.as_deref().unwrap_or(&sink.call.workspace.root);
        let met = || sink.guarded.conditions_met(kind, path, root, folds_case);
        let is_new = *file == FileKind::Link
            || !sink.is_spent() && sorts.insert((*file == FileKind::Folder, met()));
        sink.spend(4) && is_new
    });
    found
}

/// Adds `action`, which deletes all that is in `folder`, and each other reading of it.
pub fn push_emptying(sink: &mut Sink<'_>, action: Action, folder: &str, arg: &Arg) {
    let access = Access::new(Kind::Delete, action.by).reaching(Reach::Tree);
    sink.push(action.clone());
    imply_below(sink, &action, folder, &access);
    if let Some(real) = real_name(sink, folder, "", true) {
        let all = path::resolve(&real, &format_compact!("{WILD}"));
        let target = reading(sink, &action, all, Implied::LinkTarget);
        sink.push(target.clone());
        imply_below(sink, &target, &real, &access);
    }
    // With nothing but variables before the slash that we added, there is no folder to search.
    let spelt = arg.text.rsplit_once('/').and_then(|(rest, _)| rest.rsplit_once('/'));
    imply_empty_variables(sink, &action, spelt.map_or("", |(folder, _)| folder), &access);
}

fn reading(sink: &Sink<'_>, action: &Action, path: Text, why: Implied) -> Action {
    Action {
        unresolved: path.contains(UNKNOWN) || why == Implied::LinkTarget && action.unresolved,
        root: (!action.remote).then(|| sink.disk.worktree(&path)).flatten(),
        subject: path,
        implied: Some(why),
        ..action.clone()
    }
}

/// The action under its real name, and on what lies below either name.
fn imply_around(
    sink: &mut Sink<'_>,
    action: &Action,
    spelt: &str,
    follows_last: bool,
    access: &Access<'_>,
) {
    imply_below(sink, action, &action.subject, access);
    if let Some(real) = real_name(sink, &action.subject, spelt, follows_last) {
        let target = reading(sink, action, real, Implied::LinkTarget);
        sink.push(target.clone());
        imply_below(sink, &target, &target.subject, access);
    }
}

/// The other name of `path`, which the call spells as `spelt`, if it leads through a link.
pub fn real_name(sink: &mut Sink<'_>, path: &str, spelt: &str, follows_last: bool) -> Option<Text> {
    // The system takes `link/..` to be the parent of the link's target.
    let climbing = match spelt.contains("..") && spelt.split('/').any(|name| name == "..") {
        true if spelt.starts_with(['/', UNKNOWN]) => Some(spelt.into()),
        true => Some(format_compact!("{}/{spelt}", sink.cwd())),
        false => None,
    };
    let walked = climbing.as_deref().unwrap_or(path);
    if sink.frame.remote || !sink.spend(sink.links.len().saturating_mul(walked.len()) / 8) {
        return None;
    }
    let real = sink.disk.follow(walked, follows_last, &sink.links)?;
    (sink.spend(limits::HOST_STEPS) && real != path).then_some(real)
}

/// The action on each guarded path below `folder` that it reaches.
fn imply_below(sink: &mut Sink<'_>, action: &Action, folder: &str, access: &Access<'_>) {
    if access.reach == Reach::Itself || action.remote {
        return;
    }
    for (path, is_tree) in guarded_below(sink, action, folder) {
        let rest = path.get(length_of_names(&path, folder)..).unwrap_or_default();
        let is_reached = match (access.reach, action.kind) {
            (Reach::Visible, _) if rest.contains("/.") => false,
            _ if is_skipped(sink, &path, rest, access.skipped) => false,
            (Reach::CopyOf(source), _) if sink.disk.kind(source).is_ok() => {
                may_exist(sink, &format_compact!("{source}{rest}"))
            }
            (_, Kind::Read) => may_exist(sink, &path),
            (_, Kind::Write) => !is_whole_project(sink, action, folder),
            _ => true,
        };
        if is_reached {
            let below = reading(sink, action, path, Implied::Below);
            let recursive = is_tree && access.reach != Reach::Moved;
            sink.push(Action { recursive, content: None, ..below });
        }
    }
}

/// Whether one of a search's excluding `globs` covers `path`, of which it walks the `rest`.
/// As in `.gitignore`, one with a slash starts at the working directory.
pub fn is_skipped(sink: &mut Sink<'_>, path: &str, rest: &str, globs: &[&str]) -> bool {
    if globs.is_empty() || !sink.spend(globs.len()) {
        return false;
    }
    let from_cwd = path::below(&sink.cwd(), path).unwrap_or_default();
    globs.iter().any(|glob| {
        let anywhere = glob
            .strip_prefix("**/")
            .or((!glob.trim_end_matches('/').contains('/')).then_some(glob));
        let glob = anywhere.unwrap_or(glob).trim_end_matches("/**").trim_matches('/');
        if anywhere.is_some() {
            return rest.split('/').skip(1).any(|name| glob_matches(glob, name));
        }
        let mut names = from_cwd.split('/').skip(1);
        glob.split('/').all(|part| names.next().is_some_and(|name| glob_matches(part, name)))
    })
}

/// A formatter or `chmod -R` that is given the whole project is not aimed at any one file.
fn is_whole_project(sink: &Sink<'_>, action: &Action, folder: &str) -> bool {
    path::below(folder, action.root.as_deref().unwrap_or(&sink.call.workspace.root)).is_some()
}

/// The guarded paths below `folder`, in the project and in each worktree that `folder` holds.
fn guarded_below(sink: &mut Sink<'_>, action: &Action, folder: &str) -> Vec<(Text, bool)> {
    let own = action.root.as_deref().unwrap_or(&sink.call.workspace.root);
    let inner = sink.disk.other_roots(folder).map(|root| &**root);
    let roots = inner.filter(|root| *root != own && path::below(folder, root).is_some());
    let (mut paths, mut steps) = (Vec::new(), 0);
    for root in roots.chain([own]) {
        paths.extend(sink.guarded.below(action.kind, folder, root));
        steps += limits::HOST_STEPS;
    }
    paths.sort();
    paths.dedup();
    if sink.spend(steps + paths.len()) { paths } else { Vec::new() }
}

fn may_exist(sink: &mut Sink<'_>, path: &str) -> bool {
    if !path.contains([WILD, DEEP]) {
        return !sink.disk.is_absent(path) || is_written_below(sink, path);
    }
    may_match_guard(sink, path)
}

/// Whether the call has written `path`, or a file inside it.
fn is_written_below(sink: &mut Sink<'_>, path: &str) -> bool {
    sink.spend(sink.written.len());
    sink.written.keys().any(|file| path::below(path, file).is_some())
}

/// A script that has stood in the project is trusted to set its own variables.
fn imply_empty_variables(sink: &mut Sink<'_>, action: &Action, spelt: &str, access: &Access<'_>) {
    if action.kind != Kind::Delete || !action.recursive || action.scripted {
        return;
    }
    let emptied = spelt.replace(UNKNOWN, "");
    if emptied.is_empty() || emptied.len() == spelt.len() {
        return;
    }
    let path = sink.resolve(&emptied);
    if path != action.subject {
        let empty = reading(sink, action, path, Implied::EmptyVariable);
        sink.push(empty.clone());
        imply_around(sink, &empty, &emptied, names_folder(&emptied), access);
    }
}

/// With no listing to go by, a wildcard is taken to match the guarded paths that it could.
fn imply_guarded_matches(sink: &mut Sink<'_>, action: &Action, has_classes: bool) {
    let Some((folder, name)) = action.subject.rsplit_once('/') else { return };
    let name = Name::new(name, has_classes);
    let named = guarded_names(sink, action, &name).into_iter();
    let mut paths: Vec<_> = named.map(|name| format_compact!("{folder}/{name}")).collect();
    match folder.strip_suffix(DEEP) {
        _ if action.remote => {}
        Some(top) => {
            paths.extend(guarded_at_any_depth(sink, action, &path::resolve("/", top), &name))
        }
        None => {
            let depth = |path: &str| path.matches('/').count();
            let glob = name.glob.as_ref().filter(|_| name.text.contains(['?', '[']));
            let widened = glob.map(|_| format_compact!("{folder}/{WILD}"));
            let guarded = guarded_below(sink, action, widened.as_ref().unwrap_or(&action.subject));
            let fits =
                |path: &Text| glob.is_none_or(|glob| glob_matches(glob, path::file_name(path)));
            let guarded = guarded.into_iter().map(|(path, _)| path).filter(fits);
            paths.extend(guarded.filter(|path| depth(path) == depth(&action.subject)));
        }
    }
    paths.sort();
    paths.dedup();
    for path in paths {
        sink.push(reading(sink, action, path, Implied::Wildcard));
    }
}

/// The names, guarded in any folder, that `name` could be, and `name` with its `*` empty.
fn guarded_names(sink: &Sink<'_>, action: &Action, name: &Name<'_>) -> Vec<Text> {
    // `*.json` says too little: most folders hold no lockfile.
    let is_telling = !name.text.starts_with([WILD, UNKNOWN]) || name.text.contains(['?', '[']);
    // `*.env*` is aimed at one.
    let whole = name.text.trim_matches(WILD);
    let is_telling = is_telling
        || whole.starts_with('.') && sink.guarded.names(action.kind, whole).contains(&whole.into());
    let Some(glob) = name.glob.as_ref().filter(|_| is_telling) else { return Vec::new() };
    let mut names = sink.guarded.names(action.kind, glob);
    names.push(name.text.replace(WILD, "").into());
    names.retain(|name| !name.trim_matches('.').is_empty());
    names
}

/// The guarded paths that a search of `top` for `name` could find.
fn guarded_at_any_depth(
    sink: &mut Sink<'_>,
    action: &Action,
    top: &str,
    name: &Name<'_>,
) -> Vec<Text> {
    let is_broad = is_whole_project(sink, action, top);
    let is_vague = is_broad && name.text.starts_with(WILD);
    let fits = |entry: &str| {
        name.glob.as_ref().map_or(entry == name.text, |glob| glob_matches(glob, entry))
    };
    let guarded = guarded_below(sink, action, top).into_iter();
    let found = guarded.filter_map(|(path, is_tree)| match is_tree {
        true => (!is_broad && may_exist(sink, &path))
            .then(|| format_compact!("{path}/{DEEP}/{}", name.text)),
        false => {
            (!is_vague && fits(path::file_name(&path)) && may_exist(sink, &path)).then_some(path)
        }
    });
    found.collect()
}

/// How many bytes of `path` stand for `folder`, whose own names may be wildcards.
fn length_of_names(path: &str, folder: &str) -> usize {
    let depth = folder.trim_end_matches('/').matches('/').count();
    path.match_indices('/').nth(depth).map_or(path.len(), |(at, _)| at)
}
