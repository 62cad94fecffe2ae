"""What a path says: whether it may be an ADR, and its number. Quick to import."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from posixpath import dirname, splitext

from sidecar.model import handles

MARKUPS = {".md": "md", ".markdown": "md", ".mdx": "md", ".rst": "rst", ".adoc": "adoc", ".asciidoc": "adoc"}
_FOLDER = r"(.*[-_. ])?(m?adrs?|decisions?|decision[-_ ]?(records?|logs?))|adrs?[-_ ](docs?|records?|logs?)|adl"
_LOG = r"decisions|decisions?[-_ ]?(records?|logs?|register|registry|journal)|adrs|adr[-_ ]log"
_LOG_ABROAD = r"entscheidungen$|décisions|decisiones|decisões|decisioni|решени[йя]|决策|決策|決定|결정"
_LOG_KINDS = r"architectur(e|al)|arch|design|tech(nical)?|key|product|project|engineering|team"
_PROMPTS = r"commands|skills|prompts|rules|instructions"
_PROPOSALS = r"rfcs?|rfds?|proposals?|text|keps|peps|enhancements|design[-_]?docs|designs"
_DESIGN_FOLDER = r"architecture|arch|design|designs|records|docs?"
_SAMPLES = (
    r"[_.]*((template|example|sample)(s|[-_](project|app|repo)s?)?|(project|app|repo)[-_]templates?|(.*[-_])?fixtures?"
    r"|node_modules|i18n|locales?|translations)_*"
)
_NOT_OURS = (
    r"[_.]*((.*[-_])?tests?|test[-_]?(data|cases|resources|files|projects?)|e2e|worktrees|snapshots|mocks|golden"
    r"|vendor(ed)?"
    r"|third[-_]?party|site-packages|versioned_docs|\{\{.*)_*"
)
_INDEXES = {"readme", "index", "_index", "adr", "decision"}
_NOT_RECORDS = {*_INDEXES, "agents", "claude", "gemini", "contributing", "changelog", "summary", "toc", "skill"}
_FILLER = {"adr", "adrs", "madr", "architecture", "architectural", "decision", "decisions", "record", "records", "md"}
_TEMPLATE_WORDS = {"template", "skeleton", "blank", "example", "sample", "title", "index", "readme", "toc"}
_TEMPLATE_KINDS = {"short", "long", "full", "minimal", "bare", "simple", "nygard", "of", "with", "dashes", "new"}
_SMALL_WORDS = frozenset("an|a|the|use|using|to|of|for|in|and|as|is|with|this|by|on".split("|"))  # noqa: SIM905
_DATED = r"(?i)(?:adr[-_ ]?)?((?:19|20)\d\d)[-_.]?([01]\d)[-_.]?([0-3]\d)(?:[-_.]?(\d{2,6}))?(?![^\W_])"
_NUMBERED = (
    r"(?:(?i:((?:[a-z]{1,10}-(?=adr-))?adr(?:-[a-z]{1,12}(?=-\d{3}))?))[-_ #]{0,2}"
    r"|((?:[A-Z]{1,10}[-_]){0,2}[A-Z]{1,10})[-_]?(?=\d\d)"
    r"|([a-z]{1,10})[-_]?(?=0\d\d))?"
    r"(\d{1,6})((?:\.\d{1,2})?[a-z]?)(?![^\W_])"
)
_LABELLED = (
    r"\[?(?:(?:(?i:adr|decision|decisión|decisão|entscheidung|决策|決定)[-_ #]{0,2}|(?P<prefix>[A-Z][A-Z0-9]{0,9}"
    r"(?:[-_][A-Z]{1,10})?)-(?=0|\d+(?:[-.]\d+)*[a-z]?(?:$|[]:：.)]| [—–|·(-]))"
    r"|(?=#))#?(?P<number>\d{1,8}(?:[-.]\d{1,4}){0,3}[a-zA-Z]?)"
    r"|(?P<letters>D|DD|DR|AD|DEC|TD)[- ]?(?P<joined>\d{1,4}(?:\.\d\d?)?[a-z]?)"
    r"|(?P<series>[A-Z]{1,4})\.(?P<dotted>\d{1,3})(?= [—–] )"
    r"|(?P<bare>\d{1,3}(?:\.\d\d?)?[a-z]?(?=[.:)\]]\s|[：、]| [—–|·-] |\.?$)|0\d{1,3}|\d\d?\.\d\d?(?= )))(?![^\W_])"
)


class Evidence(IntEnum):
    """What a file's text must show for it to count as an ADR. Any file may also turn out to be a log of many."""

    NONE = 0
    SOME = 1
    """In an ADR folder: a status, or a section of a kind that records have."""
    EITHER = 2
    """A status or a decision section."""
    BOTH = 3
    ENTRIES = 4
    """It is no record itself, and counts only as a log."""
    DECLARED_LOG = 5
    """The configuration says that it is a log, so its entries need no mark."""
    METADATA = 6
    """It is YAML beside a record, and may hold that record's status."""


def is_adr_folder(name: str) -> bool:
    return bool(re.fullmatch(_FOLDER, name.lower()))


def is_left_out(name: str) -> bool:
    """Whether a folder holds tests, samples, translations or other people's code."""
    return bool(re.fullmatch(f"{_SAMPLES}|{_NOT_OURS}", name.lower()))


def stem(path: str) -> str:
    """A record's name. One that has a folder to itself goes by the folder's."""
    *folders, file = path.split("/")
    name = splitext(file)[0]
    return folders[-1] if name.lower() in _INDEXES and folders and _has_own_folder(folders[-1]) else name


def described_by(path: str) -> str:
    """The record that a file such as `0004-queues.yaml` or `0004-queues/kep.yaml` would describe."""
    name = re.sub(r"/(kep|adr|meta|metadata)$", "/README", splitext(path)[0])
    return f"{name}.md"


def _has_own_folder(name: str) -> bool:
    handle, rest = numbered(name)
    return bool(handle) and bool(re.search(r"\d{3}", name)) and not is_adr_folder(rest)


def evidence_needed(path: str, named: tuple[str, ...] = ()) -> Evidence | None:
    """None if the file is not an ADR, whatever it holds. `named` are folders that are known to hold ADRs."""
    if splitext(path)[1].lower() not in MARKUPS:
        return None
    needed = _needed_of_a_record(path, named)
    return Evidence.ENTRIES if needed is None and _may_be_log(path, named) else needed


def _may_be_log(path: str, named: tuple[str, ...]) -> bool:
    *folders, file = path.lower().split("/")
    name = splitext(file)[0]
    if name in _INDEXES and folders and (is_adr_folder(folders[-1]) or dirname(path) in named):
        name = "decisions"
    is_named = ("decision" in name or "adr" in name) and re.fullmatch(rf"(.*[-_. ])?({_LOG}|adr)", name)
    return bool(is_named) and not any(is_left_out(folder) or re.fullmatch(_PROMPTS, folder) for folder in folders)


def is_log(path: str) -> bool:
    """Whether a file's name says plainly that it is a log, as `DECISIONS.md` and `09-design-decisions.md` do."""
    return bool(re.fullmatch(rf"adr|(\d\d?[-_. ]+)?(({_LOG_KINDS})[-_ ]?){{0,2}}({_LOG})", stem(path).lower()))


def is_title_of_a_log(title: str) -> bool:
    """As `Decision log: 2024` and `Shop — design decisions` are, and `Decisions, plans and contacts` is not."""
    pattern = rf"\b({_LOG}|(design|technical) choices)(\.md)?\W*($|[(:—–|]| - | for )|{_LOG_ABROAD}"
    return bool(re.search(pattern, title[:200].lower()))


def is_among_proposals(path: str) -> bool:
    return any(re.fullmatch(_PROPOSALS, folder) for folder in path.lower().split("/")[:-1])


def proposal_folders(paths: Iterable[str]) -> list[str]:
    """The folders such as `rfcs` and `text` that hold several documents, or folders of one each."""
    found: Counter[str] = Counter()
    for path in paths:
        if splitext(path)[1].lower() in MARKUPS and is_among_proposals(path) and is_record(path):
            folders = path.split("/")[:-1]
            depth = next(n for n, folder in enumerate(folders, 1) if re.fullmatch(_PROPOSALS, folder.lower()))
            is_numbered = bool(numbered(stem(path))[0])
            if (is_numbered or folders[depth - 1].lower() != "text") and not any(map(is_left_out, folders)):
                found["/".join(folders[:depth])] += 1
    return sorted(folder for folder, count in found.items() if count > 1)


def _needed_of_a_record(path: str, named: tuple[str, ...]) -> Evidence | None:
    name, folders = stem(path), path.split("/")[:-1]
    handle = numbered(name)[0]
    if folders and folders[-1] == name and handle:
        folders.pop()
    if not is_record(path):
        return None
    known = [len(folder.split("/")) if folder else 0 for folder in named if f"/{path}".startswith(_slashed(folder))]
    found = [depth for depth, folder in enumerate(folders, 1) if is_adr_folder(folder)]
    depth = max(known) if known else min(found, default=len(folders))
    above, below = [] if known else folders[:depth], folders[depth:]
    if any(map(is_left_out, above)) or any(re.fullmatch(_SAMPLES, folder.lower()) for folder in below):
        return None
    says_so = bool(handle and re.match(r"(?i)([A-Z]+-)?adr|(dr|dec|madr)[-_]?\d{3}", name))
    if not handle and any(map(_has_own_folder, below)):  # an appendix
        return None
    if known or found:
        direct = not below or is_adr_folder(below[-1])
        return Evidence.NONE if handle and (direct or says_so) else Evidence.SOME
    if says_so:
        return Evidence.EITHER
    is_likely = re.fullmatch(_DESIGN_FOLDER, folders[-1].lower()) if folders else name[:1].isdigit()
    return Evidence.BOTH if (handle and is_likely) or name.lower().startswith(("adr-", "adr_")) else None


def is_record(path: str) -> bool:
    """False for the name of an index, a template or instructions."""
    handle, rest = numbered(name := stem(path))
    return name.lower() not in _NOT_RECORDS and not _is_template(rest, handle)


def _slashed(folder: str) -> str:
    return f"/{folder}/" if folder else "/"


def _is_template(rest: str, handle: str) -> bool:
    found = set(words(rest))
    if not handle and re.match(r"(?i)(adr[-_]?)?(n{3,}|x{3,}|y{4})", rest):
        return True
    if handles.split(handle)[1]:  # a record may well be about templates or indexes
        return "template" in found and found <= {"template", "adr"}
    return bool(found & _TEMPLATE_WORDS) and found <= _TEMPLATE_WORDS | _FILLER | _TEMPLATE_KINDS


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def numbered(name: str) -> tuple[str, str]:
    """The handle that a name starts with, or nothing, and the rest of the name."""
    if found := re.match(_DATED, name):
        handle = "-".join(filter(None, ["adr", found[1] + found[2] + found[3], found[4]]))
    elif found := re.match(_NUMBERED, name):
        prefix = (found[1] or found[2] or found[3] or "adr").lower().replace("_", "-")
        handle = handles.join(prefix, int(found[4])) + found[5].replace(".", "-")
    else:
        return "", name
    return handle, name[found.end() :].lstrip("-_.:)]—–：|· \t")


def proposal(name: str) -> tuple[str, str]:
    """As `numbered`, for `rfc-7` or `RFC 7`. In an ADR folder, such a name is more likely the record's subject."""
    return numbered(re.sub(r"(?i)^(rfc|rfd|kep|pep)[-_ #]{0,2}(?=\d)", lambda found: f"{found[1].upper()}-0", name))


def labelled(heading: str) -> tuple[str, str]:
    """The handle that an entry of a log starts with, such as `D12`, `Decision 3` or `4.`, and the rest."""
    found = re.match(_LABELLED, heading)
    if not found:
        return "", heading
    prefix = (found["prefix"] or "adr").lower().replace("_", "-")
    number = found["number"] or found["bare"] or found["joined"] or found["dotted"]
    prefix = (found["letters"] or found["series"] or prefix).lower()
    first, more = re.split(r"(?<=\d)(?!\d)", number, maxsplit=1)
    return handles.join(prefix, int(first)) + more.replace(".", "-").lower(), heading[found.end() :].lstrip("].:) ")


def day_in(name: str) -> str:
    found = re.match(_DATED, name)
    return f"{found[1]}-{found[2]}-{found[3]}" if found else ""


def slug(text: str, size: int) -> str:
    """The first few telling words of a text, for use in a handle."""
    return "-".join([word for word in words(text) if word.isascii() and word not in _SMALL_WORDS][:size])
