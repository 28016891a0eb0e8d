//! Where a harness keeps its hooks and how it spells them: what `install` and `doctor` go by.
//!
//! This is not part of the stable API.

use serde_json::{Value, json};

/// Well past the hook's own deadline, so that the hook refuses before a harness gives up on it.
pub const TIMEOUT_SECONDS: u32 = 30;

pub struct Wiring {
    /// The folder of its settings, from the project's root.
    pub project: &'static str,
    /// The same, from the home folder.
    pub user: &'static str,
    /// A variable that moves the user's folder, and the path from its value to there.
    pub moved_by: Option<(&'static str, &'static str)>,
    /// The administrator's folders: on Linux, macOS and Windows.
    pub managed: &'static [&'static str],
    /// The files in those. A `*` stands for any name.
    pub managed_files: &'static [&'static str],
    /// Which of them takes the hook, if the harness is known to run one from there.
    pub system_file: Option<&'static str>,
    pub form: Form,
    /// The variable in which it tells a hook where the session began.
    pub project_variable: Option<&'static str>,
    /// A session that starts in a sub-folder misses the settings at the project's root.
    pub reads_only_where_it_starts: bool,
    /// The files from which it adds to its environment, from the home folder, the session's folder
    /// or any above that.
    pub env_files: &'static [&'static str],
    /// The same, from the value of `moved_by`.
    pub moved_env_files: &'static [&'static str],
    /// The files in its folders that may hold a switch.
    pub switch_files: &'static [&'static str],
    /// Each setting that turns hooks off, with dots between its keys, and the value that does.
    pub switches: &'static [(&'static str, bool)],
    /// The variables that do.
    pub off_variables: &'static [&'static str],
    /// It skips a project's hook until the user trusts the folder.
    pub needs_trust: bool,
    /// What else its users should know.
    pub caveat: Option<&'static str>,
    /// What it sends before its shell runs a command, given the project's root and the command.
    pub probe: fn(&str, &Value) -> Value,
}

impl Wiring {
    pub(super) const USUAL: Self = Self {
        project: "",
        user: "",
        moved_by: None,
        managed: &[],
        managed_files: &[],
        system_file: None,
        form: Form::Programs(&[]),
        project_variable: None,
        reads_only_where_it_starts: false,
        env_files: &[],
        moved_env_files: &[],
        switch_files: &[],
        switches: &[],
        off_variables: &[],
        needs_trust: false,
        caveat: None,
        probe: |root, command| probe("Bash", root, command, json!({})),
    };
}

/// A probe in Claude Code's shape, with the fields of `more` put over it.
pub(super) fn probe(tool: &str, root: &str, command: &Value, mut more: Value) -> Value {
    let usual = [
        ("hook_event_name", "PreToolUse".into()),
        ("session_id", "doctor".into()),
        ("cwd", root.into()),
        ("tool_name", tool.into()),
        ("tool_input", json!({ "command": command })),
    ];
    if let Some(fields) = more.as_object_mut() {
        usual.into_iter().for_each(|(name, value)| _ = fields.entry(name).or_insert(value));
    }
    more
}

pub enum Form {
    /// Entries in this JSON file.
    Settings(&'static str, Layout),
    /// Files of our own, which start the hook.
    Programs(&'static [(&'static str, Program)]),
}

/// A program's text. It declares `PROGRAM` as `policy`, and runs that with `hook`.
#[derive(Clone, Copy)]
pub enum Program {
    JavaScript(&'static str),
    /// For all systems but Windows.
    Shell(&'static str),
    /// For Windows.
    PowerShell(&'static str),
}

pub struct Layout {
    /// The event that can stop a call.
    pub before: &'static str,
    /// The events that tell how it ended.
    pub after: &'static [&'static str],
    /// The events are under the key `hooks`, and not at the file's top.
    pub wrapped: bool,
    /// An event lists groups, each a matcher and its hooks. If not it lists hooks, and the file
    /// has a `version`.
    pub grouped: bool,
    /// The field that holds the timeout, and its value in that field's unit.
    pub timeout: (&'static str, u32),
    /// The field that makes a hook's failure a block, with its text; with none, it is `true`.
    pub fail_closed: Option<(&'static str, Option<&'static str>)>,
    /// When a hook exits with 2, the agent sees its reply but not its standard error.
    pub hides_stderr: bool,
    /// What the harness reads besides plain JSON. It skips a file with anything else, or stops.
    pub reads: &'static [Extra],
    /// The only keys that the file may have at its top, if the harness skips one with any other.
    pub only_keys: Option<&'static [&'static str]>,
    pub on_windows: OnWindows,
}

impl Layout {
    /// Claude Code's, less what is its alone.
    pub(super) const GROUPED: Self = Self {
        before: "PreToolUse",
        after: &["PostToolUse", "PostToolUseFailure"],
        wrapped: true,
        grouped: true,
        timeout: ("timeout", TIMEOUT_SECONDS),
        fail_closed: None,
        hides_stderr: false,
        reads: &[],
        only_keys: None,
        on_windows: OnWindows::PowerShell,
    };

    pub fn events(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.before).chain(self.after.iter().copied())
    }
}

/// How a hook is started on Windows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnWindows {
    PowerShell,
    /// By PowerShell, if the entry's `shell` says so.
    ByChoice,
    /// By PowerShell, from each of these fields in place of `command`.
    Fields(&'static [&'static str]),
    Cmd,
}

/// Something that editors put in settings, and JSON does not allow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extra {
    ByteOrderMark,
    Comments,
    TrailingCommas,
}
