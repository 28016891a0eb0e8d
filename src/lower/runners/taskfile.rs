//! Task: the tasks of a `Taskfile.yml`, and of those that it includes.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{
    document::{self, Node},
    job::{File, Job},
    template::{Variables, fill},
};
use crate::{
    catalog::Role,
    limits,
    lower::sink::{Scoped, unknown},
    path,
    text::{Text, shell_quoted},
};

const NAMES: &[&str] = &[
    "Taskfile.yml",
    "taskfile.yml",
    "Taskfile.yaml",
    "taskfile.yaml",
    "Taskfile.dist.yml",
    "Taskfile.dist.yaml",
];

struct Taskfile {
    file: File,
    document: Node,
    /// Where its tasks run.
    folder: Text,
    variables: Variables,
    /// The one that includes it.
    outer: Option<Rc<Taskfile>>,
}

/// A file, one of its tasks, and the variables that it was given.
type Called = (Text, Text, Vec<(Text, Text)>);

struct Tasks<'m, 'j, 'a, 'r> {
    job: &'m mut Job<'j, 'a, 'r>,
    overrides: Variables,
    done: FxHashSet<Called>,
}

pub fn follow(job: &mut Job<'_, '_, '_>) -> Option<()> {
    let run = job.run;
    let file = match run.value(Role::Input) {
        Some(name) => open(job, &name.text)?,
        None if job.sink.has_flag(run, "-g") || job.sink.has_flag(run, "--global") => {
            let home = job.sink.home();
            job.first_in(&home, NAMES)?
        }
        None => job.nearest(NAMES)?,
    };
    let words: Vec<_> = run.texts().collect();
    let (words, passed) = words.split_at_checked(run.dashes.unwrap_or(words.len()))?;
    let passed_on: Vec<_> = passed.iter().map(|word| shell_quoted(word)).collect();
    let own = [
        ("CLI_ARGS", passed_on.join(" ").into()),
        ("ROOT_DIR", file.folder()),
        ("USER_WORKING_DIR", job.sink.cwd()),
        ("TASK_EXE", "task".into()),
    ];
    let settings = words.iter().filter_map(|word| word.split_once('='));
    passed
        .iter()
        .copied()
        .chain(settings.clone().map(|(_, value)| value))
        .for_each(|it| job.give(it));
    let overrides = settings.map(|(name, value)| (name, Text::from(value))).chain(own);
    let overrides: Variables = overrides.map(|(name, value)| (name.into(), value)).collect();
    let mut tasks = Tasks { job, overrides: overrides.clone(), done: FxHashSet::default() };
    let root = tasks.load(file.folder(), file, overrides, None)?;
    let mut names = words.iter().copied().filter(|word| !word.contains('=')).peekable();
    let default = names.peek().is_none().then_some("default");
    for name in names.chain(default) {
        tasks.call(&root, name, &[]);
    }
    Some(())
}

/// The file at `path`, or the Taskfile in that folder.
fn open(job: &mut Job<'_, '_, '_>, path: &str) -> Option<File> {
    job.first_in(path, NAMES).or_else(|| job.open(path))
}

fn steps_to_copy(variables: &Variables) -> usize {
    let bytes: usize = variables.iter().map(|(name, value)| name.len() + value.len()).sum();
    variables.len() / 4 + bytes / limits::STEP_BYTES
}

impl Tasks<'_, '_, '_, '_> {
    fn load(
        &mut self,
        folder: Text,
        file: File,
        mut variables: Variables,
        outer: Option<Rc<Taskfile>>,
    ) -> Option<Rc<Taskfile>> {
        self.job.sink.spend(file.text.len() / limits::SCRIPT_STEP_BYTES).then_some(())?;
        let document = document::yaml(&file.text)?;
        self.job.sink.change_folder(&folder);
        variables.insert("TASKFILE_DIR".into(), file.folder());
        for key in ["vars", "env"] {
            for (name, node) in document.entries_at(key) {
                let given = self.overrides.get(name).filter(|_| key == "vars").cloned();
                let value = given.unwrap_or_else(|| self.value(&file, node, &variables));
                match key {
                    "vars" => drop(variables.insert(name.clone(), value)),
                    _ => self.job.export(name, &value),
                }
            }
        }
        Some(Rc::new(Taskfile { file, document, folder, variables, outer }))
    }

    /// Some text, or what the command under `sh` prints.
    fn value(&mut self, file: &File, node: &Node, variables: &Variables) -> Text {
        if let Some(line) = node.get("sh") {
            let command = fill(self.job, line.text().unwrap_or_default(), variables);
            return self.job.capture(&file.place(line.range.clone()), &command);
        }
        let texts = node
            .members()
            .iter()
            .map(|it| it.text().map_or(unknown(), |it| fill(self.job, it, variables).into()));
        texts.collect::<Vec<_>>().join(" ").into()
    }

    /// Runs the task `name`, which may be in a namespace, with the variables that it is `given`.
    fn call(&mut self, taskfile: &Rc<Taskfile>, name: &str, given: &[(Text, Text)]) {
        let key = (taskfile.file.path.clone(), name.into(), given.to_vec());
        if !self.done.insert(key) || !self.job.enter() {
            return;
        }
        let mark = self.job.sink().scope.mark();
        let tasks = taskfile.document.entries_at("tasks");
        self.job.sink.spend(tasks.len() / 16 + steps_to_copy(&taskfile.variables));
        let named = tasks.iter().find(|(key, task)| key == name || task.lists("aliases", name));
        let matched = || {
            tasks.iter().find_map(|(pattern, task)| {
                let (start, end) = pattern.split_once('*')?;
                Some((task, name.strip_prefix(start)?.strip_suffix(end)?))
            })
        };
        match (name.strip_prefix(':'), named.map(|(_, task)| (task, "")).or_else(matched)) {
            (Some(name), _) => {
                let root = std::iter::successors(Some(taskfile), |it| it.outer.as_ref()).last();
                self.call(root.unwrap_or(taskfile), name, given);
            }
            (None, Some((task, matched))) => {
                let mut variables = taskfile.variables.clone();
                variables.extend([("TASK".into(), name.into()), ("MATCH".into(), matched.into())]);
                variables.extend(given.iter().cloned());
                self.run_task(taskfile, task, variables);
            }
            (None, None) => self.call_included(taskfile, name, given),
        }
        self.job.sink().scope.undo(mark);
        self.job.leave();
    }

    fn call_included(&mut self, outer: &Rc<Taskfile>, name: &str, given: &[(Text, Text)]) {
        let (first, rest) = name.split_once(':').unwrap_or((name, "default"));
        for (space, include) in outer.document.entries_at("includes") {
            let name = match include.text_at("flatten") {
                Some("true") => name,
                _ if space == first || include.lists("aliases", first) => rest,
                _ => continue,
            };
            if !self.job.sink.spend(steps_to_copy(&outer.variables)) {
                return;
            }
            let mut filled = |text: &str| {
                path::resolve(&outer.file.folder(), &fill(self.job, text, &outer.variables))
            };
            let path = filled(include.text().or(include.text_at("taskfile")).unwrap_or_default());
            let folder = include.text_at("dir").map_or(outer.folder.clone(), filled);
            let mut variables = outer.variables.clone();
            variables.extend(self.values(&outer.file, include, &outer.variables));
            if let Some(file) = open(self.job, &path)
                && let Some(inner) = self.load(folder, file, variables, Some(outer.clone()))
            {
                self.call(&inner, name, given);
            }
        }
    }

    /// The `vars` that `node` hands to another task or file.
    fn values(&mut self, file: &File, node: &Node, variables: &Variables) -> Vec<(Text, Text)> {
        let entries = node.entries_at("vars").iter();
        entries.map(|(name, node)| (name.clone(), self.value(file, node, variables))).collect()
    }

    fn run_task(&mut self, taskfile: &Rc<Taskfile>, task: &Node, mut variables: Variables) {
        let file = &taskfile.file;
        self.job.sink.change_folder(&taskfile.folder);
        for (name, node) in task.entries_at("vars") {
            let value = self.value(file, node, &variables);
            variables.insert(name.clone(), value);
        }
        let folder = fill(self.job, task.text_at("dir").unwrap_or("."), &variables);
        self.job.sink.change_folder(&folder);
        variables.insert("TASK_DIR".into(), self.job.sink.cwd());
        for (name, node) in task.entries_at("env") {
            let value = self.value(file, node, &variables);
            self.job.export(name, &value);
        }
        for dependency in task.members_at("deps") {
            match dependency.text() {
                Some(name) => {
                    let name = fill(self.job, name, &variables);
                    self.call(taskfile, &name, &[]);
                }
                None => self.each_item(taskfile, dependency, &mut variables),
            }
        }
        // A task may be just its commands.
        let bare = if task.entries().is_empty() { task.members() } else { &[] };
        let listed = ["preconditions", "status", "cmd", "cmds"].map(|key| task.members_at(key));
        for step in listed.into_iter().flatten().chain(bare) {
            self.each_item(taskfile, step, &mut variables);
        }
    }

    /// Runs `step`, once for each item if it has a `for`.
    fn each_item(&mut self, taskfile: &Rc<Taskfile>, step: &Node, variables: &mut Variables) {
        let Some(list) = step.get("for") else { return self.step(taskfile, step, variables) };
        let items = match list.text_at("var") {
            Some(name) => variables.get(name).map_or_else(unknown, |it| self.job.copy(it)),
            None if list.text().is_some() => unknown(),
            None => self.value(&taskfile.file, list, variables),
        };
        let separator = list.text_at("split").and_then(|it| it.chars().next()).unwrap_or(' ');
        for item in items.split(separator).filter(|item| !item.is_empty()) {
            variables.insert(list.text_at("as").unwrap_or("ITEM").into(), item.into());
            self.step(taskfile, step, variables);
        }
    }

    fn step(&mut self, taskfile: &Rc<Taskfile>, step: &Node, variables: &Variables) {
        let step = step.get("defer").unwrap_or(step);
        let platforms = step.members_at("platforms").iter().filter_map(Node::text);
        if !self.job.sink.take_step()
            || platforms.map(|it| it.starts_with("windows")).min() == Some(true)
        {
            return;
        }
        if let Some(name) = step.text_at("task") {
            let (name, given) =
                (fill(self.job, name, variables), self.values(&taskfile.file, step, variables));
            return self.call(taskfile, &name, &given);
        }
        let line = step.get("cmd").or(step.get("sh")).unwrap_or(step);
        let command = fill(self.job, line.text().unwrap_or_default(), variables);
        self.job.perform(&taskfile.file.place(line.range.clone()), &command);
    }
}
