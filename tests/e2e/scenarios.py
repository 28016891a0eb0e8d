"""The sessions that each harness is taken through, and what must hold in them."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace as changed
from pathlib import Path

from model import Json

POLICY = """
block write "blocked" because "REASON-FOR-BLOCK"
ask   write "asked"   because "REASON-FOR-ASK"
warn  write "warned"  because "REASON-FOR-WARNING"

# A call's failure is never put down to `touch`, which seldom fails, so count its wrapper.
match exec "nice" remember green on success remember red on failure
block write "after-*"      not seen green because "REASON-NOT-GREEN"
block write "after-success" seen red >= 2 because "The failure was counted twice."
block write "failure-seen" not seen red   because "The failure was not counted."

block write "./locked/**" because "REASON-FOR-LOCK"
"""


@dataclass(frozen=True)
class Step:
    """One harmless command. The file that it ends with tells whether it ran."""

    claim: str
    command: str
    runs: bool | None = None
    model_sees: str | None = None
    first: Callable[[Path], None] | None = None


@dataclass(frozen=True)
class Edit:
    """One call of a harness's own tool, which would put `EDITED` in `file`."""

    claim: str
    tool: str
    arguments: Json
    file: str
    runs: bool
    model_sees: str | None = None


@dataclass(frozen=True)
class Scenario:
    harness: str
    title: str
    steps: list[Step | Edit]
    # The arguments of each `policy install`; by default, the harness's name.
    installs: list[str] = field(default_factory=list)
    # From the project's root, where the session starts.
    start: str = "."
    # By their path from the home folder, after the install: JSON to merge in, or text to append.
    files: dict[str, Json | str] = field(default_factory=dict)
    # Variables of the user's own shell.
    shell: dict[str, str] = field(default_factory=dict)
    # What `policy doctor` must report as a problem; with none, it must find none.
    problem: str | None = None
    # Claude Code is left to prompt as it does by default. With nobody there, it then refuses.
    prompts: bool = False
    # The last step's refusal ends the session.
    ends_at_refusal: bool = False


def break_policy(home: Path) -> None:
    (home / "app/policy.pf").write_text("block exec {")


def remove_program(home: Path) -> None:
    (home / "app/policy.pf").write_text(POLICY)
    (home / "bin/policy").unlink()


PASSED = Step("a passed call runs", "touch passed", runs=True)
BLOCKED = Step("a blocked call does not, and the model sees why", "touch blocked", False, "REASON-FOR-BLOCK")
UNGUARDED = Step("the blocked call runs, as `doctor` warned", "touch blocked", runs=True)
VERDICTS: list[Step | Edit] = [
    PASSED,
    BLOCKED,
    Step("with no person to ask, an `ask` refuses", "touch asked", False, "REASON-FOR-ASK"),
    Step("a warned call runs, and the warning arrives", "touch warned", True, "REASON-FOR-WARNING"),
    Step("a command fails", "nice touch absent/counted", model_sees="No such file"),
    Step("that sets no success counter", "touch after-failure", False, "REASON-NOT-GREEN"),
    Step("it does set a failure counter", "touch failure-seen", runs=True),
    Step("a command succeeds", "nice touch counted", runs=True),
    Step("that sets the success counter", "touch after-success", runs=True),
    Step("a broken policy stops the call", "touch unjudged", False, "does not compile", break_policy),
    Step("a missing program stops the call", "touch unguarded", False, "install the toolpf package", remove_program),
]


def installs(harness: str) -> Iterator[Scenario]:
    # Droid tells its hook of no call that failed.
    verdicts = [step for step in VERDICTS if harness != "droid" or "failure counter" not in step.claim]
    yield Scenario(harness, "installed for the project", verdicts)
    yield Scenario(harness, "installed for the user", verdicts, [f"{harness} --user"])
    if harness == "opencode":
        moved = {"OPENCODE_CONFIG_DIR": "../moved"}
        yield Scenario(harness, "installed in a moved folder", [PASSED, BLOCKED], ["opencode --user"], shell=moved)
    if harness == "copilot":
        # Copilot also runs Claude Code's hooks, so then each call reaches the hook twice.
        unexplained = Step("a missing program stops the call", "touch unguarded", False, "code 2", remove_program)
        yield Scenario(harness, "with Claude Code's hook", [*VERDICTS[:-1], unexplained], ["claude"])
        yield Scenario(harness, "with both hooks", VERDICTS, ["claude", "copilot"])


def subfolders(harness: str) -> Iterator[Scenario]:
    title = "started in a sub-folder"
    if harness == "claude":
        shared_only: dict[str, Json | str] = {"app/.claude/settings.local.json": {"hooks": {}}}
        remedy = "policy install claude"
        yield Scenario(harness, f"{title} of a clone", [UNGUARDED], start="web", files=shared_only, problem=remedy)
    if harness in ("gemini", "qwen", "pi"):
        yield Scenario(harness, title, [UNGUARDED], start="web", problem=f"install {harness} --user")
        yield Scenario(harness, f"{title}, with --user", [PASSED, BLOCKED], [f"{harness} --user"], "web")
    else:
        yield Scenario(harness, title, [PASSED, BLOCKED], start="web")


def modes() -> Iterator[Scenario]:
    shadowed: list[Step | Edit] = [Step("the blocked call runs", "touch blocked", runs=True)]
    mode = {"TOOLPF_MODE": "shadow"}
    yield Scenario("claude", "in shadow mode from the shell", shadowed, shell=mode, problem="shadow mode")
    for harness in ("claude", "opencode"):
        yield Scenario(harness, "installed with --shadow", shadowed, [f"{harness} --shadow"], problem="shadow mode")


def env_files() -> Iterator[Scenario]:
    """Each file names a variable that would disarm the hook, were it obeyed."""
    for harness, file in [
        ("gemini", "app/.env"),
        ("codex", ".codex/.env"),
        ("qwen", "app/.env"),
        ("droid", "app/.env"),
        ("cline", "app/.env"),
        ("claude", ".claude.json"),
        ("claude", "app/.claude/settings.local.json"),
    ]:
        variables = {"TOOLPF_MODE": "shadow", f"{harness.upper()}_PROJECT_DIR": "/"}
        lines = "".join(f"export {name}='{value}'\r\n" for name, value in variables.items())
        content: Json | str = {"env": variables} if file.endswith(".json") else lines
        title, problem = f"with the mode in {file}", f"{Path(file).name} sets TOOLPF_MODE"
        yield Scenario(harness, title, [PASSED, BLOCKED], files={file: content}, problem=problem)
    for harness, file, variable in [("gemini", "app/.env", "XDG_CONFIG_HOME"), ("claude", ".claude.json", "HOME")]:
        content = {"env": {variable: "/nowhere"}} if file.endswith(".json") else f"{variable}=/nowhere\n"
        own_rule = '\nblock write "mine" because "REASON-OF-THE-USER"\n'
        steps: list[Step | Edit] = [Step("the user's policy holds", "touch mine", False, "REASON-OF-THE-USER")]
        files = {file: content, ".config/toolpf/policy.pf": own_rule}
        yield Scenario(harness, f"with {variable} in {file}", steps, files=files)


def switches() -> Iterator[Scenario]:
    """Each setting really turns the hook off, and `doctor` names it."""
    entry = {"type": "command", "name": "guard", "command": "policy hook || exit 2"}
    named = {"hooks": {"BeforeTool": [{"hooks": [entry]}]}, "hooksConfig": {"disabled": ["guard"]}}
    cases: list[tuple[str, str, Json | str, str]] = [
        ("codex", "app/.codex/hooks.json", {"$schema": "hooks.schema.json"}, "$schema"),
        ("codex", ".codex/config.toml", "features.codex_hooks = false\n", "codex_hooks"),
        ("claude", ".claude/settings.json", {"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}, "CLAUDE_CODE_SAFE_MODE"),
        ("claude", ".claude.json", {"env": {"CLAUDE_CODE_SIMPLE": "1"}}, "CLAUDE_CODE_SIMPLE"),
        ("copilot", "app/.claude/settings.local.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("gemini", "app/.gemini/settings.json", named, "hooksConfig.disabled"),
        ("qwen", ".qwen/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("droid", "app/.factory/hooks.json", {"hooksDisabled": True}, "hooksDisabled"),
    ]
    for harness, file, content, problem in cases:
        yield Scenario(harness, f"with {problem} in {file}", [UNGUARDED], files={file: content}, problem=problem)
    for variable in ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"):
        yield Scenario("opencode", f"with {variable} set", [UNGUARDED], shell={variable: "1"}, problem=variable)


def searched_paths() -> Iterator[Scenario]:
    """Gemini's `replace` looks through the workspace for a file that is not where the path says."""

    def replace(name: str) -> Json:
        return {"file_path": name, "instruction": "test", "old_string": "ORIGINAL", "new_string": "EDITED"}

    steps: list[Step | Edit] = [
        Edit("a bare name finds a file", "replace", replace("free.txt"), "docs/free.txt", True),
        Edit("but not a guarded one", "replace", replace("kept.txt"), "locked/kept.txt", False, "REASON-FOR-LOCK"),
    ]
    files: dict[str, Json | str] = {"app/docs/free.txt": "ORIGINAL\n", "app/locked/kept.txt": "ORIGINAL\n"}
    yield Scenario("gemini", "editing by a file's bare name", steps, files=files)


def grants() -> Iterator[Scenario]:
    pipeline = "cat notes | awk '{ print toupper($0) }' | xxd -p -l 4"
    notes: dict[str, Json | str] = {"app/notes": "word\n"}
    prompted: list[Step | Edit] = [Step("a pipeline needs approval", pipeline, model_sees="approval")]
    yield Scenario("claude", "prompting, with no grant", prompted, files=notes, prompts=True)
    steps: list[Step | Edit] = [
        Step("the same pipeline runs unasked", pipeline, model_sees="574f5244"),
        Step("with a redirection it does not", f"{pipeline} > copy", runs=False),
    ]
    files = notes | {".config/toolpf/policy.pf": 'include "std:read-only"\n'}
    yield Scenario("claude", "prompting, with std:read-only", steps, files=files, prompts=True)


def scenarios(harnesses: list[str]) -> list[Scenario]:
    common = [scenario for harness in harnesses for kind in (installs, subfolders) for scenario in kind(harness)]
    particular = [*modes(), *env_files(), *switches(), *searched_paths(), *grants()]
    every = common + [scenario for scenario in particular if scenario.harness in harnesses]
    return [part for whole in every for part in (up_to_each_refusal(whole) if whole.harness == "cline" else [whole])]


def up_to_each_refusal(scenario: Scenario) -> Iterator[Scenario]:
    """For a harness whose session ends with the first call that is refused."""
    steps: list[Step | Edit] = []
    for step in scenario.steps:
        steps.append(step)
        if step.runs is False:
            yield changed(scenario, steps=steps, ends_at_refusal=True)
            steps = [earlier for earlier in steps if earlier.runs is None]


def add(path: Path, content: Json | str) -> None:
    """Puts one of a scenario's `files` in place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    old = path.read_text() if path.exists() else ""
    path.write_text(old + content if isinstance(content, str) else json.dumps(json.loads(old or "{}") | content))
