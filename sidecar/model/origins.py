"""The addresses of git remotes."""

import re
from hashlib import sha256

_URL = r"(?i)(?!file:)[a-z][a-z0-9+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/*([^?#]*).*"
_SCP = r"(?:[^/]*@)?([^/\\:]{2,}):(?!//)/*(.*)"


def normalise_origin(url: str) -> str:
    """One spelling for every way to reach a remote, with no credentials in it. A local path becomes a digest."""
    url = url.strip()
    if not url:
        return ""
    found = re.fullmatch(_URL, url) or re.fullmatch(_SCP, url)
    address = f"{found[1]}/{found[2]}".lower() if found else url.removeprefix("file://")
    address = address.rstrip("/").removesuffix(".git").rstrip("/")
    return address if found else "local/" + sha256(address.encode(errors="replace")).hexdigest()[:20]
