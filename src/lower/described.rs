//! The actions that a policy's `describe` statements add.

use serde_json::Value;

use super::{
    Frame, Lowering, arguments::Arg, files::Access, invoke::Run, sql::Dialect, stream::Stream,
};
use crate::{
    action::{Command, Kind},
    catalog::{Description, Place},
    pattern::Folders,
};

impl Lowering<'_> {
    pub(super) fn describe_tool(&mut self) {
        let call = self.call;
        for description in
            self.described.iter().filter(|it| it.is_tool && it.target.matches(&call.tool))
        {
            self.apply(description, None, |place| {
                let mut found = Vec::new();
                if let Place::Input(path) = place {
                    collect(&call.input, path, &mut found);
                }
                found
            });
        }
    }

    pub(super) fn describe_command(&mut self, run: &Run<'_>) {
        let workspace = &self.call.workspace;
        let folders = Folders {
            root: Some(&workspace.root),
            home: Some(workspace.home_folder()),
            folds_case: false,
        };
        for description in self.described.iter().filter(|description| !description.is_tool) {
            let Some(command) = self.effects.commands.get(run.index) else { return };
            let Some(named) = description.target.match_command(command, folders) else { continue };
            let command = command.clone();
            self.apply(description, Some(run), |place| {
                let spelt = |text: &str| {
                    let word =
                        run.invocation.words.iter().skip(1).find(|word| word.text.ends_with(text));
                    word.map_or_else(
                        || Arg::new(text, run.invocation.range.clone()),
                        |word| word.with(text),
                    )
                };
                words_at(place, description, &command, named).into_iter().map(spelt).collect()
            });
        }
    }

    /// Adds the description's actions, and leaves all else as it was.
    fn apply(
        &mut self,
        description: &Description,
        run: Option<&Run<'_>>,
        find: impl Fn(&Place) -> Vec<Arg>,
    ) {
        let by = run.map(|run| run.index);
        let texts = description
            .effects
            .iter()
            .filter(|effect| effect.kind.is_none())
            .flat_map(|effect| find(&effect.place));
        let content = texts.map(|text| text.text).collect::<Vec<_>>().join("\n");
        let content = (!content.is_empty()).then(|| content.into());
        let is_outermost = !self.frame.is_described;
        let saved = (is_outermost).then(|| {
            std::mem::swap(&mut self.budget, &mut self.described_budget);
            self.spend(self.written.len());
            (self.written.clone(), self.links.len())
        });
        let untrusted = self.frame.untrusted || description.untrusted;
        self.within(Frame { untrusted, is_described: true, via: by, ..self.frame }, |this| {
            for effect in &description.effects {
                for word in find(&effect.place) {
                    match effect.kind {
                        Some(Kind::Fetch) => this.fetch(&word.text, by, &word.range),
                        Some(Kind::Sql) => this.sql(&word, None, Dialect::Standard, by),
                        Some(Kind::Exec) => {
                            let code = |this: &mut Self| {
                                this.shell_code(&word.text, None, &word.range, &Stream::default())
                            };
                            let ran = this.nested(|this| this.child_shell(code));
                            if run.is_none() {
                                this.share_status(&ran);
                            }
                        }
                        Some(kind) => {
                            let path =
                                if run.is_some() { word } else { this.tool_path(&word.text) };
                            let content = content.clone().filter(|_| kind == Kind::Write);
                            this.file(
                                &path,
                                Access {
                                    content,
                                    ..Access::new(kind, by).recursive(kind == Kind::Delete)
                                },
                            );
                        }
                        None => {}
                    }
                }
            }
        });
        if let Some((written, links)) = saved {
            std::mem::swap(&mut self.budget, &mut self.described_budget);
            self.written = written;
            self.links.truncate(links);
        }
    }
}

/// The words of `command` at `place`. Its first `named` operands are those that the target spells.
fn words_at<'c>(
    place: &Place,
    description: &Description,
    command: &'c Command,
    named: usize,
) -> Vec<&'c str> {
    let values = |place: &Place| match place {
        Place::Flag(names) => {
            let flags = command
                .flags
                .iter()
                .filter(|flag| flag.spellings().any(|name| names.matches(name)));
            flags.filter_map(|flag| flag.value.as_deref()).collect()
        }
        _ => Vec::new(),
    };
    let Place::Operands = place else { return values(place) };
    // The word after an unfamiliar option is an operand too, unless it is described as a value.
    let mut operands: Vec<_> =
        command.operands.iter().skip(named).map(|operand| operand.as_str()).collect();
    for value in description
        .effects
        .iter()
        .flat_map(|effect| values(&effect.place))
        .take(crate::limits::EXPANSION)
    {
        if let Some(at) = operands.iter().position(|operand| *operand == value) {
            operands.remove(at);
        }
    }
    operands
}

/// The strings at the dotted `path` of `json`. An array stands for each of its elements.
fn collect(json: &Value, path: &str, found: &mut Vec<Arg>) {
    let mut pending = vec![(json, path)];
    while let Some((json, path)) = pending.pop() {
        let (key, rest) = path.split_once('.').unwrap_or((path, ""));
        match json {
            Value::Array(elements) => {
                pending.extend(elements.iter().rev().map(|element| (element, path)))
            }
            Value::String(text) if path.is_empty() => found.push(Arg::new(text, 0..0)),
            Value::Object(members) => pending.extend(members.get(key).map(|member| (member, rest))),
            _ => {}
        }
    }
}
