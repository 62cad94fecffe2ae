"""VS Code in a browser: code-server with our .vsix installed, and the gestures that a user makes in it."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import TimeoutError as PageTimeout
from playwright.sync_api import expect, sync_playwright

from tests.support import MACHINE_ENVIRONMENT, program

PROJECT = Path(__file__).parents[2]
PATIENCE_MILLISECONDS = 1000 * int(os.environ.get("PATIENCE_SECONDS", 90))
ATTEMPT_MILLISECONDS = 4_000
SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "workbench.enableExperiments": False,
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.reduceMotion": "on",
    "window.autoDetectColorScheme": True,
    "window.commandCenter": False,
    "json.schemaDownload.enable": False,
    "remote.autoForwardPorts": False,
    "git.enabled": False,
    "files.autoSave": "off",
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "editor.cursorBlinking": "solid",
    "breadcrumbs.enabled": False,
    "files.hotExit": "off",
    "terminal.integrated.profiles.linux": {"login": {"path": "bash", "args": ["-l"]}},  # it may set PATH anew
    "terminal.integrated.defaultProfile.linux": "login",
}
BROWSER_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
_BOX_MOVED_ON = """typed => {
    const box = document.querySelector(".quick-input-box input");
    return !box.offsetParent || box.value !== typed;
}"""


def persist(attempt):
    for _ in range(PATIENCE_MILLISECONDS // ATTEMPT_MILLISECONDS):
        with suppress(PageTimeout):
            return attempt()
    return attempt()


def eventually(condition):
    """For what happens outside the window."""
    deadline = time.monotonic() + PATIENCE_MILLISECONDS / 1000
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


def words(text):
    """Matches text as the editor draws it, with no-break spaces."""
    return re.compile(r"\s".join(map(re.escape, text.split(" "))))


class Workbench:
    def __init__(self, page, server):
        self.page = page
        self.server = server
        self.box = page.locator(".quick-input-widget .quick-input-box input")

    def open(self, root, file=None):
        """A new window on a folder or a .code-workspace file."""
        query = {"workspace" if root.is_file() else "folder": root}
        if file:
            remote = self.server.address.replace("http", "vscode-remote")
            query["payload"] = json.dumps([["openFile", f"{remote}{root / file}"]])
        address = f"{self.server.address}/?{urlencode(query)}"
        ready = ".view-line" if file else ".explorer-folders-view .monaco-list-row"
        self.page.goto(address)
        for _ in range(5 if root.is_file() else 0):  # now and then, code-server opens such a file with no folders
            with suppress(AssertionError):
                expect(self.find(ready).first).to_be_visible(timeout=15_000)
                break
            self.page.goto(address)
        self.sees(ready)
        self.sees(".activitybar [aria-label='Decisions']")

    def reload(self):
        row = self.offered("Developer: Reload Window")
        with self.page.expect_event("load"):
            row.dispatch_event("click")

    def find(self, selector, text=""):
        return self.page.locator(selector).filter(has_text=words(text) if text else None, visible=True)

    def sees(self, selector, text=""):
        found = self.find(selector, text).first
        expect(found).to_be_visible()
        return found

    def lacks(self, selector, text=""):
        expect(self.find(selector, text)).to_have_count(0)

    def squiggles(self, count):
        expect(self.page.locator(".squiggly-warning")).to_have_count(count)

    def told(self, text):
        self.sees(".notification-list-item-message", text)

    def press(self, text):
        """A button of a notification."""
        self.sees(".notification-list-item .monaco-button", text).click()

    def sidebar(self):
        self.page.locator(".activitybar [aria-label='Decisions']").first.click()

    def row(self, text):
        return self.sees(".sidebar .monaco-list-row", text)

    def problems(self, count):
        expect(self.page.locator(".markers-panel .monaco-list-row[aria-level='2']")).to_have_count(count)

    def offered(self, command):
        """Its row in the palette, which lists only the commands that were known when it opened."""
        row = self.find(".quick-input-list .monaco-list-row", command).first

        def listed():
            self.page.keyboard.press("F1")
            self.box.fill(f">{command}", timeout=ATTEMPT_MILLISECONDS)
            try:
                row.wait_for(timeout=ATTEMPT_MILLISECONDS)
            except PageTimeout:
                self.box.press("Escape")
                raise

        persist(listed)
        return row

    def run(self, command):
        self.offered(command).dispatch_event("click")
        self.lacks(".quick-input-list .monaco-list-row", command)

    def pick(self, text, typing):
        """Choose from a list that the sidecar refills, where a click is lost if its row has just been replaced."""
        self.box.fill(typing)
        row = self.sees(".quick-input-list .monaco-list-row", text)

        def taken():
            row.dispatch_event("click", timeout=ATTEMPT_MILLISECONDS) if row.count() else None
            self.page.wait_for_function(_BOX_MOVED_ON, arg=typing, timeout=ATTEMPT_MILLISECONDS)

        persist(taken)

    def choose(self, text, typing=None):
        """Pick a row. It is told to click rather than aimed at, because a tooltip may cover it."""
        if typing is not None:
            self.box.fill(typing)
        self.sees(".quick-input-list .monaco-list-row", text).dispatch_event("click")

    def answer(self, prompt, text):
        self.sees(".quick-input-message", prompt)
        self.box.fill(text)
        self.box.press("Enter")

    def describe(self, decision, rationale="", constraints="", check="No check"):
        self.answer("What was decided", decision)
        self.answer("Why?", rationale)
        self.answer("Rules that follow", constraints)
        self.sees(".quick-input-message", "Scope")
        self.box.press("Enter")
        self.choose(check)

    def go_to(self, file, line, column=1):
        self.page.keyboard.press("F1")
        self.sees(".quick-input-list .monaco-list-row")
        self.choose(file, typing=f"{file}:{line}:{column}")
        self.sees(f".editor-instance .monaco-editor.focused[data-uri$='/{file}']")
        self.sees(".statusbar-item", f"Ln {line}, Col {column}")

    def act(self, title):
        """Run a code action. The menu doesn't wait for a server that is slow to answer, so it is asked for again."""
        row = self.find(".action-widget .monaco-list-row", title)

        def offered():
            self.page.keyboard.press("Escape")
            self.page.keyboard.press("Control+Period")
            row.wait_for(timeout=ATTEMPT_MILLISECONDS)

        persist(offered)
        self.page.mouse.move(0, 0)  # the menu ignores the pointer until it has moved
        row.click(force=True)

    def walk_through(self):
        self.run("Welcome: Open Walkthrough")
        self.choose("Get Started with Decision Sidecar", typing="Sidecar")
        self.sees(".getting-started-step", "Record a decision")

    def hint(self, name):
        return self.sees(".view-line span span", name)

    def follow_hint(self, name):
        def followed():
            self.hint(name).click(modifiers=["Control"], delay=200, force=True)
            self.find(".tab", name).wait_for(timeout=ATTEMPT_MILLISECONDS)

        persist(followed)

    def on_page(self, text):
        expect(self.webview().locator("body")).to_contain_text(text)

    def click(self, name):
        """A button or link of a decision's page."""
        self.webview().get_by_role("button", name=name, exact=True).first.click()

    def field(self, name):
        return self.webview().locator(f"[name={name}]")

    def show(self, name):
        self.run("Decisions: Search")
        self.sees(".quick-input-list .monaco-list-row", name).dispatch_event("click")
        self.on_page(name)

    def webview(self):
        return self.page.frame_locator("iframe.webview:visible").frame_locator("#active-frame")

    def photograph(self, name):
        """With SCREENSHOTS set to a folder, save the window there in a light and a dark theme."""
        for scheme in ("light", "dark") if os.environ.get("SCREENSHOTS") else ():
            self.page.emulate_media(color_scheme=scheme)
            self.sees(".monaco-workbench.vs" + ("-dark" if scheme == "dark" else ""))
            self.page.wait_for_timeout(500)  # a webview takes the theme a little later, and gives no sign
            self.page.screenshot(path=Path(os.environ["SCREENSHOTS"], f"{name}-{scheme}.png"))


class Server:
    """code-server in an empty home, with the .vsix built from this checkout and no sidecar on its PATH."""

    def __init__(self, folder, variables):
        self.folder = folder
        self.address = ""
        launcher = Path(program("code-server")).resolve()
        program("npm")
        others = [one for one in os.get_exec_path() if not Path(one, "decide-lsp").exists()]
        path = os.pathsep.join([str(launcher.parent), *others])  # the launcher needs its own Node
        self.env = variables | {"PATH": path, "HOME": str(folder), "EXTENSIONS_GALLERY": "{}"}
        self.env.pop("PYTHONDONTWRITEBYTECODE", None)
        self.command = [launcher, "--config", folder / "config.yaml", "--disable-telemetry", "--disable-update-check"]
        self.command += ["--user-data-dir", folder / "data", "--extensions-dir", folder / "extensions"]

    def configure(self, settings, scope="Machine"):
        (self.folder / "data" / scope).mkdir(parents=True, exist_ok=True)
        (self.folder / "data" / scope / "settings.json").write_text(json.dumps(settings))

    @contextmanager
    def running(self):
        self.configure(SETTINGS, "User")
        (self.folder / "config.yaml").write_text("bind-addr: 127.0.0.1:0\nauth: none\ncert: false\n")
        vsix, own_python = self.folder / "extension.vsix", f"{Path(sys.executable).parent}{os.pathsep}"
        building = MACHINE_ENVIRONMENT | {"PATH": own_python + MACHINE_ENVIRONMENT["PATH"]}
        subprocess.run([PROJECT / "scripts/build-extension", vsix], env=building, check=True)
        subprocess.run([*self.command, "--install-extension", vsix], env=self.env, check=True)
        command = [*self.command, "--disable-workspace-trust", "--disable-getting-started-override", "--disable-proxy"]
        log = self.folder / "code-server.log"
        with log.open("w") as output:
            server = subprocess.Popen(command, env=self.env, stdout=output, start_new_session=True)
        try:
            self.address = eventually(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))[0]
            yield self
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()


@contextmanager
def browser_page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=BROWSER_FLAGS)
        page = browser.new_page(viewport={"width": 1280, "height": 760}, color_scheme="dark")
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        page.on("dialog", lambda dialog: dialog.accept())  # leaving a window that has unsaved text
        expect.set_options(timeout=PATIENCE_MILLISECONDS)
        try:
            yield page
        finally:
            browser.close()
