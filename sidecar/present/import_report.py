"""What an import did, as JSON and in words."""

from sidecar.model.wording import counted
from sidecar.present.shapes import Json, fields
from sidecar.service.transfer.import_merging import Report


def as_json(report: Report) -> Json:
    return fields(report) | {"summary": summary(report)}


def summary(report: Report) -> str:
    sentences = [f"{'Would import' if report.dry_run else 'Imported'} {report.format} into {report.workspace}."]
    for name, sizes in (("Added", report.added), ("Updated", report.updated), ("Unchanged", report.unchanged)):
        if counts := [counted(count, kind.removesuffix("s")) for kind, count in sizes.items()]:
            sentences.append(f"{name}: {', '.join(counts)}.")
    if report.waiting:
        sentences.append(f"{counted(report.waiting, 'link')} to missing nodes will show when those come.")
    from sidecar.formats import rule_files

    if rule_files.FORMAT in report.format and report.added:
        sentences.append("Rules are proposed: none is in force until you accept it with `decide review`.")
    return " ".join(sentences)
