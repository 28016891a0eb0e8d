//! Branches that the script's own arguments rule out, as in `if args.command == "reset":`.
//!
//! What such a branch spells still counts. What it calls in other files does not.

use super::{
    evaluator::Evaluator,
    statement::{LOOKAHEAD, Trees, eat},
    tree::{Bracket, Tree},
    value::Value,
};
use crate::{limits::EXPANSION, text::UNKNOWN};

impl<'a> Evaluator<'a> {
    /// Whether `value` is `known`, if it is one of the script's arguments.
    pub fn is_argument(&self, value: &Value<'a>, known: &Value<'a>) -> Option<bool> {
        let Value::Text(texts) = value else { return None };
        let [text] = &**texts else { return None };
        let (known, mut arguments) =
            (known.choices(), self.around.arguments.iter().take(EXPANSION));
        let is_told = known.iter().chain([text]).all(|it| !it.contains(UNKNOWN));
        (is_told && arguments.any(|it| it == text))
            .then(|| known.iter().any(|it| it.contains(&**text)))
    }

    /// Takes what follows `if`, `elif` or `else`, if that is a plain comparison and a block.
    pub fn branch(&mut self, keyword: &str, trees: &mut Trees<'a>) -> Option<()> {
        let was_taken = keyword != "if" && std::mem::take(&mut self.is_branch_taken);
        self.is_branch_taken = false;
        let (mut condition, rest) =
            trees.split_at(trees.iter().take(LOOKAHEAD).position(|it| it.body().is_some())?);
        let (body, rest) = rest.split_first()?;
        let has_test = keyword != "else" || eat(&mut condition, &["if"]).is_some();
        let words = condition.first().and_then(|it| it.group(Bracket::Round)).unwrap_or(condition);
        let is_other = |tree: &Tree<'_>| {
            matches!(tree.word(), "or" | "||" | "and" | "&&" | "not" | "!" | "=" | "=>")
        };
        let is_head = |tree: &Tree<'_>| tree.word() == ":" || tree.group(Bracket::Round).is_some();
        if condition.iter().chain(words).any(is_other) || !condition.last().is_none_or(is_head) {
            return None;
        }
        *trees = rest;
        self.argument_test = None;
        self.line(condition);
        let holds = self.argument_test.take().filter(|_| has_test);
        let outer = self.is_unlikely;
        self.is_unlikely |= was_taken || holds == Some(false);
        self.block(body.body()?);
        self.is_unlikely = outer;
        self.is_branch_taken = was_taken || holds == Some(true);
        Some(())
    }
}
