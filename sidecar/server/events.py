"""`/events`. Each subscriber reads the log at its own pace, so a slow one needs no buffer and holds nobody up."""

import asyncio
from contextlib import suppress

import msgspec
from anyio import create_task_group, move_on_after, to_thread
from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect

from sidecar.model import clock
from sidecar.model.errors import DecideError
from sidecar.present import frame_json
from sidecar.server.access import Access
from sidecar.server.guard import failure
from sidecar.service import EVERY, GLOBAL
from sidecar.service.team import CURSOR_HEADER
from sidecar.service.team.feed import Feed
from sidecar.service.team.workspaces import Team

CHECK_SECONDS = 2
"""How often heads are compared, for commits that nobody announced, and an idle subscriber's token is looked up."""


class Subscriber:
    def __init__(self, wanted: frozenset[str]) -> None:
        self.wanted = wanted
        """Empty for every workspace."""
        self.behind: set[str] = set()
        self.woken = asyncio.Event()

    def tell(self, workspace: str) -> None:
        if not self.wanted or workspace in self.wanted:
            self.behind.add(workspace)
            self.woken.set()


class Events:
    def __init__(self, team: Team) -> None:
        self._team = team
        self._heads: dict[str, str] = {}
        self.subscribers: set[Subscriber] = set()

    def tell(self, workspace: str) -> None:
        for subscriber in self.subscribers:
            subscriber.tell(workspace)

    async def compare_heads(self) -> None:
        if self.subscribers:
            before, self._heads = self._heads, await asyncio.to_thread(self._team.shared.heads)
            for workspace, _ in self._heads.items() - before.items():
                self.tell(workspace)

    async def serve(self, socket: WebSocket) -> None:
        access = Access.of(socket)
        try:
            reference = access.reference(socket.query_params.get("workspace", "")) or EVERY
        except DecideError as error:
            return await socket.send_denial_response(failure(error))
        subscriber = Subscriber(access.allowed if reference == EVERY else frozenset([reference]))
        self.subscribers.add(subscriber)
        try:
            await self._stream(socket, access, subscriber)
        finally:
            self.subscribers.remove(subscriber)
        return None

    async def _stream(self, socket: WebSocket, access: Access, subscriber: Subscriber) -> None:
        since = socket.query_params.get("since", "")

        def open_feed() -> tuple[list[str], Feed]:
            names = sorted(subscriber.wanted) or [*access.sidecar.names(), GLOBAL]
            return names, Feed(access.sidecar, names, since, single=len(subscriber.wanted) == 1)

        try:
            names, feed = await to_thread.run_sync(open_feed)
        except DecideError as error:
            return await socket.send_denial_response(failure(error))
        for name in names if since else ():
            subscriber.tell(name)
        await socket.accept(headers=[(CURSOR_HEADER.lower().encode(), feed.cursor().encode())])
        async with create_task_group() as tasks:
            tasks.start_soon(self._send, socket, access, subscriber, feed)
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass
            tasks.cancel_scope.cancel()
        return None

    async def _send(self, socket: WebSocket, access: Access, subscriber: Subscriber, feed: Feed) -> None:
        with suppress(WebSocketDisconnect):
            try:
                while await self._send_round(socket, access, subscriber, feed):
                    pass
                await socket.close(status.WS_1008_POLICY_VIOLATION, "The token was revoked.")
            except DecideError:
                await socket.close(status.WS_1013_TRY_AGAIN_LATER, "The store can't be read just now.")

    async def _send_round(self, socket: WebSocket, access: Access, subscriber: Subscriber, feed: Feed) -> bool:
        """Wait for writes and send them. False once the token no longer stands."""
        with move_on_after(CHECK_SECONDS):
            await subscriber.woken.wait()
        subscriber.woken.clear()
        began, workspaces = clock.now(), sorted(subscriber.behind)
        subscriber.behind.clear()
        for workspace in workspaces:
            while (frames := await to_thread.run_sync(feed.read, workspace)) is not None:
                if not await self._stands(access):
                    return False
                for frame in frames:
                    await socket.send_text(msgspec.json.encode(frame_json.frame(frame)).decode())
        feed.caught_up_to = began
        return await self._stands(access)

    async def _stands(self, access: Access) -> bool:
        return await asyncio.to_thread(self._team.tokens.stands, access.token)
