"""The files that are written for coding agents: which they are, what they govern, and what they include."""

import os
import posixpath
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from sidecar.disk.files import inside, read_text
from sidecar.disk.repo_text import text_at
from sidecar.formats import front_matter, markdown, rules
from sidecar.formats.bundle import Bundle, stable_id
from sidecar.model import handles, limits
from sidecar.model.errors import DecideError
from sidecar.model.records import Node
from sidecar.model.wording import counted

FORMAT = "agent rules"
_NAMES = {"claude.md", "claude.local.md", "agents.md", "gemini.md", ".cursorrules", ".windsurfrules"}
PAGE_NAMES = ("agents.md", "claude.md", "gemini.md")
"""In lower case and in a folder, as in `docs/agents.md`, these are pages about agents rather than rules for them."""
_COPILOT = "copilot-instructions.md"
_DEEPEST_INCLUDE = 5
"""As deep as Claude Code follows them."""
_INCLUDE = re.compile(r"(?<![^\s(*])@(~?(?:[\w./-]|\\ )*[\w-])")
_TEXTS = (".md", ".mdc", ".markdown", ".txt")
_GLOB_KEY = re.compile(r"(?im)^(?:globs|paths|applyTo)[ \t]*:(.*(?:\n[ \t]*-.*)*)")
_GLOB = re.compile(r"""(?:\{[^{}]*}|[^\s,"'{}])+""")


def is_rule_file(path: str) -> bool:
    file = PurePosixPath(path.lower())
    is_named = file.name in (*_NAMES, _COPILOT) or file.name.endswith((".mdc", ".instructions.md"))
    return is_named or (file.suffix == ".md" and _rules_folder(file) is not None)


def _rules_folder(file: PurePosixPath) -> PurePosixPath | None:
    return next(
        (up.parent for up in file.parents if up.name == "rules" and up.parent.name in (".cursor", ".claude")), None
    )


def read(root: Path, texts: dict[str, str]) -> Bundle:
    """The rules of some files, and of those that they include, as proposed decisions. Paths are from the root."""
    bundle = Bundle(FORMAT, carried=())
    found: dict[str, list[tuple[rules.Rule, str, tuple[str, ...]]]] = {}
    for path, text in texts.items():
        head = front_matter.split(text := markdown.without_colours(text))[0]
        files = _governed(PurePosixPath(path), head)
        for source, its_text in _with_includes(root, path, text, bundle.skipped):
            body = front_matter.split(its_text)[1]
            first_line = 1 + its_text.count("\n") - body.count("\n")
            stated, passed = rules.read(body, first_line, all_rules=source == path and bool(files and head))
            for rule in stated:
                found.setdefault(rule.text.casefold().rstrip("."), []).append((rule, source, files))
            if passed:
                lines = ", ".join(map(str, passed[:20])) + (" and more" if passed[20:] else "")
                where = f"at line{'s' if passed[1:] else ''} {lines}"
                bundle.skipped.append(f"{source}: {counted(len(passed), 'passage')} with no rule, {where}")
    bundle.records += map(_node, found.values())
    bundle.skipped = list(dict.fromkeys(bundle.skipped))
    return bundle


def names(text: str, path: str) -> bool:
    """Whether a text has a file's whole path."""
    return path in text and bool(re.search(rf"(?<![\w./-])(?:\./)?{re.escape(path)}(?![\w/-]|\.\w)", text))


def digest(root: Path, path: str) -> str:
    """Stands for what a file and those that it includes say, however their lines are wrapped."""
    try:
        texts = [text for _, text in _with_includes(root, path, text_at(root, path), [])]
    except (DecideError, OSError):
        texts = []
    return sha256(" ".join([path, *" ".join(texts).split()]).encode(errors="replace")).hexdigest()[:12]


def _with_includes(root: Path, path: str, text: str, skipped: list[str]) -> Iterator[tuple[str, str]]:
    seen = {_real_file(root, path) or path}
    waiting = [(path, text, 0)]
    for source, its_text, depth in waiting:
        yield source, its_text
        prose = (re.sub(r"`[^`]*`", "", block.text) for block in markdown.blocks(its_text))
        for written in _INCLUDE.findall("\n".join(prose)):
            included = posixpath.normpath(posixpath.join(posixpath.dirname(source), written.replace("\\ ", " ")))
            real = _real_file(root, included)
            if not (real or included.lower().endswith(_TEXTS)):  # a package or a person
                continue
            if (place := real or included) in seen:  # links give one file many paths
                continue
            seen.add(place)
            try:
                waiting.append((included, _included_text(root, written, included, depth), depth + 1))
            except DecideError as error:
                skipped.append(f"{source}: @{written}, which it includes. {error}")


def _real_file(root: Path, path: str) -> str:
    """Empty if the repository has no such file."""
    try:
        return str(file) if os.path.isfile(file := inside(root, path)) else ""
    except DecideError:
        return ""


def _included_text(root: Path, written: str, path: str, depth: int) -> str:
    if written.startswith("~") or path.startswith(("/", "../")):
        raise DecideError("It is outside the repository.")
    if depth >= _DEEPEST_INCLUDE:
        raise DecideError(f"Includes are followed only {_DEEPEST_INCLUDE} deep.")
    if not os.path.isfile(file := inside(root, path)):
        raise DecideError("There is no such file.")
    if not (path.lower().endswith(_TEXTS) or is_rule_file(path)):
        raise DecideError(f"Only rule files are read, and those that end in {', '.join(_TEXTS)}.")
    return markdown.without_colours(read_text(file, limits.IMPORT_BYTES))


def _governed(file: PurePosixPath, head: str) -> tuple[str, ...]:
    """Cursor writes `globs: *.ts,*.tsx`, which is not YAML, so the line is read as Cursor reads it."""
    folder = (_rules_folder(file) or file).parent
    if file.name.lower().endswith((_COPILOT, ".instructions.md")):  # wherever it is kept, it speaks of its project
        folder = next((up.parent for up in file.parents if up.name == ".github"), PurePosixPath())
    folder = folder.parent if folder.name == ".claude" else folder
    prefix = f"{folder}/" if folder.parts else ""
    found = None if re.search(r"(?im)^alwaysApply[ \t]*:[ \t]*true", head) else _GLOB_KEY.search(head)
    globs = _GLOB.findall(found[1].strip().removeprefix("[").removesuffix("]")) if found else []
    globs = [] if {"**", "**/*"} & set(globs) else [glob for glob in globs if glob != "-"]
    return tuple(prefix + (glob if "/" in glob or not prefix else f"**/{glob}") for glob in globs) or (
        (f"{prefix}**",) if prefix else ()
    )


def _node(places: list[tuple[rules.Rule, str, tuple[str, ...]]]) -> Node:
    """One record for a rule, however many files state it. It governs all that any of them does."""
    rule, _, files = min(places, key=lambda place: bool(place[2]))
    sources = dict.fromkeys(f"{path}:{one.line}" for one, path, _ in places)
    node = Node(
        change_id=stable_id("rule", rule.text.casefold(), files),
        title=rule.title,
        scope=handles.scope_name(rule.topic),
        status="proposed",
        source="extractor",
        kind="constraint",
        constraints=() if rule.title == rule.text else (rule.text,),
        description=f"From {', '.join(list(sources)[:20])}.",
    )
    return (
        replace(node, files=tuple(dict.fromkeys(glob for _, _, globs in places for glob in globs))) if files else node
    )
