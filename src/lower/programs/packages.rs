//! Package runners, and the scripts of `package.json`.

use compact_str::format_compact;
use serde_json::Value;

use crate::{
    catalog::{self, Notation, Role},
    limits,
    lower::sink::{Arg, Frame, Outcome, Run, Scoped, Sink, Source},
    path,
    text::{Text, UNKNOWN},
};

/// A `package.json`.
struct Manifest {
    path: Text,
    json: Value,
    from_disk: bool,
}

/// `npx prisma@latest` and `uvx ruff==1.0` run `prisma` and `ruff`.
pub fn package(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Outcome> {
    let Some((first, others)) = run.rest.split_first() else { return sink.hand_on(run) };
    let name = first.text.strip_prefix('@').map_or(first.text.as_str(), path::file_name);
    let name = name.split(['@', '=']).next().unwrap_or_default();
    Some(sink.run_words(&[&[first.with(name)], others].concat(), run))
}

/// Runs a script of `package.json` or, where the package manager allows it, a package's program.
pub fn task(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Outcome> {
    let (name, arguments): (_, Vec<_>) = match run.rest.split_first() {
        Some((name, arguments)) => {
            (name.clone(), arguments.iter().filter(|word| word.text != "--").cloned().collect())
        }
        None if run.program.operands.is_empty() => {
            let name = Arg::new(run.program.names.split('|').next()?, run.invocation.range.clone());
            (name, run.operands.iter().copied().cloned().collect())
        }
        None => {
            let (name, arguments) = run.operands.split_first()?;
            ((*name).clone(), arguments.iter().copied().cloned().collect())
        }
    };
    // `yarn workspace NAME` has the name as an operand.
    let named = run.operands.first().copied().filter(|_| !run.rest.is_empty());
    let manifest = match run.value(Role::Target).or(named) {
        Some(workspace) => workspace_manifest(sink, &workspace.text, run),
        None => manifest(sink, run),
    };
    let Some(manifest) =
        manifest.filter(|manifest| manifest.json["scripts"][name.text.as_str()].is_string())
    else {
        let installed = sink.resolve(&format_compact!("node_modules/.bin/{}", name.text));
        let is_program = catalog::program(&name.text)
            .is_some_and(|program| program.is_packaged || program.notation().is_some());
        return (!run.rest.is_empty() && (is_program || sink.disk.kind(&installed).is_ok()))
            .then(|| sink.run_words(run.rest, run));
    };
    let mut all = Outcome::default();
    for stage in ["pre", "", "post"] {
        let key = format_compact!("{stage}{}", name.text);
        let Some(line) = manifest.json["scripts"][key.as_str()].as_str() else { continue };
        let arguments = if stage.is_empty() { arguments.as_slice() } else { &[] };
        let text =
            if arguments.is_empty() { line.into() } else { format_compact!("{line} \"$@\"") };
        let file = format_compact!("{}#{key}", manifest.path);
        let source = Source {
            text: &text,
            file: Some(&file),
            range: &name.range,
            name: None,
            arguments,
            input: run.invocation.input,
        };
        let ran = sink.within(Frame { from_disk: manifest.from_disk, ..sink.frame }, |sink| {
            sink.isolated(|sink| {
                sink.change_folder(&format_compact!("{}/..", manifest.path));
                sink.interpret(Notation::Shell, &source, run)
            })
        });
        all.sure.extend(ran.sure);
        all.blame = all.blame.or(ran.blame);
        sink.append(&mut all.output, ran.output);
    }
    Some(all)
}

/// The nearest `package.json` at or above the working directory.
fn manifest(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Manifest> {
    let cwd = sink.cwd();
    let folders =
        std::iter::successors(Some(cwd.as_str()), |folder| Some(folder.rsplit_once('/')?.0));
    folders
        .take(limits::NESTING)
        .filter(|folder| folder.starts_with('/') && !folder.contains('\0'))
        .find_map(|folder| manifest_in(sink, folder, run))
}

/// That of the workspace with this path, or with this name in one of the usual folders.
fn workspace_manifest(sink: &mut Sink<'_>, workspace: &str, run: &Run<'_>) -> Option<Manifest> {
    let name = path::file_name(workspace);
    let usual = ["packages", "apps"].map(|parent| format_compact!("{parent}/{name}"));
    let folders = std::iter::once(workspace.into()).chain(usual);
    folders.filter(|_| !name.is_empty() && !workspace.contains(UNKNOWN)).find_map(|folder| {
        let folder = sink.resolve(&folder);
        manifest_in(sink, &folder, run)
    })
}

fn manifest_in(sink: &mut Sink<'_>, folder: &str, run: &Run<'_>) -> Option<Manifest> {
    let path = format_compact!("{folder}/package.json");
    let (text, from_disk) = sink.script_text(&path, run)?;
    sink.spend(text.len() / limits::SCRIPT_STEP_BYTES);
    Some(Manifest { path, json: serde_json::from_str(&text).unwrap_or_default(), from_disk })
}
