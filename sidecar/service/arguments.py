"""Arguments as people and agents really send them, checked once for every adapter."""

import json
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, ClassVar, Self, TypeAlias, TypeVar

import msgspec
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from sidecar.model.errors import InvalidError
from sidecar.model.records import Alternative, Check, CheckKind, Kind, Severity, Status, Surface

T = TypeVar("T")
_CONFIDENCE_WORDS = {"high": 90, "medium": 70, "low": 40}


def _unpacked(value: Any) -> Any:
    """Some clients send a list or an object as a JSON string."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _blank(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [])


def _is_null(value: Any, annotation: Any) -> bool:
    """A client that sends lists and objects as JSON strings sends a null as "null". Only text can mean that word."""
    return value is None or (value == "null" and annotation not in (str, str | None))


def _listed(value: Any) -> Any:
    value = _unpacked(value)
    return [item for item in (value if isinstance(value, list | tuple) else [value]) if not _blank(item)]


def _lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _percent(value: Any) -> Any:
    """80, "80%", 0.8 and "high" are all ways to give a confidence."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = float(value) if "." in value else int(value.strip().removesuffix("%"))
    if isinstance(value, float) and 0 <= value <= 100:
        return round(value * 100 if value <= 1 else value)
    return _CONFIDENCE_WORDS.get(_lowered(value), value) if isinstance(value, str) else value


def _folded(name: str) -> str:
    """The same for relatedFiles and related_files."""
    return name.replace("_", "").lower()


def _prose(value: Any) -> Any:
    value = _unpacked(value) if isinstance(value, str) and value.startswith('["') else value
    return "\n".join(map(str, value)) if isinstance(value, list) else value


def _one_match(value: Any) -> Any:
    if isinstance(value, list):
        raise ValueError("it takes one value, so write a check for each. A list of layers goes in `layers`")
    return value


Many: TypeAlias = Annotated[list[T], BeforeValidator(_listed)]
Word: TypeAlias = Annotated[T, BeforeValidator(_lowered)]
Filter: TypeAlias = Annotated[T | None, BeforeValidator(lambda value: _lowered(value) or None)]
Confidence: TypeAlias = Annotated[int, Field(ge=0, le=100), BeforeValidator(_percent)]
Prose: TypeAlias = Annotated[str, BeforeValidator(_prose)]


class Arguments(BaseModel):
    """Names may be in camelCase or snake_case. A misspelt one is refused, not dropped. A null counts as left out."""

    model_config = ConfigDict(
        extra="forbid", defer_build=True, populate_by_name=True, coerce_numbers_to_str=True, str_strip_whitespace=True
    )
    synonyms: ClassVar[dict[str, str]] = {}
    """Other names for fields. A subclass adds to those of its bases."""

    @classmethod
    @cache
    def _spellings(cls) -> dict[str, str]:
        """From each name that is accepted, folded, to the one that pydantic expects."""
        own = {_folded(s): f.alias or name for name, f in cls.model_fields.items() for s in (name, f.alias or name)}
        others = (pair for base in reversed(cls.__mro__) for pair in vars(base).get("synonyms", {}).items())
        return own | {_folded(name): own[_folded(field)] for name, field in others}

    @classmethod
    def field_for(cls, name: str) -> str:
        """The field that a name stands for. An unknown name stands for itself."""
        return cls._spellings().get(_folded(name), name)

    @model_validator(mode="before")
    @classmethod
    def _canonical(cls, data: Any) -> Any:
        data = cls.reshaped(_unpacked(data))
        if not isinstance(data, dict):
            return data
        given: dict[str, Any] = {}
        annotations = {info.alias or name: info.annotation for name, info in cls.model_fields.items()}
        # A field's own name wins over a synonym, unless it is blank: some clients fill in every argument.
        for name in sorted(data, key=lambda name: cls.field_for(name) != name):
            field = cls.field_for(name)
            if not _is_null(data[name], annotations.get(field)) and _blank(given.get(field)):
                given[field] = data[name]
        return given

    @classmethod
    def reshaped(cls, data: Any) -> Any:
        """For a subclass that takes looser input than an object with known names."""
        return data

    @classmethod
    def parse(cls, data: object) -> Self:
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            sent = {cls.field_for(name): name for name in data} if isinstance(data, dict) else {}
            raise InvalidError(_explain(error, sent)) from None


def _explain(error: ValidationError, sent: dict[str, str]) -> str:
    """One short clause for each thing that is wrong, under the name that it was sent by, without echoing the input."""
    plain = {"missing": "is required", "extra_forbidden": "is not a known name", "string_too_short": "can't be empty"}
    clauses = []
    for item in error.errors()[:5]:
        field, *inner = map(str, item["loc"] or ["input"])
        fault = plain.get(item["type"], "is wrong: " + item["msg"].removeprefix("Value error, "))
        clauses.append(f"`{'.'.join([sent.get(field, field), *inner])}` {fault}")
    return "; ".join(clauses) + "."


class CheckFields(Arguments):
    model_config = ConfigDict(str_strip_whitespace=False)

    kind: Word[CheckKind]
    match: Annotated[str, BeforeValidator(_one_match)] = ""
    language: str = ""
    files: Many[str] = []
    exclude: Many[str] = Field([], alias="except")
    message: str = ""
    severity: Word[Severity] = "warning"
    fix: str | None = None
    example: str = ""
    allowed: Prose = ""
    unless: str = ""
    rule: Annotated[dict[str, Any], BeforeValidator(lambda value: _unpacked(value) or {})] = {}
    layers: Many[str] = []
    allow: Many[str] = []
    contains: str = ""
    ignore_types: bool = False
    waivable: bool = True

    def check(self) -> Check:
        return msgspec.convert(self.model_dump(by_alias=True), Check)


Checks: TypeAlias = Annotated[
    Many[CheckFields],
    Field(
        description="Code that breaks it, stopped in editors, hooks and CI. `match` is a module (import), ast-grep "
        "code with $A and $$$ (pattern), RE2 (regex) or a glob of own files (depends). `example` must fire; `allowed` "
        "must not. try_checks with no arguments explains every kind and field"
    ),
]


class TrialFields(Arguments):
    """Checks to try, as those of the decision `id` or of none."""

    checks: Checks = []
    id: str = ""
    samples: int = Field(8, ge=0, le=200)


class AlternativeFields(Arguments):
    synonyms: ClassVar = {
        **dict.fromkeys(("option", "name", "title", "approach"), "alternative"),
        **dict.fromkeys(("why", "violation"), "reason"),
    }

    alternative: str
    constraint: str = ""
    reason: str = ""

    @classmethod
    def reshaped(cls, data: Any) -> Any:
        """Agents describe an option in names of their own. What those say is kept, as part of the reason."""
        if not isinstance(data, dict):
            return {"alternative": data}
        known: dict[str, Any] = {}
        others = {}
        for name, value in data.items():
            field = cls.field_for(name)
            if _blank(value):
                continue
            if field in cls.model_fields and field not in known:
                known[field] = value
            else:
                others[name] = ", ".join(map(str, _listed(value)))
        if others and "alternative" not in known:
            known["alternative"] = others.pop(next(iter(others)))
        reasons = [*_listed(known.get("reason")), *(f"{name}: {text}" for name, text in others.items())]
        return {**known, "reason": "; ".join(map(str, reasons))}

    def value(self) -> Alternative:
        return Alternative(self.alternative, self.reason, self.constraint)


class DecisionFields(Arguments):
    """All that can be said of a decision. In an edit, only the fields given are changed."""

    model_config = ConfigDict(alias_generator=to_camel)
    synonyms: ClassVar = {"summary": "decision", "title": "decision", "relatedFiles": "files", "type": "kind"}

    decision: str = Field("", min_length=1, description="What was decided, in one sentence")
    scope: str = Field("", description="Area, such as UI, API or Security")
    rationale: str = ""
    description: str = ""
    status: Word[Status] = Field("active", json_schema_extra={"default": None})  # a client must not fill it in
    constraints: Many[str] = Field([], description="Rules that follow. Put code names in backticks")
    files: Many[str] = Field([], description="Globs or paths from the repository root; path::Symbol for one symbol")
    checks: Checks = []
    guidance: str = Field("", description="Why no check can express it")
    when: Many[str] = Field([], description="3 short tasks or symptoms that should find it, in a newcomer's words")
    supersedes: Many[str] = Field([], description="Ids of those that it replaces")
    themes: Many[str] = []
    private: bool = Field(False, description="Keep it on this machine: no file, no server")
    kind: Word[Kind] | None = None
    context: str = Field("", description="The goal at the time")
    consequences: Prose = ""
    symptom: str = Field("", description="An error or behaviour that should bring this up")
    applies_when: str = Field("", description="Only for a conditional decision: its condition")
    surface: Many[Word[Surface]] = Field([], description="When to bring it up. Usually omit")
    intent_id: str = Field("", description="From create_intent. Omit for lasting knowledge")
    alternatives: Many[AlternativeFields] = Field([], description="Options turned down")
    constraint_violations: Many[AlternativeFields] = Field([], description="Options that a constraint ruled out")
    constraints_checked: Many[str] = []
    confidence: Confidence | None = None
    source: Word[str] = Field("", description="user, agent, extractor or infer_history")
    source_thought_ids: Many[str] = []
    resolved_collision: Annotated[Any, BeforeValidator(_unpacked)] = Field(None, json_schema_extra={"type": "object"})
    fork_author: str = ""
    repo_origin: str = ""
    workspace_id: str = ""

    @property
    def given(self) -> set[str]:
        """The names of the decision's own fields that were sent, without those that a subclass adds."""
        return self.model_fields_set & DecisionFields.model_fields.keys()
