"""The rules in files written for coding agents: CLAUDE.md, AGENTS.md and Cursor's rule files."""

import re
from pathlib import PurePosixPath

from sidecar.formats import front_matter, markdown
from sidecar.formats.bundle import Bundle, stable_id
from sidecar.model import handles
from sidecar.model.records import Node
from sidecar.model.wording import counted

FORMAT = "agent rules"
_LONGEST_SENTENCE = 400
"""A longer one is a table or an index that happens to hold a word like `must`."""
_NAMES = {"claude.md", "claude.local.md", "agents.md", "gemini.md", ".cursorrules", ".windsurfrules"}
_IMPERATIVE = re.compile(
    r"(?i)(?:\w+: )?(?:always|never|avoid|prefer|use|keep|only|no|do not|don['’]t|ensure|make sure|follow|put"
    r"|place|write|name|run|add|import|return|throw|raise|log|validate|treat|require|document|test|commit|define"
    r"|wrap|store) "
)
_OBLIGING = re.compile(r"(?i)\b(?:must|never|always|should|shall|forbidden|prohibited|not allowed|do not|don['’]t)\b")
_RULES_HEADING = re.compile(r"(?i)\b(?:rule|convention|style|guideline|standard|constraint|gotcha)s?\b|\balways\b")
_FILLER = re.compile(r"(?i)for|the|general|important|critical|key|rules?|conventions?|guidelines?|do|dos|\d+")
_GLOB_KEY = re.compile(r"(?im)^(?:globs|paths)[ \t]*:(.*(?:\n[ \t]*-.*)*)")
_GLOB = re.compile(r"""(?:\{[^{}]*}|[^\s,"'{}])+""")


def is_rule_file(path: str) -> bool:
    file = PurePosixPath(path.lower())
    return file.name in _NAMES or file.suffix == ".mdc" or (file.suffix == ".md" and _rules_folder(file) is not None)


def _rules_folder(file: PurePosixPath) -> PurePosixPath | None:
    return next(
        (up.parent for up in file.parents if up.name == "rules" and up.parent.name in (".cursor", ".claude")), None
    )


def read_rules(path: str, text: str) -> Bundle:
    """A file's rules as proposed decisions. `path` is from the root, because a nested file rules only its folder."""
    bundle = Bundle(FORMAT, carried=())
    head, body = front_matter.split(text)
    files = _governed(PurePosixPath(path), head)
    scope, lead_in, passed = "", "", 0
    topics: dict[int, str] = {}
    parts = markdown.blocks(body)
    listed = any(part.kind == "item" for part in parts)
    for part in parts:
        if part.kind == "heading":
            lead_in = markdown.plain(part.text).strip(" :") if part.level > 1 else ""
            topics = {level: topic for level, topic in topics.items() if level < part.level}
            topics[part.level] = _topic(lead_in)
            scope = next(filter(None, reversed(topics.values())), "")
        elif part.kind in ("item", "paragraph"):
            # A file with no list often has one rule to a line.
            lines = part.text.split("\n")
            for words in map(markdown.plain, lines if not listed and all(map(_is_rule, lines)) else [part.text]):
                if words.endswith(":"):
                    lead_in = words
                    continue
                rule = _as_rule(words, lead_in if part.kind == "item" else "", bool(files and head))
                if rule and len((node := _node(rule, scope, files, path)).title) <= _LONGEST_SENTENCE:
                    bundle.records.append(node)
                else:
                    passed += 1
    if passed:
        bundle.skipped.append(f"{path}: {counted(passed, 'passage')} with no rule")
    if included := re.findall(r"(?m)^@(\S+\.md)\s*$", body):
        bundle.skipped.append(f"{path}: the files that it includes ({', '.join(included[:5])})")
    return bundle


def _topic(heading: str) -> str:
    """A scope, which also makes the handle. "Testing rules (summary)" gives Testing, and "Never do these" nothing."""
    words = re.sub(r"\([^()]*\)|[^\w&/-]", " ", heading[:200]).split()
    return "" if _is_rule(f"{heading} ") else " ".join(word for word in words if not _FILLER.fullmatch(word))[:40]


def _is_rule(words: str) -> bool:
    is_how_to = re.match(r"(?i)run [^:`]*: `", words)  # "Run jobs: `make jobs`"
    return bool((_IMPERATIVE.match(words) and not is_how_to) or _OBLIGING.search(words))


def _as_rule(words: str, lead_in: str, in_rule_file: bool) -> str:
    """An item under "Never:" or "Don't" would say the opposite of what it means without that word."""
    negation = re.fullmatch(r"(?i)\W*(never|avoid|do not|don['’]t)s?( use| do)?\W*", lead_in)
    if negation and not re.match(r"(?i)(never|avoid|do not|don['’]t|no) ", words):
        verb = negation[1].capitalize() + (" use" if negation[2] == " use" else "")
        return f"{verb} {words[:1].lower()}{words[1:]}" if words[1:2].islower() else f"{verb} {words}"
    under_rules = in_rule_file or _RULES_HEADING.search(lead_in)
    return words if _is_rule(words) or (lead_in and under_rules and words.count(" ") > 1) else ""


def _governed(file: PurePosixPath, head: str) -> tuple[str, ...]:
    """Cursor writes `globs: *.ts,*.tsx`, which is not YAML, so the line is read as Cursor reads it."""
    folder = (_rules_folder(file) or file).parent
    folder = folder.parent if folder.name == ".claude" else folder
    prefix = f"{folder}/" if folder.parts else ""
    found = None if re.search(r"(?im)^alwaysApply[ \t]*:[ \t]*true", head) else _GLOB_KEY.search(head)
    globs = (
        [glob for glob in _GLOB.findall(found[1].strip().removeprefix("[").removesuffix("]")) if glob != "-"]
        if found
        else []
    )
    return tuple(prefix + (glob if "/" in glob or not prefix else f"**/{glob}") for glob in globs) or (
        (f"{prefix}**",) if prefix else ()
    )


def _node(rule: str, scope: str, files: tuple[str, ...], path: str) -> Node:
    sentences = markdown.sentences(rule)
    title = next(filter(_is_rule, sentences), sentences[0])
    return Node(
        change_id=stable_id("rule", rule.casefold(), files),
        title=title,
        scope=handles.scope_name(scope),
        status="proposed",
        source="extractor",
        kind="constraint",
        constraints=() if title == rule else (rule,),
        files=files,
        description=f"From {path}.",
    )
