"""What a sync did or would do, as JSON and in words."""

from sidecar.model.wording import counted, shorten
from sidecar.present.shapes import Json, fields
from sidecar.service.sync import Synced

_MOST_NAMED = 5


def as_json(done: Synced) -> Json:
    shared = [{"id": n.id, "path": n.path, "title": shorten(n.title), "status": n.status} for n in done.shared]
    return {
        "summary": summary(done),
        "shared": shared,
        "edited": done.edited,
        "received": done.received,
        "onOtherBranches": done.left.elsewhere,
        "written": done.written,
        "repaired": done.repaired,
        "unstaged": done.unstaged,
        "overruled": done.overruled,
        "problems": [{"line": problem.line, **fields(problem)} for problem in done.problems],
    }


def summary(done: Synced) -> str:
    sentences: list[object]
    if done.is_preview:
        sentences = [
            done.shared and f"{len(done.shared):,} not shared.",
            done.edited and f"Edits of {some(done.edited)} are not yet in their files.",
            done.repaired and f"Conflict markers in {some(done.repaired)}.",
        ]
        advice = "Run `decide sync`, then commit .decisions/."
    else:
        sentences = [
            done.shared and f"Shared {len(done.shared):,}.",
            done.edited and f"Wrote edits of {some(done.edited)} into their files.",
            done.repaired and f"Repaired the conflict in {some(done.repaired)}.",
        ]
        advice = "Commit the changes."
    sentences += [
        done.problems and f"Correct {some([problem.path for problem in done.problems])}.",
        done.unstaged and f"Not staged: {some(done.unstaged)}. Run `git add .decisions`.",
        advice if done.changes_files else "" if done.problems or done.unstaged else "In sync.",
        done.left.elsewhere and f"Left out {done.left.elsewhere:,} from other branches, which --all would share.",
        f"Git will bring the files of {counted(done.left.awaited, 'other')}." * bool(done.left.awaited),
        "Git ignores files in .decisions/, so they won't reach anyone. See your .gitignore." * done.is_ignored,
    ]
    return " ".join(map(str, filter(None, sentences)))


def overruled(lost: dict[str, list[str]]) -> list[str]:
    return [
        f"{name}: both sides changed it, and the later edit overruled the other's "
        f"{', '.join(names).replace('deleted_at', 'delete')}. `decide history {name}` has both."
        for name, names in lost.items()
    ]


def some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
