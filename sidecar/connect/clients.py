"""Where each agent keeps its configuration, and what it expects to find there."""

import os
import sys
from pathlib import Path
from typing import Any

from msgspec import field

from sidecar.disk import programs
from sidecar.model.records import Value

_SECONDS = 30

# A committed command must succeed where we aren't installed, since Copilot and Gemini deny an edit when a hook fails.
# These mean the same to sh and to PowerShell, and to cmd their ends are arguments, which the hook ignores.
_NEVER_FAILS = "{}; exit 0"
_NEVER_COMPLAINS = "exec 2>/dev/null; {}; exit 0"


class Hooks(Value, frozen=True):
    user: Path
    shared: str
    """The file that lists them: the user's own, and a repository's."""
    events: dict[str, str]
    """With their matchers."""
    grouped: bool
    """An event lists groups of hooks, as in Claude Code, rather than hooks."""
    entry: dict[str, Any] = field(default_factory=lambda: {"type": "command", "timeout": _SECONDS})
    """What a hook needs besides its command."""
    user_command: str = "{}"
    shared_command: str = _NEVER_FAILS
    powershell: bool = True
    """PowerShell runs the command on Windows."""


class Client(Value, frozen=True):
    name: str
    user: Path
    shared: str = ""
    """The file that lists MCP servers: the user's own, and a repository's."""
    former: Path | None = None
    """Another place for the user's file, in other versions of the client."""
    prefers: str = ""
    """Another client, whose file in a repository it reads instead of its own if there is one."""
    hooks: Hooks | None = None
    servers_key: str = "mcpServers"
    server: dict[str, Any] = field(default_factory=dict)
    """What its entry for a server needs besides the command."""
    program: str = ""
    traces: tuple[Path, ...] = ()
    """It is installed if its program is on PATH, or one of these exists."""
    knows_workspace: bool = True
    shared_by_default: bool = False
    """It is started from a shell, so a bare command name works."""
    next_step: str = ""
    """What only the user may do."""

    @property
    def is_installed(self) -> bool:
        return bool(self.program and programs.find(self.program)) or any(map(os.path.exists, self.traces))


NAMES = ("claude-code", "codex", "copilot", "gemini", "vscode", "cursor", "windsurf", "antigravity", "claude-desktop")


def clients() -> dict[str, Client]:
    home, applications = Path.home(), _applications()
    claude = _folder("CLAUDE_CONFIG_DIR", home / ".claude")
    codex = _folder("CODEX_HOME", home / ".codex")
    copilot = _folder("COPILOT_HOME", home / ".copilot")
    gemini = _folder("GEMINI_CLI_HOME", home) / ".gemini"
    windsurf = _current((applications if sys.platform == "win32" else home / ".config") / "devin", ".codeium/windsurf")
    antigravity = _current(home / ".gemini/config", ".gemini/antigravity")
    github_hooks = Hooks(  # Copilot CLI and VS Code read the same files
        copilot / "hooks/decision-sidecar.json",
        ".github/hooks/decision-sidecar.json",
        _events("Edit|Write|exit_plan_mode|Bash|" + _tools("decision-sidecar-")),
        grouped=False,
        user_command=_NEVER_FAILS,
    )
    known = (
        Client(
            "Claude Code",
            _folder("CLAUDE_CONFIG_DIR", home) / ".claude.json",
            ".mcp.json",
            hooks=Hooks(
                claude / "settings.json",
                ".claude/settings.json",
                _events(
                    "Edit|Write|MultiEdit|NotebookEdit|ExitPlanMode|Bash|PowerShell|"
                    + _tools("mcp__decision-sidecar__")
                ),
                grouped=True,
                powershell=False,
            ),
            server={"type": "stdio"},
            program="claude",
            traces=(claude,),
            shared_by_default=True,
        ),
        Client(
            "Codex",
            codex / "config.toml",
            ".codex/config.toml",
            hooks=Hooks(
                codex / "hooks.json",
                ".codex/hooks.json",
                _events("apply_patch|update_plan|Bash|" + _tools("mcp__decision_sidecar__")),
                grouped=True,
            ),
            servers_key="mcp_servers",
            server={"env_vars": ["DECIDE_HOME"]},  # it passes on only what is named
            program="codex",
            traces=(codex,),
            next_step="Codex skips hooks until you approve them: start it and run /hooks.",
        ),
        Client(
            "Copilot CLI",
            copilot / "mcp-config.json",
            ".github/mcp.json",
            prefers="claude-code",
            hooks=github_hooks,
            server={"type": "stdio", "args": [], "tools": ["*"]},
            program="copilot",
            traces=(copilot / "config.json",),
        ),
        Client(
            "Gemini CLI",
            gemini / "settings.json",
            ".gemini/settings.json",
            hooks=Hooks(
                gemini / "settings.json",
                ".gemini/settings.json",
                {
                    "SessionStart": "",
                    "BeforeAgent": "",
                    "BeforeTool": "^(write_file|replace|exit_plan_mode|run_shell_command|"
                    + _tools("mcp_decision-sidecar_")
                    + ")$",
                    "AfterTool": "^(write_file|replace)$",
                    "AfterAgent": "",
                },
                grouped=True,
                entry={"type": "command", "timeout": _SECONDS * 1000},
                user_command=_NEVER_FAILS,
                shared_command=_NEVER_COMPLAINS,  # it shows the user whatever the shell says
            ),
            program="gemini",
            traces=(gemini / "settings.json",),
        ),
        Client(
            "VS Code",
            applications / "Code/User/mcp.json",
            ".vscode/mcp.json",
            hooks=github_hooks,
            servers_key="servers",
            server={"type": "stdio", "cwd": "${workspaceFolder}"},
            traces=(applications / "Code",),  # Cursor can install a `code` too
        ),
        Client(
            "Cursor",
            home / ".cursor/mcp.json",
            ".cursor/mcp.json",
            hooks=Hooks(
                home / ".cursor/hooks.json",
                ".cursor/hooks.json",
                {
                    "sessionStart": "",
                    "beforeSubmitPrompt": "",
                    "preToolUse": "Write|Delete|Shell|" + _tools("MCP:"),
                    "postToolUse": "",
                    "stop": "",
                },
                grouped=False,
                entry={"timeout": _SECONDS},
                shared_command="{}",  # it passes over a hook that fails, but may not over one that answers nothing
            ),
            server={"type": "stdio", "env": {"DECIDE_PROJECT": "${workspaceFolder}"}},
            program="cursor",
            traces=(home / ".cursor",),
        ),
        Client(
            "Windsurf",
            windsurf[0] / "mcp_config.json",
            ".devin/mcp_config.json",
            former=windsurf[1] / "mcp_config.json",
            program="windsurf",
            traces=windsurf,
            knows_workspace=False,
        ),
        Client(
            "Antigravity",
            antigravity[0] / "mcp_config.json",
            ".agents/mcp_config.json",
            former=antigravity[1] / "mcp_config.json",
            program="antigravity",
            traces=antigravity,
            knows_workspace=False,
        ),
        Client(
            "Claude Desktop",
            applications / "Claude/claude_desktop_config.json",
            traces=(applications / "Claude",),
            knows_workspace=False,
        ),
    )
    return dict(zip(NAMES, known, strict=True))


def _tools(prefix: str) -> str:
    """Those of our tools that can weaken a check, as a client names them."""
    names = (
        "add_decision",
        "record_decision",
        "update_decision",
        "delete_decision",
        "add_node",
        "update_node",
        "pivot",
    )
    return "|".join(prefix + name for name in names)


def _events(tools: str) -> dict[str, str]:
    """Claude Code's names, which others have taken up."""
    return {"SessionStart": "", "UserPromptSubmit": "", "PreToolUse": tools, "Stop": ""}


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default)


def _current(newer: Path, older_in_home: str) -> tuple[Path, Path]:
    """Of a client's two folders, the one in use and then the other."""
    older = Path.home() / older_in_home
    return (older, newer) if older.is_dir() and not newer.is_dir() else (newer, older)


def _applications() -> Path:
    """The folder in which desktop applications keep their settings."""
    variable, default = {
        "darwin": ("", "Library/Application Support"),
        "win32": ("APPDATA", "AppData/Roaming"),
    }.get(sys.platform, ("XDG_CONFIG_HOME", ".config"))
    return _folder(variable, Path.home() / default)
