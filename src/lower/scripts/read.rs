//! Gives the sink what the evaluator finds in a script.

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
            Access, Arg, Commands, Dialect, Frame, Invocation, Outlet, Scoped, Sink, Source, Stream,
        },
    },
    text::Text,
};

pub fn read(sink: &mut Sink<'_>, language: Language, source: &Source<'_>, by: Option<usize>) {
    // To Perl and Ruby, a bare CR is a space.
    let text = match language {
        Language::Python | Language::JavaScript => with_line_feeds(source.text),
        Language::Perl | Language::Ruby => source.text.into(),
    };
    let Some(code) = sink.add_code(&text, source.file, source.range) else { return };
    let (cwd, home, environment) = (sink.cwd(), sink.home(), sink.scope.environment());
    let arguments: Vec<_> = source.arguments.iter().map(|word| word.text.clone()).collect();
    let variable = |name: &str| {
        let set = environment.iter().find(|(known, _)| known == name);
        set.map(|(_, value)| value.clone()).or_else(|| sink.inherited(name))
    };
    let around = Surroundings {
        cwd: &cwd,
        home: &home,
        file: source.file,
        arguments: &arguments,
        variable: &variable,
    };
    let (text, _) = text.split_at(text.floor_char_boundary(limits::SEARCHED_SCRIPT_BYTES));
    let Scan { findings, failure } = evaluator::scan(language, text, &around);
    if let Some(limit) = failure {
        sink.fail(limit);
    }
    sink.spend(text.len() / limits::SCRIPT_STEP_BYTES);
    // What the programs that it starts print is its own to use.
    sink.within(
        Frame { code: Some(code), captured: false, outlet: Outlet::File, ..sink.frame },
        |sink| {
            for finding in findings {
                let spelt = text.get(finding.range.clone());
                sink.even_if_spent(spelt, |sink| report(sink, finding, by));
            }
        },
    );
}

fn report(sink: &mut Sink<'_>, Finding { range, effect }: Finding, by: Option<usize>) {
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
