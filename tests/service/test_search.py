import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sidecar.indexes import vector_index
from sidecar.service.search import search
from tests.support import Repo

ADR = """\
    # {number}. {title}

    ## Status

    {status}

    ## Context

    {context}

    ## Decision

    {title}.
    """


def write_adr(repo, number, title, context="It came up.", status="Accepted"):
    text = ADR.format(number=number, title=title, context=context, status=status)
    repo.write(f"docs/adr/{number:04d}-record.md", text)


def test_meaning_finds_a_decision_that_shares_no_word_with_the_query(repo, model, found):
    repo.add("Use PostgreSQL as the system of record", scope="Data", constraints=["No second store"])
    repo.add("Squash pull requests on merge", scope="Git")
    reply = repo.json("search", "which database do we have")
    assert [(one["id"], one["constraints"]) for one in reply["results"]] == [("data-001", ["No second store"])]
    assert (reply["mode"], reply.get("notice")) == ("hybrid", None)
    assert found("a recipe for banana bread") == []


def test_a_loose_match_is_marked_weak(repo, model):
    repo.add("Use PostgreSQL as the system of record", scope="Data")
    assert "weak" not in repo.json("search", "PostgreSQL")["results"][0]
    assert repo.json("search", "pick a datastore")["results"][0]["weak"]
    assert "These are the nearest" in repo.cli("search", "pick a datastore").stderr


def test_without_a_model_search_uses_words_and_says_so(repo):
    repo.add("Use Tailwind for all styling", scope="UI")
    reply = repo.json("search", "how are things styled")
    assert ([one["id"] for one in reply["results"]], reply["mode"]) == (["ui-001"], "lexical")
    assert "words only" in reply["notice"]


def test_texts_in_a_script_that_the_model_cannot_read_do_not_all_match(repo, model, found):
    repo.add("循環参照は警告として表示する")
    repo.add("画像はすべて圧縮して保存する")
    assert found("循環参照の警告") == ["general-001"]
    assert found("印刷時の用紙") == []


def test_deprecated_is_hidden_and_rejected_is_labelled(repo, found):
    repo.add("Cache pages in Redis", status="deprecated")
    repo.add("Cache pages in Varnish", status="rejected")
    repo.add("Cache pages in Nginx")
    results = repo.json("search", "cache pages")["results"]
    assert [(one["id"], one["status"]) for one in results] == [("general-003", "active"), ("general-002", "rejected")]
    assert found("cache", "--status", "deprecated") == ["general-001"]
    repo.cli("activate", "general-001")
    assert found("redis") == ["general-001"]


def test_a_superseded_decision_answers_with_its_latest_successor(repo, found):
    repo.add("Queue jobs in RabbitMQ")
    repo.add("Queue jobs in Kafka", supersedes=["general-001"])
    repo.add("Keep work in an outbox table", supersedes=["general-002"])
    (result,) = repo.json("search", "RabbitMQ")["results"]
    assert result["id"] == "general-003"
    assert {old["id"] for old in result["replaces"]} == {"general-001", "general-002"}
    assert found("queue jobs") == ["general-003"]
    repo.cli("deprecate", "general-003")
    assert found("RabbitMQ") == ["general-002"]


def test_a_global_decision_is_found_but_yields_to_the_projects(repo, found):
    repo.add("Indent with tabs", globally=True)
    repo.add("Indent with four spaces")
    assert found("indent") == ["general-001", "global:general-001"]
    assert found("indent", "--global") == ["global:general-001"]


def test_a_running_process_sees_a_global_decision_change(repo):
    project = repo.project()
    repo.add("Indent with tabs", globally=True)
    for title in ("One rule", "Another rule"):
        repo.add(title)
        assert search(project.snapshot(), "tabs").matches
    repo.add("Four spaces", supersedes=["global:general-001"])
    assert [match.node.id for match in search(project.snapshot(), "tabs").matches] == ["general-003"]


async def test_star_searches_every_workspace_and_gives_a_global_decision_once(repo, tmp_path):
    repo.add("Retry webhooks three times")
    repo.add("Retry with jitter", globally=True)
    Repo.create(tmp_path / "blog").add("Never retry comments")
    async with repo.agent(process=False) as agent:
        reply = await agent.call("search_decisions", query="retry", project="*")
        assert "`query` is required" in await agent.refused("search_decisions", query="  ")
    assert sorted(one["workspace"] for one in reply["results"]) == ["blog", "global", "shop"]


def test_filters(repo, found):
    repo.add("Validate input with Zod", scope="UI", files=["web/**"], kind="dependency")
    repo.git("checkout", "-q", "-b", "topic")
    repo.add("Validate input with Pydantic", scope="API", files=["api/**"])
    repo.add("Validate input at the edge", scope="Design")
    assert found("validate", "--scope", "ui") == found("validate", "--kind", "dependency") == ["ui-001"]
    assert found("validate", "--branch", "main") == ["ui-001"]
    assert sorted(found("validate", "--file", "api/orders.py")) == ["api-001", "design-001"]
    assert len(found("validate", "--limit", "2")) == 2


def test_symptoms_and_rejected_options_are_searched_but_helper_nodes_are_not_results(repo, found):
    repo.add("Pin the driver", symptom="ECONNRESET on the first query", alternatives=["pgbouncer"], context="Stability")
    assert found("ECONNRESET") == found("pgbouncer") == ["general-001"]


def test_an_adr_is_cut_to_the_passage_that_matched(repo, model):
    filler = "Nothing else of note happened that year. " * 200
    write_adr(repo, 1, "Keep an outbox", f"{filler}The LEDGER_LOCK timeout woke people at night. {filler}")
    write_adr(repo, 2, "Use semantic versions")
    (result,) = repo.json("search", "LEDGER_LOCK")["results"]
    assert result["path"] == "docs/adr/0001-record.md"
    assert result["passage"].startswith("The LEDGER_LOCK timeout")


def test_search_follows_edits_to_adr_files(repo, found):
    write_adr(repo, 1, "Use RabbitMQ")
    assert found("rabbitmq") == ["adr-001"]
    write_adr(repo, 1, "Use an outbox table")
    assert (found("rabbitmq"), found("outbox")) == ([], ["adr-001"])


def test_the_first_search_embeds_adrs_without_lancedb_or_touching_the_repository(repo, model):
    write_adr(repo, 1, "Use PostgreSQL")
    repo.commit()
    script = (
        "import sys; from sidecar.workspace.sidecar import Sidecar; from sidecar.service.search import search\n"
        "found = search(Sidecar.here().project().snapshot(), 'which database')\n"
        "print(found.matches[0].node.id, found.mode, *{'lancedb', 'huggingface_hub'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["adr-001", "hybrid"]
    assert repo.git("status", "--porcelain") == ""


def test_a_huge_backlog_is_searched_by_words_meanwhile(repo, model, monkeypatch):
    monkeypatch.setattr(vector_index, "MODEST_BACKLOG", 1)
    write_adr(repo, 1, "Use PostgreSQL")
    reply = repo.json("search", "postgresql")
    assert reply["results"][0]["id"] == "adr-001"
    assert "words only until they are embedded" in reply["notice"]
    repo.cli("embed")
    assert "notice" not in repo.json("search", "postgresql")


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-80], lambda data: data[:400] + data[:-400]])
def test_damaged_snapshots_are_rebuilt(repo, model, home, damage):
    write_adr(repo, 1, "Use PostgreSQL")
    before = repo.json("search", "which database")
    files = [*home.glob("cache/**/*.index"), *home.glob("cache/**/vectors.sqlite")]
    assert len(files) == 3
    for file in files:
        file.write_bytes(damage(file.read_bytes()))
    assert repo.json("search", "which database") == before


def test_search_works_where_no_cache_can_be_written(repo, model, home, found):
    write_adr(repo, 1, "Use PostgreSQL")
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir()
    (home / "cache").write_text("a file, not a folder")
    assert found("which database") == ["adr-001"]


def test_threads_search_while_decisions_are_added(repo, model):
    project = repo.project()

    def add_then_find(number):
        node = repo.add(f"Rule about topic{number}")
        return node.id in [match.node.id for match in search(project.snapshot(), f"topic{number}").matches]

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(add_then_find, range(12)))


async def test_a_server_embeds_adrs_and_finds_a_decision_that_another_process_adds(repo, model):
    write_adr(repo, 1, "Use PostgreSQL")
    async with repo.agent() as agent:
        first = await agent.call("search_decisions", query="which database")
        repo.add("Style with Tailwind", scope="UI")
        second = await agent.call("search_decisions", query="CSS framework")
    assert [(reply["results"][0]["id"], reply["mode"]) for reply in (first, second)] == [
        ("adr-001", "hybrid"),
        ("ui-001", "hybrid"),
    ]
