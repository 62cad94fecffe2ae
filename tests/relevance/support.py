from sidecar.relevance import on_file


def shown(repo, path, **options):
    """What the editor would show, as (id, signal, line)."""
    found = on_file.for_file(repo.project().snapshot(), path, weak=False, **options)
    assert found == [match for match in listed(repo, path, **options).values() if not match.weak]
    return [(match.node.id, match.signal, match.line) for match in found]


def listed(repo, path, **options):
    return {match.node.id: match for match in on_file.for_file(repo.project().snapshot(), path, **options)}


def adr(repo, number, title, text="It is settled.", status="Accepted", folder="docs/adr"):
    slug = "-".join(title.lower().split())
    body = f"# {number}. {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{text}\n"
    return repo.write(f"{folder}/{number:04d}-{slug}.md", body)
