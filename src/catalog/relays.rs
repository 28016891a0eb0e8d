//! What programs do with the text that they are given: print it, hide it, or keep it as variables.

use crate::action::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relay {
    Prints,
    /// It prints nothing that shows a value.
    Hides,
    /// It sets variables, which later commands may print.
    Loads,
    /// What it does is not known.
    Takes,
}

pub(crate) fn relay(command: &Command) -> Relay {
    let flag = |name: &str| command.flags.iter().find(|it| it.is_spelt(name));
    let value = |name: &str| flag(name).and_then(|flag| flag.value.as_deref());
    let has_any = |names: &[&str]| names.iter().any(|name| flag(name).is_some());
    let script = || value("-e").or(command.operands.first().map(|word| word.as_str()));
    let hides_if = |hides| if hides { Relay::Hides } else { Relay::Prints };
    match command.program.as_str() {
        "git" if command.operands.first().is_some_and(|name| name == "grep") => {
            hides_if(has_any(&["-q", "-c", "-l", "-L", "--name-only"]))
        }
        "grep" | "egrep" | "fgrep" | "rgrep" | "rg" => hides_if(
            has_any(&["-q", "-c", "-l", "--files-without-match", "--count-matches"])
                || flag("-o").is_some()
                    && !has_any(&["-e", "-f", "-v", "-r"])
                    && script().is_some_and(matches_only_names),
        ),
        "sed" | "gsed" => hides_if(
            command.flags.iter().filter(|flag| flag.value.is_some()).count() <= 1
                && script().is_some_and(masks_values),
        ),
        "cut" => hides_if(
            value("-d") == Some("=") && value("-f") == Some("1")
                || value("-c").is_some_and(|range| {
                    is_few(range.trim_start_matches("1-").trim_start_matches('-'))
                        && range.contains('-')
                }),
        ),
        "awk" => hides_if(
            value("-F") == Some("=")
                && script().is_some_and(|script| script.replace(' ', "").ends_with("{print$1}")),
        ),
        "head" => hides_if(value("-c").is_some_and(is_few)),
        "jq" => hides_if(script().is_some_and(|script| {
            let last = script.rsplit('|').next().unwrap_or(script).trim().trim_end_matches("[]");
            matches!(last, "keys" | "keys_unsorted" | "length" | "map_values(length)")
        })),
        "diff" | "cmp" => hides_if(has_any(&["-q", "-s"])),
        // What they are piped is followed through their variables.
        "read" | "mapfile" if !command.from.is_empty() => Relay::Hides,
        "wc" | "test" | "[" | "true" | ":" | "md5sum" | "sha1sum" | "sha256sum" | "shasum" => {
            Relay::Hides
        }
        _ if lists_environment(command) => Relay::Prints,
        "source" | "." | "export" | "declare" | "local" | "env" => Relay::Loads,
        "eval" if command.operands.iter().all(|word| word == "export" || word == "\0") => {
            Relay::Loads
        }
        "echo" | "printf" | "cat" | "tail" | "sort" | "uniq" | "tr" | "tee" | "base64" | "yq"
        | "less" | "more" | "nl" | "column" | "fold" | "rev" | "xxd" | "od" | "paste" | "bat"
        | "strings" | "json.tool" => Relay::Prints,
        "xargs" if command.operands.is_empty() => Relay::Prints,
        _ => Relay::Takes,
    }
}

/// Whether the command prints the shell's variables.
pub(crate) fn lists_environment(command: &Command) -> bool {
    match command.program.as_str() {
        "printenv" => true,
        "set" => command.operands.is_empty() && command.flags.is_empty(),
        "env" | "export" | "declare" => command.operands.is_empty(),
        _ => false,
    }
}

/// Whether so many characters are too few to give a credential away.
fn is_few(count: &str) -> bool {
    count.parse().is_ok_and(|count: u8| count <= 12)
}

/// Whether a pattern such as `^[A-Z_]*=` can match nothing after the first equals sign.
fn matches_only_names(pattern: &str) -> bool {
    let name = pattern.strip_prefix('^').map(|rest| rest.strip_suffix('=').unwrap_or(rest));
    name.is_some_and(|name| {
        let name = name.replace("[^=]", "").replace("[^#=]", "").replace("\\w", "");
        name.chars().all(|c| c.is_ascii_alphanumeric() || "_-[]*+".contains(c))
    })
}

/// Whether a sed script such as `s/=.*/=***/` takes the value off every line.
#[inline(never)]
fn masks_values(script: &str) -> bool {
    let mut chars = script.chars();
    let (Some('s'), Some(delimiter)) = (chars.next(), chars.next()) else { return false };
    let parts: Vec<_> = chars.as_str().split(delimiter).collect();
    let [pattern, replacement, "" | "g" | "p"] = parts[..] else { return false };
    let takes_all =
        matches!(pattern.trim_end_matches('$'), "=.*" | "=.+" | "=..*" | ".*" | ":.*" | ": .*")
            || pattern == "." && script.ends_with('g');
    takes_all && !replacement.contains(['&', '\\'])
}
