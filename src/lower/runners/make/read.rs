//! Reading a makefile: conditionals, includes, variables and rules.

use std::{ops::Range, rc::Rc};

use super::{
    Make, Rule, Variable,
    syntax::{self, Assignment, first_word},
};
use crate::{
    limits,
    lower::runners::job::{File, Place},
    path,
    text::{Text, UNKNOWN},
};

/// An open conditional.
struct Branch {
    is_read: bool,
    /// This branch or an earlier one is taken, or the whole conditional is skipped.
    is_settled: bool,
}

impl Make<'_, '_, '_, '_> {
    pub(super) fn read_file(&mut self, file: &File) {
        if self.reading.contains(&file.path) {
            return;
        }
        let cwd = self.job.sink.cwd();
        let name =
            path::below(&cwd, &file.path).map_or(&*file.path, |it| it.trim_start_matches('/'));
        let list = format!("{} {name}", self.expand("$(MAKEFILE_LIST)"));
        self.set("MAKEFILE_LIST", &list);
        self.reading.push(file.path.clone());
        self.read(&file.text, &|range| file.place(range));
        self.reading.pop();
    }

    pub(super) fn read(&mut self, text: &str, place_of: &dyn Fn(Range<usize>) -> Place) {
        if !self.job.pay(text) || !self.job.enter() {
            return;
        }
        let mut branches: Vec<Branch> = Vec::new();
        // The recipe that lines with a tab belong to.
        let mut recipe = None;
        let mut lines = syntax::logical_lines(text).into_iter();
        while let Some((range, line)) = lines.next().filter(|_| self.job.sink.take_step()) {
            self.place = place_of(range);
            let is_read = branches.last().is_none_or(|branch| branch.is_read);
            let prefix = self.variables.get(".RECIPEPREFIX").and_then(|it| it.value.chars().next());
            if let (Some(command), Some(index)) =
                (line.strip_prefix(prefix.unwrap_or('\t')), recipe)
            {
                if is_read {
                    self.add_command(index, command);
                }
                continue;
            }
            let whole = syntax::joined(&line);
            let line = syntax::without_comment(&whole);
            if line.trim().is_empty() || self.conditional(&line, &mut branches) {
                continue;
            }
            let (bare, is_exported, is_override) = syntax::without_modifiers(&line);
            if let ("define", head) = first_word(bare)
                && !head.starts_with(['=', ':'])
            {
                let value = &definition(&mut lines);
                let plain =
                    Assignment { name: head.trim(), operator: "", value, is_override, is_exported };
                let Assignment { name, operator, .. } = syntax::assignment(head).unwrap_or(plain);
                if is_read {
                    self.assign(&Assignment { name, operator, ..plain });
                }
            } else if is_read {
                recipe = self.statement(&line, &whole);
            }
        }
        self.job.leave();
    }

    fn add_command(&mut self, recipe: usize, command: &str) {
        if let Some(recipe) = self.recipes.get_mut(recipe) {
            recipe.push((self.place.clone(), command.replace("\n\t", "\n").into()));
        }
    }

    /// Follows `line` if it is part of a conditional.
    fn conditional(&mut self, line: &str, branches: &mut Vec<Branch>) -> bool {
        match first_word(line) {
            ("ifeq" | "ifneq" | "ifdef" | "ifndef", _) => {
                let is_skipped = branches.last().is_some_and(|outer| !outer.is_read);
                let is_read = !is_skipped && self.test(line);
                branches.push(Branch { is_read, is_settled: is_read || is_skipped });
            }
            ("else", test) => {
                if let Some(branch) = branches.last_mut() {
                    branch.is_read = !branch.is_settled && (test.is_empty() || self.test(test));
                    branch.is_settled |= branch.is_read;
                }
            }
            ("endif", _) => drop(branches.pop()),
            _ => return false,
        }
        true
    }

    fn test(&mut self, line: &str) -> bool {
        let (word, rest) = first_word(line);
        let holds = match syntax::compared(rest).filter(|_| word.ends_with("eq")) {
            Some((left, right)) => {
                let (left, right) = (self.expand(left), self.expand(right));
                self.job.is_same(&left, &right)
            }
            None => {
                let name = self.expand(rest);
                self.lookup(name.trim()).is_some_and(|variable| !variable.value.is_empty())
            }
        };
        holds != word.starts_with("ifn")
    }

    /// Reads a line, which with its comment is `whole`. A rule gives the index of its recipe.
    fn statement(&mut self, line: &str, whole: &str) -> Option<usize> {
        if let Some(assignment) = syntax::assignment(line) {
            self.assign(&assignment);
            return None;
        }
        match first_word(line) {
            ("include" | "-include" | "sinclude", names) => self.include(names),
            ("export", "") => self.exports_all = true,
            ("export", names) if !names.starts_with(':') => {
                let names = self.expand(names);
                self.exported.extend(names.split_whitespace().map(Text::from));
            }
            ("undefine", name) => drop(self.variables.remove(name.trim())),
            ("unexport" | "vpath", _) => {}
            _ if syntax::split(line, ':').is_some() => return self.rule(line, whole),
            // `$(eval ...)`, `$(info ...)` or a variable that holds a rule.
            _ => {
                let expanded = self.expand(line);
                return self.rule(&expanded.replace('$', "$$"), "");
            }
        }
        None
    }

    fn include(&mut self, names: &str) {
        for name in self.expand(names).split_whitespace() {
            // Its values are secrets, which a refusal would quote. A `.d` file only lists headers.
            if path::file_name(name).contains(".env") || name.ends_with(".d") {
                continue;
            }
            let names = if name.contains('*') { self.wildcard(name) } else { vec![name.into()] };
            for name in names {
                if let Some(file) = self.job.open(&name) {
                    self.read_file(&file);
                }
            }
        }
    }

    pub(super) fn assign(&mut self, assignment: &Assignment<'_>) {
        let Assignment { operator, value, is_override, .. } = *assignment;
        let name = Text::from(self.expand(assignment.name).trim());
        if assignment.is_exported {
            self.exported.push(name.clone());
        }
        let old = match operator {
            "?" | "+" => self.lookup(&name),
            _ => self.variables.get(&name).cloned(),
        };
        let (value, is_recursive): (Rc<str>, _) = match (operator, old) {
            (_, Some(old)) if old.is_fixed && !is_override => return,
            ("?", Some(_)) => return,
            ("+", Some(old)) if !old.value.is_empty() => {
                let more = if old.is_recursive { value.into() } else { self.expand(value) };
                (format!("{} {more}", old.value).into(), old.is_recursive)
            }
            ("!", _) => {
                let command = self.expand(value);
                (self.job.capture(&self.place, &command).as_str().into(), false)
            }
            (":" | "::" | ":::", _) => (self.expand(value).into(), false),
            _ => (value.into(), true),
        };
        if self.job.pay(&value) {
            self.variables.insert(name, Variable { value, is_recursive, is_fixed: is_override });
        }
    }

    fn rule(&mut self, line: &str, whole: &str) -> Option<usize> {
        let (targets, rest) = syntax::split(line, ':')?;
        let (is_double, rest) = rest.strip_prefix(':').map_or((false, rest), |rest| (true, rest));
        let targets = self.expand(targets.trim_end_matches('&'));
        let targets = targets.split_whitespace().map(|it| it.trim_start_matches("./"));
        if syntax::assignment(rest).is_some_and(|it| !it.name.contains(';')) {
            for target in targets {
                if !self.job.pay(rest) {
                    break;
                }
                self.rule_for(target, false).settings.push(rest.into());
            }
            return None;
        }
        let index = self.recipes.len();
        self.recipes.push(Vec::new());
        let listed = syntax::split(rest, ';').map(|(listed, _)| listed);
        if let (Some(_), Some((_, command))) = (listed, syntax::split(whole, ';')) {
            self.add_command(index, command);
        }
        let listed = self.expand(listed.unwrap_or(rest));
        let (pattern, listed) = listed.split_once(':').unwrap_or(("", &listed));
        let listed = listed.split_whitespace().filter(|word| *word != "|");
        let listed: Vec<_> = listed.map(|word| word.trim_start_matches("./")).collect();
        let long_words: usize = listed.iter().map(|word| word.len() / limits::STEP_BYTES).sum();
        for target in targets.filter(|target| !target.contains(UNKNOWN)) {
            let stem = syntax::stem(pattern.trim(), target);
            let stems = listed.len().saturating_mul(stem.map_or(0, str::len)) / limits::STEP_BYTES;
            if !self.job.sink.spend(1 + listed.len() / 8 + long_words + stems) {
                break;
            }
            match target {
                ".PHONY" => self.phony.extend(listed.iter().copied().map(Text::from)),
                ".EXPORT_ALL_VARIABLES" => self.exports_all = true,
                _ => {}
            }
            let is_special =
                target.starts_with('.') && !target.contains('/') || target.contains('%');
            if !is_special
                && self.variables.get(".DEFAULT_GOAL").is_none_or(|it| it.value.is_empty())
            {
                self.set(".DEFAULT_GOAL", target);
            }
            let rule = self.rule_for(target, true);
            let filled =
                |word: &&str| stem.map_or(Text::from(*word), |it| word.replacen('%', it, 1).into());
            rule.prerequisites.extend(listed.iter().map(filled));
            rule.recipes.push(index);
            rule.is_double = is_double;
            rule.stem = stem.unwrap_or_default().into();
        }
        Some(index)
    }

    /// Each pattern rule stands alone, while those for one target add up.
    fn rule_for(&mut self, target: &str, may_be_pattern: bool) -> &mut Rule {
        if may_be_pattern && target.contains('%') {
            return &mut self.patterns.push_mut((target.into(), Rule::default())).1;
        }
        self.rules.entry(target.into()).or_default()
    }
}

/// The lines of a `define`, up to its `endef`.
fn definition(lines: &mut impl Iterator<Item = (Range<usize>, String)>) -> String {
    let mut depth = 1_usize;
    let body = lines.map(|(_, line)| line).take_while(|line| {
        match first_word(line).0 {
            "define" if !line.starts_with('\t') => depth += 1,
            "endef" => depth -= 1,
            _ => {}
        }
        depth > 0
    });
    body.collect::<Vec<_>>().join("\n")
}
