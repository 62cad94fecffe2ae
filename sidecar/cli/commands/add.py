from functools import partial
from typing import Any

import click
from msgspec.structs import replace

from sidecar.cli import cards, graph_text
from sidecar.cli.options import (
    CALLER,
    comma_separated,
    constraints_in,
    forbid_options,
    global_option,
    interactive,
    json_option,
    open_project,
    project_option,
    take_checks,
)
from sidecar.cli.output import emit, note
from sidecar.model.records import DEFAULT_SCOPE, KINDS, NODE_TYPES, STATUSES, Caller
from sidecar.present import decision_json, graph_json, shapes
from sidecar.present.shapes import Json
from sidecar.service import Project, receipts

_PERCENT: click.ParamType[Any] = click.IntRange(0, 100)
_NODE_OPTIONS = ("parent", "commit", "prompt")


class _NodeType(click.Choice[str]):
    def get_invalid_choice_message(self, value: Any, ctx: click.Context | None) -> str:
        return f'{super().get_invalid_choice_message(value, ctx)} To record a decision: decide add -d "DECISION".'


@click.command("add")
@click.argument("node_type", metavar="[TYPE]", type=_NodeType(NODE_TYPES, case_sensitive=False), required=False)
@click.argument("title", default="")
@click.option("-s", "--scope", help="Area, such as UI or API. Default: that of --supersedes, or General.")
@click.option("-d", "--decision", "--description", "text", help="What was decided. After TYPE TITLE: the description.")
@click.option("-r", "--rationale", help="Why.")
@click.option("-c", "short_c", multiple=True, help="Short for --constraints. After TYPE TITLE: for --confidence.")
@click.option("--constraints", multiple=True, help="Rules that follow. Repeat it, or separate them by commas.")
@click.option("--confidence", type=_PERCENT, help="How sure you are.")
@click.option("-f", "--files", multiple=True, metavar="GLOB", help="A file, glob or path::Symbol that it governs.")
@forbid_options
@click.option("--guidance", metavar="REASON", help="Why no check can express it.")
@click.option("--when", multiple=True, metavar="TASK", help="A task or symptom that should find it. Repeat it.")
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False))
@click.option("--status", type=click.Choice(STATUSES, case_sensitive=False), metavar="STATUS", help="Such as proposed.")
@click.option("--rejected", "alternatives", multiple=True, metavar="OPTION", help="An option that was turned down.")
@click.option("--supersedes", multiple=True, metavar="ID", help="A decision that this one replaces.")
@click.option("--theme", "themes", multiple=True, help="A theme to tag it with.")
@click.option("--parent", metavar="ID", help="After TYPE TITLE: the node that leads to this one.")
@click.option("--commit", metavar="REV", help="After TYPE TITLE: the commit that holds the work, such as HEAD.")
@click.option("-p", "--prompt", help="After TYPE TITLE: the request that led to it.")
@click.option("-b", "--branch", help="Default: the branch that is checked out.")
@click.option("--private", is_flag=True, help="Keep it on this machine: it gets no file, and goes to no server.")
@click.option("--force", is_flag=True, help="Add it although similar decisions exist.")
@global_option
@project_option
@json_option
def command(
    node_type: str | None,
    title: str,
    text: str | None,
    short_c: tuple[str, ...],
    branch: str | None,
    force: bool,
    globally: bool,
    reference: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Record a decision, or add a node to the graph.

    \b
      decide add -s API -d "Use httpx" -r "It does async" --forbid-import requests
      decide add goal "Add user authentication" -c 90

    TYPE is goal, option, decision, action, outcome, observation or revisit. With no TYPE and no -d, it asks for each
    part of a decision.
    """
    caller = replace(CALLER, branch=branch)
    if node_type:
        if not title.strip():
            raise click.UsageError(f'Give the node a title: decide add {node_type} "TITLE".')
        options |= {"node_type": node_type, "title": title, "description": text}
        if short_c:
            options["confidence"] = _PERCENT(short_c[-1].removesuffix("%"), click.Option(["-c"]))
        _add_node(open_project(reference, globally=globally, create=True), caller, _fields(**options), as_json)
    else:
        if misplaced := [name for name in _NODE_OPTIONS if options[name]]:
            raise click.UsageError(f"--{misplaced[0]} belongs to the form `decide add TYPE TITLE`.")
        options |= {"decision": text, "constraints": options["constraints"] + short_c}
        fields = _fields(**(options if text and text.strip() else _asked(options)))
        _add_decision(open_project(reference, create=True), caller, fields, as_json, force=force, globally=globally)


def _asked(options: Json) -> Json:
    if not interactive():
        raise click.UsageError('Say what was decided: decide add -s SCOPE -d "DECISION".')
    ask = partial(click.prompt, err=True)
    optional = partial(ask, default="", show_default=False)
    return options | {
        "scope": options["scope"] or ask("Scope", default=DEFAULT_SCOPE),
        "decision": ask("Decision"),
        "rationale": options["rationale"] or optional("Rationale (optional)"),
        "constraints": options["constraints"] or (optional("Constraints (optional, comma-separated)"),),
    }


def _fields(**options: Any) -> Json:
    """The options that were given, under the names that the service takes."""
    checks = take_checks(options)
    lists = {name: comma_separated(options[name]) for name in ("files", "supersedes", "themes")}
    return shapes.filled(**options | lists | {"constraints": constraints_in(options["constraints"]), "checks": checks})


def _add_node(project: Project, caller: Caller, given: Json, as_json: bool) -> None:
    from sidecar.service.graph.writes import NewNode, add_node

    created = add_node(project, caller, NewNode.parse(given))
    lines = [graph_text.created(created.node, retry=created.retry)]
    lines += [f"Linked {graph_text.arrow(link.arrow)}" for link in created.links]
    emit(created, as_json, lambda _: lines, graph_json.created)
    if not as_json:
        graph_text.remarks(created.advice, created.neighbours)


def _add_decision(project: Project, caller: Caller, given: Json, as_json: bool, *, force: bool, globally: bool) -> None:
    from sidecar.service import decisions
    from sidecar.service.arguments import DecisionFields

    add = partial(decisions.add, project, caller, globally=globally)
    added = add(DecisionFields.parse(given), force=force)
    if not added.node and not as_json:
        similar = cards.cards(added.neighbours.similar)
        click.echo("\n".join(["Similar decisions are in force:", "", *similar, ""]))
        answer = _settled([match.node.id for match in added.neighbours.similar]) if interactive() else "n"
        if answer in ("n", "no"):
            note("Not added. Use --supersedes ID to replace one of them, or --force to add it beside them.")
            raise SystemExit(1)
        more = {} if answer in ("y", "yes") else {"supersedes": [*given.get("supersedes", ()), answer]}
        added = add(DecisionFields.parse(given | more), force=True)
    emit(receipts.added(project, added), as_json, cards.added, decision_json.added)
    if not added.node:
        raise SystemExit(1)


def _settled(ids: list[str]) -> str:
    answers = click.Choice(["y", "yes", "n", "no", *ids], case_sensitive=False)
    question = "Continue anyway? (y/N, or the id of one to supersede)"
    return str(click.prompt(question, type=answers, default="n", show_default=False, show_choices=False, err=True))
