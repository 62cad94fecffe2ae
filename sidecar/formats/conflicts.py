"""The markers that git leaves in a file that it could not merge."""

import re

from sidecar.formats.errors import LineError

UNMERGED = "It has merge conflict markers. Run `decide sync`, or resolve them by hand."
FOR_A_PERSON = "It has merge conflict markers, between edits that only a person can combine. Resolve them by hand."
_MARKER = re.compile(r"(<{7}|\|{7}|={7}|>{7})(?: .*)?")


def first_line(text: str) -> int:
    """Where the first conflict starts, or 0."""
    start = "<<<<<<<" in text and re.search(r"^<{7}(?: |$)", text, re.MULTILINE)
    if not start or "\n>>>>>>>" not in text[start.end() :]:
        return 0
    return text.count("\n", 0, start.start()) + 1


def refuse(text: str) -> None:
    if line := first_line(text):
        raise LineError(UNMERGED, line)


def edits(text: str, base: str, ours: str, theirs: str) -> tuple[str, str]:
    """The two versions that a text with markers was made from.

    Git's own are best, since outside the markers it has mixed their lines: one side's paragraph may stand under the
    other's heading. But someone who has worked on the text since must not lose that work.
    """
    left, right = sides(text)
    old, mine, yours = ({line.strip() for line in one.splitlines()} - {""} for one in (base, ours, theirs))
    present = {line.strip() for line in f"{left}\n{right}".splitlines()} - {""}
    is_as_merged = ours and theirs and (mine & yours) | ((mine | yours) - old) <= present <= mine | yours
    if not is_as_merged:
        return left, right
    newline = "\r\n" if "\r\n" in text else "\n"
    return re.sub(r"\r?\n", newline, ours + "\n"), re.sub(r"\r?\n", newline, theirs + "\n")


def sides(text: str) -> tuple[str, str]:
    """The text with every conflict settled our way, and their way."""
    ours: list[str] = []
    theirs: list[str] = []
    steps = {">": "<", "<": "|=", "|": "=", "=": ">"}
    targets = {">": (ours, theirs), "<": (ours,), "|": (), "=": (theirs,)}
    state = ">"
    for line in text.split("\n"):
        if _MARKER.fullmatch(line) and line[0] in steps[state]:
            state = line[0]
        else:
            for side in targets[state]:
                side.append(line)
    return "\n".join(ours), "\n".join(theirs)
