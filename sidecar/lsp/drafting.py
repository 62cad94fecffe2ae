"""Recording a decision from an editor that has no input boxes: it opens a draft, and saving the draft records it."""

import asyncio
import os
import time
import tomllib
from pathlib import Path
from typing import Any

from sidecar.lsp.server import Server
from sidecar.model.errors import DecideError, InvalidError
from sidecar.present.shapes import Json
from sidecar.service import Project, editor_files

POLL_SECONDS = 0.2
ABANDONED_AFTER_SECONDS = 8 * 3600
_HEAD = """# Save to record this decision. While `decision` is empty, nothing is recorded.
# Saving again updates it, but its id comes from the first `scope`.
"""
_BLANK = {
    "decision": "",
    "rationale": "",
    "constraints": [],
    "alternatives": [],
    "scope": "",
    "files": [],
    "supersedes": [],
}
_TAIL = """# force = true  # record it although it resembles another

# To flag code that breaks it (kind: import, pattern, regex, require or frozen):
# [[checks]]
# kind = "import"
# match = "requests"
"""


async def start(server: Server, project: Project, fields: Json) -> None:
    file = project.cache / "drafts" / f"decision-{os.urandom(4).hex()}.toml"
    await asyncio.to_thread(_write, file, fields)
    server.start(_follow(server, project, file, editor_files.signature(file)))
    await server.show(file.as_uri())


def _write(file: Path, fields: Json) -> None:
    import tomlkit

    editor_files.write(file, _HEAD + tomlkit.dumps(_BLANK | fields) + _TAIL)


async def _follow(server: Server, project: Project, file: Path, seen: object) -> None:
    """Watches the disk, since the editor may not send us files of the draft's type."""
    recorded, saved_at = "", time.monotonic()
    while time.monotonic() - saved_at < ABANDONED_AFTER_SECONDS:
        await asyncio.sleep(POLL_SECONDS)
        if (now := editor_files.signature(file)) and now != seen:
            seen, saved_at = now, time.monotonic()
            try:
                recorded = await _record(server, project, _read(file), recorded)
            except (DecideError, OSError) as error:
                server.warn(f"Not recorded: {error}")


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(editor_files.read_draft(file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidError(f"the draft is not valid TOML. {error}.") from None


async def _record(server: Server, project: Project, fields: dict[str, Any], recorded: str) -> str:
    """Returns the change_id of the decision that the draft has made so far, if any."""
    if not fields.get("decision"):
        return recorded
    if recorded:
        changes = {name: value for name, value in fields.items() if name not in ("force", "global")}
        reply = await server.worker.call("update", project, {"checks": [], **changes, "id": recorded})
    else:
        reply = await server.worker.call("add", project, fields)
    if not (decision := reply["decision"]):
        similar = "; ".join(f"{other['id']} ({other['decision']})" for other in reply["similar"])
        server.warn(f"Not recorded, as it resembles {similar}. Set `supersedes` or `force`, and save again.")
        return ""
    server.say(" ".join([f"{'Updated' if recorded else 'Recorded'} {decision['id']}.", *reply.get("notices", ())]))
    return str(decision["change_id"])
