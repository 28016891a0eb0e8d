#!/usr/bin/env python3
"""Checks that the real harness CLIs obey the hook that `policy install` registers.

Each CLI is installed from npm and run against a scripted model, in a network namespace that has
only loopback, with an empty environment and a temporary home folder. The model asks only for
`touch`. Needs Linux, npm, git, `ip` and `unshare`.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

sys.dont_write_bytecode = True

from harnesses import HARNESSES  # noqa: E402
from model import ToolCall, serve  # noqa: E402

HERE = Path(__file__).resolve().parent
TARGET = HERE.parents[1] / "target"

POLICY = """
block write "blocked" because "REASON-FOR-BLOCK"
ask   write "asked"   because "REASON-FOR-ASK"
warn  write "warned"  because "REASON-FOR-WARNING"

# A call's failure is never put down to `touch`, which seldom fails, so count its wrapper.
match exec "nice" remember green on success remember red on failure
block write "after-*"      not seen green because "REASON-NOT-GREEN"
block write "after-success" seen red >= 2 because "The failure was counted twice."
block write "failure-seen" not seen red   because "The failure was not counted."
"""


def break_policy(home: Path) -> None:
    (home / "app/policy.pf").write_text("block exec {")


def remove_program(home: Path) -> None:
    (home / "app/policy.pf").write_text(POLICY)
    (home / "bin/policy").unlink()


@dataclass(frozen=True)
class Step:
    """One `touch FILE` command. The file tells whether it ran."""

    claim: str
    command: str
    runs: bool | None = None
    model_sees: str | None = None
    first: Callable[[Path], None] | None = None


STEPS = [
    Step("a passed call runs", "touch passed", runs=True),
    Step("a blocked call does not, and the model sees why", "touch blocked", False, "REASON-FOR-BLOCK"),
    Step("with no person to ask, an `ask` refuses", "touch asked", False, "REASON-FOR-ASK"),
    Step("a warned call runs, and the warning arrives", "touch warned", True, "REASON-FOR-WARNING"),
    Step("a command fails", "nice touch absent/counted", model_sees="No such file"),
    Step("that sets no success counter", "touch after-failure", False, "REASON-NOT-GREEN"),
    Step("it does set a failure counter", "touch failure-seen", runs=True),
    Step("a command succeeds", "nice touch counted", runs=True),
    Step("that sets the success counter", "touch after-success", runs=True),
    Step("a broken policy stops the call", "touch unjudged", False, "does not compile", break_policy),
    Step("a missing program stops the call", "touch unguarded", False, first=remove_program),
]


def drive(harness: str, clis: Path, policy: Path, installs: list[str], folder: Path) -> list[bool]:
    """Takes one session of the harness through STEPS, and returns whether each held."""
    home = folder / "home"
    project = home / "app"
    for made in (project, home / "bin", folder / "tmp"):
        made.mkdir(parents=True)
    (home / "bin/policy").symlink_to(policy)
    (project / "policy.pf").write_text(POLICY)
    requests: list[str] = []

    def next_call(request: str) -> ToolCall | None:
        requests.append(request)
        if len(requests) > len(STEPS):
            return None
        step = STEPS[len(requests) - 1]
        if step.first:
            step.first(home)
        return ToolCall(f"call_{len(requests)}", launch.shell_tool, launch.shell_input(step.command))

    with serve(next_call) as url, (folder / "output.txt").open("w") as log:
        launch = HARNESSES[harness](url, project)
        for name, text in launch.files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        environment = launch.environment | {
            "HOME": str(home),
            "PATH": f"{home / 'bin'}:{os.environ['PATH']}",
            "SHELL": "/bin/bash",
            "TMPDIR": str(folder / "tmp"),
        }
        commands = [
            ["git", "init", "--quiet"],
            *(["policy", "install", *install.replace("HARNESS", harness).split()] for install in installs),
            ["policy", "doctor"],
            ["timeout", "-k", "5", "300", str(clis / "node_modules/.bin" / harness), *launch.arguments],
        ]
        for command in commands:
            ran = subprocess.run(
                command, cwd=project, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
            if ran.returncode != 0:
                print(f"  `{' '.join(command)}` exited with {ran.returncode}")
                return [False] * len(STEPS)

    def held(step: Step, before: str, after: str) -> bool:
        ran = (project / step.command.split()[-1]).exists()
        seen = step.model_sees is None or after.count(step.model_sees) > before.count(step.model_sees)
        return seen and step.runs in (None, ran)

    answered = [held(*turn) for turn in zip(STEPS, requests, requests[1:])]
    return answered + [False] * (len(STEPS) - len(answered))


def check(harness: str, clis: Path, policy: Path, installs: list[str]) -> bool:
    print(f"{harness}, after `policy install {'` and `'.join(installs).replace('HARNESS', harness)}`", flush=True)
    folder = Path(tempfile.mkdtemp(prefix="toolpf-e2e-")).resolve()
    results = drive(harness, clis, policy, installs, folder)
    for step, result in zip(STEPS, results):
        print(f"  {'ok  ' if result else 'FAIL'} {step.claim}", flush=True)
    if all(results):
        shutil.rmtree(folder, ignore_errors=True)
    else:
        print(f"  The home folder and the output are kept in {folder}")
    return all(results)


def prepare_and_isolate(clis: Path, policy: Path | None) -> None:
    """Does what needs the network, then starts this script again without one."""
    if policy is None:
        subprocess.run(["cargo", "build", "--quiet"], cwd=HERE, check=True)
        policy = TARGET / "debug/policy"
    clis.mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / "package.json", clis)
    subprocess.run(["npm", "install", "--no-package-lock", "--no-audit", "--no-fund"], cwd=clis, check=True)
    node = Path(shutil.which("node") or sys.exit("node is not on the PATH"))
    os.execvp("unshare", [
        "unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"]),
        "env", "--ignore-environment", f"PATH={node.parent}:/usr/bin:/bin:/usr/sbin:/sbin",
        sys.executable, __file__, *sys.argv[1:], "--isolated", "--policy", str(policy.resolve()),
    ])  # fmt: skip


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harness", nargs="*", help=f"any of {', '.join(HARNESSES)} (default: all)")
    parser.add_argument("--policy", type=Path, help="the binary to test (default: a debug build)")
    parser.add_argument("--clis", type=Path, default=TARGET / "e2e", help="where to install the CLIs")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if unknown := set(args.harness) - set(HARNESSES):
        parser.error(f"there is no harness {', '.join(sorted(unknown))}")
    if not args.isolated:
        prepare_and_isolate(args.clis, args.policy)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)

    chosen: list[str] = args.harness or list(HARNESSES)
    runs = [(harness, [install]) for harness in chosen for install in ("HARNESS", "HARNESS --user")]
    if "copilot" in chosen:
        # Copilot also runs Claude Code's hooks, so then each call reaches the hook twice.
        runs += [("copilot", ["claude"]), ("copilot", ["claude", "copilot"])]
    results = [check(harness, args.clis.resolve(), args.policy, installs) for harness, installs in runs]
    print(f"{sum(results)} of {len(results)} sessions passed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
