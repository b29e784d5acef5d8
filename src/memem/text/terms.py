"""Search terms: the one tokenizer for indexing, querying and comparing."""

import re
import unicodedata
from _thread import allocate_lock
from functools import lru_cache
from itertools import chain

import Stemmer

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
# What a term may hold besides letters and digits; FTS5 must not split on these.
TERM_PUNCTUATION = "_.+#"

_CJK_RUN = f"([{CJK}]+)"
_WORD = re.compile(r"\w+(?:['’]\w+|(?:\.\d+)+|\+\+|#(?!\w))?")
_LETTERS = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+(?:\.\d+)*")
_LONGEST_WORD = 80
# A stemmer is not safe to share between threads.
_STEMMER, _STEMMING = Stemmer.Stemmer("english", 0), allocate_lock()

_STOP_WORDS = """
a about after again all also am an and any are as at be because been before being both but by can
could did do does doing each for from had has have having he her here hers him his how i if in into
is it its itself just me more most my no nor not of off on once only or other our ours out over own
please same she should so some such than that the their theirs them then there these they this
those through to too until up us very was we were what when where which while who whom why will
with would you your yours dont doesnt didnt isnt arent wasnt cant wont im ive youre theyre lets
的 了 是 在 和 与 或 吗 呢 吧 啊 有 我 你 他 她 它 们 这 那 哪 什 么 个 什么 怎么 哪些 我们 你们
"""


def terms(text: str) -> list[str]:
    """Stemmed words in order, identifiers whole and in parts, CJK as characters and bigrams."""
    if text.isascii():
        return list(chain.from_iterable(map(_word_terms, _WORD.findall(text))))
    found: list[str] = []
    for position, piece in enumerate(re.split(_CJK_RUN, unicodedata.normalize("NFKC", text))):
        if position % 2:
            found += piece
            found += map(str.__add__, piece, piece[1:])
        else:
            found += (term for word in _WORD.findall(piece) for term in _word_terms(word))
    return found


def content_terms(text: str) -> list[str]:
    """The terms that carry meaning: `terms` without stop words."""
    stop = stop_terms()
    return [term for term in terms(text) if term not in stop]


def query_terms(text: str) -> list[str]:
    """Distinct terms to search for. A query of nothing but stop words searches for those."""
    return list(dict.fromkeys(content_terms(text) or terms(text)))


def words(text: str) -> list[str]:
    """Distinct words in order, for a model to read: unstemmed, with no stop words or numbers."""
    if not text.isascii():
        text = re.sub(_CJK_RUN, _spaced_bigrams, unicodedata.normalize("NFKC", text))
    found = dict.fromkeys(_LETTERS.findall(text))
    return list(dict.fromkeys(chain.from_iterable(map(_plain_words, found))))


@lru_cache(maxsize=1)
def stop_terms() -> frozenset[str]:
    return frozenset(_stem(word) for word in _STOP_WORDS.split())


def _spaced_bigrams(run: re.Match[str]) -> str:
    return f" {' '.join(map(str.__add__, run[0], run[0][1:])) or run[0]} "


@lru_cache(maxsize=100_000)
def _plain_words(word: str) -> tuple[str, ...]:
    word = word.replace("’", "'").removesuffix("'s").replace("'", "")[:_LONGEST_WORD]
    parts = [part for part in _PART.findall(word) if len(part) > 1] if word.isascii() else [word]
    return tuple(part.lower() for part in parts if _stem(part) not in stop_terms())


@lru_cache(maxsize=200_000)
def _word_terms(word: str) -> tuple[str, ...]:
    if len(word) > _LONGEST_WORD:
        return (word[:_LONGEST_WORD].casefold(),)
    if word.isascii() and word.isalpha() and word[1:].islower():
        return (_stem(word),)
    word = word.replace("’", "'").removesuffix("'s").replace("'", "").strip("_")
    if not word.isascii():
        decomposed = unicodedata.normalize("NFD", word)
        word = "".join(char for char in decomposed if not unicodedata.combining(char))
    if not word:
        return ()
    parts = _PART.findall(word) if word.isascii() else word.split("_")
    if len(parts) < 2:
        return (_stem(word),)
    return (_stem(word), *(_stem(part) for part in parts if len(part) > 1))


def _stem(word: str) -> str:
    with _STEMMING:
        return str(_STEMMER.stemWord(word.casefold()))
