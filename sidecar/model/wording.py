"""Small pieces of English that messages share."""

BRIEF_CHARACTERS = 400


def shorten(text: str, limit: int = BRIEF_CHARACTERS) -> str:
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + "…"


def storable(text: str) -> str:
    """With a `?` for each byte that wasn't UTF-8, as in a file's name. JSON and parsers refuse those."""
    return text.encode(errors="replace").decode()


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def line(text: str, limit: int = 300) -> str:
    """A record's text can't start a line of its own, or act on a terminal."""
    start = text[: 4 * limit]
    printable = start if start.isprintable() else "".join(c if c.isprintable() else " " for c in start)
    return shorten(" ".join(printable.split()), limit)
