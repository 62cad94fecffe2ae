"""What an export may hold, and that the page says nothing stale or falsely reassuring."""

import re

import pytest
from playwright.sync_api import expect

from sidecar.model.errors import RefusedError
from sidecar.service.transfer import exporting
from tests.server.services import Server
from tests.viewer.support import adr, ask


def test_exports_hold_nothing_of_a_private_decision_or_an_unlinked_global_one(repo, exported):
    repo.write("zebra.py", "okapi = 1\n")
    repo.add("Stay with the vendor", scope="Vendor", checks=[{"kind": "regex", "match": "never"}])
    hidden = ("-r", "okapi", "-f", "okapi/gone.py,zebra.py", "--forbid-regex", "okapi", "--force")
    repo.cli("add", "-s", "Okapi", "-d", "Like okapis", "--global", "--rejected", "okapi", "--forbid-regex", "okapi")
    private = ("--private", "--theme", "okapi", "--rejected", "okapi stays", "--supersedes", "vendor-001")
    repo.cli("add", "-s", "Okapi", "-d", "Leave for okapi", *private, *hidden)

    page = exported().read_text()
    assert "Stay with the vendor" in page
    assert "okapi" not in page.lower()
    assert '"folders":[]' in page  # no violation is counted on the map
    for format in ("md", "csv", "madr", "dot", "mermaid"):
        text = exporting.as_text(repo.project(), format).lower()
        assert "stay with the vendor" in text
        assert not re.search("okapi|superseded", text)
    assert "Leave for okapi" in exporting.as_text(repo.project(), "json")
    with pytest.raises(RefusedError, match="okapi-001 is private"):
        exporting.as_text(repo.project(), "dot", "okapi-001")
    # What the export worked out without it is not taken for the whole afterwards.
    assert [anchor for _, anchor in ask(repo, "attention")["lost"]] == ["okapi/gone.py"]


def test_an_entry_of_a_log_is_linked_to_by_line_and_keeps_its_own_headings(repo):
    repo.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    entry = "\n\nStatus: Accepted\n\n### Why\n\n"
    links = "[a](#why-1) [b](DECISIONS.md#L5) [c](#L1)"
    repo.write("DECISIONS.md", f"# Decisions\n\n## D-1: Use Go{entry}Fast.\n\n## D-2: Use Nix{entry}{links}\n")
    go, nix = (ask(repo, "node", id=id) for id in ("d-001", "d-002"))
    lines = "https://github.com/acme/shop/blob/HEAD/DECISIONS.md?plain=1#L"
    assert nix["source_file"] == {"name": "DECISIONS.md:11", "path": "DECISIONS.md", "href": f"{lines}11"}
    paragraph = [part for part in nix["article"][2] if part[0] == "p"][-1]
    targets = [part[1].get("node") or part[1]["href"] for part in paragraph[2] if part[0] == "a"]
    assert targets == [nix["change_id"], go["change_id"], f"{lines}1"]


def test_a_proposed_adr_waits_for_review_on_a_team_server_too(repo, tmp_path):
    adr(repo, 1, "Use RPC", status="Proposed")
    repo.commit()
    with Server(tmp_path / "server") as server:
        token = server.token()
        repo.cli("remote", "login", server.url, stdin=token)
        repo.cli("remote", "init", server.url)
        repo.cli("remote", "push")
        there = server.request("GET", f"/ui/api/attention?workspace={repo.project().name}", token).json()
    assert there["waiting"] == ask(repo, "attention")["waiting"] != []


def test_the_overview_shows_the_latest_findings_and_no_green_for_a_check_that_cannot_fire(repo, address, page):
    repo.write("app.py", "sleep(1)\n")
    repo.add("Never sleep", scope="Time", checks=[{"kind": "regex", "match": "sleep"}])
    repo.add("Pin gems", scope="Gems", private=True, checks=[{"kind": "regex", "match": "x", "files": ["Gemfile"]}])
    adr(repo, 3, "Use REST")
    adr(repo, 3, "Use RPC", day="2024-02-02")
    page.goto(address)
    expect(page.locator("#checks .badge")).to_have_text(["1 violation", "a check can't fire"])
    expect(page.locator(".result", has_text="Pin gems")).to_contain_text("private")

    again = page.get_by_role("button", name="Check again")
    expect(again).to_be_visible()
    repo.write("app.py", "\n\nsleep(2)\n")
    with page.expect_response(lambda response: "api/weakened" in response.url):
        again.click()
    page.locator("#checks summary").first.press("Enter")
    expect(page.locator(".place .file")).to_have_text(["app.py:3"], timeout=5000)

    page.route("**/api/search*", lambda route: route.fulfill(json={"results": []}))  # ids are matched in the page
    page.get_by_role("searchbox").fill("ADR 3")
    expect(page.locator(".result")).to_have_count(2)

    page.goto(f"{address}#view=overview&node=time-002")
    expect(page.locator("#detail")).to_contain_text("time-002 may have been deleted")
    opener = page.locator("#lately .line", has_text="Never sleep")
    opener.press("Enter")
    page.keyboard.press("d")
    expect(page.locator("#detail")).to_be_focused()
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()
