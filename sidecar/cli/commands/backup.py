from datetime import UTC, datetime
from pathlib import Path

import click

from sidecar.cli.options import confirm, json_option, yes_option
from sidecar.cli.output import emit, plain
from sidecar.model.wording import counted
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
        done = backup.restore(Sidecar.here(), file)
        lines = [f"Restored {counted(len(done.workspaces), 'workspace')} from {done.file}."]
        lines += [f"What they replaced is in {done.set_aside}."] if done.set_aside else []
        if done.tokens:
            lines += [f"These tokens work again: {', '.join(done.tokens)}. Revoke any that should not."]
        emit(done, as_json, lambda _: map(plain, lines))
        return
    sidecar = Sidecar.here()
    folder = file or sidecar.home.path / "backups"
    target = file if file and not file.is_dir() else folder / f"decide-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip"
    saved = backup.create(sidecar, target)
    emit(saved, as_json, lambda _: [plain(f"Saved {counted(len(saved.workspaces), 'workspace')} to {saved.file}.")])
