import pytest

from sidecar.checks.boundaries import unmatched
from sidecar.checks.reading import Tree
from sidecar.checks.source import Source
from sidecar.checks.validate import validate
from sidecar.model.errors import InvalidError
from sidecar.model.records import Check
from tests.checks.support import book
from tests.checks.test_resolving import write

LAYERS = Check("layers", layers=("app/", "pages/", "features/", "shared/"))
NESTED = Check("layers", layers=("src/", "src/core/**"))
FEATURES = Check("independent", "src/features/*", allow=("**/index.ts",))
ONLY = Check("depends", "src/", files=("src/domain/",), allow=("src/types/",))
DEPENDS = Check("depends", "src/db/", allow=("src/db/api.ts",))


def details(root, check, path, text):
    return [one.detail for one in book(validate(check, ())).violations(Source(path, text), Tree(root))]


@pytest.mark.parametrize(
    ("check", "importer", "imported", "reason"),
    [
        (DEPENDS, "src/ui/a.ts", "src/db/pool.ts", "which is in `src/db/`"),
        (DEPENDS, "src/ui/a.ts", "src/db/api.ts", None),
        (DEPENDS, "src/db/a.ts", "src/db/pool.ts", None),
        (DEPENDS, "src/ui/a.ts", "src/dbx/pool.ts", None),
        (ONLY, "src/domain/a.ts", "src/db/pool.ts", "which is not in `src/types/`"),
        (ONLY, "src/domain/a.ts", "src/domain/b.ts", None),
        (ONLY, "src/domain/a.ts", "src/types/b.ts", None),
        (LAYERS, "src/shared/a.ts", "src/pages/b.ts", "but the layer `shared/` is below `pages/`"),
        (LAYERS, "src/app/a.ts", "src/shared/b.ts", None),
        (LAYERS, "src/features/a/a.ts", "src/features/a/pages/b.ts", None),
        (LAYERS, "src/other/a.ts", "src/app/b.ts", None),
        (NESTED, "src/core/a.ts", "src/b.ts", "but the layer `src/core/**` is below `src/`"),
        (NESTED, "src/b.ts", "src/core/a.ts", None),
        (FEATURES, "src/features/a/x/a.ts", "src/features/b/b.ts",
            "but src/features/a and src/features/b must stay independent"),
        (FEATURES, "src/features/a/x/a.ts", "src/features/a/y/b.ts", None),
        (FEATURES, "src/features/a/a.ts", "src/features/b/index.ts", None),
        (FEATURES, "src/features/all.ts", "src/features/b/b.ts", None),
        (FEATURES, "src/features/a/a.ts", "src/features/types.ts", None),
        (Check("independent", "{a,b}/"), "a/a.ts", "b/b.ts", "but a and b must stay independent"),
        (Check("independent", "*/"), "a/a.ts", "b/b.ts", "but a and b must stay independent"),
        (Check("independent", "jobs/*.ts"), "jobs/a.ts", "jobs/b.ts",
            "but jobs/a.ts and jobs/b.ts must stay independent"),
    ],
)  # fmt: skip
def test_a_finding_names_both_ends(tmp_path, check, importer, imported, reason):
    write(tmp_path, f"-- {imported}\n")
    text = f'import a from "{"../" * importer.count("/")}{imported.removesuffix(".ts")}";'
    assert details(tmp_path, check, importer, text) == ([f"{importer} imports {imported}, {reason}."] if reason else [])


def test_a_statement_is_reported_once_and_types_can_be_ignored(tmp_path):
    write(tmp_path, "-- db/__init__.py db/a.py db/b.py\n")
    text = "from db import a, b\nif TYPE_CHECKING:\n    import db\n"
    assert len(details(tmp_path, Check("depends", "db/"), "ui.py", text)) == 2
    assert len(details(tmp_path, Check("depends", "db/", ignore_types=True), "ui.py", text)) == 1


def test_a_rust_modules_top_file_counts_as_in_its_folder(tmp_path):
    write(tmp_path, "-- src/lib.rs src/db.rs src/db/pool.rs\n")
    assert details(tmp_path, Check("depends", "src/db/"), "src/ui.rs", "use crate::db::open;")
    assert not details(tmp_path, Check("depends", "src/db/"), "src/db.rs", "use crate::db::pool::Pool;")
    assert details(tmp_path, Check("independent", "src/*"), "src/ui.rs", "use crate::db::open;")


@pytest.mark.parametrize(
    ("check", "advice"),
    [
        (Check("depends", "shop.db"), "`**/shop/db/`"),
        (Check("depends", "..storage.."), "`**/storage/`"),
        (Check("depends", "com.shop..db.."), "`**/com/shop/**/db/`"),
        (Check("depends", "crate::db"), "`**/db/`"),
        (Check("depends", "^src/(db|cache)/"), "`src/{db,cache}/`"),
        (Check("depends", "src\\db"), "`src/db`"),
        (Check("depends", "./internal/db/..."), "`internal/db/`"),
        (Check("depends", "github.com/me/app/internal/db"), "`internal/db/`"),
        (Check("depends", "@/db"), "from the repository's root"),
        (Check("depends", "../db"), "from the repository's root"),
        (Check("depends", "src/db/", allow=("src/db/**",)), "never fire"),
        (Check("depends", "src/db/", allow=("shop.db.api",)), "`**/shop/db/api/`"),
        (Check("depends", "src/", files=("src/**",)), "may import each other"),
        (Check("independent", "shop.features.*"), "`**/shop/features/*`"),
        (Check("independent", "src/features/**"), "`src/features/*`"),
        (Check("independent", "^src/features/([^/]+)/"), "`src/features/*/`"),
        (Check("layers", layers=("src/ui/",)), "two or more"),
        (Check("layers", layers=("ui/", "ui/**")), "twice"),
        (Check("layers", layers=("shop.web", "shop.db")), "`**/shop/web/`"),
        (Check("layers", layers=("web | api", "db")), "`**/{web,api}/`"),
        (Check("depends", "db/", language="ruby"), "not a language"),
    ],
)
def test_what_cannot_match_is_refused_with_what_would(check, advice):
    with pytest.raises(InvalidError) as refused:
        validate(check, ())
    assert advice in str(refused.value)


@pytest.mark.parametrize(
    "glob", ["Shop.Data/", "*.server.ts", "db.py", "app/(admin)/[id]/", "routes/$id.tsx", "*.{css,scss}"]
)
def test_an_unusual_glob_is_accepted(glob):
    assert validate(Check("depends", glob), ()).match == glob


def test_globs_that_name_no_file_are_told():
    paths = ["src/app/a.ts", "src/features/a/a.ts"]
    assert unmatched(LAYERS, paths) == ["pages/", "shared/"]
    assert unmatched(DEPENDS, paths) == ["src/db/"]
    assert unmatched(FEATURES, paths) == ["src/features/*"]
    assert unmatched(FEATURES, [*paths, "src/features/b/b.ts"]) == []


@pytest.mark.parametrize(
    "check", ['{"kind": "layers", "layers": ["src/ui/", "src/db/"]}', '{"kind": "independent", "match": "src/*"}']
)
def test_a_file_outside_every_part_is_not_counted_as_covered(repo, check):
    for path in ("src/ui/page.py", "src/db/rows.py", "tests/test_page.py"):
        repo.write(path, "import os\n")
    assert "covers 2 files" in repo.cli("add", "-d", "Keep the parts apart", "--checks", check).stdout
