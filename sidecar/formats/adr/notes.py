"""Telling a record from what is only written about one: a review, a plan, or a line in an index."""

import re
from collections import Counter
from posixpath import basename, dirname, join

from msgspec.structs import replace

from sidecar.formats.adr import names
from sidecar.formats.adr.lineage import Adr, Index

_NOTE_WORD = re.compile(
    r"notes?|reviews?|critique|feedback|comments|debate|discussion|analysis|research|findings|summary|report|checklist"
    r"|plan|progress|status|appendix|evidence|verification|implementation|log"
)
_NOTE_FOLDER = re.compile(r"(?:^|/)(?:(?:reviews?|critiques?|analysis|plans|reports|sessions)|memories(?:/[^/]+)?)$")


def apart(adrs: list[Adr]) -> tuple[list[Adr], list[Adr]]:
    """The records, and the notes about them."""
    adrs = [replace(adr, in_adr_folder=False) if "memories/" in adr.node.path else adr for adr in adrs]
    files = [adr for adr in adrs if not adr.node.entry]
    # Whatever its name, the folder with most of the complete records is an ADR folder.
    complete = Counter(dirname(adr.node.path) for adr in files if adr.is_complete and not _in_note_folder(adr))
    homes = {dirname(adr.node.path) for adr in files if adr.in_adr_folder} | dict(complete.most_common(1)).keys()
    numbered = Counter(dirname(adr.node.path) for adr in files if adr.is_complete and _is_numbered(adr))
    unnumbered = Counter(dirname(adr.node.path) for adr in files if not _is_numbered(adr))
    index = Index(adrs)
    records: list[Adr] = []
    notes: list[Adr] = []
    logged: dict[tuple[str, str, str], str] = {}
    for adr in sorted(adrs, key=_is_an_archived_entry):  # of two copies, the first is the record
        namesakes = [other for other in index.by_handle[adr.node.id][:50] if other is not adr and not other.node.entry]
        if adr.node.entry:
            is_linked = any(index.find(adr.node, link, exactly=True) for link in adr.summarises)
            is_copy = (
                logged.setdefault((adr.node.entry, adr.node.title, adr.node.status), adr.node.path) != adr.node.path
            )
            is_note = is_linked or is_copy or any(_alike(adr, other) for other in namesakes)
        else:
            subjects = [one for one in namesakes if dirname(one.node.path) in homes and not _only_says_note(one)]
            folder = dirname(adr.node.path)
            is_odd = not _is_numbered(adr) and numbered[folder] > 2 * unnumbered[folder]
            is_note = _is_note(adr, subjects, at_home=folder in homes) or (is_odd and _is_other_writing(adr))
        (notes if is_note else records).append(adr)
    return records, notes


def _is_an_archived_entry(adr: Adr) -> bool:
    return bool(adr.node.entry and re.search(r"(?i)(^|/)[_.]*(archive[ds]?|old|backups?)/", adr.node.path))


def _is_note(adr: Adr, subjects: list[Adr], *, at_home: bool) -> bool:
    """`subjects` are the records with its number. Numbers repeat among real records too, so it takes another sign."""
    if _only_points_elsewhere(adr):
        return True
    says_note = any(map(_NOTE_WORD.fullmatch, _name(adr)))
    if re.search(r"/(drafts?|archived?|old|backups?)$", folder := dirname(adr.node.path)):
        copied = join(dirname(folder), basename(adr.node.path))
        if any(other.node.path == copied and other.node.title == adr.node.title for other in subjects):
            return True
    if at_home:
        beside = [other for other in subjects if dirname(adr.node.path).startswith(dirname(other.node.path))]
        is_lesser = not adr.is_complete and any(other.is_complete for other in beside)
        ends_as_note = any(map(_NOTE_WORD.fullmatch, _name(adr)[-1:]))
        is_aside = says_note and _in_note_folder(adr) and not all(map(_in_note_folder, beside))
        return bool(beside) and (_only_says_note(adr) or is_aside or (is_lesser and ends_as_note))
    if not subjects:
        return not adr.is_complete and (_only_says_note(adr) or _in_note_folder(adr))
    repeats = not adr.is_complete and (not adr.node.status_text or any(_alike(adr, other) for other in subjects))
    return says_note or repeats or _in_note_folder(adr)


def _only_points_elsewhere(adr: Adr) -> bool:
    """As the few words do that are left where a record was moved from."""
    is_short = not adr.node.status_text and len(adr.node.body) < 400
    return is_short and any(basename(link.file) == basename(adr.node.path) for link in adr.mentions)


def _is_numbered(adr: Adr) -> bool:
    return any(map(str.isdigit, adr.node.id.split("-")[1:2])) or bool(names.numbered(names.stem(adr.node.path))[0])


def _is_other_writing(adr: Adr) -> bool:
    """Whether a file with no number, among records that have one, is a guide or a plan."""
    return not adr.is_complete or any(map(_NOTE_WORD.fullmatch, [*_name(adr), *names.words(adr.node.title)]))


def _alike(one: Adr, other: Adr) -> bool:
    """Whether two titles share half of the shorter one's words."""
    first, second = (set(names.words(adr.node.title)) - {"use", "the", "a", "for", "to"} for adr in (one, other))
    return 2 * len(first & second) >= max(min(len(first), len(second)), 1)


def _in_note_folder(adr: Adr) -> bool:
    return bool(_NOTE_FOLDER.search(dirname(adr.node.path).lower()))


def _name(adr: Adr) -> list[str]:
    return names.words(names.numbered(names.stem(adr.node.path))[1]) or names.words(adr.node.title)


def _only_says_note(adr: Adr) -> bool:
    return bool(words := _name(adr)) and all(map(_NOTE_WORD.fullmatch, words))
