//! Gives the sink what the evaluator finds in a script.

use std::{cell::RefCell, sync::Arc};

use super::{
    evaluator::{self, Scan},
    finding::{Effect, Finding, Surroundings},
};
use crate::{
    action::cause,
    catalog::Language,
    limits,
    lower::{
        line_ends::with_line_feeds,
        sink::{
            Access, Arg, Commands, Dialect, Frame, Invocation, Outlet, Run, Scoped, Sink, Source,
            Stream,
        },
    },
    text::Text,
};

pub fn read(sink: &mut Sink<'_>, language: Language, source: &Source<'_>, run: &Run<'_>) {
    // To Perl and Ruby, a bare CR is a space.
    let text = match language {
        Language::Python | Language::JavaScript => with_line_feeds(source.text),
        Language::Perl | Language::Ruby => source.text.into(),
    };
    let Some(code) = sink.add_code(&text, source.file, source.range) else { return };
    let (cwd, home, environment) = (sink.cwd(), sink.home(), sink.scope.environment());
    let arguments: Vec<_> = source.arguments.iter().map(|word| word.text.clone()).collect();
    // What the programs that it starts print is its own to use.
    let outer = Frame { code: Some(code), captured: false, outlet: Outlet::File, ..sink.frame };
    // The evaluator asks for variables and for imported files in turn.
    let shared = RefCell::new((sink, Vec::new(), 0));
    let open = |path: &str| {
        let (sink, frames, bytes) = &mut *shared.try_borrow_mut().ok()?;
        // One that is too big, such as a bundle, is a library like any other.
        if !sink.is_written(path)
            && *bytes + sink.disk.text(path, limits::MODULE_BYTES)?.len() >= limits::MODULE_BYTES
        {
            return None;
        }
        let (text, from_disk) = sink.script_text(path, run)?;
        let text: Arc<str> = with_line_feeds(&text).into();
        let code = sink.add_code(&text, Some(path), source.range)?;
        *bytes += text.len();
        frames.push(Frame { code: Some(code), from_disk, is_inner: true, is_guess: true, ..outer });
        Some((frames.len() - 1, text))
    };
    let variable = |name: &str| {
        let set = environment.iter().find(|(known, _)| known == name);
        set.map(|(_, value)| value.clone()).or_else(|| shared.try_borrow().ok()?.0.inherited(name))
    };
    let around = Surroundings {
        cwd: &cwd,
        home: &home,
        file: source.file,
        arguments: &arguments,
        variable: &variable,
        open: &open,
    };
    let (text, _) = text.split_at(text.floor_char_boundary(limits::SEARCHED_SCRIPT_BYTES));
    let Scan { findings, failure } = evaluator::scan(language, text, &around);
    let (sink, frames, bytes) = shared.into_inner();
    if let Some(limit) = failure {
        sink.fail(limit);
    }
    sink.spend((text.len() + bytes) / limits::SCRIPT_STEP_BYTES);
    for finding in findings {
        let frame = finding.file.and_then(|file| frames.get(file)).copied().unwrap_or(outer);
        let spelt = text.get(finding.range.clone()).filter(|_| finding.file.is_none());
        sink.within(frame, |sink| {
            sink.even_if_spent(spelt, |sink| report(sink, finding, Some(run.index)))
        });
    }
}

fn report(sink: &mut Sink<'_>, Finding { range, effect, .. }: Finding, by: Option<usize>) {
    let nothing = Stream::default();
    let spawn = |sink: &mut Sink<'_>, argv: Vec<Text>| {
        let words: Vec<_> = argv.into_iter().map(|word| Arg::new(word, range.clone())).collect();
        sink.invoke(Invocation::new(&words, &range, &nothing))
    };
    match effect {
        Effect::File { kind, path, content: Some(content), change, .. } => {
            let text = Stream::text(content, Commands::new());
            sink.put(&Arg::new(path, range), text, Access::new(kind, by).changing(change));
        }
        Effect::File { kind, path, recursive, change, .. } => {
            let access = Access::new(kind, by).recursive(recursive).changing(change);
            sink.file(&Arg::new(path, range), access);
        }
        Effect::Move { from, to } => drop(spawn(sink, vec!["mv".into(), from, to])),
        Effect::Exec { argv, cwd } => drop(sink.child_process(|sink| {
            sink.change_folder(&cwd);
            spawn(sink, argv)
        })),
        Effect::Shell { command, cwd } => drop(sink.child_process(|sink| {
            sink.change_folder(&cwd);
            sink.shell_line(&command, &range, &nothing)
        })),
        Effect::Fetch { url, method } => sink.request(&url, method.as_deref(), by, &range),
        Effect::Sql { statements } => {
            sink.sql(&Arg::new(statements, range), None, Dialect::Standard, by)
        }
        Effect::Dynamic => sink.opaque(cause::DYNAMIC, by, Some(&range)),
    }
}
