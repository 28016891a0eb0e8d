//! Codex's `prefix_rule` calls: of the rules whose words begin a command, the strictest decides.

use anyhow::{Context, Result, bail, ensure};
use toolpf::Verdict;

use super::{
    command,
    entry::{Entry, Import, NOT_REDIRECTED, Note},
    shape::WORDS,
    starlark::{self, Call, Value},
};

/// The arguments of `prefix_rule`, in their order.
const PARAMETERS: [&str; 5] = ["pattern", "decision", "match", "not_match", "justification"];
/// Commands that one pattern's alternatives may stand for.
const ALTERNATIVES: usize = 256;
/// Examples that are carried over as tests.
const EXAMPLES: usize = 1_000;

struct Rule {
    verdict: Verdict,
    /// Each choice among the pattern's alternatives.
    prefixes: Vec<Vec<String>>,
    justification: Option<String>,
    examples: Vec<Vec<String>>,
}

pub fn read(text: &str) -> Result<Option<Import>> {
    let mut import = Import::new("Codex");
    let mut rules = Vec::new();
    for statement in starlark::statements(text)? {
        let line = statement.line;
        let opening = statement.text.lines().next().unwrap_or_default();
        let cause = match statement.call {
            Some(call) if call.function == "prefix_rule" => {
                let rule = rule(call).with_context(|| format!("line {line}"))?;
                import.entries.push(entry(&rule, line));
                rules.push(rule);
                continue;
            }
            Some(call) if call.function == "host_executable" => {
                "a refusal holds whatever path the program is run by, and an allow for none"
            }
            _ => "only `prefix_rule` calls with literal arguments are read",
        };
        import.notes.push(format!("line {line}, `{opening}`: not imported: {cause}"));
    }
    import.entries.sort_by_key(|entry| entry.verdict);

    let mut examples = rules.iter().flat_map(|rule| &rule.examples);
    for example in examples.by_ref().take(EXAMPLES) {
        let matching = rules
            .iter()
            .filter(|rule| rule.prefixes.iter().any(|prefix| example.starts_with(prefix)));
        let verdict = matching.map(|rule| rule.verdict).max().unwrap_or(Verdict::Pass);
        import.tests.push((verdict, shlex::try_join(example.iter().map(String::as_str))?));
    }
    if examples.next().is_some() {
        import.notes.push(format!("only the first {EXAMPLES} examples are imported as tests"));
    }
    Ok((!import.entries.is_empty() || !import.notes.is_empty()).then_some(import))
}

fn entry(rule: &Rule, line: usize) -> Entry {
    let first = rule.prefixes.first().map(|words| words.join(" ")).unwrap_or_default();
    let others = if rule.prefixes.len() > 1 { " and others" } else { "" };
    let mut entry = Entry::new(rule.verdict, format!("`{first}`{others} (line {line})"));
    entry.because.clone_from(&rule.justification);
    for prefix in &rule.prefixes {
        command::from_words(&mut entry, prefix);
    }
    if entry.allows() {
        entry.limit(NOT_REDIRECTED);
        entry.notes.push(Note::General(
            "a Codex allow also lifts its sandbox, which no hook can do: keep the native rule for that",
        ));
    }
    entry
}

fn rule(call: Call<'_>) -> Result<Rule> {
    let mut rule = Rule {
        verdict: Verdict::Pass,
        prefixes: Vec::new(),
        justification: None,
        examples: Vec::new(),
    };
    for (position, (name, value)) in call.arguments.into_iter().enumerate() {
        let name = name.or(PARAMETERS.get(position).copied()).context("too many arguments")?;
        match (name, value) {
            ("pattern", Value::List(words)) => rule.prefixes = prefixes(words)?,
            ("decision", Value::String(decision)) => {
                rule.verdict = match decision.as_str() {
                    "allow" => Verdict::Pass,
                    "prompt" => Verdict::Ask,
                    "forbidden" => Verdict::Block,
                    _ => bail!("{decision:?} is not `allow`, `prompt` or `forbidden`"),
                };
            }
            ("justification", Value::String(text)) => rule.justification = Some(text),
            ("match" | "not_match", Value::List(examples)) => {
                for example in examples {
                    rule.examples.push(match example {
                        Value::String(text) => {
                            shlex::split(&text).context("an example has an open quote")?
                        }
                        words => strings(words),
                    });
                }
            }
            _ => bail!("`prefix_rule` takes no `{name}` of this kind"),
        }
    }
    ensure!(rule.prefixes.iter().any(|words| !words.is_empty()), "the rule has no pattern");
    Ok(rule)
}

fn prefixes(pattern: Vec<Value>) -> Result<Vec<Vec<String>>> {
    ensure!(pattern.len() <= WORDS, "the pattern has more than {} words", WORDS);
    let mut prefixes = vec![Vec::new()];
    for choices in pattern.into_iter().map(strings) {
        ensure!(
            prefixes.len() * choices.len() <= ALTERNATIVES,
            "the pattern stands for more than {ALTERNATIVES} commands"
        );
        let extended = |prefix: &Vec<String>| {
            choices
                .iter()
                .map(|word| [prefix.as_slice(), std::slice::from_ref(word)].concat())
                .collect::<Vec<_>>()
        };
        prefixes = prefixes.iter().flat_map(extended).collect();
    }
    Ok(prefixes)
}

fn strings(value: Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text],
        Value::List(values) => values.into_iter().flat_map(strings).collect(),
    }
}
