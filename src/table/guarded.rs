//! The paths that rules object to, so that `rm -rf src` is also judged as deleting `src/runtime`.

use rustc_hash::FxHashMap;

use super::{Check, Keyed, Kinds, Table, ruleset::GuardedPath};
use crate::{
    action::{BRANCH_FACT, Kind},
    diagnostic::Span,
    pattern::{Anchor, Folders, Pattern, glob_matches},
    text::Text,
    verdict::Verdict,
};

impl Table {
    /// The guarded paths below `folder`, each with whether the whole tree under it is guarded.
    pub fn guarded_below(
        &self,
        kind: Kind,
        folder: &str,
        folders: Folders<'_>,
    ) -> Vec<(Text, bool)> {
        let mut paths: Vec<_> =
            self.guards(kind).filter_map(|pattern| pattern.named_below(folder, folders)).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// The exact file names, guarded in any folder, that `glob` matches.
    pub fn guarded_names(&self, kind: Kind, glob: &str) -> Vec<Text> {
        let patterns = self.guards(kind).filter(|pattern| pattern.anchor() == Anchor::Anywhere);
        let names =
            patterns.filter(|name| name.is_plain(&name.text) && glob_matches(glob, &name.text));
        names.map(|name| name.text.clone()).collect()
    }

    /// Whether a file called `name` is guarded in any folder.
    pub fn guards_name(&self, kind: Kind, name: &str) -> bool {
        self.guards(kind)
            .any(|pattern| pattern.anchor() == Anchor::Anywhere && pattern.matches(name))
    }

    /// The numbers of the conditions on the path of an action of `kind` that `path` meets.
    pub fn conditions_met(&self, kind: Kind, path: &str, folders: Folders<'_>) -> Vec<usize> {
        let rows = self.all_rows().filter(|row| row.kinds.contains(kind));
        let checks = rows.flat_map(|row| self.conditions_of(row));
        let patterns = checks.filter_map(|condition| condition.check.path_patterns()).enumerate();
        patterns.filter(|(_, it)| it.matches_path(path, folders)).map(|(at, _)| at).collect()
    }

    pub fn asks_for_branch(&self) -> bool {
        *self.asks_for_branch.get_or_init(|| {
            self.conditions.iter().any(|condition| {
                matches!(&condition.check, Check::Keyed(Keyed::Fact, key, _) if key.matches(BRANCH_FACT))
            })
        })
    }

    pub fn guards(&self, kind: Kind) -> impl Iterator<Item = &Pattern> {
        let guards = self.guarded.get_or_init(|| self.find_guards()).iter();
        guards.filter(move |guard| guard.kinds.contains(kind)).map(|guard| &guard.pattern)
    }

    /// A `warn` counts, or its trial would not show all that it will block.
    fn find_guards(&self) -> Vec<GuardedPath> {
        // Backwards, so that a tag is known to lead to a refusal by the time that its rule is met.
        let mut refused_tags = vec![Kinds::default(); self.tags.len()];
        let mut guards: FxHashMap<(Span, &str), GuardedPath> = FxHashMap::default();
        for row in self.rows.iter().rev() {
            let by_verdict =
                if row.verdict > Some(Verdict::Pass) { Kinds::ALL } else { Kinds::default() };
            let refused = row.tags.iter().map(|&tag| refused_tags[tag]).fold(by_verdict, Kinds::or);
            let kinds = refused.and(row.kinds).and(Kinds::PATHS);
            for check in self.required_by(row).filter(|_| !kinds.is_empty()) {
                if let Check::Tagged(tag) = *check {
                    refused_tags[tag] = refused_tags[tag].or(kinds);
                }
                let patterns =
                    check.path_patterns().into_iter().flat_map(|patterns| patterns.iter());
                for pattern in patterns.filter(|pattern| !pattern.is_regex()) {
                    let new = || GuardedPath { kinds, pattern: pattern.clone() };
                    let guard = guards.entry((pattern.span, &pattern.text)).or_insert_with(new);
                    guard.kinds = guard.kinds.or(kinds);
                }
            }
        }
        guards.into_values().collect()
    }
}
