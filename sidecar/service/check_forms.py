"""The kinds of check and their fields, described for someone who is filling one in."""

from functools import cache
from typing import Literal, get_args

from msgspec.structs import replace

from sidecar.checks.kinds import kind_of
from sidecar.checks.languages import LANGUAGES
from sidecar.model.records import Check, CheckKind, Severity, Value


class Field(Value, frozen=True):
    name: str
    label: str
    help: str
    shape: Literal["line", "text", "list", "choice", "flag", "object"]
    choices: tuple[str, ...] = ()
    default: str | bool | None = None
    required: bool = False


class Form(Value, frozen=True):
    kind: str
    title: str
    fields: tuple[Field, ...]
    """The required ones first."""


_FIELDS = (
    Field("match", "Match", "", "line", required=True),
    Field("layers", "Layers", "Globs, top layer first. A lower layer may not import a higher.", "list", required=True),
    Field("files", "In files", "Globs. With none, the decision's files, or else the whole project.", "list"),
    Field("except", "Except in", "Globs of files to leave out.", "list"),
    Field("contains", "Containing", "An RE2 expression that the other file, or its changed lines, must match.", "line"),
    Field("allow", "Allow", "Globs of files that may be imported after all.", "list"),
    Field("unless", "Unless", "An RE2 expression. Lines that match it are spared.", "line"),
    Field("rule", "Rule", "An ast-grep rule in YAML or JSON, alone or to narrow the pattern.", "object"),
    Field("language", "Language", "Only files of this language.", "choice"),
    Field("severity", "Severity", "error and warning stop an agent and fail CI. info only advises.", "choice"),
    Field("message", "Message", "What to say where it fires. The decision and its reason are added.", "line"),
    Field("fix", "Fix", "Text to offer in place of what is flagged.", "line"),
    Field("example", "Must flag", "An example on which it has to fire.", "text"),
    Field("allowed", "Must not flag", "An example on which it may not fire.", "text"),
    Field("ignore_types", "Ignore type imports", "Skip imports that are only for the type checker.", "flag", (), False),
    Field("waivable", "Can be waived", "A decide-ignore comment with a reason excuses it.", "flag", (), True),
)
_OF_EVERY_CHECK = ("files", "except", "language", "severity", "message", "waivable")
_NEED_FILES = ("frozen", "companion", "cochange")
_KINDS = {  # a title, then the label and the help of `match`
    "import": ("Forbid an import", "Module", "A module, package or member, such as requests or os.system."),
    "pattern": ("Forbid a code pattern", "Pattern", "Code such as print($$$). $A is any one node, $$$ any number."),
    "regex": ("Forbid some text", "Expression", "An RE2 expression. It is also found in comments."),
    "require": ("Require some text", "Expression", "An RE2 expression that each file must match."),
    "frozen": ("Freeze files", "", ""),
    "depends": ("Forbid depending on a part", "Part", "A glob of the project's own files, such as src/db/."),
    "layers": ("Keep layers in order", "", ""),
    "independent": ("Keep folders independent", "Folders", "A glob of folders, such as src/features/*."),
    "path": ("Require a form of path", "Expression", "An RE2 expression that each file's path must match."),
    "companion": ("Require a companion file", "Companion", "A path, such as tests/$NAME.test.ts for src/$NAME.ts."),
    "cochange": ("Require a change elsewhere", "Other file", "A glob or path that must change when the files do."),
}


@cache
def forms() -> dict[str, Form]:
    return {kind: _form(kind) for kind in get_args(CheckKind)}


def _form(name: CheckKind) -> Form:
    kind, (title, label, about_match) = kind_of(name), _KINDS[name]
    takes = {*kind.fields(Check(name)).split(), *_OF_EVERY_CHECK}
    languages = sorted(one.name for one in LANGUAGES if kind.suits(Check(name, language=one.name), one, ""))
    own: dict[str, dict[str, object]] = {
        "match": {"label": label, "help": about_match},
        "files": {"required": True, "help": "Globs. With none, the decision's files."} if name in _NEED_FILES else {},
        "language": {"choices": tuple(languages)},
        "severity": {"choices": get_args(Severity), "default": Check(name).severity},
    }
    fields = (replace(field, **own.get(field.name, {})) for field in _FIELDS if field.name in takes)
    return Form(name, title, tuple(sorted(fields, key=lambda field: not field.required)))
