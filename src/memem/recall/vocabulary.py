"""How much of a query a model can be trusted with."""

import unicodedata
from collections.abc import Collection

import model2vec_rs
import numpy as np

from memem.recall.query import Query

# A tokenizer breaks a string that is no word into shorter pieces than this.
_LETTERS_A_PIECE = 3.0


def script_of(word: str) -> str:
    """`LATIN`, `CYRILLIC`, `CJK` and so on."""
    return "LATIN" if word.isascii() else unicodedata.name(word[-1], "").partition(" ")[0]


class Vocabulary:
    def __init__(self, tokenizer: model2vec_rs.Tokenizer, scripts: Collection[str]) -> None:
        self._tokenizer, self._scripts = tokenizer, scripts

    def reads(self, word: str) -> bool:
        """An English model has tokens for other scripts too, but their vectors are noise."""
        return script_of(word) in self._scripts

    def share_read(self, query: Query) -> float:
        """The share of the query's words, by weight, in scripts that the model reads."""
        read = sum(query.weights[term] for term, word in query.words.items() if self.reads(word))
        return read / (sum(map(query.weights.__getitem__, query.words)) or 1)

    def knows(self, word: str) -> bool:
        """Whether it looks like a real word. Gibberish has a vector too, and is near something."""
        pieces = int(np.diff(self._tokenizer.tokenize([word])[1])[0])
        if not pieces or not self.reads(word):
            return False
        return pieces == 1 or len(word.encode()) >= _LETTERS_A_PIECE * pieces
