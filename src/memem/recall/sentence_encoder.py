"""The deep tier: a full sentence encoder on ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import model2vec_rs
import numpy as np
import onnxruntime

from memem.recall.shelf import Shelved
from memem.recall.vectors import Vectors, unit
from memem.recall.vocabulary import Vocabulary

_MOST_TOKENS = 256
_MOST_THREADS = 4


class SentenceEncoder:
    tier = "deep"
    patience = 20.0
    dimensions = 384
    related = 0.3
    """The cosine from which this model's texts are about the same thing."""

    def __init__(self, shelved: Shelved) -> None:
        self.fingerprint = shelved.fingerprint
        self._tokenizer = model2vec_rs.Tokenizer.from_file(shelved.folder / "tokenizer.json")
        self.vocabulary = Vocabulary(self._tokenizer, ["LATIN"])
        self._start, self._end = self._tokenizer.tokenize("[CLS] [SEP]")[0]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(
            shelved.folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )

    def encode(self, texts: Sequence[str]) -> Vectors:
        # One text a run: in a batch, 8-bit arithmetic would make its vector depend on the others.
        with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as threads:
            return unit(np.array(list(threads.map(self._encode_one, texts))))

    def _encode_one(self, text: str) -> Vectors:
        tokens = self._tokenizer.tokenize(text[: 20 * _MOST_TOKENS])[0][: _MOST_TOKENS - 2]
        ids = np.array([[self._start, *tokens, self._end]], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return np.asarray(self._session.run(None, inputs)[0][0].mean(axis=0))
