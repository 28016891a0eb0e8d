//! Random policies and calls, drawn from so few words that they often meet.

use std::{
    fmt::{self, Display},
    time::{Duration, SystemTime},
};

use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::{select, subsequence},
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};
use toolpf::{Call, Context, Op, Verdict};

/// Checks `property` on the same `cases` values in every run.
#[track_caller]
pub fn check<S: Strategy>(
    cases: u32,
    strategy: S,
    property: impl Fn(S::Value) -> Result<(), TestCaseError>,
) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    if let Err(failure) = runner.run(&strategy, property) {
        panic!("{failure}");
    }
}

const PATH_PATTERNS: &[&str] = &[
    "./**",
    "./src/**",
    "./src/*.rs",
    "./src/a/*.rs",
    "./src/**/*.rs",
    "src/a/b.rs",
    "./*/a/**",
    "*.rs",
    "b.*",
    ".env",
    "?.md",
    "[a-c].rs",
    "~/.ssh/*",
    "~/**",
    "/etc/**",
    "/**/a/*",
    ".",
];
pub const PATHS: &[&str] = &[
    "/home/dev/app",
    "/home/dev/app/src",
    "/home/dev/app/src/b.rs",
    "/home/dev/app/src/a/b.rs",
    "/home/dev/app/src/a/d.md",
    "/home/dev/app/.env",
    "/home/dev/app-old/src/b.rs",
    "/home/dev/.ssh/key",
    "/etc/a/b.rs",
];
const COMMAND_PATTERNS: &[&str] =
    &["pa", "pb", "pa up", "pa up one", "pb down", "p?", "* up", "p* d*", "*"];
pub const WORDS: &[&str] = &["up", "down", "one"];
pub const FLAGS: &[&str] = &["-x", "-y", "--all"];
const HOST_PATTERNS: &[&str] = &["example.com", "*.example.com", "*"];
pub const HOSTS: &[&str] = &["example.com", "api.example.com", "example.org"];
const TAGS: &[&str] = &["red", "green"];
pub const AGENTS: &[&str] = &["main", "reviewer"];
pub const PHASES: &[&str] = &["plan", "build"];

#[derive(Clone, Debug)]
pub enum Statement {
    Rule(Rule),
    /// Adds to `<paths>` or `<commands>`.
    Table(&'static str, Vec<&'static str>),
    Anchor(Vec<(bool, Condition)>, Vec<Rule>),
    /// A rule below its exceptions, each of which is spelt as a rule whose verdict is its `to`.
    Excepted(Vec<Rule>, Rule),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub verdict: Option<Verdict>,
    pub quick: bool,
    /// Empty for every kind.
    pub kinds: Vec<&'static str>,
    pub subject: Option<Value>,
    /// Each with whether it is negated.
    pub conditions: Vec<(bool, Condition)>,
    pub tag: Option<&'static str>,
    /// The day of January 1970 that it holds until.
    pub until: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Value {
    pub globs: Vec<&'static str>,
    pub table: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub enum Condition {
    Agent(&'static str),
    Phase(&'static str),
    Tagged(&'static str),
    By(Value),
    Arg(&'static str),
    Flag(&'static str),
    Path(Value),
    Recursive,
    Todo,
}

/// Displays with one rule a line.
#[derive(Clone)]
pub struct Ruleset(pub Vec<Statement>);

#[derive(Clone, Debug)]
pub struct Request {
    pub steps: Vec<Step>,
    pub agent: &'static str,
    pub phase: &'static str,
    /// The day of January 1970, if that is known.
    pub day: Option<u64>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Exec {
        program: &'static str,
        operands: Vec<&'static str>,
        flags: Vec<&'static str>,
    },
    Read(&'static str),
    Write(&'static str, &'static str),
    Delete(&'static str),
    Fetch(&'static str),
    /// A command line whose actions only lowering knows.
    Shell(String),
}

fn value(
    globs: &'static [&'static str],
    table: Option<&'static str>,
) -> impl Strategy<Value = Value> {
    (vec(select(globs), 1..3), prop::bool::weighted(0.25))
        .prop_map(move |(globs, with)| Value { globs, table: table.filter(|_| with) })
}

fn condition() -> impl Strategy<Value = (bool, Condition)> {
    let condition = prop_oneof![
        1 => select(AGENTS).prop_map(Condition::Agent),
        1 => select(PHASES).prop_map(Condition::Phase),
        3 => select(TAGS).prop_map(Condition::Tagged),
        1 => value(COMMAND_PATTERNS, Some("<commands>")).prop_map(Condition::By),
        1 => select(WORDS).prop_map(Condition::Arg),
        2 => select(FLAGS).prop_map(Condition::Flag),
        2 => value(PATH_PATTERNS, Some("<paths>")).prop_map(Condition::Path),
        1 => Just(Condition::Recursive),
        1 => Just(Condition::Todo),
    ];
    (prop::bool::weighted(0.3), condition)
}

pub fn rule() -> impl Strategy<Value = Rule> {
    let target = prop_oneof![
        1 => Just((vec![], None)),
        3 => (Just(vec!["exec"]), option::weighted(0.8, value(COMMAND_PATTERNS, Some("<commands>")))),
        4 => (subsequence(vec!["read", "write", "delete"], 1..=3), option::weighted(0.8, value(PATH_PATTERNS, Some("<paths>")))),
        1 => (Just(vec!["fetch"]), option::of(value(HOST_PATTERNS, None))),
    ];
    let verdict = option::weighted(
        0.8,
        select(&[Verdict::Pass, Verdict::Warn, Verdict::Ask, Verdict::Block][..]),
    );
    let parts = (
        verdict,
        prop::bool::weighted(0.25),
        target,
        vec(condition(), 0..3),
        option::weighted(0.4, select(TAGS)),
    );
    parts.prop_map(|(verdict, quick, (kinds, subject), mut conditions, tag)| {
        conditions.retain(|(_, condition)| {
            kinds.is_empty() || kinds.iter().any(|kind| condition.suits(kind))
        });
        Rule {
            verdict,
            quick: quick && verdict.is_some(),
            kinds,
            subject,
            conditions,
            tag,
            until: None,
        }
    })
}

/// A rule that may have a date, and exceptions.
pub fn team_statement() -> impl Strategy<Value = Statement> {
    let dated = || {
        (rule(), option::weighted(0.2, 2..4_u64)).prop_map(|(rule, until)| Rule {
            until: until.filter(|_| rule.verdict.is_some()),
            ..rule
        })
    };
    (dated(), vec(dated(), 0..3)).prop_map(|(rule, exceptions)| {
        if rule.verdict <= Some(Verdict::Pass) {
            return Statement::Rule(rule);
        }
        let milder = |it: Rule| Rule {
            verdict: it.verdict.filter(|to| Some(*to) < rule.verdict),
            quick: false,
            tag: None,
            ..it
        };
        Statement::Excepted(exceptions.into_iter().map(milder).collect(), rule)
    })
}

pub fn team_ruleset() -> impl Strategy<Value = Ruleset> {
    let inserts = vec((team_statement(), any::<prop::sample::Index>()), 1..4);
    (ruleset(), inserts).prop_map(|(mut ruleset, inserts)| {
        for (statement, place) in inserts {
            ruleset.0.insert(place.index(ruleset.0.len() + 1), statement);
        }
        ruleset
    })
}

pub fn ruleset() -> impl Strategy<Value = Ruleset> {
    let statement = prop_oneof![
        8 => rule().prop_map(Statement::Rule),
        1 => vec(select(PATH_PATTERNS), 1..3).prop_map(|members| Statement::Table("<paths>", members)),
        1 => vec(select(COMMAND_PATTERNS), 1..3).prop_map(|members| Statement::Table("<commands>", members)),
        1 => (vec(condition(), 0..2), vec(rule(), 1..3)).prop_map(|(conditions, rules)| Statement::Anchor(conditions, rules)),
    ];
    vec(statement, 1..10).prop_map(Ruleset)
}

fn plain_step() -> impl Strategy<Value = Step> {
    let exec =
        (select(&["pa", "pb", "other"][..]), vec(select(WORDS), 0..3), subsequence(FLAGS, 0..=2));
    prop_oneof![
        3 => exec.prop_map(|(program, operands, flags)| Step::Exec { program, operands, flags }),
        1 => select(PATHS).prop_map(Step::Read),
        2 => (select(PATHS), select(&["done", "a TODO"][..])).prop_map(|(path, text)| Step::Write(path, text)),
        1 => select(PATHS).prop_map(Step::Delete),
        1 => select(HOSTS).prop_map(Step::Fetch),
    ]
}

fn request_of(step: impl Strategy<Value = Step>) -> impl Strategy<Value = Request> {
    (vec(step, 1..3), select(AGENTS), select(PHASES), option::weighted(0.8, 1..5_u64))
        .prop_map(|(steps, agent, phase, day)| Request { steps, agent, phase, day })
}

/// A call in which each step is exactly one action.
pub fn plain_request() -> impl Strategy<Value = Request> {
    request_of(plain_step())
}

/// Also recursive, unresolved, wrapped and unparsable commands.
pub fn request() -> impl Strategy<Value = Request> {
    let forms = &[
        "rm -r PATH",
        "rm PATH/$X",
        "sudo pa up -x > PATH",
        "cat PATH | pb down",
        "grep -r up PATH",
        "pa 'PATH",
    ][..];
    let shell = (select(forms), select(PATHS))
        .prop_map(|(form, path)| Step::Shell(form.replace("PATH", path)));
    request_of(prop_oneof![2 => plain_step(), 1 => shell])
}

impl Request {
    pub fn call(&self) -> Call {
        let op = |step: &Step| match step {
            Step::Exec { program, operands, flags } => {
                Op::exec([program].into_iter().chain(operands).chain(flags))
            }
            Step::Read(path) => Op::read(path),
            Step::Write(path, text) => Op::write(path, *text),
            Step::Delete(path) => Op::delete(path),
            Step::Fetch(host) => Op::fetch(format!("https://{host}/page")),
            Step::Shell(command) => Op::shell(command),
        };
        self.steps
            .iter()
            .map(op)
            .fold(Call::new("tool", &super::workspace()).agent(self.agent), Call::op)
    }

    pub fn context(&self) -> Context<'static> {
        let noon = self.day.map(|day| SystemTime::UNIX_EPOCH + Duration::from_hours(24 * day - 12));
        noon.into_iter().fold(Context::new().fact("phase", self.phase), Context::time)
    }
}

impl Condition {
    /// The compiler rejects a condition that none of a rule's kinds has.
    fn suits(&self, kind: &str) -> bool {
        match self {
            Self::Path(_) | Self::Recursive => matches!(kind, "read" | "write" | "delete"),
            Self::Todo => kind == "write",
            _ => true,
        }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let members: Vec<_> = self
            .globs
            .iter()
            .map(|glob| format!("{glob:?}"))
            .chain(self.table.map(String::from))
            .collect();
        if let [one] = members.as_slice() {
            f.write_str(one)
        } else {
            write!(f, "{{ {} }}", members.join(", "))
        }
    }
}

fn spell(conditions: &[(bool, Condition)]) -> String {
    let one = |(negated, condition): &(bool, Condition)| {
        let text = match condition {
            Condition::Agent(name) => format!("agent {name:?}"),
            Condition::Phase(phase) => format!("fact \"phase\" = {phase:?}"),
            Condition::Tagged(tag) => format!("tagged {tag}"),
            Condition::By(value) => format!("by {value}"),
            Condition::Arg(word) => format!("arg {word:?}"),
            Condition::Flag(flag) => format!("flag {flag:?}"),
            Condition::Path(value) => format!("path {value}"),
            Condition::Recursive => "recursive".into(),
            Condition::Todo => "content re'TODO'".into(),
        };
        format!(" {}{text}", if *negated { "not " } else { "" })
    };
    conditions.iter().map(one).collect()
}

impl Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.verdict.map_or("match".into(), |verdict| verdict.to_string()))?;
        f.write_str(if self.quick { " quick" } else { "" })?;
        self.spell_body(f)
    }
}

impl Rule {
    fn spell_body(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kinds.as_slice() {
            [] if self.conditions.is_empty() => f.write_str(" all")?,
            [] => {}
            [kind] => write!(f, " {kind}")?,
            kinds => write!(f, " {{ {} }}", kinds.join(" "))?,
        }
        self.subject.iter().try_for_each(|subject| write!(f, " {subject}"))?;
        f.write_str(&spell(&self.conditions))?;
        self.until.iter().try_for_each(|day| write!(f, " until \"1970-01-0{day}\""))?;
        self.tag.iter().try_for_each(|tag| write!(f, " tag {tag}"))
    }
}

impl Display for Ruleset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "table <paths> {{ }} table <commands> {{ }}")?;
        self.0.iter().enumerate().try_for_each(|(number, statement)| match statement {
            Statement::Excepted(exceptions, rule) => {
                for exception in exceptions {
                    write!(f, "except r{number}")?;
                    exception.verdict.iter().try_for_each(|to| write!(f, " to {to}"))?;
                    exception.spell_body(f)?;
                    writeln!(f)?;
                }
                writeln!(f, "{rule} label r{number}")
            }
            Statement::Rule(rule) => writeln!(f, "{rule}"),
            Statement::Table(name, members) => {
                writeln!(f, "table {name} {{ \"{}\" }}", members.join("\", \""))
            }
            Statement::Anchor(conditions, rules) => {
                writeln!(f, "anchor group{} {{", spell(conditions))?;
                rules.iter().try_for_each(|rule| writeln!(f, "    {rule}"))?;
                writeln!(f, "}}")
            }
        })
    }
}

impl fmt::Debug for Ruleset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}
