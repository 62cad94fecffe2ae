"""The work of action.yml: annotate a change, write its page, and keep one comment up to date."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

MARK = "<!-- decision-sidecar -->"
PAGE_SIZE = 100
ACTIONS_BOT = "github-actions[bot]"
NO_COMMENT = "The comment wasn't updated ({}). The job's summary has the same page."
TOKEN = os.environ.pop("INPUT_TOKEN", "")


def say(level: str, message: str) -> None:
    escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    print(f"::{level} title=decide::{escaped}", flush=True)


def is_on(name: str) -> bool:
    """A misspelt `strict` must not pass for `false`."""
    if (value := os.environ[f"INPUT_{name.upper()}"].strip().lower()) not in ("true", "false"):
        raise ValueError(f"The input `{name}` must be true or false.")
    return value == "true"


def git(*arguments: str) -> str:
    done = subprocess.run(["git", *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        raise ValueError(f"git {arguments[0]} failed: {done.stderr.strip()}")
    return done.stdout.strip()


def base_of(event: dict[str, Any]) -> str:
    """The target branch, and not the event's `base.sha`, which may be older than what was merged with."""
    branch = event.get("pull_request", {}).get("base", {}).get("ref", "")
    if git("rev-parse", "--is-shallow-repository") == "true":
        target = [f"+refs/heads/{branch}:refs/remotes/origin/{branch}"] if branch else []
        git("fetch", "--quiet", "--no-tags", "--unshallow", "origin", git("rev-parse", "HEAD"), *target)
    earlier = event.get("merge_group", {}).get("base_sha") or event.get("before", "")
    base = os.environ["INPUT_BASE"] or (branch and f"refs/remotes/origin/{branch}") or (earlier.strip("0") and earlier)
    if not base:
        raise ValueError("This event has nothing to compare with. Run on pull_request, or set the input `base`.")
    return str(base)


def api(method: str, path: str, body: str | None = None) -> Any:
    data = None if body is None else json.dumps({"body": body}).encode()
    headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
    request = Request(os.environ["GITHUB_API_URL"] + path, data, headers, method=method)
    request.add_unredirected_header("Authorization", f"Bearer {TOKEN}")
    with urlopen(request, timeout=30) as response:
        return json.loads(response.read() or "null")


def own_comment(issue: str) -> dict[str, Any] | None:
    """Anyone can write the mark, so the author counts too. Only a person's token can ask whose it is."""
    try:
        login = api("GET", "/user")["login"]
    except HTTPError:
        login = ""
    for page in count(1):
        comments: list[dict[str, Any]] = api("GET", f"{issue}/comments?per_page={PAGE_SIZE}&page={page}")
        for one in comments:
            author = one.get("user") or {}
            if one["body"].startswith(MARK) and (author.get("login") == login or author.get("type") == "Bot"):
                return one | {"is_ours": author.get("login") in (login, ACTIONS_BOT)}
        if len(comments) < PAGE_SIZE:
            break
    return None


def keep_comment(issues: str, number: int, comment: dict[str, Any] | None, text: str) -> None:
    body = f"{MARK}\n{text}"
    if not comment:
        if text:
            api("POST", f"{issues}/{number}/comments", body)
    elif not text:
        api("DELETE", f"{issues}/comments/{comment['id']}")
    elif comment["body"].strip() != body:
        api("PATCH", f"{issues}/comments/{comment['id']}", body)


def weakened(decide: str, base: str) -> Counter[str]:
    """A digest of each weakening, whatever its line, counted once more for each violation that it lets pass."""
    done = subprocess.run([decide, "lint", base, "--json"], capture_output=True, check=False)
    found = Counter[str]()
    for one in json.loads(done.stdout).get("weakened", ()) if done.returncode < 2 and done.stdout else ():
        what = json.dumps([one.get(name) for name in ("id", "how", "path", "message", "before", "after")])
        found[sha256(what.encode()).hexdigest()[:16]] += 1 + one.get("letsPassCount", 0)
    return found


def approval(event: dict[str, Any], label: str, now: Counter[str], comment: dict[str, Any] | None) -> Counter[str]:
    """What the label covers: what the page showed when it was added.

    GitHub keeps no commit with a label, so only the run that the label starts knows. It notes that in the comment.
    """

    def is_it(one: dict[str, str]) -> bool:
        return one.get("name", "").casefold() == label.casefold()

    if not any(map(is_it, event.get("pull_request", {}).get("labels", ()))):
        return Counter()
    noted = re.search(r"\n<!-- (\{.*\}) -->\s*\Z", comment["body"]) if comment and comment["is_ours"] else None
    earlier = json.loads(noted[1]) if noted else {"shown": now, "approved": {}}
    is_added = event.get("action") == "labeled" and is_it(event.get("label", {}))
    return Counter(earlier["shown" if is_added else "approved"])


def main() -> int:
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    request, label = event.get("pull_request", {}), os.environ["INPUT_LABEL"]
    # A merge queue has no labels, and takes only pull requests that have passed.
    strict, comments = is_on("strict") and "merge_group" not in event, is_on("comment") and bool(request)
    decide, base = str(Path(sys.executable).with_name("decide")), f"--diff={base_of(event)}"
    os.environ["DECIDE_HOME"] = str(Path(os.environ["RUNNER_TEMP"], "decision-sidecar-home"))
    issues, comment = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues", None
    try:
        comment = own_comment(f"{issues}/{request['number']}") if comments else None
    except (OSError, ValueError) as error:
        comments = False
        say("warning", NO_COMMENT.format(error))
    shown = weakened(decide, base) if strict else Counter[str]()
    approved = approval(event, label, shown, comment)
    strict = strict and not (shown and shown <= approved)

    lint = subprocess.run([decide, "lint", base, "--format=github", *["--strict"] * strict], check=False)
    if lint.returncode > 1:
        return lint.returncode
    review = subprocess.run([decide, "review", base, "--format=markdown"], stdout=subprocess.PIPE, check=False)
    page = review.stdout.decode().strip()
    if review.returncode and not page:
        return review.returncode
    if strict and shown:
        page += f"\n\nA reviewer approves what is weakened by adding the label `{label}`."
        page += " It covers only what is listed then, so if it is on already, take it off and add it again."
    if page:
        with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as summary:
            summary.write(page + "\n")
        page += f"\n\n<!-- {json.dumps({'shown': shown, 'approved': approved})} -->"
    if comments:
        try:
            keep_comment(issues, request["number"], comment, page)
        except (OSError, ValueError) as error:  # a fork's token can only read
            say("warning", NO_COMMENT.format(error))
    return lint.returncode


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ValueError as error:
        say("error", str(error))
        sys.exit(2)
