//! Expressions: operators, members, subscripts and calls. Every part is read, known or not.

use compact_str::format_compact;

use super::{
    compute::{fill, join},
    evaluator::Evaluator,
    library::{self, Operation},
    statement::{Trees, between_commas, eat, take_until},
    tree::{Bracket, Node, Tree},
    value::{Items, Value},
};
use crate::{
    catalog::Language::{JavaScript, Perl, Python, Ruby},
    text::{Text, WILD},
};

/// No name in the library is longer.
const NAME_BYTES: usize = 64;

impl<'a> Evaluator<'a> {
    /// Takes nothing if no expression starts here.
    pub fn expression(&mut self, trees: &mut Trees<'a>) -> Value<'a> {
        let mut subject = trees.first().map_or("", Tree::word);
        let length = trees.len();
        let mut value = self.sum(trees);
        let operators: &[&str] = match self.language {
            Python => &[
                "or", "and", "if", "else", "as", "==", "in", "not", "is", "!=", "<", ">", "<=",
                ">=",
            ],
            JavaScript => {
                &["||", "??", "&&", "?", ":", "as", "==", "===", "!=", "!==", "<", ">", "<=", ">="]
            }
            _ => &["||", "??", "&&", "or", "and", "?", ":", "as", "==", "===", "eq"],
        };
        while trees.len() < length
            && let Some(operator) = eat(trees, operators)
        {
            let name = trees.first().map_or("", Tree::word);
            if operator == "as" && self.language == Python {
                self.declare(name, value.clone());
            }
            if operator == "not" {
                eat(trees, &["in"]);
            }
            let right = self.sum(trees);
            value = match operator {
                "not" | "is" | "!=" | "!==" | "<" | ">" | "<=" | ">="
                    if self.language != Python =>
                {
                    Value::Unknown
                }
                "if" | "as" | "not" | "is" | "!=" | "<" | ">" | "<=" | ">=" => value,
                "and" | "&&" | "?" => right,
                "==" | "===" | "eq" | "in" => {
                    self.argument_test = self.is_argument(&value, &right);
                    if self.language != Python || operator != "in" || right.items().is_some() {
                        self.narrow(subject, &right, |name, known| {
                            (name == WILD.encode_utf8(&mut [0; 4])).then(|| known.into())
                        });
                    }
                    if self.language == Python { value } else { Value::Unknown }
                }
                _ if !value.is_text() => right,
                _ if !right.is_text() => value,
                _ => Value::Text(Value::list([value, right]).choices()),
            };
            subject = name;
        }
        value
    }

    /// Learns from a test on a name that came from listing a folder, as in `if name == "dist"`.
    fn narrow(&mut self, name: &str, known: &Value<'a>, to: impl Fn(&str, &str) -> Option<Text>) {
        if (known.is_text() || known.items().is_some())
            && let Some(old) = self.variable(name).filter(|old| old.is_text())
            && to(&old.first(), "").is_some()
        {
            let new = self.combine(&old, known, |old, known| to(old, known).unwrap_or(old.into()));
            self.assign(name, new);
        }
    }

    pub fn sum(&mut self, trees: &mut Trees<'a>) -> Value<'a> {
        let length = trees.len();
        let mut value = self.chain(trees);
        while trees.len() < length
            && let Some(operator) = eat(trees, &["+", ".", "/", "%", "-", "*"])
        {
            let right = self.chain(trees);
            value = match operator {
                "+" | "." => self.add(&value, &right),
                "/" if value.is_text() || right.is_text() => self.combine(&value, &right, join),
                "%" if value.is_text() => fill(self, &value, &Items::of(right.members().to_vec())),
                _ => Value::Unknown,
            };
        }
        value
    }

    pub fn add(&mut self, left: &Value<'a>, right: &Value<'a>) -> Value<'a> {
        if left.items().is_some() && self.spend(left.size()) {
            Value::list(left.members().iter().chain(right.members()).cloned())
        } else if left.is_text() || right.is_text() {
            self.combine(left, right, |left, right| format_compact!("{left}{right}"))
        } else {
            Value::Unknown
        }
    }

    /// A value with all the members, subscripts and calls that follow it.
    fn chain(&mut self, trees: &mut Trees<'a>) -> Value<'a> {
        while eat(trees, &["await", "async", "new", "not", "!", "&", "\\"]).is_some() {}
        let Some(first) = trees.first() else { return Value::Unknown };
        let (start, length) = (first.range.start, trees.len());
        let Some(mut value) = self.primary(trees) else { return Value::Unknown };
        let is_variable = first.word().starts_with(['$', '@']) && self.language != JavaScript;
        if first.name().is_some()
            && !is_variable
            && trees.len() + 1 == length
            && let Some((arguments, end)) = self.call_arguments(trees, first, &value)
        {
            value = self.call(&value, arguments, &(start..end));
        }
        let dots: &[&str] =
            if self.language == Perl { &["->", "::"] } else { &[".", "?.", "&.", "::"] };
        loop {
            let dotted = eat(trees, dots).is_some();
            let Some((next, rest)) = trees.split_first() else { return value };
            value = match &next.node {
                Node::Name(name) if dotted => {
                    *trees = rest;
                    let member = self.member(&value, name);
                    match self.call_arguments(trees, next, &member) {
                        Some((arguments, end)) => {
                            if matches!(*name, "endswith" | "endsWith" | "end_with?") {
                                self.narrow(first.word(), &arguments.at(0), |name, ending| {
                                    name.ends_with(WILD).then(|| format_compact!("{name}{ending}"))
                                });
                            } else if matches!(*name, "startswith" | "startsWith" | "start_with?") {
                                self.narrow(first.word(), &arguments.at(0), |name, start| {
                                    name.starts_with(WILD).then(|| format_compact!("{start}{name}"))
                                });
                            } else if matches!(*name, "append" | "push" | "extend")
                                && value
                                    .items()
                                    .is_some_and(|items| items.listed.len() < NAME_BYTES)
                            {
                                let longer = self.add(&value, &arguments.at(0));
                                self.assign(first.word(), longer);
                            }
                            self.method(value, name, member, arguments, &(start..end))
                        }
                        None => member,
                    }
                }
                Node::Group(Bracket::Round, inside) => {
                    *trees = rest;
                    let arguments = self.arguments(inside);
                    self.call(&value, arguments, &(start..next.range.end))
                }
                Node::Group(Bracket::Square, inside) => {
                    *trees = rest;
                    self.subscript(&value, inside)
                }
                Node::Group(Bracket::Curly, inside)
                    if self.language == Perl && first.word().starts_with('$') =>
                {
                    *trees = rest;
                    match &inside[..] {
                        [Tree { node: Node::Name(key), .. }] => self.member(&value, key),
                        _ => self.subscript(&value, inside),
                    }
                }
                _ => return value,
            };
        }
    }

    fn primary(&mut self, trees: &mut Trees<'a>) -> Option<Value<'a>> {
        if let Some(function) = self.definition(trees).or_else(|| self.class_definition(trees)) {
            return Some(function);
        }
        let (first, rest) = trees.split_first()?;
        if self.language == JavaScript && rest.first().is_some_and(|next| next.word() == "=>") {
            *trees = rest;
            trees.split_off_first();
            let body = match trees.first().and_then(Tree::body) {
                Some(_) => trees.split_off_first()?.body()?,
                None => take_until(trees, |tree| tree.word() == ","),
            };
            let parameters = first.group(Bracket::Round).unwrap_or(std::slice::from_ref(first));
            return Some(self.define(first.range.start, parameters, body));
        }
        let value = match &first.node {
            Node::Mark(_) | Node::Group(Bracket::Block, _) => return None,
            Node::Name(name) if library::is_keyword(name) => return None,
            Node::Name(name) => self.variable(name).unwrap_or_else(|| self.global(name)),
            Node::Number(digits) => digits.parse().map_or(Value::Unknown, Value::Number),
            Node::Literal(text) if self.spend(text.len()) => Value::text(text),
            Node::Literal(_) => Value::Unknown,
            Node::Group(Bracket::Round, inside) => self.parenthesised(inside),
            Node::Group(Bracket::Square | Bracket::Curly, inside) => match self.arguments(inside) {
                // A comprehension is a list already.
                items if inside.iter().any(|tree| tree.word() == "for") => items.at(0),
                items if self.language == JavaScript && first.body().is_some() => {
                    with_shorthands(items, inside).into()
                }
                items => items.into(),
            },
            Node::Group(Bracket::Template, pieces) => self.template(pieces),
            Node::Group(Bracket::Command, pieces) => {
                let command = self.template(pieces);
                self.apply(Operation::Run, &Items::of([command]), &first.range)
            }
        };
        *trees = rest;
        // Python joins strings that stand side by side.
        let is_string = |tree: &Tree<'_>| {
            matches!(tree.node, Node::Literal(_) | Node::Group(Bracket::Template, _))
        };
        if self.language == Python && is_string(first) && rest.first().is_some_and(is_string) {
            let others = self.template(take_until(trees, |tree| !is_string(tree)));
            return Some(self.add(&value, &others));
        }
        Some(value)
    }

    fn template(&mut self, pieces: Trees<'a>) -> Value<'a> {
        self.step(pieces.len());
        // Joining halves copies each byte only a few times.
        match pieces {
            [] => Value::text(""),
            [_] => Value::Text(self.line(pieces).choices()),
            _ => {
                let (left, right) = pieces.split_at(pieces.len() / 2);
                let (left, right) = (self.template(left), self.template(right));
                self.add(&left, &right)
            }
        }
    }

    /// One value, or a tuple.
    pub fn parenthesised(&mut self, inside: Trees<'a>) -> Value<'a> {
        if inside.iter().any(|tree| tree.word() == ",") {
            self.arguments(inside).into()
        } else {
            self.block(inside)
        }
    }

    pub fn arguments(&mut self, trees: Trees<'a>) -> Items<'a> {
        self.step(trees.len());
        if self.language == Python && trees.iter().any(|tree| tree.word() == "for") {
            return Items::of([self.line(trees)]);
        }
        let marks: &[&str] = match self.language {
            Python => &["=", ":"],
            JavaScript => &[":"],
            Perl | Ruby => &[":", "=>"],
        };
        let mut items = Items::default();
        for mut piece in between_commas(trees) {
            let spreads = eat(&mut piece, &["*", "...", ":"]).is_some_and(|mark| mark != ":");
            if self.language == JavaScript
                && let Some(method) = self.method_definition(&mut { piece })
            {
                items.named.push(method);
                continue;
            }
            match piece {
                [key, mark, rest @ ..]
                    if marks.contains(&mark.word()) && key.word() != "lambda" =>
                {
                    let key = match &key.node {
                        Node::Literal(key) => key,
                        _ => key.word(),
                    };
                    items.named.push((key, self.block(rest)));
                }
                _ => {
                    // At the start of a statement, this would be a block.
                    let value = match piece {
                        [map] if map.body().is_some() => self.nested(|this| this.sum(&mut piece)),
                        _ => self.block(piece),
                    };
                    if spreads {
                        items.named.extend(
                            value.items().into_iter().flat_map(|it| it.named.iter().cloned()),
                        );
                        items.listed.extend_from_slice(value.members());
                    } else {
                        items.listed.push(value);
                    }
                }
            }
        }
        items
    }

    /// Takes the arguments that follow the name `callee`, if it is called, and says where they end.
    fn call_arguments(
        &mut self,
        trees: &mut Trees<'a>,
        callee: &Tree<'a>,
        value: &Value<'a>,
    ) -> Option<(Items<'a>, usize)> {
        let before = *trees;
        let next = trees.first();
        let is_bare = matches!(self.language, Perl | Ruby);
        let is_spaced = next.is_some_and(|next| next.range.start > callee.range.end);
        let mut arguments = match next.map(|next| &next.node) {
            Some(Node::Group(Bracket::Round, inside)) => {
                trees.split_off_first();
                self.arguments(inside)
            }
            Some(Node::Group(Bracket::Template, pieces)) if self.language == JavaScript => {
                trees.split_off_first();
                Items::of([self.template(pieces)])
            }
            _ if !is_bare => return None,
            Some(Node::Mark(_)) if callee.word().starts_with(char::is_uppercase) => return None,
            Some(Node::Group(Bracket::Square, _)) if !is_spaced => return None,
            Some(Node::Mark(_)) | None if matches!(value, Value::Text(_) | Value::List(_)) => {
                return None;
            }
            Some(Node::Mark(_)) | None => Items::default(),
            Some(_) => {
                let ends = |tree: &Tree<'_>| {
                    tree.group(Bracket::Block).is_some()
                        || self.language == Ruby && tree.body().is_some()
                        || library::is_keyword(tree.word()) && tree.word() != "my"
                };
                let listed = take_until(trees, ends);
                self.arguments(listed)
            }
        };
        if self.language == Ruby
            && let Some(block) = trees.first()
            && let Some(mut body) = block.body()
        {
            trees.split_off_first();
            let parameters = match eat(&mut body, &["|"]) {
                Some(_) => take_until(&mut body, |tree| tree.word() == "|"),
                None => &[],
            };
            arguments.listed.push(self.define(block.range.start, parameters, body));
        }
        let last = before.iter().take(before.len() - trees.len()).next_back();
        Some((arguments, last.unwrap_or(callee).range.end))
    }

    fn global(&mut self, name: &str) -> Value<'a> {
        self.opened(self.module, name).unwrap_or_else(|| self.constant(name.into()))
    }

    fn constant(&mut self, name: Text) -> Value<'a> {
        match library::constant(&name) {
            Some(operation) => self.apply(operation, &Items::default(), &(0..0)),
            None if name.len() > NAME_BYTES => Value::Unknown,
            None => Value::Name(name),
        }
    }

    pub fn member(&mut self, value: &Value<'a>, name: &str) -> Value<'a> {
        match (value, name) {
            (Value::Name(_), "promises" | "default" | "posix")
            | (Value::File(_), "name" | "path") => value.clone(),
            (Value::Name(owner), _)
                if library::is_environment(owner) && !matches!(name, "get" | "fetch") =>
            {
                self.apply(Operation::Variable, &Items::of([Value::text(name)]), &(0..0))
            }
            (Value::Name(owner), _) => {
                let path = format_compact!("{owner}.{name}");
                let is_own = matches!(owner.as_str(), "self" | "this");
                let method = |this: &mut Self| {
                    is_own.then(|| this.variable(name))?.filter(Value::is_function)
                };
                self.variable(&path).or_else(|| method(self)).unwrap_or_else(|| self.constant(path))
            }
            (Value::List(items), _) => items.get(name).unwrap_or_default().on(value),
            (Value::Object(object), _) => self.field(*object, name),
            (Value::Module(module), _) => self.exported(*module, name).unwrap_or_default(),
            (Value::Text(_), _) => match library::property(name) {
                Some(operation) => self.apply(operation, &Items::of([value.clone()]), &(0..0)),
                None => Value::Unknown,
            },
            _ => Value::Unknown,
        }
    }

    fn subscript(&mut self, value: &Value<'a>, inside: Trees<'a>) -> Value<'a> {
        let key = self.block(inside);
        match (value, &key, inside) {
            (Value::List(items), Value::Number(index), [_]) => items.at(*index),
            (Value::List(_), Value::Number(_), [_, colon]) if colon.word() == ":" => {
                self.apply(Operation::Slice, &Items::of([value.clone(), key]), &(0..0))
            }
            (Value::Name(name), ..) if name == "Dir" => {
                self.apply(Operation::Glob, &Items::of([key]), &(0..0))
            }
            (_, Value::Text(_), _) => self.member(value, &key.first()),
            _ => Value::Unknown,
        }
    }
}

/// The members of an object literal, in which `{ a }` means `{ a: a }`.
fn with_shorthands<'a>(mut items: Items<'a>, inside: Trees<'a>) -> Items<'a> {
    let names = between_commas(inside)
        .filter_map(|piece| piece.first()?.name().filter(|_| piece.len() == 1));
    let names: Vec<_> = names.collect();
    if names.len() == items.listed.len() {
        items.named.extend(names.into_iter().zip(std::mem::take(&mut items.listed)));
    }
    items
}
