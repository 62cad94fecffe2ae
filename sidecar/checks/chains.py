"""Code as a chain of names and calls, less what doesn't change its meaning: `a?.b<T>(x)` reads as `a.b(x)`."""

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode

CHAINS = frozenset(
    """attribute member_expression member_access_expression conditional_access_expression member_binding_expression
    selector_expression field_expression field_access scoped_identifier scoped_type_identifier qualified_identifier
    qualified_name qualified_type navigation_expression navigation_suffix scope_resolution namespace_name
    nested_identifier nullsafe_member_access_expression call call_expression invocation_expression method_invocation
    call_suffix function_call_expression member_call_expression nullsafe_member_call_expression scoped_call_expression
    new_expression object_creation_expression generic_function generic_name generic_type template_function
    template_method instantiation_expression non_null_expression parenthesized_expression type_conversion_expression
    alias_qualified_name""".split()  # noqa: SIM905
)
ARGUMENTS = frozenset({"argument_list", "arguments", "value_arguments"})
HOLE = re.compile(r"zz(One|Many)_(\w*);?")
"""What a metavariable is parsed as, since `$A` is not a name in most languages."""
ANNOTATION = ("subscript", "generic_type")
"""The kinds of Python's `List[int]` as a value and as an annotation."""
_IDLE = frozenset({"type_arguments", "type_argument_list", "template_argument_list", "optional_chain", "do_block"})
_TEXT = re.compile("string|comment|text|regex|number|integer|symbol")
_WORD = re.compile(r"[^\W\d][\w$]*[?!]?|\$[\w$]*")
_STRING = re.compile(r"""(?is)([rubf@]{0,2})(#*)(\"\"\"|'''|["'`])(.*)\3\2""")
_LONGEST = 40
"""What comes before this many steps of a chain is read as one piece."""


class Step(NamedTuple):
    kind: Literal["name", "scoped", "call", "new", "other"]
    """A `scoped` name follows `::`."""
    name: str
    node: "SgNode"
    arguments: tuple["SgNode", ...] = ()


def is_word(node: "SgNode") -> bool:
    return node.is_named() and not _TEXT.search(node.kind()) and bool(_WORD.fullmatch(node.text()))


def is_chain(node: "SgNode") -> bool:
    return node.kind() in CHAINS or _indexed_name(node) is not None or is_word(node)


def parts(node: "SgNode") -> list["SgNode"]:
    """A node's children, less comments and separators."""
    return [one for one in node.children() if "comment" not in (kind := one.kind()) and kind not in (",", ";")]


def items(node: "SgNode") -> list["SgNode"]:
    """What a bracketed list holds."""
    return [one for one in parts(node) if one.is_named()]


def string_value(node: "SgNode") -> str | None:
    """The same in any style of quotes. None for other code, and for a string with code in it."""
    if "string" not in node.kind() or "concatenated" in node.kind() or not (found := _STRING.fullmatch(node.text())):
        return None
    if any(re.search("interpolat|substitution|variable", child.kind()) for child in node.children()):
        return None
    return ("b" if "b" in found[1].lower() else "") + '"' + re.sub(r"""\\(["'`])""", r"\1", found[4])


def _indexed_name(node: "SgNode") -> str | None:
    """In JavaScript, `a["b"]` is `a.b`."""
    index = node.field("index") if node.kind() == "subscript_expression" and node.field("object") else None
    value = index and string_value(index)
    return value[1:] if value and _WORD.fullmatch(value[1:]) else None


def steps(node: "SgNode") -> list[Step]:
    found: list[Step] = []
    _flatten(node, found, _LONGEST)
    if found and found[0].kind == "new" and found[-1].kind != "call":
        found.append(Step("call", "", node))
    return found or [Step("other", "", node)]


def _flatten(node: "SgNode", found: list[Step], room: int, *, scoped: bool = False) -> None:
    kind = node.kind()
    if room and (name := _indexed_name(node)) is not None:
        _flatten(node.children()[0], found, room - 1)
        found.append(Step("name", name, node))
    elif kind in ARGUMENTS:
        found.append(Step("call", "", node, tuple(items(node))))
    elif found and (kind == "generator_expression" or (kind == "annotated_lambda" and found[-1].kind != "call")):
        # The only argument, as in `f(x for x in y)` and Kotlin's `f { }`.
        found.append(Step("call", "", node, (node,)))
    elif room and kind in ("as_expression", "satisfies_expression"):
        _flatten(node.children()[0], found, room - 1)
    elif room and kind == "type_conversion_expression":  # as Go's parser reads `f[T](x)`
        callee, *arguments = items(node)
        _flatten(callee, found, room - 1)
        found.append(Step("call", "", node, tuple(arguments)))
    elif room and (kind in CHAINS or (kind == "postfix_expression" and node.text().endswith("!!"))):
        for child in parts(node):
            if not child.is_named():
                scoped = child.kind() == "::"
                if child.kind() == "new" and not found:
                    found.append(Step("new", "", child))
            elif child.kind() == "index_expression" and kind == "call_expression" and child.field("operand"):
                _flatten(child.children()[0], found, room - 1)  # Go's type arguments
            elif child.kind() not in _IDLE:
                _flatten(child, found, room - 1, scoped=scoped)
    elif is_word(node):
        found.append(Step("scoped" if scoped and found else "name", node.text(), node))
    else:
        found.append(Step("other", "", node))
