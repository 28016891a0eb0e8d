//! Generates the parser from `grammar/` and the built-in library from `policies/std`, and says how
//! to link the binary.

mod automata;
mod library;
mod link;
mod needles;
mod pools;
mod reader;
mod source;
mod tokens;

use std::{env, fs, path::Path};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = env::var("OUT_DIR")?;
    link::for_a_quick_start();
    link::with_the_hook_in_one_place(out.as_ref())?;
    link::give_windows_a_full_stack();
    fs::write(Path::new(&out).join("built_in.rs"), library::generate()?)?;
    lalrpop::Configuration::new()
        .emit_rerun_directives(true)
        .emit_whitespace(false)
        .set_in_dir("grammar")
        .set_out_dir(out)
        .process()
}
