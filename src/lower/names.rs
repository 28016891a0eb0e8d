//! What a name suggests, for when there is no disk to ask.

use crate::path;

/// Whether `path` ends as only a file's name does. `lib.old` and `v1.2` may well be folders.
pub fn is_file_name(path: &str) -> bool {
    const EXTENSIONS: &str = "c cc cfg cjs conf cpp cs css csv dart db diff env erb ex exs gif haml hcl pb pkl swp go gradle gz h hpp \
        htm html ico ini ipynb java jpeg jpg js json jsonc jsonl jsx kt less lock lockb log lua md mdx mjs mod \
        mts o orig out patch pdf pem pf php pid pl png prisma properties proto py pyc pyi rb rej rs rst sass \
        scala scss sh snap so sql sqlite sqlite3 sum svelte svg swift tar tf tgz toml ts tsbuildinfo tsv tsx txt \
        bat cmd csproj dll docx exe msi pdb ps1 psm1 sln xlsx vue wasm webp whl xml yaml yml zip";
    const WHOLE: [&str; 10] = [
        "Makefile",
        "Dockerfile",
        "Gemfile",
        "LICENSE",
        "README",
        ".gitignore",
        ".DS_Store",
        ".env",
        ".coverage",
        ".eslintcache",
    ];
    const COPIES: [&str; 6] = ["bak", "backup", "old", "tmp", "new", "example"];
    let name = path::file_name(path).trim_end_matches('~');
    // A copy or a rotated log is named for its original.
    let name = match name.rsplit_once('.') {
        Some((original, end)) if COPIES.contains(&end) || end.parse::<u8>().is_ok() => original,
        _ => name,
    };
    let extension = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty());
    WHOLE.contains(&name)
        || name.starts_with(".env.")
        || extension.is_some_and(|(_, extension)| {
            EXTENSIONS.split_ascii_whitespace().any(|known| known == extension)
        })
}

/// Whether a variable may hold what a refusal or the ledger must not show.
pub fn is_secret(name: &str) -> bool {
    let last = name.rsplit('_').next().unwrap_or(name);
    ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASS", "DSN"]
        .iter()
        .any(|word| last.eq_ignore_ascii_case(word))
}

/// Whether a variable's name ends as those do whose values say where or what, and grant nothing.
pub fn is_plain_variable(name: &str) -> bool {
    const PLAIN: &str = "DIR DIRECTORY FOLDER ROOT HOME FILE PREFIX TMPDIR TMP TEMP USER LOGNAME \
        HOSTNAME SHELL EDITOR VISUAL PAGER LANG ENV BRANCH REGION CI PORT PATH";
    let last = name.rsplit('_').next().unwrap_or(name);
    PLAIN.split_ascii_whitespace().any(|word| last.eq_ignore_ascii_case(word))
}

/// Whether `path` belongs to installed software, which is judged by its name and not read.
pub fn is_installed(path: &str, home: &str) -> bool {
    const SYSTEM: [&str; 8] =
        ["/bin", "/sbin", "/usr", "/etc", "/nix", "/snap", "/opt/homebrew", "/home/linuxbrew"];
    const PERSONAL: [&str; 14] = [
        ".nvm",
        ".cargo",
        ".rbenv",
        ".rvm",
        ".pyenv",
        ".sdkman",
        ".asdf",
        ".bun",
        ".volta",
        ".local",
        "miniconda3",
        ".bashrc",
        ".zshrc",
        ".profile",
    ];
    let on_drive = path.split('/').nth(2).filter(|_| path::is_windows(path)).unwrap_or_default();
    let in_home = path::below(home, path).and_then(|rest| rest.split('/').nth(1));
    SYSTEM.iter().any(|folder| path::below(folder, path).is_some())
        || on_drive.starts_with("Program Files")
        || on_drive.eq_ignore_ascii_case("Windows")
        || in_home.is_some_and(|first| PERSONAL.contains(&first))
        || path
            .split('/')
            .any(|name| matches!(name, "node_modules" | "site-packages" | ".venv" | "venv"))
}

/// Whether `spelt` can only be a folder, so that a link at its end is followed.
pub fn names_folder(spelt: &str) -> bool {
    matches!(path::file_name(spelt), "" | "." | "..")
}

/// Whether `text` can be the name of a variable.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
