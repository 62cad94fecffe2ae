"""Gemini's embedding models, through google-genai."""

import time
from collections.abc import Sequence

import httpx2
import numpy as np
from google import genai
from google.genai import errors, types

from sidecar.embed.embedder import Vectors, normalised
from sidecar.embed.rate_limits import RateLimitError, delay_in
from sidecar.model.errors import UnavailableError

DIMENSIONS = 768
TIMEOUT_SECONDS = 10
ATTEMPTS = 3
FIRST_DELAY_SECONDS = 0.5
REST_SECONDS = 30
"""After a failure, calls fail at once for this long, so that an outage doesn't stall every search and write."""
_BATCH_CHARACTERS = 16_000  # gemini-embedding-2's limit of 8,192 tokens may hold for a whole request


class Gemini:
    remote = True
    batch = 100
    floor = 0.375

    def __init__(self, name: str, key: str) -> None:
        self.name = name
        self._key = key
        self._takes_task_type = name == "gemini-embedding-001"
        self._failure = (0.0, UnavailableError())
        """Until when calls fail at once, and with what."""
        self._answered: dict[tuple[str, ...], Vectors] = {}
        """What a call got before it failed, so that trying it again doesn't spend the quota on the same texts."""
        retries = types.HttpRetryOptions(attempts=ATTEMPTS, initial_delay=FIRST_DELAY_SECONDS, jitter=0.2)
        options = types.HttpOptions(timeout=int(TIMEOUT_SECONDS * 1000), retry_options=retries)
        self._client = genai.Client(api_key=key, vertexai=False, http_options=options)

    def documents(self, texts: Sequence[str]) -> Vectors:
        batches: list[list[str]] = []
        for text in texts:
            full = not batches or len(batches[-1]) == self.batch
            if full or (not self._takes_task_type and sum(map(len, batches[-1])) + len(text) > _BATCH_CHARACTERS):
                batches.append([])
            batches[-1].append(text)
        earlier, requests = self._answered, list(map(tuple, batches))
        answered = self._answered = {request: earlier[request] for request in requests if request in earlier}
        for request in requests:
            if request not in answered:
                answered[request] = self._embed(request, "RETRIEVAL_DOCUMENT", "title: none | text: ")
        self._answered = {}
        return np.concatenate([answered[request] for request in requests])

    def query(self, text: str) -> Vectors:
        return self._embed([text], "RETRIEVAL_QUERY", "task: search result | query: ")

    def _embed(self, texts: Sequence[str], task: str, prefix: str) -> Vectors:
        if time.monotonic() < self._failure[0]:
            raise self._failure[1].with_traceback(None)
        task_type, prefix = (task, "") if self._takes_task_type else (None, prefix)
        try:
            reply = self._client.models.embed_content(
                model=self.name,
                # Bare strings would be joined into one input by gemini-embedding-2.
                contents=[types.Content(parts=[types.Part(text=prefix + text)]) for text in texts],
                config=types.EmbedContentConfig(output_dimensionality=DIMENSIONS, task_type=task_type),
            )
        except errors.APIError as error:
            raise self._failed(
                f"it answered {error.code}, {error.message or error.status}", delay_in(error.details)
            ) from None
        except httpx2.HTTPError as error:
            raise self._failed(f"it can't be reached ({type(error).__name__})") from None
        except (ValueError, TypeError, AttributeError):
            raise self._failed("its reply can't be read") from None
        rows = [found.values or [] for found in reply.embeddings or ()]
        if len(rows) != len(texts) or len(set(map(len, rows))) != 1 or not rows[0] or not np.isfinite(rows).all():
            raise self._failed("its reply doesn't hold one vector for each text")
        return normalised(rows)

    def _failed(self, cause: str, delay: float = 0) -> UnavailableError:
        message = f"Gemini failed: {cause.replace(self._key, '…')[:200].rstrip('.')}."
        error = RateLimitError(message, delay) if delay else UnavailableError(message)
        self._failure = (time.monotonic() + (delay or REST_SECONDS), error)
        return error
