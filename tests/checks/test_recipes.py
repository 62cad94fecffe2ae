"""Each check in docs/recipes.md fails its example with the `-` lines, and passes it with the `+` lines."""

import re
import textwrap
from pathlib import Path

from sidecar.relevance import lint

PAGE = Path(__file__).parents[2] / "docs" / "recipes.md"
RECIPE = r"(?ms)^### (.*?)\n.*?^```yaml\n(.*?)^```\n+```diff\n(.*?)^```"


def files_of(example):
    return dict(re.findall(r"(?m)^@@ (.+)\n((?:[-+ ].*\n)+)", example))


def show(repo, recipes, marks):
    for _, _, example in recipes.values():
        for path, lines in files_of(example).items():
            (repo.root / path).unlink(missing_ok=True)
            if text := "".join(line[1:] for line in lines.splitlines(keepends=True) if line[0] in marks):
                repo.write(path, text)


def test_every_recipe_works_as_shown(repo):
    page = PAGE.read_text(encoding="utf-8")
    recipes = {f"recipe-{number:03}": one for number, one in enumerate(re.findall(RECIPE, page), 1)}
    assert len(recipes) == page.count("\n### ") == 20
    for name, (title, checks, _) in recipes.items():
        repo.write(
            f".decisions/{name}.md", f"---\nid: {name}\nchecks:\n{textwrap.indent(checks, '  ')}---\n# {title}\n"
        )
    show(repo, recipes, " ")
    repo.commit()

    show(repo, recipes, " -")
    found = lint.lint(repo.project().snapshot()).findings
    assert sorted(one.id for one in found if one.blocks) == list(recipes)
    assert all(one.path in files_of(recipes[one.id][2]) for one in found)

    show(repo, recipes, " +")
    assert lint.lint(repo.project().snapshot()).findings == ()
