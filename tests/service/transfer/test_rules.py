from tests.service.transfer.samples import listed


def test_agent_rules_are_proposed_with_their_globs(repo):
    repo.write(
        "CLAUDE.md",
        """\
        # Shop

        This is an online shop.

        ## Errors

        - Never swallow an exception. Log it or raise it.

        Don't:

        - Call `print` in library code

        ```
        Always ignore this example
        ```
        """,
    )
    repo.write("api/AGENTS.md", "Handlers must stay thin.\n")
    repo.write(
        ".cursor/rules/web.mdc", "---\nglobs: *.tsx,src/**/*.{js,ts}\nalwaysApply: false\n---\n- Use named exports\n"
    )
    repo.json("import", ".", "--no-embed")
    found = {d["decision"]: (d["status"], d.get("files")) for d in repo.json("list")["results"]}
    assert found == {
        "Never swallow an exception.": ("proposed", None),
        "Don't call `print` in library code": ("proposed", None),
        "Handlers must stay thin.": ("proposed", ["api/**"]),
        "Use named exports": ("proposed", ["*.tsx", "src/**/*.{js,ts}"]),
    }
    repo.cli("activate", "errors-001")
    again = repo.json("import", "CLAUDE.md", "--no-embed", "--overwrite")
    assert (again["added"], again["updated"]) == ({}, {})


def test_a_rule_is_titled_by_its_binding_sentence_and_scoped_by_a_topic(repo):
    text = "@docs/more.md\n\n## Testing rules (summary)\n\n### Never do these\n\n- Mocks drift. Never mock SQL.\n"
    repo.write("CLAUDE.md", text)
    assert "docs/more.md" in repo.json("import", "CLAUDE.md", "--no-embed")["skipped"][0]
    assert listed(repo) == {"testing-001": "Never mock SQL."}


def test_gotchas_are_rules_but_commands_pages_and_other_worktrees_are_not(repo):
    repo.write("CLAUDE.md", "## Commands\n\nRun jobs: `make jobs`\n\n## Critical gotchas\n\n- Warnings are errors\n")
    repo.write("docs/agents.md", "An agent must have the hook installed.\n")
    repo.write("AGENTS.md", "Index of what must be read " + "and more " * 50)
    repo.commit()
    repo.git("worktree", "add", "-q", ".claude/worktrees/fix")
    repo.json("import", ".", "--no-embed")
    assert listed(repo) == {"gotchas-001": "Warnings are errors"}


def imported(repo, *more):
    report = repo.json("import", ".", "--no-embed", *more)
    rows = repo.json("list")["results"]
    return {row["decision"]: row.get("files") for row in rows}, "\n".join(report["skipped"])


def test_copilots_files_govern_what_they_apply_to(repo):
    repo.write(".github/copilot-instructions.md", "- Never log a card number.\n")
    repo.write(".github/instructions/ui.instructions.md", '---\napplyTo: "ui/**, *.css"\n---\n- Never use px.\n')
    repo.write(".github/instructions/all.instructions.md", "---\napplyTo: '**'\n---\n- Never skip a test.\n")
    assert imported(repo)[0] == {
        "Never log a card number.": None,
        "Never use px.": ["ui/**", "*.css"],
        "Never skip a test.": None,
    }


def test_one_rule_in_several_files_is_one_record_that_knows_its_lines(repo):
    repo.write("CLAUDE.md", "---\nx: y\n---\n# Guide\n\n- Never commit build output.\n")
    repo.write("api/AGENTS.md", "- never commit build output\n- Never block.\n")
    repo.write("web/AGENTS.md", "- Never block.\n")
    assert imported(repo) == ({"Never commit build output.": None, "Never block.": ["api/**", "web/**"]}, "")
    assert repo.json("get", "general-001")["decision"]["description"] == "From CLAUDE.md:6, api/AGENTS.md:1."


def test_includes_are_followed_only_inside_the_repository(repo):
    (repo.root.parent / "secret.md").write_text("- Never read this.\n")
    repo.write("api/CLAUDE.md", "See @../docs/a.md and `@docs/code.md`.\n\n@../../secret.md\n@~/own.md\n@link.md\n")
    (repo.root / "api/link.md").symlink_to(repo.root.parent / "secret.md")
    repo.write("docs/a.md", "@b.md\n\n- Never guess.\n")
    repo.write("docs/b.md", "@a.md\n\n- Never wait.\n")
    rules, skipped = imported(repo)
    assert rules == {"Never guess.": ["api/**"], "Never wait.": ["api/**"]}
    assert all(name in skipped for name in ("@../../secret.md", "@~/own.md", "@link.md", "no rule, at line 1"))


def test_rows_and_half_sentences_become_whole_rules(repo):
    repo.write(
        "AGENTS.md",
        """\
        | Don't | Do |
        |---|---|
        | Build SQL from strings | Bind values |

        | Area | Rule |
        |---|---|
        | Logs | Never log keys. |

        | Command | What it does |
        |---|---|
        | `make` | Builds it |

        You must never:

        - Use `eval`

        Every handler must:

        - return JSON (e.g. `{"ok": true}`. Or a list).
        """,
    )
    rules, skipped = imported(repo)
    assert list(rules) == [
        "Don't build SQL from strings.",
        "Logs: Never log keys.",
        "You must never: Use `eval`",
        'Every handler must: return JSON (e.g. `{"ok": true}`. Or a list).',
    ]
    assert skipped == "AGENTS.md: 1 passage with no rule, at line 11"
