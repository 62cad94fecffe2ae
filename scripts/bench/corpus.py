"""Seeded decisions, queries and source files for benchmarks.

`python scripts/bench/corpus.py REPO COUNT [CHECKS]` fills that repository's workspace.
"""

import itertools
import random
import sys
import uuid
from pathlib import Path

import numpy as np

from sidecar.disk.home import Home
from sidecar.embed.embedder import normalised
from sidecar.indexes import vectors
from sidecar.model.records import Caller, Check, Node, Vector
from sidecar.service import Sidecar
from sidecar.workspace.project import Project
from sidecar.workspace.writing import writing

REALLY_EMBEDDED = 10_000
SCOPES = ["API", "Backend", "Billing", "Build", "Data", "Mobile", "Search", "Security", "Testing", "UI"]
COMMON = """
request response cache queue worker service client server schema table index column token session account invoice
order payment refund ledger customer tenant region cluster replica backup migration release deploy build bundle module
package handler route endpoint payload header cookie timeout retry deadline budget latency memory thread process lock
lease event stream batch message topic consumer producer record field value version branch review test fixture metric
trace alert log error failure outage incident policy role permission secret key certificate audit report export import
upload download image layout theme font colour button form dialog screen locale currency date clock calendar search
filter ranking query document storage bucket archive snapshot checksum signature gateway proxy router network socket
protocol format parser compiler template plugin adapter driver library framework runtime container volume scheduler
job task pipeline stage feature flag
""".split()  # noqa: SIM905
VERBS = [
    "Keep",
    "Move",
    "Store",
    "Validate",
    "Encrypt",
    "Batch",
    "Split",
    "Render",
    "Publish",
    "Limit",
    "Sign",
    "Index",
]
# Real vocabularies have a long tail of names, which is what makes an index large.
WORDS = COMMON + [first + second for first, second in itertools.permutations(COMMON, 2)]
WEIGHTS = list(itertools.accumulate(1 / (rank + 8) ** 1.35 for rank in range(len(WORDS))))


def words(generator: random.Random, count: int) -> list[str]:
    return generator.choices(WORDS, cum_weights=WEIGHTS, k=count)


def decision(generator: random.Random) -> dict[str, str]:
    """The arguments of one decision, about 280 characters in all."""
    title = "{} the {} {} of each {} in the {} {}".format(generator.choice(VERBS), *words(generator, 5))
    rationale = (
        "The {} {} was too slow when a {} held the {}, and the {} {} lost its {} under load. "
        "A {} {} keeps the {} small and lets the {} {} recover without a {}."
    ).format(*words(generator, 13))
    return {"scope": generator.choice(SCOPES), "decision": title, "rationale": rationale}


def query(generator: random.Random) -> str:
    return "how should the {} {} handle a {} {}".format(*words(generator, 4))


def check(number: int) -> Check:
    """One in five is of a kind that reads the project's own layout."""
    folder = f"src/{COMMON[number % len(COMMON)]}/"
    if number % 5 == 4:
        return [
            Check("depends", f"src/internal_{number}/", files=(folder,)),
            Check("path", r"/[a-z0-9_]+\.py$", files=(f"{folder}*.py",)),
            Check("layers", layers=(f"src/top_{number}/", folder)),
            Check("independent", f"{folder}*"),
            Check("companion", "docs/$NAME.md", files=(f"{folder}public/$NAME.py",)),
        ][number // 5 % 5]
    return [
        Check("import", f"legacy_{number}"),
        Check("pattern", f"old_call_{number}($$$)", "python"),
        Check("regex", rf"SECRET_{number}_[A-Z]+"),
    ][number % 3]


def source(generator: random.Random, lines: int) -> str:
    """Python that breaks the first two checks."""
    body = ["import legacy_0", "old_call_1(2)"]
    while len(body) < lines:
        a, b, c, d = words(generator, 4)
        body += [
            f"def {a}_{b}_{len(body)}({c}_in, limit=10):",
            f'    """Return the {a} for a {c}."""',
            f"    {d}_all = [item.{b}_of for item in {c}_in if item.size < limit]",
            f"    return sorted({d}_all, key=len)[:limit]",
            "",
        ]
    return "\n".join(body[:lines]) + "\n"


def nodes(count: int, checks: int = 0, seed: int = 1) -> list[Node]:
    generator = random.Random(seed)
    made = []
    for number in range(count):
        fields = decision(generator)
        made.append(
            Node(
                change_id=str(uuid.UUID(int=generator.getrandbits(128))),
                title=fields["decision"],
                scope=fields["scope"],
                rationale=fields["rationale"],
                checks=(check(number),) if number < checks else (),
                files=(f"src/{generator.choice(COMMON)}/**",) if number >= checks and number % 25 == 0 else (),
            )
        )
    return made


def fill(root: Path, count: int, checks: int = 0, seed: int = 1) -> None:
    project, made = Sidecar(Home(), root.resolve()).project(), nodes(count, checks, seed)
    with writing(project, Caller("import")) as change:
        for node in made:
            change.create(node)
    if count > REALLY_EMBEDDED:
        stand_ins = stand_in_vectors(project, made, seed)
        with writing(project, Caller("import")) as change:
            change.add_vectors(stand_ins)


def stand_in_vectors(project: Project, made: list[Node], seed: int) -> list[Vector]:
    """Blends of real vectors. They cost the same to search, and embedding 100,000 texts takes a quarter of an hour."""
    model, passages = vectors.embedder(project.sidecar, insist=True), vectors.passages_of(made)
    real = model.documents(list(passages.values())[:500])
    pairs = np.random.default_rng(seed).integers(len(real), size=(2, len(passages)))
    blends = normalised(real[pairs[0]] + real[pairs[1]])
    return [Vector(model.name, digest, row.tobytes()) for digest, row in zip(passages, blends, strict=True)]


if __name__ == "__main__":
    fill(Path(sys.argv[1]), *map(int, sys.argv[2:]))
