"""Timestamps: UTC in one fixed-width spelling, so that comparing the strings compares the times."""

from datetime import UTC, datetime, timedelta


def stamp(moment: datetime) -> str:
    """Spell a moment as a timestamp. One with no zone is taken as UTC."""
    if moment.tzinfo is not None:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return moment.isoformat(timespec="microseconds") + "Z"


def moment(timestamp: str) -> datetime:
    return datetime.fromisoformat(timestamp)


def from_epoch(seconds: float) -> str:
    return stamp(datetime.fromtimestamp(seconds, UTC))


def now() -> str:
    return stamp(datetime.now(UTC))


def just_after(previous: str) -> str:
    """Later than a revision, and earlier than any real edit of it."""
    then = moment(previous or now())
    return stamp(then + timedelta(microseconds=then.year < 9999))


def after(previous: str) -> str:
    """The time of an edit: now, or just past the revision that it was made from if this clock is slow."""
    current = now()
    return current if current > previous else just_after(previous)
