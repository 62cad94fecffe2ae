"""The status of a record that states none under a label we know, as far as the records around it tell."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from posixpath import dirname

from msgspec.structs import replace

from sidecar.formats.adr import names, status
from sidecar.formats.adr.lineage import Adr, Beside, Index
from sidecar.formats.config import PATH
from sidecar.model.records import STATUSES, Node
from sidecar.model.results import Problem

_NO_STATUS = "Unlike the records beside it, it states no status. It is taken to be in force."
_MAYBE_NO_LOG = (
    "Most of its entries have a status that is not understood. "
    f"If the page is no log of decisions, add it to adr.exclude in {PATH}."
)


def with_statuses_beside(adrs: list[Adr], stated: Iterable[Beside]) -> list[Adr]:
    """An index, or a file of metadata, speaks for a record that is itself silent."""
    if not (stated := list(stated)):
        return adrs
    index = Index(adrs)
    said = {index.find(Node(change_id="", title="", path=one.path), one.record, exactly=True): one for one in stated}
    return [
        replace(_saying(adr, one.status), successor=one.successor, fields=())
        if not adr.node.status_text and (one := said.get(adr.node.key))
        else adr
        for adr in adrs
    ]


def with_shared_labels(adrs: list[Adr]) -> list[Adr]:
    """Where some records say `Verdict: Accepted`, `Verdict` is the label of the status, whatever follows it."""
    changed: dict[str, Adr] = {}
    for group in _groups(adrs):
        values = _by_label(group)
        labels = {label for label, said in values.items() if 2 * sum(map(status.is_verdict, said)) >= len(said) > 1}
        mostly_state_one = _mostly_state_one(group)
        for adr in (adr for adr in group if not adr.node.status_text):
            own = [(label, value) for label, value in adr.fields if label in labels]
            odd = [(label, value) for label, value in adr.fields if len(values[label]) == 1 and _is_a_word(value)]
            if own:
                changed[adr.node.key] = _saying(adr, own[0][1])
            elif mostly_state_one and len(odd) == 1:  # in place of a status, it has a field that no other has
                said = ": ".join(odd[0])
                node = replace(adr.node, status=" ".join(names.words(said)[:4]), status_text=said)
                changed[adr.node.key] = replace(adr, node=node)
        for adr in (adr for adr in group if adr.node.status_text):
            for label, value in adr.fields:  # `Verdict: Rejected`, which alone was not understood
                if label in labels and adr.node.status_text.lower().startswith(f"{label}:"):
                    changed[adr.node.key] = _saying(adr, value)
    return [changed.get(adr.node.key, adr) for adr in adrs]


def doubts(adrs: list[Adr]) -> Iterator[Problem]:
    """The records that are in force only for want of a status, where there is a sign that they may not be."""
    for group in _groups(adrs):
        silent = [adr for adr in group if not adr.node.status_text and adr.node.in_force]
        if _mostly_state_one(group):
            yield from (Problem(adr.node.path, _NO_STATUS, adr.node.line or 1) for adr in silent)
        elif len(silent) == len(group):
            usual = {label: Counter(said).most_common(1)[0] for label, said in _by_label(group).items()}
            for adr in silent:
                for label, value in adr.fields[:1]:
                    if usual[label][0] != value and 2 * usual[label][1] > len(group):
                        message = f'It says "{label}: {value}" where most say "{usual[label][0]}". If that is its '
                        message += f"status, say what it means under [adr.statuses] in {PATH}. It is in force for now."
                        yield Problem(adr.node.path, message, adr.node.line or 1)


def surveys(adrs: list[Adr]) -> Iterator[Problem]:
    """The logs whose `Status` fields may describe the entries' subjects, as in a survey of tools."""
    for group in _groups([adr for adr in adrs if adr.node.entry]):
        if 2 * sum(adr.node.status not in STATUSES for adr in group) > len(group) > 2:
            yield Problem(group[0].node.path, _MAYBE_NO_LOG)


def copies(adrs: list[Adr]) -> Iterator[Problem]:
    """The folders that repeat several of another's records. Either may be the one that is kept up to date."""
    first: dict[tuple[str, str], str] = {}
    repeats: Counter[tuple[str, str]] = Counter()
    for node in (adr.node for adr in adrs if not adr.node.entry):
        repeats[dirname(node.path), first.setdefault((node.id, node.title), dirname(node.path))] += 1
    for (folder, other), count in repeats.items():
        if folder != other and count > 2:
            message = f"It repeats {count} records of {other}. If either is a copy, add it to adr.exclude in {PATH}."
            yield Problem(folder, message)


def _saying(adr: Adr, said: str) -> Adr:
    meaning = status.status_of(said) or status.own_words(said)
    return replace(adr, node=replace(adr.node, status=meaning, status_text=said[:300]))


def _is_a_word(value: str) -> bool:
    return len(value.split()) < 3 and value.replace(" ", "").isalpha()


def _groups(adrs: list[Adr]) -> Iterable[list[Adr]]:
    """The entries of each log, and the files of each folder."""
    found = defaultdict(list)
    for adr in adrs:
        found[adr.node.path if adr.node.entry else dirname(adr.node.path)].append(adr)
    return found.values()


def _by_label(group: list[Adr]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for adr in group:
        for label, value in dict(adr.fields).items():
            found[label].append(value)
    return found


def _mostly_state_one(group: list[Adr]) -> bool:
    return len(group) > 2 and 3 * sum(bool(adr.node.status_text) for adr in group) >= 2 * len(group)
