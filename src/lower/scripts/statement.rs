//! Statements: assignments, imports, loops and definitions. Every branch is read.

use super::{
    evaluator::Evaluator,
    library,
    tree::{Bracket, Node, Tree},
    value::{Items, Value},
};
use crate::{
    catalog::Language::{JavaScript, Perl, Python, Ruby},
    text::Text,
};

/// The trees that are still to be read.
pub(super) type Trees<'a> = &'a [Tree<'a>];

/// How far ahead a statement's shape is looked for, which keeps a long line linear.
pub(super) const LOOKAHEAD: usize = 24;

/// Takes the next tree if it is one of `words`.
pub(super) fn eat<'a>(trees: &mut Trees<'a>, words: &[&str]) -> Option<&'a str> {
    let word = trees.first().map(Tree::word).filter(|word| words.contains(word))?;
    trees.split_off_first();
    Some(word)
}

/// Takes the trees before the first that `ends`, or all of them.
pub(super) fn take_until<'a>(trees: &mut Trees<'a>, ends: impl Fn(&Tree<'a>) -> bool) -> Trees<'a> {
    let (taken, rest) = trees.split_at(trees.iter().position(ends).unwrap_or(trees.len()));
    *trees = rest;
    taken
}

pub(super) fn between_commas(trees: Trees<'_>) -> impl Iterator<Item = Trees<'_>> {
    trees.split(|tree| tree.word() == ",").filter_map(|mut piece| {
        while eat(&mut piece, &[";"]).is_some() {}
        (!piece.is_empty()).then_some(piece)
    })
}

impl<'a> Evaluator<'a> {
    /// Reads statements, and gives the value of the last.
    pub fn block(&mut self, trees: Trees<'a>) -> Value<'a> {
        self.step(trees.len());
        let lines = trees.split(|tree| tree.word() == ";").filter(|line| !line.is_empty());
        // A function may be called above its definition.
        for mut rest in lines.clone() {
            while !rest.is_empty() {
                take_until(&mut rest, |tree| matches!(tree.word(), "def" | "function" | "sub"));
                if self.definition(&mut rest).is_none() {
                    rest.split_off_first();
                }
            }
        }
        lines.fold(Value::Unknown, |_, line| self.line(line))
    }

    pub fn line(&mut self, mut trees: Trees<'a>) -> Value<'a> {
        if self.module > 0 && is_only_for_main(trees) {
            return Value::Unknown;
        }
        self.nested(|this| {
            // In a comprehension, and in Perl's `unlink for @files`, the loop comes last.
            let is_loop = |tree: &Tree<'_>| matches!(tree.word(), "for" | "foreach");
            let trails = matches!(this.language, Python | Perl)
                && trees.first().is_some_and(|first| !is_loop(first))
                && trees.last().is_some_and(|last| last.body().is_none());
            let head = if trails { take_until(&mut trees, is_loop) } else { &[] };
            let mut value = Value::Unknown;
            for mut part in [trees, head] {
                while !part.is_empty() {
                    value = this.statement(&mut part).unwrap_or(value);
                }
            }
            if head.is_empty() || trees.is_empty() { value } else { Value::list([value]) }
        })
    }

    /// Always takes at least one tree.
    fn statement(&mut self, trees: &mut Trees<'a>) -> Option<Value<'a>> {
        let (first, rest) = trees.split_first()?;
        let is_data = self.language == Python && first.group(Bracket::Curly).is_some();
        if let Some(body) = first.body().filter(|_| !is_data) {
            *trees = rest;
            return Some(self.block(body));
        }
        if self.assignment(trees).is_some() {
            return None;
        }
        let before = std::mem::replace(trees, rest);
        match (first.word(), self.language) {
            ("for" | "foreach", _) => self.for_loop(trees),
            ("if" | "elif" | "else", Python | JavaScript) => drop(self.branch(first.word(), trees)),
            ("return", _) => {
                let value = self.expression(trees);
                // Of several, one that is known says more.
                if self.returned.is_none() || value.is_text() || matches!(value, Value::Object(_)) {
                    self.returned = Some(value);
                }
            }
            ("import" | "from", Python) => self.python_import(first.word(), trees),
            ("import", JavaScript)
                if rest
                    .first()
                    .is_some_and(|it| it.word() != "." && it.group(Bracket::Round).is_none()) =>
            {
                self.javascript_import(trees);
            }
            ("export", JavaScript) => self.javascript_export(trees),
            ("include", Ruby) => self.open_module(Value::Name(trees.first()?.word().into())),
            ("use" | "no", Perl) => *trees = &[],
            _ => {
                *trees = before;
                let value = self.expression(trees);
                if trees.len() < before.len() {
                    return Some(value);
                }
                *trees = rest;
            }
        }
        None
    }

    fn assignment(&mut self, trees: &mut Trees<'a>) -> Option<()> {
        let mut rest = *trees;
        let declares = eat(&mut rest, &["const", "let", "var", "my", "our"]).is_some();
        let is_operator = |tree: &Tree<'_>| matches!(tree.word(), "=" | ":=" | "+=" | ".=");
        let (mut target, rest) = rest.split_at(rest.iter().take(LOOKAHEAD).position(is_operator)?);
        let (operator, mut rest) = rest.split_first()?;
        let target = take_until(&mut target, |tree| tree.word() == ":");
        // Names and groups alternate with dots and commas; anything else is not a plain target.
        let is_plain = |(index, tree): (usize, &Tree<'_>)| match tree.node {
            Node::Name(name) => index % 2 == 0 && !library::is_keyword(name),
            Node::Group(..) => target.len() == 1,
            _ => index % 2 == 1 && matches!(tree.word(), "." | ","),
        };
        if target.is_empty() || !target.iter().enumerate().all(is_plain) {
            return None;
        }
        let value = if !declares && target.iter().any(|tree| tree.word() == ",") {
            self.parenthesised(std::mem::take(&mut rest))
        } else {
            self.expression(&mut rest)
        };
        *trees = rest;
        let is_local = declares || self.language == Python && target.len() == 1;
        match dotted(target) {
            Some(name) if matches!(operator.word(), "+=" | ".=") => {
                let old = self.variable(&name).unwrap_or_default();
                // Text that grows without end is not followed.
                let sum = if old.size() > 4096 { Value::Unknown } else { self.add(&old, &value) };
                self.assign(&name, sum);
            }
            Some(name) if !is_local => self.assign(&name, value),
            _ => self.bind(target, value),
        }
        Some(())
    }

    /// Declares the names of a pattern: `a`, `a, b`, `[a, b]` or `{ a, b: c }`.
    pub fn bind(&mut self, pattern: Trees<'a>, value: Value<'a>) {
        let unpacked = || Items::of(value.members().iter().cloned());
        if pattern.iter().any(|tree| tree.word() == ",") {
            return self.bind_each(pattern, &unpacked());
        }
        let is_binder = |tree: &&Tree<'_>| {
            !matches!(tree.node, Node::Mark(_) | Node::Name("const" | "let" | "var" | "my"))
        };
        match pattern.iter().find(is_binder).map(|tree| &tree.node) {
            Some(Node::Name(name)) => self.declare(name, value),
            Some(Node::Group(Bracket::Curly, fields)) => {
                for field in between_commas(fields) {
                    let mut member = self.member(&value, field.first().map_or("", Tree::word));
                    let mut default = field;
                    let field = take_until(&mut default, |tree| tree.word() == "=");
                    if matches!(member, Value::Unknown) {
                        member = self.line(default);
                    }
                    match field {
                        [_, mark, rest @ ..] if matches!(mark.word(), ":" | "as") => {
                            self.bind(rest, member);
                        }
                        _ => self.bind(field, member),
                    }
                }
            }
            Some(Node::Group(_, patterns)) => self.bind_each(patterns, &unpacked()),
            _ => {}
        }
    }

    /// Declares parameters, each from its argument or else its default.
    pub fn bind_each(&mut self, patterns: Trees<'a>, values: &Items<'a>) {
        self.step(patterns.len());
        let is_receiver =
            |pattern: Trees<'_>| matches!(pattern, [only] if matches!(only.word(), "self" | "cls"));
        for (index, mut rest) in between_commas(patterns).filter(|it| !is_receiver(it)).enumerate()
        {
            let mut is_field = false;
            while self.language == JavaScript
                && rest.len() > 1
                && eat(&mut rest, &["private", "protected", "public", "readonly"]).is_some()
            {
                is_field = true;
            }
            let pattern = take_until(&mut rest, |tree| tree.word() == "=");
            let first = pattern.first().map_or("", Tree::word);
            let given = if matches!(first, "*" | "...") {
                Some(Value::list(values.listed.iter().skip(index).take(LOOKAHEAD).cloned()))
            } else {
                let named = values.named.iter().take(LOOKAHEAD).find(|(name, _)| *name == first);
                named.map(|(_, value)| value).or(values.listed.get(index)).cloned()
            };
            let value = given.unwrap_or_else(|| self.line(rest));
            if is_field {
                self.assign(&format!("this.{first}"), value.clone());
            }
            self.bind(pattern, value);
        }
    }

    fn for_loop(&mut self, trees: &mut Trees<'a>) {
        if self.language == Perl {
            eat(trees, &["my"]);
            let name = match *trees {
                [name, list, ..]
                    if name.word().starts_with('$') && list.group(Bracket::Round).is_some() =>
                {
                    trees.split_off_first().map_or("", Tree::word)
                }
                _ => "$_",
            };
            let list = self.arguments(take_until(trees, |tree| tree.body().is_some()));
            return self.declare(name, Value::Text(Value::from(list).choices()));
        }
        eat(trees, &["await"]);
        let mut inside = trees.first().and_then(|first| first.group(Bracket::Round));
        let head = match &mut inside {
            Some(inside) if self.language == JavaScript => {
                trees.split_off_first();
                inside
            }
            _ => trees,
        };
        let is_in = |tree: &Tree<'_>| matches!(tree.word(), "in" | "of");
        if head.iter().take(LOOKAHEAD).any(is_in) {
            let pattern = take_until(head, is_in);
            head.split_off_first();
            let items = self.sum(head);
            self.bind(pattern, items.each());
        } else if self.language == JavaScript {
            self.block(std::mem::take(head));
        }
    }

    /// Takes a function that starts with a keyword, and declares it if it has a name.
    pub fn definition(&mut self, trees: &mut Trees<'a>) -> Option<Value<'a>> {
        let (keyword, mut rest) = trees.split_first()?;
        let start = keyword.range.start;
        let (parameters, body, name) = match (keyword.word(), self.language) {
            ("lambda", Python) => {
                let colon = rest.iter().take(LOOKAHEAD).position(|tree| tree.word() == ":")?;
                let (parameters, body) = std::mem::take(&mut rest).split_at(colon);
                (parameters, body, None)
            }
            ("def", Python | Ruby) | ("function", JavaScript) | ("sub", Perl) => {
                let ends = |tree: &Tree<'_>| match self.language {
                    Python => tree.word() == ":",
                    _ => tree.body().is_some(),
                };
                let (mut head, after) = rest.split_at(rest.iter().take(LOOKAHEAD).position(ends)?);
                let (body, after) = match after.split_first()? {
                    (block, after) if block.body().is_some() => (block.body()?, after),
                    (_, line) => (line, &[][..]),
                };
                rest = after;
                while eat(&mut head, &["self", ".", "*"]).is_some() {}
                let name = head.first().and_then(Tree::name);
                let listed = head.iter().find_map(|tree| tree.group(Bracket::Round));
                (listed.or(head.get(1..)).unwrap_or_default(), body, name)
            }
            _ => return None,
        };
        *trees = rest;
        let function = self.define(start, parameters, body);
        if let Some(name) = name {
            self.declare(name, function.clone());
        }
        Some(function)
    }
}

/// The text of `a.b.c`.
pub(super) fn dotted(trees: Trees<'_>) -> Option<Text> {
    let is_part = |tree: &Tree<'_>| tree.name().is_some() || tree.word() == ".";
    trees.iter().all(is_part).then(|| trees.iter().map(Tree::word).collect())
}

/// Whether `line` is `if __name__ == "__main__": ...`, or one of the ways that Node has to say so.
fn is_only_for_main(line: Trees<'_>) -> bool {
    let [keyword, condition, ..] = line else { return false };
    let words = condition.group(Bracket::Round).unwrap_or(std::slice::from_ref(condition));
    let says_so = |tree: &Tree<'_>| matches!(tree.word(), "__name__" | "main" | "meta" | "argv");
    keyword.word() == "if" && words.iter().take(LOOKAHEAD).any(says_so)
}
