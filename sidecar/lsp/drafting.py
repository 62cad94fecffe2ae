"""Recording a decision from an editor that has no input boxes: it opens a draft, and saving the draft records it."""

import asyncio
import os
import time
import tomllib
from collections.abc import Sequence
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


async def start(server: Server, project: Project, fields: Json, offered: Sequence[Json] = ()) -> None:
    """`offered` are the checks of the decision that it replaces."""
    file = project.cache / "drafts" / f"decision-{os.urandom(4).hex()}.toml"
    await asyncio.to_thread(_write, file, fields, offered)
    server.start(_follow(server, project, file, editor_files.signature(file)))
    await server.show(file.as_uri())


def _write(file: Path, fields: Json, offered: Sequence[Json]) -> None:
    import tomlkit

    def commented(checks: Sequence[Json]) -> str:
        return "".join(f"# {line}\n" for line in tomlkit.dumps({"checks": list(checks)}).split("\n") if line)

    head = tomlkit.dumps({name: value for name, value in (_BLANK | fields).items() if name != "checks"})
    if fields.get("checks"):
        checks = tomlkit.dumps({"checks": fields["checks"]})
    elif offered:
        checks = "# These checks end with the decision that this replaces. Uncomment them to keep them:\n"
        checks += commented(offered)
    else:
        checks = "# To flag code that breaks it (`decide checks kinds` lists the kinds):\n"
        checks += commented([{"kind": "import", "match": "requests"}])
    editor_files.write(file, f"{_HEAD}{head}# force = true  # record it although it resembles another\n\n{checks}")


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
    derived = any(check["derived"] for check in reply.get("checks", ()))
    server.say(reply["summary"] + f" To confirm, run `decide checks confirm {decision['id']}`." * derived)
    return str(decision["change_id"])
