#!/usr/bin/env python3
"""Rewrites `build/hot.txt`, the functions that a hook runs. Needs Linux and valgrind.

Run it before a release, and when `cargo bench --bench hook` has grown slower.
Usage: benches/order.py [POLICY], where POLICY is a release build that has debug information.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEADER = "# Written by benches/order.py. A blank line parts the functions of one sort of call from the next's.\n"
POLICY = 'include "std:default"\nblock write "./migrations/**" instead "Add a new one."\n'
# What one page fault maps. A generic function whose copies are larger together is better left out.
MOST_BYTES = 64 << 10

Call = tuple[str, str, dict[str, str]]


def shell(command: str, event: str = "PreToolUse") -> Call:
    return event, "Bash", {"command": command}


def write(text: str) -> Call:
    return "PreToolUse", "Write", {"file_path": "src/a.rs", "content": text}


READ: Call = "PreToolUse", "Read", {"file_path": "src/a.rs"}
# The commonest first. They are judged, and never run.
SORTS = [
    [shell("cargo test 2>&1 | tail -5"), shell("cargo build", "PostToolUse")],
    [shell("git status && git diff --stat"), shell("git push --force")],
    [READ, write("fn main() {}\n" * 400), write('key = "a1B2c3D4e5F6g7H8"')],
    [shell('cd src && grep -rn "fn main" . | head; A=1 cat "$(ls *.rs)" > /tmp/a'), shell("sed -n 1,9p policy.pf")],
]


def built() -> Path:
    target = ROOT / "target/symbols"
    settings = {"CARGO_PROFILE_RELEASE_STRIP": "false", "CARGO_PROFILE_RELEASE_DEBUG": "line-tables-only"}
    command = ["cargo", "build", "--release", "--target-dir", str(target)]
    subprocess.run(command, cwd=ROOT, env=os.environ | settings, check=True)
    return target / "release/policy"


def pattern(symbol: str) -> str:
    """The symbol without the hashes that differ from one build to the next."""
    return re.sub(r"Cs[0-9a-zA-Z]{9,11}_", "Cs*_", re.sub(r"(17h)[0-9a-f]{16}E.*|\.\d+$", r"\1", symbol)) + "*"


def functions_run(policy: Path, home: Path, call: Call) -> set[str]:
    event, tool, arguments = call
    project, trace = home / "app", home / "trace"
    payload = json.loads((ROOT / "tests/payloads/claude/bash.json").read_text("utf-8")) | {"cwd": str(project)}
    subprocess.run(
        ["valgrind", "-q", "--tool=callgrind", "--demangle=no", "--compress-strings=no"]
        + [f"--callgrind-out-file={trace}", str(policy), "hook"],
        input=json.dumps(payload | {"hook_event_name": event, "tool_name": tool, "tool_input": arguments}).encode(),
        env={"PATH": os.environ["PATH"], "HOME": str(home), "TOOLPF_STATE": str(home / "state")},
        cwd=project,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return {pattern(name) for name in re.findall(r"^fn=(_[RZ][^'\n]+|main)", trace.read_text("utf-8"), re.MULTILINE)}


def main() -> None:
    policy = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else built()
    symbols = subprocess.check_output(["nm", "--print-size", policy], encoding="utf-8")
    sizes = defaultdict(list)
    for size, symbol in re.findall(r"^\w+ (\w+) [tT] (\S+)$", symbols, re.MULTILINE):
        sizes[pattern(symbol)].append(int(size, 16))
    seen: set[str] = set()
    groups = []
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "app/.git").mkdir(parents=True)
        (home / "app/.git/HEAD").write_text("ref: refs/heads/main\n", "utf-8")
        (home / "app/policy.pf").write_text(POLICY, "utf-8")
        for calls in SORTS:
            names = {name for call in calls for name in functions_run(policy, home, call)} - seen
            seen |= names
            groups.append({name for name in names if sizes[name] and sum(sizes[name]) - max(sizes[name]) <= MOST_BYTES})
    # Valgrind hides the processor's own instructions for SHA, so their function does not run under it.
    groups[0] |= {name for name in sizes if name.startswith("_ZN4sha26sha256")} - seen
    text = "\n".join("".join(f"{name}\n" for name in sorted(group)) for group in groups)
    (ROOT / "build/hot.txt").write_text(HEADER + text, "utf-8")


if __name__ == "__main__":
    main()
