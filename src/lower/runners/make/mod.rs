//! GNU make: reads the makefiles as make would, and then brings the goals up to date.

mod expand;
mod functions;
mod goals;
mod read;
mod syntax;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::job::{Job, Place};
use crate::{
    catalog::Role,
    text::{Text, shell_quoted},
};

#[derive(Clone, Default)]
struct Variable {
    value: Rc<str>,
    /// It is expanded each time that it is used.
    is_recursive: bool,
    /// The command line or `override` has set it, so a plain assignment leaves it alone.
    is_fixed: bool,
}

#[derive(Clone, Default)]
struct Rule {
    prerequisites: Vec<Text>,
    /// An index into [`Make::recipes`] for each rule that names the target.
    recipes: Vec<usize>,
    /// Every one of its recipes runs, as after `::`, not only the last.
    is_double: bool,
    /// What `%` stood for, in a static pattern rule.
    stem: Text,
    /// The assignments that hold for this target and its prerequisites.
    settings: Vec<String>,
}

struct Make<'m, 'j, 'a, 'r> {
    job: &'m mut Job<'j, 'a, 'r>,
    /// The line that is being read or run.
    place: Place,
    variables: FxHashMap<Text, Variable>,
    /// The recursive variables that are being expanded.
    expanding: Vec<Text>,
    exported: Vec<Text>,
    exports_all: bool,
    rules: FxHashMap<Text, Rule>,
    patterns: Vec<(Text, Rule)>,
    recipes: Vec<Vec<(Place, Rc<str>)>>,
    phony: FxHashSet<Text>,
    /// The makefiles that are being read.
    reading: Vec<Text>,
    /// Whether each target that has been looked at is made anew.
    visited: FxHashMap<Text, bool>,
    /// How often each pattern rule has been used.
    uses: FxHashMap<usize, usize>,
}

pub fn follow(job: &mut Job<'_, '_, '_>) -> Option<()> {
    let run = job.run;
    let named: Vec<_> = run.values(Role::Input).filter_map(|name| job.open(&name.text)).collect();
    let files = match run.has(Role::Input) {
        true => named,
        false => vec![job.first_in(".", &["GNUmakefile", "makefile", "Makefile"])?],
    };
    // The number in `-j 4` is a word of its own.
    let words = run.texts().filter(|word| word.parse::<usize>().is_err());
    let (overrides, goals): (Vec<_>, Vec<_>) = words.partition(|word| word.contains('='));
    let mut make = Make {
        place: files.first()?.place(0..0),
        job,
        variables: FxHashMap::default(),
        expanding: Vec::new(),
        exported: Vec::new(),
        exports_all: false,
        rules: FxHashMap::default(),
        patterns: Vec::new(),
        recipes: Vec::new(),
        phony: FxHashSet::default(),
        reading: Vec::new(),
        visited: FxHashMap::default(),
        uses: FxHashMap::default(),
    };
    make.start(&overrides, &goals);
    for file in &files {
        make.read_file(file);
    }
    let default = make.expand("$(.DEFAULT_GOAL)");
    let goals = if goals.is_empty() { default.split_whitespace().collect() } else { goals };
    make.make_goals(&goals);
    Some(())
}

impl Make<'_, '_, '_, '_> {
    /// Sets the variables that there are before any makefile is read.
    fn start(&mut self, overrides: &[&str], goals: &[&str]) {
        // A make that this one starts is given the same overrides.
        let handed_on = overrides.iter().map(|word| format!(" {}", shell_quoted(word)));
        let (again, cwd) =
            (handed_on.fold("make".to_owned(), |all, it| all + &it), self.job.sink.cwd());
        let own = [("MAKE", &*again), ("CURDIR", &cwd), ("MAKECMDGOALS", &goals.join(" "))];
        let usual = [
            ("AR", "ar"),
            ("AS", "as"),
            ("CC", "cc"),
            ("CPP", "cc -E"),
            ("CXX", "g++"),
            ("FC", "f77"),
            ("LD", "ld"),
            ("LEX", "lex"),
            ("MAKELEVEL", "0"),
            ("MAKE_VERSION", "4.4"),
            ("RM", "rm -f"),
            ("SHELL", "/bin/sh"),
            ("YACC", "yacc"),
        ];
        for (name, value) in own.into_iter().chain(usual) {
            self.set(name, value);
        }
        for setting in overrides.iter().filter_map(|word| syntax::assignment(word)) {
            self.job.give(setting.value);
            self.assign(&syntax::Assignment { is_override: true, is_exported: true, ..setting });
        }
    }

    fn set(&mut self, name: &str, value: &str) -> Option<Variable> {
        self.variables.insert(name.into(), Variable { value: value.into(), ..Variable::default() })
    }

    fn restore(&mut self, saved: Vec<(Text, Option<Variable>)>) {
        for (name, variable) in saved.into_iter().rev() {
            match variable {
                Some(variable) => drop(self.variables.insert(name, variable)),
                None => drop(self.variables.remove(&name)),
            }
        }
    }

    /// Runs `work` with each of `values` set.
    fn with<T>(&mut self, values: &[(&str, &str)], work: impl FnOnce(&mut Self) -> T) -> T {
        let saved = values.iter().map(|(name, value)| (Text::from(*name), self.set(name, value)));
        let saved = saved.collect();
        let result = work(self);
        self.restore(saved);
        result
    }
}
