"""Searching, and reading an ADR."""

from base64 import b64decode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from sidecar.formats import article
from tests.viewer.support import adr, ask

PIXEL = b64decode("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==")
TEXT = """\
See [the next](./0002-rpc.md#why-not), [the RFC](https://example.invalid/rfc) and https://example.invalid/a_(b).
[Run](javascript:alert(1)) <a href="javascript:alert(1)" onclick="alert(1)">this</a>, [the guide](../guide.md).

<!-- a note to
the editor -->

3. third<br/>line
4. Name it `<br/>` or <id> <script>alert(1)</script>

| A |
|---|
| `b` |

![drawn](img/flow%201.png) <img src="/docs/adr/img/flow.svg" onerror="alert(1)">
![badge](https://example.invalid/badge.svg)
"""


def elements(element):
    yield element
    for child in element[2]:
        yield from () if isinstance(child, str) else elements(child)


def located(repo, id, tag):
    return [attributes for name, attributes, _ in elements(ask(repo, "node", id=id)["article"]) if name == tag]


@pytest.fixture(params=["served", "saved"])
def opened(request, exported):
    """Gives the address of the viewer, once the test has written its decisions."""
    return lambda: request.getfixturevalue("address") if request.param == "served" else exported().as_uri()


def test_a_successor_on_another_branch_has_not_yet_replaced_a_decision(repo, opened, page):
    adr(repo, 1, "Use REST", "Yes.")
    repo.commit()
    repo.git("switch", "-qc", "rpc")
    repo.cli("add", "-d", "Use RPC", "--supersedes", "adr-001")
    repo.cli("sync")
    repo.commit()
    repo.git("switch", "-q", "-")
    assert "general-001 (on rpc); not enforced here until merged" in repo.cli().stdout
    page.goto(opened() + "#node=adr-001")
    expect(page.locator("#detail h3").first).to_have_text("Would be replaced by")


def test_an_adr_reads_as_on_a_code_host(repo, opened, page):
    adr(repo, 1, "Use REST", TEXT)
    adr(repo, 2, "Use RPC", "Yes.\n\n" * 90 + "## Why not?\n\nNo.", status="Proposed\n\nSupersedes ADR-1")
    repo.write("docs/adr/img/flow.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="1" onload="alert(1)"/>')
    (repo.root / "docs/adr/img/flow 1.png").write_bytes(PIXEL)
    page.goto(opened() + "#node=adr-001")
    text = page.locator(".article")

    expect(page.locator("#detail h3").first).to_have_text("Would be replaced by")
    expect(page.locator("#detail section", has_text="Recorded in")).to_contain_text("docs/adr/0001-rest.md")
    expect(text.locator("td code")).to_have_text("b")
    expect(text.locator("ol")).to_have_attribute("start", "3")
    assert text.locator("li").all_inner_texts() == ["third\nline", "Name it <br/> or <id> <script>alert(1)</script>"]
    expect(text).not_to_contain_text("the editor")
    expect(text.locator("img")).to_have_count(2)
    for image in text.locator("img").all():
        expect(image).to_have_js_property("naturalWidth", 1)
    outside = text.locator("a[target=_blank][rel='noopener noreferrer']")
    assert outside.evaluate_all("links => links.map((link) => link.pathname)") == ["/rfc", "/a_(b)", "/badge.svg"]
    expect(text.locator("a")).to_have_count(4)

    text.get_by_role("link", name="the next").click()
    expect(page.locator("#detail h2")).to_have_text("Use RPC")
    expect(text.get_by_role("heading", name="Why not?")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#detail h2")).to_have_text("Use REST")


def test_search_reaches_the_whole_text_and_shows_the_passage(repo, opened, page):
    adr(repo, 1, "Use REST", "We will.\n\n## Notes\n\n" + "Padding. " * 60 + "\n\nA client retries each timeout twice.")
    adr(repo, 12, "Use PostgreSQL")
    adr(repo, 13, "Use gRPC", "It keeps to ADR-12.")
    page.goto(opened())
    box, titles = page.get_by_role("searchbox"), page.locator(".result .title")

    box.press_sequentially("why do we retry on timeouts")
    expect(titles).to_have_text(["Use REST"])
    expect(page.locator(".passage")).to_contain_text("retries each timeout twice")
    expect(page.locator(".passage mark")).to_have_text(["retries", "timeout"])
    for query in ("postg", "ADR 12", "adr-0012", "12"):
        box.fill(query)
        expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
        expect(titles.first).to_have_text("Use PostgreSQL")
    box.fill("zebra (crossing[")
    expect(page.locator("#results")).to_contain_text("Nothing matches “zebra (crossing[”")


def test_search_is_the_one_that_the_command_line_has(repo, model, found):
    repo.add("Queue jobs in Postgres", scope="Jobs")
    repo.add("Indent with tabs", scope="Style")
    query = "background worker database"
    assert found(query) == ["jobs-001"]
    assert [key for key, _ in ask(repo, "search", q=query)["results"]] == [
        repo.project().snapshot().get("jobs-001").key
    ]


def test_links_find_records_however_they_are_spelt(repo):
    repo.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    entry = "\n\nStatus: Accepted\n\nDecision: We will.\n\n"
    repo.write("DECISIONS.md", f"# Decisions\n\n## D-120: Use Go{entry}## D-012: Use Nix{entry}")
    spellings = [
        "/docs/adr/0002-rpc.md",
        "0002-rpc.html",
        "https://github.com/acme/shop/blob/main/docs/adr/0002-rpc.md",
    ]
    others = ["../../DECISIONS.md#d-012-use-nix", "../../README.md", "../../../outside.md", "//example.invalid/x"]
    adr(repo, 1, "Use REST", " ".join(f"[link]({address})" for address in [*spellings, *others]))
    adr(repo, 2, "Use RPC")
    keys = {node.title: node.key for node in repo.project().snapshot().nodes()}
    *to_records, readme, outside, other_host = located(repo, "adr-001", "a")
    assert [link["node"] for link in to_records] == [*[keys["Use RPC"]] * 3, keys["Use Nix"]]
    assert readme == {"file": "README.md", "href": "https://github.com/acme/shop/blob/HEAD/README.md"}
    assert outside == other_host == {}


def test_only_the_repositorys_own_images_are_shown(repo, tmp_path, monkeypatch):
    monkeypatch.setattr("sidecar.service.viewer.articles.IMAGE_BYTES", len(PIXEL))
    repo.write(".gitignore", "ignored.png\n")
    repo.write(".env", "SECRET")
    for path in (tmp_path / "outside.png", *(repo.root / f"{name}.png" for name in ("ignored", "own", "surplus"))):
        path.write_bytes(PIXEL)
    (repo.root / "link.png").symlink_to(tmp_path / "outside.png")
    (repo.root / "env.png").symlink_to(".env")
    names = ("../outside", "link", "env", "ignored", "own", "surplus")
    adr(repo, 1, "Use REST", " ".join(f"![{name}](../../{name}.png)" for name in names))
    assert [image["alt"] for image in located(repo, "adr-001", "img") if "src" in image] == ["own"]


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("rst", "Use REST\n========\n\nDecision\n--------\n\n#. One\n#. Two\n\n.. image:: a.png\n"),
        ("adoc", "= Use REST\n\n== Decision\n\n. One\n. Two\n\nimage::a.png[Flow,300]\n"),
    ],
)
def test_other_markups_keep_their_numbers_and_images(repo, suffix, text):
    repo.write(f"docs/adr/0001-rest.{suffix}", text)
    (repo.root / "docs/adr/a.png").write_bytes(PIXEL)
    assert len(located(repo, "adr-001", "ol")) == 1
    assert located(repo, "adr-001", "img")[0]["src"].startswith("data:image/png")


def depth(element):
    return 1 + max((depth(child) for child in element.children if not isinstance(child, str)), default=0)


def test_markdown_that_nests_without_end_stays_shallow():
    assert 2 < depth(article.parse("*a " * 500 + "b" + " a*" * 500, dict.fromkeys, dict.fromkeys)) < 50


PIECES = (
    '<script>|</script>|<style>|<!--|-->|<![x[|<?|<|>|"|\n\n|`|<iframe src=x>|<p onclick=x |<ol start=-|</div>|<a |x'
)


@given(st.lists(st.sampled_from(PIECES.split("|"))))
def test_no_markup_gives_an_element_or_an_attribute_that_acts(pieces):
    waiting = [article.parse("".join(pieces), lambda address: {}, lambda address: {})]
    for element in waiting:
        assert element.tag in ("div", "p", "code", "pre", "ol", "a", "blockquote")
        assert not element.attributes
        waiting += [child for child in element.children if not isinstance(child, str)]
