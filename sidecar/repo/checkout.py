"""A working tree. Finding one starts no process and loads no library, because the agent hook does it on every edit."""

import os
from collections.abc import Iterable
from pathlib import Path

from sidecar.disk import programs
from sidecar.model.errors import InvalidError, UnavailableError

OFFLINE = ("-c", "protocol.allow=never")
"""Keeps a partial clone from downloading what it lacks."""
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
# Without these, refreshing a copy of the index would write into the git folder and run a hook.
_OWN_INDEX = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={os.devnull}")


class Checkout:
    def __init__(self, root: Path, git_dir: Path) -> None:
        self.root = root
        self.git_dir = git_dir
        pointer = git_dir / "commondir"
        self.common_dir = (git_dir / _first_line(pointer)).resolve() if pointer.is_file() else git_dir
        """The git folder that all worktrees of the repository share."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Checkout) and (self.root, self.git_dir) == (other.root, other.git_dir)

    def __hash__(self) -> int:
        return hash(self.root)

    @classmethod
    def containing(cls, path: Path) -> "Checkout | None":
        """The checkout that a real path is in. The path need not exist."""
        for folder in (path, *path.parents):
            git_dir = folder / ".git"
            if os.path.isfile(git_dir):
                git_dir = (folder / _first_line(git_dir).removeprefix("gitdir:").strip()).resolve()
            if os.path.isfile(git_dir / "HEAD"):
                return cls(folder, git_dir)
        return None

    @property
    def name(self) -> str:
        """The folder name of the main working tree, or of the bare repository."""
        common = self.common_dir
        if common == self.git_dir:
            return self.root.name
        return common.parent.name if common.name.startswith(".") else common.name.removesuffix(".git")

    @property
    def is_shallow(self) -> bool:
        return (self.common_dir / "shallow").exists()

    def is_sparse(self) -> bool:
        return self.text("config", "--bool", "core.sparseCheckout", ok=(0, 1)) == "true"

    def commit_named(self, revision: str) -> str:
        """The hash of the commit that a name stands for. Empty if git knows none."""
        return self.text("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}", ok=(0, 1, 128))

    def branch(self) -> str:
        """The branch that is checked out, or being rebased. Empty when HEAD is detached."""
        head = _first_line(self.git_dir / "HEAD")
        for folder in () if head.startswith("ref: ") else ("rebase-merge", "rebase-apply"):
            if os.path.isfile(file := self.git_dir / folder / "head-name") and "/" in (name := _first_line(file)):
                head = f"ref: {name}"
        if head == "ref: refs/heads/.invalid":  # reftable keeps HEAD elsewhere
            return self.text("branch", "--show-current")
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else ""

    def worktrees(self) -> list[Path]:
        """The roots of all the repository's working trees."""
        linked = [(file.parent / _first_line(file)).parent for file in self.common_dir.glob("worktrees/*/gitdir")]
        return [self.common_dir.parent if self.common_dir.name == ".git" else self.root, *linked]

    def run(self, *arguments: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,), index: Path | None = None) -> bytes:
        """Run git in the checkout. Put `--` or `--end-of-options` before any argument that a user gave.

        With `index`, git uses that copy of the index, and may refresh it.
        """
        import subprocess

        options = _OWN_INDEX if index else ("--no-optional-locks",)
        command = [git_program(), *options, "--literal-pathspecs", "-c", "core.fsmonitor=false", *arguments]
        variables = self._environment() | ({"GIT_INDEX_FILE": str(index)} if index else {})
        done = subprocess.run(command, cwd=self.root, env=variables, input=stdin, capture_output=True, check=False)
        if done.returncode not in ok:
            name = next(word for word in arguments if not word.startswith("-") and "=" not in word)
            raise InvalidError(f"git {name} failed: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def _environment(self) -> dict[str, str]:
        """A git hook is told its own repository and index, and git would use them for any other checkout too."""
        if not any(name in os.environ for name in _OF_ONE_REPOSITORY) or self == Checkout.containing(Path.cwd()):
            return dict(os.environ)
        return {name: value for name, value in os.environ.items() if name not in _OF_ONE_REPOSITORY}

    def text(self, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
        return self.run(*arguments, ok=ok).decode(errors="replace").strip()

    def paths(self, *arguments: str, index: Path | None = None) -> list[str]:
        """The NUL-separated output of a git command that was given `-z`."""
        return os.fsdecode(self.run(*arguments, index=index)).split("\0")[:-1]

    def files(self, *under: str) -> list[str]:
        """Tracked files, and untracked ones that aren't ignored. A tracked file may be missing from the disk."""
        listed = self.paths("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *under)
        return sorted(set(listed))

    def untracked(self, *under: str) -> list[str]:
        """Less those that are ignored. Git has to walk the tree for this."""
        return self.paths("ls-files", "-z", "--others", "--exclude-standard", "--", *under)

    def ignored(self, paths: Iterable[str]) -> dict[str, str]:
        """Those of some paths that git ignores, each with the file that says so. They need not exist."""
        if not (asked := b"".join(os.fsencode(f"./{path}\0") for path in paths)):  # or git gives `:` a meaning
            return {}
        command = ("--no-literal-pathspecs", "check-ignore", "-z", "--verbose", "--stdin")
        fields = os.fsdecode(self.run(*command, stdin=asked, ok=(0, 1, 128))).split("\0")
        found = zip(fields[0::4], fields[2::4], fields[3::4], strict=False)
        return {path.removeprefix("./"): source for source, pattern, path in found if not pattern.startswith("!")}

    def files_with(self, untracked: list[str]) -> list[str]:
        """`files`, with no second walk."""
        return sorted({*self.paths("ls-files", "-z", "--cached"), *untracked})


def git_program() -> str:
    if found := programs.find("git"):
        return found
    raise UnavailableError("This folder is a git repository, but git is not on PATH. Install git and try again.")


def _first_line(path: Path) -> str:
    return os.fsdecode(path.read_bytes()).partition("\n")[0].strip()
