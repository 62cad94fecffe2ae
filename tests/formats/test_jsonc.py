import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidecar.formats import jsonc

TEXTS = st.text('ab/*",]}\\ ', max_size=4)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner)
)
GAPS = st.sampled_from(["", "", " ", "\n  ", "\r\n\t", ' // note, "x }\n', " /* note ] */ "])


def spelt(value, draw):
    """JSON with comments, odd spacing and trailing commas wherever they may go."""
    if not isinstance(value, dict | list):
        return json.dumps(value)
    labels = [f"{json.dumps(key)}:" for key in value] if isinstance(value, dict) else [""] * len(value)
    items = value.values() if isinstance(value, dict) else value
    members = [draw(GAPS) + label + spelt(item, draw) + draw(GAPS) for label, item in zip(labels, items, strict=True)]
    inside = ",".join(members) + (draw(st.sampled_from(["", ","])) if members else "") + draw(GAPS)
    return f"{{{inside}}}" if isinstance(value, dict) else f"[{inside}]"


@settings(max_examples=200)
@given(st.dictionaries(TEXTS, VALUES, max_size=3), VALUES, st.data())
def test_an_addition_changes_one_value_and_keeps_every_comment(document, value, data):
    text = spelt(document, data.draw)
    edited = jsonc.put(text, ("new", "list", 0), value)
    assert jsonc.loads(edited) == document | {"new": {"list": [value]}}
    assert edited.count("note") == text.count("note")


@settings(max_examples=200)
@given(st.lists(TEXTS, min_size=1, max_size=3), st.data())
def test_a_removal_takes_one_value_and_keeps_every_comment(items, data):
    text = spelt({"items": items}, data.draw)
    index = data.draw(st.integers(0, len(items) - 1))
    edited = jsonc.remove(text, ("items", index))
    assert jsonc.loads(edited) == {"items": items[:index] + items[index + 1 :]}
    assert edited.count("note") == text.count("note")


@pytest.mark.parametrize(
    "text", ["{}", '{\n    "a": 1\n}\n', '{\r\n\t"a": [1, 2], // why\r\n}', '{\n  "a": 1 // why\n}', "{\n  // only\n}"]
)
def test_a_removal_undoes_an_addition(text):
    assert jsonc.remove(jsonc.put(text, ("b",), {"c": [1]}), ("b",)) == text
