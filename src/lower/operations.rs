//! Where lowering starts: what a tool is asked to do.

use smallvec::SmallVec;

use super::powershell;
use super::sink::{
    Access, Arg, Commands, Dialect, Invocation, Reach, Scoped, Search, Sink, Stream,
};
use crate::{
    action::{Action, Kind, cause},
    call::{Operation, ToolClass},
    limits,
};

const NOWHERE: std::ops::Range<usize> = 0..0;

pub fn call_tool(sink: &mut Sink<'_>) {
    let call = sink.call;
    let is_named = matches!(
        call.tool_class(),
        None | Some(ToolClass::Mcp | ToolClass::Skill | ToolClass::Agent)
    );
    if is_named {
        sink.push(Action::new(Kind::Use, call.tool.clone()));
    }
    call.ops.iter().for_each(|operation| perform(sink, operation));
    if sink.effects().actions.is_empty() {
        sink.push(Action::new(Kind::Use, call.tool.clone()));
    }
}

fn perform(sink: &mut Sink<'_>, operation: &Operation) {
    let nothing = Stream::default();
    match operation {
        Operation::Shell { command } => {
            let ran = sink.isolated(|sink| sink.shell_line(command, &NOWHERE, &nothing));
            sink.share_status(&ran);
        }
        Operation::PowerShell { command, may_be_bash } => {
            let ran = sink.isolated(|sink| match *may_be_bash && !powershell::parses(command) {
                true => sink.shell_line(command, &NOWHERE, &nothing),
                false => powershell::line(sink, command, &NOWHERE),
            });
            sink.share_status(&ran);
        }
        Operation::Exec { argv } => {
            let words: SmallVec<[_; 4]> =
                argv.iter().map(|word| Arg::new(word.clone(), NOWHERE)).collect();
            let ran = sink.invoke(Invocation::new(&words, &NOWHERE, &nothing));
            sink.share_status(&ran);
        }
        Operation::Read { path } => {
            let path = sink.tool_path(path);
            sink.file(&path, Access::new(Kind::Read, None));
        }
        Operation::Search { path, globs } => search(sink, path, globs),
        Operation::Write { path, content } => {
            let path = sink.tool_path(path);
            sink.write(&path, Stream::text(content.as_str(), Commands::new()), false, None);
        }
        Operation::Edit { path, old, new, every } => {
            let path = sink.tool_path(path);
            edit(sink, &path, old, new, *every);
        }
        Operation::Seek { path, old, new, every } => {
            let given = sink.tool_path(path);
            for found in sink.files_ending_with(&given.text) {
                edit(sink, &Arg::new(found, NOWHERE), old, new, *every);
            }
            edit(sink, &given, old, new, *every);
        }
        Operation::Patch { text } => sink.patch(&Arg::new(text, NOWHERE), None, None),
        Operation::Delete { path } => {
            let path = sink.tool_path(path);
            let absolute = sink.resolve(&path.text);
            let is_folder = sink.disk.is_folder(&absolute) == Some(true);
            sink.file(&path, Access::new(Kind::Delete, None).recursive(is_folder));
        }
        Operation::Fetch { url } => sink.fetch(url, None, &NOWHERE),
        Operation::Sql { statements } => {
            sink.sql(&Arg::new(statements, NOWHERE), None, Dialect::Standard, None)
        }
        Operation::Foreign { code } => {
            let action = Action::new(Kind::Opaque, cause::LANGUAGE);
            sink.push(Action { content: Some(code.as_str().into()), ..action });
        }
        Operation::Use => {}
    }
}

#[inline(never)]
fn search(sink: &mut Sink<'_>, path: &str, globs: &[String]) {
    let (path, globs): (_, Vec<_>) =
        (sink.tool_path(path), globs.iter().map(String::as_str).collect());
    // Every harness calls it so. Their options for case differ, so case is ignored.
    let pattern = sink.call.input.get("pattern").and_then(|pattern| pattern.as_str());
    let either_way = |text: &str| format!("(?i:{text}|{})", regex::escape(text));
    let search = Search {
        globs: &globs,
        prints_lines: true,
        pattern: pattern.map(either_way),
        file_type: sink.call.input.get("type").and_then(|it| it.as_str()).map(Into::into),
        obeys_ignores: sink.call.harness.is_some() && sink.call.input.get("no_ignore").is_none(),
    };
    sink.search(&path, &search, Access::new(Kind::Read, None).reaching(Reach::Tree));
}

/// An edit is judged on whole lines where the file can be read, as it may add only part of one.
fn edit(sink: &mut Sink<'_>, file: &Arg, old: &str, new: &str, every: bool) {
    let path = sink.resolve(&file.text);
    let present = sink.present_text(&path);
    let lines = present.as_deref().and_then(|present| lines_around(present, old, every));
    let edited = lines.and_then(|lines| {
        let count = if every { lines.matches(old).count() } else { 1 };
        let fits = count.saturating_mul(new.len()) <= limits::PAYLOAD_BYTES;
        fits.then(|| (lines.to_owned(), lines.replacen(old, new, count)))
    });
    sink.update(file, vec![edited.unwrap_or_else(|| (old.into(), new.into()))], None);
}

/// The whole lines of `text` that hold the first `old` or, if `every`, all from there to the last.
fn lines_around<'t>(text: &'t str, old: &str, every: bool) -> Option<&'t str> {
    let first = text.find(old).filter(|_| !old.is_empty())?;
    let end = if every { text.rfind(old)? } else { first } + old.len();
    let start = text.get(..first)?.rfind('\n').map_or(0, |newline| newline + 1);
    text.get(start..text.get(end..)?.find('\n').map_or(text.len(), |length| end + length))
}
