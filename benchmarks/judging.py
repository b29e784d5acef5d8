"""Whether a text tells a labelled lesson. A label's `terms` must all appear; `a|b` is either."""

import re
from collections.abc import Iterator
from typing import Any

STRETCH, SHARED_RUN = 500, 30


def holds_terms(lowered: str, label: dict[str, Any]) -> bool:
    return all(any(word in lowered for word in t.lower().split("|")) for t in label["terms"])


def is_told(text: str, label: dict[str, Any]) -> bool:
    return any(_stretches(text, label))


def is_sourced(text: str, label: dict[str, Any], turn: str) -> bool:
    """Whether a stretch that tells it also shares a long run of letters with the labelled turn."""
    runs = set(_runs(turn))
    return any(not runs.isdisjoint(_runs(stretch)) for stretch in _stretches(text, label))


def _stretches(text: str, label: dict[str, Any]) -> Iterator[str]:
    """Those that hold every term, of the ones that start or end with a term."""
    text = text.lower()
    for word in "|".join(label["terms"]).lower().split("|"):
        for found in re.finditer(re.escape(word), text):
            for start in (found.start(), max(0, found.end() - STRETCH)):
                if holds_terms(stretch := text[start : start + STRETCH], label):
                    yield stretch


def _runs(text: str) -> Iterator[str]:
    letters = "".join(filter(str.isalnum, text.lower()))
    return (letters[start : start + SHARED_RUN] for start in range(len(letters) - SHARED_RUN + 1))
