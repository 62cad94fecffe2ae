"""The packaged extension in real VS Code: each test is one thing that a user sets out to do."""

import json
import os
import re
import signal
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import loopback
from tests.editor_extension.workbench import ATTEMPT_MILLISECONDS, eventually, persist
from tests.support import Repo

pytestmark = pytest.mark.timeout(900)

INSTALL_MILLISECONDS = 600_000
ADR = "# 1. Use a queue\n\n## Status\n\n{}\n\n## Decision\n\nJobs wait in a queue.\n"
PAYMENTS = '''\
"""Charging a customer's card."""

import requests

from shop.money import Cents


def charge(order_id: str, amount: Cents) -> bool:
    reply = requests.post(GATEWAY, json={"order": order_id, "amount": amount})
    print(reply.status_code)
    return reply.ok


def total_of(order_id: str) -> Cents:
    lines = orders.lines_of(order_id)
    return sum(line.price * line.quantity for line in lines)


def refund(order_id: str) -> bool:
    return charge(order_id, -total_of(order_id))
'''


@pytest.fixture
def payments(repo):
    repo.write("payments.py", PAYMENTS)
    repo.write("stock.py", "import requests\n")
    repo.commit()
    repo.add(
        "Use httpx for HTTP calls",
        scope="API",
        rationale="One client serves sync and async code, and it times out by default.",
        constraints=["Set a timeout on every call", "Share one `httpx.Client` per process"],
        alternatives=[{"alternative": "aiohttp", "reason": "it has no sync interface"}],
        checks=[{"kind": "import", "match": "requests"}],
    )
    repo.add("Refunds are idempotent", scope="Billing", rationale="The gateway retries.", files=["payments.py::refund"])
    repo.add(
        "Log, never print", scope="Logs", checks=[{"kind": "pattern", "match": "print($A)", "fix": "log.info($A)"}]
    )
    repo.add("Store money as whole cents", scope="Billing", rationale="Floats round. <b>x</b> [Run](command:evil)")
    return repo


def stored(repo, name):
    return repo.json("get", name)["decision"]


def test_from_a_warning_to_its_decision(code, payments):
    code.open(payments.root, "payments.py")
    code.squiggles(2)
    code.sees(".codelens-decoration a", "3 decisions")
    code.sees(".statusbar-item", "3 decisions, 2 broken")
    code.go_to("payments.py", 3, 10)
    code.run("Show or Focus Hover")
    code.sees(".monaco-hover", "aiohttp: it has no sync interface")
    code.photograph("hover")
    code.sees(".monaco-hover strong a", "api-001").click()
    expect(code.webview().locator("h1")).to_have_text("Use httpx for HTTP calls")
    code.lacks(".monaco-hover", "aiohttp")
    code.on_page("Flags 2 places")
    code.photograph("page")
    code.go_to("stock.py", 1)
    code.page.keyboard.insert_text("# ")
    code.page.keyboard.press("Control+s")
    code.on_page("Flags 1 place")


def test_from_a_hint_to_its_decision_and_back_to_the_symbol(code, payments):
    code.open(payments.root, "payments.py")
    code.page.keyboard.down("Control")  # the hints are replaced while the pointer is on one
    code.hint("billing-001").hover(force=True)
    payments.add("Round once", scope="Money", files=["payments.py::total_of"])
    code.sees(".view-line", "money-001")
    code.page.keyboard.up("Control")
    code.follow_hint("billing-001")
    code.go_to("payments.py", 1)
    code.click("payments.py::refund")
    code.sees(".statusbar-item", "Ln 19, Col 1")


def test_two_hints_on_one_line(code, payments):
    payments.add("Refunds go through a ledger", status="proposed", scope="Aaa", files=["payments.py::refund"])
    code.open(payments.root, "payments.py")
    expect(code.sees(".view-line", "def refund")).to_contain_text(re.compile(r"billing-001.*aaa-001\s\(proposed\)"))
    link = code.find(".monaco-hover strong a", "billing-001")

    def hovered():
        code.page.mouse.move(0, 0)
        code.hint("billing-001").hover(force=True)
        link.first.wait_for(timeout=ATTEMPT_MILLISECONDS)

    persist(hovered)
    expect(code.sees(".monaco-hover")).to_have_text(re.compile(r"^\s*billing-001"))
    code.page.keyboard.press("Escape")
    code.follow_hint("aaa-001")


def test_fixing_and_waiving(code, payments):
    code.open(payments.root, "payments.py")
    code.squiggles(2)
    code.go_to("payments.py", 10, 6)
    code.act("Replace with log.info")
    code.squiggles(1)
    code.go_to("payments.py", 3, 10)
    code.act("Waive api-001")
    code.sees(".statusbar-item", "Ln 3, Col 26")
    code.page.keyboard.insert_text("the gateway's SDK needs it")
    code.squiggles(0)
    code.go_to("payments.py", 4)
    code.page.keyboard.insert_text("# ")
    code.go_to("payments.py", 3, 10)
    code.act("Remove the stale waiver")
    code.lacks(".view-line", "decide-ignore")


def test_forbidding_a_call(code, payments):
    code.open(payments.root, "payments.py")
    code.squiggles(2)
    code.go_to("payments.py", 15, 20)
    code.act("Forbid calling orders.lines_of")
    code.sees(".quick-input-title", "Flags 1 place")
    code.photograph("forbid")
    code.choose("New decision")
    code.told("fires in 1 place today")
    code.squiggles(3)


def test_forbidding_an_import_twice(code, payments):
    payments.write("cache.py", "import pickle\n")
    code.open(payments.root, "cache.py")
    code.go_to("cache.py", 1, 10)
    code.act("Forbid importing pickle")
    code.sees(".quick-input-title", "Flags 1 place")
    code.pick("billing-002", typing="cents")
    code.told("Updated billing-002")
    code.squiggles(1)
    code.run("Decisions: Forbid This Import or Call")
    code.told("not forbidden already")
    assert stored(payments, "billing-002")["checks"] == [{"kind": "import", "match": "pickle"}]


def test_baselining_what_old_code_breaks(code, payments):
    code.open(payments.root, "stock.py")
    code.squiggles(1)
    code.show("api-001")
    code.click("Baseline today's violations")
    code.told("Baselined 2 violations of api-001. Commit .decisions/baseline/")
    code.squiggles(0)
    code.on_page("Flags 0 places in the 2 files that it covers (and 2 baselined)")
    expect(code.webview().get_by_text("Baseline today's violations")).to_be_hidden()


def test_acting_on_the_project_from_a_generated_page(code, payments):
    payments.write("notes.py", "# see billing-002\n")
    code.open(payments.root, "notes.py")
    code.sees(".codelens-decoration a", "billing-002")
    code.go_to("notes.py", 1, 10)
    code.page.keyboard.press("F12")
    code.sees(".view-line", "This page is generated")
    code.run("Decisions: Check Workspace")
    code.told(f"3 findings in 2 files of {payments.root.name}")
    code.run("Decisions: Search")
    expect(code.box).to_have_attribute("placeholder", re.compile(f"decisions of {payments.root.name} "))
    code.pick("Use httpx", typing="httpx")
    code.on_page("api-001 · active")


def test_adding_with_a_tab_from_outside_the_project(code, payments, tmp_path):
    (outside := tmp_path / "notes.txt").write_text("Not of the project\n")
    code.open(payments.root, outside)
    code.run("Decisions: Add Decision")
    code.sees(".quick-input-title", f"Add Decision to {payments.root.name}")
    code.describe("The gateway's address comes from settings", check="Forbid some text")
    code.sees(".quick-input-message", "RE2")
    code.box.fill("GATEWAY")
    code.sees(".quick-input-message", "Flags 1 place")
    code.photograph("add")
    code.box.press("Enter")
    code.told(f"Recorded general-001 in {payments.root.name}. The regex check GATEWAY fires in 1 place")
    code.run("Decisions: Check Workspace")
    code.told(f"4 findings in 2 files of {payments.root.name}")


def test_what_a_user_wrote_makes_no_link_or_icon(code, repo):
    repo.add("Store JSON", rationale="Read [the notes](notes.md) first. " + "It is a long story. " * 9)
    code.open(repo.root)
    code.run("Decisions: Edit")
    code.sees(".quick-input-list-label-meta", "long story").hover()
    code.sees(".monaco-hover", "(notes.md)")
    code.box.press("Escape")

    code.run("Decisions: Add Decision")
    code.describe("Prices are whole cents", check="Forbid a code pattern")
    code.sees(".quick-input-message", "Code such as")
    code.box.fill("$(zap) [Run](command:evil) ((")
    code.sees(".quick-input-message", "$(zap) [Run] (command:evil)")


def test_recording_for_a_function_with_its_comment(code, repo):
    repo.write("net.js", 'import axios from "axios";\n\n/** Gets it. */\nfunction get(url) {\n  axios(url);\n}\n\n')
    code.open(repo.root, "net.js")
    code.go_to("net.js", 2)
    code.page.keyboard.press("Control+Shift+End")
    code.run("Decisions: Record Decision for Selection")
    code.describe("Reads are retried", "The network drops them", "Set a timeout; Fail loudly")
    code.told("Recorded general-001")
    decision = stored(repo, "general-001")
    assert (decision["files"], decision["constraints"]) == (["net.js::get"], ["Set a timeout", "Fail loudly"])


def test_confirming_a_derived_check(code, repo):
    repo.write("net.py", "import requests\n")
    code.open(repo.root, "net.py")
    code.run("Decisions: Add Decision")
    code.describe("Use httpx, never requests")
    code.told("only advises until confirmed")
    code.photograph("derived")
    code.squiggles(0)
    code.press("Confirm the Check")
    code.told("Confirmed general-001")
    code.squiggles(1)


def test_superseding_and_keeping_the_check(code, payments):
    code.open(payments.root, "stock.py")
    code.squiggles(1)
    code.run("Decisions: Supersede")
    code.pick("Use httpx", typing="api-001")
    code.describe("Use aiohttp in the workers", check="Keep its 1 check")
    code.told("Recorded api-002")
    assert stored(payments, "api-002")["checks"] == [{"kind": "import", "match": "requests"}]
    code.squiggles(1)


def test_deprecating_and_activating_a_successor(code, payments):
    payments.add("Use aiohttp in the workers", scope="API", supersedes=["api-001"])
    code.open(payments.root)
    code.show("api-002")
    code.click("Deprecate")
    code.on_page("api-002 · deprecated")
    code.click("api-001")
    code.on_page("api-001 · active")

    code.run("Decisions: Activate")
    code.choose("Use aiohttp")
    code.on_page("api-001 · superseded")


def test_activate_and_edit_list_all_that_they_can_act_on(code, payments):
    payments.write("docs/adr/0001-queue.md", ADR.format("Proposed"))
    payments.add("Cache prices", status="proposed")
    payments.cli("deprecate", "logs-001")
    code.open(payments.root)
    rows, idle = code.find(".quick-input-list .monaco-list-row"), {"adr-001", "general-001", "logs-001"}
    for command, names in {"Activate": idle, "Edit": idle | {"api-001", "billing-001", "billing-002"}}.items():
        code.run(f"Decisions: {command}")
        code.sees(".quick-input-list .monaco-list-row", "adr-001")
        assert {re.search(r"[\w-]+", text)[0] for text in rows.all_inner_texts()} == names
        code.box.press("Escape")


def test_replacing_a_similar_decision_and_ending_its_check(code, payments):
    code.open(payments.root, "stock.py")
    code.squiggles(1)
    code.run("Decisions: Add Decision")
    code.describe("Use httpx for HTTP calls")
    code.sees(".quick-input-title", "Similar decisions")
    code.photograph("similar")
    code.choose("Supersede api-001: Use httpx")
    code.choose("End its 1 check")
    code.told("these checks no longer fire: import requests")
    code.squiggles(0)


def test_editing_text_and_checks_on_the_page(code, payments):
    code.open(payments.root)
    code.run("Decisions: Edit")
    code.pick("Use httpx", typing="httpx")
    code.field("rationale").fill("It times out.\n\nAnd it is typed.")
    code.click("Add a check")
    code.field("match").last.fill("requests")  # the same as the first
    code.click("Add a check")
    code.field("kind").last.select_option("layers")
    code.field("layers").fill("web/")
    code.click("Save")
    expect(code.webview().locator("header")).to_contain_text("Not saved")
    code.field("kind").last.select_option("pattern")
    code.field("match").last.fill("requests.post($$$)")
    code.on_page("payments.py:9")
    code.photograph("edit")
    assert len(stored(payments, "api-001")["checks"]) == 1

    code.reload()
    expect(code.field("rationale")).to_have_value("It times out.\n\nAnd it is typed.")
    payments.cli("edit", "api-001", "-d", "Use httpx everywhere")
    code.click("Save")
    expect(code.webview().locator("h1")).to_have_text("Use httpx everywhere")
    decision = stored(payments, "api-001")
    assert [check["kind"] for check in decision["checks"]] == ["import", "pattern"]
    assert decision["rationale"] == "It times out.\n\nAnd it is typed."


def test_history_tells_of_changed_checks_in_words(code, payments):
    code.open(payments.root)
    code.show("api-001")
    code.click("Edit")
    code.webview().locator(".check [name=files]").fill("stock.py")
    code.on_page("Flags 1 place")
    code.click("Save")
    code.on_page("in stock.py")
    code.click("Add a check")
    code.field("match").last.fill("urllib3")
    code.webview().locator(".check").first.get_by_role("button", name="Remove").click()
    code.click("Save")
    code.click("History")
    code.sees(".quick-input-list .monaco-list-row", "removed the import check requests")
    code.sees(".quick-input-list .monaco-list-row", "added the import check urllib3")
    code.sees(".quick-input-list .monaco-list-row", "changed the import check requests (files: none → stock.py)")
    code.sees(".quick-input-title", "History of api-001")
    code.photograph("history")


def test_an_edit_of_an_adr_waits_while_another_page_is_read(code, payments):
    payments.write("docs/adr/0001-queue.md", ADR.format("Accepted"))
    payments.commit()
    code.open(payments.root)
    code.run("Decisions: Edit")
    code.choose("Use a queue")
    code.on_page("An ADR's text is changed in its own file")
    expect(code.field("rationale")).to_have_count(0)
    code.field("guidance").fill("It is about what runs")
    code.show("api-001")
    code.show("adr-001")
    expect(code.field("guidance")).to_have_value("It is about what runs")
    code.click("Save")
    code.told("Updated adr-001")
    assert stored(payments, "adr-001")["enforcement"] == "guidance"


def test_a_decision_is_deleted_while_its_page_is_open(code, payments):
    code.open(payments.root)
    code.run("Decisions: Search")
    code.pick("whole", typing="floats")
    code.on_page("<b>x</b> [Run](command:evil)")
    payments.cli("delete", "billing-002", "--force")
    code.on_page("It was deleted")
    code.photograph("deleted")
    code.click("Restore")
    code.told("Restored billing-002")


def test_an_unsaved_edit_stays_with_its_own_checkout(code, repo, tmp_path):
    repo.write(".decisions/json.md", "---\nid: data-001\nchange_id: the-same-in-both\n---\n# Store JSON\n")
    repo.commit()
    repo.git("worktree", "add", "-b", "other", str(tmp_path / "second"))
    both = tmp_path / "checkouts.code-workspace"
    both.write_text(json.dumps({"folders": [{"path": str(repo.root)}, {"path": str(tmp_path / "second")}]}))
    code.open(both)
    for folder, typed in ((str(repo.root), "For the first"), ("(second)", "For the second")):
        code.run("Decisions: Edit")
        code.choose(folder)
        code.pick("Store JSON", typing="JSON")
        expect(code.field("rationale")).to_have_value("")
        code.field("rationale").fill(typed)
    code.click("Save")
    code.told("Updated data-001")
    assert "For the second" in (tmp_path / "second/.decisions/json.md").read_text()
    assert "For the" not in (repo.root / ".decisions/json.md").read_text()


def test_findings_stay_until_they_are_fixed(code, payments):
    code.open(payments.root)
    code.run("Decisions: Check Workspace")
    code.problems(3)
    for row, file in [(2, "stock.py"), (0, "payments.py"), (2, "stock.py")]:
        code.page.locator(".markers-panel .monaco-list-row[aria-level='2']").nth(row).click(position={"x": 90, "y": 9})
        code.sees(".tab.active", file)
    code.problems(3)
    code.photograph("problems")
    payments.write("payments.py", "import requests\n")
    code.problems(2)


def test_checking_two_folders_again_with_unsaved_edits(code, payments, tmp_path):
    other = Repo.create(tmp_path / "warehouse")
    other.write("pick.py", "import pickle\n")
    other.add("Store JSON", checks=[{"kind": "import", "match": "pickle"}])
    folders = tmp_path / "both.code-workspace"
    folders.write_text(json.dumps({"folders": [{"path": str(one.root)} for one in (payments, other)]}))
    code.open(folders)
    code.run("Decisions: Check Workspace")
    code.told(f"3 findings in 2 files of {payments.root.name}. 1 finding in 1 file of warehouse.")
    code.problems(4)
    code.go_to("stock.py", 1)
    code.page.keyboard.insert_text("# ")
    code.problems(3)
    code.run("Decisions: Check Workspace")
    code.told(f"2 findings in 1 file of {payments.root.name}")
    code.problems(3)
    code.sees(".markers-panel")
    payments.cli("deprecate", "api-001")
    code.problems(2)


def test_working_through_the_sidebar(code, payments):
    payments.write("docs/adr/0001-queue.md", ADR.format("Accepted"))
    payments.write("stock.py", "import requests  # decide-ignore: api-001 the SDK needs it\n")
    payments.commit()
    payments.add("Cache prices", status="proposed")
    code.open(payments.root, "README.md")
    code.sidebar()
    for text in ("Not in a file", "Checked", "api-001: Use httpx", "No check yet", "docs/adr/", "adr-001"):
        code.row(text)
    code.row("To review").click()
    code.row("general-001 (proposed)").hover()
    code.photograph("sidebar")
    code.sees(".sidebar .action-label[aria-label='Accept']").click()
    code.told("Accepted general-001")
    code.lacks(".sidebar .monaco-list-row", "(proposed)")
    code.row("Waivers").click()
    code.row("the SDK needs it").click()
    code.sees(".tab.active", "stock.py")
    code.row("Violations").click()
    code.row("api-001: payments.py:3").click()
    code.sees(".statusbar-item", "Ln 3, Col 1")
    payments.write("by_an_agent.py", "import requests\n")
    code.row("api-001: by_an_agent.py:1")


def test_the_first_look_at_a_project_with_no_checks(code, repo):
    repo.write("docs/adr/0001-queue.md", ADR.format("Accepted"))
    code.open(repo.root)
    code.sidebar()
    code.row("Not checked").click()
    code.row("No decision in force has a check").click()
    code.told("Add one on a decision's page")
    code.walk_through()
    code.lacks(".getting-started-step", "Install the sidecar")


def test_handing_work_to_an_agent(code, payments):
    code.open(payments.root)
    code.sidebar()
    code.row("No check yet").hover()
    code.sees(".sidebar .monaco-list-row .action-label[aria-label='Enforce with an Agent']").click()
    code.sees(".interactive-input-editor", f"The project is {payments.root.name}")
    code.photograph("chat")
    code.run("MCP: List Servers")
    code.choose("Decision Sidecar")
    code.choose("Start Server")
    code.sees(".panel .view-line", "Discovered")


def test_dismissing_or_pinning_a_hint_and_undoing_that(code, repo):
    repo.write("billing/invoice_totals.py", "x = 1\n")
    repo.commit()
    repo.add("Round once, in billing/invoice_totals.py", scope="Money")
    code.open(repo.root, "billing/invoice_totals.py")
    code.sees(".view-line", "money-001")
    code.go_to("invoice_totals.py", 1)
    code.act("Dismiss money-001")
    code.told("money-001 is no longer suggested")
    code.lacks(".view-line", "money-001")
    code.press("Undo")
    code.sees(".view-line", "money-001")
    code.go_to("invoice_totals.py", 1)
    code.act("Pin money-001")
    code.told("money-001 is now always shown")
    assert stored(repo, "money-001")["pinned"]
    code.press("Undo")
    eventually(lambda: not stored(repo, "money-001").get("pinned"))


def test_following_an_anchored_function_that_has_moved(code, repo):
    repo.write("billing/invoice_totals.py", "from billing.tax import vat\n\nx = vat(1)\n")
    repo.write("billing/tax.py", "\n\ndef vat(n):\n    return n\n")
    repo.commit()
    repo.add("Rates are tabled", scope="Tax", files=["billing/invoice_totals.py::vat"])
    code.open(repo.root, "billing/invoice_totals.py")
    code.sees(".codelens-decoration a", "tax-001")
    code.lacks(".view-line", "tax-001")
    code.go_to("invoice_totals.py", 1, 26)
    code.act("Anchor tax-001 to billing/tax.py::vat")
    code.told("tax-001 is now anchored")
    code.go_to("tax.py", 1)
    code.sees(".view-line", "tax-001: Rates are tabled")


def test_writing_front_matter(code, repo):
    repo.write(".decisions/json.md", "---\nid: data-001\nchecks:\n  - \n---\n\n# Store JSON\n")
    code.open(repo.root, ".decisions/json.md")
    code.sees(".statusbar-item", "Ln 1")
    code.go_to("json.md", 4, 5)
    code.page.keyboard.insert_text("kind: imprt")
    code.page.locator(".squiggly-error").wait_for(state="attached")
    for _ in "prt":
        code.page.keyboard.press("Backspace")
    code.page.keyboard.press("Control+Space")
    code.sees(".suggest-widget .monaco-list-row", "import").click()
    code.page.keyboard.insert_text("\n")
    code.page.keyboard.press("Home")
    code.page.keyboard.press("Shift+End")
    code.page.keyboard.insert_text("    ")
    code.page.keyboard.press("Control+Space")
    row = code.sees(".suggest-widget .monaco-list-row", "match")
    code.photograph("front-matter")
    row.click()
    code.page.keyboard.insert_text("pickle")
    expect(code.page.locator(".squiggly-error")).to_have_count(0)


def test_importing_and_sharing(code, payments):
    export = payments.write(
        "export.json", json.dumps([{"id": "ui-001", "scope": "UI", "decision": "Buttons are blue"}])
    )
    code.open(payments.root)
    code.run("Decisions: Import")
    code.sees(".quick-input-list .monaco-list-row", "export.json")
    code.box.fill(str(export))
    code.box.press("Enter")
    code.sees(".monaco-dialog-box", "Would import")
    code.sees(".monaco-dialog-box .monaco-button", "Import").click()
    code.sees(".statusbar-item", "5 unshared")
    code.run("Decisions: Sync")
    code.told("Commit the changes")
    code.lacks(".statusbar-item", "unshared")
    assert stored(payments, "ui-001")["path"].startswith(".decisions/")


def test_from_the_graph_to_a_file(code, payments):
    code.open(payments.root)
    code.show("api-001")
    code.click("Graph")
    code.sees(".tab.active", "Decision Graph")
    expect(code.find("iframe.webview")).to_have_count(1)
    expect(code.webview().locator("#graph")).to_contain_text("Use httpx")
    expect(code.webview().locator("#detail")).to_be_hidden()
    code.run("View: Join All Editor Groups")
    code.webview().locator(".result", has_text="Refunds").first.click()
    code.photograph("graph")
    code.webview().locator("#detail button.file", has_text="payments.py").click()
    code.sees(".tab.active", "payments.py")


def test_setting_up_gemini(code, payments):
    code.open(payments.root)
    for key, reply in [("wrong-key", "not valid"), (loopback.KEY, "Gemini accepted the key")]:
        code.run("Decisions: Set Up Gemini Key")
        code.answer("Your Gemini API key", key)
        code.told(reply)
    assert "gemini" in payments.cli("config", "embedder").stdout
    payments.cli("setup", "--remove")


def test_changing_settings(code, payments, tmp_path):
    code.open(payments.root, "payments.py")
    code.sees(".view-line", "api-001: Use httpx")
    code.server.configure({"decide.path": str(Path(sys.executable).parent), "decide.inlayHints": False})
    code.lacks(".view-line", "api-001: Use httpx")
    code.server.configure({"decide.path": str(tmp_path / "nowhere")})
    code.told("decide-lsp was not found")
    (tmp_path / "nowhere").symlink_to(Path(sys.executable).parent)
    code.run("Decisions: Restart")
    code.sees(".view-line", "api-001: Use httpx")


def test_adding_while_the_sidecar_is_down(code, repo, tmp_path):
    code.server.configure({"decide.path": str(tmp_path / "nowhere")})
    code.open(repo.root)
    code.run("Decisions: Add Decision")
    code.told("Decision Sidecar is not running")
    expect(code.box).to_be_hidden()
    code.walk_through()
    code.sees(".getting-started-step", "Install the sidecar")


def test_restarting_a_sidecar_that_hangs(code, payments, tmp_path):
    launcher, noted = tmp_path / "decide-lsp", tmp_path / "pid"
    launcher.write_text(f'#!/bin/sh\necho $$ > "{noted}"\nexec "{Path(sys.executable).parent}/decide-lsp"\n')
    launcher.chmod(0o755)
    code.server.configure({"decide.path": str(launcher)})
    code.open(payments.root, "stock.py")
    code.squiggles(1)
    os.kill(int(noted.read_text()), signal.SIGSTOP)
    code.sidebar()
    code.sees(".sidebar", "Loading…")
    code.run("Decisions: Restart")
    code.row("billing-002")


def test_from_an_empty_home_with_only_the_vsix(code, repo):
    repo.write("app.py", '"""The install may use another Python than the tests do."""\n\nimport pickle\n')
    repo.write(".decisions/json.md", "---\nid: data-001\nchecks: [{kind: import, match: pickle}]\n---\n# Store JSON\n")
    code.server.configure({})
    code.open(repo.root, "app.py")
    code.told("The extension can install its own")
    code.photograph("install")
    code.press("Install")
    code.told("Installing Decision Sidecar")
    expect(code.find(".notification-list-item", "is installed.")).to_be_visible(timeout=INSTALL_MILLISECONDS)
    code.squiggles(1)
    code.run("Terminal: Create New Terminal")
    code.sees(".terminal-wrapper.active .xterm.focus")
    code.page.keyboard.type("decide list > listed.txt\n")
    eventually(lambda: (listed := repo.root / "listed.txt").exists() and "data-001" in listed.read_text())

    # A later extension carries another wheel.
    (wheel,) = code.server.folder.glob("extensions/*/dist/*.whl")
    with zipfile.ZipFile(wheel, "a") as contents:
        contents.writestr("sidecar/newer.py", "")
    code.run("Decisions: Restart")
    code.told("Upgrading Decision Sidecar")
    eventually(lambda: list(code.server.folder.glob("data/User/globalStorage/*/sidecar/lib/*/*/sidecar/newer.py")))
    code.run("Decisions: Add Decision")
    code.describe("Prices are whole cents")
    code.told("Recorded general-001")
