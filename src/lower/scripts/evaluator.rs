//! The state of one walk over a script: its variables, its functions and what it has found.

use std::{collections::VecDeque, ops::Range};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    finding::{Effect, Finding, Surroundings},
    tree::{Reader, too_deep},
    value::{Function, Items, Value},
};
use crate::{
    catalog::Language,
    limits::{ACTIONS, EXPANSION, NESTING},
    text::Text,
};

/// What keeps a walk linear in the size of the code, however its functions and strings multiply.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// Tokens to be read again for further calls. With none left, such calls are not followed.
    steps: usize,
    /// Tokens to be read in all. With none left, the script is refused as too large.
    tokens: usize,
    /// Bytes of values to be copied. With none left, the script is refused as too large.
    bytes: usize,
    pub depth: usize,
}

impl Allowance {
    pub fn for_code(code: &str) -> Self {
        let (steps, bytes) = (50_000 + code.len(), (16 << 20) + 64 * code.len());
        Self { steps, tokens: 3 * steps, bytes, depth: 0 }
    }
}

pub(super) struct Evaluator<'a> {
    pub language: Language,
    pub around: &'a Surroundings<'a>,
    pub allowance: Allowance,
    pub cwd: Text,
    /// Modules whose every name is in scope.
    pub opened: Vec<Text>,
    /// What the function being read returns.
    pub returned: Option<Value<'a>>,
    pub failure: Option<String>,
    scopes: Vec<FxHashMap<Text, Value<'a>>>,
    defined: VecDeque<Function<'a>>,
    called: FxHashSet<usize>,
    running: Vec<usize>,
    findings: Vec<Finding>,
    seen: FxHashSet<Finding>,
}

pub(super) struct Scan {
    /// The effects, in the order that they would happen.
    pub findings: Vec<Finding>,
    /// The limit that the code passes, if it does. Some effects may then be missing.
    pub failure: Option<String>,
}

pub(super) fn scan(language: Language, code: &str, around: &Surroundings<'_>) -> Scan {
    let mut allowance = Allowance::for_code(code);
    run(language, code, around, &mut allowance)
}

pub(super) fn run(
    language: Language,
    code: &str,
    around: &Surroundings<'_>,
    allowance: &mut Allowance,
) -> Scan {
    let mut reader = Reader::new(language, code);
    let (trees, failure) = reader.read_all();
    let mut evaluator = Evaluator {
        language,
        around,
        allowance: *allowance,
        cwd: around.cwd.into(),
        opened: Vec::new(),
        returned: None,
        failure: None,
        scopes: vec![FxHashMap::default()],
        defined: VecDeque::new(),
        called: FxHashSet::default(),
        running: Vec::new(),
        findings: Vec::new(),
        seen: FxHashSet::default(),
    };
    evaluator.block(&trees);
    // A function that nothing is seen to call may still run, as a method or a handler.
    while let Some(function) = evaluator.defined.pop_front() {
        if !evaluator.called.contains(&function.start) {
            evaluator.invoke(function, &Items::default());
        }
    }
    if let Some(start) = reader.unended {
        evaluator.report(&(start..code.len()), Effect::Dynamic);
    }
    *allowance = evaluator.allowance;
    Scan { findings: evaluator.findings, failure: failure.or(evaluator.failure) }
}

impl<'a> Evaluator<'a> {
    pub fn report(&mut self, range: &Range<usize>, effect: Effect) {
        let finding = Finding { range: range.clone(), effect };
        // The sink reports its own limit on actions, and goes on past it.
        if self.findings.len() >= 4 * ACTIONS {
            self.failure = Some(format!("a script is over the limit of {ACTIONS} actions"));
        } else if self.seen.insert(finding.clone()) {
            self.findings.push(finding);
        }
    }

    /// Whether `bytes` more may be copied.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.allowance.bytes = self.allowance.bytes.saturating_sub(bytes);
        if self.allowance.bytes == 0 || self.allowance.tokens == 0 {
            let cause = "following a script is over the limit of work for one of its size";
            self.failure.get_or_insert_with(|| cause.to_owned());
        }
        self.failure.is_none()
    }

    /// Reads something one level further in, unless a limit has been passed.
    pub fn nested(&mut self, read: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        if self.allowance.depth > 2 * NESTING {
            self.failure = Some(too_deep());
        }
        if self.failure.is_some() {
            return Value::Unknown;
        }
        self.allowance.depth += 1;
        let value = read(self);
        self.allowance.depth -= 1;
        value
    }

    pub fn step(&mut self, tokens: usize) {
        self.allowance.steps = self.allowance.steps.saturating_sub(tokens);
        self.allowance.tokens = self.allowance.tokens.saturating_sub(tokens);
        self.spend(0);
    }

    /// Every pairing of what `left` and `right` may be.
    pub fn combine(
        &mut self,
        left: &Value<'a>,
        right: &Value<'a>,
        join: impl Fn(&str, &str) -> Text,
    ) -> Value<'a> {
        let (lefts, rights) = (left.choices(), right.choices());
        if lefts.len() * rights.len() > EXPANSION
            || !self.spend(left.size() * rights.len() + right.size() * lefts.len())
        {
            return Value::Unknown;
        }
        Value::one_of(lefts.iter().flat_map(|a| rights.iter().map(|b| join(a, b))))
    }

    pub fn variable(&mut self, name: &str) -> Option<Value<'a>> {
        let name = self.key(name);
        let value = self.scopes.iter().rev().find_map(|scope| scope.get(name))?.clone();
        Some(if self.spend(value.size()) { value } else { Value::Unknown })
    }

    pub fn declare(&mut self, name: &str, value: Value<'a>) {
        let name = self.key(name).into();
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(name, value);
        }
    }

    /// Changes a variable where it was declared. Fields and new names outlive the function.
    pub fn assign(&mut self, name: &str, value: Value<'a>) {
        let key = self.key(name);
        let found = self.scopes.iter().rposition(|scope| scope.contains_key(key));
        let is_field = name.contains(['.', '@']);
        match found.or(is_field.then_some(0)).and_then(|index| self.scopes.get_mut(index)) {
            Some(scope) => drop(scope.insert(key.into(), value)),
            None => self.declare(name, value),
        }
    }

    /// Perl spells one array `@files` and `$files[0]`.
    fn key<'n>(&self, name: &'n str) -> &'n str {
        if self.language == Language::Perl { name.trim_start_matches(['$', '@']) } else { name }
    }

    pub fn define(&mut self, function: Function<'a>) -> Value<'a> {
        self.defined.push_back(function);
        Value::Function(function)
    }

    pub fn invoke(&mut self, function: Function<'a>, arguments: &Items<'a>) -> Value<'a> {
        let is_repeat = self.called.contains(&function.start);
        if self.running.contains(&function.start)
            || self.allowance.depth > NESTING
            || is_repeat && self.allowance.steps == 0
        {
            if !is_repeat {
                self.defined.push_back(function);
            }
            return Value::Unknown;
        }
        self.called.insert(function.start);
        self.running.push(function.start);
        self.scopes.push(FxHashMap::default());
        let outer = self.returned.take();
        if self.language == Language::Perl {
            self.declare("@_", arguments.clone().into());
        }
        let last = self.nested(|this| {
            this.bind_each(function.parameters, arguments);
            this.block(function.body)
        });
        self.scopes.pop();
        self.running.pop();
        std::mem::replace(&mut self.returned, outer).unwrap_or(last)
    }
}
