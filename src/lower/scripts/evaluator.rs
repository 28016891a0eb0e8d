//! The state of one walk over a script: its variables, its functions and what it has found.

use std::{cell::OnceCell, collections::VecDeque, ops::Range, rc::Rc};

use rustc_hash::FxHashSet;

use super::{
    finding::{Effect, Finding, Surroundings},
    spaces::{Module, Names, Object, Shelf},
    tree::{Reader, Tree, too_deep},
    value::{Function, Items, Value},
};
use crate::{
    catalog::Language,
    limits::{ACTIONS, EXPANSION, MODULES, NESTING},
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

    /// Makes room for an imported module.
    pub fn add(&mut self, code: &str) {
        self.steps += code.len();
        self.tokens += 3 * code.len();
        self.bytes += 64 * code.len();
    }
}

pub(super) struct Evaluator<'a> {
    pub language: Language,
    pub around: &'a Surroundings<'a>,
    pub allowance: Allowance,
    pub cwd: Text,
    pub shelf: Shelf<'a>,
    /// The script, then the files that it has imported.
    pub modules: Vec<Module<'a>>,
    /// Which of them is being read.
    pub module: usize,
    /// The folders that the script has told Python to look for modules in.
    pub search_path: Vec<Text>,
    pub objects: Vec<Object<'a>>,
    /// The class whose body is being read.
    pub class: Option<usize>,
    /// The imports that are being followed.
    pub importing: Vec<Rc<(Text, Text)>>,
    /// Nothing shows that this code runs, so it is not followed into other files.
    pub is_unlikely: bool,
    /// How the last comparison with one of the script's arguments came out.
    pub argument_test: Option<bool>,
    /// The last `if` or `elif` is known to have been taken.
    pub is_branch_taken: bool,
    /// What the function being read returns.
    pub returned: Option<Value<'a>>,
    pub failure: Option<String>,
    /// Those of the functions that are running, each with its module.
    scopes: Vec<(usize, Names<'a>)>,
    defined: VecDeque<Function<'a>>,
    called: FxHashSet<(usize, usize)>,
    running: Vec<(usize, usize)>,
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
    let texts = [const { OnceCell::new() }; MODULES];
    let parsed = [const { OnceCell::new() }; MODULES];
    let mut evaluator = Evaluator {
        language,
        around,
        allowance: *allowance,
        cwd: around.cwd.into(),
        shelf: Shelf { texts: &texts, trees: &parsed },
        modules: vec![Module { path: around.file.map(Text::from), ..Module::default() }],
        module: 0,
        search_path: Vec::new(),
        objects: Vec::new(),
        class: None,
        importing: Vec::new(),
        is_unlikely: false,
        argument_test: None,
        is_branch_taken: false,
        returned: None,
        failure: None,
        scopes: Vec::new(),
        defined: VecDeque::new(),
        called: FxHashSet::default(),
        running: Vec::new(),
        findings: Vec::new(),
        seen: FxHashSet::default(),
    };
    evaluator.block(&trees);
    // A function that nothing is seen to call may still run, as a method or a handler.
    while let Some(function) = evaluator.defined.pop_front() {
        if !evaluator.called.contains(&function.place) {
            evaluator.is_unlikely =
                !around.asks_for(code.get(function.place.1..).unwrap_or_default());
            let receiver = function.class.map(|class| evaluator.latest_instance(class));
            evaluator.invoke(function, receiver, &Items::default());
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
        let file = self.modules.get(self.module).and_then(|module| module.file);
        if file.is_none() || !self.is_unlikely {
            self.keep(Finding { file, range: range.clone(), effect });
        }
    }

    pub fn keep(&mut self, finding: Finding) {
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

    /// The names in sight, innermost first. Callers' scopes stand in for those that enclose.
    fn in_sight(&mut self) -> impl Iterator<Item = &mut Names<'a>> {
        let module = self.module;
        let local = self.scopes.iter_mut().rev().filter(move |(owner, _)| *owner == module);
        local.map(|(_, names)| names).chain(self.modules.get_mut(module).map(|it| &mut it.names))
    }

    pub fn variable(&mut self, name: &str) -> Option<Value<'a>> {
        let name = self.key(name);
        let value = self.in_sight().find_map(|names| names.get(name))?.clone();
        Some(if self.spend(value.size()) { self.imported(value) } else { Value::Unknown })
    }

    pub fn declare(&mut self, name: &str, value: Value<'a>) {
        let name = self.key(name).into();
        if let Some(names) = self.in_sight().next() {
            names.insert(name, value);
        }
    }

    /// Changes a variable where it was declared. Fields and new names outlive the function.
    pub fn assign(&mut self, name: &str, value: Value<'a>) {
        if let Some((owner, field)) = name.split_once('.')
            && let Some(Value::Object(object)) = self.variable(owner)
        {
            return self.set_field(object, field, value);
        }
        let key = self.key(name);
        let found = self.in_sight().position(|names| names.contains_key(key));
        let names = match found {
            None if name.contains(['.', '@']) => self.in_sight().last(),
            found => self.in_sight().nth(found.unwrap_or(0)),
        };
        if let Some(names) = names {
            names.insert(key.into(), value);
        }
    }

    /// Runs `work` in a scope of its own, and gives what it declared there.
    pub fn scoped(&mut self, work: impl FnOnce(&mut Self)) -> Names<'a> {
        self.scopes.push((self.module, Names::default()));
        work(self);
        self.scopes.pop().map(|(_, names)| names).unwrap_or_default()
    }

    /// Whether this is the outermost code of an imported module.
    pub fn is_importing(&self) -> bool {
        self.module > 0 && self.running.last().is_none_or(|(module, _)| *module != self.module)
    }

    /// Perl spells one array `@files` and `$files[0]`.
    fn key<'n>(&self, name: &'n str) -> &'n str {
        if self.language == Language::Perl { name.trim_start_matches(['$', '@']) } else { name }
    }

    pub fn define(
        &mut self,
        start: usize,
        parameters: &'a [Tree<'a>],
        body: &'a [Tree<'a>],
    ) -> Value<'a> {
        let function =
            Function { place: (self.module, start), class: self.class, parameters, body };
        // Of an imported module, only what is called runs.
        if self.module == 0 {
            self.defined.push_back(function);
        }
        Value::Function(function)
    }

    pub fn invoke(
        &mut self,
        function: Function<'a>,
        receiver: Option<Value<'a>>,
        arguments: &Items<'a>,
    ) -> Value<'a> {
        if self.is_unlikely && function.place.0 > 0 {
            return Value::Unknown;
        }
        let is_repeat = self.called.contains(&function.place);
        if self.running.contains(&function.place)
            || self.allowance.depth > NESTING
            || is_repeat && self.allowance.steps == 0
        {
            if !is_repeat && function.place.0 == 0 {
                self.defined.push_back(function);
            }
            return Value::Unknown;
        }
        self.called.insert(function.place);
        self.running.push(function.place);
        let (outer, class) = (self.returned.take(), self.class.take());
        let module = std::mem::replace(&mut self.module, function.place.0);
        let mut last = Value::Unknown;
        self.scoped(|this| {
            if this.language == Language::Perl {
                this.declare("@_", arguments.clone().into());
            }
            if let Some(receiver) = receiver {
                this.declare_receiver(receiver, function.class);
            }
            last = this.nested(|this| {
                this.bind_each(function.parameters, arguments);
                this.block(function.body)
            });
        });
        (self.module, self.class) = (module, class);
        self.running.pop();
        std::mem::replace(&mut self.returned, outer).unwrap_or(last)
    }
}
