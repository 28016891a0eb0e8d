//! Where lowering starts: what a tool is asked to do.

use smallvec::SmallVec;

use super::{
    Frame, Lowering,
    arguments::Arg,
    disk::Hunk,
    files::{Access, Reach},
    invoke::Invocation,
    patch::{self, Change},
    sql::{self, Dialect},
    stream::{Commands, Stream},
};
use crate::{
    action::{Action, Kind, cause},
    call::{Operation, ToolClass},
    limits,
    text::{Text, UNKNOWN},
};

const NOWHERE: std::ops::Range<usize> = 0..0;

impl Lowering<'_> {
    pub(super) fn call_tool(&mut self) {
        let call = self.call;
        let is_named = matches!(
            call.tool_class(),
            None | Some(ToolClass::Mcp | ToolClass::Skill | ToolClass::Agent)
        );
        if is_named {
            self.push(Action::new(Kind::Use, call.tool.clone()));
        }
        call.ops.iter().for_each(|operation| self.operation(operation));
        if self.effects.actions.is_empty() {
            self.push(Action::new(Kind::Use, call.tool.clone()));
        }
        self.describe_tool();
    }

    fn operation(&mut self, operation: &Operation) {
        let nothing = Stream::default();
        match operation {
            Operation::Shell { command } => {
                let ran = self.subshell(|this| this.shell_code(command, None, &NOWHERE, &nothing));
                self.share_status(&ran);
            }
            Operation::Exec { argv } => {
                let words: SmallVec<[_; 4]> =
                    argv.iter().map(|word| Arg::new(word.clone(), NOWHERE)).collect();
                let ran = self.invoke(Invocation {
                    words: &words,
                    range: &NOWHERE,
                    input: &nothing,
                    from: &[],
                });
                self.share_status(&ran);
            }
            Operation::Read { path } => {
                let path = self.tool_path(path);
                self.file(&path, Access::new(Kind::Read, None));
            }
            Operation::Search { path, globs } => {
                let (path, globs): (_, Vec<_>) =
                    (self.tool_path(path), globs.iter().map(String::as_str).collect());
                self.search(&path, &globs, Access::new(Kind::Read, None).reaching(Reach::Tree));
            }
            Operation::Write { path, content } => {
                let path = self.tool_path(path);
                self.write(&path, Stream::text(content.as_str(), Commands::new()), false, None);
            }
            Operation::Edit { path, old, new, every } => {
                let path = self.tool_path(path);
                self.edit(&path, old, new, *every);
            }
            Operation::Patch { text } => self.patch(&Arg::new(text, NOWHERE), None, None),
            Operation::Delete { path } => {
                let path = self.tool_path(path);
                let absolute = self.resolve(&path.text);
                let is_folder = self.disk.is_folder(&absolute) == Some(true);
                self.file(&path, Access::new(Kind::Delete, None).recursive(is_folder));
            }
            Operation::Fetch { url } => self.fetch(url, None, &NOWHERE),
            Operation::Sql { statements } => {
                self.sql(&Arg::new(statements, NOWHERE), None, Dialect::Standard, None)
            }
            Operation::Foreign { code } => {
                let action = Action::new(Kind::Opaque, cause::LANGUAGE);
                self.push(Action { content: Some(code.as_str().into()), ..action });
            }
        }
    }

    /// A path in a tool's arguments, where harnesses expand a leading `~`.
    pub(super) fn tool_path(&mut self, path: &str) -> Arg {
        let (home, rest) = if path == "~" || path.starts_with("~/") {
            self.tilde(path)
        } else {
            (Text::default(), path)
        };
        Arg::new(if path.is_empty() { ".".into() } else { home + rest }, NOWHERE)
    }

    /// An edit is judged on whole lines where the file can be read, as it may add only part of one.
    fn edit(&mut self, file: &Arg, old: &str, new: &str, every: bool) {
        let path = self.resolve(&file.text);
        let present = self.present_text(&path);
        let lines = present.as_deref().and_then(|present| lines_around(present, old, every));
        let edited = lines.and_then(|lines| {
            let count = if every { lines.matches(old).count() } else { 1 };
            let fits = count.saturating_mul(new.len()) <= limits::PAYLOAD_BYTES;
            fits.then(|| (lines.to_owned(), lines.replacen(old, new, count)))
        });
        self.update(file, vec![edited.unwrap_or_else(|| (old.into(), new.into()))], None);
    }

    /// Changes parts of `file`, and notes them in case the call goes on to run it.
    fn update(&mut self, file: &Arg, hunks: Vec<Hunk>, by: Option<usize>) {
        let (before, after): (String, String) =
            hunks.iter().map(|(old, new)| (old.as_str(), new.as_str())).unzip();
        let path = self.resolve(&file.text);
        if self.written.contains_key(&path) {
            self.store(path, Stream::lines(["", &after]), true);
        } else if !self.frame.remote {
            self.disk.edits.entry(path).or_default().push(hunks.into());
        }
        let (content, replaced) = (Some(after.into()), Some(before.into()));
        self.file(file, Access { content, replaced, ..Access::new(Kind::Write, by) });
    }

    /// Applies the patch `text`, dropping `strip` folders from the front of each path.
    pub(super) fn patch(&mut self, text: &Arg, strip: Option<usize>, by: Option<usize>) {
        let Some(changes) = patch::changes(&text.text, strip) else {
            return match by {
                Some(_) => self.file(&text.with("\0"), Access::new(Kind::Write, by)),
                None => self.opaque(cause::SYNTAX, None, None),
            };
        };
        // A patch too big to show is still judged.
        let code = (text.text.len() <= limits::CODE_BYTES)
            .then(|| self.add_code(&text.text, None, &text.range))
            .flatten();
        self.within(Frame { code, ..self.frame }, |this| {
            for file in changes {
                this.change(&Arg::new(file.path, file.range), file.change, by);
            }
        });
    }

    fn change(&mut self, path: &Arg, change: Change, by: Option<usize>) {
        match change {
            Change::Add { content } => {
                self.write(path, Stream::text(content, Commands::new()), false, by)
            }
            Change::Delete => self.file(path, Access::new(Kind::Delete, by)),
            Change::Update { hunks, move_to: None } => self.update(path, hunks, by),
            Change::Update { hunks, move_to: Some(target) } => {
                self.file(path, Access::new(Kind::Delete, by));
                self.update(&path.with(target), hunks, by);
            }
        }
    }

    /// Sends the statements of `text`, which may be the script `file`, to a database.
    pub(super) fn sql(
        &mut self,
        text: &Arg,
        file: Option<&str>,
        dialect: Dialect,
        by: Option<usize>,
    ) {
        if text.text.trim() == "\0" {
            return self.push(self.action(Kind::Sql, "\0", by, &text.range));
        }
        let Some(code) = self.add_code(&text.text, file, &text.range) else { return };
        self.within(Frame { code: Some(code), ..self.frame }, |this| {
            for statement in sql::statements(&text.text, dialect) {
                let action = this.action(Kind::Sql, statement.words, by, &statement.range);
                let unresolved = statement.content.contains(UNKNOWN);
                this.push(Action { unresolved, content: Some(statement.content.into()), ..action });
            }
        });
    }
}

/// The whole lines of `text` that hold the first `old` or, if `every`, all from there to the last.
fn lines_around<'t>(text: &'t str, old: &str, every: bool) -> Option<&'t str> {
    let first = text.find(old).filter(|_| !old.is_empty())?;
    let end = if every { text.rfind(old)? } else { first } + old.len();
    let start = text.get(..first)?.rfind('\n').map_or(0, |newline| newline + 1);
    text.get(start..text.get(end..)?.find('\n').map_or(text.len(), |length| end + length))
}
