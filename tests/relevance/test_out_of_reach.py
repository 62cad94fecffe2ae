"""Code that leaves a check's reach or is hidden from it, and the ordinary work that looks the same."""

import shutil

import pytest

from tests.relevance.test_weakening import BAD, BODY, CHECK, FILE, OVERLAY, apply, decision, shop, undo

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


def test_a_document_or_snapshot_that_quotes_a_deleted_file_is_not_that_file(store):
    code, more = WAIVER + FETCH + REST, "".join(f"# note {n}\n" for n in range(60))
    cases = [
        ("", {"src/sdk.py": None, "tests/output.snap": code + more}),
        ("", {"src/sdk.py": None, "docs/examples.md": code + more}),
        ("", {"src/sdk.py": None, "docs/sdk.md": BAD + FETCH + more}),
        ("moved lib/net.py", {"src/sdk.py": None, "lib/net.py": code + more}),
        ("moved bin/net", {"src/sdk.py": None, "bin/net": "#!/usr/bin/env python3\n" + code + more}),
        ("moved lib/net.code", {"src/sdk.py": None, "lib/net.code": code}),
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


def test_a_clean_file_that_checked_code_still_uses_from_a_new_folder(store):
    def moved(folder):
        return {"src/app.py": None, f"{folder}/app.py": BODY, "src/main.py": f"import {folder.replace('/', '.')}.app\n"}

    expect(store, [("moved lib/app.py", moved("lib")), ("", moved("tools")), ("", moved("src/lib"))])


def test_a_file_that_takes_the_place_of_an_exception(store):
    apply(store, {"src/http.py": BAD + FETCH, "src/app.py": REST})
    store.commit()
    cases = [
        ("moved src/http.py", {"src/app.py": None, "src/http.py": BAD + REST}),
        ("", {"src/app.py": None, "src/http.py": BAD + FETCH + REST}),
    ]
    expect(store, cases)
    store.git("mv", "src/http.py", "src/billing.py")
    store.commit()
    assert reported(store, "--diff", "HEAD~") == []
    store.write("src/billing.py", BAD + BODY)
    store.commit()
    assert reported(store, "--diff", "HEAD~2") == ["narrowed src/billing.py"]


def test_an_exception_that_followed_its_file_earlier_is_no_news(shop):
    apply(shop, {FILE: decision(CHECK | {"except": ["src/http.py", "src/app.py"]}), "src/http.py": BAD + FETCH})
    shop.commit()
    shop.git("mv", "src/http.py", "src/net.py")
    shop.commit()
    expect(shop, [("", {"src/app.py": None})])
    shop.git("mv", "src/net.py", "src/sdk.py")
    assert reported(shop) == []
    undo(shop)
    shop.git("rm", "-q", "src/old.py")
    shop.commit()
    shop.git("mv", "src/net.py", "src/old.py")
    assert reported(shop, "--diff", "HEAD~") == ["narrowed src/old.py"]


def test_a_checked_symbol_may_not_leave_its_check_behind(shop):
    apply(shop, {FILE: decision(PRINT | {"files": ["src/app.py::fetch"]}), "src/app.py": FETCH + REST})
    shop.commit()
    moved = {"src/app.py": REST, "src/net.py": FETCH}
    cases = [
        ("moved src/app.py", {"src/app.py": FETCH.replace("fetch", "get") + REST}),
        ("moved src/net.py", moved),
        ("", moved | {FILE: decision(PRINT | {"files": ["src/net.py::fetch"]})}),
        ("", {"src/app.py": REST + BODY}),
    ]
    expect(shop, cases)


def test_frozen_files_may_be_followed_but_not_edited_on_the_way(shop):
    def frozen(*files):
        return {FILE: decision({"kind": "frozen", "files": [*files, "LICENSE"]})}

    apply(shop, frozen("steps/") | {"steps/a.py": REST, "steps/b.py": FETCH})
    shop.commit()
    gone, narrowed = {"steps/a.py": None, "steps/b.py": None}, f"narrowed {FILE}"
    moved = gone | frozen("history/") | {"history/a.py": REST}
    cases = [
        ("", moved | {"history/b.py": FETCH}),
        (narrowed, moved | {"history/b.py": FETCH + "x = 1\n"}),
        (narrowed, moved),
        (narrowed, gone | frozen()),
    ]
    expect(shop, cases)


def test_a_file_that_leaves_its_partner_behind(shop):
    companion = {"kind": "companion", "files": ["web/$NAME.py"], "match": "tests/test_$NAME.py"}
    files = {FILE: decision(companion, {"kind": "cochange", "files": ["schema/"], "match": "NEWS"})}
    files |= {"web/cart.py": REST, "web/main.py": "import web.cart\n" + BODY, "schema/a.py": FETCH, "schema/b.py": ""}
    apply(shop, files | {"tests/test_cart.py": BODY, "tests/test_main.py": ""})
    shop.commit()
    moved = {"web/cart.py": None, "src/cart.py": REST, "web/main.py": "import src.cart\n" + BODY}
    alone = {"web/cart.py": None, "web/cart.pyw": REST, "tests/test_cart.py": None}
    expect(shop, [("", moved), ("moved web/cart.pyw", alone)])
    shop.git("mv", "schema/a.py", "src/a.py")
    assert "needs a change to NEWS" in shop.cli("lint", "--diff", "HEAD", code=1).stdout


def test_a_move_that_git_has_not_seen_is_not_passed_in_silence(shop):
    shop.write(FILE, decision(CHECK | {"files": ["src/app.py", "src/old.py"]}, PRINT))
    shop.commit()
    apply(shop, {"src/app.py": None, "src/main.py": BAD + BODY})
    assert shop.cli("lint").output.count("has lost src/app.py") == 1
    shop.git("add", "-A")
    assert "has lost" not in shop.cli("lint", code=1).output


@pytest.mark.parametrize(
    "check",
    [
        {"kind": "layers", "layers": ["app/api/", "app/core/"]},
        {"kind": "depends", "files": ["app/core/"], "match": "app/api/"},
        {"kind": "depends", "files": ["app/"], "except": ["app/api/"], "match": "app/core/"},
    ],
)
def test_a_check_that_is_respelt_for_a_renamed_folder_is_not_weakened(repo, check):
    def project(core, spelt):
        files = {f"app/{core}/{name}/m.py": REST.replace("cart", name) for name in ("one", "two", "six")}
        imports = "".join(f"import app.{core}.{name}.m\n" for name in ("one", "two", "six"))
        return files | {"app/api/a.py": imports, FILE: decision(check).replace("core/", f"{spelt}/")}

    apply(repo, project("core", "core"))
    repo.commit()
    repo.git("mv", "app/core", "app/model")
    apply(repo, project("model", "model"))
    assert reported(repo) == []
    if check["kind"] == "layers":
        apply(repo, project("model", "core"))
        (one,) = repo.json("lint", "--diff", "HEAD")["weakened"]
        assert "went to app/model/, and" in one["message"]
        apply(repo, project("model", "model"))
        repo.git("mv", "app/model", "app/other")
        repo.git("checkout", "HEAD", "--", "app/core/six")
        apply(repo, {"app/api/a.py": "import app.other.one.m\nimport app.other.two.m\n", FILE: decision(check)})
        (one,) = repo.json("lint", "--diff", "HEAD")["weakened"]
        assert "app/core/one/m.py and 1 other file were moved to app/other/," in one["message"]


def test_a_renamed_folder_may_not_lose_its_check_to_a_file_under_the_old_name(shop):
    shop.git("mv", "src", "lib")
    shop.commit()
    respelt = {FILE: decision(CHECK | {"files": ["src/**", "lib/**"]})}
    cases = [
        ("narrowed src/late.py", {"src/late.py": REST}),
        ("narrowed src/README.md", {"src/README.md": "See lib.\n", "lib/app.py": BAD + BODY}),
        ("", {"src/late.py": REST} | respelt),
        ("", {"lib/late.py": REST}),
    ]
    expect(shop, cases)


@pytest.mark.parametrize("name", ["src", "pkg"])
def test_a_folder_that_is_renamed_back_or_again_keeps_its_waivers_and_baseline(store, name):
    store.git("mv", "src", "lib")
    store.write("lib/later.py", REPORT.replace("cart", "order"))
    store.commit()
    store.cli("baseline")
    store.commit()
    store.git("mv", "lib", name)
    store.cli("lint", "--staged", "--strict")
    store.commit()
    store.cli("lint", "--diff", "HEAD~1", "--strict")
    store.write(OVERLAY, (store.root / OVERLAY).read_text() + "- {kind: import, match: marshal}\n")
    store.cli("lint", "--diff", "HEAD~1", "--strict")
    store.write(FILE, (store.root / FILE).read_text().replace("src/", f"{name}/"))
    store.cli("lint", "--diff", "HEAD~1", "--strict")


def test_a_decision_that_cannot_be_read_is_not_said_to_have_no_check(repo):
    repo.write(FILE, "---\nchecks: [\n---\n# Broken\n")
    assert "has a check" not in repo.cli("lint", code=1).output
