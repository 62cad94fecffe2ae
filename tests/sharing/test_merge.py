"""The merge rule, and edits as data."""

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sidecar.model.edits import as_filed, differences, with_file
from sidecar.model.records import Check, Node
from sidecar.sharing import merge


def at(second):
    return f"2025-01-01T00:00:{second:02d}.000000Z"


def node(key, title, second=1, **fields):
    return Node(change_id=key, title=title, created_at=at(0), updated_at=at(second), **fields)


def versions(second, **more):
    checks = st.lists(st.sampled_from([Check("import", name) for name in "pqr"]), unique=True).map(tuple)
    texts = st.sampled_from("xyz")
    return st.builds(node, st.just("a"), texts, st.just(second), rationale=texts, checks=checks, **more)


revisions = st.builds(
    node, st.sampled_from("ab"), st.sampled_from("xy"), st.integers(1, 3), deleted_at=st.sampled_from(["", at(3)])
)


@given(st.lists(revisions), st.randoms())
def test_the_order_of_arrival_does_not_matter(records, random):
    assert merge.newest(records) == merge.newest(random.sample(records * 2, len(records) * 2))


@given(versions(1), versions(2), versions(3))
def test_an_edit_stands_or_is_named_as_overruled(base, earlier, later):
    both, contest = merge.combine(base, earlier, later)
    assert (both, contest) == merge.combine(base, later, earlier)
    for side in (earlier, later):
        for name, value in differences(base, side).items():
            if name == "checks":
                assert {*value} - {*base.checks} <= {*both.checks}
                assert ({*base.checks} - {*value}).isdisjoint(both.checks)
            else:
                assert getattr(both, name) == value or (side is earlier and name in contest.overruled)
    assert not merge.beats(earlier, both)


@given(versions(1, deleted_at=st.sampled_from(["", at(1)])), versions(1, path=st.just(".decisions/a.md")))
def test_a_record_gives_back_what_its_file_says(record, file):
    kept = with_file(record, file)
    assert (differences(kept, record), differences(as_filed(kept), file)) == ({}, {})


@given(versions(5, path=st.just(".decisions/a.md")), versions(1, path=st.just(".decisions/a.md")))
def test_a_record_with_no_edit_of_its_own_follows_its_file_even_back_in_time(record, reverted):
    followed = merge.on_new_file(record, record, reverted)
    assert (differences(followed, reverted), followed.file_says, followed.overruled) == ({}, "", ())


def test_a_tie_does_not_turn_on_whether_a_default_was_spelt_out():
    implied, spelt = node("a", "A"), node("a", "A", status="ACTIVE".lower())
    assert not merge.beats(implied, spelt)
    assert not merge.beats(spelt, implied)
    other = replace(implied, title="B")
    assert merge.beats(other, implied) == merge.beats(other, spelt)
