//! The agent harnesses' own commands, and ours.

use super::{Program, Role::*, program::entry};

pub const PROGRAMS: &[Program] = &[
    // A file that does not parse is quoted in the error, so each one that it opens is read.
    entry("policy", "--policy=read --root= --home= --format= --fact= -h|--help:dry", &[]).with(&[
        entry("lint check test", "", &[Read]),
        // It keeps a policy's meaning, so the rules that guard a policy's text need not stop it.
        entry("fmt", "--check", &[Read]),
        entry("import", "--from=", &[Read]),
        entry("replay", "--against=read --since=", &[Read]),
        entry("explain", "--call=read --read= --write= --content= --agent= --rule= --id=", &[]),
        entry(
            "log",
            "--ledger=read -n|--last= --since= --until= --rule= --verdict= --event= --session= \
             --harness= --project= --id=",
            &[],
        ),
    ]),
    entry(
        "claude claude-code",
        "-p|--print --settings= --setting-sources= --model= --permission-mode= --output-format= \
         --append-system-prompt= --system-prompt= -h|--help",
        &[],
    ),
    entry(
        "codex",
        "-c|--config= --enable= --disable= -m|--model= -p|--profile= -s|--sandbox= -C|--cd= \
         -a|--ask-for-approval= -h|--help",
        &[],
    ),
    entry("gemini gemini-cli copilot", "-p|--prompt= -m|--model= -h|--help", &[]),
    entry("opencode opencode-ai", "-m|--model= --agent= --log-level= -h|--help", &[]),
];
