//! The plugin that runs the hook for OpenCode.

const SOURCE: &str = include_str!("toolpf.js");
const DECLARATION: &str = "const PROGRAM = ";

/// The plugin's text, running `program`.
pub fn text(program: &str) -> String {
    let declare = |program| format!("{DECLARATION}{};", serde_json::Value::from(program));
    SOURCE.replacen(&declare("policy"), &declare(program), 1)
}

/// The program that an installed plugin runs; `None` if `text` is not our plugin.
pub fn program(text: &str) -> Option<String> {
    let quoted = text.lines().find_map(|line| line.strip_prefix(DECLARATION))?;
    serde_json::from_str(quoted.strip_suffix(';')?)
        .ok()
        .filter(|_| text.contains("export const Toolpf"))
}

/// Whether `installed` is what `install` would write now, line endings aside.
pub fn is_current(installed: &str, program: &str) -> bool {
    installed.lines().eq(text(program).lines())
}
