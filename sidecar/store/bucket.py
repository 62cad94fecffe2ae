"""S3-compatible storage, for the tables and documents of a replicated server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from obstore.exceptions import AlreadyExistsError, BaseError, PreconditionError
from obstore.store import S3Store

from sidecar.model.errors import StoreError
from sidecar.store.blobs import content_hash, is_hash

if TYPE_CHECKING:
    from sidecar.store.table import Table


class Bucket:
    """Its endpoint, region and keys come from the usual AWS_* variables."""

    def __init__(self, url: str) -> None:
        if not url.startswith("s3://"):
            raise StoreError("Replicas keep their tables on S3. Give --storage s3://BUCKET/PREFIX.")
        self.url = url.rstrip("/")
        endpoint = os.environ.get("AWS_ENDPOINT_URL", "")
        config: Any = {"endpoint": endpoint} if endpoint else {}
        plain = endpoint.startswith("http://")
        self._lance_options = {**config, "allow_http": str(plain).lower()}
        with self._reporting():
            self._store = S3Store.from_url(self.url, config=config, client_options={"allow_http": plain})

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            cause = str(error).partition("\n")[0]
            raise StoreError(f"{self.url} can't be used: {cause}") from error

    def require_conditional_writes(self) -> None:
        """Lance commits by creating a file that must not exist. A store that overwrites it loses commits."""
        probe = f"probes/{os.urandom(8).hex()}"
        with self._reporting():
            self._store.put(probe, b"first", mode="create")
            with suppress(AlreadyExistsError, PreconditionError):
                self._store.put(probe, b"second", mode="create")
            kept = bytes(self._store.get(probe).bytes())
            self._store.delete(probe)
        if kept != b"first":
            raise StoreError(f"{self.url} ignores conditional writes (If-None-Match), so it could lose commits.")

    def table(self, workspace: str, name: str, *, create: bool = False) -> "Table":
        from sidecar.store.table import Table

        return Table(f"{self.url}/{_folder(workspace)}", name, create=create, options=self._lance_options)

    def workspaces(self) -> list[str]:
        return [unquote(name.replace("=", "%")) for name in self._folders_in("workspaces")]

    def tables(self, workspace: str) -> list[str]:
        """A folder with no version is no table: its creation was cut short, or its files were deleted."""
        names = (name.removesuffix(".lance") for name in self._folders_in(_folder(workspace)))
        return [name for name in names if self.version_times(workspace, name)]

    def version_times(self, workspace: str, table: str) -> list[datetime]:
        """When each version of a table was written, oldest first."""
        with self._reporting():
            files = self._store.list(f"{_folder(workspace)}/{table}.lance/_versions").collect()
        return sorted(file["last_modified"] for file in files if file["path"].endswith(".manifest"))

    def _folders_in(self, prefix: str) -> list[str]:
        with self._reporting():
            return [path.rpartition("/")[2] for path in self._store.list_with_delimiter(prefix)["common_prefixes"]]

    def put(self, data: bytes) -> str:
        digest = content_hash(data)
        with self._reporting():
            self._store.put(f"documents/{digest}", data)
        return digest

    def get(self, digest: str) -> bytes | None:
        with self._reporting(), suppress(FileNotFoundError):
            return bytes(self._store.get(f"documents/{digest}").bytes()) if is_hash(digest) else None
        return None

    def has(self, digest: str) -> bool:
        with self._reporting(), suppress(FileNotFoundError):
            return is_hash(digest) and bool(self._store.head(f"documents/{digest}"))
        return False


def _folder(workspace: str) -> str:
    """Spelt with characters that no URL parser or store treats specially."""
    return "workspaces/" + quote(workspace, safe="").replace("~", "%7E").replace("%", "=")
