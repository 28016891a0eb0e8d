//! The env files of a harness that set one of the hook's variables, which it ignores there.

use toolpf::{harness::Harness, internal::Environment};

use super::report::Section;
use crate::install::Places;

pub fn examine(harness: Harness, places: &Places, section: &mut Section) {
    let environment = Environment::new(Some(harness), &places.start);
    for variable in Environment::VARIABLES {
        for setting in environment.settings(variable) {
            let sets = format!(
                "{} sets {variable}, which the hook does not take from a harness's files",
                places.short(&setting.file)
            );
            match (variable, setting.value.as_deref()) {
                ("TOOLPF_MODE", None | Some("shadow")) => section.problem(format!(
                    "{sets};\ntake it out, and for shadow mode run `policy install {harness} --shadow`"
                )),
                ("TOOLPF_MODE", _) => {}
                ("TOOLPF_STATE", _) => {
                    section.problem(format!("{sets};\ntake it out, or set it in your shell"));
                }
                // Other programs may be what it is there for.
                _ => section.note(sets),
            }
        }
    }
}
