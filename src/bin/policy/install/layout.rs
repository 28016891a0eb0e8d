//! How each harness's settings spell a hook.

use jsonc_parser::cst::CstInputValue;
use toolpf::harness::Harness;

/// Well past the hook's own deadline, so that the hook refuses before a harness gives up on it.
const TIMEOUT_SECONDS: u32 = 30;

/// Something that editors put in settings, and JSON does not allow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extra {
    ByteOrderMark,
    Comments,
    TrailingCommas,
}

impl Extra {
    pub fn name(self) -> &'static str {
        match self {
            Self::ByteOrderMark => "a byte order mark",
            Self::Comments => "comments",
            Self::TrailingCommas => "trailing commas",
        }
    }
}

pub struct Layout {
    /// The event that can stop a call.
    pub before: &'static str,
    /// The events that tell how it ended.
    pub after: &'static [&'static str],
    /// An event lists groups, each a matcher and its hooks. If not it lists hooks, and the file
    /// has a `version`.
    pub grouped: bool,
    /// The field that holds the timeout, and its value in that field's unit.
    pub timeout: (&'static str, u32),
    /// The field and value that make a hook's failure a block.
    pub fail_closed: Option<(&'static str, CstInputValue)>,
    /// What the harness reads besides plain JSON. It skips a file with anything else, or stops.
    pub reads: &'static [Extra],
    /// The only keys that the file may have at its top, if the harness skips one with any other.
    pub only_keys: Option<&'static [&'static str]>,
}

impl Layout {
    /// `None` for a harness that has no hook commands.
    pub fn of(harness: Harness) -> Option<Self> {
        let claude = Self {
            before: "PreToolUse",
            after: &["PostToolUse", "PostToolUseFailure"],
            grouped: true,
            timeout: ("timeout", TIMEOUT_SECONDS),
            fail_closed: Some(("onFailure", "block".into())),
            reads: &[Extra::ByteOrderMark],
            only_keys: None,
        };
        let cursor = Self {
            before: "preToolUse",
            after: &["postToolUse", "postToolUseFailure"],
            grouped: false,
            timeout: ("timeout", TIMEOUT_SECONDS),
            fail_closed: Some(("failClosed", true.into())),
            reads: &[],
            only_keys: None,
        };
        Some(match harness {
            Harness::Claude => claude,
            Harness::Codex => Self {
                after: &["PostToolUse"],
                reads: &[],
                only_keys: Some(&["description", "hooks"]),
                ..claude
            },
            Harness::Gemini => Self {
                before: "BeforeTool",
                after: &["AfterTool"],
                grouped: true,
                timeout: ("timeout", TIMEOUT_SECONDS * 1000),
                fail_closed: None,
                reads: &[Extra::Comments],
                only_keys: None,
            },
            Harness::Copilot => {
                Self { timeout: ("timeoutSec", TIMEOUT_SECONDS), fail_closed: None, ..cursor }
            }
            Harness::Cursor => cursor,
            _ => return None,
        })
    }

    pub fn events(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.before).chain(self.after.iter().copied())
    }
}
