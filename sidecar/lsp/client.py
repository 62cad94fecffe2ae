"""What the editor can do, settled once, and what its user has asked for, which may change at any time."""

from typing import Any

import msgspec
from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]

from sidecar.model.errors import InvalidError
from sidecar.model.records import Value

_REFRESHES = {
    types.WORKSPACE_DIAGNOSTIC_REFRESH: "workspace.diagnostics.refresh_support",
    types.WORKSPACE_INLAY_HINT_REFRESH: "workspace.inlay_hint.refresh_support",
    types.WORKSPACE_CODE_LENS_REFRESH: "workspace.code_lens.refresh_support",
}


class ClientFeatures(Value, frozen=True):
    encoding: str = "utf-16"
    pulls_diagnostics: bool = False
    refreshes: frozenset[str] = frozenset()
    """The refresh requests that it answers."""
    markdown: bool = True
    progress: bool = False
    shows_documents: bool = False
    extension: bool = False
    """It is our VS Code extension, which has pages and input boxes of its own."""

    @classmethod
    def of(cls, start: types.InitializeParams, encoding: str) -> "ClientFeatures":
        capabilities = start.capabilities

        def has(name: str) -> Any:
            return get_capability(capabilities, name)

        formats = has("text_document.hover.content_format")
        experimental = capabilities.experimental
        extension = isinstance(experimental, dict) and bool(experimental.get("decideExtension"))
        # VS Code would drop a pulled file's diagnostics with its tab, although Check Workspace has listed them.
        pulls = has("text_document.diagnostic") is not None and not extension
        refreshes = {method for method, name in _REFRESHES.items() if has(name)}
        is_helix = bool(start.client_info and start.client_info.name == "helix")
        return cls(
            encoding=encoding,
            pulls_diagnostics=pulls,
            refreshes=frozenset(refreshes if pulls else refreshes - {types.WORKSPACE_DIAGNOSTIC_REFRESH}),
            markdown=not formats or types.MarkupKind.Markdown in formats,
            progress=bool(has("window.work_done_progress")),
            shows_documents=bool(has("window.show_document.support")) or is_helix,  # it can, but doesn't say so
            extension=extension,
        )


class Settings(Value, frozen=True, rename="camel"):
    diagnostics: bool = True
    inlay_hints: bool = True
    code_lens: bool = True
    inferred: bool = True
    """Also show the decisions that nobody tied to the file."""
    hint_length: int = 0
    """Where the editor cuts the hints of a line, if it does."""

    @classmethod
    def are_in(cls, given: object) -> bool:
        return isinstance(given, dict) and not given.keys().isdisjoint(("decide", *cls.__struct_encode_fields__))

    @classmethod
    def parse(cls, given: object) -> "Settings":
        """Editors send settings bare or under `decide`."""
        given = given if isinstance(given, dict) else {}
        try:
            return msgspec.convert(given.get("decide", given) or {}, cls)
        except msgspec.ValidationError as error:
            raise InvalidError(f"A `decide` setting is wrong: {error}.") from None
