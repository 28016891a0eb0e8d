//! just: recipes with their parameters and dependencies, in modules.

mod evaluate;
mod parse;
mod tokens;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::parse::{Module, NAMES, Recipe};
use super::job::{Job, Place};
use crate::{
    catalog::{self, Notation, Role},
    lower::{
        names::is_name,
        sink::{Scoped, notation_of},
    },
    path,
    text::Text,
};

struct Just<'m, 'j, 'a, 'r> {
    job: &'m mut Job<'j, 'a, 'r>,
    /// The folder that the command is given in.
    invoked_in: Text,
    /// The outermost justfile.
    root: Text,
    overrides: Vec<(Text, Text)>,
    /// The value of each variable that has been needed, by its module's file and its name.
    values: FxHashMap<(Text, Text), Text>,
    done: FxHashSet<(Text, Text, Vec<Text>)>,
}

#[derive(Clone)]
struct Scope<'s> {
    module: &'s Rc<Module>,
    place: Place,
    parameters: Vec<(Text, Text)>,
}

pub fn follow(job: &mut Job<'_, '_, '_>) -> Option<()> {
    let run = job.run;
    if run.has(Role::Module) {
        return job.sink.hand_on(run).map(drop);
    }
    let all = run.invocation.words;
    let set = all.windows(3).filter_map(|words| match words {
        [option, name, value] if option.text == "--set" => {
            Some((name.text.clone(), value.text.clone()))
        }
        _ => None,
    });
    let mut overrides: Vec<_> = set.collect();
    let mut words: Vec<_> = run.rest.iter().map(|word| word.text.clone()).collect();
    let settings =
        words.iter().map_while(|word| word.split_once('=').filter(|(name, _)| is_name(name)));
    let settings: Vec<_> = settings.map(|(name, value)| (name.into(), value.into())).collect();
    words.drain(..settings.len());
    overrides.extend(settings);
    overrides.iter().for_each(|(_, value)| job.give(value));
    let invoked_in = job.sink.cwd();
    // `just api/test` runs `test` in that folder.
    if let Some(first) = words.first_mut()
        && let Some((folder, name)) = first.clone().rsplit_once('/')
    {
        job.sink.change_folder(folder);
        *first = name.into();
        words.retain(|word| !word.is_empty());
    }
    let file = match run.value(Role::Input) {
        Some(name) => job.open(&name.text)?,
        None => job.nearest(NAMES)?,
    };
    let folder = run.value(Role::Target).map_or(file.folder(), |it| job.sink.resolve(&it.text));
    let module = Rc::new(Module::read(job, &file, folder));
    let (values, done) = Default::default();
    let mut just = Just { job, invoked_in, root: file.path, overrides, values, done };
    let mut words = words.as_slice();
    loop {
        let (module, recipe) = just.find(&module, &mut words)?;
        let is_open = recipe.parameters.iter().any(|parameter| parameter.is_variadic);
        let taken = if is_open { words.len() } else { recipe.parameters.len().min(words.len()) };
        let arguments = words.split_off(..taken)?;
        arguments.iter().for_each(|argument| just.job.give(argument));
        just.run_recipe(&module, &recipe, arguments);
        words.first()?;
    }
}

impl Just<'_, '_, '_, '_> {
    /// Takes the words that name a recipe: `test`, `db reset`, `db::reset`, or none for the default.
    fn find(
        &mut self,
        module: &Rc<Module>,
        words: &mut &[Text],
    ) -> Option<(Rc<Module>, Rc<Recipe>)> {
        let mut module = module.clone();
        while let Some(word) = words.split_off_first() {
            let word = module.aliases.get(word).unwrap_or(word).clone();
            for name in word.split("::") {
                match module.recipes.get(name) {
                    Some(recipe) => return Some((module.clone(), recipe.clone())),
                    None => module = Rc::new(module.submodule(self.job, name)?),
                }
            }
        }
        let default = module.default.clone()?;
        Some((module, default))
    }

    fn run_recipe(&mut self, module: &Rc<Module>, recipe: &Recipe, arguments: &[Text]) {
        let key = (module.file.clone(), recipe.name.clone(), arguments.to_vec());
        if !self.done.insert(key) || !self.job.enter() {
            return;
        }
        let mark = self.job.sink().scope.mark();
        self.job.sink.change_folder(&module.folder);
        let mut scope = Scope { module, place: recipe.place.clone(), parameters: Vec::new() };
        // Every variable is worked out before anything runs.
        for (name, variable) in &module.variables {
            let value = self.variable(name, &scope);
            if !self.job.pay(&value) {
                break;
            }
            if variable.is_exported || module.exports_all {
                self.job.export(name, &value);
            }
        }
        for (index, parameter) in recipe.parameters.iter().enumerate() {
            let value = match arguments.get(index..).filter(|given| !given.is_empty()) {
                Some(given) if parameter.is_variadic => given.join(" ").into(),
                Some([first, ..]) => first.clone(),
                _ if parameter.default.is_empty() => Text::default(),
                _ => self.evaluate(&parameter.default, &scope),
            };
            if parameter.is_exported || module.exports_all {
                self.job.export(&parameter.name, &value);
            }
            scope.parameters.push((parameter.name.clone(), value));
        }
        self.run_dependencies(recipe, false, &scope);
        self.run_body(recipe, &scope);
        self.run_dependencies(recipe, true, &scope);
        self.job.sink().scope.undo(mark);
        self.job.leave();
    }

    fn run_dependencies(&mut self, recipe: &Recipe, are_later: bool, scope: &Scope<'_>) {
        if self.job.sink.has_flag(self.job.run, "--no-deps") {
            return;
        }
        for dependency in recipe.dependencies.iter().filter(|it| it.is_later == are_later) {
            let arguments = self.evaluate_each(&dependency.arguments, scope);
            let mut name = std::slice::from_ref(&dependency.name);
            if let Some((module, recipe)) = self.find(scope.module, &mut name) {
                self.run_recipe(&module, &recipe, &arguments);
            }
        }
    }

    fn run_body(&mut self, recipe: &Recipe, scope: &Scope<'_>) {
        let (Some((first, start)), Some((last, _))) = (recipe.lines.first(), recipe.lines.last())
        else {
            return;
        };
        let folder = match recipe.attribute("no-cd") {
            Some(_) => self.invoked_in.clone(),
            None => path::resolve(
                &scope.module.folder,
                recipe.attribute("working-directory").unwrap_or("."),
            ),
        };
        let arguments: Vec<_> = scope.parameters.iter().map(|(_, value)| value.clone()).collect();
        let named = |program: &str| catalog::program(path::file_name(program))?.notation();
        let script = match recipe.attribute("script") {
            Some(program) => Some(named(program).unwrap_or(Notation::Shell)),
            None => start.starts_with("#!").then(|| notation_of(start)),
        };
        let mut commands: Vec<(_, String)> = Vec::new();
        let mut continues = false;
        let mut at_line = scope.clone();
        for (place, line) in &recipe.lines {
            at_line.place = place.clone();
            let line = self.fill(line, &at_line);
            match commands.last_mut().filter(|_| continues || script.is_some()) {
                Some((_, command)) => command.extend(["\n", &line]),
                None => commands.push((place.clone(), line.trim_start_matches(['@', '-']).into())),
            }
            continues = line.ends_with('\\');
        }
        let notation = script.or_else(|| named(&scope.module.shell)).unwrap_or(Notation::Shell);
        self.job.isolated(|job| {
            job.sink.change_folder(&folder);
            for (place, command) in commands {
                let place = if script.is_some() { first.through(last) } else { place };
                job.perform_as(&place, &command, notation, &arguments);
            }
        });
    }
}
