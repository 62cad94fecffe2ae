"""The overview: whether decisions hold, and what waits."""

import pytest
from playwright.sync_api import expect

from tests.viewer.support import MARKUP, adr, ask, lowest_contrast

LAYERS = {"kind": "layers", "layers": ["src/ui/", "src/core/", "src/db/"]}


@pytest.fixture
def layered(repo):
    """Its layers are broken three times: once in the baseline, once with a waiver and once outright."""
    repo.write("src/ui/page.ts", "export const page = 1;\n")
    repo.write("src/core/cart.ts", "export const cart = 1;\n")
    repo.write("src/db/old.ts", 'import { cart } from "../core/cart";\n')
    repo.write("tools/build.py", "")
    repo.write("web/app.ts", "// As ADR-1 says.\n")
    adr(repo, 1, "Use REST")
    repo.add("Keep the layers", scope="Shape", checks=[LAYERS])
    repo.add("Be kind in reviews", scope="Team", guidance="It is about people", files=["gone/"])
    repo.cli("baseline")
    repo.cli("sync")
    repo.commit()
    repo.write("src/db/pool.ts", f'// {MARKUP}\nimport {{ page }} from "../ui/page";\n')
    repo.write("src/core/view.ts", 'import "../ui/page"; // decide-ignore: shape-001 until the port lands\n')


def test_it_opens_on_whether_decisions_hold(repo, layered, address, page):
    adr(repo, 2, "Use RPC", status="Proposed")
    repo.write("tools/stale.py", "# decide-ignore: shape-001 once needed\n")
    page.goto(address)
    coverage = repo.json("coverage")
    expect(page.locator("#enforcement .figure")).to_have_text(
        [f"{coverage[n]}{n}" for n in ("checked", "guidance", "open")]
    )
    expect(page.locator("#today .figure")).to_have_text(["1violation", "1baselined", "1waived"])
    expect(page.locator("#checks summary .badge")).to_have_text(["1 violation", "1 baselined", "1 waived"])
    page.locator("#checks summary").click()
    expect(page.locator(".place .file")).to_have_text(["src/db/pool.ts:2", "src/db/old.ts:1", "src/core/view.ts:1"])
    expect(page.locator(".place .hit").first).to_contain_text('import { page } from "../ui/page"')
    expect(page.locator(".place").first).to_contain_text(MARKUP)
    expect(page.locator(".place q")).to_have_text("until the port lands")

    expect(page.locator("#bounds .part")).to_have_text(LAYERS["layers"])
    expect(page.locator("#bounds .crossing")).to_have_count(3)
    page.locator("#bounds summary", has_text="src/db/ → src/ui/").click()
    expect(page.locator(".import")).to_have_text("src/db/pool.ts:2 imports src/ui/page.ts")

    expect(page.locator("#lately .title").first).to_contain_text("Be kind in reviews")
    expect(page.locator("#weakened")).to_contain_text("src/core/view.ts")
    for name, item in [("Waiting for review", "Use RPC"), ("Lost anchors", "gone/"), ("excuse nothing", "stale.py:1")]:
        expect(page.locator("#attention div:has(> h4)", has_text=name)).to_contain_text(item)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert lowest_contrast(page, "#overview .panel") >= 4.5

    repo.write("src/db/pool.ts", "")
    page.get_by_role("button", name="Check again").click()
    expect(page.locator("#today .figure").first).to_have_text("0violations")
    expect(page.locator(".place")).to_have_count(2)
    page.locator("#enforcement .figure", has_text="guidance").click()
    expect(page.locator(".result .title")).to_have_text(["Be kind in reviews"])


def test_the_map_shows_what_governs_each_folder_in_a_saved_page_too(repo, layered, exported, page):
    page.goto(exported().as_uri())
    expect(page.locator("#today .figure").first).to_have_text("1violation")
    expect(page.locator(".tile.governed .name")).to_have_text(["1src/", "web/"])
    expect(page.locator("#folders div:has(> h4)", has_text="Where none governs")).to_contain_text("tools/")
    page.locator(".tile", has_text="web/").click()
    page.reload()
    expect(page.locator("#folders .line")).to_have_text(["adr-001 Use REST1 file"])
    page.go_back()
    page.locator(".tile", has_text="src/").click()
    page.locator("#folders .line", has_text="Keep the layers").click()
    page.locator("#detail summary", has_text="1 violation").click()
    expect(page.locator("#detail .crossing")).to_have_count(3)


def test_the_page_is_usable_before_lint_answers_and_says_if_it_fails(repo, layered, address, page):
    held = []
    page.route("**/api/lint?*", lambda route: held.append(route))
    with page.expect_request("**/api/lint?*"):
        page.goto(address)
    page.locator(".result", has_text="Use REST").click()
    expect(page.locator(".article")).to_contain_text("We will.")
    expect(page.locator("#today")).to_contain_text("Checking the code")
    held[0].fulfill(status=400, json={"error": "git is broken."})
    expect(page.locator("#today")).to_contain_text("git is broken")
    page.locator(".result", has_text="Keep the layers").click()
    expect(page.locator("#detail")).to_contain_text("git is broken")
    expect(page.locator("#today .figure")).to_have_count(0)


def test_each_import_is_drawn_under_the_check_that_it_breaks(repo):
    for name in ("a", "b", "db", "net"):
        repo.write(f"src/{name}/index.ts", "")
    repo.write("src/a/use.ts", 'import "../db/index";\nimport "../net/index";\n')
    repo.write("src/b/use.ts", 'import "../a/index";\nimport "../db/index";\n')
    depends = [{"kind": "depends", "files": ["src/a/"], "match": f"src/{name}/"} for name in ("db", "net")]
    repo.add("Go through ports", checks=[*depends, {"kind": "independent", "match": "src/{a,b}"}])
    drawn = [
        (
            one["parts"][crossing["from"]],
            one["parts"][crossing["to"]],
            [found["imported"] for found in crossing["imports"]],
        )
        for one in ask(repo, "lint")["decisions"][0]["boundaries"]
        for crossing in one["crossings"]
    ]
    assert drawn == [
        ("src/a/", "src/db/", ["src/db/index.ts"]),
        ("src/a/", "src/net/", ["src/net/index.ts"]),
        ("src/b", "src/a", ["src/a/index.ts"]),
    ]


def test_counts_are_of_all_findings_and_a_check_that_cannot_fire_is_named(repo):
    repo.write("a.py", "print(1)\n" * 150)
    repo.add("Log", checks=[{"kind": "regex", "match": "print"}, {"kind": "regex", "match": "x", "files": ["gone/"]}])
    report = ask(repo, "lint")
    assert (report["decisions"][0]["counts"], len(report["decisions"][0]["places"])) == ({"violation": 150}, 100)
    assert "covers no file" in report["notices"][0]
    assert len(ask(repo, "folders")["everywhere"]) == 1


def test_a_check_that_was_written_and_removed_within_the_period_counts_as_weakened(repo):
    repo.add("Log", scope="Style", checks=[{"kind": "regex", "match": "print"}])
    repo.cli("sync")
    repo.commit()
    assert not ask(repo, "weakened")["changes"]
    repo.cli("status", "style-001", "deprecated")
    repo.commit()
    assert [(one["id"], one["how"]) for one in ask(repo, "weakened")["changes"]] == [("style-001", "retired")]
