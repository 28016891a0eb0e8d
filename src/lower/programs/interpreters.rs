//! Shells and interpreters: which of their arguments is the code.

use compact_str::format_compact;

use super::sed::{self, Edits};
use crate::{
    catalog::{Handler, Language, Notation, Role},
    lower::sink::{Arg, Frame, Invocation, Outcome, Run, Scoped, Sink, Source, span},
    path,
    text::Text,
};

pub fn interpreter(sink: &mut Sink<'_>, notation: Notation, run: &Run<'_>) -> Option<Outcome> {
    let (input, after_first) = (run.invocation.input, run.rest.get(1..).unwrap_or_default());
    if let Some(module) = run.value(Role::Module) {
        return Some(run_module(sink, module, notation, run));
    }
    if run.has(Role::Target) {
        return sink.follow_as(Handler::Task, run);
    }
    // `node -p CODE` has no `-e`.
    let is_printed = notation == Notation::Script(Language::JavaScript)
        && !run.has(Role::Code)
        && sink.has_flag(run, "--print");
    let codes = || run.all(Role::Code).chain(run.rest.first().filter(|_| is_printed));
    let inline: Vec<_> = codes().map(|code| code.text.as_str()).collect();
    if let Some(first) = codes().next() {
        let text = inline.join("\n");
        loop_over_files(sink, &text, notation, run);
        let source = Source {
            text: &text,
            file: None,
            range: &first.range,
            name: None,
            arguments: run.rest,
            input,
        };
        return Some(sink.interpret(notation, &source, run));
    }
    let is_shell = notation == Notation::Shell;
    Some(match run.rest.first() {
        Some(code) if is_shell && sink.has_flag(run, "-c") => {
            // The word after the code is `$0`.
            let arguments = after_first.get(1..).unwrap_or_default();
            let name = after_first.first().map(|name| name.text.as_str());
            sink.interpret(
                notation,
                &Source {
                    text: &code.text,
                    file: None,
                    range: &code.range,
                    name,
                    arguments,
                    input,
                },
                run,
            )
        }
        Some(script) if script.text == "-" => sink.run_input(input, notation, after_first, run),
        Some(_) if !(is_shell && sink.has_flag(run, "-s")) => {
            sink.run_script(run.rest, notation, run)
        }
        _ if input.is_empty() => return None,
        _ => sink.run_input(input, notation, run.rest, run),
    })
}

/// `su`, `sudo -s` and `sudo -i` start a shell if they are given no command.
#[inline(never)]
pub fn login(sink: &mut Sink<'_>, run: &Run<'_>) -> Option<Outcome> {
    let input = run.invocation.input;
    // Without `-u`, runuser takes the words that su does.
    if let [name, others @ ..] = run.invocation.words
        && run.program.names == "runuser"
        && !sink.has_flag(run, "--user")
    {
        return Some(sink.run_words(&[&[name.with("su")], others].concat(), run));
    }
    let is_shell = run.program.operands == [Role::AfterDashes]
        || sink.has_flag(run, "-s")
        || sink.has_flag(run, "-i");
    sink.hand_on(run).or_else(|| {
        (is_shell && !input.is_empty()).then(|| sink.run_input(input, Notation::Shell, &[], run))
    })
}

/// `perl -ne` and `ruby -pi -e` run their code on each line of their operands. `<>` and `ARGF`
/// read those too.
fn loop_over_files(sink: &mut Sink<'_>, code: &str, notation: Notation, run: &Run<'_>) {
    let can_loop = matches!(notation, Notation::Script(Language::Perl | Language::Ruby));
    let is_told = sink.has_flag(run, "-n") || sink.has_flag(run, "-p") || run.has(Role::InPlace);
    if can_loop && (is_told || code.contains("<>") || code.contains("ARGF")) {
        let mut edits = Edits::default();
        edits.read(code);
        run.rest.iter().for_each(|file| sed::edit_lines(sink, file, &edits, run));
    }
}

/// `python -m name` runs the program `name`, which may be a file of the project.
pub fn run_module(sink: &mut Sink<'_>, module: &Arg, notation: Notation, run: &Run<'_>) -> Outcome {
    let words = [std::slice::from_ref(module), run.rest].concat();
    let name = module.text.replace('.', "/");
    let files = ["", "src/"].map(|root| {
        [".py", "/__main__.py"].map(|end| sink.resolve(&format_compact!("{root}{name}{end}")))
    });
    let is_there = |file: &&Text| sink.is_written(file) || sink.disk.kind(file).is_ok();
    let file = files.as_flattened().iter().find(is_there).unwrap_or(&files[0][0]);
    // Only a plain module of the working folder is a script that the call names.
    let is_inner = sink.frame.is_inner || *file != files[0][0];
    let range = span(&words);
    let invocation = Invocation { words: &words, range: &range, ..run.invocation };
    sink.via(run, |sink| {
        sink.invoke_as(invocation, None, |sink, run| {
            sink.within(Frame { is_inner, ..sink.frame }, |sink| sink.script(file, notation, run))
        })
    })
}

#[inline(never)]
pub fn runner(sink: &mut Sink<'_>, notation: Notation, run: &Run<'_>) -> Option<Outcome> {
    let extension = run.rest.first().and_then(|word| path::file_name(&word.text).rsplit_once('.'));
    let is_script =
        matches!(extension, Some((_, "py" | "js" | "mjs" | "cjs" | "ts" | "mts" | "tsx" | "jsx")));
    match run.rest.first() {
        Some(first)
            if !is_script
                && first.text != "-"
                && !run.has(Role::Code)
                && !run.has(Role::Module) =>
        {
            if run.program.operands == [Role::Command] {
                sink.hand_on(run)
            } else {
                sink.follow_as(Handler::Task, run)
            }
        }
        _ => interpreter(sink, notation, run),
    }
}
