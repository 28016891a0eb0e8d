//! A harness's own rules, which refuse what the policy passes.

use std::path::{Path, PathBuf};

use toolpf::harness::Harness;

use super::report::Section;
use crate::{
    import,
    install::{
        Places, Scope,
        places::{existing, files_in},
        switches,
    },
    output::escaped,
};

pub fn examine(harness: Harness, places: &Places, section: &mut Section) {
    let (user, project) =
        (places.folder(harness, Scope::User), places.folder(harness, Scope::Project));
    let below = |folders: &[PathBuf], name: &str, extension: &str| -> Vec<_> {
        folders.iter().flat_map(|folder| files_in(&folder.join(name), extension)).collect()
    };
    let managed = places.managed_folders(harness);
    let files = match harness {
        Harness::Claude => {
            [switches::own_files(harness, places), places.managed_files(harness)].concat()
        }
        Harness::Codex => below(&[vec![user, project], managed].concat(), "rules", "rules"),
        Harness::Gemini => below(&[vec![user], managed].concat(), "policies", "toml"),
        Harness::OpenCode => {
            let own = [places.usual_opencode_folder(), user, places.root.clone(), project];
            let configs = |folder: &PathBuf| {
                ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name))
            };
            own.iter().flat_map(configs).chain(places.managed_files(harness)).collect()
        }
        _ => Vec::new(),
    };
    for path in existing(files) {
        list_refusals(&path, &places.short(&path), section);
    }
}

fn list_refusals(path: &Path, name: &str, section: &mut Section) {
    match import::refusals(path) {
        Ok(rules) if rules.is_empty() => {}
        Ok(rules) => {
            let lines: String = rules
                .iter()
                .map(|(verdict, rule)| format!("\n{verdict:5} {}", escaped(rule)))
                .collect();
            section.note(format!("{name} has rules that overrule a `pass`; `policy import` can move them into the policy:{lines}"));
        }
        Err(error) => {
            section.note(format!(
                "cannot list the rules in {name}: {}",
                escaped(&format!("{error:#}"))
            ));
        }
    }
}
