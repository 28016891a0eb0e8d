"""How to start each real CLI with no account, talking to the scripted model."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from model import Json

KEY = "not-a-key"


@dataclass(frozen=True)
class Launch:
    arguments: list[str]
    environment: dict[str, str]
    shell_tool: str
    shell_input: Callable[[str], Json] = lambda command: {"command": command, "description": "test"}
    # Texts by their path from the home folder.
    files: dict[str, str] = field(default_factory=dict)


def claude(url: str, _project: Path) -> Launch:
    return Launch(
        arguments=["-p", "go", "--permission-mode", "default", "--allowedTools", "Bash"],
        environment={
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        },
        shell_tool="Bash",
    )


def codex(url: str, project: Path) -> Launch:
    config = f"""
model = "gpt-5.5"
model_provider = "scripted"
model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1", env_key = "KEY", wire_api = "responses" }}
projects.{json.dumps(str(project))}.trust_level = "trusted"
"""
    return Launch(
        # A person would trust the hook with `/hooks`.
        arguments=["exec", "-s", "danger-full-access", "--dangerously-bypass-hook-trust", "go"],
        environment={"KEY": KEY},
        shell_tool="exec_command",
        shell_input=lambda command: {"cmd": command},
        files={".codex/config.toml": config},
    )


def gemini(url: str, _project: Path) -> Launch:
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    return Launch(
        arguments=["-p", "go", "-m", "gemini-2.5-pro", "--approval-mode", "yolo"],
        environment={
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        },
        shell_tool="run_shell_command",
        files={".gemini/settings.json": json.dumps(settings)},
    )


def copilot(url: str, project: Path) -> Launch:
    return Launch(
        arguments=["-p", "go", "--allow-all-tools"],
        environment={
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_OFFLINE": "true",
        },
        shell_tool="bash",
        files={".copilot/config.json": json.dumps({"trustedFolders": [str(project)]})},
    )


def opencode(url: str, _project: Path) -> Launch:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
        "models": {"model": {}},
    }
    config = {"model": "scripted/model", "provider": {"scripted": provider}}
    switches = ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS"]
    return Launch(
        arguments=["run", "go"],
        environment={f"OPENCODE_DISABLE_{name}": "1" for name in switches} | {"npm_config_offline": "true"},
        shell_tool="bash",
        files={".config/opencode/opencode.json": json.dumps(config)},
    )


HARNESSES: dict[str, Callable[[str, Path], Launch]] = {
    launch.__name__: launch for launch in (claude, codex, gemini, copilot, opencode)
}
