//! The values of a justfile's expressions.

use super::{
    Just, Scope,
    tokens::{Token, eat, inside, take_line, take_term},
};
use crate::{
    lower::sink::unknown,
    path,
    text::{Text, UNKNOWN, shell_quoted},
};

impl Just<'_, '_, '_, '_> {
    /// `line` with the value of each `{{ ... }}` in it.
    pub(super) fn fill(&mut self, mut line: &str, scope: &Scope<'_>) -> String {
        let mut filled = String::new();
        while let Some((before, mut after)) = line.split_once("{{") {
            filled.push_str(before);
            if let Some(rest) = after.strip_prefix("{{") {
                filled.push_str("{{");
                line = rest;
                continue;
            }
            let tokens = take_line(&mut after);
            filled.push_str(&self.evaluate(&tokens, scope));
            line = after.strip_prefix("}}").unwrap_or(after);
        }
        filled + line
    }

    pub(super) fn variable(&mut self, name: &str, scope: &Scope<'_>) -> Text {
        let Scope { module, .. } = *scope;
        let given = self.overrides.iter().filter(|_| module.file == self.root);
        if let Some((_, value)) = scope.parameters.iter().chain(given).find(|(it, _)| it == name) {
            return value.clone();
        }
        let key = (module.file.clone(), Text::from(name));
        if let Some(value) = self.values.get(&key) {
            return value.clone();
        }
        let Some(variable) = module.variables.get(name) else { return unknown() };
        self.values.insert(key.clone(), unknown());
        let scope = Scope { module, place: variable.place.clone(), parameters: Vec::new() };
        let value = self.evaluate(&variable.value, &scope);
        self.values.insert(key, value.clone());
        value
    }

    pub(super) fn evaluate(&mut self, mut tokens: &[Token], scope: &Scope<'_>) -> Text {
        self.expression(&mut tokens, scope)
    }

    /// The values of expressions that follow each other, with or without commas.
    pub(super) fn evaluate_each(&mut self, mut tokens: &[Token], scope: &Scope<'_>) -> Vec<Text> {
        let mut values = Vec::new();
        while !tokens.is_empty() {
            values.push(self.expression(&mut tokens, scope));
            eat(&mut tokens, ",");
        }
        values
    }

    /// Always takes at least one token.
    fn expression(&mut self, tokens: &mut &[Token], scope: &Scope<'_>) -> Text {
        if !self.job.enter() {
            *tokens = &[];
            return unknown();
        }
        let is_rooted = tokens.first().is_some_and(|first| first.word() == "/");
        let mut value = if is_rooted { Text::default() } else { self.term(tokens, scope) };
        while let Some(operator) = ["+", "/", "||", "&&"].into_iter().find(|it| eat(tokens, it)) {
            let right = self.term(tokens, scope);
            match operator {
                "+" => value.push_str(&right),
                "/" => value.extend(["/", &right]),
                _ if !self.job.pay(&value) => {}
                _ if self.job.is_filled(&value) == (operator == "&&") => value = right,
                _ => {}
            }
        }
        self.job.leave();
        value
    }

    fn term(&mut self, tokens: &mut &[Token], scope: &Scope<'_>) -> Text {
        if eat(tokens, "if") {
            return self.conditional(tokens, scope);
        }
        let value = match take_term(tokens) {
            [Token::Literal(text)] => text.clone(),
            [Token::Command(line)] => self.job.capture(&scope.place, line),
            [Token::Name(name)] => self.variable(name, scope),
            [Token::Name(name), group @ ..] => {
                let arguments = self.evaluate_each(inside(group), scope);
                self.function(name, &arguments, scope).unwrap_or_else(unknown)
            }
            group @ [_, _, ..] => self.evaluate(inside(group), scope),
            _ => unknown(),
        };
        if !self.job.pay(&value) {
            *tokens = &[];
            return unknown();
        }
        value
    }

    /// What follows `if`: `a == b { c } else if ... else { d }`.
    fn conditional(&mut self, tokens: &mut &[Token], scope: &Scope<'_>) -> Text {
        let mut chosen = None;
        loop {
            let left = self.expression(tokens, scope);
            let operator = tokens.split_off_first().map_or("", Token::word);
            let right = self.expression(tokens, scope);
            let body = take_term(tokens);
            let holds = match operator {
                "==" | "!=" => self.job.is_same(&left, &right) == (operator == "=="),
                _ => self.job.holds(None),
            };
            chosen = chosen.or(holds.then_some(body));
            if !eat(tokens, "else") || !eat(tokens, "if") {
                let otherwise = take_term(tokens);
                return self.evaluate(inside(chosen.unwrap_or(otherwise)), scope);
            }
        }
    }

    fn function(&mut self, name: &str, arguments: &[Text], scope: &Scope<'_>) -> Option<Text> {
        let sink = &mut *self.job.sink;
        let name = name.strip_suffix("_native").unwrap_or(name);
        Some(match (name.strip_suffix("ectory").unwrap_or(name), arguments) {
            ("env" | "env_var" | "env_var_or_default", [name, default @ ..]) => {
                sink.variable(name).or_else(|| default.first().cloned())?
            }
            ("justfile", []) => self.root.clone(),
            ("justfile_dir", []) => path::resolve(&self.root, ".."),
            ("source_file" | "module_file", []) => scope.module.file.clone(),
            ("source_dir" | "module_dir", []) => path::resolve(&scope.module.file, ".."),
            ("invocation_dir", []) => self.invoked_in.clone(),
            ("home_dir", []) => sink.home(),
            ("just_executable", []) => "just".into(),
            ("os_family", []) => "unix".into(),
            ("which" | "require" | "clean", [text]) => text.clone(),
            ("quote", [text]) => shell_quoted(text).into(),
            ("trim", [text]) => text.trim().into(),
            ("lowercase", [text]) => text.to_lowercase(),
            ("uppercase", [text]) => text.to_uppercase(),
            ("replace", [text, from, to]) if !from.is_empty() => {
                let added = text.matches(&**from).count().saturating_mul(to.len());
                self.job.pay_bytes(added).then(|| text.replace(&**from, to))?.into()
            }
            ("absolute_path" | "canonicalize", [path]) => sink.resolve(path),
            ("parent_dir", [path]) if !path.ends_with(UNKNOWN) => path.rsplit_once('/')?.0.into(),
            ("file_name", [path]) => path::file_name(path).into(),
            ("join", _) => arguments.join("/").into(),
            ("shell", [line]) => self.job.capture(&scope.place, line),
            ("shell", [line, words @ ..]) => {
                let words: Vec<_> = words.iter().map(|word| shell_quoted(word)).collect();
                self.job.capture(&scope.place, &format!("set -- {}\n{line}", words.join(" ")))
            }
            _ => return None,
        })
    }
}
