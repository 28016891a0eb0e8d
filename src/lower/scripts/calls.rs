//! Calls: of the script's own functions, of the library's, and of those that are handed on.

use std::ops::Range;

use super::{
    evaluator::{self, Evaluator},
    finding::{Effect, Finding, Surroundings},
    library::{self, Operation},
    value::{Items, Value},
};
use crate::{
    catalog::Language::{Perl, Ruby},
    text::UNKNOWN,
};

impl<'a> Evaluator<'a> {
    pub fn call(
        &mut self,
        callee: &Value<'a>,
        mut arguments: Items<'a>,
        range: &Range<usize>,
    ) -> Value<'a> {
        let operation = match callee {
            Value::Function(function) => return self.invoke(*function, None, &arguments),
            Value::Bound(bound) => return self.call_bound(bound, arguments, range),
            Value::Object(class) => return self.construct(*class, &arguments),
            Value::Module(module) => {
                let whole =
                    self.exported(*module, "default").filter(|it| !matches!(it, Value::Module(_)));
                return self.nested(|this| this.call(&whole.unwrap_or_default(), arguments, range));
            }
            Value::Name(name) => library::function(self.language, name),
            _ => None,
        };
        let Some(operation) = operation else {
            // What a module hands over as it is imported is a handler, for some other day.
            if !self.is_importing() {
                self.call_back(&arguments, &Value::Unknown);
            }
            // In Perl and Ruby, this may have been a plain name.
            let is_bare = matches!(self.language, Perl | Ruby) && arguments.listed.is_empty();
            return if is_bare { callee.clone() } else { Value::Unknown };
        };
        if self.language == Perl && arguments.listed.is_empty() {
            arguments.listed.extend(self.variable("$_"));
        }
        let cwd = self.cwd.clone();
        let value = self.apply(operation, &arguments, range);
        let item = if value.items().is_some() && self.language == Ruby {
            value.each()
        } else {
            value.clone()
        };
        // `Dir.chdir` with a block goes back afterwards.
        let is_handled = matches!(operation, Operation::Partial | Operation::Later);
        if !is_handled && self.call_back(&arguments, &item) && operation == Operation::ChangeFolder
        {
            self.cwd = cwd;
        }
        value
    }

    fn call_bound(
        &mut self,
        bound: &Items<'a>,
        mut arguments: Items<'a>,
        range: &Range<usize>,
    ) -> Value<'a> {
        arguments.listed.splice(..0, bound.listed.iter().skip(1).cloned());
        arguments.named.extend(bound.named.iter().filter(|(name, _)| *name != "this").cloned());
        match bound.at(0) {
            Value::Function(function) => self.invoke(function, bound.get("this"), &arguments),
            other => self.nested(|this| this.call(&other, arguments, range)),
        }
    }

    /// Takes what comes before the first function among `arguments`, and gives that.
    pub fn take_function(&self, arguments: &mut Items<'a>) -> Option<Value<'a>> {
        let is_callable = |value: &Value<'a>| match value {
            Value::Name(name) => library::function(self.language, name).is_some(),
            other => other.is_function(),
        };
        let at = arguments.listed.iter().position(is_callable)?;
        arguments.listed.drain(..=at).next_back()
    }

    /// `pool.submit(function, a, b)` and `Thread(target=function, args=(a, b))`.
    pub fn call_later(&mut self, mut arguments: Items<'a>, range: &Range<usize>) -> Value<'a> {
        let function = self.take_function(&mut arguments).or_else(|| arguments.get("target"));
        if let Some(listed) = arguments.get("args") {
            arguments.listed = listed.members().to_vec();
        }
        self.nested(|this| this.call(&function.unwrap_or_default(), arguments, range))
    }

    pub fn method(
        &mut self,
        receiver: Value<'a>,
        name: &str,
        member: Value<'a>,
        mut arguments: Items<'a>,
        range: &Range<usize>,
    ) -> Value<'a> {
        let is_known = match &member {
            Value::Name(name) => library::function(self.language, name).is_some(),
            other => other.is_function() || matches!(other, Value::Object(_)),
        };
        match library::method(name).filter(|_| !is_known) {
            Some(operation) => {
                arguments.listed.insert(0, receiver);
                let value = self.apply(operation, &arguments, range);
                if operation == Operation::Open {
                    self.call_back(&arguments, &value);
                }
                value
            }
            // A promise stands for its value.
            None if name == "then" && self.call_back(&arguments, &receiver) => Value::Unknown,
            None => self.call(&member, arguments, range),
        }
    }

    /// Runs the functions among `arguments`, and says whether there was one.
    fn call_back(&mut self, arguments: &Items<'a>, item: &Value<'a>) -> bool {
        // Node passes an error first.
        let passed = Items::of([item.clone(), item.clone()]);
        let mut found = false;
        for argument in &arguments.listed {
            if argument.is_function() {
                self.call(argument, passed.clone(), &(0..0));
                found = true;
            }
        }
        found
    }

    /// Reads code that is handed to `eval` as text.
    pub fn evaluate(&mut self, code: &Value<'a>, range: &Range<usize>) {
        if code.is_function() || code.items().is_some() {
            return;
        }
        let text = code.first();
        if text.contains(UNKNOWN) {
            self.report(range, Effect::Dynamic);
        }
        if code.is_text() && self.spend(16 * text.len()) {
            let around = Surroundings { cwd: &self.cwd, ..*self.around };
            let scan = evaluator::run(self.language, &text, &around, &mut self.allowance);
            for found in scan.findings {
                match found {
                    Finding { file: None, effect, .. } => self.report(range, effect),
                    imported => self.keep(imported),
                }
            }
            self.failure = scan.failure.or(self.failure.take());
        }
    }
}
