"""Small pieces of English that messages share."""

BRIEF_CHARACTERS = 400


def shorten(text: str, limit: int = BRIEF_CHARACTERS) -> str:
    return text if len(text) <= limit else text[:limit].rsplit(" ", 1)[0] + "…"


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
