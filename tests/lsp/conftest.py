import pytest

APP = "import os\nimport requests\n\n\ndef fetch(url):\n    return requests.get(url)\n"


@pytest.fixture
def shop(repo):
    """A repository whose app.py breaks api-001."""
    repo.write("app.py", APP)
    repo.commit()
    repo.add(
        "Use httpx for HTTP calls",
        scope="API",
        rationale="One client serves sync and async code.",
        constraints=["Set a timeout on every call"],
        alternatives=[{"alternative": "aiohttp", "reason": "async only"}],
        checks=[{"kind": "import", "match": "requests"}],
    )
    return repo
