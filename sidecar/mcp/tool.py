"""What a tool is: its arguments, the call that it serves, and its handler."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import Field

from sidecar.model.records import Caller
from sidecar.present.shapes import Json
from sidecar.service import Project, Sidecar
from sidecar.service.arguments import Arguments


class ToolArguments(Arguments):
    synonyms: ClassVar = {"workspace": "project", "repoPath": "project"}
    shown: ClassVar[tuple[str, ...]] = ()
    """The names to document, where not all should be. The others are still accepted."""
    unlisted: ClassVar[tuple[str, ...]] = ()
    """Documented names that an agent needs too seldom to carry them in `tools/list`."""
    required: ClassVar[tuple[str, ...]] = ()
    """Names that this tool needs, though their fields have defaults."""

    project: str = Field("", description="Name or path. Default: this repository")
    agent: str = ""
    """The caller's own name, where several agents share one client."""


class WriteArguments(ToolArguments):
    branch: str | None = None


A = TypeVar("A", bound=ToolArguments)


@dataclass(frozen=True)
class Call:
    sidecar: Sidecar
    reference: str
    caller: Caller
    writes: bool

    @property
    def project(self) -> Project:
        """The one project that the call is about. `*` is refused."""
        return self.sidecar.project(self.reference, create=self.writes)

    @property
    def projects(self) -> list[Project]:
        return self.sidecar.projects(self.reference)


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    description: str | Callable[[Sidecar], str]
    arguments: type[A]
    handler: Callable[[Call, A], Json]
    destructive: bool = False

    @property
    def writes(self) -> bool:
        return issubclass(self.arguments, WriteArguments)


def tool(
    arguments: type[A], description: str | Callable[[Sidecar], str], *, destructive: bool = False
) -> Callable[[Callable[[Call, A], Json]], Tool[A]]:
    """Make a tool of a function, under the function's name. It runs in a worker thread."""
    return lambda handler: Tool(handler.__name__, description, arguments, handler, destructive)


AnyTool = Tool[Any]
