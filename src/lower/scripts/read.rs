//! Gives the sink what the evaluator finds in a script.

use super::{
    evaluator,
    finding::{Effect, Finding, Surroundings},
};
use crate::{
    action::{Kind, cause},
    catalog::Language,
    limits,
    lower::sink::{
        Access, Arg, Commands, Dialect, Frame, Invocation, Scoped, Sink, Source, Stream,
    },
    text::Text,
};

pub fn read(sink: &mut Sink<'_>, language: Language, source: &Source<'_>, by: Option<usize>) {
    let Some(code) = sink.add_code(source.text, source.file, source.range) else { return };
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
    let found = evaluator::scan(language, source.text, &around);
    sink.spend(source.text.len() / limits::SCRIPT_STEP_BYTES);
    match found {
        Ok(findings) => {
            sink.within(Frame { code: Some(code), captured: false, ..sink.frame }, |sink| {
                findings.into_iter().for_each(|finding| report(sink, finding, by));
            })
        }
        Err(limit) => sink.fail(limit),
    }
}

fn report(sink: &mut Sink<'_>, Finding { range, effect }: Finding, by: Option<usize>) {
    let nothing = Stream::default();
    let spawn = |sink: &mut Sink<'_>, argv: Vec<Text>| {
        let words: Vec<_> = argv.into_iter().map(|word| Arg::new(word, range.clone())).collect();
        sink.invoke(Invocation::new(&words, &range, &nothing))
    };
    match effect {
        Effect::File { kind: Kind::Write, path, content: Some(content), .. } => {
            sink.write(&Arg::new(path, range), Stream::text(content, Commands::new()), false, by);
        }
        Effect::File { kind, path, recursive, .. } => {
            sink.file(&Arg::new(path, range), Access::new(kind, by).recursive(recursive));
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
        Effect::Fetch { url } => sink.fetch(&url, by, &range),
        Effect::Sql { statements } => {
            sink.sql(&Arg::new(statements, range), None, Dialect::Standard, by)
        }
        Effect::Dynamic => sink.opaque(cause::DYNAMIC, by, Some(&range)),
    }
}
