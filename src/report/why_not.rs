//! `explain --rule LABEL`: for each action, what kept one rule from deciding it.

use codespan_reporting::diagnostic::Label;
use serde::Serialize;

use super::{explain::Page, trace::Trace};
use crate::{
    action::Action,
    diagnostic::Span,
    eval::{Obstacle, Passage, Scene},
    table::Condition,
    verdict::Verdict,
};

/// What became of one rule at one action of a kind that it is for.
struct Finding<'a> {
    action: &'a Action,
    passage: &'a Passage,
    at: usize,
    row: usize,
    progress: Progress,
}

#[derive(Clone, Copy)]
enum Progress {
    Matched,
    /// This quick row ended evaluation first.
    Unreached(usize),
    Failed(Span),
    UnresolvedPath(Span),
    Unnamed,
    Lapsed(Span),
}

impl Trace {
    /// For each action, why the rule with this `label` did or did not decide it. An unlabelled rule
    /// is named `file:line`. `None` if the policy has no such rule.
    ///
    /// The result displays as `policy explain --rule` prints it, and serialises as its JSON.
    pub fn rule(
        &self,
        label: &str,
        colour: bool,
    ) -> Option<impl std::fmt::Display + Serialize + use<>> {
        self.account(label, colour)
    }

    fn account(&self, label: &str, colour: bool) -> Option<Account> {
        let is_named = |row: &usize| {
            let rule = &self.row(*row).rule;
            rule.label() == Some(label)
                || label.rsplit_once(':').is_some_and(|(file, line)| {
                    file == rule.source() && line.parse() == Ok(rule.line())
                })
        };
        let rows: Vec<_> = (0..self.compiled.table.rows.len()).filter(is_named).collect();
        let Some(&first) = rows.first() else {
            return self.system.iter().find_map(|system| system.account(label, colour));
        };
        let first = self.row(first);

        let scene = self.scene();
        let pairs =
            self.steps().enumerate().flat_map(|step| rows.iter().map(move |&row| (step, row)));
        let findings: Vec<_> = pairs
            .filter(|&((_, (_, action, _)), row)| self.row(row).kinds.contains(action.kind))
            .map(|((place, (at, action, passage)), row)| Finding {
                action,
                passage,
                at: place,
                row,
                progress: self.progress(&scene, at, action, passage, row),
            })
            .collect();

        let mut page = Page::new(self, colour);
        if findings.is_empty() {
            let label = Label::primary(first.head.file(), first.head.range())
                .with_message(format!("this is for {} actions", first.kinds));
            let notes =
                self.actions().take(20).map(|action| format!("the call has {action}")).collect();
            page.figure(
                format_args!("{} meets no action of its kind", first.rule),
                Verdict::Pass,
                vec![label],
                notes,
            );
        }
        findings.iter().take(200).for_each(|finding| self.draw_finding(&mut page, finding));
        Some(Account {
            text: page.finish(),
            actions: findings.iter().map(|finding| self.entry(finding)).collect(),
        })
    }

    fn progress(
        &self,
        scene: &Scene<'_>,
        at: usize,
        action: &Action,
        passage: &Passage,
        row: usize,
    ) -> Progress {
        if passage.matched.contains(&row) {
            return Progress::Matched;
        }
        let mut view = scene.view(at, action, &self.tally);
        view.standing = passage.standing;
        let earlier = passage.matched.iter().copied().take_while(|&earlier| earlier < row);
        earlier.clone().for_each(|earlier| view.tag(self.row(earlier)));
        let place = |condition: &Condition| condition.span.among(&self.compiled.sources);
        match view.obstacle(self.row(row)) {
            Some(Obstacle::Lapsed(until)) => Progress::Lapsed(until),
            Some(Obstacle::Unnamed) => Progress::Unnamed,
            Some(Obstacle::Condition(condition)) => Progress::Failed(place(condition)),
            Some(Obstacle::UnresolvedPath(condition)) => Progress::UnresolvedPath(place(condition)),
            None => Progress::Unreached(earlier.last().unwrap_or(row)),
        }
    }

    fn draw_finding(&self, page: &mut Page<'_>, finding: &Finding<'_>) {
        let row = self.row(finding.row);
        let point =
            |span: Span, text: &str| Label::primary(span.file(), span.range()).with_message(text);
        let mut labels = page.origin_labels(finding.action);
        match finding.progress {
            Progress::Matched => {
                labels.push(point(row.head, &page.part_played(finding.passage, finding.row)))
            }
            Progress::Failed(condition) => labels.push(point(condition, "this condition fails")),
            Progress::Lapsed(until) => labels.push(point(until, "it has lapsed")),
            Progress::UnresolvedPath(condition) => {
                labels.push(point(condition, "a `pass` on a path never matches an unresolved path"))
            }
            Progress::Unnamed => labels.push(point(
                row.head,
                "this does not name the action, which is not spelt in the call",
            )),
            Progress::Unreached(quick) => {
                let quick = self.row(quick).head;
                labels.push(
                    Label::secondary(quick.file(), quick.range())
                        .with_message("this quick rule ends evaluation first"),
                );
                labels.push(point(row.head, "would match, but is never reached"));
            }
        }
        let verdict = Self::verdict(finding.passage);
        let heading = format!("{} {}", page.badge(verdict), self.summary(finding.action));
        page.figure(format_args!("{heading}"), verdict, labels, Vec::new());
    }

    fn entry(&self, finding: &Finding<'_>) -> Entry {
        let spelt =
            |span: Span| Some(span.of(self.compiled.sources.get(span.file())?.text()).to_owned());
        let (result, condition) = match finding.progress {
            Progress::Matched => ("matched", None),
            Progress::Unreached(_) => ("unreached", None),
            Progress::Unnamed => ("failed", None),
            Progress::Failed(span) | Progress::Lapsed(span) => ("failed", spelt(span)),
            Progress::UnresolvedPath(span) => ("unresolved", spelt(span)),
        };
        Entry { action: finding.at, result, condition }
    }
}

#[derive(Serialize)]
struct Account {
    #[serde(skip)]
    text: String,
    actions: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    action: usize,
    result: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition: Option<String>,
}

impl std::fmt::Display for Account {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}
