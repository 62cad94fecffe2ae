"""Verdicts that depend on more than one open file."""

from tests.lsp_client import editor


async def test_a_checked_project_stays_listed(shop):
    shop.add("Each module has a test", checks=[{"kind": "companion", "files": ["/$NAME.py"], "match": "t/$NAME.py"}])
    uri = (shop.root / "app.py").as_uri()
    async with editor(shop.root) as ed:

        async def listed(count):
            await ed.until(lambda: uri in ed.published and len(ed.published[uri].diagnostics) == count)

        assert (await ed.command("check"))["total"] == 2
        await listed(2)
        file = ed.open("app.py", "import os\n")
        await listed(1)
        assert (await ed.command("findings"))["total"] == 1
        file.close()
        await listed(2)
        shop.write("t/app.py", "")
        await listed(1)
        (shop.root / "t/app.py").unlink()
        await listed(2)


async def test_checks_across_files_show_on_an_open_file_unasked(shop):
    shop.add("Each module has a test", checks=[{"kind": "companion", "files": ["/$NAME.py"], "match": "t/$NAME.py"}])
    shop.add("Note each change", scope="Log", checks=[{"kind": "cochange", "files": ["app.py"], "match": "NEWS"}])
    shop.write("app.py", "import os\n")
    async with editor(shop.root) as ed:
        file = ed.open("app.py")
        await file.diagnostics(until=lambda found: {one.code for one in found} == {"general-001", "log-001"})
        assert "Waive log-001 here, with a reason" in await file.actions(0)
        file.change("# decide-ignore: log-001 only an import\nimport os\n")
        shop.write("t/app.py", "")
        await file.diagnostics(until=lambda found: not found)


async def test_a_check_is_tried_on_unsaved_text(shop):
    async with editor(shop.root) as ed:
        await ed.open("app.py", "\nimport pickle\n").diagnostics()
        checks = [{"kind": "import", "match": name} for name in ("pickle", "os")]
        typed, removed = (await ed.command("tryChecks", checks=checks))["results"]
    assert [(one["line"], one["text"]) for one in typed["findings"]] == [(2, "import pickle")]
    assert removed["fires"] == 0


async def test_outside_git_a_violation_in_a_closed_file_is_listed(home, tmp_path):
    (folder := tmp_path / "plain").mkdir()
    (folder / "a.py").write_text("import json\n")
    async with editor(folder) as ed:
        await ed.command("add", decision="Store JSON", checks=[{"kind": "import", "match": "pickle"}])
        assert (await ed.command("check"))["total"] == 0
        for name in ("a.py", "new.py"):
            (folder / name).write_text("import pickle\n")
        await ed.until(lambda: sum(len(one.diagnostics) for one in ed.published.values()) == 2)


async def test_a_broken_tsconfig_is_named_until_it_is_mended(repo):
    repo.write("tsconfig.json", "{")
    repo.write("db/pool.ts", "")
    repo.write("web/page.ts", 'import "@db/pool";\n')
    repo.add("Pages don't query", checks=[{"kind": "depends", "files": ["web/"], "match": "db/"}])
    async with editor(repo.root) as ed:
        page = ed.open("web/page.ts")
        assert "tsconfig.json can't be read" in (await page.diagnostics())[0].message
        repo.write("tsconfig.json", '{"compilerOptions": {"paths": {"@db/*": ["./db/*"]}}}')
        await page.diagnostics(until=lambda found: [one.code for one in found] == ["general-001"])


async def test_an_import_is_flagged_once_another_program_writes_the_file_that_it_names(repo):
    repo.write("db/schema.ts", "")
    repo.write("web/page.ts", 'import "@db/pool";\n')
    repo.write("tsconfig.json", '{"compilerOptions": {"paths": {"@db/*": ["./db/*", "./lib/*"]}}}')
    repo.write("lib/pool.ts", "")
    repo.commit()
    repo.add("Pages don't query", checks=[{"kind": "depends", "files": ["web/"], "match": "db/"}])
    async with editor(repo.root) as ed:
        page = ed.open("web/page.ts")
        assert await page.diagnostics() == []
        repo.write("db/pool.ts", "")
        await page.diagnostics(until=lambda found: [one.code for one in found] == ["general-001"])


async def test_a_count_of_findings_includes_what_was_just_written(shop):
    async with editor(shop.root) as ed:
        assert (await ed.command("findings"))["total"] == 1
        shop.write("new.py", "import requests\n")
        assert (await ed.command("findings"))["total"] == 2
