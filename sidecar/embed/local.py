"""A sentence-embedding model in ONNX, run on this machine."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from sidecar.disk.settings import DEFAULT_EMBEDDER
from sidecar.embed.embedder import Vectors, normalised
from sidecar.model.errors import UnavailableError
from sidecar.model.wording import storable

MOST_TOKENS = 256
MOST_THREADS = 4
_UNRELATED = (
    "Store sessions in signed cookies.",
    "Release notes are written by whoever merges the change.",
    "Thumbnails are resized on upload.",
    "The mobile app supports tablets in landscape.",
    "Invoices round tax per line.",
    "Retry failed jobs three times.",
)
_UNRELATED_BY_DEFAULT = 0.06
_ENGLISH_VOCABULARY = 30_522  # the size of BERT's, which the small English models share
_OTHER_SCRIPTS = re.compile("[\u0370-\u1dff\u2e80-\ud7ff\uff00-\uffef]+")


class Local:
    remote = False
    batch = 32

    def __init__(self, name: str, tokenizer: Path, graph: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.name = name
        self._prefixes = ("query: ", "passage: ") if "e5-" in name.lower() else ("", "")  # E5 is trained with these
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(_cores(), 2)  # a short text gains nothing from more
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 4
        try:
            settings = Tokenizer.from_file(str(tokenizer))
            settings.padding, settings.truncation = None, Truncation(MOST_TOKENS)
            self._tokenizer = settings.compile()
            self._latin_only = self._tokenizer.get_vocab_size() == _ENGLISH_VOCABULARY
            self._session = onnxruntime.InferenceSession(str(graph), options, providers=["CPUExecutionProvider"])
            self._inputs = [found.name for found in self._session.get_inputs()]
            self._embed("", "test")
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise UnavailableError(f"The model in {tokenizer.parent} can't be loaded: {error}") from error

    @cached_property
    def floor(self) -> float:
        if self.name == DEFAULT_EMBEDDER:
            return 0.0
        vectors = self.documents(_UNRELATED)
        cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
        return float(np.clip(cosines.mean() - _UNRELATED_BY_DEFAULT, 0, 0.95))

    def documents(self, texts: Sequence[str]) -> Vectors:
        embed = partial(self._embed, self._prefixes[1])
        if len(texts) == 1:
            return embed(texts[0])
        with ThreadPoolExecutor(min(_cores(), MOST_THREADS)) as threads:
            return np.concatenate(list(threads.map(embed, texts)))

    def query(self, text: str) -> Vectors:
        return self._embed(self._prefixes[0], text)

    def _embed(self, prefix: str, text: str) -> Vectors:
        """One text a run: a quantised model scales by the whole batch, so a vector would depend on its neighbours."""
        # To an English model, all texts in another script look alike. It is given only what it can read.
        readable = _OTHER_SCRIPTS.sub(" ", text) if self._latin_only else text
        share = sum(map(str.isalpha, readable)) / max(sum(map(str.isalpha, text)), 1)
        ids = np.array([self._tokenizer.encode(prefix + storable(readable)).ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: known[name] for name in self._inputs})[0]
        return normalised(output.mean(axis=1) if output.ndim == 3 else output) * np.float32(share**0.25)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
