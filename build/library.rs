//! `policies/std` to the static tables of `src/compile/library.rs`.

use std::{fs, io};

use crate::{
    pools::Pools,
    reader,
    source::{array, maybe},
};

/// In the order in which they are listed to people.
const NAMES: &str = "default git delete secrets source database cloud system self git-recovery \
    secret-print secret-overwrite db-rows live publish kill mcp read-only";

pub fn generate() -> io::Result<String> {
    println!("cargo::rerun-if-changed=policies/std");
    let (mut pools, mut files) = (Pools::default(), Vec::new());
    // Files, conditions and tags are numbered as under `include "std:default"` at a policy's top.
    let default = fs::read_to_string("policies/std/default.pf")?;
    let mut in_order: Vec<_> = NAMES.split(' ').enumerate().collect();
    in_order[1..].sort_by_key(|(_, name)| {
        default.find(&format!("\ninclude \"std:{name}\"")).unwrap_or(usize::MAX)
    });
    for (file, (entry, name)) in (1..).zip(in_order) {
        let text = fs::read_to_string(format!("policies/std/{name}.pf"))?;
        let name = format!("std:{name}");
        let built = reader::read(&name, &text, entry, file, &mut pools).inspect_err(|line| {
            println!("cargo::warning={name} is not built in, because of line {line}");
        });
        let built = maybe(built.ok());
        files.push((entry, format!("Entry {{ name: {name:?}, text: {text:?}, built: {built} }}")));
    }
    files.sort();
    let files: Vec<_> = files.into_iter().map(|(_, file)| file).collect();
    Ok(array("ENTRIES", "Entry", &files) + &pools.statics())
}
