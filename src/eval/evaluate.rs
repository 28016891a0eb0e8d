//! Takes each action down the table, and sums up what the rules said.

use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::{Passage, Ruling, Scene, Tally, branch, conditions::View, grant, ruling::Rulings};
use crate::{
    action::{Action, Reading},
    decision::{self, Decision, Reason, Rule, RuleText},
    loss::Standing,
    session::Session,
    shared::Shared,
    table::Row,
    verdict::Verdict,
};

/// Stands in for a rule when code that does not parse meets none.
static UNPARSED: LazyLock<Rule> = LazyLock::new(|| {
    Rule(Shared::from(RuleText {
        label: Some("std.unparsed".into()),
        source: "built-in".into(),
        because: Some(
            "The command cannot be read reliably, so what it would do is not known.".into(),
        ),
        instead: Some("Fix its syntax, or spell it in simpler steps.".into()),
        ..RuleText::default()
    }))
});

/// Judges every action, and shows `record` how each went.
pub(crate) fn evaluate(
    scene: &Scene<'_>,
    session: &Session,
    mut record: impl FnMut(Passage),
) -> (Decision, Tally) {
    let (table, effects) = (scene.table, scene.effects);
    let mut tally = Tally::new(table, session);
    let actions = Vec::with_capacity(effects.actions.len());
    let mut decision =
        Decision { granted: !effects.actions.is_empty(), actions, ..Decision::pass() };
    // Each reason's place, sorted by its rule.
    let mut places: SmallVec<[(&RuleText, usize); 2]> = SmallVec::new();
    let mut logged: SmallVec<[usize; 2]> = SmallVec::new();

    for (at, action) in effects.actions.iter().enumerate() {
        let mut passage = judge(scene, at, action, &tally);
        // A rule that has objected to the plain reading need not do so again.
        let row = passage.rulings.decisive().row.map(|row| &*table.rows[row].rule.0);
        passage.is_repeat =
            action.reading != Reading::Plain && places.iter().any(|(known, _)| Some(*known) == row);
        if !passage.counts(action) {
            record(passage);
            continue;
        }
        let Ruling { verdict, row } = passage.rulings.decisive();
        let rule = row.map(|row| table.rows[row].rule.clone());
        let judged = decision::Action {
            effects: effects.clone(),
            index: at,
            verdict,
            rule,
            loss: passage.loss.clone(),
        };
        decision.verdict = decision.verdict.max(verdict);
        // A grant of the runner covers what it runs, unless a rule objects.
        decision.granted &= passage.granted || action.inner && verdict == Verdict::Pass;

        let mut previous = None;
        for Ruling { verdict, row } in passage.rulings.objections() {
            let rule = row.map_or_else(|| &*UNPARSED, |row| &table.rows[row].rule);
            // The user's file and the project's may both include the same rule.
            if previous.replace(rule) == Some(rule) {
                continue;
            }
            if verdict.refuses() {
                let (rule, action) = (rule.clone(), judged.clone());
                decision.refusals.push(Reason { verdict, rule, action, more: 0 });
            }
            match places.binary_search_by_key(&&*rule.0, |(known, _)| known) {
                Ok(found) => {
                    let is_spelt = action.implied.is_none() && action.reading == Reading::Plain;
                    decision.reasons[places[found].1].more += usize::from(is_spelt)
                }
                Err(gap) => {
                    places.insert(gap, (&rule.0, decision.reasons.len()));
                    let (rule, action) = (rule.clone(), judged.clone());
                    decision.reasons.push(Reason { verdict, rule, action, more: 0 });
                }
            }
        }
        decision.actions.push(judged);
        logged.extend(passage.matched.iter().copied().filter(|&row| table.rows[row].log));
        if action.reading == Reading::Plain {
            tally.record(scene, session, at, &passage);
        }
        record(passage);
    }

    decision.reasons.sort_by_key(|reason| std::cmp::Reverse(reason.verdict));
    logged.sort_unstable();
    logged.dedup();
    decision.logged = logged.into_iter().map(|row| table.rows[row].rule.clone()).collect();
    decision.updates = tally.take_updates();
    decision.attribution = scene.attribution().map(str::to_owned);
    if let Some(cause) = &effects.failure {
        decision = decision.with_failure(cause);
    }
    (decision, tally)
}

/// How the action fares. The machine is asked what it would lose only if that makes a difference.
fn judge(scene: &Scene<'_>, at: usize, action: &Action, tally: &Tally) -> Passage {
    let mut asking = None;
    let in_doubt = on_worst_branch(scene, at, action, tally, scene.assumed, &mut asking);
    let Some((assessor, row)) = scene.assessor.as_ref().zip(asking) else { return in_doubt };
    let [recoverable, unrecoverable] = [Standing::Recoverable, Standing::Unrecoverable]
        .map(|standing| on_worst_branch(scene, at, action, tally, standing, &mut asking));
    let rows = &scene.table.rows;
    let upshot = |passage: &Passage| {
        let Ruling { verdict, row } = passage.rulings.decisive();
        let has_trace = |&&it: &&usize| rows[it].log || !rows[it].updates.is_empty();
        let traces: SmallVec<[usize; 2]> =
            passage.matched.iter().filter(has_trace).copied().collect();
        (verdict, row.filter(|_| verdict > Verdict::Pass), passage.granted, traces)
    };
    if upshot(&recoverable) == upshot(&in_doubt) && upshot(&unrecoverable) == upshot(&in_doubt) {
        return in_doubt;
    }
    let folders = scene.view(at, action, tally).folders;
    let members = row.build_output.as_deref();
    let is_build_output = |path: &str| members.is_some_and(|it| it.matches_path(path, folders));
    let loss = assessor.assess(scene.effects, at, &scene.call.workspace.root, &is_build_output);
    let passage = match loss.standing() {
        Standing::InDoubt => in_doubt,
        Standing::Recoverable => recoverable,
        Standing::Unrecoverable => unrecoverable,
    };
    Passage { loss: Some(Arc::new(loss)), ..passage }
}

/// How the action fares on the branch where it fares worst. `asking` is given the first row that
/// hangs on what it would lose.
fn on_worst_branch<'a>(
    scene: &'a Scene<'a>,
    at: usize,
    action: &'a Action,
    tally: &'a Tally,
    standing: Standing,
    asking: &mut Option<&'a Row>,
) -> Passage {
    let mut on = |head| {
        let mut view = scene.view(at, action, tally);
        (view.head, view.standing) = (head, standing);
        descend(scene, view, asking)
    };
    let heads = branch::heads(scene.effects, at, action);
    if let [only] = heads[..] {
        return on(only);
    }
    let mut worst = on(heads[0]);
    let strictness = |passage: &Passage| (passage.rulings.decisive().verdict, !passage.granted);
    for passage in heads.into_iter().skip(1).map(on) {
        if strictness(&passage) > strictness(&worst) {
            worst = passage;
        }
    }
    worst
}

/// The last match wins, and a quick one ends the descent.
fn descend<'a>(scene: &'a Scene<'a>, mut view: View<'a>, asking: &mut Option<&'a Row>) -> Passage {
    let action = view.action;
    let mut rulings = Rulings::new(action, scene.table);
    let mut matched = SmallVec::new();
    let mut excepted = Vec::new();
    let mut project_is_done = false;
    let mut next_candidate = scene.table.candidates(action, view.command);
    while let Some((number, row)) = next_candidate(view.first_tags()) {
        if row.untrusted && project_is_done {
            continue;
        }
        if asking.is_none() && view.hangs_on_loss(row) {
            *asking = Some(row);
        }
        if view.obstacle(row).is_some() {
            continue;
        }
        matched.push(number);
        let mut exceptions = row.exceptions.iter().map(|&it| (it, &scene.table.exceptions[it]));
        if asking.is_none() {
            *asking = exceptions.clone().map(|(_, it)| &it.row).find(|it| view.hangs_on_loss(it));
        }
        let exception = exceptions.rfind(|(_, exception)| view.is_excepted_by(&exception.row));
        view.tag(row);
        if let Some((place, exception)) = exception {
            excepted.push((number, place));
            rulings.note_milder(number, row, exception.to);
            continue;
        }
        rulings.note(number, row);
        if row.quick && !row.untrusted {
            break;
        }
        project_is_done |= row.quick;
    }
    let granting = rulings.decisive().row.map(|row| &scene.table.rows[row]).filter(|row| row.grant);
    let withheld = granting.and_then(|row| grant::withheld(&view, row));
    Passage {
        matched,
        excepted,
        rulings,
        granted: granting.is_some() && withheld.is_none(),
        withheld,
        standing: view.standing,
        loss: None,
        is_repeat: false,
    }
}
