//! A justfile, with what it imports, to its settings, variables and recipes.

use std::{collections::BTreeMap, rc::Rc};

use compact_str::format_compact;
use rustc_hash::FxHashMap;

use super::tokens::{Token, eat, inside, take_line, take_term};
use crate::{
    lower::runners::job::{File, Job, Place, lines_of},
    path,
    text::Text,
};

pub const NAMES: &[&str] = &["justfile", "Justfile", ".justfile", "JUSTFILE"];

#[derive(Default)]
pub struct Module {
    pub file: Text,
    /// Where its recipes run.
    pub folder: Text,
    pub shell: Text,
    pub exports_all: bool,
    pub variables: BTreeMap<Text, Variable>,
    pub recipes: FxHashMap<Text, Rc<Recipe>>,
    pub default: Option<Rc<Recipe>>,
    pub aliases: FxHashMap<Text, Text>,
    /// The file or folder of each submodule.
    modules: FxHashMap<Text, Text>,
    imported: Vec<Text>,
}

pub struct Variable {
    pub value: Vec<Token>,
    pub is_exported: bool,
    pub place: Place,
}

#[derive(Default)]
pub struct Recipe {
    pub name: Text,
    pub place: Place,
    /// Each with its first argument.
    attributes: Vec<(Text, Text)>,
    pub parameters: Vec<Parameter>,
    pub dependencies: Vec<Dependency>,
    pub lines: Vec<(Place, String)>,
}

pub struct Parameter {
    pub name: Text,
    pub default: Vec<Token>,
    pub is_variadic: bool,
    pub is_exported: bool,
}

pub struct Dependency {
    pub name: Text,
    pub arguments: Vec<Token>,
    /// It stands after `&&`, and so runs after the recipe.
    pub is_later: bool,
}

impl Module {
    pub fn read(job: &mut Job<'_, '_, '_>, file: &File, folder: Text) -> Self {
        let mut module = Self { file: file.path.clone(), folder, ..Self::default() };
        module.import(job, file);
        module
    }

    pub fn submodule(&self, job: &mut Job<'_, '_, '_>, name: &str) -> Option<Self> {
        let path = self.modules.get(name)?;
        let file = job
            .open(&format_compact!("{path}.just"))
            .or_else(|| job.first_in(path, &["mod.just"]))
            .or_else(|| job.first_in(path, NAMES))
            .or_else(|| job.open(path))?;
        Some(Self::read(job, &file, file.folder()))
    }

    fn import(&mut self, job: &mut Job<'_, '_, '_>, file: &File) {
        if self.imported.contains(&file.path) || !job.pay(&file.text) || !job.enter() {
            return;
        }
        self.imported.push(file.path.clone());
        let (mut rest, mut attributes) = (&*file.text, Vec::new());
        let offset = |rest: &str| file.text.len() - rest.len();
        while !rest.is_empty() {
            let start = offset(rest);
            let tokens = take_line(&mut rest);
            let place = file.place(start..offset(rest));
            rest = rest.get(1..).unwrap_or_default();
            if !job.sink.spend(1 + tokens.len() / 4) {
                break;
            }
            if tokens.first().is_some_and(|first| first.word() == "[") {
                attributes.extend(attributes_in(&tokens));
            } else if !tokens.is_empty() {
                let attributes = std::mem::take(&mut attributes);
                if self.item(job, file, &tokens, &place).is_none() {
                    let lines = take_body(&mut rest, file);
                    self.add(
                        Recipe { place, attributes, lines, ..header(&tokens) },
                        file.path != self.file,
                    );
                }
            }
        }
        job.leave();
    }

    /// Reads anything but a recipe.
    fn item(
        &mut self,
        job: &mut Job<'_, '_, '_>,
        file: &File,
        tokens: &[Token],
        place: &Place,
    ) -> Option<()> {
        let words: Vec<_> = tokens.iter().map(Token::word).collect();
        let literal = tokens.iter().find_map(Token::literal);
        match words.as_slice() {
            ["export", name, ":=", value @ ..] | [name, ":=", value @ ..] => {
                let is_exported = words.len() - value.len() == 3;
                let value = tokens.get(words.len() - value.len()..)?.to_vec();
                self.variables.insert(
                    Text::from(*name),
                    Variable { value, is_exported, place: place.clone() },
                );
            }
            ["alias", name, ":=", target @ ..] => {
                drop(self.aliases.insert(Text::from(*name), target.concat().into()))
            }
            _ if words.contains(&":") => return None,
            ["set", "export", value @ ..] => self.exports_all = !value.contains(&"false"),
            ["set", "shell", ..] => self.shell = literal.unwrap_or_default().into(),
            ["set", "working-directory", ..] => {
                self.folder = path::resolve(&self.folder, literal.unwrap_or("."))
            }
            ["import", ..] => {
                if let Some(file) =
                    literal.and_then(|it| job.open(&path::resolve(&file.folder(), it)))
                {
                    self.import(job, &file);
                }
            }
            ["mod", "?", name, ..] | ["mod", name, ..] => {
                self.modules.insert(
                    Text::from(*name),
                    path::resolve(&file.folder(), literal.unwrap_or(name)),
                );
            }
            _ => {}
        }
        Some(())
    }

    fn add(&mut self, mut recipe: Recipe, is_imported: bool) {
        let has =
            |recipe: &Recipe, names: &[&str]| names.iter().any(|it| recipe.attribute(it).is_some());
        if has(&recipe, &["windows"]) && !has(&recipe, &["unix", "linux", "macos"]) {
            return;
        }
        // One for Linux and one for macOS are both judged.
        if let Some(other) =
            self.recipes.get(&recipe.name).filter(|_| has(&recipe, &["linux", "macos"]))
        {
            recipe.lines.extend(other.lines.iter().cloned());
        }
        let recipe = Rc::new(recipe);
        if self.default.is_none() && !is_imported || has(&recipe, &["default"]) {
            self.default = Some(recipe.clone());
        }
        self.recipes.insert(recipe.name.clone(), recipe);
    }
}

impl Recipe {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

fn attributes_in(tokens: &[Token]) -> impl Iterator<Item = (Text, Text)> {
    tokens.iter().enumerate().filter(|(_, token)| matches!(token, Token::Name(_))).map(
        |(at, name)| {
            let value = tokens.get(at + 2).and_then(Token::literal);
            (name.word().into(), value.unwrap_or_default().into())
        },
    )
}

/// `@name a b="c" *rest: before (other a) && after`
fn header(mut tokens: &[Token]) -> Recipe {
    let tokens = &mut tokens;
    eat(tokens, "@");
    let mut recipe = Recipe { name: take_name(tokens), ..Recipe::default() };
    while !tokens.is_empty() && !eat(tokens, ":") {
        let is_variadic = eat(tokens, "*") || eat(tokens, "+");
        let (is_exported, name) = (eat(tokens, "$"), take_name(tokens));
        let default = if eat(tokens, "=") { take_term(tokens).to_vec() } else { Vec::new() };
        recipe.parameters.push(Parameter { name, default, is_variadic, is_exported });
    }
    let mut is_later = false;
    while let Some(first) = tokens.first() {
        let (name, arguments) = match first.word() {
            "&&" => {
                is_later = eat(tokens, "&&");
                continue;
            }
            "(" => {
                let mut arguments = inside(take_term(tokens));
                (take_name(&mut arguments), arguments.to_vec())
            }
            _ => (take_name(tokens), Vec::new()),
        };
        recipe.dependencies.push(Dependency { name, arguments, is_later });
    }
    recipe
}

/// Takes `name` or `module::name`.
fn take_name(tokens: &mut &[Token]) -> Text {
    let mut name = Text::from(tokens.split_off_first().map_or("", Token::word));
    while eat(tokens, "::") {
        name.extend(["::", tokens.split_off_first().map_or("", Token::word)]);
    }
    name
}

/// Takes the indented lines that `rest` starts with, and drops the indent that they share.
fn take_body(rest: &mut &str, file: &File) -> Vec<(Place, String)> {
    let start = file.text.len() - rest.len();
    let is_outside = |line: &str| line.starts_with(|c: char| !c.is_whitespace());
    let end = lines_of(rest).find(|(_, line)| is_outside(line)).map_or(rest.len(), |(at, _)| at);
    let (body, after) = rest.split_at(end);
    *rest = after;
    let mut lines = lines_of(body).skip_while(|(_, line)| line.trim().is_empty()).peekable();
    let indent =
        lines.peek().map_or("", |(_, it)| it.strip_suffix(it.trim_start()).unwrap_or_default());
    let placed = |(at, line): (usize, &str)| {
        let place = file.place(start + at..start + at + line.len());
        (place, line.strip_prefix(indent).unwrap_or(line).to_owned())
    };
    lines.map(placed).collect()
}
