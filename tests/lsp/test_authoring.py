"""Making and changing decisions from the code, and writing their files."""

from pathlib import Path
from typing import get_args

import pytest
from lsprotocol import types
from pygls.uris import to_fs_path

from sidecar.formats.adr.names import Evidence
from sidecar.model.records import Check, CheckKind
from sidecar.relevance import anchors
from sidecar.service import browsing, editing, forbidding, record_files
from sidecar.service.check_forms import forms
from sidecar.workspace.files import record_text
from tests.lsp_client import editor


@pytest.mark.parametrize(
    ("path", "text", "lines", "symbol"),
    [
        ("a.py", "x = 1\n\n# Pays.\n@retry\ndef pay():\n    pass\n\n\ny = 2\n", (2, 8), "::pay"),
        ("a.ts", "/**\n * Pays.\n */\nexport function pay() {}\n\n", (1, 5), "::pay"),
        ("a.rs", "/// Pays.\n#[inline]\nfn pay() {}\n", (1, 3), "::pay"),
        ("a.go", "package a\n\n// Pay pays.\nfunc Pay() {}\n", (3, 3), "::Pay"),
        ("A.java", "class A {\n\n  /** Pays. */\n  void pay() {}\n\n}\n", (2, 5), "::A.pay"),
        ("a.py", "def pay():\n    pass\n\ndef refund():\n    pass\n", (1, 5), ""),
        ("a.py", "\n\n", (1, 9), ""),
    ],
)
def test_a_selection_is_anchored_to_its_code(path, text, lines, symbol):
    assert editing.anchor_for(path, text, *lines) == path + symbol


@pytest.mark.parametrize(
    ("path", "text", "symbol", "line"),
    [
        ("a.py", "from b import pay\n\ndef run():\n    pay(pay=1)\n    retry = pay\n", "pay", None),
        ("a.py", "from b import Cart\n\nx = Cart().total()\n", "Cart.total", None),
        ("a.js", "const pay = require('./b').pay;\npay();\n", "pay", None),
        ("a.ts", "import { pay } from './b';\nexport { pay };\nexport default { pay };\n", "pay", None),
        ("a.go", "package a\n\nfunc run() { pay() }\n", "pay", None),
        ("A.java", "class A {\n  void run() { pay(); }\n}\n", "A.pay", None),
        ("a.py", "class Cart:\n    def __init__(self):\n        self.items = []\n", "Cart.items", 3),
        ("a.ts", "interface Cart {\n  items: string[];\n}\n", "Cart.items", 2),
        ("a.go", "package a\n\ntype Cart struct {\n\tItems []int\n}\n", "Cart.Items", 4),
        ("a.rs", "enum Colour {\n    Red,\n}\n", "Colour::Red", 2),
        ("a.toml", "[pool]\nsize = 3\n", "pool.size", 2),
    ],
)
def test_a_symbol_is_where_it_is_declared_and_not_where_it_is_used(path, text, symbol, line):
    assert anchors.symbol_lines(path, text, symbol) == (line and (line, line))


@pytest.mark.parametrize(
    ("path", "text", "matches"),
    [
        ("a.py", "from os import system", ["os", "os.system"]),
        ("a.py", "import numpy as np\nx = np.load(open(name))", ["numpy.load($$$ARGS)", "open($$$ARGS)"]),
        ("a.py", "def pay(amount): 'print(1)'", []),
        ("a.ts", "import dayjs from 'dayjs';", ["dayjs"]),
        ("a.ts", "import a from './a';", []),
        ("a.ts", "if (a) console.log(a);", ["console.log($$$ARGS)"]),
        ("a.go", "package a\nfunc f() { fmt.Println(1) }", ["fmt.Println($$$ARGS)"]),
        ("a.rs", 'fn f() { println!("a"); }', ["println!($$$ARGS)"]),
        ("A.java", "class A { void f() { System.exit(1); } }", ["System.exit($$$ARGS)"]),
        ("a.txt", "print(1)", []),
    ],
)
def test_what_can_be_forbidden_on_a_line(path, text, matches):
    assert [ban.check.match for ban in forbidding.bans_at(path, text, text.count("\n") + 1, 1)] == matches


def test_a_call_is_forbidden_in_the_whole_family_of_its_language():
    assert [ban.check.language for ban in forbidding.bans_at("a.tsx", "process.exit(1);", 1, 1)] == ["javascript"]


def test_a_waived_import_is_not_forbidden_a_second_time(shop):
    text, snapshot = "import os, requests  # decide-ignore: api-001 the SDK needs it\n", shop.project().snapshot()
    assert [ban.what for ban in forbidding.new_bans_at(snapshot, "app.py", text, 1, 1)] == ["importing os"]


def test_the_main_folder_of_adrs_is_listed_before_an_archive(shop):
    adrs = {"docs/_old/adr/0001": "Accepted", "docs/adr/0002": "Accepted", "docs/adr/0003": "Accepted"}
    for name, status in (adrs | {"docs/adr/0004": "Proposed"}).items():
        shop.write(f"{name}-queue.md", f"# Use a queue\n\n## Status\n\n{status}\n\n## Decision\n\nQueue it.\n")
    assert [one[1:] for one in browsing.groups(shop.project().snapshot())] == [
        ("Not in a file", "checked"),
        ("docs/adr/", "open"),
        ("docs/_old/adr/", "open"),
        ("docs/adr/", "out"),
    ]


def test_every_kind_and_field_of_a_check_has_a_form():
    assert tuple(forms()) == get_args(CheckKind)
    described = {field.name for form in forms().values() for field in form.fields}
    assert described == set(Check.__struct_encode_fields__) - {"kind", "derived"}


@pytest.mark.parametrize(
    ("header", "offered", "withheld"),
    [
        ("id: a-001\nst|", "status", "id"),
        ("status: |", "proposed", "import"),
        ("kind: |", "tradeoff", "import"),
        ("checks:\n  - |", "kind", "match"),
        ("checks:\n- kind: |", "cochange", "tradeoff"),
        ("checks:\n  - kind: import\n    match: a\n  - kind: layers\n    |", "layers", "match"),
        ("checks:\n  - |\n    kind: pattern\n  - kind: layers", "rule", "layers"),
        ("checks:\n  - kind: regex\n    files:\n      - a\n    severity: |", "error", "files"),
    ],
)
def test_front_matter_completes_by_its_place(repo, header, offered, withheld):
    before = ("---\n" + header).partition("|")[0].split("\n")
    text, snapshot = f"---\n{header.replace('|', '')}\n---\n# A\n", repo.project().snapshot()
    labels = [
        one.label for one in record_files.choices(snapshot, ".decisions/a.md", text, len(before), len(before[-1]) + 1)
    ]
    assert offered in labels
    assert withheld not in labels
    assert record_files.choices(snapshot, ".decisions/a.md", text, text.count("\n"), 1) is None


async def test_front_matter_is_judged_as_it_is_typed(repo):
    broken = "---\r\nid: a-001\r\nchecks:\r\n  - kind: import\r\n    macth: pickle\r\n---\r\n# Store JSON\r\n"
    repo.write(".decisions/a.md", broken)
    async with editor(repo.root) as ed:
        file = ed.open(".decisions/a.md")
        (found,) = await file.diagnostics()
        assert "Did you mean `match`" in found.message
        assert found.range == types.Range(types.Position(4, 4), types.Position(4, 9))
        file.change(broken.replace("macth", "match"))
        assert await file.diagnostics() == []
        (found,) = await ed.open(".decisions/overlays/a.yaml", "adr: a.md\nstatsu: active\n").diagnostics()
        assert found.range.start.line == 1


@pytest.mark.parametrize(
    "checks",
    [
        "- kind: regex\n  match: a\n- kind: regex\n  message: b\n  match: a(  # here",
        "- kind: regex\n  match: a\n  unless: (  # here\n  message: b",
        "- kind: import\n  match: a\n-\n- match: a\n  kind: imprt  # here",
        "- kind: companion\n  files: [$A.py]\n  match: ../a  # here",
        "- kind: import\n  match: a\n- kind: import  # here\n  message: b",
        "- kind: import\n  match: a\n- pickle  # here",
        "  kind: import\n  Exclude: ^a  # here\n  match: a",
    ],
)
@pytest.mark.parametrize(
    ("path", "form"),
    [
        (".decisions/a.md", "---\nid: a-001\nchecks:\n{}\n---\n# A\n"),
        (".decisions/overlays/a.yaml", "adr: a.md\nchecks:\n{}\n"),
    ],
)
def test_a_bad_check_is_reported_on_its_line(path, form, checks):
    text = form.format(checks)
    assert "# here" in text.split("\n")[record_text.parse(path, text, Evidence.NONE).problem.line - 1]


async def test_forbidding_and_undoing_in_an_editor_with_no_extension(shop):
    shop.add("Round once, in billing/invoice_totals.py", scope="Money")
    shop.write("billing/invoice_totals.py", "x = 1\n")
    async with editor(shop.root) as ed:
        file = ed.open("app.py")
        assert "Forbid importing requests" not in await file.actions(1)
        await ed.run((await file.actions(0))["Forbid importing os"].command)
        draft = Path(to_fs_path(ed.shown[-1].uri))
        draft.write_text(draft.read_text() + "\n")
        await file.diagnostics(until=lambda found: len(found) == 2)

        totals = ed.open("billing/invoice_totals.py")
        await ed.run((await totals.actions(0))["Dismiss money-001 in this file"].command)
        assert "money-001 is no longer suggested" in ed.messages[-1]
        await ed.run((await totals.actions(0))["Undo dismissing money-001"].command)
        await ed.run((await totals.actions(0))["Pin money-001 to this file"].command)
        await ed.run((await totals.actions(0))["Unpin money-001 from this file"].command)
    assert not shop.json("get", "money-001")["decision"].keys() & {"pinned", "dismissed"}


async def test_lists_hold_every_decision_that_an_action_suits(shop):
    shop.write("docs/adr/0001-queue.md", "# 1. Use a queue\n\n## Status\n\nOn ice\n\n## Decision\n\nQueue it.\n")
    shop.add("Old", status="deprecated")
    shop.add("Any client", supersedes=["api-001"])
    async with editor(shop.root) as ed:

        async def listed(action):
            return {one["id"] for one in (await ed.command("list", action=action))["results"]}

        assert await listed("activate") == {"adr-001", "general-001"}
        assert await listed("edit") == {"adr-001", "general-001", "api-001", "api-002"}


async def test_a_check_that_a_file_gives_twice_is_counted_once(repo):
    check = "{kind: import, match: pickle}"
    repo.write(".decisions/a.md", f"---\nid: a-001\nchecks: [{check}, {check}]\n---\n# Store JSON\n")
    repo.write("a.py", "import pickle\n")
    async with editor(repo.root) as ed:
        reply = await ed.command("update", id="a-001", rationale="It is safe")
    assert reply["summary"] == "Updated a-001 in shop. The import check pickle fires in 1 place today."
