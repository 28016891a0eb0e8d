#!/usr/bin/env python3
"""Rewrites `build/hot.txt`, the functions that a hook runs. Needs Linux and valgrind.

Run it before a release, and when `cargo bench --bench hook` has grown slower.
Usage: benches/order.py [POLICY], where POLICY is a release build that has its symbols.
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
    [READ, write("fn main() {}\n" * 400), write('hash = "a1B2c3D4e5F6g7H8"\n' * 20)],
    [write("password = 'Zr8vK2FAKEm5Qx7Lp3Ty9Bn4'")],
    [shell('cd src && grep -rn "fn main" . | head; A=1 cat "$(ls *.rs)" > /tmp/a'), shell("sed -n 1,9p policy.pf")],
]


def built() -> Path:
    # A change to the profile would change the hashes in the names.
    command = ["cargo", "rustc", "--release", "--bin", "policy", "--target-dir", "target/symbols"]
    subprocess.run([*command, "--", "-Cstrip=none"], cwd=ROOT, check=True)
    return ROOT / "target/symbols/release/policy"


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
    return set(re.findall(r"^fn=(_[RZ][^'\n]+|main)", trace.read_text("utf-8"), re.MULTILINE))


def main() -> None:
    policy = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else built()
    symbols = subprocess.check_output(["nm", "--print-size", policy], encoding="utf-8")
    sizes = defaultdict(list)
    for size, symbol in re.findall(r"^\w+ (\w+) [tT] (\S+)$", symbols, re.MULTILINE):
        sizes[pattern(symbol)].append(int(size, 16))
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "app/.git").mkdir(parents=True)
        (home / "app/.git/HEAD").write_text("ref: refs/heads/main\n", "utf-8")
        (home / "app/policy.pf").write_text(POLICY, "utf-8")
        runs = [{name for call in calls for name in functions_run(policy, home, call)} for calls in SORTS]
    # Valgrind hides the processor's own instructions for SHA, so their function does not run under it.
    runs[0] |= set(re.findall(r"_ZN4sha26sha256\S+", symbols))

    def alone(name: str) -> str:
        """Only its hash tells one copy of a generic function from the others."""
        return re.sub(r"\.\d+$", "", name) + "*" if len(sizes[pattern(name)]) > 1 else pattern(name)

    def is_small(name: str) -> bool:
        return sum(sizes[name]) - max(sizes[name]) <= MOST_BYTES

    runs = [{name for name in run if sizes[pattern(name)]} for run in runs]
    groups = [set(map(alone, run)) for run in runs]
    # Another compiler gives other hashes, and then all the copies will have to do.
    groups += [set(filter(is_small, map(pattern, run))) for run in runs]
    groups = [group.difference(*groups[:at]) for at, group in enumerate(groups)]
    text = "\n".join("".join(f"{name}\n" for name in sorted(group)) for group in groups if group)
    (ROOT / "build/hot.txt").write_text(HEADER + text, "utf-8")


if __name__ == "__main__":
    main()
