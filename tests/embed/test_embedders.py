import json
import os
import shutil
import stat
import threading

import pytest

from sidecar.disk import credentials
from sidecar.disk.home import Home
from sidecar.disk.settings import DEFAULT_EMBEDDER
from sidecar.embed import hub
from sidecar.model.records import Node
from sidecar.service.search import search
from sidecar.workspace.writing import writing
from tests.loopback import KEY, error, serving
from tests.support import CALLER


def add_unembedded(repo, count):
    with writing(repo.project(), CALLER) as change:
        for number in range(count):
            change.create(Node(change_id=f"key-{number}", title=f"Rule {number}"))


def test_vectors_are_filled_in_later_and_orphans_cleaned(repo, model_cache, monkeypatch, found):
    for title in ("Use PostgreSQL", "Squash on merge", "Sign releases"):
        repo.add(title)
    repo.add("Never commit secrets", globally=True)
    assert len(repo.json("check")["missing"]) == 4
    assert "HF_HUB_OFFLINE" in repo.cli("embed", code=1).stderr
    monkeypatch.setenv("HF_HUB_CACHE", model_cache)
    assert [repo.json("embed")["embedded"] for _ in range(2)] == [4, 0]
    repo.cli("deprecate", "general-001")
    repo.cli("delete", "general-002")
    assert repo.json("check") == {"model": DEFAULT_EMBEDDER, "total": 3, "embedded": 3, "missing": [], "orphans": 1}
    assert [repo.json("clean")["removed"] for _ in range(2)] == [1, 0]
    repo.cli("activate", "general-001")
    assert repo.json("check")["missing"] == []
    assert found("which database") == ["general-001"]


def test_a_model_in_a_folder_has_vectors_of_its_own(repo, model, tmp_path, found):
    repo.add("Use PostgreSQL")
    folder = tmp_path / "my-model"
    folder.mkdir()
    assert "must hold tokenizer.json" in repo.cli("config", "embedder", folder, code=1).stderr
    tokenizer, graph = hub.cached(DEFAULT_EMBEDDER)
    shutil.copy(tokenizer, folder)
    (folder / "model.onnx").write_text("not a model")
    assert "can't be loaded" in repo.cli("config", "embedder", folder, code=1).stderr
    assert repo.json("config")["embedder"] == DEFAULT_EMBEDDER
    shutil.copy(graph, folder / "model.onnx")
    repo.cli("config", "embedder", folder)
    report = repo.json("check")
    assert (report["model"].partition("@")[0], report["embedded"], report["orphans"]) == ("my-model", 0, 1)
    assert found("which database") == ["general-001"]


def test_a_failed_download_is_not_tried_again_by_the_next_process(repo):
    repo.add("Use PostgreSQL")
    asked = []
    with serving(lambda path, *rest: asked.append(path) or (403, "{}")) as address:
        environment = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": address}
        first = json.loads(repo.decide("search", "postgresql", "--json", env=environment).stdout)
        tries = len(asked)
        second = json.loads(repo.decide("search", "postgresql", "--json", env=environment).stdout)
    assert first == second
    assert "can't be downloaded" in first["notice"]
    assert len(first["results"]) == 1
    assert len(asked) == tries > 0


async def test_sensitivity_changes_the_tool_description(repo):
    async def description():
        async with repo.agent(process=False) as agent:
            tools = (await agent.client.list_tools()).tools
        return next(tool.description for tool in tools if tool.name == "search_decisions")

    assert "any code change" in await description()
    repo.cli("config", "search-sensitivity", "Medium")
    assert "significant changes" in await description()
    assert "high or medium" in repo.cli("config", "search-sensitivity", "loud", code=1).stderr
    assert repo.cli("config", "search-sensitivity").stdout == "medium\n"


def test_a_broken_settings_file_is_named_and_stops_neither_writes_nor_search(repo, home):
    repo.project()
    (home / "config.json").write_text("{")
    repo.add("Use PostgreSQL")
    reply = repo.json("search", "postgresql")
    assert len(reply["results"]) == 1
    assert "config.json" in reply["notice"]
    (home / "config.json").write_bytes(b'\xef\xbb\xbf{\r\n"embedder": "none"\r\n}')
    assert repo.json("config", "embedder") == {"embedder": "none"}


def test_a_key_in_the_environment_sends_nothing(repo, gemini, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    repo.add("Use PostgreSQL")
    repo.cli("search", "postgresql")
    assert "decide setup" in repo.cli("config", "embedder", "gemini", code=1).stderr
    assert gemini.requests == []


def test_setup_stores_only_a_key_that_works(repo, gemini, home):
    refusal = repo.cli("setup", stdin="a-bad-key\n", code=1).stderr
    assert "not valid" in refusal
    assert "a-bad-key" not in refusal
    repo.cli("setup", stdin="", code=2)
    assert repo.json("config")["embedder"] == DEFAULT_EMBEDDER
    assert credentials.read(Home(), "gemini") == ""
    repo.decide("setup", stdin=f"{KEY}\r\n", env={"GOOGLE_API_KEY": "another-key"})
    (file,) = (path for path in home.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes())
    assert os.name == "nt" or stat.S_IMODE(file.stat().st_mode) == 0o600
    assert repo.json("setup", "--remove") == {"embedder": DEFAULT_EMBEDDER}
    assert not file.exists()


@pytest.mark.parametrize(
    ("name", "task", "prefix"),
    [("gemini-embedding-001", "RETRIEVAL_QUERY", ""), ("gemini-embedding-2", None, "task: search result | query: ")],
)
def test_gemini_embeds_in_batches_and_searches(repo, gemini, found, name, task, prefix):
    add_unembedded(repo, 130)
    repo.cli("setup", "--model", name, stdin=KEY)
    assert repo.json("embed") == {"embedded": 130}
    assert [len(batch) for _, batch in gemini.requests] == [1, 100, 30]
    assert found("rule 7")[0] == "general-008"
    path, (request,) = gemini.requests[-1]
    assert (name in path, request.get("taskType"), gemini.texts[-1]) == (True, task, prefix + "rule 7")


def test_an_interrupted_embed_resumes(repo, gemini):
    add_unembedded(repo, 130)
    repo.cli("setup", stdin=KEY)
    gemini.script = [(200, json.dumps({"embeddings": [{"values": [1.0, 2.0]}] * 100})), error(403, "out of quota")]
    assert "out of quota" in repo.cli("embed", code=1).stderr
    repo.cli("setup", stdin=KEY)
    repo.cli("embed")
    assert len(gemini.requests[-1][1]) == 30
    assert repo.json("check")["missing"] == []


def test_a_passing_failure_is_retried(repo, gemini):
    repo.cli("setup", stdin=KEY)
    gemini.script = [error(429, "slow down"), error(503, "busy")]
    repo.add("Use PostgreSQL")
    assert repo.json("check")["missing"] == []


@pytest.mark.parametrize(
    "replies", [[error(500, "broken")] * 3, [(200, "<html>")], [(200, "{}")], [(200, '{"embeddings": [{}]}')]]
)
def test_when_gemini_fails_nothing_is_lost_and_search_says_so(repo, gemini, replies):
    repo.cli("setup", stdin=KEY)
    gemini.script = list(replies)
    repo.add("Use PostgreSQL")
    reply = repo.json("search", "postgresql")
    assert (reply["mode"], len(reply["results"])) == ("lexical", 1)
    assert "Gemini failed" in reply["notice"]
    assert len(gemini.requests) == 1 + len(replies)


def test_a_silent_gemini_times_out(repo, gemini, monkeypatch):
    monkeypatch.setattr("sidecar.embed.gemini.TIMEOUT_SECONDS", 0.05)
    over = threading.Event()
    gemini.answer = lambda *request: over.wait() and (200, "{}")
    try:
        assert "can't be reached" in repo.cli("setup", stdin=KEY, code=1).stderr
    finally:
        over.set()


def test_a_local_search_never_calls_gemini(repo, gemini):
    repo.add("Use PostgreSQL")
    repo.cli("setup", stdin=KEY)
    assert search(repo.project().snapshot(), "private code about postgresql", model="local").matches
    assert len(gemini.requests) == 1


def test_with_gemini_a_cosine_over_three_quarters_is_a_conflict(repo, gemini):
    def answer(*values):
        gemini.script.append((200, json.dumps({"embeddings": [{"values": values}]})))

    repo.cli("setup", stdin=KEY)
    answer(1, 0, 0)
    repo.add("Use PostgreSQL for persistence")
    answer(0.78, 0.626, 0)
    assert repo.json("add", "-d", "Relational storage everywhere", code=1)["similar"][0]["id"] == "general-001"
    answer(0.72, 0, 0.694)
    assert repo.json("add", "-d", "Relational storage everywhere")["added"]


def rate_limit(delay):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}]
    return 429, json.dumps({"error": {"code": 429, "message": "Quota", "details": details}})


@pytest.mark.parametrize(("delay", "code"), [("0.2s", 0), ("0s", 0), ("86400s", 1)])
def test_embed_waits_as_long_as_a_rate_limit_asks_but_not_for_a_day(repo, gemini, delay, code):
    repo.add("Use PostgreSQL")
    repo.cli("setup", stdin=KEY)
    gemini.script = [rate_limit(delay)] * 3
    repo.cli("embed", code=code)
    assert len(repo.json("check")["missing"]) == code


def test_embed_resumes_after_a_rate_limit_without_asking_again_for_what_it_got(repo, gemini):
    repo.cli("setup", stdin=KEY)
    repo.cli("config", "embedder", "gemini-embedding-2")
    with writing(repo.project(), CALLER) as change:
        for number in range(30):
            change.create(Node(change_id=f"key-{number}", title=f"Rule {number} " + "word " * 120))
    gemini.requests.clear()
    answer, replies = gemini.answer, iter([None, *[rate_limit("0.01s")] * 3])
    gemini.answer = lambda *request: next(replies, None) or answer(*request)
    repo.cli("embed")
    assert next(replies, "all used") == "all used"
    assert len(gemini.texts) == len(set(gemini.texts)) == 30
