"""The viewer, served by a real `decide ui` and driven in Chromium."""

import json
import subprocess
from itertools import accumulate, pairwise

import httpx2
import pytest
from playwright.sync_api import expect, sync_playwright

from sidecar.formats import article
from sidecar.model.records import Document
from sidecar.present import viewer_json, viewer_page
from sidecar.service.graph import feed
from tests.graphs import edge, load, node, tangle
from tests.support import program

MARKUP = '</script><!--<img src=x onerror=alert(1)>{{script}} <b>bold</b> & "quoted"'


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser):
    """A page that fails its test on any script error, dialog or breach of its policy."""
    opened = browser.new_page(viewport={"width": 1440, "height": 900})
    faults = []
    opened.on("pageerror", lambda error: faults.append(error))
    opened.on("dialog", lambda dialog: faults.append(dialog))
    opened.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    yield opened
    opened.close()
    assert not faults


@pytest.fixture
def address(repo):
    with subprocess.Popen(["decide", "ui", "--json"], cwd=repo.root, stdout=subprocess.PIPE) as process:
        yield json.loads(process.stdout.readline())["url"]
        process.terminate()


@pytest.fixture
def shop(repo):
    repo.write("jobs/queue.py", "")
    repo.add("Indent with tabs", scope="Style")
    repo.add(
        "Queue jobs in Postgres",
        scope="Jobs",
        context="Never lose a job",
        constraintViolations=[{"alternative": "Redis", "reason": "Loses jobs on restart"}],
    )
    repo.cli("add", "action", "Write the worker", "--parent", "jobs-001", "-f", "jobs/queue.py,jobs/*.sql")


def test_exploring(repo, shop, address, page):
    repo.cli("doc", "attach", "jobs-001", "README.md")
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(address)
    title, detail = page.locator("#detail h2"), page.locator("#detail")

    expect(title).to_have_text("Queue jobs in Postgres")
    expect(page.locator(".card")).to_have_count(5)
    for text in ("Loses jobs on restart", "jobs/queue.py", "added"):
        expect(detail).to_contain_text(text)
    with page.expect_download() as download:
        detail.get_by_role("link", name="README.md").click()
    assert download.value.path().read_text() == (repo.root / "README.md").read_text()

    page.locator(".card[data-type=decision]").click()
    page.keyboard.press("ArrowDown")
    expect(title).to_have_text("Write the worker")
    page.locator(".card", has_text="Redis").click()
    page.reload()
    expect(title).to_have_text("Redis")
    page.go_back()
    expect(title).to_have_text("Write the worker")

    page.keyboard.press("/")
    page.keyboard.type("tabs")
    page.keyboard.press("Enter")
    expect(page.locator(".result")).to_have_count(1)
    expect(title).to_have_text("Indent with tabs")
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Type").select_option("action")
    expect(page.locator(".result .title")).to_have_text(["Write the worker"])

    page.get_by_role("button", name="Timeline").click()
    expect(page.locator(".entry .title")).to_have_text(["Write the worker"])
    page.keyboard.press("2")
    page.locator(".chain").click()
    expect(title).to_have_text("Never lose a job")

    light = page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    page.keyboard.press("t")
    expect(page.locator("body")).not_to_have_css("background-color", light)
    assert all(url.startswith(address.partition("?")[0]) for url in requested)


def test_it_follows_writes(repo, address, page):
    page.goto(address)
    expect(page.locator("#notice")).to_contain_text("No decisions yet")
    repo.add("Use httpx")
    expect(page.locator("#detail h2")).to_have_text("Use httpx")
    repo.cli("pivot", 1, "It lacks HTTP/3", "Use curl")
    expect(page.locator(".card")).to_have_count(4)
    expect(page.locator("#detail section").first).to_contain_text("Replaced byUse curl")


def test_the_keyboard_alone_gets_past_a_long_list_and_through_each_view(repo, address, page):
    load(repo, *(node(f"rule {n}", "decision") for n in range(60)), node("work"), edge("rule 58", "work"))
    page.goto(address)
    title, press = page.locator("#detail h2"), page.keyboard.press
    expect(title).to_have_text("rule 58")

    page.locator("#results").focus()
    for key, chosen in [("ArrowDown", "rule 57"), ("ArrowUp", "rule 58")]:
        press(key)
        expect(page.locator(".result:focus .title")).to_have_text(chosen)
    press("Tab")
    press("ArrowDown")
    expect(page.locator(".card:focus .title")).to_have_text("work")
    press("3")
    press("ArrowDown")
    expect(title).to_have_text("rule 59")
    press("/")
    page.keyboard.type("#61")
    expect(page.locator(".result .title")).to_have_text(["work"])


def test_a_write_elsewhere_leaves_the_reader_in_place(repo, shop, address, page):
    page.goto(address)
    link = page.locator(".neighbour", has_text="Write the worker")
    link.focus()
    repo.add("Log as JSON")
    expect(page.locator(".result")).to_have_count(3)
    page.keyboard.press("Enter")
    expect(page.locator("#detail h2")).to_have_text("Write the worker")


def test_on_a_narrow_screen_the_detail_does_not_cover_the_chosen_card(repo, shop, address, page):
    page.set_viewport_size({"width": 420, "height": 800})
    page.goto(address)
    page.locator(".result", has_text="Queue jobs").click()
    expect(page.locator("#detail")).to_be_visible()
    expect(page.locator(".card[data-type=decision]")).to_be_in_viewport(ratio=0.99)


def test_an_adr_reads_as_a_document_and_a_proposal_has_replaced_nothing(repo, address, page):
    body = f"One\nline, [linked](0002-rpc.md) ![drawn](x.png)\n\n| A |\n|---|\n| `b` |\n\n- {MARKUP}\n"
    repo.write("docs/adr/0001-rest.md", f"# 1. Use REST\n\n## Status\n\nAccepted\n\n## Decision\n\n{body}")
    repo.write(
        "docs/adr/0002-rpc.md", "# 2. Use RPC\n\n## Status\n\nProposed\n\nSupersedes ADR-1\n\n## Decision\n\nYes."
    )
    page.goto(address + "#node=adr-001")

    expect(page.locator("#detail h3").first).to_have_text("Would be replaced by")
    expect(page.locator(".article p", has_text="One")).to_have_text("One line, linked drawn")
    expect(page.locator("#detail section", has_text="Recorded in")).to_contain_text("docs/adr/0001-rest.md")
    expect(page.locator(".article td code")).to_have_text("b")
    expect(page.locator(".article li")).to_have_text(MARKUP)
    expect(page.locator("#detail :is(a, img, b)")).to_have_count(0)


def test_markdown_that_nests_without_end_stays_shallow():
    depths = list(accumulate(nesting for nesting, _, _ in article.steps("*a " * 500 + "b" + " a*" * 500)))
    assert 1 < max(depths) < 50
    assert depths[-1] == 0


def test_markup_stays_text_in_a_saved_page(repo, page, tmp_path):
    tangle(repo)
    fields = dict.fromkeys(("title", "description", "rationale", "status", "branch", "scope", "author", "id"), MARKUP)
    load(
        repo,
        node("x", MARKUP, **fields, themes=(MARKUP,), files=(MARKUP,), constraints=(MARKUP,)),
        edge("x", "a", MARKUP, MARKUP),
        Document(node="x", content_hash=MARKUP, name=MARKUP),
    )
    saved = tmp_path / "graph.html"
    saved.write_text(viewer_page.render(viewer_json.saved(feed.saved(repo.project(), root="x"))), encoding="utf-8")
    page.goto(saved.as_uri())

    expect(page.locator("#detail h2")).to_have_text(MARKUP)
    expect(page.locator("#detail")).to_contain_text("content missing")
    expect(page.locator(".card")).to_have_count(4)
    for view in "123":
        page.keyboard.press(view)
        expect(page.locator("img, b")).to_have_count(0)
    expect(page.locator(".entry .title", has_text="bold")).to_have_text(MARKUP)


def test_a_saved_page_holds_no_text_that_was_edited_out_and_no_local_path(repo):
    repo.add("Use the key hunter2", alternatives=["Ask each time"], files=["README.md"])
    repo.cli("edit", 1, "--decision", "Use the key from the vault")
    saved = viewer_page.render(viewer_json.saved(feed.saved(repo.project())))
    assert "from the vault" in saved
    assert "hunter2" not in saved
    assert str(repo.root) not in saved


def test_a_large_graph_is_drawn_a_part_at_a_time(repo, address, page):
    keys = [f"step{n}" for n in range(2500)]
    load(repo, *map(node, keys), *(edge(*pair) for pair in pairwise(keys)))
    assert len(viewer_json.answer(feed.answer(repo.project(), "opening", {"node": "7"}))["nodes"]) == 1003

    page.goto(address + "#node=7")
    expect(page.locator("#caption")).to_contain_text("nearest 9 of 2,500 nodes")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".card")).to_have_count(27)
    assert page.locator(".result").count() < 40


def test_in_an_editor_it_asks_its_host_and_files_open(repo, shop, page, tmp_path):
    project = repo.project()
    page.expose_function(
        "answer", lambda asked: viewer_json.answer(feed.answer(project, asked["resource"], asked["params"]))
    )
    page.add_init_script(
        """window.acquireVsCodeApi = () => ({ async postMessage(message) {
             if (message.type === "open") document.body.dataset.opened = message.path;
             else postMessage({ type: "answer", id: message.id, result: await answer(message) }, "*");
           }})"""
    )
    (tmp_path / "panel.html").write_text(viewer_page.empty("action-001"), encoding="utf-8")
    page.goto((tmp_path / "panel.html").as_uri())

    page.locator("#detail button.file").click()  # the glob beside it is no link
    expect(page.locator("body")).to_have_attribute("data-opened", "jobs/queue.py")
    page.evaluate("postMessage({type: 'show', id: 'style-001'}, '*')")
    expect(page.locator("#detail h2")).to_have_text("Indent with tabs")


def test_only_files_inside_the_repository_are_links(repo, tmp_path):
    (tmp_path / "outside").write_text("")
    (repo.root / "link").symlink_to(tmp_path / "outside")
    load(repo, node("a", files=("README.md::Intro", "link", "../outside", ".git/config", "bad\0name")))
    files = viewer_json.answer(feed.answer(repo.project(), "node", {"id": "a"}))["files"]
    assert [file.get("path") for file in files] == ["README.md", None, None, None, None]


def test_the_guard(repo, address):
    load(repo, node("a"), Document(node="a", content_hash="0" * 64, name="lost.txt"))
    repo.write("page.html", "<script>alert(1)</script>")
    name = repo.json("doc", "attach", 1, "page.html")["document"]["content_hash"]
    base, query = address.split("?")

    with httpx2.Client(base_url=base, trust_env=False, timeout=60) as client:
        for path in ("", "api/graph", f"api/documents/{name}"):
            assert client.get(f"{path}?{query}").status_code == 200
            assert client.get(path).status_code == client.get(f"{path}?token=é").status_code == 401
            for header in ({"Host": "example.invalid"}, {"Origin": "http://example.invalid"}, {"Origin": "null"}):
                assert client.get(f"{path}?{query}", headers=header).status_code == 403

        headers = client.get(f"api/documents/{name}?{query}").headers
        assert (headers["content-type"], headers["x-content-type-options"]) == ("application/octet-stream", "nosniff")
        assert headers["content-disposition"].startswith("attachment")
        assert client.get(f"api/documents/{'0' * 64}?{query}").status_code == 410
        assert client.get(f"api/documents/{'1' * 64}?{query}").status_code == 404
        assert "unsafe" not in client.get(f"?{query}").headers["content-security-policy"]
