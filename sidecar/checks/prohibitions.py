"""Reading a sentence such as "Never call `console.log`; use `logger`".

Precision comes first: a prohibition counts only if all of it is understood. "Don't use `float` for money" forbids
nothing that a check could see, and "The domain must not import `orm`" doesn't say which files the domain is.
"""

import re
from collections.abc import Iterator

from sidecar.model.records import Value

TESTS = ("{test,tests,__tests__,spec,e2e}/", "{test_*,conftest}.py", "*{_test,.test,.spec}.*")
_LONGEST_SENTENCE = 600

_NEVER = r"never|do not|don't|avoid|stop|no longer|(?:must|shall|should|may|will) (?:not|never)|mustn't|shouldn't"
_EVERYONE = r"we|you|(?:the |all |our )?(?:code|codebase|project|developers|contributors|agents)"
_VERB = (
    r"(?P<imports>import(?:ing)?|require|include|depend(?:ing)? on|install(?:ing)?|add a dependency on)"
    r"|(?P<calls>call(?:ing)?|invok(?:e|ing))|us(?:e|ing)|access(?:ing)?|read(?:ing)?(?: from)?"
)
_FILLER = r"(?:(?:the|any|raw|bare|plain|direct|built-?in|native|deprecated|global|us(?:e|age) of|calls? to) )*"
_NAME = r"`[^`]+`|[@\w][\w@/.:-]*[\w!$](?:\(\))?"
_NAMES = rf"(?P<names>(?:{_NAME})(?:(?:,? (?:or|and|nor) |, | ?/ ?)`[^`]+`|,? (?:or|nor|and(?= \w+\.\w)) (?:{_NAME}))*)"
_NOUN = (
    r"(?: (?:(?P<packages>librar(?:y|ies)|(?:package|module|crate|gem|import)s?|dependenc(?:y|ies))"
    r"|(?:function|method|call|statement|type|keyword|macro)s?|class|api))?"
)
_THING = _FILLER + _NAMES + _NOUN
_BANNED = (
    r"(?:is|are) (?:strictly )?(?:banned|forbidden|prohibited|disallowed|not (?:allowed|permitted))"
    r"|(?:must|shall|should|may) (?:not|never) be (?:used|(?P<calls>called)|(?P<imports>imported))"
)
_ANYWHERE = (
    rf"(?:(?P<subject>[\w `/*.-]{{1,60}}?) )??(?:{_NEVER}):? (?:ever |directly )?(?:{_VERB}) {_THING}",
    rf"{_THING} (?:{_BANNED})",
)
_RULES_ONLY = (
    rf"no (?:direct )?(?P<imports>imports? (?:of|from)|dependenc(?:y|ies) on) {_THING}",
    rf"(?:no|avoid|never|ban|forbid) {_THING}",
    rf"(?:always )?(?:use|(?P<calls>call)|(?P<imports>import)) (?:{_NAME})(?:,? (?:and )?(?:not|never)"
    rf"| instead of| rather than) {_THING}",
)
"""In a document's prose these usually describe one spot of code. In a list of constraints they are rules."""

_PATH = r"`[\w*.@{},-]*/[\w*./@{},-]*`|`[\w*-]+\.\w{1,4}`|[\w*.-]+/[\w*./-]*"
_PATHS = rf"(?:{_PATH})(?:(?:,? (?:or|and) |, )(?:{_PATH}))*"
_QUALIFIER = (
    r",? (?:directly|at all|ever|instead"
    rf"|(?:anywhere )?(?:in|inside|within|under)(?: (?:any )?(?:files?|code) (?:in|under))? (?P<files>{_PATHS})"
    r"|(?:anywhere )?(?:outside(?: of)?|except(?: in| for)?) "
    rf"(?:(?P<spared>{_PATHS})|(?P<tests>tests|test (?:code|files)))"
    r"|(?P<in_tests>in (?:tests|test (?:code|files)))"
    r"|(?P<shipped>in (?:production|non-test|shipped)(?: code)?)"
    r"|(?:anywhere )?in (?:(?:this|the|our|any|committed) )?(?:code|codebase|source code|project|repo|repository)"
    r"|anywhere)(?![\w-])"
)
_END = r"\s*(?:[.!]?$|[;:(—–]|--? |,? (?:because|since|as it)\b|, (?:use|prefer|call|import|always|it|they)\b)"
_RESERVATION = (
    r"\b(?:except\w*|unless|outside|only|allowed|permitted|exempt\w*|acceptable|fine|ok|okay|but|when|if|until|yet"
    r"|where|wherever|whenever)\b"
)
_NEGATIVE_WORDS = "not |n't|never|no |avoid|stop |ban|forbid|prohibit|disallow|instead|rather"


class Prohibition(Value, frozen=True):
    names: tuple[str, ...]
    """With their backticks, if they had them."""
    sentence: str
    is_import: bool
    is_call: bool
    is_use: bool
    """It forbids using the names, so even a plain word among them may be a package."""
    files: tuple[str, ...]
    spared: tuple[str, ...]
    is_placed: bool
    """It says where it holds, if only "anywhere"."""


def prohibitions(text: str, *, is_rule: bool, is_scoped: bool = False) -> Iterator[Prohibition]:
    """`is_rule`: the text is a constraint, not prose. `is_scoped`: its decision names the files that it is about."""
    # A later clause of prose, or an item that starts in lower case, hangs on what came before it.
    clauses = r"^|; |, (?=(?i:never|do not|don't) )" if is_rule else "^(?![a-z])"
    for sentence in _sentences(text, is_rule):
        for clause in re.finditer(clauses, sentence):
            for form in (*_ANYWHERE, *_RULES_ONLY) if is_rule else _ANYWHERE:
                found = re.compile(form, re.IGNORECASE).match(sentence, clause.end())
                if found and (read := _read(found, is_rule, is_scoped)):
                    yield read
                    break


def _sentences(text: str, is_rule: bool) -> Iterator[str]:
    text = re.sub(r"(?ms)^[ \t]*+(```|~~~).*?(?:^[ \t]*+\1|\Z)", "", text.replace("’", "'"))
    for block in re.split(r"\n[ \t]*+(?:\n|[-*+] |\d++[.)] )", "\n" + text):
        if (is_rule or "`" in block) and _is_negative(block):
            plain = re.sub(r"(`[^`]*`)|\*\*|(?<!\w)__(?=[A-Z])", r"\1", " ".join(block.split()))
            for sentence in re.split(r"(?<=[.!?]) (?=[A-Z`])", plain):
                if len(sentence) < _LONGEST_SENTENCE and (is_rule or "`" in sentence) and _is_negative(sentence):
                    yield re.sub(r"^[^\w`@]+", "", sentence)


def _is_negative(text: str) -> bool:
    """A quick test that spares most writes from compiling the grammar."""
    return bool(re.search(_NEGATIVE_WORDS, text.lower()))


def _groups(found: re.Match[str]) -> dict[str, str]:
    return {name: text for name, text in found.groupdict().items() if text}


def _read(found: re.Match[str], is_rule: bool, is_scoped: bool) -> Prohibition | None:
    sentence, said, at = found.string, _groups(found), found.end()
    while qualifier := re.compile(_QUALIFIER, re.IGNORECASE).match(sentence, at):
        said |= _groups(qualifier)
        at = qualifier.end()
    subject, rest = said.get("subject", "we"), sentence[at:]
    if "/" in subject and (place := re.fullmatch(rf"(?i)(?:(?:code|files|modules) (?:in|under) )?({_PATHS})", subject)):
        said.setdefault("files", place[1])
    elif not re.fullmatch(f"(?i){_EVERYONE}", subject) and not (is_scoped and _is_a_place(subject)):
        return None
    is_here = is_scoped and re.match(r" (?:in|inside|within|from) [\w -]+(?:[.;]|, use |$)| here\b", rest)
    if not (is_here or re.match(_END, rest)) or re.search(_RESERVATION, rest, re.IGNORECASE):
        return None
    spared = _paths(said.get("spared", "")) + (TESTS if "tests" in said or "shipped" in said else ())
    if not is_rule and not spared and re.search(r"(?i)\b(?:raw|direct|directly|wrapper|helper)\b", sentence):
        return None  # something wraps it, and prose doesn't say where
    names = re.findall(_NAME if is_rule else "`[^`]+`", found["names"])
    files = _paths(said.get("files", "")) or (TESTS if "in_tests" in said else ())
    if "in_tests" in said and is_scoped:
        return None  # a check's files replace its decision's, so this would reach other folders' tests
    return Prohibition(
        names=tuple(name for name in names if name.lower() not in ("or", "and", "nor")),
        sentence=sentence,
        is_import="imports" in said or "packages" in said,
        is_call="calls" in said,
        is_use=bool(re.search(r"(?i)\bus(?:e|ed|ing|age)\b", found[0])),
        files=files,
        spared=spared + _replacement(sentence, names),
        is_placed=bool(spared or files or "anywhere" in sentence[:at]),
    )


def _is_a_place(subject: str) -> bool:
    """Whether a subject, such as "the domain layer", can be taken to mean the decision's own files."""
    return not re.search(rf"(?i){_RESERVATION}|`|\b(?:other|new|tests?)\b", subject)


def _replacement(sentence: str, forbidden: list[str]) -> tuple[str, ...]:
    """The file that provides what to use instead, such as `logger.ts`, may well use what it replaces."""
    offered = re.findall(r"(?i)\b(?:use|through|via) (?:the |our )?(`[^`]+`|\w+(?=\.\w|\.?$| instead))", sentence)
    stems = (re.match(r"`?(?:[^`]*/)?(\w+)", name) for name in offered if name not in forbidden)
    files = (f"{stem[1]}.*" for stem in stems if stem and f"{stem[1]}." not in " ".join(forbidden))
    return tuple(dict.fromkeys(spelling for file in files for spelling in (file, file.lower())))


def _paths(text: str) -> tuple[str, ...]:
    return tuple(path.strip("`").removeprefix("./").rstrip(".") for path in re.findall(_PATH, text))
