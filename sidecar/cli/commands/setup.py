import sys

import click

from sidecar.cli.options import interactive, json_option
from sidecar.cli.output import emit, note
from sidecar.service import Sidecar, configuring
from sidecar.service.configuring import GEMINI_MODELS

_LONGEST_KEY = 4096


@click.command("setup")
@click.option("--model", type=click.Choice(GEMINI_MODELS), default=GEMINI_MODELS[0], show_default=True)
@click.option("--remove", is_flag=True, help="Forget the key and go back to the local model.")
@json_option
def command(model: str, remove: bool, as_json: bool) -> None:
    """Store a Gemini API key and embed with Gemini. Optional: the default model is local.

    The key is asked for on a terminal, or read from standard input, and is verified before it is stored.
    From then on, decisions and search queries are sent to Google. Source code never is.
    """
    home = Sidecar.here().home
    if remove:
        configuring.remove_gemini(home)
        message = "Removed the Gemini key."
    else:
        configuring.set_up_gemini(home, _key(), model)
        message = f"The key works, and is stored. Decisions are now embedded with {model}."
    emit(configuring.get(home, "embedder"), as_json, lambda reply: [message])


def _key() -> str:
    if interactive():
        note("This is optional: search already works with a local model and no key. Ctrl+C keeps it that way.")
        note("With Gemini, decisions and search queries are sent to Google.")
        note("Keys come from https://aistudio.google.com/apikey")
        return str(click.prompt("Gemini API key", hide_input=True, err=True))
    if not (key := sys.stdin.readline(_LONGEST_KEY).lstrip("\ufeff").strip()):
        raise click.UsageError('Give the key on standard input: echo "$GEMINI_API_KEY" | decide setup')
    return key
