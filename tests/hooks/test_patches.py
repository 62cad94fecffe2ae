import difflib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.hooks import patches
from sidecar.model.errors import InvalidError
from sidecar.model.file_changes import TooLargeError
from sidecar.model.limits import CHECKED_FILE_BYTES

TWO = "class A:\n    x = 1\nclass B:\n    x = 1\n"


def applied(body, before):
    (change,) = patches.read(f"*** Begin Patch\n*** Update File: a\n{body}\n*** End Patch\n")
    edit = change.edit(before)
    assert edit.is_exact
    return edit.after


@pytest.mark.parametrize(
    ("body", "before", "after"),
    [
        ("@@ class B:\n-    x = 1\n+    x = 2", TWO, "class A:\n    x = 1\nclass B:\n    x = 2\n"),
        ("@@\n-    x = 1\n+    x = 2\n*** End of File", TWO, "class A:\n    x = 1\nclass B:\n    x = 2\n"),
        ("@@\n-x = 1\n+    y\n\n@@\n-x = 1\n+    z", TWO, "class A:\n    y\nclass B:\n    z\n"),
        (" a\n\n-b\n+c", "a\n\nb", "a\n\nc\n"),
        ("@@\n *** Add File: b\n+c", "*** Add File: b\n", "*** Add File: b\nc\n"),
        ("@@\n+b", "a", "a\nb\n"),
        ("@@\r\n-it's\r\n+b\r", "it’s\n", "b\n"),
        ("@@\n a\n+*** End Patch", "a\n", "a\n*** End Patch\n"),
    ],
)
def test_hunks_are_placed_as_the_clients_place_them(body, before, after):
    assert applied(body, before) == after


def test_a_patch_may_come_in_a_here_document_and_hold_several_files():
    text = "<<'EOF'\n*** Begin Patch\n*** Add File: a b\n+x\n+\n  *** Delete File: c \n*** End Patch\nEOF\n"
    added, deleted = patches.read(text)
    assert (added.path, added.content, deleted.path, deleted.deletes) == ("a b", "x\n\n", "c", True)


@given(st.lists(st.sampled_from("kkkdri"), min_size=1, max_size=30))
def test_a_diff_gives_the_text_that_it_was_made_from(fates):
    old = [f"line {n}" for n in range(len(fates))]
    outcomes = {"k": ["line {}"], "d": [], "r": ["+ other {}"], "i": ["line {}", "@@ more {}"]}
    new = [line.format(n) for n, fate in enumerate(fates) for line in outcomes[fate]]
    diff = list(difflib.unified_diff(old, new, n=1, lineterm=""))[2:]
    body = "\n".join("@@" if line.startswith("@@") else line for line in diff)
    assert applied(body, "".join(f"{line}\n" for line in old)) == "".join(f"{line}\n" for line in new)


@given(
    st.lists(st.sampled_from(["*** Update File: a", "*** Move to: b", "*** End of File", "@@", "@@ x", "+x", "-", ""]))
)
def test_any_lines_are_read_or_refused(lines):
    text = "\n".join(["*** Begin Patch", *lines])
    if "*** Update File: a" not in lines:
        with pytest.raises(InvalidError):
            patches.read(text)
    else:
        assert all(change.edit("x\n").after is not None for change in patches.read(text))


def test_a_patch_too_long_for_any_checked_file_is_refused_for_that_file_alone():
    huge = "+\n" * (2 * CHECKED_FILE_BYTES + 1)
    first, second = patches.read(f"*** Begin Patch\n*** Update File: a\n@@\n{huge}*** Add File: b\n+x\n*** End Patch")
    assert not first.steps
    with pytest.raises(TooLargeError):
        first.edit("")
    assert second.edit(None).after == "x\n"


LINES = st.lists(
    st.sampled_from(["a", "b", "  a", "", " ", "it’s", "\f", "x\u2028y", "@@", "+", "*** Add File: c"]), max_size=8
)


@given(LINES, LINES, LINES, LINES, st.sampled_from(["\n", "\r\n"]))
def test_a_hunk_with_the_whole_file_as_context_gives_exactly_its_new_text(above, old, new, below, line_end):
    marked = [mark + line for mark, lines in zip(" -+ ", (above, old, new, below), strict=True) for line in lines]
    before, after = ("".join(f"{line}\n" for line in (*above, *middle, *below)) for middle in (old, new))
    assert applied(line_end.join(["@@", *marked]), before) == after


MARKS = ["*** Update File: a", "*** Add File: b", "*** Delete File:", "*** Move to: c", "*** End of File", "@@", "@@ a"]


@given(st.lists(st.text("+- a\t\r*@’\ufeff\ud800", max_size=4) | st.sampled_from(MARKS)), st.none() | st.text("a \n’"))
def test_no_patch_crashes_the_reader(lines, before):
    for change in patches.read("\n".join(["*** Begin Patch", "*** Update File: a", *lines])):
        assert (change.edit(before).after is None) == change.deletes


@given(LINES, LINES)
def test_an_added_line_is_judged_even_where_its_hunk_finds_no_place(context, before):
    body = "".join(f" {line}\n" for line in context)
    (change,) = patches.read(f"*** Begin Patch\n*** Update File: a\n@@\n{body}+import banned\n*** End Patch")
    assert "import banned" in change.edit("\n".join(before)).after.split("\n")
