import tempfile
from pathlib import Path
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from sidecar.sharing.merging import absorb

from sidecar.disk.home import Home
from sidecar.formats import graph_file
from sidecar.model import clock
from sidecar.model.records import Edge, Node
from sidecar.service import Sidecar
from sidecar.sharing import git_sync, merge
from sidecar.workspace.writing import writing
from tests.support import CALLER, Repo


def at(second):
    return f"2025-01-01T00:00:{second:02d}.000000Z"


def node(key, title, second=1, **fields):
    return Node(change_id=key, title=title, created_at=at(0), updated_at=at(second), **fields)


def take(repo, *records, **options):
    with writing(repo.project(), CALLER) as change:
        return absorb(change, records, "imported", **options)


def handles(repo):
    return {found.key: found.id for found in repo.project().snapshot().nodes()}


revisions = st.builds(
    node, st.sampled_from("ab"), st.sampled_from("xy"), st.integers(1, 3), deleted_at=st.sampled_from(["", at(3)])
)


@given(st.lists(revisions), st.randoms())
def test_the_order_of_arrival_does_not_matter(records, random):
    assert merge.newest(records) == merge.newest(random.sample(records * 2, len(records) * 2))


def test_the_loser_is_kept_once_and_overwrite_reverses_it(repo):
    take(repo, node("a", "New", 2))
    assert len(take(repo, node("a", "Old")).lost) == 1
    take(repo, node("a", "Old"))
    history = repo.project().snapshot().stored.history(key="a")
    assert [(past.record.title, past.lost) for past in history] == [("Old", True), ("New", False)]
    assert take(repo, node("a", "Old"), overwrite=True).updated[0].updated_at > at(2)
    assert len(take(repo, node("a", "Old"), overwrite=True).unchanged) == 1


def test_a_newcomer_gives_up_a_taken_handle_once(repo):
    take(repo, node("a", "A", id="ui-001"))
    batch = (node("b", "B", id="ui-001"), node("c", "C", id="ui-002"), Edge(source="b", target="z"))
    first = take(repo, *batch)
    assert (len(first.renumbered), len(first.waiting)) == (1, 1)
    assert len(take(repo, *batch).unchanged) == 3
    assert handles(repo) == {"a": "ui-001", "b": "ui-003", "c": "ui-002"}


def test_with_keep_handles_the_record_here_gives_way(repo):
    take(repo, node("a", "A", id="ui-001"), node("b", "B", id="ui-002"))
    batch = (node("c", "C", id="ui-001"), node("d", "D", id="ui-002"), node("a", "A", 2, id="ui-003"))
    assert [moved.key for _, moved in take(repo, *batch, keep_handles=True).renumbered] == ["b"]
    assert handles(repo) == {"a": "ui-003", "b": "ui-004", "c": "ui-001", "d": "ui-002"}


def test_only_a_record_with_no_path_rewrites_a_file(repo):
    take(repo, node("a", "First", id="ui-001"))
    [path] = repo.json("sync")["written"]
    take(repo, node("a", "On another branch", 2, id="ui-001", path=path))
    assert "# First" in (repo.root / path).read_text()
    take(repo, node("a", "Imported", 3, id="ui-001"))
    assert "# Imported" in (repo.root / path).read_text()


class Replica:
    """A real table and checkout. Its graph.json meets the others' as git's driver or its conflict markers would."""

    def __init__(self, folder, skew):
        self.project = Sidecar(Home(folder / "home"), Repo.create(folder / "shop", commit=False).root).project()
        self.file = self.project.root / graph_file.PATH
        self.file.parent.mkdir()
        self.file.write_text("")
        self.skew = skew
        self.bases = {}

    def act(self, action, key, step):
        with writing(self.project, CALLER) as change:
            found = change.current(key)
            if action == "link":
                change.create(Edge(source=key, target="a", rationale=str(step)))
            elif not found:
                change.create(Node(change_id=key, node_type="goal", title=str(step)))
            elif action == "delete":
                change.delete(found)
            else:
                change.update(replace(found, title=str(step)))

    def sync(self):
        return git_sync.sync(self.project, CALLER).written

    def receive(self, other, with_driver):
        base = self.file.with_name("base")
        base.write_text(self.bases.get(other, ""))
        self.bases[other] = theirs = other.file.read_text()
        if with_driver:
            git_sync.merge_files(base, self.file, other.file)
        else:
            self.file.write_text(f"<<<<<<< ours\n{self.file.read_text()}\n=======\n{theirs}\n>>>>>>> theirs\n")
        return self.sync()

    def graph(self):
        view = self.project.snapshot()
        shown = {found.key: merge.portable(found) for found in view.nodes()}
        return shown, {edge.key: edge for edge in view.edges() if {edge.source, edge.target} <= shown.keys()}


actions = st.sampled_from(["edit", "edit", "delete", "link", "sync", "by hand", "driver", "markers"])
steps = st.lists(st.tuples(st.integers(0, 2), actions, st.sampled_from("abc")), min_size=8, max_size=20)


@settings(max_examples=12)
@given(steps, st.lists(st.integers(0, 20), min_size=3, max_size=3))
def test_replicas_converge_under_any_order_of_edits_deletes_and_syncs(steps, skews):
    with tempfile.TemporaryDirectory() as folder:
        replicas = [Replica(Path(folder, str(n)), skew) for n, skew in enumerate(skews)]
        for step, (who, action, key) in enumerate(steps):
            replica = replicas[who]
            with patch.object(clock, "now", return_value=at(step + replica.skew)):
                if action == "sync":
                    replica.sync()
                elif action == "by hand":
                    replica.file.write_text(replica.file.read_text().replace('"title": "', '"title": "hand ', 1))
                elif action in ("driver", "markers"):
                    replica.receive(replicas[who - 1], action == "driver")
                else:
                    replica.act(action, key, step)
        for _ in range(8):
            before = [replica.file.read_text() for replica in replicas]
            for n, replica in enumerate(replicas):
                replica.receive(replicas[n - 1], with_driver=True)
            if before == [replica.file.read_text() for replica in replicas]:
                break
        assert len({replica.file.read_text() for replica in replicas}) == 1
        nodes, edges = replicas[0].graph()
        assert all(replica.graph() == (nodes, edges) for replica in replicas)
        assert len({found.id for found in nodes.values()}) == len(nodes)
        made, deleted = ({key for _, action, key in steps if action == wanted} for wanted in ("edit", "delete"))
        assert made - deleted <= nodes.keys()


def test_a_tie_does_not_turn_on_whether_a_default_was_spelt_out():
    implied, spelt = node("a", "A"), node("a", "A", status="ACTIVE".lower())
    assert not merge.beats(implied, spelt)
    assert not merge.beats(spelt, implied)
    other = node("a", "B")
    assert merge.beats(other, implied) == merge.beats(other, spelt)
