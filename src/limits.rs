//! Every bound on input, in one place. Past one, a call is refused or left `unresolved`.

use std::time::Duration;

const MB: usize = 1024 * 1024;

/// Bytes in one harness payload.
pub(crate) const PAYLOAD_BYTES: usize = 16 * MB;
/// Values in its JSON, each of which takes far more memory than its text.
pub(crate) const PAYLOAD_VALUES: usize = 100_000;
/// Bytes in one command or script.
pub(crate) const CODE_BYTES: usize = 2 * MB;
/// Bytes in a policy, with all that it includes.
pub(crate) const POLICY_BYTES: usize = 16 * MB;
/// Brackets, blocks, wrappers, anchors, prerequisites or a recipe's variables inside one another.
pub(crate) const NESTING: usize = 64;
/// `&&`, `||` or `|` operators in one chain.
pub(crate) const CHAIN: usize = 1_000;
/// Scripts run by scripts.
pub(crate) const SCRIPT_DEPTH: usize = 8;
/// Actions in one call.
pub(crate) const ACTIONS: usize = 65_536;
/// Words in one command or script.
pub(crate) const WORDS: usize = 100_000;
/// Bytes of a script file past [`CODE_BYTES`] that are searched all the same for what to block.
pub(crate) const SEARCHED_BYTES: usize = 16 * MB;
/// How many of them are, in Python, JavaScript, Perl or Ruby, which take far more memory.
pub(crate) const SEARCHED_SCRIPT_BYTES: usize = 4 * MB;
/// Past a limit, how many commands that differ only in their numbers are judged.
pub(crate) const REPEATS: usize = 16;
/// Past a limit, how many of an expansion's words or a loop's lines are judged.
pub(crate) const SAMPLES: usize = 4_096;
/// Words that one word may expand to; more leaves it unresolved.
pub(crate) const EXPANSION: usize = 256;
/// Bytes of an exported value that a command is given; the rest is unknown.
pub(crate) const EXPORTED_BYTES: usize = 8_192;
/// Folder entries that one wildcard may visit.
pub(crate) const WALK: usize = 100_000;
/// Linked worktrees of one repository.
pub(crate) const WORKTREES: usize = 2_000;
/// Steps in following one call: about one for each word, and for each [`STEP_BYTES`] of text.
pub(crate) const STEPS: usize = 600_000;
/// Bytes of text that count as one step.
pub(crate) const STEP_BYTES: usize = 64;
/// Bytes of Python, JavaScript, Perl or Ruby that count as one step.
pub(crate) const SCRIPT_STEP_BYTES: usize = 8;
/// Steps that parsing one word, or making one from braces, counts as.
pub(crate) const WORD_STEPS: usize = 3;
/// Steps that entering a function or other code counts as.
pub(crate) const ENTRY_STEPS: usize = 16;
/// Steps that one question to the host counts as.
pub(crate) const HOST_STEPS: usize = 16;
/// How long git may take to answer, and after which it is asked no more about a call.
pub(crate) const GIT_TIME: Duration = Duration::from_secs(2);
/// Bytes in one answer of git's.
pub(crate) const GIT_BYTES: usize = 128 * MB;
/// Actions of one call whose loss is worked out.
pub(crate) const ASSESSED: usize = 1_024;
/// Folders that are listed to find what one action would lose, or which files a search would print.
pub(crate) const FOLDERS: usize = 4_096;
/// Lost files that are counted for one action.
pub(crate) const LOST_FILES: usize = 1_000;
/// Ways in which one command is judged when branches leave its variables in doubt.
pub(crate) const READINGS: usize = 16;
/// Unknown options of one command that are each also read the other way.
pub(crate) const DOUBTFUL_OPTIONS: usize = 4;
/// Modules of the project that one script's imports are followed into.
pub(crate) const MODULES: usize = 64;
/// Bytes in all of them.
pub(crate) const MODULE_BYTES: usize = MB;
/// States in one regex, with its repeats written out.
pub(crate) const REGEX_STATES: usize = 100_000;
/// Members in all of a policy's tables, counting those copied from one table into another.
pub(crate) const TABLE_MEMBERS: usize = 2_000_000;
/// How long `policy diff` looks for what is loosened, and again for what is tightened.
#[cfg(feature = "cli")]
pub(crate) const DIFF_TIME: Duration = Duration::from_secs(20);
/// States that it visits to find one path or command.
#[cfg(feature = "cli")]
pub(crate) const DIFF_STATES: usize = 20_000;
/// Sets of facts that it tries to make a call of, for one pair of rules in each round.
#[cfg(feature = "cli")]
pub(crate) const DIFF_TRIES: usize = 6;
