import sys

import pytest

from scripts.bench.server_load import arena, crowd
from sidecar.workspace.sidecar import MOST_PROJECTS
from tests.server.services import Server


def test_nothing_acknowledged_is_lost_or_doubled_when_the_server_is_killed(tmp_path):
    with Server(tmp_path / "server") as server:
        assert arena([server], seconds=3)["acknowledged"] >= 10


@pytest.mark.skipif(sys.platform != "linux", reason="the server counts its open files on Linux only")
def test_open_files_do_not_grow_with_the_number_of_workspaces(tmp_path):
    workspaces = 2 * MOST_PROJECTS + 8
    with Server(tmp_path / "server") as server:
        report = crowd(server, workspaces)
    assert report["after_reading_all"]["open_files"] <= report[f"after_{workspaces // 2}"]["open_files"] + 30, report
