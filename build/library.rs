//! `policies/std` to the static tables of `src/compile/library.rs`.
//!
//! This reads only the part of the language that the library uses, and checks nothing. A file with
//! anything else in it stays text, for the real compiler. A test compares the two forms.

use std::{fs, io, ops::Range};

use regex_syntax::ParserBuilder;

use crate::{automata, needles, tokens::Tokens};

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
    // Files, conditions and tags are numbered as under `include "std:default"` at a policy's top.
    let default = fs::read_to_string("policies/std/default.pf")?;
    let mut in_order: Vec<_> = NAMES.split(' ').enumerate().collect();
    in_order[1..].sort_by_key(|(_, name)| {
        default.find(&format!("\ninclude \"std:{name}\"")).unwrap_or(usize::MAX)
    });
    for (file, (entry, name)) in (1..).zip(in_order) {
        let text = fs::read_to_string(format!("policies/std/{name}.pf"))?;
        let (name, tokens) = (format!("std:{name}"), Tokens { text: &text, end: 0 });
        let mut reader =
            Reader { name: &name, entry, file, tokens, anchors: Vec::new(), pools: &mut pools };
        let steps = reader.steps("");
        if steps.is_none() {
            let line = reader.line();
            println!("cargo::warning={name} is not built in, because of line {line}");
        }
        let steps = maybe(steps);
        files.push((entry, format!("Entry {{ name: {name:?}, text: {text:?}, steps: {steps} }}")));
    }
    files.sort();
    let files: Vec<_> = files.into_iter().map(|(_, file)| file).collect();
    let rows = |untrusted: bool| -> Vec<_> {
        pools.rows.iter().map(|row| format!("Row {{ untrusted: {untrusted}, {row} }}")).collect()
    };
    let tags: Vec<_> = pools.tags.iter().map(|name| format!("{name:?}")).collect();
    let array = |name: &str, item: &str, items: &[String]| {
        format!("pub static {name}: [{item}; {}] = [\n{}];\n", items.len(), items.join(",\n"))
    };
    Ok([
        array("ENTRIES", "Entry", &files),
        array("PATTERNS", "Pattern", &pools.patterns),
        array("RULES", "RuleText", &pools.rules),
        array("ROWS", "Row", &rows(false)),
        array("UNTRUSTED_ROWS", "Row", &rows(true)),
        array("TAGS", "&str", &tags),
        array("REGEXES", "LazyRegex", &pools.regexes),
        format!("pub const CONDITIONS: usize = {};\n", pools.conditions),
    ]
    .concat())
}

#[derive(Default)]
struct Pools {
    patterns: Vec<String>,
    rules: Vec<String>,
    /// The fields of each.
    rows: Vec<String>,
    tags: Vec<String>,
    regexes: Vec<String>,
    conditions: usize,
}

/// The conditions of a rule or an anchor.
#[derive(Default)]
struct Tests {
    each: Vec<String>,
    numbers: Range<usize>,
    needed_tags: u64,
    is_about_loss: bool,
}

/// Its own patterns, and the places of the tables that it names.
struct List(String, Vec<String>);

impl List {
    fn whole(self) -> String {
        format!("List {{ own: {}, tables: {} }}", self.0, slice(&self.1))
    }
}

/// Each method reads one part of the grammar, and gives it as a Rust expression.
struct Reader<'a> {
    name: &'a str,
    /// Its number in the library, and among a policy's files.
    entry: usize,
    file: usize,
    tokens: Tokens<'a>,
    anchors: Vec<Tests>,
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
                "table" => format!("Step::Table({}, {})", self.name(), self.list()?.whole()),
                "anchor" => {
                    let (name, tests) = (self.name(), self.tests(Tests::default())?);
                    self.tokens.among("{")?;
                    self.anchors.push(tests);
                    let steps = self.steps("}")?;
                    format!("Step::Anchor({name}, {}, {steps})", slice(&self.anchors.pop()?.each))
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
        let (first, mut subject) = (self.tokens.ahead().start, Tests::default());
        let mut programs = "u64::MAX".to_owned();
        if let Some(List(own, tables)) = self.list() {
            if kinds == ["Kind::Exec"] && tables.is_empty() {
                programs = format!("Pattern::programs({own})");
            }
            let check = format!("Subject(Patterns::BuiltIn({own}))");
            subject.each.push(self.test(first, false, &check, &[tables]));
        }
        let (tests, end) = (self.tests(subject)?, self.tokens.end);
        let kinds = match kinds.as_slice() {
            [] => "Kinds::ALL".into(),
            kinds => format!("Kinds::of({})", slice(kinds)),
        };
        let (label, tags, advice) = self.clauses()?;
        let (name, number) = (self.name, self.pools.rules.len());
        self.pools.rules.push(format!(
            "RuleText {{ source: Text::const_new({name:?}), line: {line}, offset: {start}, {advice} }}"
        ));
        let verdict = maybe(verdict.map(|it| variant("Verdict", it)));
        let all = || self.anchors.iter().chain([&tests]);
        let ranges: Vec<_> = all().map(|it| &it.numbers).collect();
        let needed_tags = all().fold(0, |tags, it| tags | it.needed_tags);
        let (is_about_loss, file) = (all().any(|it| it.is_about_loss), self.file);
        self.pools.rows.push(format!(
            "verdict: {verdict}, quick: {quick}, log: {log}, grant: {grant}, is_std: true, \
             names_commands: false, kinds: {kinds}, conditions: Cow::Borrowed(&{ranges:?}), \
             tags: Cow::Borrowed(&{tags:?}), needed_tags: {needed_tags}, programs: {programs}, \
             updates: Vec::new(), build_output: None, until: None, exceptions: Vec::new(), \
             rule: decision::Rule(Shared::BuiltIn(&RULES[{number}])), \
             head: Span::new({file}, {start}..{end})"
        ));
        Some(format!(
            "Step::Rule(Rule {{ tests: {}, label: {label}, is_about_loss: {is_about_loss}, number: {number} }})",
            slice(&tests.each)
        ))
    }

    /// The label's place, the numbers of the tags, and the fields of the rule's text.
    fn clauses(&mut self) -> Option<(String, Vec<usize>, String)> {
        const ADVICE: [&str; 4] = ["because", "instead", "try", "owner"];
        let (mut label, mut tags, mut advice) = (None, Vec::new(), [const { None }; 4]);
        loop {
            if self.tokens.eat("label") {
                label = Some((format!("Text::const_new({:?})", self.tokens.peek()), self.name()));
            } else if self.tokens.eat("tag") {
                tags.push(self.tag());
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
        Some((maybe(place), tags, fields))
    }

    fn tests(&mut self, mut tests: Tests) -> Option<Tests> {
        let built_in = |own: String| format!("Patterns::BuiltIn({own})");
        loop {
            let (start, negated) = (self.tokens.ahead().start, self.tokens.eat("not"));
            let (check, tables) = if let Some(field) = self.tokens.among(FIELDS) {
                let List(own, tables) = self.list()?;
                (format!("Field({}, {})", variant("Field", field), built_in(own)), vec![tables])
            } else if let Some(keyed) = self.tokens.among(KEYED) {
                let (keyed, List(key, in_key)) = (variant("Keyed", keyed), self.list()?);
                let value = if self.tokens.eat("=") { Some(self.list()?) } else { None };
                let (value, in_value) = value.map(|List(own, tables)| (own, tables)).unzip();
                let value = maybe(value.map(|own| format!("Shared::BuiltIn(&{})", built_in(own))));
                let check = format!("Keyed({keyed}, {}, {value})", built_in(key));
                (check, vec![in_key, in_value.unwrap_or_default()])
            } else if let Some(property) = self.tokens.among(PROPERTIES) {
                tests.is_about_loss |= property.ends_with("recoverable");
                (format!("Property({})", variant("Property", property)), Vec::new())
            } else if self.tokens.eat("tagged") {
                let tag = self.tag();
                tests.needed_tags |= if tag < 64 && !negated { 1 << tag } else { 0 };
                (format!("Tagged({tag})"), Vec::new())
            } else {
                tests.numbers = self.pools.conditions - tests.each.len()..self.pools.conditions;
                return (!negated).then_some(tests);
            };
            tests.each.push(self.test(start, negated, &check, &tables));
        }
    }

    /// `tables` are those of each of its lists.
    fn test(&mut self, start: usize, negated: bool, check: &str, tables: &[Vec<String>]) -> String {
        self.pools.conditions += 1;
        let span = format!("Span::in_library({}, {start}..{})", self.entry, self.tokens.end);
        let lists = tables.iter().enumerate();
        let tables = lists.flat_map(|(list, names)| names.iter().map(move |it| (list, it)));
        let tables: Vec<_> = tables.map(|(list, name)| format!("({list}, {name})")).collect();
        format!(
            "Test {{ condition: Condition {{ negated: {negated}, check: Check::{check}, \
             span: {span} }}, tables: {} }}",
            slice(&tables)
        )
    }

    fn tag(&mut self) -> usize {
        let (name, tags) = (self.tokens.take(), &mut self.pools.tags);
        tags.iter().position(|it| it == name).unwrap_or_else(|| {
            tags.push(name.into());
            tags.len() - 1
        })
    }

    fn description(&mut self) -> Option<String> {
        self.tokens.among("tool")?;
        let (tools, mut effects) = (self.list()?.whole(), Vec::new());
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

    fn list(&mut self) -> Option<List> {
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
        Some(List(format!("patterns({first}, {})", self.pools.patterns.len()), tables))
    }

    fn pattern(&mut self) -> Option<()> {
        let (range, token, text) = (self.tokens.ahead(), self.tokens.peek(), self.tokens.string()?);
        let form = match token.as_bytes() {
            [b'r', ..] => {
                let mut parser = ParserBuilder::new().unicode(false).utf8(false).build();
                let regex = parser.parse(&text).ok()?;
                let needles = needles::of(&regex);
                let automata = slice(&automata::of(&regex).unwrap_or_default());
                self.pools.regexes.push(format!("LazyRegex::new({needles:?}, {automata})"));
                format!("Regex(Shared::BuiltIn(&REGEXES[{}]))", self.pools.regexes.len() - 1)
            }
            [b'"', ..] if text.contains(['*', '?', '[']) => "Glob".into(),
            _ => "Literal".into(),
        };
        let span = format!("Span::in_library({}, {range:?})", self.entry);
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
