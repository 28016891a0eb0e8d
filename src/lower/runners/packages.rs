//! The scripts of `package.json`, as package managers, turbo and `npm-run-all` run them.

use compact_str::format_compact;

use super::workspaces::{self, Manifest};
use crate::{
    catalog::{self, Notation, Role},
    limits,
    lower::sink::{Arg, Frame, Outcome, Run, Scoped, Sink, Source},
    pattern::glob_matches,
    text::Text,
};

/// Runs a script of `package.json` or, where the package manager allows it, a package's program.
#[inline(never)]
pub fn package_script(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Outcome> {
    let (name, arguments) = script_call(run)?;
    // `yarn workspace NAME` has the name as an operand.
    let named = run.operands.first().copied().filter(|_| !run.rest.is_empty());
    let filters: Vec<_> = run.values(Role::Target).chain(named).collect();
    let own = match filters.last() {
        Some(workspace) => workspaces::by_folder(sink, &workspace.text, run),
        None => workspaces::nearest(sink, run),
    };
    let command = sink.effects().commands.get(run.index)?;
    let is_for_all = command.operands.first().is_some_and(|first| first == "workspaces")
        || ["--recursive", "--workspaces"].iter().any(|flag| sink.has_flag(run, flag));
    let mut others = match is_for_all || !filters.is_empty() {
        true => picked(sink, &filters, run).unwrap_or_default().1,
        false => Vec::new(),
    };
    others.retain(|other| {
        other.script(&name.text).is_some()
            && own.as_ref().is_none_or(|own| own.folder != other.folder)
    });
    // With `-r`, the script of that name at the top is most often the one that says so.
    let own = own.filter(|_| !is_for_all || others.is_empty());
    for other in &others {
        inner(sink, |sink| run_script(sink, other, &name, &arguments, run));
    }
    if let Some(own) = own.filter(|own| own.script(&name.text).is_some()) {
        return Some(run_script(sink, &own, &name, &arguments, run));
    }
    let installed = sink.resolve(&format_compact!("node_modules/.bin/{}", name.text));
    let is_program = catalog::program(&name.text)
        .is_some_and(|program| program.is_packaged || program.notation().is_some());
    (!run.rest.is_empty()
        && others.is_empty()
        && (is_program || sink.disk.kind(&installed).is_ok()))
    .then(|| sink.run_words(run.rest, run))
}

/// The script's name and its arguments.
fn script_call(run: &Run<'_>) -> Option<(Arg, Vec<Arg>)> {
    Some(match run.rest.split_first() {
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
    })
}

/// `run-s clean "build:*"`.
#[inline(never)]
pub fn several_scripts(sink: &mut Sink<'_>, run: &Run<'_>) {
    let Some(manifest) = workspaces::nearest(sink, run) else { return };
    let names = manifest.json["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys());
    for operand in &run.operands {
        let pattern = operand.text.split(' ').next().unwrap_or_default();
        for name in names.clone().filter(|name| glob_matches(pattern, name)) {
            inner(sink, |sink| run_script(sink, &manifest, &operand.with(name), &[], run));
        }
    }
}

/// `turbo run build` and `lerna run build`: each workspace's script, after those that it needs.
#[inline(never)]
pub fn pipeline(sink: &mut Sink<'_>, run: &Run<'_>) {
    let filters: Vec<_> = run.values(Role::Target).collect();
    let (top, members) = match picked(sink, &filters, run) {
        Some(found) => found,
        None => (sink.cwd(), workspaces::nearest(sink, run).into_iter().collect()),
    };
    let (settings, _) = workspaces::json_in(sink, &top, "turbo.json", run).unwrap_or_default();
    let known = settings.get("tasks").unwrap_or(&settings["pipeline"]);
    let given = run.operands.iter().take(run.dashes.unwrap_or(usize::MAX));
    let mut tasks: Vec<Arg> = given.copied().cloned().collect();
    let mut next = 0;
    while let Some(task) = tasks.get(next).filter(|_| next < limits::EXPANSION).cloned() {
        let needed = known[task.text.as_str()]["dependsOn"].as_array().into_iter().flatten();
        for name in needed.filter_map(|it| Some(it.as_str()?.trim_start_matches('^'))) {
            if tasks.iter().all(|task| task.text != name) && sink.take_step() {
                tasks.push(task.with(name));
            }
        }
        next += 1;
    }
    for task in tasks.iter().rev() {
        let (package, name) = task.text.split_once('#').unwrap_or(("*", &task.text));
        let is_at_top = package == "//" || known.get(format!("//#{name}")).is_some();
        let at_top = is_at_top.then(|| workspaces::manifest_in(sink, &top, run)).flatten();
        for member in members.iter().filter(|it| it.is_picked_by(package, &top)).chain(&at_top) {
            inner(sink, |sink| run_script(sink, member, &task.with(name), &[], run));
        }
    }
}

/// The top folder, and the workspaces that any of `filters` picks: all, if there is none.
fn picked(sink: &mut Sink<'_>, filters: &[&Arg], run: &Run<'_>) -> Option<(Text, Vec<Manifest>)> {
    let (top, mut members) = inner(sink, |sink| workspaces::members(sink, run))?;
    let cwd = sink.cwd();
    members.retain(|member| {
        filters.is_empty() || filters.iter().any(|it| member.is_picked_by(&it.text, &cwd))
    });
    Some((top, members))
}

fn inner<T>(sink: &mut Sink<'_>, work: impl FnOnce(&mut Sink<'_>) -> T) -> T {
    sink.within(Frame { is_inner: true, ..sink.frame }, work)
}

/// Runs the script `name` between its `pre` and `post` scripts.
fn run_script(
    sink: &mut Sink<'_>,
    manifest: &Manifest,
    name: &Arg,
    arguments: &[Arg],
    run: &Run<'_>,
) -> Outcome {
    let mut all = Outcome::default();
    for stage in ["pre", "", "post"].into_iter().filter(|_| manifest.script(&name.text).is_some()) {
        let key = format_compact!("{stage}{}", name.text);
        let Some(line) = manifest.script(&key) else { continue };
        let arguments = if stage.is_empty() { arguments } else { &[] };
        let text =
            if arguments.is_empty() { line.into() } else { format_compact!("{line} \"$@\"") };
        let file = format_compact!("{}/package.json#{key}", manifest.folder);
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
                sink.change_folder(&manifest.folder);
                sink.interpret(Notation::Shell, &source, run)
            })
        });
        all.sure.extend(ran.sure);
        all.blame = all.blame.or(ran.blame);
        sink.append(&mut all.output, ran.output);
    }
    all
}
