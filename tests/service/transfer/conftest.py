import json

import pytest


@pytest.fixture
def load(repo, tmp_path):
    def run(name, content, *flags, code=0):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), newline="")
        done = repo.cli("import", tmp_path / name, "--no-embed", "--json", *flags, code=code)
        return done.output if code else json.loads(done.stdout)

    return run
