"""The packaged extension in real VS Code. Starting it is slow, so one session goes through everything in turn."""

import json
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import loopback
from tests.editor_extension.workbench import PROJECT, workbench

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


def beside_the_code(code, repo):
    code.sees(".explorer-folders-view .monaco-list-row", "payments.py").dblclick()
    code.squiggles(2)
    code.sees(".view-line", "billing-001: Refunds are idempotent")
    code.sees(".codelens-decoration a", "3 decisions")
    code.sees(".statusbar-item", "3 decisions, 2 broken")
    code.page.locator(".activitybar [aria-label='Decisions']").first.click()
    code.sees(".pane-body .monaco-list-row", "Store money as whole cents")

    code.go_to("payments.py", 3, 10)
    code.run("Show or Focus Hover")
    code.sees(".monaco-hover", "aiohttp: it has no sync interface")
    code.photograph("hover")
    code.sees(".monaco-hover a.code-link").click()
    expect(code.webview().locator("h1")).to_have_text("Use httpx for HTTP calls")
    code.page.keyboard.press("Escape")
    code.photograph("page")
    code.run("View: Close Editors in Other Groups")


def quick_fix_and_waiver(code, repo):
    code.go_to("payments.py", 10, 6)
    code.act("Replace with log.info")
    code.sees(".view-line", "log.info(reply.status_code)")
    code.squiggles(1)

    code.go_to("payments.py", 3, 10)
    code.act("Waive api-001")
    code.sees(".statusbar-item", "Ln 3, Col 26")
    code.page.keyboard.insert_text("the gateway's SDK needs it")
    code.squiggles(0)


def add_edit_and_retire(code, repo):
    code.run("Decisions: Add Decision")
    code.describe("Use httpx for HTTP calls")
    code.sees(".quick-input-title", "Similar decisions")
    code.sees(".quick-input-list .monaco-list-row", "api-001")
    code.photograph("similar")
    code.choose("Add it beside these")
    code.told("Recorded general-001")

    code.go_to("payments.py", 10, 5)
    code.run("Decisions: Record Decision for Selection")
    code.describe("Never retry a charge", "It may bill twice", "Pass the order id; Fail loudly")
    code.sees(".view-line", "general-002: Never retry a charge")
    decision = stored(repo, "general-002")
    assert (decision["files"], decision["constraints"]) == (
        ["payments.py::charge"],
        ["Pass the order id", "Fail loudly"],
    )

    code.run("Decisions: Edit")
    code.pick("Never retry a charge", typing="retry")
    code.choose("Forbid a regular expression")
    code.answer("An RE2 expression", "GATEWAY")
    code.told("Updated general-002. Its checks fire in 1 place today.")
    code.squiggles(1)

    code.run("Decisions: Deprecate")
    code.pick("Never retry a charge", typing="general-002")
    code.squiggles(0)
    code.run("Decisions: Activate")
    code.choose("Never retry a charge")
    code.squiggles(1)

    code.run("Decisions: Supersede")
    code.pick("Never retry a charge", typing="never")
    code.describe("Idempotency keys allow retries")
    code.sees(".view-line", "general-003: Idempotency keys")
    code.squiggles(0)
    assert stored(repo, "general-002")["status"] == "superseded"


def finding_decisions(code, repo):
    title = code.webview().locator("h1")
    code.run("Decisions: Search")
    code.pick("whole", typing="floats")
    expect(title).to_have_text("Store money as whole cents")
    expect(code.webview().locator("main")).to_contain_text("<b>x</b> [Run](command:evil)")

    code.run("Decisions: Decisions for This File")
    code.choose("Refunds are idempotent")
    expect(title).to_have_text("Refunds are idempotent")
    repo.cli("edit", "billing-001", "-d", "Refunds are safe to repeat")
    expect(title).to_have_text("Refunds are safe to repeat")

    code.run("Decisions: Show History")
    code.choose("general-002 deprecated")
    expect(title).to_have_text("Never retry a charge")
    code.run("View: Close Editors in Other Groups")

    code.run("Decisions: Show Graph")
    code.webview().locator(".result", has_text="Use httpx").first.click()
    expect(code.webview().locator("#detail h2")).to_contain_text("Use httpx")
    code.photograph("graph")
    code.webview().locator(".result", has_text="Refunds").first.click()
    code.webview().locator("#detail button.file").click()
    code.sees(".tab.active", "payments.py")


def the_whole_project(code, repo):
    code.run("Decisions: Check Workspace")
    code.sees(".markers-panel .monaco-list-row", "stock.py")

    export = repo.write("export.json", json.dumps([{"id": "ui-001", "scope": "UI", "decision": "Buttons are blue"}]))
    code.run("Decisions: Import")
    code.sees(".quick-input-list .monaco-list-row", "export.json")
    code.box.fill(str(export))
    code.box.press("Enter")
    code.sees(".monaco-dialog-box", "Would import")
    code.sees(".monaco-dialog-box .monaco-button", "Import").click()
    code.sees(".pane-body .monaco-list-row", "Buttons are blue")

    code.sees(".statusbar-item", "unshared")
    code.run("Decisions: Sync")
    code.told("Commit the changes")
    code.lacks(".statusbar-item", "unshared")
    assert stored(repo, "api-001")["path"].startswith(".decisions/")


def agents_get_the_tools(code, repo):
    code.run("MCP: List Servers")
    code.choose("Decision Sidecar")
    code.choose("Start Server")
    code.sees(".panel .view-line", "Discovered")
    code.page.locator(".panel .codicon-panel-close").click()


def a_gemini_key(code, repo):
    for key, reply in [("wrong-key", "not valid"), (loopback.KEY, "Gemini accepted the key")]:
        code.run("Decisions: Set Up Gemini Key")
        code.answer("Your Gemini API key", key)
        code.told(reply)
    assert "gemini" in repo.cli("config", "embedder").stdout


def settings_and_restart(code, repo):
    machine = code.folder / "data/Machine/settings.json"
    code.sees(".view-line", "api-001: Use httpx")
    machine.write_text(json.dumps({"decide.inlayHints": False}))
    code.lacks(".view-line", "api-001: Use httpx")
    machine.write_text(json.dumps({"decide.path": str(code.folder / "nowhere")}))
    code.told("decide-lsp was not found")
    code.sees(".notification-list-item .monaco-button", "How to Install").click()
    expect(code.webview().locator("h1")).to_have_text("Install the sidecar")
    code.run("Welcome: Open Walkthrough")
    code.choose("Get Started with Decision Sidecar", typing="Decision Sidecar")
    code.sees(".getting-started-step", "Record a decision")
    code.photograph("walkthrough")

    (code.folder / "nowhere").symlink_to(Path(sys.executable).parent)
    code.run("Decisions: Restart")
    code.go_to("payments.py", 1)
    code.sees(".view-line", "api-001: Use httpx")
    code.sees(".statusbar-item", "3 decisions")


@pytest.mark.timeout(1200)
@pytest.mark.usefixtures("gemini")
def test_the_extension_in_vs_code(payments, tmp_path):
    steps = (beside_the_code, quick_fix_and_waiver, add_edit_and_retire, finding_decisions, the_whole_project)
    with workbench(payments.root, tmp_path / "vscode") as code:
        for step in (*steps, agents_get_the_tools, a_gemini_key, settings_and_restart):
            step(code, payments)


def test_every_command_and_setting_is_in_the_manual():
    manual = (PROJECT / "docs/editor.md").read_text(encoding="utf-8")
    contributes = json.loads((PROJECT / "editor-extension/package.json").read_text())["contributes"]
    names = [*(command["title"] for command in contributes["commands"]), *contributes["configuration"]["properties"]]
    assert [name for name in names if name.removeprefix("decide.") not in manual] == []
