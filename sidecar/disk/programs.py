"""Finding a program without looking in the working directory, which may be a stranger's repository."""

import os
import sys
from collections.abc import Iterable


def find(name: str, folders: Iterable[str] | None = None) -> str | None:
    """The full path of a program in some folders, by default those of PATH.

    `subprocess` and `shutil.which` try the working directory first on Windows, and anywhere if PATH has an empty entry.
    """
    file = f"{name}.exe" if sys.platform == "win32" else name
    places = (os.path.join(folder, file) for folder in folders or os.get_exec_path() if os.path.isabs(folder))
    return next((place for place in places if os.path.isfile(place) and os.access(place, os.X_OK)), None)
