//! Variable references, and the functions that decide what of their arguments is expanded.

use super::{
    Make, Variable,
    functions::{self, substitute},
    syntax,
};
use crate::{
    limits,
    lower::sink::files_named,
    path,
    text::{Text, UNKNOWN, WILD},
};

impl Make<'_, '_, '_, '_> {
    pub(super) fn expand(&mut self, text: &str) -> String {
        if !text.contains('$') {
            return text.into();
        }
        if !self.job.enter() {
            return UNKNOWN.into();
        }
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            let (name, length) = syntax::reference(after);
            rest = after.get(length..).unwrap_or_default();
            let value =
                if after.starts_with('$') { Some("$".into()) } else { self.reference(name) };
            // One that nothing sets is most likely empty. In front of a slash, that is the danger.
            let value = value.unwrap_or_else(|| {
                if rest.starts_with('/') { UNKNOWN.into() } else { String::new() }
            });
            if !self.job.pay(&value) || !self.job.pay(name) {
                rest = "\0";
                break;
            }
            expanded.extend([before, &value]);
        }
        self.job.leave();
        expanded + rest
    }

    /// A variable of the makefile, or else of the environment.
    pub(super) fn lookup(&mut self, name: &str) -> Option<Variable> {
        self.variables.get(name).cloned().or_else(|| {
            let value = self.job.sink.variable(name)?;
            Some(Variable { value: value.as_str().into(), ..Variable::default() })
        })
    }

    fn reference(&mut self, inside: &str) -> Option<String> {
        if let Some((name, rest)) = inside.split_once([' ', '\t', '\n'])
            && let Some(value) = self.function(name, rest.trim_start())
        {
            return Some(value);
        }
        let inside = self.expand(inside);
        if inside.contains(UNKNOWN) {
            return Some(UNKNOWN.into());
        }
        if let Some((name, change)) = inside.split_once(':')
            && let Some((from, to)) = change.split_once('=')
        {
            let start = if from.contains('%') { "" } else { "%" };
            let value = self.value(name)?;
            if !self.job.pay_bytes(value.split_whitespace().count().saturating_mul(to.len())) {
                return Some(UNKNOWN.into());
            }
            return Some(substitute(&[start, from].concat(), &[start, to].concat(), &value));
        }
        match inside.split_at_checked(1) {
            Some((name @ ("@" | "<" | "^" | "*"), "D")) => {
                let folders = functions::apply("dir", &[self.value(name)?])?;
                Some(substitute("%/", "%", &folders))
            }
            Some((name @ ("@" | "<" | "^" | "*"), "F")) => {
                functions::apply("notdir", &[self.value(name)?])
            }
            _ => self.value(&inside),
        }
    }

    pub(super) fn value(&mut self, name: &str) -> Option<String> {
        let variable = self.lookup(name)?;
        if !variable.is_recursive {
            return Some(variable.value.to_string());
        }
        // A function may call itself until some list is used up, which an unknown one never is.
        if self.expanding.iter().filter(|open| *open == name).count() > 1 {
            return Some(UNKNOWN.into());
        }
        self.expanding.push(name.into());
        let value = self.expand(&variable.value);
        self.expanding.pop();
        Some(value)
    }

    /// `None` if there is no function of this name.
    fn function(&mut self, name: &str, text: &str) -> Option<String> {
        let parts = syntax::arguments(text, functions::arity(name)?);
        let part = |index: usize| parts.get(index).copied().unwrap_or_default();
        Some(match name {
            "if" => {
                let condition = self.expand(part(0));
                let holds = self.job.is_filled(condition.trim());
                self.expand(part(if holds { 1 } else { 2 }))
            }
            "or" | "and" => {
                let mut value = String::new();
                for part in &parts {
                    value = self.expand(part.trim());
                    if self.job.is_filled(&value) == (name == "or") {
                        break;
                    }
                }
                value
            }
            "foreach" => {
                let (variable, list) = (self.expand(part(0)), self.expand(part(1)));
                let mut values = Vec::new();
                for word in list.split_whitespace() {
                    if !self.job.pay(part(2)) {
                        return Some(UNKNOWN.into());
                    }
                    values.push(self.with(&[(variable.trim(), word)], |this| this.expand(part(2))));
                }
                values.join(" ")
            }
            _ => {
                let values: Vec<_> = parts.iter().map(|part| self.expand(part)).collect();
                self.apply(name, &values)
            }
        })
    }

    fn apply(&mut self, name: &str, values: &[String]) -> String {
        let first = values.first().map_or("", |first| first.trim());
        match name {
            "call" => {
                // Those of an outer call do not show through.
                let numbers: Vec<_> = (0..values.len().max(10)).map(|it| it.to_string()).collect();
                let values = values.iter().map(String::as_str).chain(std::iter::repeat(""));
                let bound: Vec<_> = numbers.iter().map(String::as_str).zip(values).collect();
                self.with(&bound, |this| this.value(first)).unwrap_or_default()
            }
            "eval" => {
                let place = self.place.clone();
                self.read(first, &|_| place.clone());
                String::new()
            }
            "shell" => self.job.capture(&self.place, first).into(),
            "value" => self.lookup(first).map(|it| it.value.to_string()).unwrap_or_default(),
            "origin" => match self.lookup(first) {
                Some(variable) if variable.is_fixed => "command line".into(),
                Some(_) => "file".into(),
                None => "undefined".into(),
            },
            "wildcard" => {
                let found = first.split_whitespace().flat_map(|pattern| self.wildcard(pattern));
                found.collect::<Vec<_>>().join(" ")
            }
            "abspath" | "realpath" => {
                let paths = first.split_whitespace().map(|path| self.job.sink.resolve(path));
                paths.collect::<Vec<_>>().join(" ")
            }
            // The product of two lists' lengths stands for the work, unless their words are short.
            _ => {
                let mut sizes: Vec<_> =
                    values.iter().map(|value| 1 + value.len() / limits::STEP_BYTES).collect();
                sizes.sort_unstable();
                let product: usize = sizes.iter().rev().take(2).product();
                let cost =
                    product.max(functions::repeated_bytes(name, values) / limits::STEP_BYTES);
                let value = self.job.sink.spend(cost).then(|| functions::apply(name, values));
                value.flatten().unwrap_or_else(|| UNKNOWN.into())
            }
        }
    }

    /// The files that `pattern` matches, spelt as it spells them.
    pub(super) fn wildcard(&mut self, pattern: &str) -> Vec<Text> {
        let sink = &mut *self.job.sink;
        let (cwd, path) = (sink.cwd(), sink.resolve(&pattern.replace('*', &WILD.to_string())));
        if path.contains(UNKNOWN) {
            return vec![UNKNOWN.to_string().into()];
        }
        if !path.contains(WILD) {
            let is_there = sink.spend(limits::HOST_STEPS) && !sink.disk.is_absent(&path);
            return is_there.then(|| pattern.into()).into_iter().collect();
        }
        let found = files_named(sink, &path).into_iter().filter(|found| !found.contains(WILD));
        let spelt =
            |found: Text| match path::below(&cwd, &found).filter(|_| !pattern.starts_with('/')) {
                Some(rest) => rest.trim_start_matches('/').into(),
                None => found,
            };
        found.map(spelt).collect()
    }
}
