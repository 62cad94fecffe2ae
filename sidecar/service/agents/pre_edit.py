"""The pre-edit check for an agent that asks for it, rather than being stopped by a hook."""

import time
from collections.abc import Sequence

from sidecar.checks.reading import Tree
from sidecar.checks.rule import ACROSS_FILES
from sidecar.model.file_changes import Edit, TooLargeError, normalised
from sidecar.model.records import Caller, Node, Value
from sidecar.model.results import Finding, Match, Problem
from sidecar.model.weakening import Weakening
from sidecar.relevance import lint, on_file
from sidecar.relevance.rules import tree_of
from sidecar.service.agents import context, edits, guard
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

REMEMBERED_SECONDS = 8 * 3600
"""MCP has no conversations, so a caller is taken to remember a decision for this long."""
_NO_PROJECT = (
    "{} is in no git repository, so no project's decisions were checked. Give the file's full path, or `project`."
)


class Answer(Value, frozen=True):
    verdict: edits.Verdict
    findings: Sequence[Finding]
    """Those of the verdict, and any that don't count against this edit."""
    matches: Sequence[Match]
    problems: Sequence[Problem] = ()
    unchecked: str = ""
    """Why the edit couldn't be checked, if it couldn't."""
    subject: str = ""
    """What the edit is about: the file's path, and the lines that it adds."""
    weakened: Sequence[Weakening] = ()
    policy: str = "allow"


@cached
def _read_at(project: Project) -> dict[tuple[str, ...], float]:
    """When each caller was last held up in order to read each decision."""
    return {}


def check(project: Project, caller: Caller, file: str, content: str | None) -> Answer:
    """With new content, the findings are those that it brings in. Without, they are the file's as it stands."""
    snapshot, read = project.snapshot(), _read_at(project)

    def is_news(node: Node) -> bool:
        key, now = (caller.user, caller.agent, node.change_id), time.time()
        if news := now - read.get(key, 0) > REMEMBERED_SECONDS:
            read[key] = now
        return news

    path = context.file_path(project, file)
    try:
        before = edits.on_disk(project, path)
        text = before if content is None else normalised(content)
    except TooLargeError as error:
        return Answer(edits.Verdict(), (), context.gather(snapshot, "", [path]).matches, unchecked=str(error))
    if text != before:
        verdict = edits.judge(snapshot, path, Edit(before, text), is_news)
        findings = list(verdict.findings)
    else:
        tree = tree_of(project)
        findings, in_the_way = _as_it_stands(snapshot, tree, path, text, about_to_change=content is None)
        verdict = edits.Verdict(tuple(in_the_way), edits.held(snapshot, path, is_news), tuple(tree.unchecked.values()))

    held = [Match(node, 1.0, "it must be read before this file is edited", "pre-edit") for node in verdict.held]
    shown = on_file.for_file(snapshot, path, text or "", findings=findings, weak=False)
    unchecked = _NO_PROJECT.format(project.root) if project.root and not project.checkout else ""
    old_lines = set((before or "").split("\n"))
    subject = "\n".join([path, *(line for line in (text or "").split("\n") if line not in old_lines)])
    weakened = guard.of_edits(snapshot, {path: Edit(before, text)}) if text != before else []
    policy = guard.policy(project) if weakened else "allow"
    return Answer(verdict, findings, [*held, *shown], snapshot.problems, unchecked, subject, weakened, policy)


def _as_it_stands(
    snapshot: Snapshot, tree: Tree, path: str, text: str | None, *, about_to_change: bool
) -> tuple[list[Finding], list[Finding]]:
    """A file's findings, and those of them that count against an edit. What has been committed doesn't."""
    if text is None or lint.is_ignored(snapshot.project, path):
        return [], []
    findings = lint.check_text(snapshot, path, text, tree=tree)
    fresh = lint.lint(snapshot, [path], diff="HEAD").findings if findings and snapshot.project.checkout else findings
    any_edit = lint.introduced(snapshot, path, text, text + "\n") if about_to_change else []
    frozen = [found for found in any_edit if found.kind == "frozen" and found not in findings]
    return findings + frozen, [
        found for found in fresh if found.path == path and found.kind not in ACROSS_FILES
    ] + frozen
