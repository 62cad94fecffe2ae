"""Following an agent into other checkouts, so that the audit at the end of its turn covers them.

This runs before every shell command, and nearly always finds nothing new. So it loads little until it does.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from sidecar.repo.checkout import Checkout
from sidecar.service.agents.conversation import Conversation

if TYPE_CHECKING:
    from sidecar.workspace.snapshot import Snapshot


def into_edited(conversation: Conversation, snapshot: Snapshot) -> None:
    if _is_new(conversation, str(snapshot.project.root)):
        from sidecar.service.agents import turns

        turns.enter(conversation, snapshot)


def into_named(conversation: Conversation, paths: Iterable[Path]) -> list[str]:
    """Enter the checkouts with checks that a command names. It may only read, so another agent's is left to that one.

    Those that git can't safely be run in are returned, each once.
    """
    named = dict.fromkeys(filter(None, (Checkout.containing(Path(os.path.realpath(path))) for path in paths)))
    new = [one for one in named if _is_new(conversation, str(one.root)) and conversation.first("named", str(one.root))]
    if not new:
        return []

    from sidecar.relevance import checkpoints, surfaces
    from sidecar.repo import neighbours
    from sidecar.service.agents import turns
    from sidecar.workspace.sidecar import Sidecar

    sidecar = Sidecar(conversation.home, new[0].root)
    entered = [one.folder for one in map(checkpoints.load, conversation.files("checkpoint")) if one]
    in_use = (*entered, *(Path(member.path) for member in sidecar.registry.members() if member.path))
    trusted = {checkout.common_dir for checkout in map(Checkout.containing, in_use) if checkout}
    unsafe = []
    for checkout in new:
        root = str(checkout.root)
        if conversation.another_has("checkpoint", root, turns.began_ns(conversation) or 0):
            continue
        if checkout.common_dir not in trusted:
            if not (checkout.root / ".decisions").is_dir():
                continue
            if not neighbours.has_plain_settings(checkout):
                unsafe += [root] if conversation.first("unsafe", root) else []
                continue
        if surfaces.denying(snapshot := sidecar.project_at(checkout.root).snapshot()):
            turns.enter(conversation, snapshot)
    return unsafe


def _is_new(conversation: Conversation, root: str) -> bool:
    return conversation.knows("turn") and not conversation.knows("checkpoint", root)
