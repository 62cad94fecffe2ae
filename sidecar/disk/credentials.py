"""Secrets: one file each under the home folder, readable by their owner alone."""

from hashlib import sha256
from pathlib import Path

from sidecar.disk.files import read_text, write_atomic
from sidecar.disk.home import Home
from sidecar.model.errors import StoreError
from sidecar.model.limits import MB


def _file(home: Home, name: str) -> Path:
    """A name may be any text, such as a server's URL."""
    return home.path / "credentials" / sha256(name.encode()).hexdigest()[:32]


def read(home: Home, name: str) -> str:
    """The secret, or an empty string if there is none."""
    try:
        return read_text(_file(home, name), MB).strip()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise StoreError(f"Can't read a credential: {error}.") from error


def store(home: Home, name: str, secret: str) -> None:
    file = _file(home, name)
    try:
        home.create()
        file.parent.mkdir(mode=0o700, exist_ok=True)
        write_atomic(file.with_name(".gitignore"), b"*\n")  # some people keep their whole home folder in git
        write_atomic(file, secret.encode(), mode=0o600)
    except OSError as error:
        raise StoreError(f"Can't store the credential: {error}. DECIDE_HOME must be writable.") from error


def forget(home: Home, name: str) -> None:
    try:
        _file(home, name).unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"Can't remove the credential: {error}. DECIDE_HOME must be writable.") from error
