"""`decide`. Each command is a module of `commands`, loaded only when it is run."""

import gc
import io
import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from sidecar import __version__
from sidecar.cli import commands
from sidecar.cli.output import plain
from sidecar.model.errors import DecideError

SECTIONS = {
    "Every day": "add list search why enforce coverage lint review sync connect",
    "Decisions": "get edit deprecate activate delete delete-scope history restore purge",
    "Code": "checks baseline waivers changelog",
    "Graph": "nodes edges link unlink status pivot graph chains sessions pulse themes tag doc ui",
    "Sharing": "import export infer remote server",
    "Set-up": "init setup config projects completion help",
    "Upkeep": "check embed clean doctor backup",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [found.name.rstrip("_").replace("_", "-") for found in iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = "import_" if cmd_name == "import" else "list_" if cmd_name == "list" else cmd_name.replace("-", "_")
        command: click.Command = import_module(f"{commands.__name__}.{module}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not ctx.resilient_parsing:
            from difflib import get_close_matches  # click suggests only commands that are already loaded

            if close := get_close_matches(args[0], names, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        if args == ["status"] and not ctx.resilient_parsing:
            ctx.fail("`decide status ID STATUS` sets a status. To see how the project stands, run `decide` alone.")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        listed = " ".join(SECTIONS.values()).split()
        others = " ".join(name for name in self.list_commands(ctx) if name not in listed)
        for title, names in (SECTIONS | {"Other": others}).items():
            found = [(name, self.get_command(ctx, name)) for name in names.split()]
            rows = [
                (name, command.get_short_help_str(100)) for name, command in found if command and not command.hidden
            ]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (DecideError, OSError) as error:
            raise click.ClickException(plain(str(error))) from None
        except MemoryError:
            raise click.ClickException("There is not enough memory. Free some, and run it again.") from None
        except ImportError as error:
            if isinstance(error.__cause__, KeyboardInterrupt):  # how onnxruntime reports Ctrl+C while it loads
                raise click.Abort from None
            raise
        except UnicodeEncodeError:
            raise click.ClickException("An argument is not valid UTF-8 text.") from None


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, message="%(version)s")
@click.option("--json", "as_json", is_flag=True, help="With no command: print JSON.")
@click.pass_context
def decide(context: click.Context, as_json: bool) -> None:
    """Record a decision once. It shows in the editor, stops an agent about to break it, and fails CI.

    With no command, it says how this project's decisions stand, and what to do next.
    """
    if not context.invoked_subcommand:
        from sidecar.cli import options, overview

        overview.show(options.open_project(), as_json=as_json)
    elif as_json:
        context.fail(f"Put --json after the command: decide {context.invoked_subcommand} --json.")


def main() -> None:
    gc.set_threshold(100_000)  # loading libraries makes many objects and no garbage
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # a Windows pipe would otherwise take the legacy code page
    try:
        decide(prog_name="decide")
    except SystemExit as done:
        if "lancedb" not in sys.modules or not isinstance(done.code, int):
            raise
        sys.stdout.flush()
        os._exit(done.code)  # every write is on disk, and unloading LanceDB takes a quarter of a second
    finally:
        gc.freeze()  # Python would otherwise search every object for garbage as it ends
