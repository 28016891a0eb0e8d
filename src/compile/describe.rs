//! `describe` statements to entries for the catalog.

use super::{Compiler, File, usage::Use};
use crate::{
    catalog::{Described, Description, Place},
    diagnostic::Diagnostic,
    syntax::ast::{Describe, Effect, EffectSource},
};

impl Compiler<'_> {
    #[inline(never)]
    pub(super) fn describe(&mut self, file: &File, describe: &Describe) {
        let target = self.patterns(
            file,
            &describe.target,
            if describe.is_tool { Use::TEXT } else { Use::COMMAND },
        );
        let effects = describe
            .effects
            .iter()
            .map(|effect| self.effect(file, effect, describe.is_tool))
            .collect();
        self.described.push(Description {
            is_tool: describe.is_tool,
            target,
            effects,
            untrusted: self.scope.untrusted,
            is_std: file.is_std,
        });
    }

    fn effect(&mut self, file: &File, effect: &Effect, is_tool: bool) -> Described {
        let place = match &effect.source {
            EffectSource::Operands => Place::Operands,
            EffectSource::Flag(names) => Place::Flag(self.patterns(file, names, Use::FLAG)),
            EffectSource::Skipped(names) => Place::Skipped(self.patterns(file, names, Use::FLAG)),
            EffectSource::Fixed(text) => {
                Place::Fixed(text.value(file.source.text()).as_ref().into())
            }
            EffectSource::Input(path) => {
                Place::Input(path.value(file.source.text()).as_ref().into())
            }
        };
        if !matches!(place, Place::Fixed(_)) && matches!(place, Place::Input(_)) != is_tool {
            let (message, advice) = if is_tool {
                (
                    "a tool has no operands or options",
                    "name a field of its JSON arguments: `input \"path\"`",
                )
            } else {
                ("a program has no JSON input", "write `operands` or `flag \"--name\"`")
            };
            self.errors.push(
                Diagnostic::error("misplaced-effect", message)
                    .label(effect.span, "never found")
                    .advice(advice),
            );
        }
        Described { kind: effect.kind, place }
    }
}
