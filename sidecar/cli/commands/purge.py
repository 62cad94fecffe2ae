from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from sidecar.cli.options import CALLER, confirm, id_argument, json_option, open_project, project_option, yes_option
from sidecar.cli.output import emit, handle, one_line
from sidecar.model.wording import counted

if TYPE_CHECKING:
    from sidecar.service.upkeep.purge import Purged


@click.command("purge")
@id_argument
@click.option("--history-only", is_flag=True, help="Keep the record as it is now, and erase its earlier states.")
@yes_option
@project_option
@json_option
def command(id: str, history_only: bool, yes: bool, reference: str, as_json: bool) -> None:
    """Erase a record from history, old table versions and caches, as for a pasted secret."""
    from sidecar.service.history import ever_named
    from sidecar.service.upkeep import purge

    project = open_project(reference)
    _, node = ever_named(project, id)
    what = f"the earlier states of {node.id}" if history_only else node.id
    confirm(one_line(f"Erase {what}, {node.title[:80]!r}? This can't be undone."), yes=yes)
    emit(purge.purge(project, CALLER, id, history_only=history_only), as_json, _lines)


def _lines(done: "Purged") -> Iterator[str]:
    yield f"Purged {handle(done.purged)}: erased {counted(done.revisions, 'revision')}."
    yield one_line(done.notice)
