import click


@click.command("help")
@click.argument("names", metavar="[COMMAND]", nargs=-1)
@click.pass_context
def command(context: click.Context, names: tuple[str, ...]) -> None:
    """Show the commands, or the options of one."""
    root = context.find_root()
    root.command.main([*names, "--help"], root.info_name)
