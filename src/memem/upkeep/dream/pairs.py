"""Which notes are worth comparing, and what the rules make of each pair. All of it is memoised."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from memem.mining.claims import sentences, without_reason
from memem.mining.compare import Relation, compare, conflicts
from memem.text.terms import content_terms
from memem.upkeep.dream.neighbours import nearest
from memem.vault.note import Note

_LONGEST_TEXT = 1_500
_LONGEST_CLAIM = 300


class Pair(NamedTuple):
    older: Note
    newer: Note
    similarity: float
    rank: int
    """0 when each is the other's nearest, 1 when each is at worst the second, and so on."""


class Verdict:
    def __init__(self, older: Note, newer: Note) -> None:
        self._older, self._newer = older, newer
        self.newer, self.older = compare(newer, older), compare(older, newer)
        self.corrects = Relation.CORRECTS in (self.newer, self.older)

    @cached_property
    def conflict(self) -> bool:
        return conflicts(self._older, self._newer)


class Pairs:
    """It outlives one staging of a dream, so that trying again costs only what has changed."""

    def __init__(self) -> None:
        self._terms = cache(lambda text: Counter(content_terms(text)))
        self._nearest = cache(lambda texts: nearest([self._terms(text) for text in texts]))
        self._verdicts: dict[tuple[str, ...], Verdict] = {}

    def on_one_subject(self, notes: list[Note]) -> list[Pair]:
        """Pairs whose whole texts are alike, the closest first."""
        return sorted(self._pairs(notes, _whole_text), key=lambda pair: -pair.similarity)

    def making_one_claim(self, notes: list[Note]) -> list[Pair]:
        """Pairs whose chief claims share most of their words: all that the rules can relate."""

        def overlap(pair: Pair) -> bool:
            one, other = (self._terms(_claim(note)).keys() for note in pair[:2])
            return len(one & other) * 2 >= min(len(one), len(other))

        return list(filter(overlap, self._pairs(notes, _claim)))

    def shared_terms(self, pair: Pair) -> set[str]:
        return self._terms(_whole_text(pair.older)).keys() & self._terms(_whole_text(pair.newer))

    def verdict(self, pair: Pair) -> Verdict:
        key = tuple(part for n in (pair.older, pair.newer) for part in (n.title, n.body, n.type))
        if key not in self._verdicts:
            self._verdicts[key] = Verdict(pair.older, pair.newer)
        return self._verdicts[key]

    def _pairs(self, notes: list[Note], text_of: Callable[[Note], str]) -> Iterable[Pair]:
        """`notes` are oldest first."""
        found: dict[tuple[int, int], list[tuple[float, int]]] = {}
        for position, others in enumerate(self._nearest(tuple(map(text_of, notes)))):
            for rank, (other, similarity) in enumerate(others):
                key = min(position, other), max(position, other)
                found.setdefault(key, []).append((similarity, rank))
        for (older, newer), sides in found.items():
            rank = max(rank for _, rank in sides) if len(sides) == 2 else len(notes)
            yield Pair(notes[older], notes[newer], max(sides)[0], rank)


def _whole_text(note: Note) -> str:
    return " ".join((note.title, note.body[:_LONGEST_TEXT], *note.keys))


def _claim(note: Note) -> str:
    return _lead(note.title, note.body[:_LONGEST_CLAIM])


@lru_cache(maxsize=32_768)
def _lead(title: str, opening: str) -> str:
    first = next(iter(sentences(opening)), "")
    return f"{without_reason(title)} {without_reason(first)}"
