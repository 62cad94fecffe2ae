"""Learning which words a repository's code uses, so that those in every file count for little."""

from collections import Counter
from heapq import nsmallest
from zlib import crc32

from sidecar.checks.languages import is_code
from sidecar.relevance import sources
from sidecar.relevance.git_cache import Learned
from sidecar.repo.checkout import Checkout
from sidecar.search import words
from sidecar.search.overlap import Vocabulary
from sidecar.workspace.cache import cached
from sidecar.workspace.project import Project

SAMPLE_FILES = 200
_TOLERATED_DRIFT = 0.1


@cached
def of(project: Project) -> Learned[Vocabulary]:
    return Learned(project, "vocabulary", Vocabulary, _updated)


def _updated(project: Project, checkout: Checkout, known: Vocabulary) -> Vocabulary:
    code = (path for path in checkout.files() if path.isprintable() and is_code(path))
    # By a hash of the path, so that the same files are chosen as others come and go.
    sample = nsmallest(SAMPLE_FILES, code, key=lambda path: crc32(path.encode()))
    if len(set(sample) ^ set(known.sample)) <= _TOLERATED_DRIFT * len(sample):
        return known
    counts = Counter(term for path in sample for term in set(words.terms(sources.opening(project, path))))
    return Vocabulary(tuple(sample), {term: count for term, count in counts.items() if count > 1})
