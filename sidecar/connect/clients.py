"""Where each agent keeps its configuration, and what it expects to find there."""

import os
import sys
from pathlib import Path

from msgspec import field

from sidecar.model.records import Value
from sidecar.present.shapes import Json


class Client(Value, frozen=True):
    name: str
    user: tuple[Path, ...]
    """The user's own files: the one that lists MCP servers, then any that lists hooks."""
    shared: tuple[str, ...] = ()
    """The same in a repository."""
    servers_key: str = "mcpServers"
    server: Json = field(default_factory=dict)
    """What its entry for a server needs besides the command."""
    hooks: dict[str, str] = field(default_factory=dict)
    """Events, with their matchers."""
    grouped_hooks: bool = False
    """An event lists groups of hooks, as in Claude Code, rather than hooks."""
    knows_workspace: bool = True
    shared_by_default: bool = False
    """It is started from a shell, so a bare command name works."""


NAMES = ("claude-code", "claude-desktop", "cursor", "vscode", "windsurf", "antigravity", "codex")


def clients() -> dict[str, Client]:
    home, applications = Path.home(), _applications()
    claude = os.environ.get("CLAUDE_CONFIG_DIR")
    antigravity, older = home / ".gemini/config", home / ".gemini/antigravity"
    known = (
        Client(
            "Claude Code",
            (Path(claude or home, ".claude.json"), Path(claude or home / ".claude", "settings.json")),
            (".mcp.json", ".claude/settings.json"),
            server={"type": "stdio"},
            hooks={
                "SessionStart": "",
                "UserPromptSubmit": "",
                "PreToolUse": "Edit|Write|MultiEdit|NotebookEdit",
                "Stop": "",
            },
            grouped_hooks=True,
            shared_by_default=True,
        ),
        Client("Claude Desktop", (applications / "Claude/claude_desktop_config.json",), knows_workspace=False),
        Client(
            "Cursor",
            (home / ".cursor/mcp.json", home / ".cursor/hooks.json"),
            (".cursor/mcp.json", ".cursor/hooks.json"),
            server={"type": "stdio", "env": {"DECIDE_PROJECT": "${workspaceFolder}"}},
            hooks={"sessionStart": "", "beforeSubmitPrompt": "", "preToolUse": "Write|Delete", "stop": ""},
        ),
        Client(
            "VS Code",
            (applications / "Code/User/mcp.json",),
            (".vscode/mcp.json",),
            servers_key="servers",
            server={"type": "stdio", "cwd": "${workspaceFolder}"},
        ),
        Client("Windsurf", (home / ".codeium/windsurf/mcp_config.json",), knows_workspace=False),
        Client(
            "Antigravity",
            ((older if older.is_dir() and not antigravity.is_dir() else antigravity) / "mcp_config.json",),
            (".agents/mcp_config.json",),
            knows_workspace=False,
        ),
        Client(
            "Codex",
            (Path(os.environ.get("CODEX_HOME") or home / ".codex", "config.toml"),),
            (".codex/config.toml",),
            servers_key="mcp_servers",
        ),
    )
    return dict(zip(NAMES, known, strict=True))


def _applications() -> Path:
    """The folder in which desktop applications keep their settings."""
    variable, default = {
        "darwin": ("", "Library/Application Support"),
        "win32": ("APPDATA", "AppData/Roaming"),
    }.get(sys.platform, ("XDG_CONFIG_HOME", ".config"))
    return Path(os.environ.get(variable) or Path.home() / default)
