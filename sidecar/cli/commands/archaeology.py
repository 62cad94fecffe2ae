import click

from sidecar.cli.commands import pivot

command = click.Group("archaeology", [pivot.command], hidden=True, help="Deciduous's spelling of `decide pivot`.")
