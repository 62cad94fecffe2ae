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
    assert "docs/more.md" in repo.json("import", "CLAUDE.md", "--no-embed")["skipped"][-1]
    assert listed(repo) == {"testing-001": "Never mock SQL."}


def test_gotchas_are_rules_but_commands_pages_and_other_worktrees_are_not(repo):
    repo.write("CLAUDE.md", "## Commands\n\nRun jobs: `make jobs`\n\n## Critical gotchas\n\n- Warnings are errors\n")
    repo.write("docs/agents.md", "An agent must have the hook installed.\n")
    repo.write("AGENTS.md", "Index of what must be read " + "and more " * 50)
    repo.commit()
    repo.git("worktree", "add", "-q", ".claude/worktrees/fix")
    repo.json("import", ".", "--no-embed")
    assert listed(repo) == {"gotchas-001": "Warnings are errors"}
