//! The files and folders that a tool makes, and so can make again.

use crate::text::is_in;

const CACHE_FOLDERS: &str = "node_modules dist build target coverage .next .nuxt .svelte-kit .turbo \
    .cache __pycache__ .venv venv .tox .nox htmlcov _build .gradle .parcel-cache .angular .astro \
    .docusaurus .vite .nyc_output .hypothesis .dart_tool .stack-work .zig-cache zig-out DerivedData \
    storybook-static playwright-report test-results .eggs .ipynb_checkpoints";

/// A folder that holds one of these says that it is a cache, a build or a Python environment.
pub(crate) const CACHE_MARKS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

pub(crate) fn is_cache_folder(name: &str) -> bool {
    is_in(CACHE_FOLDERS, name)
        || name.ends_with(".egg-info")
        || name.starts_with('.') && name.ends_with("_cache")
}

/// Whether a file of this name is a compiler's or a tool's, wherever it lies.
pub(crate) fn is_built_file(name: &str) -> bool {
    const ENDINGS: &str = ".pyc .pyo .o .class .tsbuildinfo .DS_Store Thumbs.db .eslintcache \
        .coverage .pid .rlib .whl";
    ENDINGS.split(' ').any(|ending| name.ends_with(ending))
}

/// Whether a file of this name is worth nothing if git ignores it.
pub(crate) fn is_log(name: &str) -> bool {
    let unrotated = name.trim_end_matches(".gz").trim_end_matches(|c: char| c.is_ascii_digit());
    [".log", ".tmp", ".swp", ".lock", ".map", "nohup.out", "coverage.out", "coverage.xml"]
        .iter()
        .any(|ending| unrotated.trim_end_matches('.').ends_with(ending))
}

/// Whether a file that starts so is compiled: ELF, Mach-O or WebAssembly.
pub(crate) fn is_program(start: &[u8]) -> bool {
    matches!(start, b"\x7fELF" | b"\xcf\xfa\xed\xfe" | b"\xca\xfe\xba\xbe" | b"\0asm")
}

/// Whether a name in `path` says that it holds what people have entered or collected.
pub(crate) fn is_data(path: &str) -> bool {
    const WORDS: &str = "data datasets db database uploads storage media backup backups volumes \
        pgdata secrets certs keys sqlite sqlite3 duckdb env pem key";
    path.split(['/', '.', '_', '-']).any(|word| is_in(WORDS, word))
}
