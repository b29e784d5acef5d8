"""The static model: a vector for each word, with no network to run."""

import math
from collections.abc import Sequence
from itertools import chain

import model2vec_rs
import numpy as np

from memem.recall.lexical import Scores, prominence
from memem.recall.query import Query
from memem.recall.shelf import Shelved
from memem.recall.vectors import Vectors, unit
from memem.recall.vocabulary import Vocabulary
from memem.text.terms import words

# Of a longer text the model reads the start; its terms are all still matched.
_MOST_CHARACTERS = 4000
# In a text's vector, a word this far in counts half as much as the first.
_LEAD_WORDS = 10


class WordVectors:
    tier = "static"
    patience = math.inf

    def __init__(self, shelved: Shelved) -> None:
        self._model = model2vec_rs.StaticModel.from_arrays(
            (shelved.folder / "tokenizer.json").read_text(encoding="utf-8"),
            np.load(shelved.folder / "table.npy", mmap_mode="r"),
            weights=np.load(shelved.folder / "weights.npy"),
        )
        self.fingerprint, self.dimensions = shelved.fingerprint, self._model.dim
        self.vocabulary = Vocabulary(self._model.tokenizer, shelved.manifest["scripts"])
        self.chance: float = shelved.manifest["chance"]
        """A cosine that two unrelated words seldom reach. Each model has its own."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        vectors, listed = self._words_of(texts)
        shares = np.zeros((len(texts), len(vectors)), np.float32)
        for row, columns in zip(shares, listed, strict=True):
            row[columns] = 1 / (1 + np.arange(len(columns)) / _LEAD_WORDS)
        return unit(shares @ vectors)

    def encode_query(self, query: Query) -> Vectors:
        """Rare words count for more. That needs the corpus, so cached vectors do without it."""
        weights = np.array([query.weights[term] for term in query.words], np.float32)
        return unit(weights @ self._vectors(list(query.words.values())))

    def nearest_words(self, query: Query, texts: Sequence[str]) -> tuple[Scores, Scores]:
        """For each term and text, the best cosine with a word there: by prominence, and plain."""
        vectors, listed = self._words_of(texts)
        asked = self._vectors([query.words.get(term, "") for term in query.weights])
        cosines = (unit(vectors) @ unit(asked).T).clip(0, 1)
        prominent, plain = np.zeros((2, len(texts), len(asked)))
        by_place = prominence(np.arange(max(map(len, listed)), dtype=float))[:, None]
        for row, columns in enumerate(listed):
            if columns:
                within = cosines[columns]
                plain[row] = within.max(axis=0)
                prominent[row] = (within * by_place[: len(columns)]).max(axis=0)
        return prominent.T, plain.T

    def _words_of(self, texts: Sequence[str]) -> tuple[Vectors, list[list[int]]]:
        """The vector of every word in the texts, and each text as rows of that table."""
        listed = [words(text[:_MOST_CHARACTERS]) for text in texts]
        rows = {word: row for row, word in enumerate(dict.fromkeys(chain(*listed)))}
        return self._vectors(list(rows)), [[rows[word] for word in text] for text in listed]

    def _vectors(self, listed: list[str]) -> Vectors:
        """A word's vector is the sum of its pieces'."""
        if not listed:
            return np.zeros((0, self.dimensions), np.float32)
        listed = [word if self.vocabulary.reads(word) else "" for word in listed]
        pieces = np.diff(self._model.tokenizer.tokenize(listed)[1]).astype(np.float32)
        return np.asarray(self._model.encode(listed) * pieces[:, None])
