"""What git knows of a repository's identity and its user, read with GitPython."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from sidecar.model.errors import UnavailableError
from sidecar.model.origins import normalise_origin
from sidecar.repo import history
from sidecar.repo.checkout import Checkout, git_program

if TYPE_CHECKING:
    from git import Repo


@lru_cache(maxsize=32)
def _repository(checkout: Checkout) -> "Repo":
    os.environ["GIT_PYTHON_GIT_EXECUTABLE"] = git_program()  # GitPython runs it while it loads
    import git

    try:
        return git.Repo(checkout.root, expand_vars=False)
    except git.GitError as error:
        raise UnavailableError(f"{checkout.root} is not a usable git repository: {error}") from None


def _ask(checkout: Checkout, *arguments: str) -> str:
    """Empty where git has no answer: before the first commit, or in a folder that another user owns."""
    status, answer, _ = _repository(checkout).git.execute(
        [git_program(), *arguments], with_extended_output=True, with_exceptions=False, stdout_as_string=True
    )
    return "" if status else answer


def origin(checkout: Checkout) -> str:
    """The normalised address of `origin`, or of the only remote. Empty if there is none."""
    config = _ask(checkout, "config", "--file", str(checkout.common_dir / "config"), "--includes", "--list")
    urls = dict(re.findall(r"^remote\.(.+)\.url=(.+)", config, re.MULTILINE))
    name = next(iter(urls)) if len(urls) == 1 else "origin"
    if name not in urls:
        return ""
    url = _ask(checkout, "remote", "get-url", "--", name) or urls[name]  # this expands `insteadOf` short forms
    if normalise_origin(url).startswith("local/"):  # `../remote.git` is another folder for each repository
        url = os.path.realpath(checkout.root / os.path.expanduser(url.removeprefix("file://")))
    return normalise_origin(url)


def root_commits(checkout: Checkout) -> tuple[str, ...]:
    return tuple(_ask(checkout, "rev-list", "--max-parents=0", "HEAD", "--").split())


def head_commit(checkout: Checkout) -> str:
    """Empty before the first commit."""
    repository = _repository(checkout)
    with suppress(ValueError, OSError):  # the files of refs answer, unless they are in a reftable
        commit = repository.head.dereference_recursive(repository, "HEAD")
        if re.fullmatch("[0-9a-f]{40,64}", commit):
            return commit
    return history.head(checkout)


@lru_cache(maxsize=32)
def user_name(checkout: Checkout) -> str:
    return checkout.text("config", "user.name", ok=(0, 1))
