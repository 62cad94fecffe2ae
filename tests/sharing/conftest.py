import os
import subprocess
from unittest.mock import patch

import pytest

from tests.support import Repo


class Machine(Repo):
    """A clone with a DECIDE_HOME of its own."""

    def _at_home(self):
        return patch.dict(os.environ, DECIDE_HOME=f"{self.root}-home")

    def project(self):
        with self._at_home():
            return super().project()

    def cli(self, *arguments, **options):
        with self._at_home():
            return super().cli(*arguments, **options)

    def share(self, *arguments):
        reply = self.json("sync", *arguments)
        self.commit()
        return reply

    def pull(self, *arguments):
        """Whether it merged with no conflict."""
        command = ["git", "pull", "-q", "--no-edit", *(arguments or ["--no-rebase"]), "origin", "main"]
        return not subprocess.run(command, cwd=self.root, capture_output=True, check=False).returncode

    def push(self):
        self.git("push", "-q", "origin", "HEAD:main")

    def titles(self):
        return {node.id: node.title for node in self.project().snapshot().nodes() if not node.helper}

    def text(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def edit(self, path, old, new):
        assert old in self.text(path)
        self.write(path, self.text(path).replace(old, new))


@pytest.fixture
def clone(repo, tmp_path):
    """Makes clones of one bare repository, each with its own git user unless one is named."""
    origin = tmp_path / "origin.git"
    repo.git("clone", "-q", "--bare", ".", str(origin))

    def make(name, user=""):
        repo.git("clone", "-q", str(origin), str(tmp_path / name))
        machine = Machine(tmp_path / name)
        machine.git("config", "user.name", user or name)
        return machine

    return make
