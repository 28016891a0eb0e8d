//! The words around the hook's command that make its failure a refusal, in each shell.

use serde_json::json;

/// What the agent and its user are told. It has no character that any shell's quotes would mind.
pub const MISSING: &str = "This call is blocked: agents here are guarded by toolpf, which is not installed. \
    Ask the user to install the toolpf package with pip, npm or cargo, and then to run policy doctor.";
/// Most harnesses run the call when their hook is missing or crashes, but not after this status.
pub const OR_BLOCK: &str = " || exit 2";
/// PowerShell has no `exit` after `||`, and before version 7 no `||`.
const ELSE_BLOCK: &str = "; if (-not $?) { exit 2 }";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::enum_variant_names, reason = "that is its name")]
pub enum Shell {
    Posix,
    PowerShell,
    Cmd,
}

impl Shell {
    /// `command`, made to block when it fails. If `program` is given, its absence is explained.
    pub fn guarded(self, command: &str, program: Option<&str>) -> String {
        match (self, program) {
            (Self::PowerShell, _) => format!(
                "try {{ {command}{ELSE_BLOCK} }} catch {{ [Console]::Error.WriteLine('{MISSING}'); exit 2 }}"
            ),
            (Self::Posix, Some(program)) => {
                format!("command -v {program}{}{command}{OR_BLOCK}", or_explain(false))
            }
            _ => format!("{command}{OR_BLOCK}"),
        }
    }
}

/// What `sh` runs if the program is not found: the reason, on standard error or `as_reply`.
fn or_explain(as_reply: bool) -> String {
    let reply = json!({ "permissionDecision": "deny", "permissionDecisionReason": MISSING });
    match as_reply {
        true => format!(" >/dev/null || echo '{reply}'; "),
        false => format!(" >/dev/null || echo '{MISSING}' >&2; "),
    }
}

/// `line`, for a harness that shows nothing of a hook's standard error.
pub fn explained_in_a_reply(line: &str) -> String {
    line.replacen(&or_explain(false), &or_explain(true), 1)
}

/// The command inside `line` as `sh` would spell it, and the shell that the words around it are for.
pub fn unguarded(line: &str) -> (String, Option<Shell>) {
    if let Some(command) = line.strip_suffix(OR_BLOCK) {
        let explained =
            [false, true].into_iter().find_map(|it| command.split_once(&or_explain(it)));
        let explained = explained.filter(|(test, _)| test.starts_with("command -v "));
        return (explained.map_or(command, |(_, command)| command).into(), Some(Shell::Posix));
    }
    let around = Shell::PowerShell.guarded("\0", None);
    let (start, end) = around.split_once('\0').unwrap_or_default();
    let inside = line.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let inside = inside.or(line.strip_suffix(ELSE_BLOCK));
    let command = inside.unwrap_or(line);
    let called = command.strip_prefix("& ").map(|it| it.replace("''", r"'\''"));
    (called.unwrap_or_else(|| command.into()), inside.map(|_| Shell::PowerShell))
}

pub fn quoted_for_powershell(word: &str) -> String {
    let is_quote = |c: char| matches!(c, '\'' | '\u{2018}'..='\u{201b}');
    let doubled = word.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(is_quote(c))));
    format!("'{}'", doubled.collect::<String>())
}
