"""VS Code in a browser: code-server with our .vsix installed, and the gestures that a user makes in it."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import TimeoutError as PageTimeout
from playwright.sync_api import expect, sync_playwright

from tests.support import program

PROJECT = Path(__file__).parents[2]
PATIENCE_MILLISECONDS = 90_000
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


def words(text):
    """Matches text as the editor draws it, with no-break spaces."""
    return re.compile(r"\s".join(map(re.escape, text.split(" "))))


class Workbench:
    def __init__(self, page, folder):
        self.page = page
        self.folder = folder
        self.box = page.locator(".quick-input-widget .quick-input-box input")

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

    def run(self, command):
        self.page.keyboard.press("F1")
        self.sees(".quick-input-list .monaco-list-row")
        self.choose(command, typing=f">{command}")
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

    def describe(self, decision, rationale="", constraints=""):
        self.answer("What was decided", decision)
        self.answer("Why?", rationale)
        self.answer("Rules that follow", constraints)
        self.sees(".quick-input-message", "Scope")
        self.box.press("Enter")

    def go_to(self, file, line, column=1):
        self.page.keyboard.press("F1")
        self.sees(".quick-input-list .monaco-list-row")
        self.choose(file, typing=f"{file}:{line}:{column}")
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

    def webview(self):
        return self.page.frame_locator("iframe.webview:visible").frame_locator("#active-frame")

    def photograph(self, name):
        """With SCREENSHOTS set to a folder, save the window there in a light and a dark theme."""
        for scheme in ("light", "dark") if os.environ.get("SCREENSHOTS") else ():
            self.page.emulate_media(color_scheme=scheme)
            self.sees(".monaco-workbench.vs" + ("-dark" if scheme == "dark" else ""))
            self.page.wait_for_timeout(500)  # a webview takes the theme a little later, and gives no sign
            self.page.screenshot(path=Path(os.environ["SCREENSHOTS"], f"{name}-{scheme}.png"))


@contextmanager
def code_server(folder):
    """Yields the address of a server that has the extension, built from this checkout."""
    launcher, vsix = Path(program("code-server")).resolve(), folder / "extension.vsix"
    program("npm")
    for scope, settings in {"User": SETTINGS, "Machine": {}}.items():
        (folder / "data" / scope).mkdir(parents=True)
        (folder / "data" / scope / "settings.json").write_text(json.dumps(settings))
    (folder / "config.yaml").write_text("bind-addr: 127.0.0.1:0\nauth: none\ncert: false\n")
    subprocess.run([PROJECT / "scripts/build-extension", vsix], check=True)
    (folder / ".local").mkdir(exist_ok=True)
    (folder / ".local/bin").symlink_to(Path(sys.executable).parent)  # a login shell may reset PATH
    path = os.pathsep.join([str(launcher.parent), os.environ["PATH"]])  # the launcher needs its own Node
    env = os.environ | {"PATH": path, "HOME": str(folder), "EXTENSIONS_GALLERY": "{}"}
    command = [launcher, "--config", folder / "config.yaml", "--disable-telemetry", "--disable-update-check"]
    command += ["--user-data-dir", folder / "data", "--extensions-dir", folder / "extensions"]
    subprocess.run([*command, "--install-extension", vsix], env=env, check=True)
    command += ["--disable-workspace-trust", "--disable-getting-started-override", "--disable-proxy"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True, start_new_session=True) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))
        finally:
            os.killpg(server.pid, signal.SIGKILL)


@contextmanager
def workbench(root, folder):
    chromium = program("chromium")
    with code_server(folder) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        page = browser.new_page(viewport={"width": 1180, "height": 620}, color_scheme="dark")
        page.set_default_timeout(PATIENCE_MILLISECONDS)
        expect.set_options(timeout=PATIENCE_MILLISECONDS)
        try:
            page.goto(f"{address}/?folder={root}")
            yield Workbench(page, folder)
        except BaseException:
            page.screenshot(path=folder / "failure.png")
            print(
                f"The window at the failure is in {folder / 'failure.png'}, and the logs are in {folder / 'data/logs'}"
            )
            raise
        finally:
            browser.close()
