"""Reading the tool calls and commands that change decisions. What can't be read here is left to the audit."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from sidecar.model.decision_calls import DecisionCall

_TOOL = r"(?i)(?:MCP:|.*decision.*[-_./])?((?:add|record|update|delete)_decision|(?:add|update)_node|pivot)"
_RECORD_PATH = r"(?i:decision|\badrs?\b)"
_ENFORCING = {"status", "checks", "files", "relatedfiles", "supersedes"}


def of_tool(name: str, fields: dict[str, Any]) -> list[DecisionCall]:
    """`fields` have their names in lower case and without underscores. Each client prefixes a tool in its own way."""
    if not name.endswith(("_decision", "_node", "pivot")) or not (tool := re.fullmatch(_TOOL, name)):
        return []

    def text(*names: str) -> str:
        return next((str(fields[name]).strip() for name in names if fields.get(name)), "")

    verb, id, project = (
        tool[1].partition("_")[0],
        text("id", "nodeid", "fromid"),
        text("project", "workspace", "repopath"),
    )
    given = {name: value for name, value in fields.items() if name in _ENFORCING}
    if verb == "delete":
        return [DecisionCall("delete", id, project=project)]
    if verb == "update":
        return [DecisionCall("update", id, given, project)] if given else []
    if verb == "pivot":
        given["supersedes"] = id
    given |= {name: fields[name] for name in ("private", "type", "kind") if name in fields and "node" not in tool[1]}
    return [DecisionCall("add", "", given, project)] if given.get("supersedes") else []


def of_command(command: str) -> list[DecisionCall]:
    if not (re.search(r"\bdecide\b", command) or (re.search(r"\brm\s", command) and re.search(_RECORD_PATH, command))):
        return []
    import shlex

    calls, folder = list[DecisionCall](), ""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=";&|()<>\n")
    lexer.whitespace, lexer.whitespace_split, words = " \t\r", True, list[str]()
    with suppress(ValueError):  # a quote is left open
        for word in (*lexer, ";"):
            if word == "<<":  # what follows is text
                break
            if word.strip(";&|()<>\n") or not word:
                words.append(word)
                continue
            while words and (words[0] in ("uv", "run", "env", "command", "git") or "=" in words[0]):
                del words[0]
            match words:
                case ["cd" | "rm", *paths] if any(path.startswith(("//", "\\\\")) for path in paths):
                    break  # Windows would look for it on the network
                case ["cd", *places]:
                    folder = posixpath.join(folder, places[-1] if places else "~")
                case ["rm", *paths] if records := tuple(
                    one for one in paths if re.search(_RECORD_PATH, f"{folder}/{one}")
                ):
                    calls.append(DecisionCall("remove files", folder=folder, words=records))
                case [program, verb, *rest] if re.fullmatch(r"(?:.*[/\\])?decide(?:\.exe)?", program):
                    calls += (replace(call, folder=folder) for call in _of_words(verb, rest))
            words = []
    return calls


def _of_words(verb: str, words: list[str]) -> Iterator[DecisionCall]:
    words = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
    if {"--help", "-h"} & {*words}:
        return

    def values(*options: str) -> list[str]:
        return [value for option, value in pairwise(words) if option in options]

    def listed(*options: str) -> list[str]:
        return [part for value in values(*options) for part in value.split(",")]

    project = next(iter(values("--project", "--workspace")), "")
    plain = [word for word in words if not word.startswith("-") and word != project] or [""]
    fields: dict[str, Any] = {"supersedes": listed("--supersedes"), "files": values("-f", "--files")}
    fields = {name: value for name, value in fields.items() if value}
    checks = values("--checks", "--check")
    fields |= {"checks": checks[0]} if checks else {}
    is_plain = len(checks) < 2 and not any(word.startswith(("--forbid", "--append")) for word in words)
    if verb == "baseline" and "--prune" not in words:
        yield DecisionCall("baseline", project=project, words=tuple(filter(None, plain)))
    elif verb == "config" and plain[0] == "weakening":
        yield DecisionCall("set weakening", words=(plain[-1],))
    elif verb in ("delete", "purge", "review") and "--history-only" not in words:
        ids = listed("--drop") if verb == "review" else plain
        yield from (DecisionCall("delete", id, project=project) for id in ids)
    elif verb in ("deprecate", "status"):
        yield DecisionCall("update", plain[0], {"status": "deprecated" if verb == "deprecate" else plain[-1]}, project)
    elif verb == "edit" and fields and is_plain:
        yield DecisionCall("update", plain[0], fields, project)
    elif verb == "pivot" or (verb == "add" and "supersedes" in fields and is_plain):
        yield DecisionCall("add", "", {"supersedes": plain[0], "private": "--private" in words} | fields, project)
