"""Waiting for as long as Gemini asks. Its SDK retries at its own pace, whatever the reply says."""

import logging
import re
import time
from collections.abc import Callable
from typing import TypeVar

from sidecar.model.errors import UnavailableError

T = TypeVar("T")
LONGEST_WAIT_SECONDS = 120
_WAITS = 5


class RateLimitError(UnavailableError):
    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


def delay_in(reply: object) -> float:
    """The seconds of the `google.rpc.RetryInfo` in an error's JSON, or 0 if it has none."""
    match reply:
        case {"error": {"details": [*details]}}:
            delays = (str(one.get("retryDelay")) for one in details if isinstance(one, dict))
            asked = (float(text[:-1]) for text in delays if re.fullmatch(r"\d{1,9}(\.\d+)?s", text))
            return max((seconds or 1 for seconds in asked), default=0)  # "0s" is a wait of under a second
    return 0


def patiently(call: Callable[[], T]) -> T:
    """For a command that someone has left to run. A daily quota isn't waited for."""
    for _ in range(_WAITS):
        try:
            return call()
        except RateLimitError as error:
            if error.seconds > LONGEST_WAIT_SECONDS:
                raise
            logging.getLogger(__name__).warning("Waiting %.0f seconds for Gemini's rate limit.", error.seconds)
            time.sleep(error.seconds)
    return call()
