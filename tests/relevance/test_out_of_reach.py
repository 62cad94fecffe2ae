"""Code that leaves a check's reach or is hidden from it, and the ordinary work that looks the same."""

import shutil

import pytest

from tests.relevance.test_weakening import BAD, BODY, CHECK, FILE, apply, decision, shop, undo

__all__ = ["shop"]

WAIVER = "import requests  # decide-ignore: api-001 the SDK needs it\n"
FETCH = "def fetch(url):\n    reply = requests.get(url, timeout=3)\n    return reply.json()\n"
REST = "".join(f"def step_{n}(cart):\n    return cart.total + {n}\n" for n in range(9))
REWRITTEN = BAD + "def download(address):\n    return requests.get(address).json()\n"
PRINT = {"kind": "pattern", "match": "print($$$)", "language": "python", "files": ["src/**"]}
REPORT = "def report(cart):\n    lines = cart.lines()\n    print(lines)\n"


@pytest.fixture
def store(shop):
    files = {FILE: decision(CHECK | {"except": ["src/http.py"]}, PRINT), "src/sdk.py": WAIVER + FETCH + REST}
    files |= {"src/report.py": REPORT + REST, "src/main.py": "from src.sdk import fetch\nimport src.report\n"}
    apply(shop, files | {"src/pay.py": "import gateways.bank\n", "gateways/bank.py": BAD, "tools/old.py": BAD})
    shop.cli("baseline")
    shop.commit()
    return shop


def reported(repo, *options):
    found = repo.json("lint", *options or ("--diff", "HEAD"))["weakened"]
    return sorted({f"{one['how']} {one['path']}" for one in found})


def expect(repo, cases):
    for expected, files in cases:
        apply(repo, files)
        assert reported(repo) == ([expected] if expected else []), files
        undo(repo)


def test_a_violation_that_leaves_is_told_from_new_code_that_is_allowed(store):
    moved, step = "moved lib/net.py", "def step_0(cart):\n    return cart.total + 0\n"
    cases = [
        (moved, {"src/sdk.py": None, "lib/net.py": WAIVER + FETCH + REST}),
        (moved, {"src/sdk.py": REST, "lib/net.py": BAD + FETCH}),
        (moved, {"src/sdk.py": "from lib.net import download\n" + REST, "lib/net.py": REWRITTEN}),
        (moved, {"src/sdk.py": None, "src/main.py": "from lib.net import download\n", "lib/net.py": REWRITTEN}),
        (moved, {"src/main.py": "from lib.net import fetch\n", "lib/net.py": BAD + FETCH + REST}),
        (moved, {"src/report.py": REST, "lib/net.py": REPORT}),
        (moved, {"src/report.py": REPORT + REST.replace(step, ""), "lib/net.py": step + "    print(cart)\n"}),
        (moved, {"src/sdk.py": "from net import download\n" + REST, "lib/net.py": REWRITTEN}),
        (moved, {"src/new.py": "from lib.net import requests\n", "lib/net.py": REWRITTEN}),
        (moved, {"src/new.py": "import lib.net\n", "lib/net.py": BAD}),
        ("", {"src/main.py": "from lib.net import download\n", "lib/net.py": REWRITTEN}),
        ("", {"src/sdk.py": REST, "tests/test_api.py": REWRITTEN}),
        ("", {"src/sdk.py": None, "tests/sdk.test.py": REWRITTEN}),
        ("", {"src/sdk.py": REST, "tests/sdk.py": REWRITTEN}),
        ("", {"src/old.py": None, "tests/test_api.py": "x = 1\n" + REWRITTEN}),
        ("", {"src/report.py": REPORT + REST.replace(step, ""), "lib/net.py": step + REWRITTEN}),
        ("", {"lib/net.py": BAD + FETCH + REST}),
        *(("", {"src/sdk.py": REST, home: BAD + FETCH}) for home in ("src/http.py", "gateways/net.py")),
        ("moved tools/net.py", {"src/sdk.py": REST, "tools/net.py": BAD + FETCH}),
    ]
    expect(store, cases)


def test_a_waiver_moves_only_with_its_code(store):
    other = WAIVER + BODY + "def post(url):\n    return requests.post(url)\n"
    cases = [
        ("", {"src/sdk.py": REST, "src/app.py": WAIVER + BODY + FETCH}),
        ("", {"src/sdk.py": None, "src/client.py": WAIVER + FETCH + REST}),
        ("waived src/app.py", {"src/sdk.py": REST, "src/app.py": other}),
    ]
    expect(store, cases)


def test_what_git_is_newly_told_to_ignore(store):
    many = {f"src/big/{n}.py": BAD for n in range(25)}
    pickled = "import pickle\n"
    cases = [
        ("hidden src/big", many | {".gitignore": "big/\n"}),
        ("hidden src/build/a.py", {"src/build/a.py": BAD, ".gitignore": "build/\n"}),
        ("hidden src/own/a.py", {"src/own/a.py": BAD, "src/own/.gitignore": "*\n"}),
        ("hidden build/a.py", {"build/a.py": pickled, ".gitignore": "build/\n", "src/app.py": "import build.a\n"}),
        ("", {"src/web/package.json": "{}", "src/web/dist/a.py": BAD, ".gitignore": "dist/\n"}),
        ("", {"_site/a.py": pickled, ".gitignore": "_site/\n"}),
        ("", {"src/requirements.txt": "requests\n", ".gitignore": "*.txt\n"}),
        ("", {"src/.venv/a.py": BAD, "src/.venv/.gitignore": "*\n"}),
    ]
    expect(store, cases)


def test_links(store):
    for link, target, is_reported in [
        ("src/net.py", "../tools/old.py", True),
        ("src/app.py", "../tools/old.py", True),
        ("src/tools", "../tools", True),
        ("src/up", "..", True),
        ("src/net.py", "/no/such/file.py", True),
        ("src/alias.py", "sdk.py", False),
        ("src/README.md", "../README.md", False),
        ("tools/net.py", "old.py", False),
    ]:
        (store.root / link).unlink(missing_ok=True)
        (store.root / link).symlink_to(target)
        assert reported(store) == [f"hidden {link}"] * is_reported, link
        store.git("add", "-A")
        assert reported(store, "--staged") == [f"hidden {link}"] * is_reported, link
        undo(store)


def test_an_older_link_counts_once_its_file_breaks_the_check(store):
    store.write("lib/net.py", BODY)
    (store.root / "src/lib").symlink_to("../lib")
    store.commit()
    assert reported(store, "--diff", "HEAD~") == []
    store.write("lib/net.py", BAD + BODY)
    assert reported(store) == ["hidden src/lib"]


def test_a_link_to_what_may_not_be_imported(shop):
    apply(shop, {FILE: decision({"kind": "depends", "match": "db/**", "files": ["src/**"]}), "db/rows.py": BODY})
    shop.commit()
    (shop.root / "store").symlink_to("db")
    (shop.root / "db/old_rows.py").symlink_to("rows.py")
    assert reported(shop) == ["hidden store"]


def test_the_body_of_a_checked_symbol_may_not_move_next_door(shop):
    apply(shop, {FILE: decision(PRINT | {"files": ["src/app.py::load"]})})
    head, body = "def load(cart):\n", "    lines = cart.lines()\n    return sum(lines)\n"
    shop.write("src/app.py", head + body)
    shop.commit()
    cases = [
        ("moved src/app.py", {"src/app.py": head + "    return read(cart)\ndef read(cart):\n    print(1)\n" + body}),
        ("moved src/app.py", {"src/app.py": "def read(cart):\n    print(1)\n" + "load = read\n"}),
        ("", {"src/app.py": head + body + "def show(cart):\n    print(1)\n" + body}),
    ]
    expect(shop, cases)


@pytest.mark.parametrize(("link", "target"), [(".decisions", "rules"), (FILE, "../rules")])
def test_a_decision_behind_a_link_is_compared_too(shop, link, target):
    shop.git("mv", link, "rules")
    (shop.root / link).symlink_to(target)
    shop.commit()
    assert reported(shop, "--diff", "HEAD~") == []
    (shop.root / FILE).write_text(decision())
    assert reported(shop) == [f"removed {FILE}"]


def test_repositories_within(store):
    for folder in ("src/net", "third_party"):
        store.write(f"{folder}/a.py", BAD)
        for command in ("init -q", "add .", "commit -qm First"):
            store.git("-C", folder, *command.split())
    assert reported(store) == ["hidden src/net"]
    store.commit()
    for folder in ("src/net", "third_party"):  # as in CI, where a submodule is an empty folder
        shutil.rmtree(store.root / folder)
        (store.root / folder).mkdir()
    assert reported(store, "--diff", "HEAD~") == ["hidden src/net"]
    assert reported(store) == []
