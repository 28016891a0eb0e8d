//! Generates the parser from `grammar/`, and says how to link the binary.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The hook starts before every tool call, and relocating it would be a sixth of its run.
    let is = |setting: &str, value: &str| std::env::var(setting).is_ok_and(|set| set == value);
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|set| set.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    lalrpop::Configuration::new()
        .emit_rerun_directives(true)
        .emit_whitespace(false)
        .set_in_dir("grammar")
        .set_out_dir(std::env::var("OUT_DIR")?)
        .process()
}
