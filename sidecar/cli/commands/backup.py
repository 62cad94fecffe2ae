from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import click

from sidecar.cli.options import confirm, json_option, yes_option
from sidecar.cli.output import emit, plain
from sidecar.model.wording import counted
from sidecar.present.shapes import Json
from sidecar.service import Sidecar


@click.command("backup")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--restore", is_flag=True, help="Restore from FILE. What it replaces is set aside.")
@yes_option
@json_option
def command(file: Path | None, restore: bool, yes: bool, as_json: bool) -> None:
    """Save every workspace, with its history and documents, to one file."""
    from sidecar.service.upkeep import backup

    if restore:
        if not file:
            raise click.UsageError("Name the backup to restore from.")
        confirm("Return its workspaces to their state in the backup?", yes=yes)
        emit(backup.restore(Sidecar.here(), file), as_json, partial(_lines, "Restored {} from {}."))
        return
    sidecar = Sidecar.here()
    folder = file or sidecar.home.path / "backups"
    target = file if file and not file.is_dir() else folder / f"decide-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip"
    emit(backup.create(sidecar, target), as_json, partial(_lines, "Saved {} to {}."))


def _lines(sentence: str, reply: Json) -> Iterator[str]:
    yield plain(sentence.format(counted(len(reply["workspaces"]), "workspace"), reply["file"]))
    if reply.get("setAside"):
        yield plain(f"What they replaced is in {reply['setAside']}.")
