//! Which recipes run to bring the goals up to date, and in what order.

use std::rc::Rc;

use super::{Make, Rule, syntax};
use crate::{
    limits,
    lower::{names::is_name, runners::job::Place, sink::Scoped},
    text::{Text, UNKNOWN},
};

impl Make<'_, '_, '_, '_> {
    pub(super) fn make_goals(&mut self, goals: &[&str]) {
        if self.exports_all {
            let is_inert = |value: &str| !value.contains("$(shell") && !value.contains("$(eval");
            let all =
                self.variables.iter().filter(|(_, it)| !it.is_recursive || is_inert(&it.value));
            self.exported.extend(all.map(|(name, _)| name.clone()));
        }
        self.export();
        for goal in goals {
            self.update(goal.trim_start_matches("./"), true);
        }
    }

    /// Puts the variables that have been marked since the last time in the environment.
    fn export(&mut self) {
        for name in std::mem::take(&mut self.exported).into_iter().filter(|name| is_name(name)) {
            let Some(value) = self.value(&name) else { continue };
            if !self.job.pay(&value) {
                return;
            }
            self.job.export(&name, &value);
        }
    }

    /// Makes `target`, and says whether it was made anew.
    fn update(&mut self, target: &str, is_goal: bool) -> bool {
        if let Some(is_remade) = self.visited.get(target) {
            return *is_remade;
        }
        self.visited.insert(target.into(), false);
        let Some(rule) = self.rule_to_make(target, is_goal) else { return false };
        if !self.job.enter() {
            return false;
        }
        let mark = self.job.sink().scope.mark();
        let mut saved = Vec::new();
        for setting in rule.settings.iter().filter_map(|line| syntax::assignment(line)) {
            saved.push((setting.name.into(), self.variables.get(setting.name).cloned()));
            self.assign(&setting);
        }
        self.export();
        // Times are not known. A file that is there is taken to be fresh, unless it was asked for.
        let mut is_remade = is_goal && !rule.prerequisites.is_empty();
        for prerequisite in &rule.prerequisites {
            is_remade |= self.update(prerequisite, false);
        }
        is_remade = is_remade || self.phony.contains(target) || !self.is_there(target);
        if is_remade {
            self.cook(target, &rule);
        }
        self.restore(saved);
        self.job.sink().scope.undo(mark);
        self.job.leave();
        self.visited.insert(target.into(), is_remade);
        is_remade
    }

    fn is_there(&mut self, target: &str) -> bool {
        let (sink, run) = (&mut *self.job.sink, self.job.run);
        let path = sink.resolve(target);
        !sink.has_flag(run, "-B") && sink.spend(limits::HOST_STEPS) && sink.disk.kind(&path).is_ok()
    }

    fn has_recipe(&self, rule: &Rule) -> bool {
        rule.recipes.iter().any(|index| self.recipes.get(*index).is_some_and(|it| !it.is_empty()))
    }

    /// The rule for `target`, with the recipe of a pattern rule if it has none of its own.
    fn rule_to_make(&mut self, target: &str, is_goal: bool) -> Option<Rule> {
        let own = self.rules.get(target).cloned();
        if own.as_ref().is_some_and(|rule| self.has_recipe(rule) || self.phony.contains(target))
            || target.contains(UNKNOWN)
            || !self.job.sink.spend(self.patterns.len() / 16)
        {
            return own;
        }
        let matching = self.patterns.iter().enumerate().filter_map(|(index, (pattern, rule))| {
            let stem = syntax::stem(pattern, target).filter(|stem| !stem.is_empty())?;
            let is_spent = self.uses.get(&index).is_some_and(|uses| *uses >= limits::REPEATS);
            let fits = self.has_recipe(rule) && (is_goal || pattern != "%") && !is_spent;
            fits.then(|| (stem, index, rule.clone()))
        });
        let mut matching: Vec<_> = matching.collect();
        matching.sort_by_key(|(stem, ..)| stem.len());
        for (stem, index, pattern) in matching {
            if !self.job.pay_bytes(pattern.prerequisites.len().saturating_mul(stem.len())) {
                break;
            }
            let filled =
                pattern.prerequisites.iter().map(|it| Text::from(it.replacen('%', stem, 1)));
            let mut prerequisites: Vec<_> = filled.collect();
            let is_made = |this: &Self, name: &str| {
                let is_pattern = |it: &Text| it != "%" && syntax::stem(it, name).is_some();
                this.rules.contains_key(name)
                    || this.phony.contains(name)
                    || this.patterns.iter().any(|(it, _)| is_pattern(it))
            };
            if prerequisites.iter().all(|name| is_made(self, name) || self.is_there(name)) {
                *self.uses.entry(index).or_default() += 1;
                let own = own.unwrap_or_default();
                prerequisites.extend(own.prerequisites);
                return Some(Rule {
                    prerequisites,
                    stem: stem.into(),
                    settings: own.settings,
                    ..pattern
                });
            }
        }
        own.or_else(|| self.rules.get(".DEFAULT").filter(|_| is_goal).cloned())
    }

    fn cook(&mut self, target: &str, rule: &Rule) {
        let recipes = rule.recipes.iter().filter_map(|index| self.recipes.get(*index));
        let mut recipes: Vec<_> = recipes.filter(|recipe| !recipe.is_empty()).cloned().collect();
        let recipes =
            recipes.split_off(if rule.is_double { 0 } else { recipes.len().saturating_sub(1) });
        let (all, first) = (rule.prerequisites.join(" "), rule.prerequisites.first());
        let first = first.map_or("", Text::as_str);
        let automatic =
            [("@", target), ("<", first), ("^", &all), ("+", &all), ("?", &all), ("*", &rule.stem)];
        self.with(&automatic, |this| recipes.iter().for_each(|recipe| this.run_recipe(recipe)));
    }

    fn run_recipe(&mut self, recipe: &[(Place, Rc<str>)]) {
        let is_one_shell = self.rules.contains_key(".ONESHELL");
        let mut script = String::new();
        for (place, line) in recipe {
            self.place = place.clone();
            // A variable that was made with `define` may hold several commands.
            for (_, command) in syntax::logical_lines(&self.expand(line)) {
                let command = command.trim_start_matches(['@', '-', '+', ' ', '\t']);
                match is_one_shell {
                    true => script.extend([command, "\n"]),
                    false => self.job.perform(place, command),
                }
            }
        }
        if let (true, Some((first, _)), Some((last, _))) =
            (is_one_shell, recipe.first(), recipe.last())
        {
            self.job.perform(&first.through(last), &script);
        }
    }
}
