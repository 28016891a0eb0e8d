//! The names of files that may hold a secret, and of variables that change what a program does.
//!
//! A mistake here costs only a prompt, so these are wider than the tables that refuse.

use crate::{
    pattern::glob_matches,
    text::{WILD, is_in},
};

/// Whether the file at `path`, from the project's root, may hold a secret.
pub(crate) fn is_sensitive(path: &str) -> bool {
    const TEMPLATES: &str = "example sample template dist tpl pub";
    const KEYS: &str = "env envrc vars pem key p8 p12 pfx jks keystore kdbx ppk gpg asc ovpn token \
        tfstate tfvars netrc npmrc pypirc pgpass htpasswd kubeconfig dockercfg s3cfg";
    const DATA: &str = "json yml yaml toml txt ini conf cfg properties xml csv enc bak old local";
    const SOURCE: &str = "js ts mjs cjs jsx tsx py go rs rb java kt cs c h cpp php swift md mdx";
    const STEMS: &str = "secret credential passw id_rsa id_dsa id_ecdsa id_ed25519 kubeconfig \
        service-account service_account serviceaccount private-key private_key api-key api_key apikey \
        vault-token _history _netrc";
    let path = path.to_ascii_lowercase().replace(WILD, "");
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    if is_in(TEMPLATES, extension) || is_in(SOURCE, extension) && !name.starts_with(".env") {
        return false;
    }
    let is_data = stem.is_empty() || extension.is_empty() || is_in(DATA, extension);
    name.starts_with(".env")
        || name.split('.').skip(1).any(|part| is_in(KEYS, part))
        || is_data && STEMS.split(' ').any(|it| name.contains(it))
        || is_in(DATA, extension) && is_in("token auth", stem)
        || folders.split('/').chain([name]).any(|it| is_in(".ssh .aws .gnupg .kube .docker", it))
        || folders.split('/').any(|it| is_in("secrets .secrets credentials", it))
        || folders.ends_with(".git") && !is_in("head packed-refs", name)
}

/// Whether a file name with wildcards, which is not only `*`, is aimed at such a file.
pub(crate) fn may_be_sensitive(pattern: &str) -> bool {
    const USUAL: &str = ".env .env.local .envrc .npmrc .netrc a.pem a.key id_rsa id_ed25519";
    let glob = pattern.to_ascii_lowercase().replace(WILD, "*");
    !glob.trim_matches('*').is_empty() && USUAL.split(' ').any(|name| glob_matches(&glob, name))
}

/// Whether a command may be given this variable: it only changes how output looks.
pub(crate) fn is_harmless_setting(name: &str, value: &str) -> bool {
    const LOOKS: &str = "LANG LANGUAGE TZ TERM COLUMNS NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE \
        GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT";
    let is_plain = !value.starts_with('/')
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.+/@".contains(&byte))
        && !value.contains("..");
    match name {
        "IFS" => true,
        "PAGER" | "GIT_PAGER" | "GH_PAGER" => matches!(value, "" | "cat"),
        _ => is_plain && (name.starts_with("LC_") || is_in(LOOKS, name)),
    }
}

/// Whether setting this variable may change what the shell or a program does, with no `export`:
/// the shell reads it, or it is often exported already.
pub(crate) fn steers_programs(name: &str) -> bool {
    const WHOLE: &str = "PATH CDPATH FPATH HOME PWD OLDPWD ENV SHELL SHELLOPTS GLOBIGNORE EXECIGNORE \
        POSIXLY_CORRECT PROMPT PROMPT_COMMAND PS0 PS1 PS2 PS3 PS4 RANDOM SECONDS OPTIND TMPDIR PAGER \
        EDITOR VISUAL BROWSER NULLCMD READNULLCMD ZDOTDIR KUBECONFIG TAPE UNZIP ZIPINFO GZIP MAGIC \
        path cdpath fpath module_path functions aliases commands options";
    const STARTS: &str = "BASH HIST LD_ DYLD_ GIT_ GH_ GITHUB_ DOCKER_ COMPOSE_ KUBE XDG_ RIPGREP_ \
        GREP_ LESS AWK TAR_ JQ_ NODE_ PYTHON PERL RUBY JAVA_ GCONV_ SSH_ SSL_ AWS_";
    is_in(WHOLE, name)
        || STARTS.split(' ').any(|start| name.starts_with(start))
        || name.to_ascii_lowercase().ends_with("_proxy")
}
