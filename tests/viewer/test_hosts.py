"""`decide ui`, a team server, an editor and a saved page, and what each does when things go wrong."""

import signal
import sys

import httpx2
import pytest
from playwright.sync_api import expect

from sidecar.model.records import Document
from sidecar.present import viewer_json, viewer_page
from sidecar.service.graph import feed
from tests.graphs import edge, load, node, tangle
from tests.server.services import Server
from tests.viewer.support import MARKUP, NARROW, ask


def test_markup_stays_text_in_a_saved_page(repo, page, exported):
    tangle(repo)
    fields = dict.fromkeys(("title", "description", "rationale", "status", "branch", "scope", "author", "id"), MARKUP)
    load(
        repo,
        node("x", MARKUP, **fields, themes=(MARKUP,), files=(MARKUP,), constraints=(MARKUP,)),
        edge("x", "a", MARKUP, MARKUP),
        Document(node="x", content_hash=MARKUP, name=MARKUP),
    )
    page.goto(exported("--root", "x").as_uri())

    expect(page.locator("#detail h2")).to_have_text(MARKUP)
    expect(page.locator("#detail")).to_contain_text("content missing")
    expect(page.locator(".card")).to_have_count(4)
    for view in "1234":
        page.keyboard.press(view)
        expect(page.locator("img, b")).to_have_count(0)
    expect(page.locator(".entry .title", has_text="bold")).to_have_text(MARKUP)


def test_a_saved_page_holds_no_code_no_text_that_was_edited_out_and_no_local_path(repo, exported):
    repo.add("Use the key hunter2", alternatives=["Ask each time"], files=["README.md"])
    repo.cli("edit", 1, "--decision", "Use the key from the vault")
    repo.add("Keep no keys in code", checks=[{"kind": "regex", "match": "KEY = "}])
    repo.write("settings.py", "KEY = 'hunter2'\n")
    saved = exported().read_text(encoding="utf-8")
    assert "from the vault" in saved
    assert "settings.py" in saved
    assert "hunter2" not in saved
    assert str(repo.root) not in saved


def test_in_an_editor_it_asks_its_host_and_files_open(repo, shop, page, tmp_path):
    repo.add("Log, don't print", checks=[{"kind": "regex", "match": "print"}])
    repo.write("jobs/run.py", "\nprint(1)\n")
    project = repo.project()
    page.expose_function(
        "answer", lambda asked: viewer_json.answer(feed.answer(project, asked["resource"], asked["params"]))
    )
    page.add_init_script(
        """window.acquireVsCodeApi = () => ({ async postMessage(message) {
             if (message.type === "open") document.body.dataset.opened = [message.path, message.line].join();
             else postMessage({ type: "answer", id: message.id, result: await answer(message) }, "*");
           }})"""
    )
    (tmp_path / "panel.html").write_text(viewer_page.empty("action-001"), encoding="utf-8")
    page.goto((tmp_path / "panel.html").as_uri())

    page.locator(".card", has_text="Write the worker").click()
    page.locator("#detail button.file").click()  # the glob beside it is no link
    expect(page.locator("body")).to_have_attribute("data-opened", "jobs/queue.py,")
    page.evaluate("postMessage({type: 'show', id: 'style-001'}, '*')")
    expect(page.locator(".card", has_text="Indent with tabs")).to_be_in_viewport()

    page.keyboard.press("1")
    page.locator("#checks summary").click()
    page.get_by_role("button", name="jobs/run.py:2").click()
    expect(page.locator("body")).to_have_attribute("data-opened", "jobs/run.py,2")


def test_only_files_inside_the_repository_are_links(repo, tmp_path):
    (tmp_path / "outside").write_text("")
    (repo.root / "link").symlink_to(tmp_path / "outside")
    load(repo, node("a", files=("README.md::Intro", "link", "../outside", ".git/config", "bad\0name")))
    files = ask(repo, "node", id="a")["files"]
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
        refused = client.get("", headers={"Accept": "text/html"})
        assert (refused.status_code, refused.headers["content-type"]) == (401, "text/html; charset=utf-8")


def test_what_failed_in_an_outage_loads_after_it(repo, shop, address, page):
    repo.add("Cache pages", symptom="Slow under load")
    page.set_viewport_size(NARROW)
    page.goto(address + "#view=list")
    expect(page.locator("#connection")).to_have_text("Live")
    page.context.set_offline(True)
    page.get_by_role("searchbox").fill("slow")
    expect(page.locator("#search-notice")).to_contain_text("Only titles and summaries were searched")
    expect(page.get_by_role("alert")).to_contain_text("The server can't be reached")
    page.context.set_offline(False)
    expect(page.locator(".result .title")).to_have_text(["Cache pages"])

    page.context.set_offline(True)
    page.locator(".result").click()
    expect(page.locator("#detail")).to_contain_text("can't be reached")
    page.context.set_offline(False)
    expect(page.locator("#detail")).to_contain_text("Slow under load")
    expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGSTOP")
def test_a_suspended_server_is_not_live(ui, address, page):
    page.goto(address)
    expect(page.locator("#connection")).to_have_text("Live")
    ui.send_signal(signal.SIGSTOP)
    expect(page.get_by_role("alert")).to_contain_text("The server isn't answering")
    expect(page.locator("#connection")).to_have_text("No answer")
    ui.send_signal(signal.SIGCONT)
    expect(page.locator("#connection")).to_have_text("Live")


def test_a_team_server_offers_the_workspaces_that_a_token_may_read(tmp_path, page):
    with Server(tmp_path / "server") as server:
        owner, token = server.token(), server.token("reader", "shop", "blog", read_only=True)
        for name in ("shop", "blog", "vault"):
            server.call(owner, "add_decision", workspace=name, scope="Main", decision=f"Build the {name} in Go")
        assert server.request("GET", "/ui/api/workspaces", owner).json() == {"workspaces": ["blog", "shop", "vault"]}

        page.goto(server.url.replace("//", f"//anyone:{token}@") + "/ui/?workspace=vault")
        expect(page.locator("#notice")).to_contain_text("can read no workspace named vault")
        page.goto(f"{server.url}/ui/")
        expect(page.locator("#notice a")).to_have_text(["blog", "shop"])
        page.get_by_role("link", name="shop").click()
        expect(page.locator(".result .title")).to_have_text(["Build the shop in Go"])
        expect(page.locator("#today")).to_contain_text("no code was checked")
        expect(page.locator("#attention")).to_contain_text("Waiting for review")
        page.get_by_label("Workspace").select_option("blog")
        expect(page.locator("#summary h2")).to_have_text("blog")
        page.get_by_role("searchbox").fill("building something")
        expect(page.locator(".result .title")).to_have_text(["Build the blog in Go"])

        server.cli("server", "token", "revoke", "reader")
        expect(page.get_by_role("alert")).to_contain_text("The token is wrong or revoked")
        refused = server.request("GET", "/ui/", token, headers={"Accept": "text/html"})
        assert refused.headers["www-authenticate"].startswith("Basic")
        page.goto("about:blank")
        page.set_content(refused.text)
        expect(page.locator("#notice p")).to_contain_text("The token is wrong or revoked")

        page.set_extra_http_headers({"Authorization": f"Bearer {server.token('one', 'blog')}"})
        page.goto(server.url)
        expect(page.locator("#summary h2")).to_have_text("blog")
        expect(page.get_by_label("Workspace")).to_be_hidden()
