//! A trace as people read it: each action, where the call spells it, and the rules that it met.

use std::fmt::{self, Write};

use codespan_reporting::diagnostic::{Diagnostic, Label};

use super::trace::{Role, Trace};
use crate::{
    action::{Action, Kind},
    diagnostic::{Source, draw},
    eval::Passage,
    loss::Standing,
    table::{Exception, Row},
    text::{Quoted, escaped},
    verdict::Verdict,
};

/// Of a huge call, only this many actions that pass are shown, and this many that do not.
const MOST_SHOWN: usize = 200;

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl Trace {
    /// The trace as it displays, with terminal colours if `colour` is set.
    pub fn render(&self, colour: bool) -> String {
        let mut page = self.actions_page(colour);
        for system in self.system.iter().filter(|it| it.matched().next().is_some()) {
            let name = system.compiled.sources.first().map_or("", |source| &source.name);
            page.gap();
            page.line(format_args!(
                "The system's policy, {}, judges it by itself:\n",
                escaped(name)
            ));
            page.line(format_args!("{}", system.actions_page(colour).finish()));
        }
        page.conclusion();
        page.finish()
    }

    fn actions_page(&self, colour: bool) -> Page<'_> {
        let mut page = Page::new(self, colour);
        let mut shown = [0; 2];
        for (_, action, passage) in self.steps() {
            let count = &mut shown[usize::from(Self::verdict(passage) > Verdict::Pass)];
            *count += 1;
            if *count <= MOST_SHOWN {
                page.action(action, passage);
            }
        }
        if let hidden @ 1.. =
            shown.iter().map(|count| count.saturating_sub(MOST_SHOWN)).sum::<usize>()
        {
            page.line(format_args!(
                "{hidden} more actions are not shown; the JSON format has them all"
            ));
        }
        page
    }
}

/// Text under construction, with the policy's files and then the call's code to point into.
pub(super) struct Page<'a> {
    trace: &'a Trace,
    sources: Vec<Source>,
    colour: bool,
    text: String,
}

impl<'a> Page<'a> {
    pub fn new(trace: &'a Trace, colour: bool) -> Self {
        Self {
            trace,
            sources: trace.compiled.sources.iter().cloned().chain(trace.code_sources()).collect(),
            colour,
            text: String::new(),
        }
    }

    pub fn finish(mut self) -> String {
        self.text.truncate(self.text.trim_end().len());
        self.text
    }

    pub fn line(&mut self, line: fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.text, "{line}");
    }

    /// The verdict, padded so that what follows lines up.
    pub fn badge(&self, verdict: Verdict) -> String {
        let code = match verdict {
            Verdict::Pass => 32,
            Verdict::Warn => 33,
            Verdict::Ask => 35,
            Verdict::Block => 31,
        };
        if self.colour {
            format!("\x1b[1;{code}m{verdict:5}\x1b[0m")
        } else {
            format!("{verdict:5}")
        }
    }

    /// A heading with source lines below it, set off by blank lines.
    pub fn figure(
        &mut self,
        heading: fmt::Arguments<'_>,
        verdict: Verdict,
        labels: Vec<Label<usize>>,
        notes: Vec<String>,
    ) {
        let kind = match verdict {
            Verdict::Pass => Diagnostic::note(),
            Verdict::Warn => Diagnostic::warning(),
            Verdict::Ask | Verdict::Block => Diagnostic::error(),
        };
        let drawn = draw(&self.sources, &kind.with_labels(labels).with_notes(notes), self.colour);
        // Our heading takes the place of codespan's, which would call the action an error.
        let (_, figure) = drawn.split_once('\n').unwrap_or_default();
        self.gap();
        self.line(format_args!("{heading}\n{}\n", figure.trim_end()));
    }

    fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// Where `action` is spelt, outermost first: in the call, then in each script that leads to it.
    pub fn origin_labels(&self, action: &Action) -> Vec<Label<usize>> {
        let codes = &self.trace.effects.codes;
        let origins = std::iter::successors(action.origin.as_ref(), |origin| {
            codes.get(origin.code)?.from.as_ref()
        });
        let labels = origins.take(codes.len()).enumerate().map(|(depth, origin)| {
            let (file, range) =
                (self.trace.compiled.sources.len() + origin.code, self.trace.listed(origin));
            match depth {
                0 => {
                    Label::primary(file, range).with_message(self.cause(action).unwrap_or_default())
                }
                _ => Label::secondary(file, range).with_message("runs the code below"),
            }
        });
        let mut labels: Vec<_> = labels.collect();
        labels.reverse();
        labels
    }

    /// `by "rm" via "sudo"`, as a rule would name them.
    fn cause(&self, action: &Action) -> Option<String> {
        let effects = &self.trace.effects;
        let command = effects.command_of(action)?;
        let by = Some(command).filter(|_| action.kind != Kind::Exec).map(|command| ("by", command));
        let via =
            command.via.and_then(|via| effects.commands.get(via)).map(|command| ("via", command));
        let from = command
            .from
            .first()
            .and_then(|&from| effects.commands.get(from))
            .map(|command| ("from", command));
        let parts = [by, via, from]
            .into_iter()
            .flatten()
            .filter(|(_, command)| !command.program.is_empty());
        let parts: Vec<_> =
            parts.map(|(word, command)| format!("{word} {}", Quoted(command.name()))).collect();
        (!parts.is_empty()).then(|| parts.join(" "))
    }

    fn action(&mut self, action: &Action, passage: &Passage) {
        let (trace, verdict) = (self.trace, Trace::verdict(passage));
        let heading = format!("{} {}", self.badge(verdict), trace.summary(action));
        let loss = passage.loss.as_ref().map(|loss| match loss.standing() {
            Standing::Recoverable => "recoverable: nothing would be lost".into(),
            Standing::Unrecoverable => format!("unrecoverable: it loses {loss}"),
            Standing::InDoubt => "whether it would lose anything cannot be told".into(),
        });
        if passage.matched.is_empty() && verdict == Verdict::Pass && loss.is_none() {
            let cause = self.cause(action).map(|cause| format!(" {cause}")).unwrap_or_default();
            return self.line(format_args!(
                "{heading}{cause}{}: no rule matches (default)",
                self.position(action)
            ));
        }
        let mut labels = self.origin_labels(action);
        labels.extend(passage.matched.iter().map(|&number| {
            let head = trace.row(number).head;
            let label = if trace.role(passage, number) == Role::Decided {
                Label::primary
            } else {
                Label::secondary
            };
            label(head.file(), head.range()).with_message(self.part_played(passage, number))
        }));
        for &(row, exception) in &passage.excepted {
            let Exception { row: Row { head, .. }, label, to } =
                &trace.compiled.table.exceptions[exception];
            let does = to.map_or(format!("lifts {label}"), |to| format!("makes {label} `{to}`"));
            // The user's file and the project's may both have the rule.
            if passage
                .excepted
                .iter()
                .all(|&(other, _)| other >= row || trace.row(other).rule != trace.row(row).rule)
            {
                labels.push(Label::secondary(head.file(), head.range()).with_message(does));
            }
        }
        let default = passage.rulings.decisive().row.is_none().then(|| match verdict {
            Verdict::Pass => "no rule decides, so it passes (default)".to_owned(),
            _ => "no rule decides, and code that cannot be read asks (default)".to_owned(),
        });
        self.figure(
            format_args!("{heading}"),
            verdict,
            labels,
            loss.into_iter().chain(default).collect(),
        );
    }

    /// ` at 1:15`, with the script's name if it is in one.
    fn position(&self, action: &Action) -> String {
        let at = |origin: &crate::action::Origin| {
            let code = self.trace.effects.codes.get(origin.code)?;
            let (line, column) = self
                .sources
                .get(self.trace.compiled.sources.len() + origin.code)?
                .position(self.trace.listed(origin).start);
            Some(match (&code.file, &code.from) {
                (Some(file), _) => format!(" at {}:{line}", Quoted(crate::path::file_name(file))),
                (None, Some(_)) => format!(" at inline code {line}:{column}"),
                (None, None) => format!(" at {line}:{column}"),
            })
        };
        action.origin.as_ref().and_then(at).unwrap_or_default()
    }

    pub fn part_played(&self, passage: &Passage, number: usize) -> String {
        let (trace, row) = (self.trace, self.trace.row(number));
        let decider =
            passage.rulings.decisive().row.map(|decider| trace.row(decider).rule.to_string());
        let decider = decider.as_deref().unwrap_or("the default");
        let exception = trace.exception_to(passage, number).map(|it| it.row.rule.to_string());
        let mut part = match trace.role(passage, number) {
            Role::Decided if let Some(exception) = &exception => {
                format!("decides, made milder by {exception}")
            }
            Role::Excepted => {
                format!("matches, but is excepted by {}", exception.unwrap_or_default())
            }
            Role::Decided if row.quick => "decides: quick, so no later rule is tried".into(),
            Role::Decided if passage.granted => "decides: last match, and grants it".into(),
            Role::Decided if row.grant && row.untrusted => {
                "decides: last match; no grant, as the project is not trusted".into()
            }
            Role::Decided if row.grant => {
                "decides: last match; no grant, for a word that the rule does not name".into()
            }
            Role::Decided => "decides: last match".into(),
            Role::Overridden => format!("matches, but is overridden by {decider}"),
            Role::Outranked if row.untrusted && passage.rulings.stands(number) => {
                format!(
                    "matches, but {decider} stands: a project that is not trusted can only tighten"
                )
            }
            Role::Outranked if row.verdict == Some(Verdict::Warn) => {
                format!("matches, but {decider} stands: a warning never replaces a refusal")
            }
            Role::Outranked if row.grant && row.is_std => {
                format!("matches, but {decider} stands: the standard library's grant lifts nothing")
            }
            Role::Outranked if row.only_tightens() => {
                format!("matches, but {decider} stands: the standard library never softens a block")
            }
            Role::Outranked => format!("matches, but {decider} stands"),
            Role::Classified => "matches".into(),
        };
        if let Some(label) = row.rule.label() {
            part.insert_str(0, &format!("{label} "));
        }
        for &tag in row.tags.iter() {
            part += &format!("; tags it {}", trace.compiled.table.tags[tag]);
        }
        if row.log {
            part += "; logs it";
        }
        part
    }

    fn conclusion(&mut self) {
        let decision = self.trace.decision();
        self.gap();
        let verdict = self.badge(decision.verdict()).replace(' ', "");
        let granted = if decision.is_granted() { ", granted without a prompt" } else { "" };
        self.line(format_args!("verdict: {verdict}{granted}"));
        if let Some(withheld) = self.trace.withheld() {
            self.line(format_args!("not granted: {withheld}"));
        }
        for update in &decision.updates().0 {
            self.line(format_args!(
                "session: {} {} on {}",
                update.change.name(),
                update.counter,
                update.on.name()
            ));
        }
        if decision.verdict() > Verdict::Pass {
            self.line(format_args!("\nThe agent is told:"));
            for line in decision.to_string().lines() {
                self.line(format_args!("{}", format!("  │ {line}").trim_end()));
            }
        }
    }
}
