//! `argparse`: the value of each option, from the script's arguments or else its default.

use super::{
    evaluator::Evaluator,
    library::Parsing,
    value::{Items, Value},
};
use crate::{limits::EXPANSION, text::Text};

/// The field of a parser that lists the arguments of each `add_argument`.
const ADDED: &str = "added arguments";

impl<'a> Evaluator<'a> {
    /// The parser is the first of `arguments`. It also stands for its groups and for its result.
    pub fn parse_options(&mut self, step: Parsing, arguments: &Items<'a>) -> Value<'a> {
        let Value::Object(parser) = arguments.at(0) else { return Value::Unknown };
        let added = self.field(parser, ADDED);
        let added = added.items().map_or(&[][..], |items| &items.listed);
        let mut own = arguments.clone();
        own.listed.drain(..1);
        match step {
            Parsing::Argument | Parsing::Subcommands if added.len() < EXPANSION => {
                self.set_field(
                    parser,
                    ADDED,
                    Value::list(added.iter().cloned().chain([own.into()])),
                );
            }
            Parsing::Subcommand if !self.around.arguments.contains(&own.at(0).first()) => {
                return Value::Object(self.new_object(None));
            }
            Parsing::Finish => self.fill_in(parser, added),
            _ => {}
        }
        Value::Object(parser)
    }

    fn fill_in(&mut self, parser: usize, added: &[Value<'a>]) {
        let names = |added: &Items<'a>| added.listed.iter().map(Value::first).collect::<Vec<_>>();
        let (options, positionals): (Vec<_>, Vec<_>) =
            added.iter().filter_map(Value::items).partition(|it| it.at(0).first().starts_with('-'));
        let mut words: Vec<Text> = self.around.arguments.iter().take(EXPANSION).cloned().collect();
        self.step(added.len() * words.len() / 16);
        let mut values = Vec::new();
        for option in
            options.into_iter().filter(|it| it.get("action").is_none_or(|it| it.first() == "store"))
        {
            let names = names(option);
            let at = words
                .iter()
                .position(|word| names.iter().any(|it| word.split('=').next() == Some(it)));
            let given = at.and_then(|at| match words.remove(at).split_once('=') {
                Some((_, value)) => Some(value.into()),
                None => (at < words.len()).then(|| words.remove(at)),
            });
            values.push((option, given.map(Value::text)));
        }
        let mut words = words.into_iter().filter(|word| !word.starts_with('-')).map(Value::text);
        for positional in positionals {
            let takes_all =
                positional.get("nargs").is_some_and(|it| matches!(&*it.first(), "+" | "*"));
            let given = if takes_all { Some(Value::list(words.by_ref())) } else { words.next() };
            values.push((positional, given.filter(|it| !it.members().is_empty())));
        }
        for (added, given) in values {
            let longest = names(added).into_iter().max_by_key(|name| name.starts_with("--"));
            let name = added.get("dest").map(|it| it.first()).or(longest).unwrap_or_default();
            let value = given.or_else(|| added.get("default")).unwrap_or_default();
            self.set_field(parser, &name.trim_start_matches('-').replace('-', "_"), value);
        }
    }
}
