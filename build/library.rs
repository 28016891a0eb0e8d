//! `policies/std` to the static tables of `src/compile/built_in`.
//!
//! This reads only the part of the language that the library uses, and checks nothing. A file with
//! anything else in it stays text, for the real compiler. A test compares the two forms.

use std::{fs, io};

use crate::{needles, tokens::Tokens};

/// In the order in which they are listed to people.
const NAMES: &str = "default git delete secrets source database cloud system self git-recovery \
    secret-print secret-overwrite db-rows live publish kill mcp read-only";

const KINDS: &str = "exec read write delete fetch sql eval opaque use";
const FIELDS: &str =
    "tool harness agent mode cwd by via from arg path url content removes method variable exactly";
const KEYED: &str = "flag env input fact";
const PROPERTIES: &str = "recursive unresolved remote scripted attributed recoverable \
    unrecoverable replaces appends redirected shown captured unfiltered harmless";

pub fn generate() -> io::Result<String> {
    println!("cargo::rerun-if-changed=policies/std");
    let (mut pools, mut files) = (Pools::default(), Vec::new());
    for (number, name) in NAMES.split(' ').enumerate() {
        let text = fs::read_to_string(format!("policies/std/{name}.pf"))?;
        let (name, tokens) = (format!("std:{name}"), Tokens { text: &text, end: 0 });
        let mut reader = Reader { name: &name, number, tokens, pools: &mut pools };
        let steps = reader.steps("");
        if steps.is_none() {
            let line = reader.line();
            println!("cargo::warning={name} is not built in, because of line {line}");
        }
        files.push(format!("Entry {{ name: {name:?}, text: {text:?}, steps: {} }}", maybe(steps)));
    }
    let array = |name: &str, item: &str, items: &[String]| {
        format!("pub static {name}: [{item}; {}] = [\n{}];\n", items.len(), items.join(",\n"))
    };
    Ok([
        array("ENTRIES", "Entry", &files),
        array("PATTERNS", "Pattern", &pools.patterns),
        array("RULES", "RuleText", &pools.rules),
        array("REGEXES", "LazyRegex", &pools.regexes),
        format!("pub const CONDITIONS: usize = {};\n", pools.conditions),
    ]
    .concat())
}

#[derive(Default)]
struct Pools {
    patterns: Vec<String>,
    rules: Vec<String>,
    regexes: Vec<String>,
    conditions: usize,
}

/// Each method reads one part of the grammar, and gives it as a Rust expression.
struct Reader<'a> {
    name: &'a str,
    number: usize,
    tokens: Tokens<'a>,
    pools: &'a mut Pools,
}

impl Reader<'_> {
    fn steps(&mut self, last: &str) -> Option<String> {
        let mut steps = Vec::new();
        while !self.tokens.eat(last) {
            let start = self.tokens.ahead().start;
            steps.push(match self.tokens.take() {
                "include" => {
                    let path = self.tokens.ahead().start;
                    self.tokens.string().filter(|_| self.tokens.text[path..].starts_with('"'))?;
                    format!("Step::Include({}, {})", self.since(start), self.since(path))
                }
                "table" => format!("Step::Table({}, {})", self.name(), self.list()?),
                "anchor" => {
                    let (name, tests) = (self.name(), self.tests(Vec::new())?);
                    self.tokens.among("{")?;
                    format!("Step::Anchor({name}, {tests}, {})", self.steps("}")?)
                }
                "describe" => self.description()?,
                "match" => self.rule(start, None)?,
                word @ ("pass" | "warn" | "ask" | "block") => self.rule(start, Some(word))?,
                _ => return None,
            });
        }
        Some(slice(&steps))
    }

    fn rule(&mut self, start: usize, verdict: Option<&str>) -> Option<String> {
        let line = self.line();
        let modifiers: Vec<_> =
            std::iter::from_fn(|| self.tokens.among("quick log grant")).collect();
        let [quick, log, grant] = ["quick", "log", "grant"].map(|it| modifiers.contains(&it));
        let (is_set, mut kinds) = (self.tokens.eat("{"), Vec::new());
        while (is_set || kinds.is_empty())
            && let Some(kind) = self.tokens.among(KINDS)
        {
            kinds.push(variant("Kind", kind));
        }
        self.tokens.eat(if is_set { "}" } else { "all" });
        let (first, mut subject) = (self.tokens.ahead().start, Vec::new());
        if let Some(list) = self.list() {
            subject.push(self.test(first, false, format!("Subject({list})")));
        }
        let (tests, head) = (self.tests(subject)?, self.since(start));
        let kinds = match kinds.as_slice() {
            [] => "Kinds::ALL".into(),
            kinds => format!("Kinds::of({})", slice(kinds)),
        };
        let (label, tags, advice) = self.clauses()?;
        let (name, text) = (self.name, self.pools.rules.len());
        self.pools.rules.push(format!(
            "RuleText {{ source: Text::const_new({name:?}), line: {line}, offset: {start}, {advice} }}"
        ));
        let verdict = maybe(verdict.map(|it| variant("Verdict", it)));
        Some(format!(
            "Step::Rule(&Rule {{ verdict: {verdict}, quick: {quick}, log: {log}, grant: {grant}, \
             kinds: {kinds}, tests: {tests}, head: {head}, label: {label}, tags: {tags}, text: {text} }})"
        ))
    }

    /// The label's place, those of the tags, and the fields of the rule's text.
    fn clauses(&mut self) -> Option<(String, String, String)> {
        const ADVICE: [&str; 4] = ["because", "instead", "try", "owner"];
        let (mut label, mut tags, mut advice) = (None, Vec::new(), [const { None }; 4]);
        loop {
            if self.tokens.eat("label") {
                label = Some((format!("Text::const_new({:?})", self.tokens.peek()), self.name()));
            } else if self.tokens.eat("tag") {
                tags.push(self.name());
            } else if let Some(slot) = ADVICE.iter().position(|it| self.tokens.eat(it)) {
                advice[slot] = Some(format!("Cow::Borrowed({:?})", self.tokens.string()?));
            } else if self.tokens.eat("incident intent gap catches spares misses") {
                self.tokens.eat("read write call");
                while self.tokens.string().is_some() {}
                if self.tokens.eat("given") {
                    while !matches!(self.tokens.take(), "}" | "") {}
                }
            } else {
                break;
            }
        }
        let ((name, place), [because, instead, command, owner]) =
            (label.unzip(), advice.map(maybe));
        let fields = format!(
            "label: {}, because: {because}, instead: {instead}, try_command: {command}, owner: {owner}",
            maybe(name)
        );
        Some((maybe(place), slice(&tags), fields))
    }

    fn tests(&mut self, mut tests: Vec<String>) -> Option<String> {
        loop {
            let (start, negated) = (self.tokens.ahead().start, self.tokens.eat("not"));
            let question = if let Some(field) = self.tokens.among(FIELDS) {
                format!("Field({}, {})", variant("Field", field), self.list()?)
            } else if let Some(keyed) = self.tokens.among(KEYED) {
                let key = self.list()?;
                let value = if self.tokens.eat("=") { Some(self.list()?) } else { None };
                format!("Keyed({}, {key}, {})", variant("Keyed", keyed), maybe(value))
            } else if let Some(property) = self.tokens.among(PROPERTIES) {
                format!("Property({})", variant("Property", property))
            } else if self.tokens.eat("tagged") {
                format!("Tagged({})", self.name())
            } else {
                return (!negated).then(|| slice(&tests));
            };
            tests.push(self.test(start, negated, question));
        }
    }

    fn test(&mut self, start: usize, negated: bool, question: String) -> String {
        self.pools.conditions += 1;
        let at = self.since(start);
        format!("Test {{ negated: {negated}, question: Question::{question}, at: {at} }}")
    }

    fn description(&mut self) -> Option<String> {
        self.tokens.among("tool")?;
        let (tools, mut effects) = (self.list()?, Vec::new());
        self.tokens.among("{")?;
        while !self.tokens.eat("}") {
            let is_content = self.tokens.eat("content");
            let kind = if is_content { None } else { Some(self.tokens.among(KINDS)?) };
            self.tokens.among("input")?;
            let kind = maybe(kind.map(|it| variant("Kind", it)));
            effects.push(format!("({kind}, {:?})", self.tokens.string()?));
        }
        Some(format!("Step::Describe({tools}, {})", slice(&effects)))
    }

    fn list(&mut self) -> Option<String> {
        let (first, mut tables) = (self.pools.patterns.len(), Vec::new());
        let is_set = self.tokens.eat("{");
        while !(is_set && self.tokens.eat("}")) {
            if self.tokens.peek().starts_with('<') {
                tables.push(self.name());
            } else {
                self.pattern()?;
            }
            if !is_set {
                break;
            }
        }
        let (end, tables) = (self.pools.patterns.len(), slice(&tables));
        Some(format!("List {{ own: At({first}, {end}), tables: {tables} }}"))
    }

    fn pattern(&mut self) -> Option<()> {
        let (range, token, text) = (self.tokens.ahead(), self.tokens.peek(), self.tokens.string()?);
        let form = match token.as_bytes() {
            [b'r', ..] => {
                self.pools.regexes.push(format!("LazyRegex::new({:?})", needles::of(&text)?));
                format!("Regex(Shared::BuiltIn(&REGEXES[{}]))", self.pools.regexes.len() - 1)
            }
            [b'"', ..] if text.contains(['*', '?', '[']) => "Glob".into(),
            _ => "Literal".into(),
        };
        let span = format!("Span::in_library({}, {range:?})", self.number);
        self.pools.patterns.push(format!("Pattern::built_in({text:?}, Form::{form}, {span})"));
        Some(())
    }

    fn name(&mut self) -> String {
        let start = self.tokens.ahead().start;
        self.tokens.take();
        self.since(start)
    }

    fn since(&self, start: usize) -> String {
        format!("At({start}, {})", self.tokens.end)
    }

    /// That of the last token.
    fn line(&self) -> usize {
        self.tokens.text[..self.tokens.end].matches('\n').count() + 1
    }
}

fn variant(of: &str, keyword: &str) -> String {
    format!("{of}::{}{}", keyword[..1].to_uppercase(), &keyword[1..])
}

fn maybe(value: Option<String>) -> String {
    value.map_or("None".into(), |value| format!("Some({value})"))
}

fn slice(items: &[String]) -> String {
    format!("&[{}]", items.join(", "))
}
