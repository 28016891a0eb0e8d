//! The plugin that runs the hook for OpenCode.

const SOURCE: &str = include_str!("toolpf.js");
const DECLARATION: &str = "const PROGRAM = ";
const ENFORCING: &str = r#"["hook"]"#;
const SHADOW: &str = r#"["hook", "--shadow"]"#;

/// The plugin's text, running `program`.
pub fn text(program: &str, is_shadow: bool) -> String {
    let declare = |program| format!("{DECLARATION}{};", serde_json::Value::from(program));
    let source = SOURCE.replacen(ENFORCING, if is_shadow { SHADOW } else { ENFORCING }, 1);
    source.replacen(&declare("policy"), &declare(program), 1)
}

pub fn is_shadow(installed: &str) -> bool {
    installed.contains(SHADOW)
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
    installed.lines().eq(text(program, is_shadow(installed)).lines())
}
