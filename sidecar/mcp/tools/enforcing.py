"""Tools for turning decisions into checks."""

from typing import ClassVar

from pydantic import Field

from sidecar.mcp.tool import Call, ToolArguments, tool
from sidecar.present.shapes import Json
from sidecar.service.arguments import TrialFields


class Batch(ToolArguments):
    limit: int = Field(10, ge=1, le=200)


class Try(ToolArguments, TrialFields):
    shown: ClassVar[tuple[str, ...]] = ("checks", "id", "samples", "project")


@tool(Batch, "Count decisions as checked, guidance or open, and list the next open ones.")
def get_coverage(call: Call, arguments: Batch) -> Json:
    from sidecar.present import coverage_json
    from sidecar.service import coverage

    return coverage_json.next_batch(coverage.coverage(call.project), arguments.limit)


@tool(Try, "See where checks would fire, saving nothing. With no arguments: a guide to writing them.")
def try_checks(call: Call, arguments: Try) -> Json:
    from sidecar.present import coverage_json
    from sidecar.present.check_guide import CHECK_GUIDE
    from sidecar.service import coverage

    if not (arguments.checks or arguments.id):
        return {"results": [], "guide": CHECK_GUIDE}
    checks = [one.check() for one in arguments.checks]
    return coverage_json.trials(coverage.try_checks(call.project, checks, arguments.id, arguments.samples))
