"""Options and context that many commands share."""

import re
import sys
from collections.abc import Callable
from typing import Any

import click
from click.shell_completion import CompletionItem

from sidecar.cli.output import one_line
from sidecar.model.records import Caller
from sidecar.service import GLOBAL, Project, Sidecar

CALLER = Caller("cli")
_CARRIES_ON = re.compile(
    r"(?:and|or|nor|but|so|then|if|unless|except|because|since|which|where|when|while|even|not|such|with|without"
    r"|as|for example|e\.g|i\.e|including|especially|rather|instead)\b"
)


def _complete_id(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    found = [node for node in open_project().snapshot().nodes() if node.id.startswith(typed)]
    return [CompletionItem(one_line(node.id), help=one_line(node.title[:60])) for node in found[:200]]


id_argument = click.argument("id", shell_complete=_complete_id)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
project_option = click.option(
    "--project", "--workspace", "reference", default="", metavar="NAME|PATH", help="Default: this repository."
)
global_option = click.option("--global", "globally", is_flag=True, help="Use the decisions that every project shares.")
yes_option = click.option("-y", "--yes", "-f", "--force", "yes", is_flag=True, help="Don't ask.")


def forbid_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options that `take_checks` reads."""
    for option in (
        click.option("--language", default="", help="The language of --forbid-pattern."),
        click.option("--forbid-regex", multiple=True, metavar="REGEX", help="Flag text matching an RE2 expression."),
        click.option(
            "--forbid-pattern", multiple=True, metavar="PATTERN", help="Flag code matching an ast-grep pattern."
        ),
        click.option("--forbid-import", multiple=True, metavar="MODULE", help="Flag imports of a module."),
        click.option(
            "--checks",
            "--check",
            "checks",
            multiple=True,
            metavar="JSON",
            help="A check of any kind, or a list, in JSON or YAML. `decide checks kinds` explains them.",
        ),
    ):
        command = option(command)
    return command


def take_checks(options: dict[str, Any]) -> list[Any]:
    """Remove `forbid_options` from a command's options, and return the checks that they stand for."""
    language = options.pop("language")
    return [check for text in options.pop("checks") for check in _checks_in(text)] + [
        {"kind": kind, "match": match, "language": language if kind == "pattern" else ""}
        for kind in ("import", "pattern", "regex")
        for match in options.pop(f"forbid_{kind}")
    ]


def _checks_in(text: str) -> list[Any]:
    from sidecar.service.checks import checks_in

    return checks_in(text)


def open_project(reference: str = "", *, globally: bool = False, create: bool = False) -> Project:
    return Sidecar.here().project(GLOBAL if globally else reference, create=create)


def interactive() -> bool:
    """Questions are asked only on a terminal."""
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str, *, yes: bool) -> None:
    """Ask on a terminal. A script is taken at its word."""
    if not yes and interactive():
        click.confirm(question, abort=True, err=True)


def comma_separated(values: tuple[str, ...]) -> list[str]:
    """Split at commas, but not at those inside backticks, quotes, brackets or a number."""
    item = r"""(?:`[^`]*`|"[^"]*"|\([^()]*\)|\[[^][]*]|\{[^{}]*}|(?<=\d),(?=\d{3}\b)|[^,])+"""
    return [part.strip() for value in values for part in re.findall(item, value) if part.strip()]


def constraints_in(values: tuple[str, ...]) -> list[str]:
    """Rules separated by commas. A sentence that carries on past a comma stays whole, as do rules given one by one."""
    parts = comma_separated(values)
    if len(values) > 1 or any(map(_CARRIES_ON.match, parts[1:])):
        return [value.strip() for value in values if value.strip()]
    return parts
