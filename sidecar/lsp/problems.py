"""Check Workspace: every finding of a project among the editor's problems, until it is fixed."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from sidecar.lsp import diagnostics
from sidecar.lsp.analysis import Document, Flag
from sidecar.lsp.buffer import Buffer
from sidecar.lsp.checked_projects import Scan
from sidecar.lsp.projects import AcrossFiles, State
from sidecar.lsp.server import Server
from sidecar.model.errors import DecideError
from sidecar.model.results import Finding
from sidecar.service import editor_files, open_files

POLL_SECONDS = 0.5


class Found(NamedTuple):
    findings: list[Finding]
    notices: list[str]


async def of_project(server: Server, state: State, *, listed: bool = False) -> Found:
    """What the editor would list: for an open file, the findings on its unsaved text."""
    server.checked.list_again(state.root)
    scan = await server.checked.current(state, _open_files(server), afresh=listed)
    across = await asyncio.to_thread(server.projects.check_across_files, state, server.open_texts(state))
    if listed:
        server.checked.listed.add(state.root)
        await publish(server)
    by_path = scan.with_across_files(across)
    for document in list(server.documents.values()):
        if (
            document.file.is_relative_to(state.root)
            and (live := await server.flags.result(document)).state.root == state.root
        ):
            by_path[live.path] = [flag.finding for flag in live.items]
    return Found(
        [one for path in sorted(by_path) for one in by_path[path] if not diagnostics.is_faint(one)], scan.notices
    )


async def keep_current(server: Server) -> None:
    """Scans again when a decision, the branch or a file changes. Saves, and other programs, give us no other sign."""
    shown: tuple[object, ...] = ()
    while True:
        await asyncio.sleep(POLL_SECONDS)
        states = {state.root: state for state in server.projects.watched}
        server.checked.listed = set(filter(server.projects.is_watched, server.checked.listed))
        for root in server.checked.listed & states.keys():
            try:
                await server.checked.current(states[root], _open_files(server))
            except (DecideError, OSError) as error:
                server.checked.listed.discard(root)
                server.warn(f"The findings of {root.name} are no longer listed: {error}")
        now = (_listed(server), _open_files(server))
        if now != shown and (now[0] or server.sent_closed):
            await publish(server)
        shown = now


def closed(server: Server, document: Document) -> None:
    """What is on disk counts again."""
    if server.checked.listed:
        server.sent_closed.pop(server.projects.uri_of(document.file), None)
        server.start(publish(server))


async def publish(server: Server) -> None:
    scans, opened = _listed(server), _open_files(server)
    wanted = await asyncio.to_thread(_of_closed_files, server, scans, set(opened))
    if opened != _open_files(server):
        await publish(server)
        return
    for uri in server.sent_closed.keys() | wanted.keys():
        is_pushed = server.document(uri) and not server.client.pulls_diagnostics
        if wanted.get(uri) != server.sent_closed.get(uri) and not is_pushed:
            server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, wanted.get(uri, [])))
    server.sent_closed = wanted
    await diagnostics.push_each(server, list(server.documents.values()))


def _listed(server: Server) -> list[tuple[Scan, AcrossFiles]]:
    scans = (server.checked.scans[root] for root in server.checked.listed)
    return [(scan, server.projects.across[scan.state.project]) for scan in scans]


def _open_files(server: Server) -> list[Path]:
    return sorted(document.file for document in server.documents.values())


def _of_closed_files(
    server: Server, scans: list[tuple[Scan, AcrossFiles]], opened: set[Path]
) -> dict[str, list[types.Diagnostic]]:
    found = {}
    for scan, across in scans:
        for path, findings in scan.with_across_files(across).items():
            if (file := scan.state.root / path) not in opened:
                flags = [Flag(one, open_files.named(scan.state.snapshot, one.id)) for one in findings]
                buffer = Buffer(_text(scan.state.root, path), server.client.encoding)
                found[server.projects.uri_of(file)] = diagnostics.of_flags(server, scan.state, buffer, flags)
    return found


def _text(root: Path, path: str) -> str:
    """Empty for a file that has gone, as a frozen one may have."""
    with suppress(DecideError, OSError):
        return editor_files.read_source(editor_files.inside(root, path))
    return ""
