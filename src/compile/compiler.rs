//! What is known part-way through a policy, and the walk over its statements.

use std::{ops::Range, path::PathBuf};

use rustc_hash::FxHashMap;

use super::{
    Outline,
    files::{Identity, Loader, Target},
    library,
    tables::Tables,
    usage::Use,
};
use crate::{
    call::Workspace,
    catalog::Description,
    diagnostic::{Diagnostic, Diagnostics, Source, Span},
    host::Host,
    limits, path,
    pattern::{Anchor, Folders, Pattern, Patterns},
    syntax::{
        self,
        ast::{self, Statement},
    },
    table::Table,
    text::Text,
};

/// What a policy is made from.
#[derive(Default)]
pub(crate) struct Inputs<'a> {
    pub roots: Vec<Root>,
    pub host: Option<&'a dyn Host>,
    pub workspace: Option<Workspace>,
    pub protected: Vec<PathBuf>,
    /// `<std.self>` holds only what is protected, so that two policies can be compared.
    pub hides_own_files: bool,
    /// The standard library is compiled from its text, to compare with its built-in form.
    pub reads_library: bool,
}

/// A top-level file. Each has its own includes, tables, tags and labels.
#[derive(Debug)]
pub(crate) enum Root {
    Text {
        name: String,
        text: String,
    },
    File(PathBuf),
    Project(PathBuf),
    /// A project's file in this folder below the root, which `.` then means in it.
    #[cfg_attr(not(feature = "guard"), expect(dead_code, reason = "only a guard looks for these"))]
    Nested(PathBuf, Text),
    /// An administrator's file, whose counters no other can change.
    #[cfg_attr(not(feature = "guard"), expect(dead_code, reason = "only a guard looks for these"))]
    System(PathBuf),
}

#[derive(Debug)]
pub(crate) struct Compiled {
    pub sources: Vec<Source>,
    pub table: Table,
    pub described: Vec<Description>,
    pub outline: Outline,
}

pub(crate) fn compile(inputs: Inputs<'_>) -> Result<Compiled, Diagnostics> {
    let mut compiler = Compiler {
        loader: Loader::new(inputs.host, inputs.workspace),
        errors: Vec::new(),
        table: Table::default(),
        tables: Tables::default(),
        described: Vec::new(),
        outline: Outline::default(),
        trusted: Vec::new(),
        counters: FxHashMap::default(),
        scope: Scope::default(),
        earlier: Vec::new(),
        reads_library: inputs.reads_library,
    };
    for root in inputs.roots {
        compiler.root(root);
    }
    let own_files = compiler.loader.own_files(&inputs.protected, !inputs.hides_own_files);
    compiler.outline.tables = std::mem::take(&mut compiler.tables).freeze(own_files);
    compiler.join_layers();
    compiler.date_tags();
    let Compiler { loader, errors, mut table, described, outline, .. } = compiler;
    if !errors.is_empty() {
        return Err(Diagnostics::new(errors, &loader.sources));
    }
    table.finish();
    Ok(Compiled { sources: loader.sources, table, described, outline })
}

pub(super) struct Compiler<'a> {
    pub loader: Loader<'a>,
    pub errors: Vec<Diagnostic>,
    pub table: Table,
    pub tables: Tables,
    pub described: Vec<Description>,
    pub outline: Outline,
    /// The roots that `trust` has named so far.
    pub trusted: Vec<Patterns>,
    /// Each counter's number, and whether an untrusted file made it.
    pub counters: FxHashMap<Text, (usize, bool)>,
    pub scope: Scope,
    /// Those of the top-level files that are done.
    pub earlier: Vec<Scope>,
    reads_library: bool,
}

/// What one top-level file and its includes share.
#[derive(Default)]
pub(super) struct Scope {
    pub is_project: bool,
    pub is_system: bool,
    pub untrusted: bool,
    /// What `.` means, from the project's root.
    pub folder: Option<Text>,
    /// Its parts of the table's rows and conditions, and of the descriptions.
    pub rows: Range<usize>,
    pub conditions: Range<usize>,
    pub described: Range<usize>,
    /// Its exceptions, each with how many rows stand above it, and its label.
    pub exceptions: Vec<(usize, usize, Span)>,
    /// What its own files add to `std.` tables.
    pub additions: Vec<(Text, Vec<Pattern>)>,
    /// Those of the rules that were parsed.
    pub labels: FxHashMap<Text, Span>,
    pub tags: FxHashMap<Text, usize>,
    /// How many of the first standard tags have the numbers that the library was built with.
    pub tags_as_built: usize,
    /// The identity of each file read so far, and of those still open, outermost first.
    pub included: Vec<Identity>,
    pub open: Vec<(Identity, Text)>,
    /// The conditions of the enclosing anchors.
    pub anchors: Vec<Range<usize>>,
    /// The first of [`Outline::required`] that belongs to this scope.
    pub first_required: usize,
    /// Some statement did not parse, so a missing name may only be an echo of that.
    pub is_damaged: bool,
}

/// The file whose statements are being compiled.
pub(super) struct File {
    pub number: usize,
    pub source: Source,
    pub is_std: bool,
}

impl File {
    pub fn text(&self, span: Span) -> &str {
        span.of(self.source.text())
    }
}

impl Compiler<'_> {
    fn root(&mut self, root: Root) {
        let is_project = matches!(root, Root::Project(_) | Root::Nested(..));
        let folder = if let Root::Nested(_, folder) = &root { Some(folder.clone()) } else { None };
        let untrusted = is_project && !self.trusts(folder.as_deref());
        let start = self.sizes();
        self.scope = Scope {
            is_project,
            is_system: matches!(root, Root::System(_)),
            untrusted,
            folder,
            first_required: self.outline.required.len(),
            ..Scope::default()
        };
        self.tables.start_scope();
        let (target, text) = match root {
            Root::Text { name, text } => (self.loader.target(name.as_ref(), None), Some(text)),
            Root::File(path) | Root::Project(path) | Root::Nested(path, _) | Root::System(path) => {
                (self.loader.target(&path, None), None)
            }
        };
        match self.loader.load(&target, text) {
            Ok(number) => {
                self.outline.layers.push(number);
                self.outline.trusted.extend((is_project && !untrusted).then_some(number));
                self.file(number, target);
            }
            Err(failure) => self.errors.push(failure.report(&target, None)),
        }
        let end = self.sizes();
        [self.scope.rows, self.scope.conditions, self.scope.described] =
            [0, 1, 2].map(|it| start[it]..end[it]);
        self.check_built_in_labels();
        self.attach_exceptions();
        self.earlier.push(std::mem::take(&mut self.scope));
    }

    fn sizes(&self) -> [usize; 3] {
        [self.table.rows.len(), self.table.conditions.len(), self.described.len()]
    }

    /// Whether `trust` has named the project's root, or the `folder` below it.
    fn trusts(&self, folder: Option<&str>) -> bool {
        let Some(workspace) = &self.loader.workspace else { return false };
        let folders = Folders { home: Some(workspace.home_folder()), ..Folders::default() };
        let places =
            [".", folder.unwrap_or(".")].map(|place| path::resolve(&workspace.root, place));
        self.trusted.iter().any(|roots| places.iter().any(|it| roots.matches_path(it, folders)))
    }

    fn file(&mut self, number: usize, target: Target) {
        let source = self.loader.sources[number].clone();
        let file =
            File { number, is_std: source.is_std() || library::holds(source.text()), source };
        self.scope.included.push(target.identity.clone());
        self.scope.open.push((target.identity, target.name));
        let above = self.make_way_for(&file);
        match file.source.entry.and_then(|entry| library::ENTRIES[entry].built.as_ref()) {
            Some(built) if !self.reads_library => self.link(&file, built),
            _ => {
                let known_errors = self.errors.len();
                let statements = syntax::parse(number, file.source.text(), &mut self.errors);
                self.scope.is_damaged |= self.errors.len() > known_errors;
                self.statements(&file, statements);
            }
        }
        if let Some(above) = above {
            self.put_behind(above);
        }
        self.scope.open.pop();
    }

    fn statements(&mut self, file: &File, statements: Vec<Statement>) {
        for statement in statements {
            match statement {
                Statement::Rule(rule) => self.rule(file, rule),
                Statement::Table(table) => self.add_to_table(file, &table),
                Statement::Include(include) => {
                    self.include(file, &include.path.value(file.source.text()), &include)
                }
                Statement::Anchor(anchor) => self.anchor(file, anchor),
                Statement::Require(require) => self.outline.required.extend(require.clauses),
                Statement::Describe(describe) => self.describe(file, &describe),
                Statement::Test(test) => self.outline.tests.push(test),
                Statement::Trust(trust) => self.trust(file, &trust),
                Statement::Except(except) => self.except(file, *except),
                Statement::Version(least) => self.check_version(file, least),
            }
        }
    }

    pub(super) fn include(&mut self, file: &File, path: &str, include: &ast::Include) {
        let target = self.loader.target(path.as_ref(), Some(file.number));
        // Identities are normalised, and comparing paths name by name is slow.
        let is_target = |identity: &Identity| identity.as_os_str() == target.identity.as_os_str();
        if let Some(start) = self.scope.open.iter().position(|(identity, _)| is_target(identity)) {
            let names = self.scope.open[start..]
                .iter()
                .map(|(_, name)| name.as_str())
                .chain([target.name.as_str()]);
            let cycle = names.collect::<Vec<_>>().join(" -> ");
            self.errors.push(
                Diagnostic::error(
                    "include-cycle",
                    format!("these files include each other: {cycle}"),
                )
                .label(include.span, "this closes the cycle")
                .advice("remove this line, or move what the files share into a file of its own"),
            );
        } else if !self.scope.included.iter().any(is_target) && self.may_nest(include.span) {
            match self.loader.load(&target, None) {
                Ok(number) => self.file(number, target),
                Err(failure) if include.optional && failure.is_absence() => {}
                Err(failure) => {
                    self.scope.is_damaged = true;
                    self.errors.push(
                        failure.report(&target, Some((include.path.span, "include optional"))),
                    );
                }
            }
        }
    }

    fn anchor(&mut self, file: &File, anchor: ast::Anchor) {
        if self.may_nest(anchor.name) {
            let start = self.table.conditions.len();
            for condition in &anchor.conditions {
                self.condition(file, condition);
            }
            self.scope.anchors.push(start..self.table.conditions.len());
            self.statements(file, anchor.statements);
            self.scope.anchors.pop();
        }
    }

    pub(super) fn may_nest(&mut self, at: Span) -> bool {
        let has_room = self.scope.open.len() + self.scope.anchors.len() <= limits::NESTING;
        if !has_room {
            let message =
                format!("includes and anchors pass the nesting limit of {}", limits::NESTING);
            self.errors.push(Diagnostic::error("too-deep", message).label(at, "one too many"));
        }
        has_room
    }

    fn trust(&mut self, file: &File, trust: &ast::Trust) {
        if self.scope.is_project || self.scope.is_system {
            let whose = if self.scope.is_system { "the system's" } else { "a project's" };
            self.errors.push(
                Diagnostic::error(
                    "misplaced-trust",
                    format!("{whose} policy cannot say whom to trust"),
                )
                .label(trust.span, "only the user's own policy may")
                .advice("move this line to `toolpf/policy.pf` in your config folder"),
            );
            return;
        }
        let roots = self.patterns(file, &trust.roots, Use::PATH);
        // Tables are not filled in until the end, and trust is needed before that.
        let own: Vec<_> = self.tables.members(&roots).cloned().collect();
        for pattern in own.iter().filter(|pattern| {
            pattern.is_regex() || !matches!(pattern.anchor(), Anchor::Absolute | Anchor::Home)
        }) {
            self.errors.push(
                Diagnostic::error("relative-trust", "`trust` needs a project's full path")
                    .label(pattern.span, "this could match any project")
                    .advice("start it with `/` or `~/`"),
            );
        }
        self.trusted.push(Patterns::of(own));
    }
}
