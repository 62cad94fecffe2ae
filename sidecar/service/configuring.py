"""Changing the user's settings. A model is tried before it is chosen, so that a slip never breaks search."""

from sidecar.disk import credentials, settings
from sidecar.disk.home import Home
from sidecar.embed import choice
from sidecar.formats.config import POLICIES
from sidecar.model.errors import DecideError, InvalidError

GEMINI_MODELS = choice.GEMINI_MODELS
_CHOICES = {"search-sensitivity": ("high", "medium"), "weakening": POLICIES}


def get(home: Home, name: str = "") -> dict[str, str]:
    """Every setting, or one."""
    values = settings.load(home).as_dict()
    return {_known(name): values[name]} if name else values


def search_sensitivity(home: Home) -> str:
    """Where the settings can't be read, the default: a search reports that, and the list of tools must still load."""
    try:
        return settings.load(home).search_sensitivity
    except DecideError:
        return settings.Settings().search_sensitivity


def put(home: Home, name: str, value: str) -> dict[str, str]:
    if _known(name) == "embedder":
        value = choice.setting_for(value)
        if value != choice.NO_MODEL:
            choice.embedder(home, value, insist=True)
    elif (value := value.strip().lower()) not in _CHOICES[name]:
        raise InvalidError(f"{name} must be {' or '.join(_CHOICES[name])}.")
    settings.change(home, name, value)
    return {name: value}


def set_up_gemini(home: Home, key: str, model: str = GEMINI_MODELS[0]) -> None:
    """Store a key and switch to Gemini, but only once Gemini has accepted the key."""
    key = key.strip()
    if not key or not all("!" <= character <= "~" for character in key):
        raise InvalidError("That is not an API key. Paste the key alone, from https://aistudio.google.com/apikey.")
    choice.gemini.cache_clear()  # whoever asks wants a fresh attempt, not the memory of a failed one
    choice.gemini(model, key).query("Is this key accepted?")
    credentials.store(home, choice.GEMINI_CREDENTIAL, key)
    settings.change(home, "embedder", model)


def remove_gemini(home: Home) -> None:
    if settings.load(home).embedder in GEMINI_MODELS:
        settings.change(home, "embedder", settings.DEFAULT_EMBEDDER)
    credentials.forget(home, choice.GEMINI_CREDENTIAL)


def _known(name: str) -> str:
    if name not in (names := settings.Settings().as_dict()):
        raise InvalidError(f"There is no setting {name!r}. The settings are: {', '.join(names)}.")
    return name
