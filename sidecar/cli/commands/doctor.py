from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from sidecar.cli.options import json_option
from sidecar.cli.output import emit, one_line, wrapped
from sidecar.service import Sidecar

if TYPE_CHECKING:
    from sidecar.service.upkeep.doctor import Diagnosis

_COLOURS = {"ok": "green", "advice": "yellow", "repaired": "cyan", "fault": "red"}


@click.command("doctor")
@click.option("--repair/--dry-run", "mend", default=True, help="Repair damage (the default), or only report it.")
@json_option
def command(mend: bool, as_json: bool) -> None:
    """Scan for damage and repair it. Check the model, clients, anchors and checks."""
    from sidecar import connect
    from sidecar.service.upkeep import doctor

    found = list(doctor.examine(Sidecar.here(), connect.diagnose, mend=mend))
    healthy = all(diagnosis.state != "fault" for diagnosis in found)
    emit(found, as_json, _lines, lambda results: {"ok": healthy, "results": results})
    if not healthy:
        raise SystemExit(1)


def _lines(found: list["Diagnosis"]) -> Iterator[str]:
    for result in found:
        state = click.style(f"{result.state:10}", fg=_COLOURS[result.state])
        yield wrapped(one_line(f"{result.area}: {result.message}"), 10, state)
        yield from (wrapped(f"Lost: {loss}.", 10) for loss in result.lost)
