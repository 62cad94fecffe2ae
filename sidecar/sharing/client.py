"""A team server as its client sees it. A token goes only to the URL that it was stored for."""

import os
from collections.abc import Iterable, Mapping
from ipaddress import ip_address
from typing import Self, TypeVar
from urllib.parse import quote, urlsplit

import httpx2
import msgspec

from sidecar.disk import credentials
from sidecar.disk.home import Home
from sidecar.model.errors import DecideError, InvalidError, NotFoundError, RefusedError, UnavailableError
from sidecar.sharing.wire import PIN_HEADER, STATUSES, Identity, Page, Push, Receipt

T = TypeVar("T")
TOKEN_VARIABLE = "DECIDE_TOKEN"
URL_VARIABLE = "DECIDE_SERVER_URL"


def server_url(text: str) -> str:
    """One spelling of a server's address. The address of its MCP endpoint will do."""
    problem = InvalidError("A server's URL is like https://decide.example.com, with no password, query or spaces.")
    try:
        url = httpx2.URL(text.strip())
    except (httpx2.InvalidURL, UnicodeError):
        raise problem from None
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query or url.fragment:
        raise problem
    if " " in text.strip() or (url.port or 0) not in range(65536):
        raise problem
    return str(url).rstrip("/").removesuffix("/mcp")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def environment_url() -> str:
    return server_url(os.environ[URL_VARIABLE]) if os.environ.get(URL_VARIABLE) else ""


def token_for(home: Home, url: str) -> str:
    given = os.environ.get(TOKEN_VARIABLE, "").strip()
    if token := (given if given and environment_url() == url else credentials.read(home, url)):
        return token
    unused = f" {TOKEN_VARIABLE} is sent only to the URL in {URL_VARIABLE}." if given else ""
    raise RefusedError(f"There is no token for {url}. If you trust it, run `decide remote login {url}`.{unused}")


def refusal(url: str, status: int, body: bytes | bytearray) -> DecideError:
    if 300 <= status < 400:
        return RefusedError(f"{url} answers with a redirect, which a token never follows. Use the final address.")
    try:
        reason = msgspec.json.decode(body, type=dict[str, str])["error"][:500]
    except (msgspec.DecodeError, KeyError, ValueError):
        return UnavailableError(f"{url} answered HTTP {status}, and not as a decide server does.")
    kinds = {401: RefusedError, 403: RefusedError, 404: NotFoundError, 410: NotFoundError}
    kinds |= {code: kind for kind, code in STATUSES.items()}
    return kinds.get(status, InvalidError if status in (400, 413) else UnavailableError)(f"{url} says: {reason}")


class Remote:
    def __init__(self, url: str, token: str, workspace: str = "") -> None:
        if not (token.isascii() and token.isprintable()):
            raise InvalidError("That is not a token. `decide server token create NAME` prints one, on one line.")
        self.url = url
        self.headers = {"Authorization": f"Bearer {token}"} | ({PIN_HEADER: quote(workspace)} if workspace else {})
        self._http = httpx2.Client(
            headers=self.headers,
            follow_redirects=False,
            trust_env=not is_loopback(url),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._http.close()

    def identity(self) -> Identity:
        """Who the token is. It fails if the token can't use the workspace."""
        return self._decode(self._call("GET", "identity", timeout=10), Identity)

    def changes(self, after: str = "", known: str = "") -> tuple[list[msgspec.Raw], str]:
        """The records that have changed since a cursor, and the next cursor."""
        records: list[msgspec.Raw] = []
        while True:
            page = self._decode(self._call("GET", "records", query={"after": after, "known": known}), Page)
            records += page.records
            after = page.cursor
            if not page.more:
                return records, after

    def push(self, records: Iterable[bytes], known: str, after: str, marks: list[str]) -> Receipt:
        body = msgspec.json.encode(Push(list(map(msgspec.Raw, records)), marks))
        return self._decode(self._call("POST", "records", body, {"known": known, "after": after}), Receipt)

    def upload(self, digest: str, data: bytes) -> None:
        self._call("PUT", f"documents/{digest}", data)

    def download(self, digest: str) -> bytes | None:
        try:
            return self._call("GET", f"documents/{digest}")
        except NotFoundError:
            return None

    def _call(
        self, method: str, path: str, body: bytes = b"", query: Mapping[str, str] | None = None, timeout: float = 120
    ) -> bytes:
        waits = httpx2.Timeout(timeout, connect=5)
        try:
            reply = self._http.request(method, f"{self.url}/api/{path}", content=body, params=query, timeout=waits)
        except httpx2.HTTPError as error:
            raise UnavailableError(f"Can't reach {self.url}: {error}.") from None
        if not reply.is_success:
            raise refusal(self.url, reply.status_code, reply.content)
        return reply.content

    def _decode(self, body: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(body, type=kind)
        except (msgspec.DecodeError, ValueError, RecursionError):
            raise UnavailableError(f"{self.url} answered, but not as a decide server does.") from None
