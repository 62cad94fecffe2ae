import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.relevance import citations
from sidecar.search import spellings
from sidecar.service import decisions
from tests.relevance.support import adr, listed, shown
from tests.support import CALLER


@pytest.fixture
def shop(repo):
    adr(repo, 1, "Alpha", status="Superseded by [ADR-0012](0012-beta.md)")
    adr(repo, 12, "Beta")
    repo.add("Gamma", scope="UI")
    repo.add("Delta", scope="Text")
    return repo


def cited(repo, text, path="a.ts"):
    return [(one.text, one.node and one.node.id) for one in citations.cited(repo.project().snapshot(), path, text)]


def test_every_usual_spelling_is_a_citation(shop):
    shop.add("Epsilon", scope="Security", globally=True)
    spelled = ["ADR-012", "ADR 12", "adr-0012", "ADR0012", "ADR_12", "ADR #12", "ADR: 0012", "0012-beta.md"]
    for text in spelled:
        assert cited(shop, f"// as ({text}), so") == [(text, "adr-012")]
    assert cited(shop, "// see docs/adr/0012-beta.md#decision") == [("0012-beta.md", "adr-012")]
    assert cited(shop, "// 詳細はADR-12を参照") == [("ADR-12", "adr-012")]
    assert cited(shop, "/* ui-001.\n UI-001 */") == [("ui-001", "ui-001"), ("UI-001", "ui-001")]
    assert cited(shop, "// global:security-001") == [("global:security-001", "global:security-001")]


def test_only_comments_docstrings_and_prose_cite(shop):
    assert cited(shop, 'const name = "ui-001"; // ADR-12') == [("ADR-12", "adr-012")]
    assert cited(shop, 'def f():\n    """See ui-001."""\n    return "ADR-12"\n', "a.py") == [("ui-001", "ui-001")]
    assert cited(shop, "select 'ui-001'; -- ADR-12", "a.sql") == [("ADR-12", "adr-012")]
    assert cited(shop, "We follow ADR-12.", "guide.md") == [("ADR-12", "adr-012")]


def test_look_alikes_are_not_citations(shop):
    for text in (
        "UTF-8, utf-16, SHA-256, sha-512, ISO-8601, RFC-0793, CVE-2024-0012, x86-64",
        "JIRA-001, UI-1, UI-42, UI-420, UI-042, ui-42",
        "text-500 .ui-002 #ui-002 btn-ui-001 ui-002-large img/ui-002.png bg-050",
        "https://example.com/other/adr-099 and https://example.com/ui-001",
        "an ADR 2024 review, adr 7 times, quadr-099, ADR-NNNN, ADR-0099-template.md",
    ):
        assert cited(shop, f"// {text}") == []


def test_an_unknown_id_is_flagged_only_where_the_workspace_has_such_ids(repo):
    text = "# ADR-099 ui-099\n"
    assert citations.problems(repo.project().snapshot(), "a.py", text) == []
    repo.add("Gamma", scope="UI")
    adr(repo, 12, "Beta")
    found = citations.problems(repo.project().snapshot(), "a.py", text)
    assert [(one.id, one.kind, one.severity, one.column) for one in found] == [
        ("adr-099", "unknown-citation", "info", 3),
        ("ui-099", "unknown-citation", "info", 11),
    ]
    assert citations.problems(repo.project().snapshot(), "notes.md", text) == []


def test_a_superseded_citation_is_flagged_with_a_fix_and_gives_the_successor(shop):
    [problem] = citations.problems(shop.project().snapshot(), "a.ts", "// per ADR 0001")
    assert (problem.kind, problem.fix, problem.column, problem.end_column) == ("superseded-citation", "ADR 0012", 8, 16)
    assert citations.problems(shop.project().snapshot(), "a.ts", "// ADR-1, which ADR-12 replaced") == []
    found = listed(shop, "a.ts", text="// per ADR 0001")
    assert "adr-001" not in found
    assert [old.id for old in found["adr-012"].replaces] == ["adr-001"]


def test_a_deprecated_citation_is_flagged_and_not_shown(shop):
    decisions.set_status(shop.project(), CALLER, "ui-001", "deprecated")
    assert [one.kind for one in citations.problems(shop.project().snapshot(), "a.ts", "// ui-001")] == [
        "retired-citation"
    ]
    assert shown(shop, "a.ts", text="// ui-001") == []


def test_prefixed_and_dated_ids(repo):
    for name in ("ARCH-002-errors", "20260409-06-imports"):
        repo.write(f"docs/adr/{name}.md", "# A title\n\n## Status\n\nAccepted\n\n## Decision\n\nIt is settled.\n")
    assert cited(repo, "// ARCH-002 ADR-20260409-06 ARCH-009 ARCH-1234 ADR-20260409-07") == [
        ("ARCH-002", "arch-002"),
        ("ADR-20260409-06", "adr-20260409-06"),
        ("ARCH-009", None),
        ("ADR-20260409-07", None),
    ]


def test_a_repeated_number_means_the_nearest_folder(repo):
    for package in ("core", "web"):
        adr(repo, 1, f"About {package}", folder=f"packages/{package}/docs/adr")
        adr(repo, 1, "A draft", folder=f"packages/{package}/docs/adr/archive")
    for package in ("core", "web"):
        [one] = citations.cited(repo.project().snapshot(), f"packages/{package}/src/a.ts", "// ADR-1")
        assert one.node.title == f"About {package}"


def test_line_ends_and_a_bom_change_no_position(shop):
    clean = "// ui-001\nlet é = 1; // ADR-12\n"
    saved = "\ufeff" + clean.replace("\n", "\r\n")
    assert citations.cited(shop.project().snapshot(), "a.ts", saved) == citations.cited(
        shop.project().snapshot(), "a.ts", clean
    )


def test_references_cover_tracked_and_new_files_but_not_ignored_ones(shop):
    shop.write("a.py", "x = 'ADR-12'\n# ADR-12 and ADR-120\n")
    shop.write(".gitignore", "build/\n")
    shop.commit()
    shop.write("b.ts", "// docs/adr/0012-beta.md\n")
    shop.write("build/c.ts", "// ADR-12\n")
    project = shop.project()
    found = citations.references(project.snapshot(), project.snapshot().get("adr-012"))
    lines = {path: [one.line for one in some] for path, some in found.items() if not path.startswith("docs/")}
    assert lines == {"a.py": [2], "b.ts": [1]}

    shop.write("b.ts", "\n\n// ADR-12\n")
    assert citations.references(project.snapshot(), project.snapshot().get("adr-012"))["b.ts"][0].line == 3


@given(st.lists(st.sampled_from(["ADR", "ui", "-", " ", "\n", "0", "12", ".md", ":", "é", "/"])).map("".join))
def test_a_spelling_lies_on_the_line_that_is_reported(text):
    for line, found in spellings.find(text):
        assert text.split("\n")[line - 1][found.start() : found.end()] == found[0]
