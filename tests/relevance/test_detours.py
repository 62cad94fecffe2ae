"""Changes to what a check's globs name, and to where imports lead."""

import pytest

from tests.relevance.test_out_of_reach import expect, reported
from tests.relevance.test_weakening import BAD, BODY, CHECK, FILE, apply, decision

POOL = "def connect(name):\n    link = open(name)\n    return link\n"
CART = "def total(cart):\n    prices = cart.prices()\n    return sum(prices)\n"
ALIASES = '{"compilerOptions": {"paths": {"@store/*": ["./db/*"]}}}'


def checks(db="db/", core="core/", symbol="total"):
    return decision(
        {"kind": "depends", "match": db, "files": [core]},
        {"kind": "layers", "layers": ["api/", core]},
        {"kind": "pattern", "match": "float($A)", "language": "python", "files": [f"{core}cart.py::{symbol}"]},
        CHECK | {"files": ["api/"], "except": ["api/http.py"]},
    )


@pytest.fixture
def app(repo):
    files = {FILE: checks(), "db/pool.py": POOL, "db/rows.ts": "export const rows = [1];\n", "core/cart.py": CART}
    apply(repo, files | {"api/views.py": BODY, "api/http.py": BAD, "tsconfig.json": ALIASES, "util/__init__.py": ""})
    repo.commit()
    return repo


def test_a_file_that_may_not_be_imported_is_moved_and_then_is(app):
    def moved(folder, is_imported=True):
        cart = f"from {folder}.pool import connect\n" * is_imported + CART
        return {"db/pool.py": None, f"{folder}/pool.py": POOL, "core/cart.py": cart}

    expect(app, [("moved util/pool.py", moved("util")), ("", moved("util", False)), ("", moved("core"))])


def test_a_glob_that_is_left_with_no_code(app):
    app.git("mv", "db", "store")
    assert reported(app) == ["moved store/pool.py"]
    app.commit()
    apply(app, {"core/cart.py": "from util.cart import *\n", "util/cart.py": CART})
    assert reported(app) == ["moved util/cart.py"]


def test_globs_may_be_respelt_to_follow_their_files_and_symbols(app):
    for old, new in (("db", "store"), ("core", "domain")):
        (app.root / old).rename(app.root / new)
    app.write("domain/cart.py", CART.replace("total", "amount") + "def decoy():\n    return 0\n")
    app.git("add", "-A")
    narrowed = [f"narrowed {FILE}"]
    for db, symbol, expected in [
        ("store/", "amount", []),
        ("store/*.ts", "amount", narrowed),
        ("store/", "decoy", narrowed),
    ]:
        app.write(FILE, checks(db, "domain/", symbol))
        assert [one for one in reported(app) if FILE in one or not expected] == expected


def test_a_glob_that_names_no_file_follows_its_folder_too(repo):
    def ban(folder):
        return {FILE: decision({"kind": "path", "match": "^$", "files": [f"{folder}/**/*.js"]}, CHECK | {"files": []})}

    apply(repo, ban("web") | {"web/app.py": BODY})
    repo.commit()
    moved = {"web/app.py": None, "site/app.py": BODY}
    expect(repo, [("", ban("site") | moved), (f"narrowed {FILE}", ban("site/old") | moved)])


def test_a_file_that_leaves_its_independent_folder(repo):
    apply(repo, {FILE: decision({"kind": "independent", "match": "app/*"}), "app/a/pool.py": POOL})
    apply(repo, {"app/b/cart.py": CART, "app/b/tax.py": BODY})
    repo.commit()
    expect(repo, [("moved app/cart.py", {"app/b/cart.py": None, "app/cart.py": "import app.a.pool\n" + CART})])


def test_build_settings_that_stop_explaining_an_import(app):
    page = {"core/page.ts": 'import { rows } from "@store/rows";\n'}
    cases = [("hidden core/page.ts", page | {"tsconfig.json": text}) for text in ("{}", "{{")]
    expect(app, [*cases, ("", {"tsconfig.json": "{}"})])


def test_a_banned_module_that_is_taken_from_a_file_that_may_have_it(app):
    taken = "from api.http import requests\n"
    expect(app, [("moved api/http.py", {"api/views.py": taken + BODY})])
    app.write("api/old.py", taken)
    app.commit()
    expect(app, [("", {"api/views.py": taken + BODY})])


def test_code_among_the_decision_files_is_checked(repo):
    apply(repo, {FILE: decision(CHECK | {"files": []}), ".decisions/net.py": BAD})
    assert [one["path"] for one in repo.json("lint", code=1)["findings"]] == [".decisions/net.py"]


def test_a_layer_may_be_widened_to_keep_a_file_that_moves(repo):
    def layers(*globs):
        return {FILE: decision({"kind": "layers", "layers": globs})}

    apply(repo, layers("api/", "core/") | {"api/a.py": "import api.b\n" + BODY, "api/b.py": POOL, "core/c.py": CART})
    repo.commit()
    moved = {"api/b.py": None, "web/b.py": POOL, "api/a.py": "import web.b\n" + BODY}
    cases = [
        ("moved web/b.py", moved),
        ("", moved | layers("{api,web}/", "core/")),
        (f"narrowed {FILE}", layers("{api,core}/", "core/")),
        (f"narrowed {FILE}", layers("core/", "{api,web}/")),
    ]
    expect(repo, cases)
