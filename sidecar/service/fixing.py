"""Applying the fixes that findings carry."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

from sidecar.checks.reading import Tree, encoding_of
from sidecar.disk.files import inside, write_atomic
from sidecar.model.results import Finding
from sidecar.workspace.snapshot import Snapshot


def apply(snapshot: Snapshot, findings: Iterable[Finding]) -> tuple[int, list[str]]:
    """How many were fixed, and a notice for each file that was left alone. The encoding and line ends are kept."""
    root, by_path = snapshot.project.root, defaultdict(list)
    for one in findings:
        if one.fix is not None and not any(node.elsewhere for node in snapshot.named(one.id)):
            by_path[one.path].append(one)
    fixed, notices = 0, []
    for path, some in by_path.items():
        try:
            if not root or (data := Tree(root).read(path)) is None:
                continue
            text, count = _fixed(data.decode(encoding := encoding_of(data)), some)
            file = inside(root, path)
            write_atomic(file, text.encode(encoding), mode=file.stat().st_mode & 0o777)
            fixed += count
        except (UnicodeError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
            notices.append(f"{path} was not fixed: {cause}.")
    return fixed, notices


def _fixed(text: str, findings: list[Finding]) -> tuple[str, int]:
    """Of fixes that overlap, the first is made. The others are for the next run."""
    mark = "\ufeff" * text.startswith("\ufeff")
    starts = list(accumulate(map(len, re.split(r"(?<=\n)|(?<=\r)(?!\n)", text[len(mark) :])), initial=len(mark)))
    newline = "\r\n" if "\r\n" in text else "\n"
    parts, done, count = [], 0, 0
    for one in sorted(findings, key=lambda one: (one.line, one.column)):
        if (start := starts[one.line - 1] + one.column - 1) >= done:
            parts += [text[done:start], (one.fix or "").replace("\n", newline)]
            done, count = starts[one.end_line - 1] + one.end_column - 1, count + 1
    return "".join(parts) + text[done:], count
