//! How to link the binary.

use std::{env, fs, io, path::Path, process::Command};

/// The hook starts before every tool call, and the dynamic loader would take a quarter of its run.
pub fn for_a_quick_start() {
    if !setting("TARGET").ends_with("-linux-gnu")
        || setting("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        || env::var_os("CARGO_FEATURE_CLI").is_none()
    {
        return;
    }
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // With the unwinder inside it, the binary need not load libgcc_s.
    if setting("TARGET") == setting("HOST")
        && let Some(archive) = unwinder()
    {
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,{archive},--no-whole-archive");
    }
}

/// Puts the functions that a hook runs side by side. Strewn over the binary, they cost it
/// page faults and resident memory. A name in `hot.txt` that is out of date only loses that gain.
pub fn with_the_hook_in_one_place(out: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed=build/hot.txt");
    if !setting("TARGET").contains("-linux-")
        || setting("PROFILE") != "release"
        || env::var_os("CARGO_FEATURE_CLI").is_none()
    {
        return Ok(());
    }
    let (mut code, mut jump_tables) = (String::new(), String::new());
    for line in include_str!("hot.txt").lines().filter(|line| !line.starts_with('#')) {
        if line.is_empty() {
            code += ") *(\n";
        } else {
            code += &format!(".text.{line} .text.unlikely.{line}\n");
            jump_tables += &format!(".rodata.{line} .rodata..Lswitch.table.{line}\n");
        }
    }
    let file = out.join("hook.ld");
    let script = format!(
        "SECTIONS {{ .text.hook : {{ *crt*.o(.text) *({code}) }} }} INSERT AFTER .fini;
        SECTIONS {{ .rodata.hook : {{ *({jump_tables} .rodata.cst*) }} }} INSERT BEFORE .gcc_except_table;\n"
    );
    fs::write(&file, script)?;
    // A page fault maps 64 KB.
    for option in [&format!("-T{}", file.display()), "-Wl,-z,max-page-size=65536"] {
        if linker_takes(option, out)? {
            println!("cargo::rustc-link-arg-bins={option}");
        }
    }
    Ok(())
}

/// Whether an empty program links with `option`. No linker but lld takes all of ours.
fn linker_takes(option: &str, out: &Path) -> io::Result<bool> {
    fs::write(out.join("empty.rs"), "fn main() {}")?;
    let mut rustc = Command::new(setting("RUSTC"));
    rustc.current_dir(out).args(["empty.rs", "--target", &setting("TARGET")]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(setting("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    Ok(rustc.arg(format!("-Clink-arg={option}")).output()?.status.success())
}

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// The limits on nesting are set for a stack of 2 MB, and Windows gives the main thread 1.
pub fn give_windows_a_full_stack() {
    let option = match setting("TARGET") {
        _ if env::var_os("CARGO_FEATURE_CLI").is_none() => return,
        target if target.ends_with("-windows-msvc") => "/STACK:8388608",
        target if target.ends_with("-windows-gnu") => "-Wl,--stack,8388608",
        _ => return,
    };
    println!("cargo::rustc-link-arg-bins={option}");
}

/// The path of GCC's static unwinder, if this machine has it.
fn unwinder() -> Option<String> {
    let found = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output().ok()?;
    let path = String::from_utf8(found.stdout).ok()?.trim().to_owned();
    Path::new(&path).is_file().then_some(path)
}
