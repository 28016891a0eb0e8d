//! Classes and their instances, in Python and JavaScript.

use compact_str::format_compact;

use super::{
    evaluator::Evaluator,
    spaces::Object,
    statement::{LOOKAHEAD, Trees, eat, take_until},
    tree::{Bracket, Tree},
    value::{Items, Value},
};
use crate::{
    catalog::Language::{JavaScript, Python},
    limits::NESTING,
};

const MODIFIERS: &[&str] =
    &["static", "async", "public", "private", "protected", "readonly", "override", "#", "*"];
/// Bytes of the allowance that one object counts as.
const OBJECT_BYTES: usize = 256;

impl<'a> Evaluator<'a> {
    pub fn new_object(&mut self, parent: Option<usize>) -> usize {
        self.spend(OBJECT_BYTES);
        self.objects.push(Object { parent, ..Object::default() });
        self.objects.len() - 1
    }

    /// What a method that nothing is seen to call most likely works on.
    pub fn latest_instance(&self, class: usize) -> Value<'a> {
        Value::Object(self.objects.get(class).and_then(|it| it.latest_instance).unwrap_or(class))
    }

    pub fn set_field(&mut self, object: usize, name: &str, value: Value<'a>) {
        if let Some(object) = self.objects.get_mut(object) {
            object.fields.insert(name.into(), value);
        }
    }

    fn lineage(&self, object: usize) -> impl Iterator<Item = &Object<'a>> {
        std::iter::successors(self.objects.get(object), |it| self.objects.get(it.parent?))
            .take(NESTING)
    }

    pub fn field(&mut self, object: usize, name: &str) -> Value<'a> {
        let own = self.objects.get(object).and_then(|it| it.stands_for).unwrap_or(object);
        let find = |name: &str| self.lineage(object).find_map(|it| it.fields.get(name)).cloned();
        match (find(&format_compact!("get {name}")), find(name)) {
            (Some(Value::Function(getter)), _) => {
                self.invoke(getter, Some(Value::Object(own)), &Items::default())
            }
            (_, Some(value)) if self.spend(value.size()) => value.on(&Value::Object(own)),
            _ => Value::Unknown,
        }
    }

    /// Declares what a method of `class` calls `receiver` and its base.
    pub fn declare_receiver(&mut self, receiver: Value<'a>, class: Option<usize>) {
        if let (Value::Object(own), Some(base)) =
            (&receiver, class.and_then(|it| self.objects.get(it)?.parent))
        {
            self.spend(OBJECT_BYTES);
            self.objects.push(Object {
                parent: Some(base),
                stands_for: Some(*own),
                ..Object::default()
            });
            self.declare("super", Value::Object(self.objects.len() - 1));
        }
        let names: &[&str] = if self.language == Python { &["self", "cls"] } else { &["this"] };
        names.iter().for_each(|name| self.declare(name, receiver.clone()));
    }

    pub fn construct(&mut self, class: usize, arguments: &Items<'a>) -> Value<'a> {
        let object = match self.objects.get(class).and_then(|it| it.stands_for) {
            Some(_) if self.language == Python => return Value::Object(class),
            Some(_) => class,
            None => self.new_object(Some(class)),
        };
        if let Some(class) = self.objects.get_mut(class) {
            class.latest_instance = Some(object);
        }
        let constructor =
            self.field(object, if self.language == Python { "__init__" } else { "constructor" });
        if constructor.is_function() {
            self.nested(|this| this.call(&constructor, arguments.clone(), &(0..0)));
        } else {
            let declared = self.lineage(object).map(|it| &it.declared).find(|it| !it.is_empty());
            let listed = declared
                .cloned()
                .unwrap_or_default()
                .into_iter()
                .zip(arguments.listed.iter().cloned());
            for (name, value) in listed.chain(arguments.named.iter().cloned()) {
                self.set_field(object, name, value);
            }
        }
        Value::Object(object)
    }

    /// Takes `class Name(Base): ...` or `class Name extends Base { ... }`, and declares it.
    pub fn class_definition(&mut self, trees: &mut Trees<'a>) -> Option<Value<'a>> {
        let (keyword, rest) = trees.split_first()?;
        if keyword.word() != "class" || !matches!(self.language, Python | JavaScript) {
            return None;
        }
        let (head, rest) =
            rest.split_at(rest.iter().take(LOOKAHEAD).position(|it| it.body().is_some())?);
        let (body, rest) = rest.split_first()?;
        let body = body.body()?;
        *trees = rest;
        let bases = match head.iter().position(|tree| tree.word() == "extends") {
            Some(at) => Items::of([self.sum(&mut head.get(at + 1..)?)]),
            None => self
                .arguments(head.iter().find_map(|it| it.group(Bracket::Round)).unwrap_or_default()),
        };
        let base = bases
            .listed
            .iter()
            .find_map(|it| if let Value::Object(base) = it { Some(*base) } else { None });
        let class = self.new_object(base);
        if let Some(name) = head.first().and_then(Tree::name).filter(|name| *name != "extends") {
            self.declare(name, Value::Object(class));
        }
        let outer = self.class.replace(class);
        self.nested(|this| {
            match this.language {
                Python => this.python_members(class, body),
                _ => this.javascript_members(class, body),
            }
            Value::Unknown
        });
        self.class = outer;
        Some(Value::Object(class))
    }

    fn python_members(&mut self, class: usize, body: Trees<'a>) {
        let mut fields = self.scoped(|this| drop(this.block(body)));
        let (mut declared, mut is_property) = (Vec::new(), false);
        for line in body.split(|tree| tree.word() == ";").filter(|line| !line.is_empty()) {
            match line {
                [name, colon, ..] if colon.word() == ":" && declared.len() < NESTING => {
                    declared.extend(name.name())
                }
                [_, name, ..] if is_property && let Some(getter) = fields.remove(name.word()) => {
                    fields.insert(format_compact!("get {}", name.word()), getter);
                }
                _ => {}
            }
            is_property = line.last().is_some_and(|last| last.word().ends_with("property"));
        }
        if let Some(class) = self.objects.get_mut(class) {
            (class.fields, class.declared) = (fields, declared);
        }
    }

    fn javascript_members(&mut self, class: usize, mut body: Trees<'a>) {
        self.step(body.len());
        while !body.is_empty() {
            let is_getter =
                matches!(body, [get, name, ..] if get.word() == "get" && name.name().is_some());
            if let Some((name, method)) = self.method_definition(&mut body) {
                self.set_field(
                    class,
                    &[if is_getter { "get " } else { "" }, name].concat(),
                    method,
                );
                continue;
            }
            let mut line = take_until(&mut body, |tree| tree.word() == ";");
            body.split_off_first();
            while line.len() > 1 && eat(&mut line, MODIFIERS).is_some() {}
            let name = line.first().map_or("", Tree::word);
            let start = line.iter().take(LOOKAHEAD).position(|tree| tree.word() == "=");
            self.scoped(|this| {
                this.declare("this", Value::Object(class));
                let value = this.line(start.and_then(|at| line.get(at + 1..)).unwrap_or(line));
                this.set_field(class, name, value);
            });
        }
    }

    /// Takes `name(parameters) { ... }`, as a class or an object literal spells a method.
    pub fn method_definition(&mut self, trees: &mut Trees<'a>) -> Option<(&'a str, Value<'a>)> {
        let near = trees.iter().take(LOOKAHEAD);
        let (head, rest) = trees.split_at(
            near.take_while(|it| it.name().is_some() || MODIFIERS.contains(&it.word())).count(),
        );
        let (name, (parameters, rest)) = (head.last()?, rest.split_first()?);
        let parameters = parameters.group(Bracket::Round)?;
        let is_typed = rest.first()?.word() == ":";
        let mut near = rest
            .iter()
            .take(if is_typed { LOOKAHEAD } else { 1 })
            .take_while(|it| !matches!(it.word(), ";" | "=>"));
        let (body, rest) = rest.get(near.position(|it| it.body().is_some())?..)?.split_first()?;
        if head.iter().any(|tree| tree.word() == "function") {
            return None;
        }
        *trees = rest;
        Some((name.word(), self.define(name.range.start, parameters, body.body()?)))
    }
}
