//! All the ways in which two policies can differ: in their rules, and in the actions that they see.

use std::time::Instant;

use super::{
    atom::Slot,
    finding::{Change, Comparison},
    language::Languages,
    model::{Model, Subject},
    search::{Goal, Search},
};
use crate::{
    action::Kind,
    call::{Call, Workspace},
    catalog::{Description, Place},
    limits, path,
    pattern::{Anchor, Pattern, Patterns},
    policy::Policy,
    table::Table,
    text::{DEEP, WILD, shell_quoted},
};

/// What `new` loosens and tightens of `old`, with `.` and `~` as in `workspace`.
pub fn compare(old: &Policy, new: &Policy, workspace: &Workspace) -> Comparison {
    if let Some(source) =
        [old, new].iter().flat_map(|it| &it.compiled.sources).find(|it| it.is_secret())
    {
        let undecided =
            vec![format!("{} holds credentials, which a witness would show", source.name)];
        return Comparison { undecided, ..Comparison::default() };
    }
    let languages = &mut Languages::default();
    let mut between = |strict, mild| {
        let (due, found, undecided) = (Instant::now() + limits::DIFF_TIME, Vec::new(), Vec::new());
        let mut search = Search { strict, mild, workspace, due, languages, found, undecided };
        Kind::ALL.into_iter().for_each(|kind| search.of_kind(kind));
        for kind in [Kind::Read, Kind::Write, Kind::Delete] {
            search.lost_guards(kind);
        }
        search.lost_knowledge();
        // The shortest call is the easiest to take in.
        search.found.sort_by_cached_key(|change| change.witness.call.to_string().len());
        (search.found, search.undecided)
    };
    let (loosened, undecided) = between(old, new);
    let reversed = |mut change: Change| {
        change.patterns.iter_mut().for_each(|member| member.is_new ^= true);
        Change { old: change.new, new: change.old, ..change }
    };
    Comparison {
        loosened,
        undecided,
        tightened: between(new, old).0.into_iter().map(reversed).collect(),
    }
}

impl Search<'_> {
    /// A path that a rule names is also judged when a folder around it, or a wildcard, is acted on.
    /// So a rule can matter although it never decides.
    fn lost_guards(&mut self, kind: Kind) {
        let [strict, mild] = self.tables();
        let mut lost: Vec<_> = strict
            .guards(kind)
            .filter(|old| mild.guards(kind).all(|new| new.text != old.text))
            .collect();
        lost.sort_by_key(|pattern| &pattern.text);
        // Where a verdict has changed, the rule that named the path has been reported.
        let is_reported = self.found.iter().any(|change| change.action.starts_with(kind.name()));
        for guard in lost.into_iter().filter(|_| !is_reported) {
            for (path, is_deep) in self.ways_around(guard) {
                self.probe(kind, guard, &path, is_deep);
            }
        }
    }

    /// Each folder above what `guard` names, and its path with a wildcard for each name in turn.
    fn ways_around(&self, guard: &Pattern) -> Vec<(String, bool)> {
        let named = match guard.anchor() {
            Anchor::Anywhere => {
                Some(path::resolve(&self.workspace.root, &guard.text.replace(['*', '?'], "a")))
            }
            _ => guard.named_below("/", self.folders()).map(|(path, _)| path),
        };
        let named = named.unwrap_or_default().replace([DEEP, WILD], "a");
        let names: Vec<_> = named.split('/').collect();
        let ways = (1..names.len()).rev().flat_map(|at| {
            let start: String =
                names[at].chars().take(usize::from(names[at].starts_with('.')) + 1).collect();
            let wild = |name: &str| [&names[..at], &[name], &names[at + 1..]].concat().join("/");
            let above = if at == 1 { "/".to_owned() } else { names[..at].join("/") };
            [
                (above, true),
                (wild(&format!("{start}{WILD}")), false),
                (wild(&WILD.to_string()), false),
            ]
        });
        ways.collect()
    }

    fn probe(&mut self, kind: Kind, guard: &Pattern, path: &str, is_deep: bool) {
        let program = match (kind, is_deep) {
            (Kind::Read, true) => "grep -r a",
            (Kind::Read, false) => "cat",
            (Kind::Write, true) => "chmod -R 700",
            (Kind::Write, false) => "touch",
            (_, true) => "rm -r",
            (_, false) => "rm",
        };
        let spelt = shell_quoted(path).replace(WILD, "'*'");
        let call = Call::shell(format!("{program} {spelt}"), self.workspace);
        let [strict, mild] = [self.strict, self.mild].map(|policy| {
            let decision = policy.decide(&call);
            let own = decision.actions().iter().filter(|it| it.kind() == kind).map(|it| it.found());
            own.map(|it| (it.subject.clone(), it.recursive)).collect::<Vec<_>>()
        });
        if strict.iter().all(|action| mild.contains(action)) {
            return;
        }
        let (model, tables) = (&mut Model::new(self.folders(), self.due), self.tables());
        let subject = Subject { kind, slot: Slot::Own, pinned: Some((path, is_deep)) };
        let [strict, mild] = [(tables[0], strict), (tables[1], mild)].map(|(table, actions)| {
            let each = actions.iter().map(|(path, is_deep)| {
                model.judge(table, Subject { pinned: Some((path, *is_deep)), ..subject }).at_least
            });
            let each: Vec<_> = each.collect();
            model.strictest(&each)
        });
        let (is_milder, (shows, _)) =
            (model.is_stricter(strict, mild), self.company(model, subject, strict));
        let doubt = |_| {
            format!(
                "no rule names {guard} any more, so to {} a folder around it may be judged more mildly",
                kind.name()
            )
        };
        let holds = model.circuit.all([is_milder, shows]);
        self.pursue(model, &Goal { subject, holds, deciders: [&[], &[]], doubt: &doubt });
    }

    /// What a policy says of programs and of build output changes which actions there are, and what they lose.
    fn lost_knowledge(&mut self) {
        let [strict, mild] = [self.strict, self.mild]
            .map(|it| it.compiled.described.iter().flat_map(lines_of).collect::<Vec<_>>());
        for (target, _) in strict.iter().filter(|line| !mild.contains(line)) {
            self.doubt(format!(
                "the description of {target} has changed, so its calls may have fewer actions"
            ));
        }
        let has_counters = self.tables().iter().all(|table| !table.counters.is_empty());
        for (target, _) in mild.iter().filter(|line| has_counters && !strict.contains(line)) {
            self.doubt(format!(
                "the description of {target} is new, and its actions may move a counter"
            ));
        }
        let [strict, mild] = self.tables().map(build_output);
        if self.found.is_empty()
            && !strict.is_empty()
            && mild
                .iter()
                .any(|list| strict.iter().all(|old| list.iter().any(|it| !old.contains(it))))
        {
            self.doubt("<std.build-output> has grown, so more may count as recoverable".into());
        }
    }
}

/// Each of a description's targets with each of its lines, as text.
fn lines_of(description: &Description) -> Vec<(String, String)> {
    let place = |place: &Place| match place {
        Place::Flag(names) | Place::Skipped(names) => {
            format!("{} {:?}", matches!(place, Place::Flag(_)), spelt(names))
        }
        other => format!("{other:?}"),
    };
    // An option that takes a value changes what each line's operands are.
    let options = description
        .effects
        .iter()
        .filter(|it| matches!(it.place, Place::Flag(_) | Place::Skipped(_)));
    let options: Vec<_> = options.map(|it| place(&it.place)).collect();
    let lines = description.effects.iter().map(|it| {
        format!("{} {:?} {} {options:?}", description.is_tool, it.kind, place(&it.place))
    });
    lines
        .flat_map(|line| {
            spelt(&description.target).into_iter().map(move |target| (target, line.clone()))
        })
        .collect()
}

fn build_output(table: &Table) -> Vec<Vec<String>> {
    let mut lists: Vec<_> =
        table.all_rows().filter_map(|row| row.build_output.as_deref()).map(spelt).collect();
    lists.dedup();
    lists
}

fn spelt(patterns: &Patterns) -> Vec<String> {
    patterns.iter().map(Pattern::to_string).collect()
}
