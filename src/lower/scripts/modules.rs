//! Imports. A file of the project is read for what runs as it is imported, and for what is called.

use std::rc::Rc;

use compact_str::format_compact;

use super::{
    evaluator::Evaluator,
    library,
    spaces::{Module, Shelf},
    statement::{LOOKAHEAD, Trees, between_commas, dotted, eat, take_until},
    tree::{Bracket, Reader, Tree},
    value::Value,
};
use crate::{
    catalog::Language::{JavaScript, Python},
    limits::NESTING,
    path::resolve,
    text::{Text, UNKNOWN},
};

const JAVASCRIPT_ENDINGS: [&str; 8] =
    ["", ".js", ".ts", ".mjs", ".cjs", ".mts", "/index.js", "/index.ts"];

impl<'a> Evaluator<'a> {
    pub fn own_path(&self) -> Option<&str> {
        self.modules.get(self.module)?.path.as_deref()
    }

    pub fn python_import(&mut self, keyword: &str, trees: &mut Trees<'a>) {
        let mut names = std::mem::take(trees);
        let mut module = None;
        if keyword == "from" {
            let words = take_until(&mut names, |it| it.word() == "import").iter().map(Tree::word);
            module = Some(words.collect::<Text>());
            names.split_off_first();
        }
        let names = names.first().and_then(|first| first.group(Bracket::Round)).unwrap_or(names);
        for mut alias in between_commas(names) {
            let path = dotted(take_until(&mut alias, |tree| tree.word() == "as"));
            let alias = alias.last().map(Tree::word);
            match (&module, path) {
                (Some(module), None) => self.open_module(pending(module, "")),
                (Some(module), Some(name)) => {
                    self.declare_import(alias.unwrap_or(&name), module, &name)
                }
                (None, Some(path)) => self.declare_import(alias.unwrap_or(&path), &path, ""),
                (None, None) => {}
            }
        }
    }

    /// What follows `import`, or an `export` that has a `from`.
    pub fn javascript_import(&mut self, trees: &mut Trees<'a>) {
        let has_names = trees.iter().take(LOOKAHEAD).any(|tree| tree.word() == "from");
        let patterns = take_until(trees, |tree| tree.word() == "from" || !has_names);
        eat(trees, &["from"]);
        let module = self.sum(trees).first();
        if !has_names && self.module == 0 {
            self.import(&module);
        }
        for pattern in between_commas(patterns) {
            match (pattern, pattern.last().and_then(Tree::body)) {
                (_, Some(names)) => {
                    for (name, alias) in renamings(names) {
                        self.declare_import(alias, &module, name);
                    }
                }
                ([star], _) if star.word() == "*" => self.open_module(pending(&module, "")),
                ([name], _) => self.declare_import(name.word(), &module, "default"),
                (words, _) => self.declare_import(words.last().map_or("", Tree::word), &module, ""),
            }
        }
    }

    /// What follows `export`. Every name of a module counts as exported, so most need nothing.
    pub fn javascript_export(&mut self, trees: &mut Trees<'a>) {
        match *trees {
            [_, from, ..] | [_, _, _, from, ..] if from.word() == "from" => {
                self.javascript_import(trees)
            }
            [names] if let Some(names) = names.body() => {
                for (name, alias) in renamings(names) {
                    let value = self.variable(name).unwrap_or_default();
                    self.declare(alias, value);
                }
                *trees = &[];
            }
            [default, rest @ ..] if default.word() == "default" => {
                *trees = rest;
                let value = self.expression(trees);
                self.declare("default", value);
            }
            _ => {}
        }
    }

    /// The script's own imports are followed at once. Those of its modules wait until they are
    /// used, or one import would lead through all of a large project.
    fn declare_import(&mut self, name: &str, module: &str, member: &str) {
        let value = pending(module, member);
        let value = if self.module == 0 { self.imported(value) } else { value };
        self.declare(name, value);
    }

    pub fn open_module(&mut self, module: Value<'a>) {
        let module = if self.module == 0 { self.imported(module) } else { module };
        if let Some(own) =
            self.modules.get_mut(self.module).filter(|it| it.opened.len() < LOOKAHEAD)
        {
            own.opened.push(module);
        }
    }

    /// `name` in one of the modules that `module` has opened.
    pub fn opened(&mut self, module: usize, name: &str) -> Option<Value<'a>> {
        let opened = self.modules.get(module)?.opened.clone();
        self.step(opened.len());
        opened.into_iter().find_map(|other| {
            match self.inside(module, |this| this.imported(other)) {
                // One that opens this one in turn was imported before it.
                Value::Module(other) if other > module => self.exported(other, name),
                Value::Module(other) => self.modules.get(other)?.names.get(name).cloned(),
                Value::Name(other) => {
                    let name = format_compact!("{other}.{name}");
                    library::function(self.language, &name).map(|_| Value::Name(name))
                }
                _ => None,
            }
        })
    }

    /// `value`, with an import that it stands for followed.
    pub fn imported(&mut self, value: Value<'a>) -> Value<'a> {
        let Value::Import(import) = &value else { return value };
        let (name, member) = &**import;
        let dot = if name.ends_with('.') { "" } else { "." };
        let inner = format_compact!("{name}{dot}{member}");
        // In a package's own file, `from . import name` means the module of that name.
        if self.importing.iter().any(|open| Rc::ptr_eq(open, import)) {
            return if self.language == Python { self.import(&inner) } else { Value::Unknown };
        }
        self.importing.push(import.clone());
        let value = self.nested(|this| match this.import(name) {
            module if member.is_empty() => module,
            // A folder with no `__init__.py` is a package all the same.
            module @ Value::Name(_) if this.language == Python => match this.import(&inner) {
                Value::Name(_) => this.member(&module, member),
                inner => inner,
            },
            module => this.member(&module, member),
        });
        self.importing.pop();
        value
    }

    /// The module `name`: a file of the project, or else something that the library may know.
    pub fn import(&mut self, name: &str) -> Value<'a> {
        let here = self.module;
        if let Some(found) = self.modules.get(here).and_then(|module| module.found.get(name)) {
            return found.clone();
        }
        let found = self.candidates(name).iter().find_map(|path| self.load(path));
        let found = found.map_or_else(|| Value::Name(library::module(name)), Value::Module);
        if let Some(module) = self.modules.get_mut(here) {
            module.found.insert(name.into(), found.clone());
        }
        found
    }

    /// The files that the module `name` may be in, the likeliest first.
    fn candidates(&self, name: &str) -> Vec<Text> {
        let folder_of =
            |path: Option<&str>| path.map_or(self.around.cwd.into(), |it| resolve(it, ".."));
        let folder = folder_of(self.own_path());
        match self.language {
            _ if name.contains(UNKNOWN) => Vec::new(),
            Python if !library::is_standard(name) => {
                let bare = name.trim_start_matches('.');
                let roots = match name.len() - bare.len() {
                    0 => {
                        let listed = (self.around.variable)("PYTHONPATH").unwrap_or_default();
                        let usual = listed.split(':').take(LOOKAHEAD).chain(["src"]);
                        let usual = usual.chain(["."]).map(|root| resolve(self.around.cwd, root));
                        let own =
                            self.search_path.iter().cloned().chain([folder_of(self.around.file)]);
                        own.chain(usual).collect()
                    }
                    dots => vec![resolve(&folder, &"../".repeat(dots - 1))],
                };
                let path = bare.replace('.', "/");
                let files = [format!("./{path}/__init__.py"), format!("{path}.py")];
                let mut all: Vec<Text> = Vec::new();
                for file in
                    roots.iter().flat_map(|root| files.iter().map(|file| resolve(root, file)))
                {
                    if !all.contains(&file) {
                        all.push(file);
                    }
                }
                all
            }
            JavaScript if !name.ends_with(".json") && !name.ends_with(".css") => {
                let path = match name.strip_prefix("@/") {
                    Some(rest) => resolve(self.around.cwd, &["src/", rest].concat()),
                    None if name.starts_with(['.', '/']) => resolve(&folder, name),
                    None => return Vec::new(),
                };
                // TypeScript names the file that it will become.
                let typed = path.strip_suffix(".js").map(|stem| format_compact!("{stem}.ts"));
                JAVASCRIPT_ENDINGS
                    .iter()
                    .map(|end| format_compact!("{path}{end}"))
                    .chain(typed)
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// Runs the outermost code of the file at `path`, once.
    fn load(&mut self, path: &Text) -> Option<usize> {
        if let Some(known) = self.modules.iter().position(|it| it.path.as_ref() == Some(path)) {
            return Some(known);
        }
        let (index, Shelf { texts, trees }) = (self.modules.len(), self.shelf);
        let (text_room, tree_room) = (texts.get(index - 1)?, trees.get(index - 1)?);
        let is_within_limits = !path.contains(UNKNOWN) && self.allowance.depth <= NESTING / 2;
        let (file, text) = is_within_limits.then(|| (self.around.open)(path))??;
        let text = text_room.get_or_init(|| text);
        let trees = tree_room.get_or_init(|| Reader::new(self.language, text).read_all().0);
        self.allowance.add(text);
        self.modules.push(Module {
            path: Some(path.clone()),
            file: Some(file),
            ..Module::default()
        });
        let (class, returned) = (self.class.take(), self.returned.take());
        let is_unlikely = std::mem::take(&mut self.is_unlikely);
        self.inside(index, |this| this.block(trees));
        self.is_unlikely = is_unlikely;
        (self.class, self.returned) = (class, returned);
        Some(index)
    }

    fn inside(&mut self, module: usize, work: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        let outer = std::mem::replace(&mut self.module, module);
        let value = self.nested(work);
        self.module = outer;
        value
    }

    /// The member `name` of `module`.
    pub fn exported(&mut self, module: usize, name: &str) -> Option<Value<'a>> {
        let names = &self.modules.get(module)?.names;
        let spellings = ["module.exports.", "exports."].map(|start| [start, name].concat());
        let assigned = spellings.iter().find_map(|spelling| names.get(spelling.as_str()));
        let (whole, own) = (names.get("module.exports").cloned(), names.get(name).cloned());
        let is_package = self.modules.get(module)?.path.as_ref()?.ends_with("/__init__.py");
        let value = match (assigned.cloned(), whole, own) {
            (Some(value), ..) => value,
            (_, Some(whole), _) if name == "default" => whole,
            (_, Some(whole), own) => match self.nested(|this| this.member(&whole, name)) {
                Value::Unknown => own?,
                member => member,
            },
            (.., Some(own)) => own,
            _ if name == "default" => Value::Module(module),
            _ => self
                .opened(module, name)
                .or_else(|| is_package.then(|| pending(&[".", name].concat(), "")))?,
        };
        Some(self.inside(module, |this| this.imported(value)))
    }
}

fn pending<'a>(module: &str, member: &str) -> Value<'a> {
    Value::Import(Rc::new((module.into(), member.into())))
}

/// The two names of each of `a, b as c`.
fn renamings(names: Trees<'_>) -> impl Iterator<Item = (&str, &str)> {
    between_commas(names).filter_map(|mut words| {
        let words = take_until(&mut words, |tree| tree.word() == ";");
        Some((words.first()?.word(), words.last()?.word()))
    })
}
