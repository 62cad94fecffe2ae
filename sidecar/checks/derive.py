"""Checks that follow from a decision's own words. They only inform, until someone confirms them."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from sidecar.checks.languages import language_of
from sidecar.checks.patterns import NAME
from sidecar.checks.prohibitions import TESTS, Prohibition, prohibitions
from sidecar.model.errors import InvalidError
from sidecar.model.records import Alternative, Check, Node

_MOST_CHECKS = 50
_NOT_SHIPPED = (*TESTS, "{scripts,examples}/")
_PACKAGE = r"(?:@[\w.-]+/|node:)?[A-Za-z][\w-]*(?:(?:[./:]|::)[A-Za-z][\w-]*)*"
_OPTION = (
    rf"(?i)(?:(?:use|using|keep|keeping|adopt|add) )?(?:the )?`?({_PACKAGE})`?(?: v?\d[\w.]*)?"
    r"(?: (?:library|package|module|crate|gem))?(?:\.?|(?: \(|: | [-—–] )(.*?)\)?)"
)
_NOT_PACKAGES = (
    r"(?i)none|nothing|neither|both|other|custom|manual(?:ly)?|native|vanilla|std(?:lib)?|diy|n/a|it|them|this|that"
    r"|any(?:thing)?|code|new|more|built-?in|in-house|(?:hand|home|self|roll|do|status)-[\w-]+|homegrown"
)
_GIT_NAMES = ("main", "master", "trunk", "develop", "latest", "production", "staging")
"""Branches and tags, which are written in backticks as packages are."""
_PROSE = (
    r"(?!requests$)\w*(?:[^aijos]s|[st]ion|[ae]nce|ing|ism|ity|ment(?<!^moment))"
    r"|magic|force|root|sudo|state|float|double|null|global|inline|shell|time|random|http"
)
"""Words that, with no backticks, are more likely English than a package: floats, recursion, inheritance."""
_KEYWORDS = {"any": "typescript", "var": "javascript", "debugger": "javascript", "goto": "", "unsafe": ""}
"""With the language in which each is one, where that matters: `any` is a harmless function in Python."""
_METHODS = ("unwrap",)
"""People write `unwrap()` for what is always called on something."""
_BUILT_INS = ("alert", "eval", "exec", "fetch", "gets", "panic", "print", "printf", "sprintf", "strcat", "strcpy")


def derive(node: Node) -> tuple[Check, ...]:
    """Info checks (derived=True) from a decision's words, less those in node.muted or already in node.checks."""
    known = {_subject(match) for match in (*node.muted, *(check.match for check in node.checks if not check.derived))}
    found: dict[str, Check] = {}
    for check in _candidates(node):
        if (subject := _subject(check.match)) not in known and _can_run(check, node):
            found.setdefault(subject, replace(check, severity="info", derived=True))
        if len(found) == _MOST_CHECKS:
            break
    return tuple(found.values())


def _can_run(check: Check, node: Node) -> bool:
    """Nobody wrote it, so it mustn't fail `lint` as a broken check: a pattern can't apply to `package.json`."""
    from sidecar.checks.validate import validate

    try:
        validate(check, node.files)
    except InvalidError:
        return False
    return True


def _subject(match: str) -> str:
    """A written `console.log($$$)` makes a derived `console.log` needless, whatever its metavariables are called."""
    return re.sub(r"\$\w+", "$", match.partition("(")[0]).casefold()


def _candidates(node: Node) -> Iterator[Check]:
    if node.kind == "dependency":
        yield from filter(None, map(_rejected_package, node.rejected))
    prose = [section.text for section in node.sections if section.role in ("decision", "consequences", "other")]
    # An ADR's constraints are extracts of its prose, and its files are seldom the place that a sentence is about.
    texts = [
        *((text, not node.sections) for text in node.constraints),
        (node.title, True),
        *((t, False) for t in prose),
    ]
    is_scoped = bool(node.files) and not node.sections
    said = (one for text, is_rule in texts for one in prohibitions(text, is_rule=is_rule, is_scoped=is_scoped))
    for one in said:
        for check in filter(None, (_forbidding(name, one) for name in one.names)):
            if check.kind == "import" and f"node:{check.match}" in one.sentence:
                continue  # to a check, `node:fs` is `fs`, so it would flag the spelling that is asked for
            # "No `console.log`" is seldom meant for tests and scripts. A package is unwanted in those too.
            aside = () if one.is_placed or node.files or check.kind == "import" else _NOT_SHIPPED
            yield replace(check, files=one.files, exclude=one.spared + aside, message=one.sentence)


def _rejected_package(alternative: Alternative) -> Check | None:
    found = re.fullmatch(_OPTION, alternative.option.strip()[:500])
    if not found or re.fullmatch(_NOT_PACKAGES, found[1]):
        return None
    name = _package_name(found[1])
    reason = alternative.reason or found[2]
    return Check("import", name, message=f"`{name}` was rejected" + (f": {reason[:300]}" if reason else ""))


def _package_name(name: str) -> str:
    """People write Moment.js for the package `moment`, but `chart.js` is spelled so."""
    return name[:-3].lower() if re.fullmatch(r"[A-Z]\w*\.js|moment\.js", name) else name


def _forbidding(written: str, said: Prohibition) -> Check | None:
    """The check for one name. A plain word is taken as a package, which can fire only where one is imported."""
    name = _package_name(written.strip("`").strip())
    is_marked = name != written
    is_file = "." in name and (language := language_of(name)) and language.name != "ini"  # not `process.env`
    if is_file and not said.is_import:
        return None
    if not said.is_import and (check := _code(name, is_marked, said.is_call)):
        return check
    return Check("import", name) if _is_package(name, is_marked, said) else None


def _is_package(name: str, is_marked: bool, said: Prohibition) -> bool:
    if said.is_call or not re.fullmatch(_PACKAGE, name):
        return False
    if said.is_import:
        return not re.fullmatch(_NOT_PACKAGES, name)
    if name in _GIT_NAMES:
        return False
    if name.isupper() or (not is_marked and re.search("[a-z][A-Z]", name)):  # a constant, or a class
        return False
    is_a_word = name in _KEYWORDS or re.fullmatch(_NOT_PACKAGES, name) or re.fullmatch(_PROSE, name.lower())
    return is_marked or (said.is_use and not is_a_word)


def _code(name: str, is_marked: bool, is_call: bool) -> Check | None:
    if owner := re.fullmatch(r"([A-Za-z_]\w+)\.\*", name):
        return Check("pattern", f"{owner[1]}.$_($$$)")
    if not (found := re.fullmatch(rf"(\.?)({NAME})(!?)(\((?:\.\.\.|…)?\))?", name)):
        return None
    dot, callee, macro, brackets = found.groups()
    if dot or callee in _METHODS:
        return Check("pattern", f"$_.{callee}($$$)") if brackets or not dot else None
    if not macro and re.search(r"\w\w(?:\.|::)[\w$]", callee):
        return Check("pattern", callee)
    if brackets or callee in _BUILT_INS or (is_marked and (macro or is_call)):
        return Check("pattern", f"{callee}{macro}($$$)")
    if is_marked and (callee in _KEYWORDS or re.search(r"[a-z][A-Z_]|[A-Z]{2}[a-z]{2}", callee)):
        return Check("pattern", callee, _KEYWORDS.get(callee, ""))
    return None
