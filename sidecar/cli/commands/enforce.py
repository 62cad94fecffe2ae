import click

from sidecar.cli import findings
from sidecar.cli.options import CALLER, confirm, open_project, project_option, yes_option
from sidecar.cli.output import faint, handle, one_line, plain, table
from sidecar.connect import launching
from sidecar.model.wording import counted, shorten
from sidecar.present import enforce_prompt
from sidecar.service import Project, enforcing, summary


@click.command("enforce")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--agent", "name", type=click.Choice(launching.NAMES), help="Default: the first that is installed.")
@click.option("--model", default="", help="Default: the agent's own.")
@click.option("--print", "only_print", is_flag=True, help="Print the prompt, and start no agent.")
@yes_option
@project_option
def command(ids: tuple[str, ...], name: str | None, model: str, only_print: bool, yes: bool, reference: str) -> None:
    """Have your coding agent write and test the checks for your decisions.

    With no ID, it does every open decision, and rule files such as AGENTS.md. The agent may only read files and call
    this program's tools. The result is files in .decisions/, to review and commit. Run it again to resume.
    """
    project = open_project(reference)
    job = enforcing.Job(project, ids)
    prompt = enforce_prompt.text([node.id for node in job.named])
    if only_print:
        click.echo(plain(prompt))
    elif not (agent := launching.installed(job.root, name)):
        raise click.ClickException(
            "No agent to start was found: it needs Claude Code, Codex, Copilot CLI or Gemini CLI on PATH.\n"
            "With another agent, run `decide connect NAME`, and give it what `decide enforce --print` prints.\n"
            "With none, write a check yourself: `decide edit ID --forbid-import MODULE`, or `--checks`."
        )
    elif not job.is_needed:
        click.echo("Nothing is open. `decide enforce ID` does a decision again.")
    else:
        work = counted(len(job.named or job.now.to_do), "decision")
        work += f" and {counted(len(job.now.unread), 'rule file')}" if job.now.unread and not job.named else ""
        click.echo(f"{agent.name} will read this repository's code, and write checks for {work}.")
        click.echo("What it reads goes to its model's provider, on your account. It can't edit your files.")
        confirm("Start it?", yes=yes)
        try:
            _run(project, job, agent, prompt, model)
        finally:
            _progress(job)
            job.finish(CALLER)
            _outcome(project, job)


def _run(project: Project, job: enforcing.Job, agent: launching.Installed, prompt: str, model: str) -> None:
    """An agent may stop early on a long list, so it is started again for as long as that gets more done."""
    while True:
        left = job.left
        answer = launching.run(agent, job.root, project.sidecar.home, prompt, model, lambda: _progress(job))
        _progress(job)
        click.echo(f"\n{plain(answer)}")
        if job.named or not 0 < job.left < left:
            return


def _progress(job: enforcing.Job) -> None:
    for node in job.news():
        click.echo(f"  {handle(node.id)}  {faint(f'{node.enforcement:8}')}  {one_line(shorten(node.title, 80))}")


def _outcome(project: Project, job: enforcing.Job) -> None:
    rows = [(name, getattr(job.before, name), getattr(job.now, name)) for name in ("checked", "guidance", "open")]
    click.echo("\n".join(["", *table(rows, ("", "BEFORE", "AFTER"))]))
    if job.has_changed:
        found = summary.violations(project.snapshot())
        click.echo(f"{'At least ' * found.partial}{found.failing} failing, {found.baselined} in the baseline.")
        for line in findings.weakened(job.weakened()):
            click.echo(line)
        click.echo("Review .decisions/ and commit it. `decide checks` shows where each check fires.")
    if job.is_needed and not job.named:
        click.echo(faint("`decide enforce` resumes with what is left."))
