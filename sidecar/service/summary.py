"""How a project's decisions stand, at a glance."""

import posixpath
import re
from collections import Counter

from sidecar.model.records import Node, Value
from sidecar.relevance.rules import Rules, tree_of
from sidecar.relevance.tallies import tally
from sidecar.service import coverage, sync
from sidecar.service.agents import review
from sidecar.sharing import overruled
from sidecar.workspace.project import Project
from sidecar.workspace.snapshot import Snapshot

_SECONDS = 3.0
_CI_FILE = re.compile(
    r"(?i)\.(github|gitea|forgejo)/(workflows|actions)/|\.(circleci|buildkite|woodpecker|gitlab|ci)/"
    r"|(\.gitlab-ci|azure-pipelines|bitbucket-pipelines|\.travis|\.drone|\.woodpecker)\.ya?ml$|Jenkinsfile$"
)
_RUNS_LINT = re.compile(r"(?m)^[^#\n]*\bdecide[ -]lint\b|\A# Written by `decide connect github`")
"""The workflow that we write runs it through our action, whose name is the user's choice."""


class Violations(Value, frozen=True):
    failing: int
    baselined: int
    waived: int
    partial: bool
    """Time ran out before every file was checked."""


class Summary(Value, frozen=True):
    workspace: str
    in_git: bool
    coverage: coverage.Coverage
    sources: dict[str, int]
    """How many of the decisions in force each folder or file holds, and under "" how many have no file."""
    global_decisions: int
    violations: Violations
    waiting: list[Node]
    adrift: list[Node]
    overruled: dict[str, list[str]]
    unshared: int
    unshared_checks: list[Node]
    """Decisions whose checks CI can't see."""
    problems: int
    """Files that can't be used."""
    notices: int
    """Files in which something was left out."""
    ci: list[str]
    """The CI files that run `decide lint`."""


def summarise(project: Project) -> Summary:
    snapshot = project.snapshot()
    found = coverage.of_snapshot(snapshot)
    own = [node for node in found.decisions if not node.is_global]
    return Summary(
        workspace=project.name,
        in_git=bool(project.checkout),
        coverage=found,
        sources=dict(Counter(map(_source, own)).most_common()),
        global_decisions=len(found.decisions) - len(own),
        violations=violations(snapshot),
        waiting=review.waiting(snapshot),
        adrift=snapshot.adrift(),
        overruled=overruled.unreported(project),
        unshared=len(sync.unshared_keys(snapshot) & {node.key for node in own}),
        unshared_checks=sync.unshared_checks(snapshot),
        problems=len({one.path for one in snapshot.problems}),
        notices=len({one.path for one in snapshot.notices}),
        ci=_ci_files(snapshot),
    )


def violations(snapshot: Snapshot) -> Violations:
    tallies = tally(snapshot, seconds=_SECONDS, samples=0) if Rules(snapshot).nodes else []
    return Violations(
        failing=sum(one.fires for one in tallies if one.check.severity != "info"),
        baselined=sum(one.baselined for one in tallies),
        waived=sum(one.waived for one in tallies),
        partial=any(one.partial for one in tallies),
    )


def _source(node: Node) -> str:
    folder = posixpath.dirname(node.path)
    return f"{folder}/" if folder and not node.entry else node.path


def _ci_files(snapshot: Snapshot) -> list[str]:
    tree = tree_of(snapshot.project)
    paths = filter(_CI_FILE.match, tree.paths()) if snapshot.project.checkout else ()
    return [path for path in paths if tree.is_file(path) and _RUNS_LINT.search(tree.text(path) or "")]
