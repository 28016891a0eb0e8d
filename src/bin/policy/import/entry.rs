//! What every format is read into: native rules, each with the policy rules that stand for it.

use toolpf::Verdict;

/// One settings file.
pub struct Import {
    pub harness: &'static str,
    /// Weakest first: of two entries that match, the later decides.
    pub entries: Vec<Entry>,
    /// Commands, with the verdict that the native rules give them.
    pub tests: Vec<(Verdict, String)>,
    /// What was not carried over, outside any one rule.
    pub notes: Vec<String>,
}

impl Import {
    pub fn new(harness: &'static str) -> Self {
        Self { harness, entries: Vec::new(), tests: Vec::new(), notes: Vec::new() }
    }
}

/// One native rule.
pub struct Entry {
    /// `Pass` is an allow, which becomes `pass grant`.
    pub verdict: Verdict,
    /// How the user will recognise it in their file.
    pub spelling: String,
    /// It applies where any of these does; with none, it was left out.
    pub selectors: Vec<Selector>,
    pub because: Option<String>,
    pub notes: Vec<Note>,
}

/// A way in which the policy differs from the native rule.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Note {
    /// Shown with the rules that it concerns.
    Particular(String),
    /// True of a whole kind of rule, so shown once, at the first.
    General(&'static str),
}

impl Entry {
    pub fn new(verdict: Verdict, spelling: impl Into<String>) -> Self {
        let spelling = spelling.into();
        Self { verdict, spelling, selectors: Vec::new(), because: None, notes: Vec::new() }
    }

    pub fn allows(&self) -> bool {
        self.verdict == Verdict::Pass
    }

    pub fn select(&mut self, selector: Selector) {
        self.selectors.push(selector);
    }

    pub fn note(&mut self, difference: impl Into<String>) {
        self.notes.push(Note::Particular(difference.into()));
    }

    pub fn leave_out(&mut self, cause: &str) {
        self.selectors.clear();
        self.notes.clear();
        self.note(format!("not imported: {cause}"));
    }

    /// Narrows every selector by a condition on the call.
    pub fn limit(&mut self, condition: &str) {
        for selector in &mut self.selectors {
            selector.scope.push(condition.to_owned());
        }
    }
}

/// The condition that keeps an allowed command from writing wherever the shell redirects it.
pub const NOT_REDIRECTED: &str = "not tagged redirect";

/// The scripts that a command is handed. Each is run by its path, which a grant has to name.
pub const SCRIPTS: &str = r#"exec "/**" via"#;

/// A rule's body. Every string in it is policy text, already quoted.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Selector {
    pub head: Head,
    /// The alternatives that follow the head. Selectors that differ only here are merged.
    pub values: Vec<String>,
    /// Conditions on the command or tool that `values` names.
    pub conditions: Vec<String>,
    /// Conditions that hold for all that it runs, too.
    pub scope: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Head {
    /// A command, which may run others if it `wraps`. The verdict decides how it is spelt.
    Command { wraps: bool },
    /// Kinds or a field, such as `{ read write }` or `tool`.
    Words(&'static str),
}

impl Selector {
    pub fn new(head: &'static str, values: impl IntoIterator<Item = String>) -> Self {
        Self::with_head(Head::Words(head), values)
    }

    pub fn with_head(head: Head, values: impl IntoIterator<Item = String>) -> Self {
        let values = values.into_iter().collect();
        Self { head, values, conditions: Vec::new(), scope: Vec::new() }
    }

    /// Every call of the tools with these names or classes.
    pub fn tools(names: &[&str]) -> Self {
        Self::new("tool", names.iter().map(|name| super::wildcard::quoted(name)))
    }

    pub fn when(mut self, condition: impl Into<String>) -> Self {
        self.conditions.push(condition.into());
        self
    }
}

/// One value, or a list of them.
pub fn list(values: &[String]) -> String {
    match values {
        [] => String::new(),
        [value] => value.clone(),
        _ => format!("{{ {} }}", values.join(", ")),
    }
}
