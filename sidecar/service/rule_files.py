"""The repository's files of instructions for agents, and whether decisions account for their rules."""

from sidecar.model.records import Node, Value
from sidecar.relevance.rules import tree_of
from sidecar.workspace.snapshot import Snapshot


class RuleFile(Value, frozen=True):
    """A file of instructions for coding agents, such as AGENTS.md."""

    path: str
    decisions: list[str]
    """The ids of the decisions whose `context` names it."""
    is_done: bool
    """One of them is guidance, which accounts for the rules that got no check."""
    has_changed: bool = False
    """It was done, and has been edited since."""


def accounted_for(snapshot: Snapshot, nodes: list[Node]) -> list[RuleFile]:
    with_context = [node for node in nodes if node.context and not node.is_global]
    return [_rule_file(snapshot, path, with_context) for path in _rule_paths(snapshot)]


def _rule_paths(snapshot: Snapshot) -> list[str]:
    checkout = snapshot.project.checkout
    likely = (path for path in checkout.files() if path.lower().endswith((".md", ".mdc", "rules"))) if checkout else ()
    return sorted(filter(tree_of(snapshot.project).is_file, filter(_is_shared_rule_file, likely)))


def _rule_file(snapshot: Snapshot, path: str, nodes: list[Node]) -> RuleFile:
    from sidecar.formats import rule_files

    citing = [node for node in nodes if rule_files.names(node.context, path)]
    read = [node.checked_against for node in citing if node.enforcement == "guidance"]
    now = rule_files.digest(root, path) if read and (root := snapshot.project.root) else ""
    is_done = any(not digests or now in digests.split() for digests in read)
    return RuleFile(path, [node.id for node in citing], is_done, has_changed=bool(read) and not is_done)


def digests(snapshot: Snapshot, context: str) -> str:
    """Of those that a decision's context names, as they are now."""
    from sidecar.formats import rule_files

    if not ((root := snapshot.project.root) and context):
        return ""
    return " ".join(rule_files.digest(root, path) for path in _rule_paths(snapshot) if rule_files.names(context, path))


def _is_shared_rule_file(path: str) -> bool:
    """`docs/agents.md` is a page about agents, and `CLAUDE.local.md` is one person's."""
    from sidecar.formats import rule_files

    folder, _, name = path.rpartition("/")
    is_a_page = folder and name in rule_files.PAGE_NAMES and not folder.endswith("/rules")
    return rule_files.is_rule_file(path) and not is_a_page and name.lower() != "claude.local.md"
