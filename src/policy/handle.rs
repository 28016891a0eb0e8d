//! A compiled policy: joins lowering and the evaluator.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use crate::{
    action::{Effects, Kind},
    call::Call,
    compile::Compiled,
    context::Context,
    decision::{Decision, Rule},
    eval::{self, Scene},
    host::Native,
    lower::{self, Guarded},
    path,
    pattern::Folders,
    redact::WITHHELD,
    report::Trace,
    table::Table,
    text::Text,
};

/// A compiled ruleset. It never changes, is cheap to clone, and can be shared between threads.
///
/// ```
/// use toolpf::{Call, Policy, Verdict, Workspace};
///
/// let policy = Policy::compile(r#"
///     ask  exec "git push"
///     pass exec "git push" flag "--dry-run"
/// "#)?;
/// let workspace = Workspace::new("/home/dev/app");
/// assert_eq!(policy.decide(&Call::shell("git push", &workspace)).verdict(), Verdict::Ask);
/// assert_eq!(policy.decide(&Call::shell("git push -n", &workspace)).verdict(), Verdict::Pass);
/// # Ok::<(), toolpf::Diagnostics>(())
/// ```
#[derive(Clone)]
pub struct Policy {
    pub(crate) compiled: Arc<Compiled>,
}

impl Policy {
    /// Judges a call on its text alone: no file or variable is read, and no counter is set.
    pub fn decide(&self, call: &Call) -> Decision {
        self.decide_with(call, &Context::new())
    }

    /// Judges a call with what `context` knows. It runs no part of the call, and never panics: a call that
    /// cannot be judged gets at least [`Ask`](crate::Verdict::Ask), with the cause.
    pub fn decide_with(&self, call: &Call, context: &Context<'_>) -> Decision {
        let native = context.host.filter(|_| call.workspace.is_windows()).map(Native);
        let context = &*context.by_way_of(native.as_ref());
        let decide = || {
            let effects = Arc::new(self.lower(call, context));
            let scene =
                Scene::new(&self.compiled.table, call, &effects, &context.facts).on(context);
            eval::evaluate(&scene, context.counters(), drop).0
        };
        catch_unwind(AssertUnwindSafe(decide)).unwrap_or_else(|_| Decision::failure(PANICKED))
    }

    /// Judges a call as [`decide_with`](Self::decide_with) does, and keeps how it came to that.
    ///
    /// ```
    /// # use toolpf::{Call, Context, Policy, Workspace};
    /// let policy = Policy::compile(r#"include "std:default""#)?;
    /// let call = Call::shell("git push -f", &Workspace::new("/home/dev/app"));
    /// println!("{}", policy.explain(&call, &Context::new()));
    /// # Ok::<(), toolpf::Diagnostics>(())
    /// ```
    pub fn explain(&self, call: &Call, context: &Context<'_>) -> Trace {
        let native = context.host.filter(|_| call.workspace.is_windows()).map(Native);
        let context = &*context.by_way_of(native.as_ref());
        let trace = |effects| Trace::new(self.compiled.clone(), call, effects, context);
        catch_unwind(AssertUnwindSafe(|| trace(self.lower(call, context)))).unwrap_or_else(|_| {
            trace(Effects { failure: Some(PANICKED.into()), ..Effects::default() })
        })
    }

    /// Every rule, in the order of evaluation.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.compiled.table.rows.iter().map(|row| &row.rule)
    }

    /// The name and text of each file that the policy was made from, in the order read.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        self.compiled.sources.iter().map(|source| (source.name.as_str(), source.text()))
    }

    /// Whether any rule reads or changes a [`Session`](crate::Session). If none does, none need be kept.
    pub fn has_counters(&self) -> bool {
        !self.compiled.table.counters.is_empty()
    }

    /// Whether any rule asks what would be lost.
    #[cfg(feature = "guard")]
    pub(crate) fn asks_about_loss(&self) -> bool {
        self.compiled.table.all_rows().any(|row| row.build_output.is_some())
    }

    /// Whether any rule comes from a project that the user has not trusted.
    #[doc(hidden)]
    pub fn has_untrusted_rules(&self) -> bool {
        self.compiled.table.rows.iter().any(|row| row.untrusted)
    }

    /// Whether a project's file is part of it, and the user has trusted that.
    #[doc(hidden)]
    pub fn has_trusted_project(&self) -> bool {
        !self.compiled.outline.trusted.is_empty()
    }

    /// The decision table, laid out for people.
    pub fn table(&self) -> impl fmt::Display {
        let sources = self.compiled.sources.iter();
        let withheld: Vec<_> =
            sources.map(|source| source.is_secret().then_some(WITHHELD)).collect();
        Printed { table: &self.compiled.table, withheld }
    }

    fn lower(&self, call: &Call, context: &Context<'_>) -> Effects {
        let guarded =
            GuardedPaths { table: &self.compiled.table, home: call.workspace.home_folder() };
        lower::lower(call, context.host, &self.compiled.described, &guarded)
    }
}

const PANICKED: &str = "toolpf or its host panicked on this call";

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sources: Vec<_> = self.sources().map(|(name, _)| name).collect();
        f.debug_struct("Policy")
            .field("sources", &sources)
            .field("rules", &self.rules().count())
            .finish()
    }
}

struct Printed<'a> {
    table: &'a Table,
    withheld: Vec<Option<&'static str>>,
}

impl fmt::Display for Printed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table.print(f, &self.withheld)
    }
}

struct GuardedPaths<'a> {
    table: &'a Table,
    home: &'a str,
}

impl Guarded for GuardedPaths<'_> {
    fn below(&self, kind: Kind, folder: &str, root: &str) -> Vec<(Text, bool)> {
        self.table.guarded_below(
            kind,
            folder,
            Folders { root: Some(root), home: Some(self.home), folds_case: path::is_windows(root) },
        )
    }

    fn names(&self, kind: Kind, glob: &str) -> Vec<Text> {
        self.table.guarded_names(kind, glob)
    }

    fn is_guarded(&self, kind: Kind, path: &str, root: &str) -> bool {
        let folders =
            Folders { root: Some(root), home: Some(self.home), folds_case: path::is_windows(root) };
        self.table.guards(kind).any(|pattern| pattern.matches_path(path, folders))
    }

    fn is_named(&self, kind: Kind, name: &str) -> bool {
        self.table.guards_name(kind, name)
    }

    fn conditions_met(&self, kind: Kind, path: &str, root: &str, folds_case: bool) -> Vec<usize> {
        let folders = Folders { root: Some(root), home: Some(self.home), folds_case };
        self.table.conditions_met(kind, path, folders)
    }

    fn asks_for_branch(&self) -> bool {
        self.table.asks_for_branch()
    }

    fn asks_for_harm(&self) -> bool {
        self.table.asks_for_harm
    }
}
