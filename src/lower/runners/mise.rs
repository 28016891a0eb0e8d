//! mise: the tasks of a `mise.toml`, and the scripts in its folders of tasks.

use compact_str::format_compact;
use rustc_hash::FxHashSet;

use super::{
    document::{self, Node},
    job::{File, Job, folders_from},
    template::{Variables, fill},
};
use crate::{
    catalog::Notation,
    limits,
    lower::sink::{Scoped, notation_of},
    path,
    pattern::glob_matches,
    text::{Text, shell_quoted},
};

/// Those that come first win.
const NAMES: [&str; 7] = [
    "mise.local.toml",
    "mise.toml",
    ".mise.toml",
    "mise/config.toml",
    ".mise/config.toml",
    ".config/mise.toml",
    ".config/mise/config.toml",
];
const FOLDERS: [&str; 5] =
    ["mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"];

struct Config {
    file: File,
    document: Node,
    root: Text,
}

struct Mise<'m, 'j, 'a, 'r> {
    job: &'m mut Job<'j, 'a, 'r>,
    configs: &'m [Config],
    /// The folders at and above the working one, within the project.
    roots: &'m [&'m str],
    done: FxHashSet<Text>,
}

pub fn follow(job: &mut Job<'_, '_, '_>) -> Option<()> {
    let cwd = job.sink.cwd();
    let project = &job.sink.call.workspace.root;
    let within = |folder: &&str| *folder == cwd || path::below(project, folder).is_some();
    let roots: Vec<_> = folders_from(&cwd).take_while(within).collect();
    let mut configs = Vec::new();
    for (root, name) in roots.iter().flat_map(|root| NAMES.map(|name| (*root, name))) {
        if let Some(file) = job.first_in(root, &[name])
            && job.sink.spend(file.text.len() / limits::SCRIPT_STEP_BYTES)
            && let Some(document) = document::toml(&file.text)
        {
            configs.push(Config { file, document, root: root.into() });
        }
    }
    let words: Vec<_> = job.run.rest.iter().map(|word| word.text.clone()).collect();
    let mut mise = Mise { job, configs: &configs, roots: &roots, done: FxHashSet::default() };
    for words in words.split(|word| word == ":::") {
        let (name, arguments) =
            words.split_first().map_or(("default", words), |(name, rest)| (name.as_str(), rest));
        let arguments: Vec<_> = arguments.iter().filter(|word| *word != "--").cloned().collect();
        arguments.iter().for_each(|argument| mise.job.give(argument));
        mise.call(name, &arguments);
    }
    Some(())
}

impl Mise<'_, '_, '_, '_> {
    /// Runs each task that `pattern` matches.
    fn call(&mut self, pattern: &str, arguments: &[Text]) {
        if !self.job.enter() {
            return;
        }
        let mut is_found = false;
        for config in self.configs {
            let tasks = config.document.entries_at("tasks");
            self.job.sink.spend(tasks.len() / 16);
            for (name, task) in tasks {
                let matches = glob_matches(pattern, name) || task.lists("alias", pattern);
                is_found |= matches;
                if matches && self.done.insert(name.clone()) {
                    let mark = self.job.sink().scope.mark();
                    self.run_task(config, task, arguments);
                    self.job.sink().scope.undo(mark);
                }
            }
        }
        if !is_found && self.done.insert(pattern.into()) {
            let name = pattern.replace(':', "/");
            let mut places =
                self.roots.iter().flat_map(|root| FOLDERS.map(|folder| (*root, folder)));
            places.find_map(|(root, folder)| {
                let names =
                    ["", ".sh", ".py"].map(|ending| format_compact!("{folder}/{name}{ending}"));
                let file = self.job.first_in(root, &names.each_ref().map(Text::as_str))?;
                self.run_file(&file, root, arguments);
                Some(())
            });
        }
        self.job.leave();
    }

    fn run_file(&mut self, file: &File, folder: &str, arguments: &[Text]) {
        let settings = file.text.lines().filter_map(|line| line.strip_prefix("#MISE "));
        let settings = document::toml(&settings.collect::<Vec<_>>().join("\n")).unwrap_or_default();
        self.call_each(&settings, "depends");
        self.job.isolated(|job| {
            job.sink.change_folder(folder);
            job.perform_as(
                &file.place(0..file.text.len()),
                &file.text,
                notation_of(&file.text),
                arguments,
            );
        });
    }

    fn call_each(&mut self, task: &Node, key: &str) {
        task.members_at(key).iter().for_each(|named| self.call_named(named));
    }

    /// `"build --release"`, `{ task = "build" }` or `{ tasks = ["a", "b"] }`.
    fn call_named(&mut self, named: &Node) {
        let all = [named].into_iter().chain(named.get("task")).chain(named.members_at("tasks"));
        for line in all.filter_map(Node::text) {
            let words: Vec<_> = line.split_whitespace().map(Text::from).collect();
            if let Some((name, arguments)) = words.split_first() {
                self.call(name, arguments);
            }
        }
    }

    fn run_task(&mut self, config: &Config, task: &Node, arguments: &[Text]) {
        self.call_each(task, "depends");
        let mut variables = Variables::default();
        variables.extend([
            ("config_root".into(), config.root.clone()),
            ("cwd".into(), self.job.sink.cwd()),
        ]);
        for (name, value) in config.document.entries_at("vars") {
            let value = fill(self.job, value.text().unwrap_or("\0"), &variables);
            variables.insert(format_compact!("vars.{name}"), value.into());
        }
        for (name, value) in config.document.entries_at("env").iter().chain(task.entries_at("env"))
        {
            let value = fill(self.job, value.text().unwrap_or("\0"), &variables);
            self.job.export(name, &value);
        }
        let folder = path::resolve(
            &config.root,
            &fill(self.job, task.text_at("dir").unwrap_or("."), &variables),
        );
        if let Some(file) =
            task.text_at("file").and_then(|it| self.job.open(&path::resolve(&config.root, it)))
        {
            self.run_file(&file, &folder, arguments);
        }
        let steps = if task.entries().is_empty() { task.members() } else { task.members_at("run") };
        for (index, step) in steps.iter().enumerate() {
            let Some(text) = step.text() else {
                self.call_named(step);
                continue;
            };
            let mut command = fill(self.job, text.trim(), &variables);
            let notation = notation_of(&command);
            // The last command is given the arguments.
            if index + 1 == steps.len() && notation == Notation::Shell && !command.starts_with("#!")
            {
                command.extend(arguments.iter().map(|word| format!(" {}", shell_quoted(word))));
            }
            self.job.isolated(|job| {
                job.sink.change_folder(&folder);
                job.perform_as(
                    &config.file.place(step.range.clone()),
                    &command,
                    notation,
                    arguments,
                );
            });
        }
        self.call_each(task, "depends_post");
    }
}
