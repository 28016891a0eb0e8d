//! Reads one standard file into the pools.
//!
//! This reads only the part of the language that the library uses, and checks nothing. A file with
//! anything else in it stays text, for the real compiler. A test compares the two forms.

use std::{iter::repeat, ops::Range};

use regex_syntax::ParserBuilder;

use crate::{
    automata, needles,
    pools::{Pools, Table},
    source::{maybe, patterns, slice, variant},
    tokens::Tokens,
};

const KINDS: &str = "exec read write delete fetch sql eval opaque use";
const FIELDS: &str =
    "tool harness agent mode cwd by via from arg path url content removes method variable exactly";
const KEYED: &str = "flag env input fact";
const PROPERTIES: &str = "recursive unresolved remote scripted attributed recoverable \
    unrecoverable replaces appends redirected shown captured unfiltered harmless";
const ALL_KINDS: &str = "Kinds::ALL";
const BUILD_OUTPUT: &str = "<std.build-output>";

/// The file's `Built`, or the line that could not be read.
pub fn read(
    name: &str,
    text: &str,
    entry: usize,
    file: usize,
    pools: &mut Pools,
) -> Result<String, usize> {
    let (tokens, (anchors, found)) = (Tokens { text, end: 0 }, Default::default());
    let mut reader = Reader { name, entry, file, tokens, anchors, found, pools };
    reader.file().ok_or_else(|| reader.line())
}

/// What a file has besides its rows and conditions.
#[derive(Default)]
struct Found {
    first_condition: usize,
    includes: Vec<String>,
    anchors: Vec<String>,
    tables: Vec<String>,
    described: Vec<String>,
    tags: Vec<usize>,
    viewers: Vec<String>,
    asks_for_harm: bool,
}

/// The conditions of a rule or an anchor.
struct Tests {
    numbers: Range<usize>,
    needed_tags: u64,
    is_about_loss: bool,
}

/// Its own patterns, and the number and place of each table that it names.
#[derive(Default)]
struct List(Range<usize>, Vec<(usize, String)>);

/// Each method reads one part of the grammar, and gives it as a Rust expression.
struct Reader<'a> {
    name: &'a str,
    /// Its number in the library, and among a policy's files.
    entry: usize,
    file: usize,
    tokens: Tokens<'a>,
    anchors: Vec<Tests>,
    found: Found,
    pools: &'a mut Pools,
}

impl Reader<'_> {
    fn file(&mut self) -> Option<String> {
        let first_row = self.pools.rows.len();
        self.found.first_condition = self.pools.conditions.len();
        self.statements("")?;
        let (Found { first_condition, tags, asks_for_harm, .. }, it) = (&self.found, &self.found);
        let [includes, anchors, tables, described, viewers] =
            [&it.includes, &it.anchors, &it.tables, &it.described, &it.viewers].map(|it| slice(it));
        let (number, pools) = (self.file, &self.pools);
        let (conditions, rows) =
            (*first_condition..pools.conditions.len(), first_row..pools.rows.len());
        let sees = pools.tables.iter().any(|it| it.name == BUILD_OUTPUT && !it.members.is_empty());
        Some(format!(
            "Built {{ number: {number}, includes: {includes}, anchors: {anchors}, tables: {tables}, \
             described: {described}, tags: &{tags:?}, conditions: {conditions:?}, rows: {rows:?}, \
             viewers: {viewers}, asks_for_harm: {asks_for_harm}, sees_build_output: {sees} }}"
        ))
    }

    fn statements(&mut self, last: &str) -> Option<()> {
        while !self.tokens.eat(last) {
            let start = self.tokens.ahead().start;
            match self.tokens.take() {
                "include" => {
                    let path = self.tokens.ahead().start;
                    let name = self
                        .tokens
                        .string()
                        .filter(|_| self.tokens.text[path..].starts_with('"'))?;
                    let include =
                        format!("({name:?}, {}, {})", self.since(start), self.since(path));
                    self.found.includes.push(include);
                }
                "table" => {
                    let (name, at) = (self.tokens.peek().to_owned(), self.name());
                    let List(members, _) = self.list().filter(|list| list.1.is_empty())?;
                    self.found.tables.push(named(&(self.pools.tables.len(), at)));
                    self.pools.tables.push(Table { name, members });
                }
                "anchor" => {
                    let (name, tests) = (self.name(), self.tests(self.pools.conditions.len())?);
                    self.tokens.among("{")?;
                    self.found.anchors.push(name);
                    self.anchors.push(tests);
                    self.statements("}")?;
                    self.anchors.pop();
                }
                "describe" => self.description()?,
                "match" => self.rule(start, None)?,
                word @ ("pass" | "warn" | "ask" | "block") => self.rule(start, Some(word))?,
                _ => return None,
            }
        }
        Some(())
    }

    fn rule(&mut self, start: usize, verdict: Option<&str>) -> Option<()> {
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
        let is_exec = kinds == ["Kind::Exec"];
        let kinds = match kinds.as_slice() {
            [] => ALL_KINDS.into(),
            kinds => format!("Kinds::of({})", slice(kinds)),
        };
        let (first, first_condition) = (self.tokens.ahead().start, self.pools.conditions.len());
        let mut programs = "u64::MAX".to_owned();
        if let Some(list) = self.list() {
            if is_exec && list.1.is_empty() {
                programs = format!("Pattern::programs({})", patterns(&list.0));
            }
            self.test(first, false, &format!("Subject({})", self.value(&list)), &[list], &kinds);
        }
        let (tests, end) = (self.tests(first_condition)?, self.tokens.end);
        let (tags, advice) = self.clauses()?;
        let (name, number) = (self.name, self.pools.rules.len());
        self.pools.rules.push(format!(
            "RuleText {{ source: Text::const_new({name:?}), line: {line}, offset: {start}, {advice} }}"
        ));
        let verdict = maybe(verdict.map(|it| variant("Verdict", it)));
        let all = || self.anchors.iter().chain([&tests]);
        let ranges: Vec<_> = all().map(|it| it.numbers.clone()).collect();
        let needed_tags = all().fold(0, |tags, it| tags | it.needed_tags);
        let (is_about_loss, file) = (all().any(|it| it.is_about_loss), self.file);
        let output = is_about_loss.then(|| {
            let list = List(0..0, vec![(self.pools.table(BUILD_OUTPUT), String::new())]);
            format!("Shared::BuiltIn(&{})", self.value(&list))
        });
        let output = maybe(output);
        self.pools.rows.push(format!(
            "verdict: {verdict}, quick: {quick}, log: {log}, grant: {grant}, is_std: true, \
             names_commands: false, kinds: {kinds}, conditions: Cow::Borrowed(&{ranges:?}), \
             tags: Cow::Borrowed(&{tags:?}), needed_tags: {needed_tags}, programs: {programs}, \
             updates: Vec::new(), build_output: {output}, until: None, exceptions: Vec::new(), \
             rule: decision::Rule(Shared::BuiltIn(&RULES[{number}])), \
             head: Span::new({file}, {start}..{end})"
        ));
        Some(())
    }

    /// The numbers of the tags, and the fields of the rule's text.
    fn clauses(&mut self) -> Option<(Vec<usize>, String)> {
        const ADVICE: [&str; 4] = ["because", "instead", "try", "owner"];
        let (mut label, mut tags, mut advice) = (None, Vec::new(), [const { None }; 4]);
        loop {
            if self.tokens.eat("label") {
                label = Some(format!("Text::const_new({:?})", self.tokens.take()));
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
        let [because, instead, command, owner] = advice.map(maybe);
        let fields = format!(
            "label: {}, because: {because}, instead: {instead}, try_command: {command}, owner: {owner}",
            maybe(label)
        );
        Some((tags, fields))
    }

    /// `first` is the number of the first, which for a subject has been read.
    fn tests(&mut self, first: usize) -> Option<Tests> {
        let (mut needed_tags, mut is_about_loss) = (0, false);
        loop {
            let (start, negated) = (self.tokens.ahead().start, self.tokens.eat("not"));
            let (check, lists) = if let Some(field) = self.tokens.among(FIELDS) {
                let list = self.list()?;
                (format!("Field({}, {})", variant("Field", field), self.value(&list)), vec![list])
            } else if let Some(keyed) = self.tokens.among(KEYED) {
                let (keyed, key) = (variant("Keyed", keyed), self.list()?);
                let value = if self.tokens.eat("=") { Some(self.list()?) } else { None };
                let shared =
                    value.as_ref().map(|it| format!("Shared::BuiltIn(&{})", self.value(it)));
                let check = format!("Keyed({keyed}, {}, {})", self.value(&key), maybe(shared));
                (check, vec![key, value.unwrap_or_default()])
            } else if let Some(property) = self.tokens.among(PROPERTIES) {
                is_about_loss |= property.ends_with("recoverable");
                self.found.asks_for_harm |= property == "harmless";
                (format!("Property({})", variant("Property", property)), Vec::new())
            } else if self.tokens.eat("tagged") {
                let tag = self.tag();
                needed_tags |= if tag < 64 && !negated { 1 << tag } else { 0 };
                (format!("Tagged({tag})"), Vec::new())
            } else {
                let numbers = first..self.pools.conditions.len();
                return (!negated).then_some(Tests { numbers, needed_tags, is_about_loss });
            };
            self.test(start, negated, &check, &lists, ALL_KINDS);
        }
    }

    /// `kinds` matter only to a subject.
    fn test(&mut self, start: usize, negated: bool, check: &str, lists: &[List], kinds: &str) {
        let tables = lists.iter().enumerate().flat_map(|(at, list)| list.1.iter().zip(repeat(at)));
        let names: Vec<_> = tables.map(|(table, at)| format!("({at}, {})", named(table))).collect();
        if !names.is_empty() {
            let (place, names) =
                (self.pools.conditions.len() - self.found.first_condition, slice(&names));
            self.found
                .viewers
                .push(format!("Viewer {{ place: {place}, kinds: {kinds}, names: {names} }}"));
        }
        let span = format!("Span::in_library({}, {start}..{})", self.entry, self.tokens.end);
        self.pools.conditions.push(format!(
            "Condition {{ negated: {negated}, check: Check::{check}, span: {span} }}"
        ));
    }

    fn value(&self, List(own, tables): &List) -> String {
        let view = |&(table, _): &(usize, _)| {
            let len = self.pools.tables[table].members.len();
            format!("TableView {{ table: Shared::BuiltIn(&TABLES[{table}]), len: {len} }}")
        };
        let (own, views) = (patterns(own), tables.iter().map(view).collect::<Vec<_>>());
        if views.is_empty() {
            return format!("Patterns::BuiltIn({own})");
        }
        let parts = format!("own: Cow::Borrowed({own}), tables: Cow::Borrowed({})", slice(&views));
        format!("Patterns::Made(Shared::BuiltIn(&Parts {{ {parts} }}))")
    }

    fn tag(&mut self) -> usize {
        let (name, tags) = (self.tokens.take(), &mut self.pools.tags);
        let number = tags.iter().position(|it| it == name).unwrap_or_else(|| {
            tags.push(name.into());
            tags.len() - 1
        });
        if !self.found.tags.contains(&number) {
            self.found.tags.push(number);
        }
        number
    }

    fn description(&mut self) -> Option<()> {
        self.tokens.among("tool")?;
        let (List(own, tables), mut effects) = (self.list()?, Vec::new());
        self.tokens.among("{")?;
        while !self.tokens.eat("}") {
            let is_content = self.tokens.eat("content");
            let kind = if is_content { None } else { Some(self.tokens.among(KINDS)?) };
            self.tokens.among("input")?;
            let kind = maybe(kind.map(|it| variant("Kind", it)));
            effects.push(format!("({kind}, {:?})", self.tokens.string()?));
        }
        let tables: Vec<_> = tables.iter().map(named).collect();
        let (own, tables, fields) = (patterns(&own), slice(&tables), slice(&effects));
        self.found
            .described
            .push(format!("Tools {{ own: {own}, tables: {tables}, fields: {fields} }}"));
        Some(())
    }

    fn list(&mut self) -> Option<List> {
        let (first, mut tables) = (self.pools.patterns.len(), Vec::new());
        let is_set = self.tokens.eat("{");
        while !(is_set && self.tokens.eat("}")) {
            if self.tokens.peek().starts_with('<') {
                tables.push((self.pools.table(self.tokens.peek()), self.name()));
            } else {
                self.pattern()?;
            }
            if !is_set {
                break;
            }
        }
        Some(List(first..self.pools.patterns.len(), tables))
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

fn named((table, at): &(usize, String)) -> String {
    format!("Named(&TABLES[{table}], {at})")
}
